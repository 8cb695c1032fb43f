"""What `ssa-guard` gains, and what its tests cost where they gain nothing."""

from collections.abc import Iterator

from .guard_kernels import kernel_rows
from .settings import Settings
from .table import Row


def rows(settings: Settings) -> Iterator[Row]:
    yield from kernel_rows(settings)
