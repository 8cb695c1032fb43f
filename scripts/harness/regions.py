"""The runtime for what `ssa-annotate-cf` and `ssa-version-regions<guard=ssa_guard>` call."""

from functools import cache
from pathlib import Path

from .build import support
from .toolchain import WORKLOADS

SOURCE = WORKLOADS / "regions.c"


@cache
def runtime() -> Path:
    """A shared library, for a linker and for `lli` alike."""
    return support(SOURCE, "libregions.so", "-O2", "-shared", "-fPIC")


def lli_flags(module: str) -> list[str]:
    """Those that load the runtime, if a textual module calls it."""
    is_needed = "@ssa.cf." in module or "@ssa_guard(" in module
    return [f"-dlopen={runtime()}"] if is_needed else []
