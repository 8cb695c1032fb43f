"""The rows that several suites have."""

from ..toolchain import opt, progress
from .inputs import LARGE, SMALL, prepared, shape_module
from .measure import Cost, take_turns
from .table import Row, at_least, at_most, milliseconds

PASS_TIME = "Pass time"


def speed(label: str, names: tuple[str, str], costs: tuple[Cost, Cost], speedup: int) -> Row:
    """Ours comes first in `names` and `costs`."""
    cells = {name: milliseconds(cost.seconds) for name, cost in zip(names, costs, strict=True)}
    return at_least(PASS_TIME, label, cells, costs[1].seconds / costs[0].seconds, speedup)


def share(
    table: str, label: str, names: tuple[str, str], counts: tuple[int, int], percent: int
) -> Row:
    """Ours comes first in `names` and `counts`."""
    ours, peer = counts
    cells = {name: f"{count:,}" for name, count in zip(names, counts, strict=True)}
    cells |= {"Share": f"{ours / peer:.1%}", "Target": f"at most {percent}%"}
    return Row(table, label, cells, 100 * ours <= percent * peer)


def growth(name: str, shape: str, small: Cost, large: Cost) -> Row:
    cells = {f"N={SMALL}": milliseconds(small.seconds), f"N={LARGE}": milliseconds(large.seconds)}
    return at_most(f"Growth of the time of {name}", shape, cells, large.seconds / small.seconds, 6)


def costs_in_ssa_form(name: str, shape: str, runs: int) -> tuple[Cost, Cost]:
    """What a pass costs on a shape after mem2reg, at the small size and at the large one."""
    small, large = (prepared(shape_module(shape, size), "mem2reg") for size in (SMALL, LARGE))
    progress(f"timing {name} on {shape}")
    return take_turns(opt(name, small), opt(name, large), runs)
