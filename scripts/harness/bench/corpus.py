"""The default pipeline on whole programs: instructions, time, code size and build time."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from ..build import Executable
from ..corpus import CORPUS, Entry
from ..toolchain import ROOT, Failed, progress, run, rustc_has_our_llvm
from .corpus_builds import Built, build, profile
from .kernels import OURS, PLAIN, race
from .settings import Settings
from .table import Row
from .whole import code_size

TITLE = "With the plugin, over the plain build"
CHART = ROOT / "docs/corpus.svg"
STYLE = Path(__file__).with_name("corpus.gnuplot")

POINTS_OFF = "SSA_START=", "SSA_BEFORE_VECTORIZE=", "SSA_LAST="
# Each default pass, with the variable that runs it.
PASSES = {
    "ssa-mem2reg": "SSA_START",
    "ssa-range-fold<checks>": "SSA_BEFORE_VECTORIZE",
    "ssa-guard": "SSA_BEFORE_VECTORIZE",
    "ssa-reuse": "SSA_BEFORE_VECTORIZE",
    "ssa-scalarize-phis": "SSA_LAST",
}
LISTED_FUNCTIONS = 6


@dataclass(frozen=True)
class Result:
    entry: Entry
    plain: Built
    ours: Built
    # By the heading of its column.
    ratios: dict[str, float]


def rows(settings: Settings) -> Iterator[Row]:
    entries = [it for it in CORPUS if settings.wants(it.program.name)]
    entries = [it for it in entries if it.language != "Rust" or rustc_has_our_llvm()]
    with ProcessPoolExecutor(min(2, os.cpu_count() or 1)) as pool:
        # The two builds of a program run side by side, and so meet the same noise.
        pairs = [
            [
                pool.submit(build, it, plugin=plugin, afresh=not settings.quick)
                for plugin in (False, True)
            ]
            for it in entries
        ]
        built = [(plain.result(), ours.result()) for plain, ours in pairs]
        results = list(pool.map(count, entries, built))
        if not settings.quick:
            for result in results:
                add_times(result, settings.runs)
        yield from map(row, results)
        if len(results) > 1:
            yield mean_row(results)
        for result in results if settings.explain else ():
            yield from explain(result, pool)
    if len(results) == len(CORPUS) and not settings.quick:
        CHART.write_text(draw(results))
        progress(f"wrote {CHART}")


def count(entry: Entry, pair: tuple[Built, Built]) -> Result:
    """Nothing is run if the two have the same code."""
    plain, ours = pair
    ratios = {
        "Instructions": 1.0,
        "Small input": 1.0,
        "Code": code_size(ours.path) / code_size(plain.path),
    }
    if plain.code() != ours.code():
        progress(f"counting {entry.program.name}")
        for heading, workload in zip(
            ("Instructions", "Small input"), entry.workloads(), strict=True
        ):
            expected, actual = (Executable(workload, it.path).run().checked() for it in pair)
            if actual != expected:
                raise Failed(f"{workload.name} prints something else with the plugin\n")
            ratios[heading] = profile(workload, ours).total() / profile(workload, plain).total()
    return Result(entry, plain, ours, ratios)


def add_times(result: Result, runs: int) -> None:
    plain, ours, program = result.plain, result.ours, result.entry.program
    result.ratios["Time"] = 1.0
    if plain.code() != ours.code():
        progress(f"timing {program.name}")
        sides = {PLAIN: Executable(program, plain.path), OURS: Executable(program, ours.path)}
        result.ratios["Time"] = 1 / race(sides, runs, lambda outcome: outcome.seconds).speedup(OURS)
    assert ours.seconds and plain.seconds
    result.ratios["Build time"] = ours.seconds / plain.seconds


def cells(ratios: Iterable[tuple[str, float]]) -> dict[str, str]:
    return {heading: f"{ratio:.3f}" for heading, ratio in ratios}


def row(result: Result) -> Row:
    is_same = result.plain.code() == result.ours.code()
    kind = {"Language": result.entry.language, "Binary": "same" if is_same else "differs"}
    return Row(TITLE, result.entry.program.name, kind | cells(result.ratios.items()))


def mean_row(results: Sequence[Result]) -> Row:
    means = (
        (it, geometric_mean(result.ratios[it] for result in results)) for it in results[0].ratios
    )
    return Row(
        TITLE, f"Geometric mean of {len(results)}", {"Language": "", "Binary": ""} | cells(means)
    )


def explain(result: Result, pool: Executor) -> Iterator[Row]:
    """Each pass by itself, and then the functions whose instructions differ most."""
    entry, name = result.entry, result.entry.program.name
    alone = {
        it: pool.submit(
            build, entry, plugin=True, afresh=False, variables=[*POINTS_OFF, f"{point}={it}"]
        )
        for it, point in PASSES.items()
    }
    for pass_name, built in alone.items():
        ratios = count(entry, (result.plain, built.result())).ratios
        yield Row(f"{name}, with one pass", pass_name, cells(ratios.items()))
    for size, workload in zip(("large", "small"), entry.workloads(), strict=True):
        before, after = (profile(workload, it) for it in (result.plain, result.ours))
        changes = sorted(before | after, key=lambda it: -abs(after[it] - before[it]))
        for function in changes[:LISTED_FUNCTIONS]:
            counts = {PLAIN: f"{before[function]:,}", OURS: f"{after[function]:,}"}
            if before[function] != after[function]:
                yield Row(f"{name}, instructions on the {size} input", f"`{function}`", counts)


def draw(results: Sequence[Result]) -> str:
    ordered = sorted(results, key=lambda it: -it.ratios["Instructions"])
    lines = [
        f"{it.entry.program.name} {it.ratios['Instructions']:.3f} {it.ratios['Time']:.3f}"
        for it in ordered
    ]
    script = ["$ratios << END", *lines, "END", STYLE.read_text()]
    return run("gnuplot", "--default-settings", stdin="\n".join(script))
