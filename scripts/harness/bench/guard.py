"""The kernels in workloads/guards: their speed, and the worst cases of their guards."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean

from ..build import Build, Executable, Program
from ..toolchain import WORKLOADS, progress, rustc_has_our_llvm
from .kernels import CPU, IDEAL, OURS, PLAIN, Race, optimizing, race
from .settings import Settings
from .table import Row
from .whole import COUNTER, instructions

GUARDS = WORKLOADS / "guards"
OVERLAP, CHECKS, RARE, MISSES = (GUARDS / it for it in ("overlap", "checks", "rare", "misses"))
TITLES = {
    OVERLAP: f"Kernels whose pointers may overlap, at -O3 for {CPU}",
    CHECKS: f"Kernels with checks, at -O3 for {CPU}",
    RARE: f"Kernels with a rare slow path, at -O3 for {CPU}",
}
WORST_CASES = "Worst cases, in ns per call: plain, then with the plugin"

USUAL_BUILD = Build(["-O2"], rust_flags=["-O", f"-Ctarget-cpu={CPU}"])

LICM = "LLVM's loop versioning"

# A kernel's arguments: the samples, the calls in each, and the case. Reading the clock takes longer
# than a short call.
USUAL = ("200", "4")
OVERLAPPING = (*USUAL, "overlap")
SHORT = {f"{n} trip{'s' * (n != 1)}": ("50", "1000", str(n)) for n in range(4)}


def rows(settings: Settings) -> Iterator[Row]:
    worst_cases: list[Row] = []
    for folder, title in TITLES.items():
        names = (OURS, LICM, IDEAL) if folder == OVERLAP else (OURS, IDEAL)
        results: list[Race] = []
        for source in sources(folder):
            if settings.wants(source.name):
                sides = contenders(source, optimizing(3))
                progress(f"timing {source.name}")
                results.append(result := race_with(sides, USUAL, settings.runs))
                yield Row(
                    title, source.name, result.cells(f"{result.costs[PLAIN]:,.0f} ns", *names)
                )
                if folder != RARE:
                    worst_cases.append(worst_case_row(source, sides, settings.runs))
        if results:
            yield Row(title, f"Geometric mean of {len(results)}", mean(results).cells("", *names))
    yield from worst_cases
    yield from (library_row(source) for source in sources(MISSES) if settings.wants(source.name))


def library_row(source: Path) -> Row:
    """A whole program, after the hot loop of a real library."""
    progress(f"counting {source.name}")
    result = race(contenders(source, USUAL_BUILD), 1, instructions, *COUNTER)
    cells = result.cells(f"{result.costs[PLAIN]:,.0f}", OURS, IDEAL)
    return Row("Loops after those of real libraries, by instructions", source.name, cells)


def sources(folder: Path) -> list[Path]:
    """The Rust kernels are left out unless rustc can load the plugin."""
    suffixes = [".c", ".cpp", *[".rs"] * rustc_has_our_llvm()]
    return sorted(path for path in folder.iterdir() if path.suffix in suffixes)


def with_flags(build: Build, *flags: str) -> Build:
    return replace(build, flags=[*build.flags, *flags], rust_flags=[*build.rust_flags, *flags])


def contenders(source: Path, build: Build) -> dict[str, Executable]:
    """The builds that are compared, by their column headings."""
    is_rust = source.suffix == ".rs"
    needed = " ".join(re.findall(r"^// Flags: (.*)", source.read_text(), re.MULTILINE))
    plain = with_flags(build, *needed.split())
    after = ["--cfg=after", "-Coverflow-checks=off"] if is_rust else ["-DAFTER"]
    builds = {PLAIN: plain, OURS: replace(plain, plugin=True), IDEAL: with_flags(plain, *after)}
    if source.parent == OVERLAP:
        builds[LICM] = with_flags(plain, "-mllvm", "-enable-loop-versioning-licm")
    program = Program(source.stem, source)
    return {name: build.executable(program) for name, build in builds.items()}


def race_with(sides: Mapping[str, Executable], arguments: tuple[str, ...], runs: int) -> Race:
    """The least nanoseconds of a call."""
    given = {
        name: replace(it, program=replace(it.program, arguments=arguments))
        for name, it in sides.items()
    }
    return race(given, runs, lambda outcome: float(outcome.log))


def mean(results: list[Race]) -> Race:
    costs = {name: geometric_mean(it.costs[name] for it in results) for name in results[0].costs}
    return Race(costs, all(it.is_identical for it in results))


def worst_case_row(source: Path, sides: Mapping[str, Executable], runs: int) -> Row:
    cases = SHORT | ({"Overlapping": OVERLAPPING} if source.parent == OVERLAP else {})
    pair = {name: sides[name] for name in (PLAIN, OURS)}
    results = {case: race_with(pair, arguments, runs) for case, arguments in cases.items()}
    cells = {
        case: f"{it.costs[PLAIN]:,.1f} / {it.costs[OURS]:,.1f}" for case, it in results.items()
    }
    output = "identical" if all(it.is_identical for it in results.values()) else "DIFFERS"
    return Row(WORST_CASES, source.name, {"Overlapping": ""} | cells | {"Output": output})
