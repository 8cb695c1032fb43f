"""Every pass over the modules of each platform, before and after LLVM's optimizer."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from pathlib import Path

from ..fuzz.oracle import Outcome
from ..toolchain import llvm_tool, opt, run
from . import passes, platforms
from .passes import ALIAS_CLIENTS, ANNOTATE, ASSERT, GRAPH, is_refusal, pipeline_of, variants
from .platforms import Platform
from .trial import PASSED, Result, Settings, Trial, Verdict

# What gives the passes work to do on a front end's output.
PREPARATION = ["sroa", "early-cse", "simplifycfg", "loop(loop-rotate)"]


def native(settings: Settings) -> Iterator[Trial]:
    return trials(platforms.native(), all_steps()[: settings.count], settings)


def compiled_only(settings: Settings) -> Iterator[Trial]:
    return trials(platforms.compiled_only(), all_steps()[: settings.count], settings)


def emulated(full_count: int, settings: Settings) -> Iterator[Trial]:
    every = all_steps()[: settings.count]
    yield from trials(platforms.emulated("c++", platforms.CXX), every, settings)
    # These two passes are the ones that reason about bytes and lanes.
    for seed in settings.seeds(full_count):
        loops = platforms.emulated(f"loops-{seed}", platforms.random_loops(seed))
        yield from trials(loops, [["ssa-reuse<force>"]], settings)
        vectors = platforms.emulated(f"vectors-{seed}", platforms.random_vectors(seed))
        yield from trials(vectors, variants("ssa-scalarize-phis"), settings)


def all_steps() -> list[list[str]]:
    """First nearly all passes in a row, for a short run. Then each by itself."""
    apart = ("ssa-mem2reg", "ssa-demote", ANNOTATE, ASSERT)
    middle = [name for name in passes.transforms() if name not in apart]
    row = [step for name in (*middle, "ssa-demote") for step in variants(name)[:2][-1]]
    each = [steps for name in passes.transforms() for steps in variants(name)]
    aliases = [GRAPH, *ALIAS_CLIENTS]
    everything = [*passes.printers(), *aliases, *row, "ssa-mem2reg<check>"]
    return [everything, *each, ["module(ssa-range-fold)"], aliases]


def trials(
    chosen: Sequence[Platform], pipelines: Sequence[list[str]], settings: Settings
) -> Iterator[Trial]:
    for platform, optimized in product(chosen, (False, True)):
        sample = Sample(platform, optimized, settings)
        for steps in pipelines:
            what = "all passes" if len(steps) > len(passes.transforms()) else ",".join(steps)
            yield Trial(f"{sample.name} {what}", partial(sample.try_steps, steps))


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

    def try_steps(self, steps: list[str]) -> Result:
        if not self.expected.succeeded:
            return Result(Verdict.FAILED, f"it fails before any pass:\n{self.expected.text}")
        if not self.optimized and not steps[0].startswith("ssa-mem2reg"):
            steps = [*PREPARATION, *steps]
        subject = self.settings.subject(pipeline_of(steps))
        actual = subject.transform(self.module)
        is_partial = not actual.succeeded and is_refusal(actual.text)
        if is_partial:
            actual = subject.transform(structurable_part(self.module, pipeline_of(steps[:-1])))
        if actual.succeeded:
            # The annotations' runtime knows one ABI.
            is_foreign = bool(self.platform.runner) and steps[-1].startswith(ANNOTATE)
            execute = not (is_foreign or is_partial)
            actual = self.platform.finish(actual.text, self.optimized, execute=execute)
            if actual == self.expected or (actual.succeeded and not execute):
                return PASSED
        saved = self.settings.out / f"{self.name}.ll"
        saved.write_text(self.module)
        return Result(Verdict.FAILED, f"{subject.pipeline} on {saved} gives\n{actual.text}")


def structurable_part(module: str, pipeline: str) -> str:
    """The module without the bodies that the structurizer refuses in a pipeline."""
    flags = "-pass-remarks-filter=ssa-structurize", "-pass-remarks-output=-", "-disable-output"
    remarks = run(*opt(pipeline, Path("-")), *flags, stdin=module)
    refused = re.findall(
        r"^Name: +NotStructurized\n(?:.*\n)*?Function: +'?([^'\n]+)", remarks, re.M
    )
    # The outlined parts of a `__try` need the body of their parent.
    outlined = re.findall(r'^define .*@"(\?(?:fin|filt)\$[^"]*)"', module, re.M)
    deletions = [f"--func={name}" for name in refused + outlined]
    # So does the alias that wasm gives to `main`.
    deletions += ["--alias=__main_void"] * ("@__main_void = " in module)
    return run(llvm_tool("llvm-extract"), "--delete", *deletions, "-S", stdin=module)
