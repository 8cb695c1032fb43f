"""`ssa-mem2reg` beside LLVM's `mem2reg`."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..inputs import FLAVOURS, bitcode, pointer_chain, shape_module
from ..measure import Cost, counts, race, take_turns
from ..programs import REAL_PROGRAMS
from ..shapes import FAMILIES
from ..toolchain import opt, progress
from .figures import LARGE, SMALL, growth, speed
from .settings import Settings
from .table import Row, megabytes, with_ratio

OURS, PEER = "ssa-mem2reg", "mem2reg"


def rows(settings: Settings) -> Iterator[Row]:
    def measure(label: str, module: Path) -> tuple[Cost, Cost]:
        progress(f"timing {label}")
        return race(module, OURS, PEER, settings.runs)

    for flavour in FLAVOURS:
        for program in REAL_PROGRAMS:
            if settings.wants(label := f"{program.name} {flavour}"):
                module = bitcode(program, flavour)
                costs = measure(label, module)
                yield speed(label, (OURS, PEER), costs)
                yield memory(label, *costs)
                yield leftovers(label, module)
                if settings.baseline:
                    yield beside_baseline(label, module, settings.baseline, settings.runs)

    if settings.wants("pointer-chain"):
        small, large = (measure(f"pointer-chain {it}", pointer_chain(it)) for it in (SMALL, LARGE))
        yield speed(f"pointer-chain {SMALL}", (OURS, PEER), small)
        yield growth(OURS, "pointer-chain", small[0], large[0])

    for name in filter(settings.wants, FAMILIES):
        label = f"{name} {SMALL}"
        small = measure(label, shape_module(name, SMALL))
        yield speed(label, (OURS, PEER), small)

        label, module = f"{name} {LARGE}", shape_module(name, LARGE)
        large = measure(label, module)
        yield speed(label, (OURS, PEER), large)
        yield memory(label, *large)
        yield leftovers(label, module)
        yield growth(OURS, name, small[0], large[0])


def beside_baseline(label: str, module: Path, plugin: Path, runs: int) -> Row:
    other = [*opt(OURS, module, plugin=False), f"-load-pass-plugin={plugin}"]
    row = speed(label, (OURS, "Baseline"), take_turns(opt(OURS, module), other, runs))
    return replace(row, table="Beside the baseline")


def memory(label: str, ours: Cost, peer: Cost) -> Row:
    cells = {OURS: megabytes(ours.peak_bytes), PEER: megabytes(peer.peak_bytes)}
    return with_ratio("Peak memory of opt", label, cells, ours.peak_bytes / peer.peak_bytes)


def leftovers(label: str, module: Path) -> Row:
    left = {pipeline: counts(module, pipeline) for pipeline in (OURS, PEER)}
    kinds = ("phis", "allocas")
    cells = {f"{name} {kind}": f"{left[name][kind]:,}" for kind in kinds for name in left}
    return Row("Phis and allocas left", label, cells)
