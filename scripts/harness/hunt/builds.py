"""Random C programs through clang, in the ways that users build them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ..build import Build, Program, Text, own_file
from ..fuzz.generators import hazards
from ..fuzz.oracle import RESULT_SECONDS
from ..outcome import Outcome, apart_from, attempt, difference
from ..toolchain import PLUGIN, Argument, llvm_tool
from .trial import PASSED, Result, Settings, Trial, Verdict

HAZARD_SEEDS = 60

# With `force` more loops change than would pay.
FORCED = "SSA_BEFORE_VECTORIZE=ssa-range-fold<checks>,ssa-guard<force>,ssa-reuse<force>"
BUILDS = (
    Build(["-O2"]),
    Build(["-O2", "-flto=full"]),
    Build(["-O2", "-g"], environment=["SSA_CHECK=1"]),
    Build(["-O2"], twice=True),
    Build(["-O2", "-flto=thin"]),
    Build(["-O3", "-march=native", "-ffp-contract=off"]),
    Build(["-O2", "-flto=full"], environment=[FORCED]),
)


def hazard_trials(settings: Settings) -> Iterator[Trial]:
    for seed in settings.seeds(HAZARD_SEEDS):
        yield Trial(f"hazards-{seed}", partial(try_hazards, hazards.program(seed), settings))


def try_hazards(program: Program, settings: Settings) -> Result:
    """Every build, since each kind of hazard needs its own."""
    quiet = replace(program, flags=[*program.flags, "-w"])
    expected = Build(["-O0"], seconds=RESULT_SECONDS).outcome(quiet)
    if not expected.succeeded:
        return Result(Verdict.FAILED, f"it fails at -O0:\n{expected.text}")
    results = [try_build(quiet, build, expected, settings) for build in BUILDS]
    results.append(try_pragmas(program, settings))
    # LLVM's own faults are what these programs are made of.
    details = [it.detail for it in results if it.verdict is Verdict.FAILED]
    return Result(Verdict.FAILED, "\n".join(details)) if details else PASSED


def try_build(program: Program, build: Build, expected: Outcome, settings: Settings) -> Result:
    """The fault is LLVM's if the plain build is wrong in every line in which ours is."""
    flags = [*build.flags, "-fverify-intermediate-code"]
    plain = replace(build, flags=flags, seconds=RESULT_SECONDS)
    actual = replace(plain, plugin=True).outcome(program)
    if actual == expected:
        return PASSED
    command = " ".join([*build.environment, "clang", *build.flags, *program.flags])
    command += ", twice" * build.twice
    excused = apart_from(expected.text, actual.text, plain.outcome(program).text)
    if excused == expected.text:
        return Result(Verdict.NOT_OURS, f"{command}\n{difference(expected.text, actual.text)}")
    return failure(program, f"{command}\n{difference(expected.text, excused)}", settings)


def try_pragmas(program: Program, settings: Settings) -> Result:
    """The plugin adds no warning. A loop with a pragma gets what it asks for, and no more."""
    assert isinstance(program.source, Text)
    plain, ours = (diagnostics(program, *it) for it in ((), [f"-fpass-plugin={PLUGIN}"]))
    wrong = {it for it in ours - plain if it[1] == "warning"}
    for number, line in enumerate(program.source.text.splitlines(), 1):
        forbidden = {"vectorized"} if "vectorize(disable)" in line else set()
        forbidden |= {"unrolled"} if re.search(r"nounroll|unroll\(disable", line) else set()
        if forbidden:
            wrong |= ours & {(number, it) for it in forbidden}
        elif "_Pragma" in line:
            wrong |= {it for it in plain ^ ours if it[0] == number}
    lines = "".join(f"line {number}: {kind}\n" for number, kind in sorted(wrong))
    return failure(program, f"a pragma is not kept:\n{lines}", settings) if wrong else PASSED


def diagnostics(program: Program, *flags: str) -> set[tuple[int, str]]:
    """The line of each loop that is vectorised, unrolled or warned of, with the word for that."""
    assert isinstance(program.source, Text)
    command: list[Argument] = [
        llvm_tool("clang"),
        "-O2",
        *flags,
        *program.flags,
        "-DLIBRARY",
        "-Wno-everything",
    ]
    command += ["-Wpass-failed", "-Rpass=loop-(vectorize|unroll)", "-xc", "-", "-S", "-o-"]
    log = attempt(command, program.source.text, RESULT_SECONDS).checked().log
    pattern = r"^<stdin>:(\d+):\d+: (?:remark: )?(warning|vectorized|unrolled)"
    return {(int(line), kind) for line, kind in re.findall(pattern, log, re.MULTILINE)}


def failure(program: Program, detail: str, settings: Settings) -> Result:
    folder = settings.out / program.name
    folder.mkdir(exist_ok=True)
    return Result(Verdict.FAILED, f"{detail}the program is {own_file(program, folder)}")
