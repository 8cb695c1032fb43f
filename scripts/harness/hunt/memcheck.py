"""The lit suite under Valgrind."""

import shlex
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

from ..outcome import attempt
from ..toolchain import PLUGIN, ROOT, llvm_tool, run
from .trial import PASSED, Result, Settings, Trial, Verdict

TEST_SECONDS = 1800
# Not "possibly lost" blocks: LLVM points into its objects, and frees none after an error.
VALGRIND = (
    *("valgrind", "--xml=yes", "--leak-check=full", "--show-leak-kinds=definite,indirect"),
    *("--num-callers=60", "--read-inline-info=no", "--child-silent-after-fork=yes"),
    # A host unloads the plugin before it exits.
    "--keep-debuginfo=yes",
)


def trials(settings: Settings) -> Iterator[Trial]:
    listing = run(*lit(settings.out), "--show-tests", ROOT / "llvm-tests")
    tests = [line.partition(" :: ")[2] for line in listing.splitlines() if " :: " in line]
    for test in tests[: settings.count]:
        yield Trial(test, partial(try_test, test))


def lit(output: Path) -> list[str]:
    program = llvm_tool("lit")
    return [str(program), f"-Dtools={program.parent}", f"-Dplugin={PLUGIN}", f"-Doutput={output}"]


def try_test(test: str) -> Result:
    # Reports go to files: a RUN line may expect a failure, or check all that is printed.
    with TemporaryDirectory() as directory:
        wrapper = shlex.join([*VALGRIND, f"--xml-file={directory}/%%p.xml"])
        command = [*lit(Path(directory)), f"-Dwrapper={wrapper}", f"{ROOT}/llvm-tests/{test}"]
        outcome = attempt(command, "", TEST_SECONDS)
        reports = [ElementTree.parse(path) for path in Path(directory).glob("*.xml")]
    errors = [describe(error) for report in reports for error in report.iter("error")]
    # Even one without a frame of ours: LLVM may be reading what the plugin left unset.
    if ours := [error for error in errors if not is_in_front_end(error)]:
        return Result(Verdict.FAILED, ours[0])
    if not outcome.succeeded:
        return Result(Verdict.FAILED, outcome.text)
    if not reports:
        return Result(Verdict.SKIPPED, "the test starts no host through %opt or %clang")
    return Result(Verdict.NOT_OURS, errors[0]) if errors else PASSED


def is_in_front_end(error: str) -> bool:
    """Whether it arose while clang read the source or made IR of it, before any pass."""
    parts = "Parser", "Sema", "Expr", "CodeGen::CodeGenFunction"
    return any(f"\n  clang::{part}::" in error for part in parts)


def describe(error: ElementTree.Element) -> str:
    what = error.findtext("what") or error.findtext("xwhat/text", "")
    frames = (frame.findtext("fn") or frame.findtext("obj", "?") for frame in error.iter("frame"))
    return "\n  ".join([what, *frames])
