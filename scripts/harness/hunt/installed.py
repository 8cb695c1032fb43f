"""Real programs and crates through the installed commands, with and without `SSA_CHECK=1`."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from ..build import Build, Executable, Program
from ..outcome import difference
from ..programs import CRATE_DRIVERS, PROGRAMS, cargo_options
from ..toolchain import Failed, install, run, rustc_has_our_llvm
from .trial import Result, Settings, Trial, Verdict

# Makes a program in a folder: plainly, or by the commands in another folder under some variables.
Maker = Callable[[Program, Path, Path | None, list[str]], Executable]


def trials(settings: Settings) -> Iterator[Trial]:
    jobs: list[tuple[Program, Maker]] = [(it, by_clang) for it in PROGRAMS.values()]
    if rustc_has_our_llvm():
        jobs += [(it, by_cargo) for it in CRATE_DRIVERS]
    for program, make in jobs[: settings.count]:
        yield Trial(f"installed {program.name}", partial(try_program, program, make))


def try_program(program: Program, make: Maker) -> Result:
    with TemporaryDirectory() as name:
        folder = Path(name)
        commands = install(folder)
        expected = make(program, folder, None, []).run().checked()
        for setting in "SSA_CHECK=0", "SSA_CHECK=1":
            try:
                executable = make(program, folder, commands, [setting])
            except Failed as failure:
                return Result(Verdict.FAILED, f"{setting}\n{failure}")
            if (actual := executable.run()) != expected:
                changes = difference(expected.text, actual.text)
                return Result(Verdict.FAILED, f"{setting}\n{actual.log}{changes}")
        return Result(Verdict.PASSED, f"{count_claims(executable)} claims are checked")


def by_clang(
    program: Program, folder: Path, commands: Path | None, variables: list[str]
) -> Executable:
    build = Build(["-O2"], environment=variables, commands=commands)
    return build.make(program, folder / "a") if commands else build.executable(program)


def by_cargo(
    program: Program, folder: Path, commands: Path | None, variables: list[str]
) -> Executable:
    cargo = commands / "cargo-ssa" if commands else "cargo"
    run("env", *variables, cargo, "build", *cargo_options(folder), "--bin", program.name)
    return Executable(program, folder / "release" / program.name)


def count_claims(executable: Executable) -> int:
    """By their messages. Like claims on one line are one, and one that LLVM has proved is none."""
    messages = re.findall(rb"[ -~]* wrongly claims, [ -~]*", executable.path.read_bytes())
    return len(set(messages))
