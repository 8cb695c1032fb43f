"""`ssa-demote` beside LLVM's `reg2mem`, which is quadratic on shapes and so is not run on them."""

from collections.abc import Iterator
from pathlib import Path

from ..inputs import bitcode, prepared
from ..measure import Cost, race, stack_use
from ..programs import REAL_PROGRAMS
from ..shapes import FAMILIES
from ..toolchain import progress
from .figures import LARGE, costs_in_ssa_form, growth, share, speed
from .settings import Settings
from .table import Row, megabytes

OURS, PEER = "ssa-demote", "reg2mem"


def rows(settings: Settings) -> Iterator[Row]:
    for program in REAL_PROGRAMS:
        if settings.wants(label := f"{program.name} O0"):
            module = prepared(bitcode(program, "O0"), "mem2reg")
            progress(f"timing {label}")
            yield speed(label, (OURS, PEER), race(module, OURS, PEER, settings.runs))
            yield from stack(label, module)

    for shape in filter(settings.wants, FAMILIES):
        small, large = costs_in_ssa_form(OURS, shape, settings.runs)
        yield growth(OURS, shape, small, large)
        yield memory(f"{shape} {LARGE}", large)


def stack(label: str, module: Path) -> Iterator[Row]:
    progress(f"counting slots and frames of {label}")
    before, ours, peer = (stack_use(module, name) for name in ("no-op-function", OURS, PEER))
    slots = ours.slots - before.slots, peer.slots - before.slots
    yield share("New slots", label, (OURS, PEER), slots)
    added = ours.accesses - before.accesses, peer.accesses - before.accesses
    yield share("New loads and stores", label, (OURS, PEER), added)
    frames = {"Before": before, OURS: ours, PEER: peer}
    cells = {name: f"{use.frame_bytes:,}" for name, use in frames.items()}
    yield Row("Bytes in all stack frames, from `llc -O0`", label, cells)


def memory(label: str, cost: Cost) -> Row:
    return Row("Peak memory of opt", label, {OURS: megabytes(cost.peak_bytes)})
