"""Every pass over the modules of each platform, before and after LLVM's optimizer."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from pathlib import Path

from ..catalog import Pass, Steps, is_refusal, pipeline_of, printers, transforms
from ..fuzz.model import interpret
from ..outcome import Outcome
from ..toolchain import llvm_tool, opt, run
from . import platforms
from .passes import ALIAS_CLIENTS, GRAPH
from .platforms import Platform
from .trial import PASSED, Result, Settings, Trial, Verdict

# What gives any pass work to do on a front end's output.
PREPARATION = "sroa,early-cse,simplifycfg,loop(loop-rotate)"


@dataclass(frozen=True)
class Run:
    label: str
    steps: Steps
    # What comes first on a module that is not optimized.
    preparation: str = PREPARATION


def native(settings: Settings) -> Iterator[Trial]:
    return trials(platforms.native(), all_runs()[: settings.count], settings)


def compiled_only(settings: Settings) -> Iterator[Trial]:
    return trials(platforms.compiled_only(), all_runs()[: settings.count], settings)


def emulated(full_count: int, settings: Settings) -> Iterator[Trial]:
    every = all_runs()[: settings.count]
    yield from trials(platforms.emulated("c++", platforms.CXX), every, settings)
    # These generators are for the passes that reason about bytes and lanes.
    front_ends = {"loops": platforms.random_loops, "vectors": platforms.random_vectors}
    front_ends["aggregates"] = platforms.random_aggregates
    for seed, (name, front_end) in product(settings.seeds(full_count), front_ends.items()):
        aimed = [one for it in transforms() if name in it.generators for one in runs_of(it)]
        chosen = platforms.emulated(
            f"{name}-{seed}", front_end(seed), is_modelled=name == "aggregates"
        )
        yield from trials(chosen, aimed, settings)


def runs_of(transform: Pass) -> list[Run]:
    return [Run(",".join(it), it, transform.preparation) for it in transform.variants()]


def all_runs() -> list[Run]:
    """First the passes in a row, each doing its most, for a short run. Then each mode by itself."""
    aliases = [GRAPH, *ALIAS_CLIENTS]
    shown = [step for it in printers() for step in it.variants()[0]]
    # Backwards: the catalog starts with the passes to and from slots, which would idle the rest.
    row = [step for it in transforms()[::-1] if not it.needs for step in it.variants()[-1]]
    each = [one for it in transforms() for one in runs_of(it)]
    return [Run("all passes", [*shown, *aliases, *row]), *each, Run("ssa-aa", aliases)]


def trials(chosen: Sequence[Platform], runs: Sequence[Run], settings: Settings) -> Iterator[Trial]:
    for platform, optimized in product(chosen, (False, True)):
        sample = Sample(platform, optimized, settings)
        for each in runs:
            yield Trial(f"{sample.name} {each.label}", partial(sample.try_run, each))


@dataclass(frozen=True)
class Sample:
    """A platform's module at one stage."""

    platform: Platform
    optimized: bool
    settings: Settings

    @property
    def name(self) -> str:
        return f"{self.platform.name}-{'optimized' if self.optimized else 'raw'}"

    @cached_property
    def module(self) -> str:
        return self.platform.module(self.optimized)

    @cached_property
    def expected(self) -> Outcome:
        return self.platform.finish(self.module, self.optimized)

    def try_run(self, chosen: Run) -> Result:
        if not self.expected.succeeded:
            return Result(Verdict.FAILED, f"it fails before any pass:\n{self.expected.text}")
        steps = chosen.steps if self.optimized else [chosen.preparation, *chosen.steps]
        subject = self.settings.subject(pipeline_of(steps))
        actual = subject.transform(self.module)
        is_partial = not actual.succeeded and is_refusal(actual.text)
        if is_partial:
            actual = subject.transform(accepted_part(self.module, steps[:-1]))
        if actual.succeeded:
            # The annotations' runtime knows one ABI.
            is_foreign = bool(self.platform.runner) and "@ssa.cf." in actual.text
            execute = not (is_foreign or is_partial)
            result = actual.text
            actual = self.platform.finish(result, self.optimized, execute=execute)
            if actual == self.expected or (actual.succeeded and not execute):
                return PASSED
            if self.platform.is_modelled and interpret(result) == self.expected:
                return Result(Verdict.NOT_OURS, "the interpreter runs it right")
        saved = self.settings.out / f"{self.name}.ll"
        saved.write_text(self.module)
        return Result(Verdict.FAILED, f"{subject.pipeline} on {saved} gives\n{actual.text}")


def accepted_part(module: str, steps: Steps) -> str:
    """The module without the bodies that the last of the steps refuses, or that unwind."""
    name = steps[-1].partition("<")[0]
    flags = f"-pass-remarks-filter={name}", "-pass-remarks-output=-", "-disable-output"
    remarks = run(*opt(pipeline_of(steps), Path("-")), *flags, stdin=module)
    refused = re.findall(r"^--- !Missed\n(?:.*\n)*?Function: +'?([^'\n]+)", remarks, re.M)
    bodies = re.findall(r'^define [^@]*@"?([^"(]*)(.*?)^}', module, re.M | re.S)
    refused += [name for name, body in bodies if re.search(r" (invoke|callbr|resume) ", body)]
    # The outlined parts of a `__try` need the body of their parent.
    outlined = re.findall(r'^define .*@"(\?(?:fin|filt)\$[^"]*)"', module, re.M)
    deletions = [f"--func={name}" for name in sorted({*refused, *outlined})]
    # So does the alias that wasm gives to `main`.
    deletions += ["--alias=__main_void"] * ("@__main_void = " in module)
    return run(llvm_tool("llvm-extract"), "--delete", *deletions, "-S", stdin=module)
