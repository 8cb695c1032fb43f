"""The rows that several suites have."""

from ..inputs import prepared, shape_module
from ..measure import Cost, take_turns
from ..toolchain import opt, progress
from .table import Row, milliseconds, with_ratio

# Growth is the time at the large size over the time at the small one.
SMALL, LARGE = 1000, 4000

PASS_TIME = "Pass time"


def speed(label: str, names: tuple[str, str], costs: tuple[Cost, Cost]) -> Row:
    """Ours comes first in `names` and `costs`."""
    cells = {name: milliseconds(cost.seconds) for name, cost in zip(names, costs, strict=True)}
    return with_ratio(PASS_TIME, label, cells, costs[1].seconds / costs[0].seconds)


def share(table: str, label: str, names: tuple[str, str], counts: tuple[int, int]) -> Row:
    """Ours comes first in `names` and `counts`."""
    ours, peer = counts
    cells = {name: f"{count:,}" for name, count in zip(names, counts, strict=True)}
    return Row(table, label, cells | {"Share": f"{ours / peer:.1%}"})


def growth(name: str, shape: str, small: Cost, large: Cost) -> Row:
    cells = {f"N={SMALL}": milliseconds(small.seconds), f"N={LARGE}": milliseconds(large.seconds)}
    return with_ratio(f"Growth of the time of {name}", shape, cells, large.seconds / small.seconds)


def costs_in_ssa_form(name: str, shape: str, runs: int) -> tuple[Cost, Cost]:
    """What a pass costs on a shape after mem2reg, at the small size and at the large one."""
    small, large = (prepared(shape_module(shape, size), "mem2reg") for size in (SMALL, LARGE))
    progress(f"timing {name} on {shape}")
    return take_turns(opt(name, small), opt(name, large), runs)
