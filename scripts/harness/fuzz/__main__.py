"""Check pipelines on random programs, and reduce the first failure."""

import argparse
import shlex
import sys
from collections.abc import Sequence
from itertools import product
from pathlib import Path

from ..shapes import positive_integer
from ..toolchain import TARGET, llvm_tool, natural_number, progress, run_main
from . import report
from .generators import GENERATORS
from .oracle import Fault, Outcome, Subject, baseline, seems_defined


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/fuzz", description=__doc__)
    add = parser.add_argument
    add("pipelines", nargs="+", metavar="PIPELINE", help="as for opt -passes")
    add("--seed", type=natural_number, default=0, help="the first seed (default: %(default)s)")
    add("--count", type=positive_integer, default=100, help="seeds to try (default: %(default)s)")
    add("--generator", action="append", choices=GENERATORS, help="may be repeated (default: all)")
    add("--idempotent", action="store_true", help="also fail if a second run changes the IR")
    add("--no-new-undef", action="store_true", help="also fail if undef or poison is added")
    add("--opt", type=shlex.split, metavar="COMMAND", help="runs the pipelines in place of opt")
    add("--replay", type=Path, metavar="FILE", help="check and reduce this textual module alone")
    add("--out", type=Path, default=TARGET / "fuzz", metavar="FOLDER", help="where failures go")
    add(
        "--reduce-seconds",
        type=natural_number,
        default=120,
        metavar="N",
        help="the time limit of reduction; 0 turns it off (default: %(default)s)",
    )
    return parser.parse_args()


def check_or_exit(
    subjects: Sequence[Subject],
    name: str,
    module: str,
    before: Outcome | None,
    arguments: argparse.Namespace,
) -> None:
    for subject in subjects:
        if failure := subject.check(module, before):
            progress(report.describe(subject, failure))
            if before and failure.fault is Fault.OUTPUT and not seems_defined(module, before):
                progress("the input seems to have undefined behaviour of its own")
            stem = arguments.out / name
            folder = report.save(subject, failure.fault, module, stem, arguments.reduce_seconds)
            sys.exit(f"error: {name} fails; the reproducer is in {folder}")


def replay(subjects: Sequence[Subject], arguments: argparse.Namespace) -> None:
    module = arguments.replay.read_text()
    before = baseline(module)
    if before is not None and not before.succeeded:
        sys.exit(f"{before.text}error: the program fails before the pipeline")
    check_or_exit(subjects, arguments.replay.stem, module, before, arguments)
    print("passed")


def fuzz(subjects: Sequence[Subject], arguments: argparse.Namespace) -> None:
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    cases = list(product(seeds, arguments.generator or GENERATORS))
    skipped = 0
    for number, (seed, generator) in enumerate(cases, 1):
        state = GENERATORS[generator].state_of(seed)
        progress(f"[{number}/{len(cases)}] {generator} seed {seed}, {state}")
        module = GENERATORS[generator].module(seed)
        before = baseline(module)
        if before is not None and not before.succeeded:
            progress(f"skipped, as it fails before the pipeline: {before.text.strip()}")
            skipped += 1
            continue
        check_or_exit(subjects, f"{generator}-{seed}", module, before, arguments)
    if skipped == len(cases):
        sys.exit("error: every module was skipped")
    print(f"{len(cases) - skipped} passed, {skipped} skipped")


def main() -> None:
    arguments = parse_arguments()
    opt_command = arguments.opt or [str(llvm_tool("opt"))]
    demands = arguments.idempotent, arguments.no_new_undef
    subjects = [Subject(name, opt_command, *demands) for name in arguments.pipelines]
    for subject in subjects:
        # A misspelt pipeline is no fault to reduce.
        outcome = subject.transform("")
        if not outcome.succeeded:
            sys.exit(f"{outcome.text}error: '{subject.pipeline}' fails on an empty module")
    if arguments.replay:
        replay(subjects, arguments)
    else:
        fuzz(subjects, arguments)


if __name__ == "__main__":
    run_main(main)
