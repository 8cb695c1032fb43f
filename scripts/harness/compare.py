"""Builds a real program through the plugin, and compares its output with a plain build's."""

import difflib
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from .programs import Program
from .regions import runtime
from .toolchain import PLUGIN, llvm_tool, opt, run


def build(program: Program, flavour: str, pipeline: str, executable: Path) -> None:
    """Build a program through an `opt` pipeline, and link it with the runtime for regions."""
    with TemporaryDirectory() as directory:
        module, code = Path(directory, "after.bc"), Path(directory, "after.o")
        run(*opt(pipeline, program.module(flavour)), "-verify-each", "-o", module)
        # -O0 is quick, and leaves no later pass to hide a fault. Unlike llc, clang still honours
        # always_inline, without which C++ does not link.
        run(llvm_tool("clang"), "-O0", "-c", module, "-o", code)
        program.link([code, runtime()], executable)


def through_opt(program: Program, flavour: str, pipeline: str) -> str:
    """The difference that an `opt` pipeline makes to the output: empty if there is none."""
    with TemporaryDirectory() as directory:
        executable = Path(directory, "a")
        build(program, flavour, pipeline, executable)
        return difference(program, executable)


def through_clang(program: Program, flags: Sequence[str]) -> str:
    """The same for `clang -O2 -g` with the plugin and further flags."""
    with TemporaryDirectory() as directory:
        executable = Path(directory, "a")
        program.build(["-O2", "-g", f"-fpass-plugin={PLUGIN}", *flags], executable)
        return difference(program, executable)


def difference(program: Program, executable: Path) -> str:
    expected = program.expected_output().splitlines(keepends=True)
    actual = program.run_workload(executable).splitlines(keepends=True)
    return "".join(difflib.unified_diff(expected, actual, "plain build", "with the plugin"))
