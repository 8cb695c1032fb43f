"""Stencils and recurrences in C, and a `main` that prints a checksum for each."""

from pathlib import Path
from random import Random

from ....build import Program, Text
from ...states import State
from .calls import random_calls
from .kernel import Kernel

KERNEL_COUNT = 24

UNROTATED = "sroa,instcombine<no-verify-fixpoint>,simplifycfg"
ROTATED = f"{UNROTATED},loop-rotate,indvars"
# GVN turns some of the repeated loads into phis, and leaves the computation on them doubled.
NUMBERED = f"{ROTATED},gvn"

# With lifetime markers comes type-based alias information.
STATES = (
    State(ROTATED, lifetimes=True),
    State(NUMBERED, lifetimes=True),
    State(ROTATED, debug_info=True),
    State(UNROTATED, lifetimes=True),
    State(NUMBERED),
    State(f"{NUMBERED},loop-mssa(licm),{UNROTATED}", debug_info=True, lifetimes=True),
    State(ROTATED, debug_info=True, lifetimes=True),
    State(f"{UNROTATED},gvn"),
    # Only here does alias analysis know that the maths library writes nothing but `errno`.
    State(f"inferattrs,function({NUMBERED})", lifetimes=True),
)


def source(seed: int) -> str:
    random = Random(seed)
    kernels = [Kernel(random, f"f{index}") for index in range(KERNEL_COUNT)]
    parts = [Path(__file__).with_name("runtime.h").read_text()]
    for kernel in kernels:
        calls = ",\n  ".join(random_calls(random, kernel))
        parts += [kernel.text, f"static const Call {kernel.name}_calls[] = {{\n  {calls}}};\n"]
    tests = "".join(f"  TEST({it.name}, {it.element.name});\n" for it in kernels)
    return "\n".join([*parts, f"int main(void) {{\n  map_regions();\n{tests}}}\n"])


def errno_flags(seed: int) -> list[str]:
    """Without `errno` the calls are intrinsics, and LLVM may move them."""
    return ["-fno-math-errno", "-DNO_ERRNO"] if seed % 5 == 4 else []


def program(seed: int) -> Program:
    return Program(f"loops-{seed}", Text(".c", source(seed)), flags=["-w", *errno_flags(seed)])
