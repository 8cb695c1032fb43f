"""Check pipelines on random programs, and reduce the first failure."""

import argparse
import shlex
import sys
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path

from ..catalog import transforms
from ..outcome import Outcome
from ..shapes import positive_integer
from ..toolchain import TARGET, llvm_tool, natural_number, progress, run_main
from . import plan, report
from .generators import FOR_ANY_PIPELINE, GENERATORS
from .oracle import Fault, Subject, baseline, seems_defined


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/fuzz", description=__doc__)
    add = parser.add_argument
    add("pipelines", nargs="*", metavar="PIPELINE", help="as for opt -passes (default: all modes)")
    add("--pass", action="append", dest="passes", metavar="NAME", help="try its declared modes")
    add("--seed", type=natural_number, default=0, help="the first seed (default: %(default)s)")
    add("--count", type=positive_integer, default=100, help="seeds to try (default: %(default)s)")
    add("--generator", action="append", choices=GENERATORS, help="only this; may be repeated")
    add(
        "--share",
        type=positive_integer,
        default=1,
        metavar="N",
        help="seeds and generators take turns: each tries every Nth pipeline",
    )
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
    arguments = parser.parse_args()
    if arguments.pipelines and arguments.passes:
        parser.error("give pipelines or --pass, but not both")
    if arguments.replay and not (arguments.pipelines or arguments.passes):
        parser.error("--replay needs a pipeline or --pass")
    return arguments


def chosen_plan(arguments: argparse.Namespace) -> plan.Plan:
    generators = arguments.generator or []
    if arguments.pipelines:
        return dict.fromkeys(generators or FOR_ANY_PIPELINE, arguments.pipelines)
    known = {it.name: it for it in transforms()}
    if unknown := [name for name in arguments.passes or [] if name not in known]:
        sys.exit(f"error: no transform '{unknown[0]}'; there are: {', '.join(known)}")
    if arguments.passes:
        return plan.declared([known[name] for name in arguments.passes], generators)
    whole = plan.declared(transforms())
    chosen = {name: whole[name] for name in generators or whole if name in whole}
    if not chosen:
        sys.exit(f"error: no pass names the generator '{generators[0]}'")
    return chosen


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


def fuzz(subjects: Mapping[str, Sequence[Subject]], arguments: argparse.Namespace) -> None:
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    cases = list(product(seeds, subjects))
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
        # A special generator has few pipelines, and each of its states matters to them.
        share = arguments.share if GENERATORS[generator].general else 1
        turn = seed + list(subjects).index(generator)
        chosen = subjects[generator][turn % share :: share]
        check_or_exit(chosen, f"{generator}-{seed}", module, before, arguments)
    if skipped == len(cases):
        sys.exit("error: every module was skipped")
    print(f"{len(cases) - skipped} passed, {skipped} skipped")


def main() -> None:
    arguments = parse_arguments()
    opt_command = arguments.opt or [str(llvm_tool("opt"))]
    demands = arguments.idempotent, arguments.no_new_undef
    chosen = chosen_plan(arguments)
    subjects = {
        pipeline: Subject(pipeline, opt_command, *demands)
        for pipelines in chosen.values()
        for pipeline in pipelines
    }
    for pipeline in arguments.pipelines:
        # A misspelt pipeline is no fault to reduce.
        outcome = subjects[pipeline].transform("")
        if not outcome.succeeded:
            sys.exit(f"{outcome.text}error: '{pipeline}' fails on an empty module")
    if arguments.replay:
        replay(list(subjects.values()), arguments)
    else:
        fuzz({name: [subjects[it] for it in each] for name, each in chosen.items()}, arguments)


if __name__ == "__main__":
    run_main(main)
