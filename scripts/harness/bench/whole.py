"""What the plugin does to a whole program: its time, its instructions and its size."""

import re
from collections.abc import Mapping
from pathlib import Path

from ..outcome import Outcome
from ..toolchain import llvm_tool, run
from .kernels import OURS, PLAIN

COUNTER = "valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null"


def instructions(outcome: Outcome) -> float:
    (count,) = re.findall(r"I +refs: +([\d,]+)", outcome.log)
    return int(count.replace(",", ""))


def change(costs: Mapping[str, float]) -> str:
    return f"{costs[OURS] / costs[PLAIN] - 1:+.1%}"


def code_size(executable: Path) -> int:
    (size,) = re.findall(r"^\.text +(\d+)", run(llvm_tool("llvm-size"), "-A", executable), re.M)
    return int(size)
