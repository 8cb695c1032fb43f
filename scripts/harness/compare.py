"""Holds a build of a real program against a plain build, which no pass has touched."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from .build import Build, Executable, Program
from .cache import cached
from .outcome import difference
from .regions import runtime
from .toolchain import Argument, run

PLAIN = Build(["-O0"])


def through_opt(program: Program, command: Sequence[Argument], path: Path) -> Executable:
    """Build the module that an `opt` command gives, with the runtime for regions."""
    with TemporaryDirectory() as directory:
        module = Path(directory, "after.bc")
        run(*command, "-verify-each", "-o", module)
        # -O0 is quick, and leaves no later pass to hide a fault. Unlike llc, clang still honours
        # always_inline, without which C++ does not link.
        build = replace(PLAIN, linked=[runtime()])
        return Executable(program, build.make(Program(program.name, module), path).path)


def expected_output(program: Program) -> str:
    plain = PLAIN.executable(program)
    return cached(
        f"{program.name}.out",
        [str(plain.path), program.stdin(), *program.arguments],
        lambda output: output.write_text(plain.run().shown().text),
    ).read_text()


def check_or_exit(executable: Executable) -> None:
    expected, actual = expected_output(executable.program), executable.run().shown().text
    if lines := difference(expected, actual, ("plain build", "with the plugin")):
        sys.exit(f"{lines}error: the output differs from a plain build's")
    print("the output equals a plain build's")
