"""Runs a command under limits, and compares what two runs print."""

import difflib
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from .toolchain import Argument, Failed

# How many times its CPU time a limited command may take on the clock.
WALL_FACTOR = 10


@dataclass(frozen=True)
class Outcome:
    """Two are equal if both runs ended alike and printed the same."""

    succeeded: bool
    # The standard output of a success, or else what went wrong.
    text: str
    # The standard error of a success, and its time on the clock.
    log: str = field(default="", compare=False)
    seconds: float = field(default=0, compare=False)
    command: str = field(default="", compare=False)

    def checked(self) -> "Outcome":
        """Raises `Failed` unless it is a success."""
        if not self.succeeded:
            raise Failed(f"{self.text.rstrip()} from {self.command}\n")
        return self

    def shown(self) -> "Outcome":
        """Like `checked`, and the run's standard error becomes ours."""
        sys.stderr.write(self.log)
        return self.checked()


def limited(command: Sequence[Argument], seconds: int, *caps: str) -> list[Argument]:
    """The command, killed after so much CPU time, and under further caps of prlimit.

    CPU time keeps a busy machine from passing for a hang. The clock catches a program that sleeps.
    """
    clock = ["timeout", "--foreground", "--signal=KILL", str(WALL_FACTOR * seconds)]
    return [*clock, "prlimit", f"--cpu={seconds}", "--core=0", *caps, *command]


def attempt(command: Sequence[Argument], stdin: str, seconds: int) -> Outcome:
    start = time.perf_counter()
    process = subprocess.run(
        limited(command, seconds),
        input=stdin,
        capture_output=True,
        text=True,
        errors="backslashreplace",
    )
    line = shlex.join(map(str, command))
    if process.returncode in (-signal.SIGKILL, 128 + signal.SIGKILL):
        return Outcome(False, f"no end after {seconds} s\n", command=line)
    if process.returncode:
        return Outcome(False, f"{process.stderr}status {process.returncode}\n", command=line)
    return Outcome(True, process.stdout, process.stderr, time.perf_counter() - start)


def difference(expected: str, actual: str, names: tuple[str, str] = ("before", "after")) -> str:
    """A unified diff, which is empty if the texts are equal."""
    lines = (text.splitlines(keepends=True) for text in (expected, actual))
    return "".join(difflib.unified_diff(next(lines), next(lines), *names, n=1))


def apart_from(expected: str, actual: str, other: str) -> str:
    """A wrong output, with each line put right that is wrong in another output too.

    A line speaks of one function. A single line speaks of all, and must be wrong in the same way.
    """
    outputs = [text.splitlines(keepends=True) for text in (expected, actual, other)]
    if len({len(lines) for lines in outputs}) > 1 or len(outputs[0]) == 1:
        return expected if actual == other else actual
    return "".join(
        own if right == theirs else right for right, own, theirs in zip(*outputs, strict=True)
    )
