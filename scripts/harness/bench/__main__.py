"""Measure the passes beside LLVM's, and print the figures as Markdown."""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path

from ..shapes import positive_integer
from ..toolchain import run_main
from . import (
    aliases,
    chart,
    corpus,
    demote,
    guard,
    losses,
    mem2reg,
    phis,
    ranges,
    reuse,
    sroa,
    structurize,
    vectors,
)
from .settings import Settings
from .table import Row, markdown

SUITES: dict[str, Callable[[Settings], Iterable[Row]]] = {
    "corpus": corpus.rows,
    "losses": losses.rows,
    "mem2reg": mem2reg.rows,
    "sroa": sroa.rows,
    "phis": phis.rows,
    "demote": demote.rows,
    "reuse": reuse.rows,
    "guard": guard.rows,
    "vectors": vectors.rows,
    "ranges": ranges.rows,
    "structurize": structurize.rows,
    "aliases": aliases.rows,
    "chart": chart.rows,
}

# The chart repeats rows of the others.
DEFAULT_SUITES = [name for name in SUITES if name != "chart"]


def suite(name: str) -> str:
    if name not in SUITES:
        raise argparse.ArgumentTypeError(f"no suite '{name}'; there are: {', '.join(SUITES)}")
    return name


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument(
        "suites",
        nargs="*",
        type=suite,
        metavar="SUITE",
        help=f"{', '.join(DEFAULT_SUITES)} (default: all these), or chart to draw docs/speed.svg",
    )
    parser.add_argument(
        "--runs",
        type=positive_integer,
        default=10,
        help="take the minimum of this many processes (default: %(default)s)",
    )
    parser.add_argument(
        "--only",
        nargs="+",
        default=(),
        metavar="TEXT",
        help="measure only inputs whose name has one of these in it: 'sqlite O0', lua, nest",
    )
    parser.add_argument(
        "--baseline",
        type=Path,
        metavar="PLUGIN",
        help="another build of the plugin, for mem2reg to race too",
    )
    parser.add_argument(
        "--quick",
        action="store_true",
        help="for the corpus: time nothing, and keep the builds of earlier runs",
    )
    parser.add_argument(
        "--explain",
        action="store_true",
        help="for the corpus: also say which pass and which functions make the difference",
    )
    arguments = parser.parse_args()

    settings = Settings(
        arguments.runs, arguments.only, arguments.baseline, arguments.quick, arguments.explain
    )
    for name in arguments.suites or DEFAULT_SUITES:
        tables = markdown(SUITES[name](settings)) or "No input matches --only.\n"
        print(f"## {name}\n\n{tables}", flush=True)


if __name__ == "__main__":
    run_main(main)
