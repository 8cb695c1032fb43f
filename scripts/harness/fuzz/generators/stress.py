"""Modules from llvm-stress, which have odd types and cannot be run."""

from ...toolchain import llvm_tool, run
from ..states import State, after_llvm


def generate(seed: int, state: State) -> str:
    module = run(llvm_tool("llvm-stress"), f"-seed={seed}", "-size=300")
    return after_llvm("debugify", module) if state.debug_info else module
