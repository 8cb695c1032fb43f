"""Many small functions with random control flow, and a `main` that prints a checksum for each."""

from random import Random

from ...states import State, after_llvm
from .function import random_function
from .runtime import runtime

FUNCTION_COUNT = 20


def generate(seed: int, state: State) -> str:
    random = Random(seed)
    names = [f"@f{index}" for index in range(FUNCTION_COUNT)]
    functions = [random_function(random, name, state.lifetimes) for name in names]
    module = "\n".join([runtime(names), *functions])
    return after_llvm("debugify", module) if state.debug_info else module
