"""C programs from Csmith, as clang's front end gives them."""

import subprocess
from functools import lru_cache
from tempfile import TemporaryDirectory

from ..states import State, from_c

# Csmith's default sizes take seconds a program.
LIMITS = ("--max-funcs", "4", "--max-block-depth", "4", "--max-array-dim", "2")
FLAGS = ("-w", "-I/usr/include/csmith")


@lru_cache
def source(seed: int) -> str:
    # Csmith leaves platform.info in its working directory.
    with TemporaryDirectory() as directory:
        command = ["csmith", "--seed", str(seed), "--no-argc", *LIMITS]
        return subprocess.check_output(command, cwd=directory, text=True)


def generate(seed: int, state: State) -> str:
    return from_c(source(seed), state, *FLAGS)
