"""What `ssa-guard` gains, and what its tests cost where they gain nothing."""

from collections.abc import Iterator

from .guard_crates import crate_rows
from .guard_kernels import kernel_rows
from .guard_programs import program_rows
from .settings import Settings
from .table import Row


def rows(settings: Settings) -> Iterator[Row]:
    yield from kernel_rows(settings)
    yield from program_rows(settings)
    yield from crate_rows(settings)
