"""Builds and times the loops in workloads/kernels."""

import hashlib
import subprocess
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..cache import cached
from ..programs import WORKLOADS
from ..toolchain import PLUGIN, Argument, llvm_tool, run, rustc_has_our_llvm

KERNELS = WORKLOADS / "kernels"

CPU = "x86-64-v3"
C_FLAGS = (f"-march={CPU}", "-fno-math-errno")

PLAIN, OURS, GCC, IDEAL = "Plain", "With the plugin", "GCC", "Ideal form"

# A kernel reports its fastest call, of some microseconds, so more repeats add little.
REPEATS = 1000


@dataclass(frozen=True)
class Result:
    output: str
    seconds: float


@cache
def plugin_digest() -> str:
    return hashlib.sha256(PLUGIN.read_bytes()).hexdigest()


def sources() -> list[Path]:
    """The Rust kernels are left out unless rustc can load the plugin."""
    rust = KERNELS.glob("*.rs") if rustc_has_our_llvm() else ()
    return sorted([*KERNELS.glob("*.c"), *rust])


def ideal_form(source: Path) -> Path | None:
    twin = KERNELS / "ideal" / source.name
    return twin if twin.exists() else None


def executables(source: Path, level: int) -> dict[str, Path]:
    """The builds of a kernel that are compared, by their column headings."""
    if source.suffix == ".rs":
        # rustc splits the option at spaces, which the full path may have.
        rustc = ["env", f"--chdir={PLUGIN.parent}", "RUSTC_BOOTSTRAP=1", "rustc"]
        rustc += ["--edition=2021", f"-Copt-level={level}", f"-Ctarget-cpu={CPU}"]
        return {
            PLAIN: build(source, *rustc),
            OURS: build(source, *rustc, f"-Zllvm-plugins=./{PLUGIN.name}", uses_plugin=True),
        }
    clang, flags = llvm_tool("clang"), (f"-O{level}", *C_FLAGS)
    builds = {
        PLAIN: build(source, clang, *flags),
        OURS: build(source, clang, *flags, f"-fpass-plugin={PLUGIN}", uses_plugin=True),
        GCC: build(source, "gcc", *flags),
    }
    if twin := ideal_form(source):
        builds[IDEAL] = build(twin, clang, *flags)
    return builds


def build(source: Path, *command: Argument, uses_plugin: bool = False) -> Path:
    texts = [file.read_text() for file in (source, KERNELS / "harness.h")]
    inputs = [*map(str, command), run(*command, "--version"), *texts]
    return cached(
        source.stem,
        [*inputs, plugin_digest() if uses_plugin else ""],
        lambda output: run(*command, source, "-lm", "-o", output),
    )


def run_kernel(executable: Path) -> Result:
    process = subprocess.run([executable, str(REPEATS)], capture_output=True, text=True, check=True)
    return Result(process.stdout.strip(), int(process.stderr) / 1e9)


def measure(
    builds: Mapping[str, Path], runs: int, run_once: Callable[[Path], Result] = run_kernel
) -> dict[str, Result]:
    """The best result of each build. They take turns, so that noise falls on all alike."""
    rounds = [{name: run_once(path) for name, path in builds.items()} for _ in range(runs)]
    return {name: min((it[name] for it in rounds), key=lambda it: it.seconds) for name in builds}
