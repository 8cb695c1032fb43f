"""Kernels that are compiled with the plugin, and so with `ssa-reuse`, beside plain builds."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from statistics import geometric_mean

from ..build import Build, Executable
from ..toolchain import progress
from . import kernels
from .kernels import GCC, IDEAL, OURS, PLAIN, Race, contenders, kernel, optimizing, race
from .settings import Settings
from .table import Row
from .whole import COUNTER, change, instructions

# By the word for `--only`.
BUILDS = {
    **{f"O{it} plain": Build([f"-O{it}"], rust_flags=[f"-Copt-level={it}"]) for it in (2, 3)},
    **{f"O{it} v3": optimizing(it) for it in (2, 3)},
}
COUNTED_CALLS = 20


def rows(settings: Settings) -> Iterator[Row]:
    for name, build in BUILDS.items():
        yield from kernel_rows(name, build, settings)


def instructions_of_calls(sides: Mapping[str, Executable]) -> dict[str, float]:
    """What more calls of the kernel add, so that the rest of the process does not count."""

    def count(side: Executable, calls: int) -> float:
        side = replace(side, program=replace(side.program, arguments=[str(calls)]))
        return instructions(side.run(*COUNTER).checked())

    return {it: count(sides[it], 1 + COUNTED_CALLS) - count(sides[it], 1) for it in (PLAIN, OURS)}


def kernel_rows(name: str, build: Build, settings: Settings) -> Iterator[Row]:
    with_ideal: list[Race] = []
    flags = " ".join(build.flags)
    title = f"Kernels with an ideal form, at {flags}"
    for source in sorted(kernels.sources(), key=lambda source: not kernels.ideal_form(source)):
        if settings.wants(label := f"{source.name} {name}"):
            sides = contenders(kernel(source), build, kernels.ideal_form(source))
            if source.suffix != ".rs":
                sides[GCC] = replace(build, gcc=True).executable(kernel(source))
            progress(f"timing {label}")
            result = race(sides, settings.runs)
            plain = f"{result.costs[PLAIN] * 1e9:,.0f} ns"
            counted = {"Instructions": change(instructions_of_calls(sides))}
            if IDEAL in sides:
                with_ideal.append(result)
                yield Row(title, source.name, result.cells(plain, OURS, GCC, IDEAL) | counted)
            else:
                cells = result.cells(plain, OURS, GCC) | counted
                yield Row(f"Other kernels, at {flags}", source.name, cells)
    if with_ideal:
        names = PLAIN, OURS, IDEAL
        costs = {it: geometric_mean(one.costs[it] for one in with_ideal) for it in names}
        mean = Race(costs, all(it.is_identical for it in with_ideal))
        cells = mean.cells("", OURS, GCC, IDEAL) | {"Instructions": ""}
        yield Row(title, f"Geometric mean of {len(with_ideal)}", cells)
