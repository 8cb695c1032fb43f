"""Builds a program of the corpus, and counts what it executes."""

import re
import resource
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ..build import Executable, Program
from ..cache import cached, plugin_inputs, version
from ..corpus import Entry
from ..programs import cargo_options
from ..toolchain import PLUGIN, WORKLOADS, llvm_tool, run
from .whole import COUNTER


@dataclass(frozen=True)
class Built:
    path: Path
    # The CPU time of the build, unless it is from an earlier run.
    seconds: float | None

    def code(self) -> str:
        """Its instructions and its constants, without their names."""
        dump = run(llvm_tool("llvm-objdump"), "-s", "-j.text", "-j.rodata", self.path)
        return dump[dump.index("Contents") :]


def build(entry: Entry, *, plugin: bool, afresh: bool, variables: Sequence[str] = ()) -> Built:
    """It has to be the only job of its process, whose children it times."""
    seconds = None

    def make(output: Path) -> None:
        nonlocal seconds
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        if entry.language == "Rust":
            by_cargo(entry, output, plugin, variables)
        else:
            replace(entry.build, plugin=plugin, environment=variables).make(entry.program, output)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    crates = [(WORKLOADS / "crates" / it).read_text() for it in ("Cargo.lock", "src/lib.rs")]
    inputs = [*entry.program.inputs(), repr(entry.build), *variables]
    inputs += (
        [version("rustc"), *crates] if entry.language == "Rust" else [version(llvm_tool("clang"))]
    )
    path = cached(f"corpus-{entry.program.name}", inputs + plugin_inputs() * plugin, make)
    if afresh and seconds is None:
        make(path)
    return Built(path, seconds)


def by_cargo(entry: Entry, output: Path, plugin: bool, variables: Sequence[str]) -> None:
    """Cargo does not see the plugin, so that both builds get the same symbols and codegen units."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "plugin.so").symlink_to(PLUGIN)
        wrapper = folder / "wrapper"
        wrapper.write_text(
            f'#!/bin/sh\nexec "$@" {f"-Zllvm-plugins={folder}/plugin.so" * plugin}\n'
        )
        wrapper.chmod(0o755)
        cargo = "env", "RUSTC_BOOTSTRAP=1", f"RUSTC_WRAPPER={wrapper}", *variables, "cargo", "build"
        run(*cargo, *entry.build.rust_flags, *cargo_options(entry.program, folder))
        shutil.copy(folder / "release" / entry.program.name, output)


def profile(workload: Program, built: Built) -> Counter[str]:
    """The instructions that each function executes."""

    def make(output: Path) -> None:
        Executable(workload, built.path).run(*COUNTER, f"--cachegrind-out-file={output}").checked()

    inputs = [built.code(), *workload.arguments, workload.stdin()]
    counts: Counter[str] = Counter()
    for part in cached(f"{workload.name}.counts", inputs, make).read_text().split("\nfn=")[1:]:
        name, _, lines = part.partition("\n")
        counts[name] += sum(map(int, re.findall(r"^\d+ (\d+)", lines, re.MULTILINE)))
    return counts
