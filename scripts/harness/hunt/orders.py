"""Random programs through random orders of our passes and LLVM's."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from random import Random

from ..catalog import pipeline_of, transforms
from ..fuzz import report
from ..fuzz.generators import GENERATORS, InC
from ..fuzz.oracle import Failure, Fault, Subject, back_end_errs, baseline, with_plainest_code
from ..outcome import Outcome, apart_from
from .builds import BUILDS, try_build
from .passes import is_ours, llvms_share, random_order
from .trial import PASSED, Result, Settings, Trial, Verdict

POINTS_OFF = "SSA_START=", "SSA_BEFORE_VECTORIZE=", "SSA_LAST="


def trials(generator: str, settings: Settings) -> Iterator[Trial]:
    for seed in settings.seeds(GENERATORS[generator].hunt_count):
        yield Trial(f"{generator}-{seed}", partial(try_seed, generator, seed, settings))


def declared_trials(generator: str, settings: Settings) -> Iterator[Trial]:
    """For a generator whose programs LLVM's passes would break: only the passes that name it."""
    aimed = [it for it in transforms() if generator in it.generators]
    orders = [steps for it in aimed for steps in it.variants()]

    def try_orders(seed: int) -> Result:
        module = GENERATORS[generator].module(seed)
        before = baseline(module)
        if before is not None and not before.succeeded:
            return Result(Verdict.SKIPPED, before.text)
        case = Case(f"{generator}-{seed}", module, before, settings)
        return next((it for it in map(case.try_order, orders) if it != PASSED), PASSED)

    for seed in settings.seeds(GENERATORS[generator].hunt_count) if orders else ():
        yield Trial(f"{generator}-{seed}", partial(try_orders, seed))


def try_seed(name: str, seed: int, settings: Settings) -> Result:
    """Two orders, or for a C program one order and one build with clang."""
    generator = GENERATORS[name]
    module = generator.module(seed)
    before = baseline(module)
    if before is not None and not before.succeeded:
        return Result(Verdict.SKIPPED, before.text)
    case = Case(f"{name}-{seed}", module, before, settings)
    draw = partial(random_order, Random(case.name), structurable=generator.structurable)
    first = case.try_order(draw())
    if before and isinstance(generator.generate, InC):
        build = BUILDS[seed % len(BUILDS)]
        second = try_build(generator.generate.program(seed), build, before, settings)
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
        if not any(map(is_ours, steps)) or self.fails_without_ours(steps, failure):
            return Result(Verdict.NOT_OURS, detail)
        if self.before and failure.fault is Fault.OUTPUT:
            # Only LLVM's own crash report names a pass of the back end.
            if crashed := re.findall(r"Running pass '([^']*)'", failure.actual):
                return Result(Verdict.NOT_OURS, f"{subject.pipeline}: {crashed[-1]} crashes")
            if back_end_errs(subject.transform(self.module).text, self.before):
                return Result(Verdict.NOT_OURS, f"{detail}\nthe back end miscompiles the result")
            if with_plainest_code(self.module) == Outcome(True, failure.actual):
                return Result(Verdict.NOT_OURS, f"{detail}\nthe back end miscompiles the input")
        if self.only_llvm_is_slow(steps, failure):
            return Result(Verdict.NOT_OURS, f"{detail}\nour passes end, and LLVM's then do not")
        stem, seconds = self.settings.out / self.name, self.settings.reduce_seconds
        folder = report.save(subject, failure.fault, self.module, stem, seconds)
        return Result(Verdict.FAILED, f"{detail}\nthe reproducer is in {folder}")

    def fails_without_ours(self, steps: list[str], failure: Failure) -> bool:
        """Whether LLVM alone stops in the same way, or is wrong in each line that is wrong."""
        subject = self.subject(llvms_share(steps))
        command = ["env", *POINTS_OFF, *subject.opt_command]
        llvms = replace(subject, opt_command=command).check(self.module, self.before)
        if not llvms or symptom(llvms) != symptom(failure):
            return False
        # A program that crashes prints only the stack of lli, whose addresses vary.
        if all("Stack dump:" in each.actual for each in (failure, llvms)):
            return True
        rest = apart_from(failure.expected, failure.actual, llvms.actual)
        return failure.fault is Fault.PIPELINE or rest == failure.expected

    def only_llvm_is_slow(self, steps: list[str], failure: Failure) -> bool:
        """Whether the time runs out after our last pass, on IR that is valid and right."""
        last = max(index for index, step in enumerate(steps) if is_ours(step))
        is_late = failure.fault is Fault.PIPELINE and failure.actual.startswith("no end after")
        # The default pipelines run our passes too.
        is_llvms = not any("default<" in step or "lto" in step for step in steps[last + 1 :])
        ours = self.subject(steps[: last + 1])
        return is_late and is_llvms and not ours.check(self.module, self.before)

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
