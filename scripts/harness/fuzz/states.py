"""The states in which a program reaches the pipeline under test."""

import re
from dataclasses import dataclass
from functools import cache

from ..build import Program, Text
from ..toolchain import llvm_tool, run


@dataclass(frozen=True)
class State:
    passes: str = "verify"
    debug_info: bool = False
    lifetimes: bool = False
    big_endian: bool = False

    def __str__(self) -> str:
        stage = "as generated" if self.passes == "verify" else f"after {self.passes}"
        stage += ", -g" * self.debug_info + ", lifetime markers" * self.lifetimes
        return stage + ", big-endian" * self.big_endian


STATES = (
    State(),
    State("mem2reg"),
    State(debug_info=True, lifetimes=True),
    State("sroa,lcssa"),
    State("default<O1>", lifetimes=True),
    State(debug_info=True),
    State("mem2reg", debug_info=True),
    State(lifetimes=True),
)


def after_llvm(passes: str, module: str) -> str:
    """The module after some of LLVM's own passes."""
    return run(llvm_tool("opt"), "-S", f"-passes={passes}", stdin=module)


@cache
def target_lines(*flags: str) -> str:
    """The data layout and the triple that clang has for these flags."""
    empty = run(llvm_tool("clang"), *flags, "-w", "-S", "-emit-llvm", "-xc", "-", "-o-")
    return "".join(re.findall(r"^target .*\n", empty, re.MULTILINE))


def from_c(program: Program, state: State) -> str:
    """A C program as clang's front end gives it."""
    assert isinstance(program.source, Text)
    # clang emits lifetime markers only when it is to optimize.
    level = "-O1" if state.lifetimes else "-O0"
    flags = [level, "-Xclang", "-disable-llvm-passes", "-Xclang", "-disable-O0-optnone"]
    flags += [*program.flags, *["-g"] * state.debug_info, "-S", "-emit-llvm"]
    return run(llvm_tool("clang"), *flags, "-xc", "-", "-o-", stdin=program.source.text)
