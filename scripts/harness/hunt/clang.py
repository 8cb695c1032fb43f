"""A Csmith program through `clang -O2 -fpass-plugin`, as a user builds it."""

from pathlib import Path
from tempfile import TemporaryDirectory

from ..fuzz.generators import csmith
from ..fuzz.oracle import RESULT_SECONDS, Outcome, attempt
from ..toolchain import PLUGIN, llvm_tool
from .trial import PASSED, Result, Settings, Verdict


def try_program(seed: int, expected: Outcome, settings: Settings) -> Result:
    source = csmith.source(seed)
    flags = ["-O2", *["-g"] * (seed % 4 == 0)]
    actual = build_and_run(source, *flags, f"-fpass-plugin={PLUGIN}")
    if actual == expected:
        return PASSED
    detail = f"clang {' '.join(flags)} gives\n{actual.text}in place of\n{expected.text}"
    if build_and_run(source, *flags) == actual:
        return Result(Verdict.NOT_OURS, detail)
    saved = settings.out / f"csmith-{seed}.c"
    saved.write_text(source)
    return Result(Verdict.FAILED, f"{detail}the program is {saved}")


def build_and_run(source: str, *flags: str) -> Outcome:
    with TemporaryDirectory() as directory:
        executable = Path(directory, "a")
        arguments = [*flags, *csmith.FLAGS, "-fverify-intermediate-code", "-xc", "-"]
        built = attempt([llvm_tool("clang"), *arguments, "-o", executable], source, RESULT_SECONDS)
        return attempt([executable], "", RESULT_SECONDS) if built.succeeded else built
