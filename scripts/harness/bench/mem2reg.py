"""`ssa-mem2reg` beside LLVM's `mem2reg`."""

from collections.abc import Iterator
from pathlib import Path

from ..shapes import FAMILIES
from ..toolchain import progress
from .inputs import LARGE, REAL_PROGRAMS, SMALL, shape_module
from .measure import Cost, Settings, counts, race
from .table import Row, at_least, at_most, megabytes, milliseconds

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
                yield speed(label, *costs, speedup)
                yield memory(label, *costs)
                yield leftovers(label, module)

    for name in filter(settings.wants, FAMILIES):
        label = f"{name} {SMALL}"
        small = measure(label, shape_module(name, SMALL))
        yield speed(label, *small, 1)

        label, module = f"{name} {LARGE}", shape_module(name, LARGE)
        large = measure(label, module)
        yield speed(label, *large, 20 if name in QUADRATIC_IN_LLVM else 1)
        yield memory(label, *large)
        yield leftovers(label, module)
        yield growth(name, small[0], large[0])


def speed(label: str, ours: Cost, peer: Cost, speedup: int) -> Row:
    cells = {OURS: milliseconds(ours.seconds), PEER: milliseconds(peer.seconds)}
    return at_least("Pass time", label, cells, peer.seconds / ours.seconds, speedup)


def growth(label: str, small: Cost, large: Cost) -> Row:
    cells = {f"N={SMALL}": milliseconds(small.seconds), f"N={LARGE}": milliseconds(large.seconds)}
    return at_most("Growth of the pass time", label, cells, large.seconds / small.seconds, 6)


def memory(label: str, ours: Cost, peer: Cost) -> Row:
    cells = {OURS: megabytes(ours.peak_bytes), PEER: megabytes(peer.peak_bytes)}
    return at_most("Peak memory of opt", label, cells, ours.peak_bytes / peer.peak_bytes, 1.1)


def leftovers(label: str, module: Path) -> Row:
    left = {pipeline: counts(module, pipeline) for pipeline in (OURS, PEER)}
    kinds = ("phis", "allocas")
    cells = {f"{name} {kind}": f"{left[name][kind]:,}" for kind in kinds for name in left}
    met = all(left[OURS][kind] <= left[PEER][kind] for kind in kinds)
    return Row("Phis and allocas left", label, cells | {"Target": "no more"}, met)
