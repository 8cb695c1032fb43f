"""Loops and diamonds over vector phis, and a `main` that prints a checksum for each function."""

from functools import cache
from random import Random

from ....toolchain import llvm_tool, run
from ...states import State, after_llvm
from ..cfg.runtime import runtime
from .function import Function

FUNCTION_COUNT = 24

STATES = (
    State(),
    State("mem2reg,lcssa"),
    State("mem2reg", debug_info=True),
    State("mem2reg,early-cse,adce"),
)


@cache
def host() -> tuple[str, bool]:
    """The triple, without which there are no costs, and whether x86-64-v3 code runs here."""
    clang = llvm_tool("clang")
    triple = run(clang, "-dumpmachine").strip()
    if not triple.startswith("x86_64"):
        return triple, False
    macros = run(clang, "-march=native", "-dM", "-E", "-xc", "-")
    return triple, all(f"__{name}__" in macros for name in ("AVX2", "FMA", "BMI2"))


def generate(seed: int, state: State) -> str:
    random = Random(seed)
    triple, has_v3 = host()
    names = [f"@f{index}" for index in range(FUNCTION_COUNT)]
    attributes = ['"target-cpu"="x86-64-v3"' * has_v3, ""]
    functions = [
        Function(random).define(name, attributes[index % 2]) for index, name in enumerate(names)
    ]
    module = "\n".join([f'target triple = "{triple}"', runtime(names), *functions])
    return after_llvm("debugify", module) if state.debug_info else module
