"""What a pipeline costs in `opt`, and what it leaves behind."""

import os
import re
import subprocess
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from .toolchain import Argument, llvm_tool, opt, run

# The last figures of a line of -time-passes are the wall time and its share of the total.
TIMER = re.compile(r"([\d.]+) \( *([\d.]+)%\)  ([^\d\s].*)")

STACK_TRAFFIC = re.compile(rb'  (?:%(?:"[^"]*"|\S+) = )?(alloca|load|store) ')
FRAME_SIZE = re.compile(r"NumStackBytes: +'(\d+)'")


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int


def race(module: Path, ours: str, peer: str, runs: int) -> tuple[Cost, Cost]:
    """The least costs of our pipeline and of LLVM's on one module."""
    return take_turns(opt(ours, module), opt(peer, module, plugin=False), runs)


def take_turns(
    first: Sequence[Argument], second: Sequence[Argument], runs: int
) -> tuple[Cost, Cost]:
    """The least costs of two commands. They take turns, so that noise falls on both alike."""
    first_costs, second_costs = zip(
        *((cost(first), cost(second)) for _ in range(runs)), strict=True
    )
    return least(first_costs), least(second_costs)


def least(costs: Sequence[Cost]) -> Cost:
    return Cost(min(cost.seconds for cost in costs), min(cost.peak_bytes for cost in costs))


def cost(command: Sequence[Argument]) -> Cost:
    report, peak_bytes = run_opt([*command, "-time-passes"])
    return Cost(pass_seconds(report), peak_bytes)


def pass_seconds(report: str) -> float:
    """The wall time of the passes in a -time-passes report, less the verifier and the counting.

    A pass's timer keeps running while the analyses that it asks for do, so the report on
    analyses must not be added.
    """
    section = report.partition("Pass execution timing report")[2]
    timers: list[tuple[float, float]] = []
    for seconds, percent, name in TIMER.findall(section):
        if name == "Total":
            # Times are rounded to 0.1 ms and shares to 0.1%, so below 100 ms the share is finer.
            total = float(seconds)
            return sum(share * total if total < 0.1 else time for time, share in timers)
        if name not in ("VerifierPass", "print<ssa-stats>"):
            timers.append((float(seconds), float(percent) / 100))
    raise ValueError(f"no pass times in:\n{report}")


def counts(module: Path, pipeline: str) -> dict[str, int]:
    """The totals of `print<ssa-stats>` after a function pipeline: phis, allocas and so on."""
    report, _ = run_opt(opt(f"function({pipeline}),print<ssa-stats>", module))
    return totals(report)


def totals(report: str) -> dict[str, int]:
    *_, line = (line for line in report.splitlines() if line.startswith("total:"))
    return {name: int(count) for name, count in re.findall(r"(\w+)=(\d+)", line)}


def remark_count(module: Path, name: str) -> int:
    """How many times a pass remarks that it changed something."""
    report, _ = run_opt([*opt(name, module), f"-pass-remarks={name}"])
    return sum(line.startswith("remark: ") for line in report.splitlines())


@dataclass(frozen=True)
class StackUse:
    slots: int
    accesses: int
    frame_bytes: int


def stack_use(module: Path, pipeline: str) -> StackUse:
    """The allocas, the loads and stores, and the frames from `llc -O0`, after a pipeline."""
    with TemporaryDirectory() as directory:
        text, frames = Path(directory, "module.ll"), Path(directory, "frames.yaml")
        run(*opt(pipeline, module), "-S", "-o", text)
        # Line by line: a child's peak memory is never reported as less than that of this process.
        with text.open("rb") as lines:
            found = Counter(match[1] for match in map(STACK_TRAFFIC.match, lines) if match)
        remarks = "-pass-remarks-filter=prologepilog", f"-pass-remarks-output={frames}"
        run(llvm_tool("llc"), "-O0", "-filetype=null", *remarks, text)
        frame_bytes = sum(map(int, FRAME_SIZE.findall(frames.read_text())))
    return StackUse(found[b"alloca"], found[b"load"] + found[b"store"], frame_bytes)


def run_opt(command: Sequence[Argument]) -> tuple[str, int]:
    """What opt reports on standard error, and its peak resident memory in bytes."""
    command = [*command, "-disable-output"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        report = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command, "", report)
    return report, usage.ru_maxrss * 1024
