"""Decides whether a pipeline treats a module correctly."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from pathlib import Path

from ..outcome import Outcome, attempt, difference
from ..regions import lli_flags
from ..toolchain import Argument, llvm_tool, opt
from .model import MARK, interpret, is_for_lanes, layout_of
from .poison import expose, without_promises, without_records, without_undefined

# Some Csmith programs run for hours, and reduction makes endless loops.
INPUT_SECONDS = 2
# Far more, as a pipeline may well slow a program down.
RESULT_SECONDS = 30


class Fault(Enum):
    PIPELINE = "the pipeline fails"
    OUTPUT = "the output differs"
    SECOND_RUN = "a second run changes the IR"
    UNDEFINED = "the pipeline adds undef or poison"


@dataclass(frozen=True)
class Failure:
    fault: Fault
    expected: str
    actual: str


# Many modes of a pass give the same module.
@lru_cache(maxsize=32)
def execute(module: str, seconds: int = INPUT_SECONDS, *further_flags: str) -> Outcome:
    # -O0 is quick, and leaves no later pass to hide a fault. Only MCJIT honours it, but LLVM
    # 22 then miscompiles some functions that have phis in landing pads.
    jit = "orc" if " landingpad " in module else "mcjit"
    flags = "-O0", f"-jit-kind={jit}", "-disable-symbolication", *lli_flags(module)
    # Each of these miscompiles some functions with landing pads, whatever ran before.
    further_flags += ("-disable-machine-sink", "-disable-postra-machine-sink")
    return attempt([llvm_tool("lli"), *flags, *further_flags], module, seconds)


def baseline(module: str) -> Outcome | None:
    """What a program does before the pipeline. A module without `main` is never run."""
    is_program = re.search(r"^define .*@main\(", module, re.MULTILINE)
    if not is_program:
        return None
    return modelled(module) if MARK in module else execute(without_records(module))


def modelled(module: str) -> Outcome:
    """What the model prints. Where machine code can run, it must print the same."""
    outcome = interpret(module)
    if not outcome.succeeded or layout_of(module).is_big_endian or is_for_lanes(module):
        return outcome
    native = execute(expose(without_records(module)), RESULT_SECONDS)
    if native != outcome:
        lines = difference(outcome.text, native.text, ("model", "lli"))
        return Outcome(False, f"the model and lli disagree\n{lines}")
    return outcome


def seems_defined(module: str, before: Outcome) -> bool:
    """Whether a program does the same with junk for its undefined values, and when optimized."""
    if MARK in module:
        return modelled(module) == before
    module = without_records(module)
    if execute(expose(module)) != before:
        return False
    optimized = attempt([llvm_tool("opt"), "-S", "-O2"], module, RESULT_SECONDS)
    return optimized.succeeded and execute(optimized.text) == before


def back_end_errs(module: str, expected: Outcome) -> bool:
    """Whether a program with nothing undefined is right only with the plainest code generation."""
    if MARK in module and interpret(module) != expected:
        return False
    defined = without_undefined(without_promises(expose(module)))
    return with_plainest_code(defined) == expected != execute(defined, RESULT_SECONDS)


def with_plainest_code(module: str) -> Outcome:
    """What a program does when the code generator has no debug record, and optimises nothing."""
    return execute(without_records(module), RESULT_SECONDS, "-opt-bisect-limit=0")


def without_comments(module: str) -> str:
    """Comments list predecessors in use-list order, which text does not keep."""
    return re.sub(r" *; preds = .*", "", module)


@dataclass(frozen=True)
class Subject:
    """A pipeline, and how it is run and judged."""

    pipeline: str
    opt_command: Sequence[str]
    idempotent: bool
    no_new_undef: bool

    def command(self, module: Path) -> list[Argument]:
        _, *arguments = opt(self.pipeline, module)
        return [*self.opt_command, *arguments, "-verify-each", "-S"]

    def transform(self, module: str) -> Outcome:
        return attempt(self.command(Path("-")), module, RESULT_SECONDS)

    def check(self, module: str, before: Outcome | None) -> Failure | None:
        once = self.transform(module)
        if not once.succeeded:
            return Failure(Fault.PIPELINE, "", once.text)
        if before is not None:
            text = once.text
            after = modelled(text) if MARK in module else execute(expose(text), RESULT_SECONDS)
            if after != before:
                return Failure(Fault.OUTPUT, before.text, after.text)
        if self.idempotent:
            first = without_comments(once.text)
            second = without_comments(self.transform(once.text).text)
            if first != second:
                return Failure(Fault.SECOND_RUN, first, second)
        if self.no_new_undef:
            # A pass may copy the input's own, so a count would not tell.
            defined = without_undefined(module)
            result = once if defined == module else self.transform(defined)
            if not result.succeeded:
                return Failure(Fault.PIPELINE, "", result.text)
            if (expected := without_undefined(result.text)) != result.text:
                return Failure(Fault.UNDEFINED, expected, result.text)
        return None
