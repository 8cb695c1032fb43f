"""Loops in C of the kinds on which LLVM's answers are too hopeful, and a line of output for each.

They lock, free, change the rounding mode, guard a maths call, carry a pragma, or have a width that
only the link reveals. LLVM gets some wrong by itself, so a line counts against us only if the plain
build has it right.
"""

from pathlib import Path
from random import Random

from ....build import Program, Text
from ...states import State
from .kernels import KINDS, Kernel

COPIES = 6

# None has LICM or GVN, which would make LLVM's own mistakes before the pipeline does.
ROTATED = "sroa,instcombine<no-verify-fixpoint>,simplifycfg,loop(loop-rotate),simplifycfg"
INFERRED = f"inferattrs,function({ROTATED}),cgscc(function-attrs)"
STATES = (State(INFERRED, lifetimes=True), State(INFERRED), State(INFERRED, debug_info=True))


def header(name: str) -> str:
    return Path(__file__).with_name(f"{name}.h").read_text()


def source(seed: int) -> str:
    """Compiled whole, or once with -DLIBRARY and once with -DDRIVER."""
    random = Random(seed)
    kernels: list[Kernel] = [
        draw(random, f"{draw.__name__}{copy}") for draw in KINDS for copy in range(COPIES)
    ]
    tests = "".join(f"  TEST({it.name}, {it.setting});\n" for it in kernels)
    return "\n".join(
        [
            header("runtime"),
            *(it.declarations for it in kernels),
            "#ifndef DRIVER",
            header("library"),
            *(it.library for it in kernels),
            "#endif\n#ifndef LIBRARY",
            header("driver"),
            *(it.driver for it in kernels),
            f"int main(void) {{\n  set_up({seed});\n{tests}}}\n#endif\n",
        ]
    )


def program(seed: int) -> Program:
    text, units = Text(".c", source(seed)), (["-DLIBRARY"], ["-DDRIVER"])
    return Program(f"hazards-{seed}", text, flags=["-fopenmp-simd"], units=units)
