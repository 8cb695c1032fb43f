"""C programs from Csmith, as clang's front end gives them."""

import subprocess
from tempfile import TemporaryDirectory

from ...toolchain import llvm_tool, run
from ..states import State

# Csmith's default sizes take seconds a program.
LIMITS = ("--max-funcs", "4", "--max-block-depth", "4", "--max-array-dim", "2")


def generate(seed: int, state: State) -> str:
    # Csmith leaves platform.info in its working directory.
    with TemporaryDirectory() as directory:
        command = ["csmith", "--seed", str(seed), "--no-argc", *LIMITS]
        source = subprocess.check_output(command, cwd=directory, text=True)
    # clang emits lifetime markers only when it is to optimize.
    level = "-O1" if state.lifetimes else "-O0"
    flags = [level, "-Xclang", "-disable-llvm-passes", "-Xclang", "-disable-O0-optnone"]
    flags += ["-w", "-I/usr/include/csmith", *["-g"] * state.debug_info]
    return run(llvm_tool("clang"), *flags, "-S", "-emit-llvm", "-xc", "-", "-o-", stdin=source)
