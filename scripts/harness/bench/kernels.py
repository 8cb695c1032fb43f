"""The loops in workloads/kernels, and races between builds of a program."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from ..build import Build, Executable, Program
from ..outcome import Outcome
from ..toolchain import WORKLOADS, rustc_has_our_llvm

KERNELS = WORKLOADS / "kernels"

CPU = "x86-64-v3"
C_FLAGS = (f"-march={CPU}", "-fno-math-errno")

PLAIN, OURS, GCC, IDEAL = "Plain", "With the plugin", "GCC", "Ideal form"
IDEAL_FLAGS = "-DAFTER", "--cfg after"

# A kernel reports its fastest call, of some microseconds, so more repeats add little.
REPEATS = 1000


def optimizing(level: int) -> Build:
    rust_flags = f"-Copt-level={level}", f"-Ctarget-cpu={CPU}"
    return Build([f"-O{level}", *C_FLAGS], rust_flags=rust_flags)


def kernel(source: Path, *flags: str) -> Program:
    return Program(source.stem, source, flags=flags, arguments=[str(REPEATS)])


def sources() -> list[Path]:
    """The Rust kernels are left out unless rustc can load the plugin."""
    rust = KERNELS.glob("*.rs") if rustc_has_our_llvm() else ()
    return sorted([*KERNELS.glob("*.c"), *KERNELS.glob("*.cpp"), *rust])


def ideal_form(source: Path) -> Program | None:
    """It is a file of its own, or the same one built with a flag."""
    twin, text = source.parent / "ideal" / source.name, source.read_text()
    if twin.exists():
        return kernel(twin)
    return next((kernel(source, *it.split()) for it in IDEAL_FLAGS if it in text), None)


def contenders(
    program: Program, build: Build, ideal: Program | None = None
) -> dict[str, Executable]:
    """The builds that are compared, by their column headings."""
    sides = {
        PLAIN: build.executable(program),
        OURS: replace(build, plugin=True).executable(program),
    }
    return sides | ({IDEAL: build.executable(ideal)} if ideal else {})


def fastest_call(outcome: Outcome) -> float:
    """The seconds that a kernel reports."""
    return float(outcome.log) / 1e9


@dataclass(frozen=True)
class Race:
    """The least cost of each contender."""

    costs: Mapping[str, float]
    # GCC has no say: it fuses other multiplications and additions than clang does.
    is_identical: bool

    def speedup(self, name: str) -> float:
        return self.costs[PLAIN] / self.costs[name]

    def cells(self, plain: str, *names: str) -> dict[str, str]:
        """The plain build's cost as given, the speedups of others, and whether ours is right."""
        speedups = {it: f"{self.speedup(it):.2f}x" if it in self.costs else "" for it in names}
        return {PLAIN: plain, **speedups, "Output": "identical" if self.is_identical else "DIFFERS"}


def race(
    sides: Mapping[str, Executable],
    runs: int,
    cost: Callable[[Outcome], float] = fastest_call,
    *runner: str,
) -> Race:
    """The contenders take turns, so that noise falls on all alike."""
    rounds = [{name: it.run(*runner).checked() for name, it in sides.items()} for _ in range(runs)]
    costs = {name: min(cost(it[name]) for it in rounds) for name in sides}
    return Race(costs, all(it[name] == it[PLAIN] for it in rounds for name in sides if name != GCC))
