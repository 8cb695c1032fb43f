"""Kernels that are compiled with the plugin, and so with `ssa-reuse`, beside plain builds."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import geometric_mean

from ..toolchain import progress
from . import kernels
from .kernels import GCC, IDEAL, OURS, PLAIN, Race, contenders, kernel, optimizing, race
from .settings import Settings
from .table import Row


def rows(settings: Settings) -> Iterator[Row]:
    for level in (3, 2):
        yield from kernel_rows(level, settings)


def kernel_rows(level: int, settings: Settings) -> Iterator[Row]:
    with_ideal: list[Race] = []
    title, build = f"Kernels with an ideal form, at -O{level}", optimizing(level)
    for source in sorted(kernels.sources(), key=lambda source: not kernels.ideal_form(source)):
        if settings.wants(label := f"{source.name} O{level}"):
            sides = contenders(kernel(source), build, kernels.ideal_form(source))
            if source.suffix == ".c":
                sides[GCC] = replace(build, gcc=True).executable(kernel(source))
            progress(f"timing {label}")
            result = race(sides, settings.runs)
            plain = f"{result.costs[PLAIN] * 1e9:,.0f} ns"
            if IDEAL in sides:
                with_ideal.append(result)
                yield Row(title, source.name, result.cells(plain, OURS, GCC, IDEAL))
            else:
                yield Row(
                    f"Other kernels, at -O{level}", source.name, result.cells(plain, OURS, GCC)
                )
    if with_ideal:
        names = OURS, GCC, IDEAL
        costs = {it: geometric_mean(one.costs[it] for one in with_ideal) for it in (PLAIN, *names)}
        mean = Race(costs, all(it.is_identical for it in with_ideal))
        yield Row(title, f"Geometric mean of {len(with_ideal)}", mean.cells("", *names))
