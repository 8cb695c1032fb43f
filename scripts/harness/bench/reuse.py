"""Programs that are compiled with the plugin, and so with `ssa-reuse`, beside plain builds."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

from ..build import Program
from ..programs import REAL_PROGRAMS, SQLITE
from ..toolchain import PLUGIN, llvm_tool, progress, run
from . import kernels
from .kernels import C_FLAGS, GCC, IDEAL, OURS, PLAIN, Race, contenders, kernel, optimizing, race
from .settings import Settings
from .table import Row, milliseconds


def rows(settings: Settings) -> Iterator[Row]:
    for level in (3, 2):
        yield from kernel_rows(level, settings)
    for program in REAL_PROGRAMS:
        if settings.wants(label := f"{program.name} workload"):
            yield workload(label, program, settings.runs)
    if settings.wants(label := "sqlite compile"):
        yield compile_time(label)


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


def workload(label: str, program: Program, runs: int) -> Row:
    sides = contenders(program, optimizing(3))
    progress(f"timing {label}")
    result = race(sides, runs, lambda outcome: outcome.seconds)
    cells = result.cells(milliseconds(result.costs[PLAIN]), OURS)
    return Row("Real programs, at -O3", label, cells)


def compile_time(label: str) -> Row:
    """The share of our passes in one compile is steadier than the difference between two."""
    progress(f"timing {label}")
    assert SQLITE.library
    with TemporaryDirectory() as directory:
        trace = Path(directory, "trace.json")
        # Only the totals are needed, and they count events of any length.
        flags = [f"-ftime-trace={trace}", "-ftime-trace-granularity=1000000"]
        flags += ["-O2", *C_FLAGS, f"-fpass-plugin={PLUGIN}", "-o", f"{directory}/sqlite.o"]
        run(llvm_tool("clang"), *flags, "-c", *SQLITE.library.sources())
        seconds = totals(trace)
    ours = {name: seconds[name] for name in sorted(seconds) if name.startswith("ssa-")}
    if not ours:
        raise ValueError("the trace names no pass of the plugin")
    rest = seconds["ExecuteCompiler"] - sum(ours.values())
    share = sum(ours.values()) / rest
    cells = {name: milliseconds(it) for name, it in (ours | {"The rest": rest}).items()}
    return Row("Compile time, at -O2", label, cells | {"Added": f"{share:.2%}"})


def totals(trace: Path) -> dict[str, float]:
    """The seconds that a -ftime-trace file gives to each kind of event."""
    events = json.loads(trace.read_text())["traceEvents"]
    return {
        event["name"].removeprefix("Total "): event["dur"] / 1e6
        for event in events
        if event["name"].startswith("Total ")
    }
