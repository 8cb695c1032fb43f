"""`ssa-phi-simplify` beside LLVM's `instsimplify`, and what it and `ssa-phi-fold` still find."""

from collections.abc import Iterator
from pathlib import Path

from ..inputs import bitcode, prepared
from ..measure import counts, race, remark_count
from ..programs import REAL_PROGRAMS
from ..shapes import FAMILIES
from ..toolchain import progress
from .figures import costs_in_ssa_form, growth, speed
from .settings import Settings
from .table import Row

SIMPLIFY, FOLD, PEER = "ssa-phi-simplify", "ssa-phi-fold", "instsimplify"

# The second needs the other flavour, because clang -O0 marks every function noinline.
EARLIER_PIPELINES = (("O0", f"sroa,lcssa,{PEER}"), ("O2-g", "default<O2>"))


def rows(settings: Settings) -> Iterator[Row]:
    for program in REAL_PROGRAMS:
        if settings.wants(label := f"{program.name} O0"):
            module = bitcode(program, "O0")
            closed = prepared(module, "sroa,lcssa")
            progress(f"timing {label}")
            yield speed(label, (SIMPLIFY, PEER), race(closed, SIMPLIFY, PEER, settings.runs))
            yield leftovers(label, module, closed)

    for flavour, pipeline in EARLIER_PIPELINES:
        for program in REAL_PROGRAMS:
            if settings.wants(label := f"{program.name} {flavour}"):
                yield findings(label, pipeline, prepared(bitcode(program, flavour), pipeline))

    for shape in filter(settings.wants, FAMILIES):
        for name in (SIMPLIFY, FOLD):
            yield growth(name, shape, *costs_in_ssa_form(name, shape, settings.runs))


def phis(module: Path, pipeline: str = "no-op-function") -> int:
    return counts(module, pipeline)["phis"]


def leftovers(label: str, module: Path, closed: Path) -> Row:
    fewest, left = phis(module, "sroa"), phis(closed, SIMPLIFY)
    figures = {"sroa": fewest, "sroa,lcssa": phis(closed), f"then {SIMPLIFY}": left}
    cells = {heading: f"{count:,}" for heading, count in figures.items()}
    return Row("Phis left", label, cells)


def findings(label: str, pipeline: str, module: Path) -> Row:
    before = phis(module)
    cells = {
        "Phis": f"{before:,}",
        f"Phis that {SIMPLIFY} removes": f"{before - phis(module, SIMPLIFY):,}",
        f"Operations that {FOLD} folds": f"{remark_count(module, FOLD):,}",
    }
    return Row(f"Still found after `{pipeline}`", label, cells)
