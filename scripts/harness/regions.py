"""The runtime for what `ssa-annotate-cf` and `ssa-version-regions<guard=ssa_guard>` call."""

from functools import cache
from pathlib import Path

from .cache import cached
from .programs import WORKLOADS
from .toolchain import llvm_tool, run

SOURCE = WORKLOADS / "regions.c"
FLAGS = "-O2", "-shared", "-fPIC"


@cache
def runtime() -> Path:
    """A shared library, for a linker and for `lli` alike."""
    clang = llvm_tool("clang")
    inputs = [run(clang, "--version"), *FLAGS, SOURCE.read_text()]
    return cached("libregions.so", inputs, lambda output: run(clang, *FLAGS, SOURCE, "-o", output))


def lli_flags(module: str) -> list[str]:
    """Those that load the runtime, if a textual module calls it."""
    is_needed = "@ssa.cf." in module or "@ssa_guard(" in module
    return [f"-dlopen={runtime()}"] if is_needed else []
