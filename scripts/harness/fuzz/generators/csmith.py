"""C programs from Csmith."""

import subprocess
from functools import lru_cache
from tempfile import TemporaryDirectory

from ...build import Program, Text

# Csmith's default sizes take seconds a program.
LIMITS = ("--max-funcs", "4", "--max-block-depth", "4", "--max-array-dim", "2")
FLAGS = ("-w", "-I/usr/include/csmith")


@lru_cache
def program(seed: int, limits: tuple[str, ...] = LIMITS) -> Program:
    # Csmith leaves platform.info in its working directory.
    with TemporaryDirectory() as directory:
        command = ["csmith", "--seed", str(seed), "--no-argc", *limits]
        text = subprocess.check_output(command, cwd=directory, text=True)
    return Program(f"csmith-{seed}", Text(".c", text), flags=FLAGS)
