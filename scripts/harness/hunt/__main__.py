"""Look for miscompiles, crashes, leaks and runaway costs in every pass."""

import argparse
import os
import shlex
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from ..fuzz.generators import FOR_ANY_PIPELINE
from ..shapes import positive_integer
from ..toolchain import TARGET, llvm_tool, natural_number, progress, run_main
from . import builds, every_pass, installed, long_tests, memcheck, orders, scale
from .trial import Settings, Trial, Verdict

SHOWN_LINES = 20

PARTS: dict[str, Callable[[Settings], Iterable[Trial]]] = {
    **{name: partial(orders.trials, name) for name in FOR_ANY_PIPELINE},
    "aggregates": partial(orders.declared_trials, "aggregates"),
    "hazards": builds.hazard_trials,
    "installed": installed.trials,
    "native": every_pass.native,
    "targets": every_pass.compiled_only,
    "emulated": partial(every_pass.emulated, 10),
    "valgrind": memcheck.trials,
    "scale": scale.trials,
    "long-tests": long_tests.trials,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/hunt", description=__doc__)
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)} (default: all)")
    add("--seed", type=natural_number, default=0, help="the first seed (default: %(default)s)")
    add("--count", type=positive_integer, help="shorten each part to this many seeds or inputs")
    add("--only", default="", metavar="TEXT", help="run the trials whose label has this text")
    add("--jobs", type=positive_integer, default=os.cpu_count(), help="trials at a time")
    add("--opt", type=shlex.split, metavar="COMMAND", help="runs the pipelines in place of opt")
    add("--out", type=Path, default=TARGET / "hunt", metavar="FOLDER", help="where failures go")
    for name, kind, default, what in (
        ("--reduce-seconds", natural_number, 120, "the time limit of each reduction"),
        ("--shape-size", positive_integer, 100_000, "N for the shapes of scale"),
        ("--cap-seconds", positive_integer, 60, "the CPU time of each process of scale"),
        ("--cap-megabytes", positive_integer, 4000, "the memory of each process of scale"),
    ):
        add(name, type=kind, default=default, metavar="N", help=f"{what} (default: {default})")
    arguments = parser.parse_args()
    if unknown := [part for part in arguments.parts if part not in PARTS]:
        parser.error(f"unknown part '{unknown[0]}'; the parts are {', '.join(PARTS)}")
    return arguments


def run_trial(trial: Trial) -> Verdict:
    result = trial.run()
    lines = result.detail.splitlines()[: 1 if result.verdict is Verdict.SKIPPED else None]
    if len(lines) > SHOWN_LINES:
        lines[SHOWN_LINES - 2 : -1] = ["..."]
    progress("\n  ".join([f"{trial.label}: {result.verdict.value}", *lines]))
    return result.verdict


def main() -> None:
    arguments = parse_arguments()
    settings = Settings(
        arguments.seed,
        arguments.count,
        arguments.opt or [str(llvm_tool("opt"))],
        arguments.out.resolve(),
        arguments.reduce_seconds,
        arguments.shape_size,
        arguments.cap_seconds,
        arguments.cap_megabytes,
    )
    settings.out.mkdir(parents=True, exist_ok=True)
    total: Counter[Verdict] = Counter()
    for part in arguments.parts or PARTS:
        chosen = (trial for trial in PARTS[part](settings) if arguments.only in trial.label)
        with ThreadPoolExecutor(arguments.jobs) as pool:
            counts = Counter(pool.map(run_trial, chosen))
        print(f"{part}: " + ", ".join(f"{counts[it]} {it.value}" for it in Verdict), flush=True)
        total += counts
    if total[Verdict.FAILED]:
        sys.exit(f"error: {total[Verdict.FAILED]} of {total.total()} trials failed")
    if not total[Verdict.PASSED]:
        sys.exit("error: no trial passed")


if __name__ == "__main__":
    run_main(main)
