"""`ssa-mem2reg` beside LLVM's `mem2reg`."""

from collections.abc import Iterator
from pathlib import Path

from ..shapes import FAMILIES
from ..toolchain import progress
from .figures import growth, speed
from .inputs import LARGE, REAL_PROGRAMS, SMALL, shape_module
from .measure import Cost, Settings, counts, race
from .table import Row, at_most, megabytes

OURS, PEER = "ssa-mem2reg", "mem2reg"

SPEEDUP_BY_FLAVOUR = {"O0": 3, "O2-g": 2}
QUADRATIC_IN_LLVM = ("diamond-chain", "live-twice", "loop-nest", "if-nest")


def rows(settings: Settings) -> Iterator[Row]:
    def measure(label: str, module: Path) -> tuple[Cost, Cost]:
        progress(f"timing {label}")
        return race(module, OURS, PEER, settings.runs)

    for flavour, speedup in SPEEDUP_BY_FLAVOUR.items():
        for program in REAL_PROGRAMS:
            if settings.wants(label := f"{program.name} {flavour}"):
                module = program.module(flavour)
                costs = measure(label, module)
                yield speed(label, (OURS, PEER), costs, speedup)
                yield memory(label, *costs)
                yield leftovers(label, module)

    for name in filter(settings.wants, FAMILIES):
        label = f"{name} {SMALL}"
        small = measure(label, shape_module(name, SMALL))
        yield speed(label, (OURS, PEER), small, 1)

        label, module = f"{name} {LARGE}", shape_module(name, LARGE)
        large = measure(label, module)
        yield speed(label, (OURS, PEER), large, 20 if name in QUADRATIC_IN_LLVM else 1)
        yield memory(label, *large)
        yield leftovers(label, module)
        yield growth(OURS, name, small[0], large[0])


def memory(label: str, ours: Cost, peer: Cost) -> Row:
    cells = {OURS: megabytes(ours.peak_bytes), PEER: megabytes(peer.peak_bytes)}
    return at_most("Peak memory of opt", label, cells, ours.peak_bytes / peer.peak_bytes, 1.1)


def leftovers(label: str, module: Path) -> Row:
    left = {pipeline: counts(module, pipeline) for pipeline in (OURS, PEER)}
    kinds = ("phis", "allocas")
    cells = {f"{name} {kind}": f"{left[name][kind]:,}" for kind in kinds for name in left}
    met = all(left[OURS][kind] <= left[PEER][kind] for kind in kinds)
    return Row("Phis and allocas left", label, cells | {"Target": "no more"}, met)
