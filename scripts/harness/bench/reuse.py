"""Programs that are compiled with the plugin, and so with `ssa-reuse`, beside plain builds."""

import json
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

from ..programs import SQLITE, Program
from ..toolchain import PLUGIN, llvm_tool, progress, run
from . import kernels
from .inputs import REAL_PROGRAMS
from .kernels import C_FLAGS, GCC, IDEAL, OURS, PLAIN, Result
from .measure import Settings
from .table import Row, milliseconds

MEAN_SPEEDUP, EACH_SPEEDUP = 1.35, 1.1
MAX_SLOWDOWN = 0.03
MAX_COMPILE_TIME = 0.02


def rows(settings: Settings) -> Iterator[Row]:
    for level in (3, 2):
        yield from kernel_rows(level, settings)
    for program in REAL_PROGRAMS:
        if settings.wants(label := f"{program.name} workload"):
            yield workload(label, program, settings.runs)
    if settings.wants(label := "sqlite compile"):
        yield compile_time(label)


def kernel_rows(level: int, settings: Settings) -> Iterator[Row]:
    with_ideal: list[Mapping[str, Result]] = []
    title = f"Kernels with an ideal form, at -O{level}"
    for source in sorted(kernels.sources(), key=lambda source: not kernels.ideal_form(source)):
        if settings.wants(label := f"{source.name} O{level}"):
            builds = kernels.executables(source, level)
            progress(f"timing {label}")
            results = kernels.measure(builds, settings.runs)
            if IDEAL in results:
                with_ideal.append(results)
                yield kernel_row(title, source.name, results, EACH_SPEEDUP)
            else:
                yield kernel_row(f"Other kernels, at -O{level}", source.name, results, None)
    if with_ideal:
        yield mean_row(title, with_ideal)


def speedup(results: Mapping[str, Result], name: str) -> float:
    return results[PLAIN].seconds / results[name].seconds


def judge(ratio: float, is_identical: bool, least: float | None) -> tuple[dict[str, str], bool]:
    """The last cells of a row, and its verdict. With no `least` speedup, it must not be slower."""
    target = f"at least {least}x" if least else f"at most {MAX_SLOWDOWN:.0%} slower"
    cells = {"Output": "identical" if is_identical else "DIFFERS", "Target": target}
    return cells, is_identical and ratio >= (least or 1 / (1 + MAX_SLOWDOWN))


def is_identical(results: Mapping[str, Result]) -> bool:
    """GCC has no say: it fuses other multiplications and additions than clang does."""
    return results[OURS].output == results[PLAIN].output


def kernel_row(title: str, label: str, results: Mapping[str, Result], least: float | None) -> Row:
    cells = {PLAIN: f"{results[PLAIN].seconds * 1e9:,.0f} ns"}
    for name in (OURS, GCC, IDEAL) if IDEAL in results else (OURS, GCC):
        cells[name] = f"{speedup(results, name):.2f}x" if name in results else ""
    last, met = judge(speedup(results, OURS), is_identical(results), least)
    return Row(title, label, cells | last, met)


def mean_row(title: str, results: Sequence[Mapping[str, Result]]) -> Row:
    means = {
        name: geometric_mean(speedup(it, name) for it in results) for name in (OURS, GCC, IDEAL)
    }
    cells = {PLAIN: ""} | {name: f"{mean:.2f}x" for name, mean in means.items()}
    last, met = judge(means[OURS], all(map(is_identical, results)), MEAN_SPEEDUP)
    return Row(title, f"Geometric mean of {len(results)}", cells | last, met)


def workload(label: str, program: Program, runs: int) -> Row:
    flags = ["-O3", *C_FLAGS]
    with ThreadPoolExecutor() as pool:
        plain = pool.submit(program.executable, flags)
        ours = pool.submit(
            program.executable, [*flags, f"-fpass-plugin={PLUGIN}"], kernels.plugin_digest()
        )

    def run_once(executable: Path) -> Result:
        start = time.perf_counter()
        output = program.run_workload(executable)
        return Result(output, time.perf_counter() - start)

    progress(f"timing {label}")
    results = kernels.measure({PLAIN: plain.result(), OURS: ours.result()}, runs, run_once)
    ratio = speedup(results, OURS)
    cells = {PLAIN: milliseconds(results[PLAIN].seconds), OURS: f"{ratio:.2f}x"}
    last, met = judge(ratio, is_identical(results), None)
    return Row("Real programs, at -O3", label, cells | last, met)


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
    cells |= {"Added": f"{share:.2%}", "Target": f"at most {MAX_COMPILE_TIME:.0%}"}
    return Row("Compile time, at -O2", label, cells, share <= MAX_COMPILE_TIME)


def totals(trace: Path) -> dict[str, float]:
    """The seconds that a -ftime-trace file gives to each kind of event."""
    events = json.loads(trace.read_text())["traceEvents"]
    return {
        event["name"].removeprefix("Total "): event["dur"] / 1e6
        for event in events
        if event["name"].startswith("Total ")
    }
