"""Real crates in safe Rust, built by `cargo` and by `cargo ssa`."""

import os
import re
import resource
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from ..build import Executable
from ..programs import CRATE_DRIVERS, cargo_options
from ..toolchain import install, llvm_tool, progress, run, rustc_has_our_llvm
from .kernels import OURS, PLAIN
from .settings import Settings
from .table import Row
from .whole import change, code_size, gains

# A build is short, so fewer repeats would leave mostly noise.
BUILDS = 3
FAILURE = re.compile(r"R_X86_64_\w+\s+\S*(panic_bounds_check|slice_index_fail|index_len_fail)")


def crate_rows(settings: Settings) -> Iterator[Row]:
    drivers = [it for it in CRATE_DRIVERS if settings.wants(it.name)]
    if not drivers or not rustc_has_our_llvm():
        return
    with TemporaryDirectory() as name:
        folder = Path(name)
        cargos = {PLAIN: ["cargo"], OURS: [str(install(folder) / "cargo-ssa")]}
        targets = {side: folder / f"target-{number}" for number, side in enumerate(cargos)}
        for driver in drivers:
            progress(f"measuring {driver.name}")
            rounds = [
                {side: build(cargos[side], driver.name, targets[side]) for side in cargos}
                for _ in range(BUILDS)
            ]
            sides = {it: Executable(driver, targets[it] / "release" / driver.name) for it in cargos}
            libraries = {side: library(driver.name, target) for side, target in targets.items()}
            cells = gains(sides, settings.runs) | {
                "Checks": " / ".join(str(count_checks(it)) for it in libraries.values()),
                "Code": change({side: code_size(it.path) for side, it in sides.items()}),
                "Build": change({side: min(it[side] for it in rounds) for side in cargos}),
            }
            yield Row("Real crates, with cargo ssa", driver.name, cells)


def build(cargo: list[str], crate: str, target: Path) -> float:
    """The CPU seconds of building a crate and its driver afresh, beyond those of an idle build."""
    options = cargo_options(target)
    run(*cargo, "build", *options, "--lib")
    idle = cpu_seconds(*cargo, "build", *options, "--lib")
    run(*cargo, "clean", *options, "--package", crate)
    return cpu_seconds(*cargo, "build", *options, "--bin", crate) - idle


def cpu_seconds(*command: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(*command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def library(crate: str, target: Path) -> Path:
    return max(
        target.glob(f"release/deps/lib{crate.replace('-', '_')}-*.rlib"), key=os.path.getmtime
    )


def count_checks(library: Path) -> int:
    """The calls that report a bad index. A guarded loop's original still has them all."""
    return len(FAILURE.findall(run(llvm_tool("llvm-objdump"), "--reloc", library)))
