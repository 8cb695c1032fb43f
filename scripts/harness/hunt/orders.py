"""Random programs through random orders of our passes and LLVM's."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from random import Random

from ..fuzz import report
from ..fuzz.generators import GENERATORS
from ..fuzz.oracle import Failure, Fault, Outcome, Subject, back_end_errs, baseline
from . import clang
from .passes import is_ours, pipeline_of, random_order
from .trial import PASSED, Result, Settings, Trial, Verdict

# Their functions end in nothing but br, switch, ret and unreachable.
STRUCTURABLE = ("branches", "csmith", "loops", "stress")


def trials(generator: str, full_count: int, settings: Settings) -> Iterator[Trial]:
    for seed in settings.seeds(full_count):
        yield Trial(f"{generator}-{seed}", partial(try_seed, generator, seed, settings))


def try_seed(generator: str, seed: int, settings: Settings) -> Result:
    """Two orders, or for a Csmith program one order and clang's own."""
    module = GENERATORS[generator].module(seed)
    before = baseline(module)
    if before is not None and not before.succeeded:
        return Result(Verdict.SKIPPED, before.text)
    case = Case(f"{generator}-{seed}", module, before, settings)
    draw = partial(random_order, Random(case.name), annotate=generator in STRUCTURABLE)
    first = case.try_order(draw())
    if before and generator == "csmith":
        second = clang.try_program(seed, before, settings)
    else:
        second = case.try_order(draw())
    return max(first, second, key=lambda result: list(Verdict).index(result.verdict))


@dataclass(frozen=True)
class Case:
    """A module, and what it prints if it is a program."""

    name: str
    module: str
    before: Outcome | None
    settings: Settings

    def subject(self, steps: Iterable[str]) -> Subject:
        return self.settings.subject(pipeline_of(steps) or "verify")

    def try_order(self, steps: list[str]) -> Result:
        failure = self.subject(steps).check(self.module, self.before)
        if not failure:
            return PASSED
        steps, failure = self.shorten(steps, failure)
        subject = self.subject(steps)
        detail = report.describe(subject, failure)
        if not any(map(is_ours, steps)):
            return Result(Verdict.NOT_OURS, detail)
        if self.before and failure.fault is Fault.OUTPUT:
            # Only LLVM's own crash report names a pass of the back end.
            if crashed := re.findall(r"Running pass '([^']*)'", failure.actual):
                return Result(Verdict.NOT_OURS, f"{subject.pipeline}: {crashed[-1]} crashes")
            if back_end_errs(subject.transform(self.module).text, self.before):
                return Result(Verdict.NOT_OURS, f"{detail}\nthe back end miscompiles the result")
        stem, seconds = self.settings.out / self.name, self.settings.reduce_seconds
        folder = report.save(subject, failure.fault, self.module, stem, seconds)
        return Result(Verdict.FAILED, f"{detail}\nthe reproducer is in {folder}")

    def shorten(self, steps: list[str], failure: Failure) -> tuple[list[str], Failure]:
        """Drop each step that the failure can do without, ours first."""
        kept = dict(enumerate(steps))
        for index in sorted(kept, key=lambda index: (not is_ours(steps[index]), -index)):
            others = (step for other, step in kept.items() if other != index)
            still = self.subject(others).check(self.module, self.before)
            if still and symptom(still) == symptom(failure):
                failure = still
                del kept[index]
        return list(kept.values()), failure


def symptom(failure: Failure) -> tuple[Fault, list[str]]:
    """Enough to tell one crash from another: the pass that was running, or the message."""
    if failure.fault is not Fault.PIPELINE:
        return failure.fault, []
    running = re.findall(r'Running pass "([^"]*)"', failure.actual)[-1:]
    return failure.fault, [*running, failure.actual.partition("\n")[0]]
