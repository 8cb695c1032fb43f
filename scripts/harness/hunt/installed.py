"""Real programs and crates through the installed commands, with and without `SSA_CHECK=1`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from ..build import Executable
from ..corpus import CORPUS, Entry
from ..outcome import difference
from ..programs import cargo_options
from ..toolchain import Failed, install, run, rustc_has_our_llvm
from .trial import Result, Settings, Trial, Verdict


def trials(settings: Settings) -> Iterator[Trial]:
    entries = [it for it in CORPUS if it.language != "Rust" or rustc_has_our_llvm()]
    for entry in entries[: settings.count]:
        yield Trial(f"installed {entry.program.name}", partial(try_program, entry))


def try_program(entry: Entry) -> Result:
    with TemporaryDirectory() as name:
        folder = Path(name)
        commands = install(folder)
        expected = make(entry, folder, None, []).run().checked()
        for setting in "SSA_CHECK=0", "SSA_CHECK=1":
            try:
                executable = make(entry, folder, commands, [setting])
            except Failed as failure:
                return Result(Verdict.FAILED, f"{setting}\n{failure}")
            if (actual := executable.run()) != expected:
                changes = difference(expected.text, actual.text)
                return Result(Verdict.FAILED, f"{setting}\n{actual.log}{changes}")
        return Result(Verdict.PASSED, f"{count_claims(executable)} claims are checked")


def make(entry: Entry, folder: Path, commands: Path | None, variables: list[str]) -> Executable:
    """Plainly, or by the commands in another folder under some variables."""
    program, build = entry.program, replace(entry.build, environment=variables, commands=commands)
    if entry.language != "Rust":
        return build.make(program, folder / "a") if commands else build.executable(program)
    cargo = commands / "cargo-ssa" if commands else "cargo"
    run("env", *variables, cargo, "build", *build.rust_flags, *cargo_options(program, folder))
    return Executable(program, folder / "release" / program.name)


def count_claims(executable: Executable) -> int:
    """By their messages. Like claims on one line are one, and one that LLVM has proved is none."""
    messages = re.findall(rb"[ -~]* wrongly claims, [ -~]*", executable.path.read_bytes())
    return len(set(messages))
