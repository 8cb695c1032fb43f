"""Check the answers of ssa-aa by running programs.

For example: PYTHONPATH=scripts python3 -m harness.aliases program lua
"""

import argparse
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ..build import Program
from ..compare import check_or_exit, expected_output, through_opt
from ..fuzz.generators import csmith
from ..fuzz.states import State, after_llvm, from_c
from ..inputs import FLAVOURS, bitcode, prepared
from ..programs import PROGRAMS
from ..shapes import positive_integer
from ..toolchain import opt, progress, run_main
from .check import Verdict, check

TRUSTING = "require<ssa-dsg>,function(gvn,dse,loop-mssa(licm))"

# Some Csmith programs run for hours. What they do at first is still judged.
CSMITH_ACCESSES = 2_000_000
CSMITH_SECONDS = 5


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m harness.aliases", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    program = commands.add_parser("program", help="judge the answers on a real program")
    random = commands.add_parser("csmith", help="judge them on Csmith programs")
    file = commands.add_parser("file", help="judge them on a module with a main, as it is")
    trust = commands.add_parser("trust", help="compare the output after gvn, dse and licm")

    for command in (program, trust):
        command.add_argument("program", choices=PROGRAMS)
        command.add_argument("flavour", choices=FLAVOURS, nargs="?", default="O0")
    for command in (program, random, file):
        command.add_argument("--plant", action="store_true", help="add wrong answers")
    program.add_argument(
        "--per-site", type=positive_integer, metavar="N", help="record only N runs of each access"
    )
    program.add_argument("--script", type=Path, help="its input, in place of the workload")
    random.add_argument("--seed", type=int, default=0, help="the first seed (default: 0)")
    random.add_argument("--count", type=positive_integer, default=100, help="(default: 100)")
    file.add_argument("module", type=Path)
    return parser.parse_args()


def check_program(program: Program, flavour: str, analyses: str, per_site: int | None) -> Verdict:
    module = prepared(bitcode(program, flavour), "mem2reg")
    verdict = check(module, analyses, stdin=program.stdin(), per_site=per_site)
    if verdict.output != expected_output(program):
        sys.exit("error: recording the accesses changed the output")
    return verdict


def check_csmith(seeds: range, analyses: str) -> Iterator[tuple[str, Verdict]]:
    for seed in seeds:
        with TemporaryDirectory() as directory:
            module, program = Path(directory, "a.ll"), csmith.program(seed, ("--max-funcs", "5"))
            module.write_text(after_llvm("mem2reg", from_c(program, State())))
            try:
                yield (
                    f"seed {seed}",
                    check(module, analyses, max_accesses=CSMITH_ACCESSES, seconds=CSMITH_SECONDS),
                )
            except subprocess.TimeoutExpired:
                progress(f"seed {seed} is skipped: it ran for over {CSMITH_SECONDS} s")


def summarize(verdicts: Iterable[tuple[str, Verdict]]) -> None:
    counts: Counter[str] = Counter()
    for label, verdict in verdicts:
        counts.update(verdict.counts, programs=1)
        if verdict.contradictions:
            print(f"{label}:\n{verdict.contradictions}", flush=True)
    print(
        f"programs: {counts['programs']}\n"
        f"accesses that ran: {counts['ran']}\n"
        f"neighbours among them that the analysis parts: {counts['parted']}\n"
        f"pairs of accesses that met: {counts['meets']}\n"
        f"reads and writes by calls: {counts['reads'] + counts['writes']}\n"
        f"wrong no-alias answers: {counts['wrong_alias']}\n"
        f"wrong mod/ref answers: {counts['wrong_modref']}"
    )
    if counts["wrong_alias"] or counts["wrong_modref"]:
        sys.exit("error: a run contradicts the analysis")


def check_when_trusted(program: Program, flavour: str) -> None:
    before = prepared(bitcode(program, flavour), "mem2reg")
    # ssa-aa comes first, so that no other analysis hides its answers.
    command = [*opt(TRUSTING, before), "-aa-pipeline=ssa-aa,basic-aa"]
    with TemporaryDirectory() as directory:
        check_or_exit(through_opt(program, command, Path(directory, "a")))


def main() -> None:
    arguments = parse_arguments()
    if arguments.command == "trust":
        check_when_trusted(PROGRAMS[arguments.program], arguments.flavour)
        return
    analyses = "ssa-aa,faulty-aa" if arguments.plant else "ssa-aa"
    match arguments.command:
        case "program":
            program = PROGRAMS[arguments.program]
            program = replace(program, script=arguments.script or program.script)
            verdict = check_program(program, arguments.flavour, analyses, arguments.per_site)
            summarize([(program.name, verdict)])
        case "csmith":
            seeds = range(arguments.seed, arguments.seed + arguments.count)
            summarize(check_csmith(seeds, analyses))
        case "file":
            summarize([(str(arguments.module), check(arguments.module, analyses))])


if __name__ == "__main__":
    run_main(main)
