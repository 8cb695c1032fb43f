"""The command line."""

import json
import sys
from argparse import SUPPRESS, ArgumentParser
from pathlib import Path

from . import BadInput, counts, files, page, records, table
from .loops import Loop, gather, hottest_first

NO_REMARKS = (
    "the records have no remark on a loop. If there are loops, build with the plugin at -O2 or "
    "-O3. Under LTO, the link needs -fsave-optimization-record too"
)
NO_COUNTS = "to see which loops are hot, set SSA_TRACE=1 for both `cargo ssa run` and the report"


def read_loops(paths: list[Path]) -> list[Loop]:
    found = files.find(paths)
    loops = gather(records.read_all(found.records))
    counts.add_to(loops, found.counts)
    return hottest_first(loops)


def main() -> None:
    parser = ArgumentParser(
        prog="ssa-report",
        description="Says what libssa did to each loop of a build, and what was in its way.",
        epilog="Build with ssa-clang -O2 -g -fsave-optimization-record, or use `cargo ssa report`. "
        "With SSA_TRACE=1 in that build, each run of the program adds counts to the report.",
    )
    parser.add_argument(
        "paths", metavar="FOLDER", type=Path, nargs="+", help="searched for records and counts"
    )
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print data for scripts")
    form.add_argument("--html", action="store_true", help="print one page, with the source")
    parser.add_argument("--cargo-messages", action="store_true", help=SUPPRESS)
    arguments = parser.parse_args()
    try:
        paths = arguments.paths
        loops = read_loops(files.built_by_cargo(paths[0]) if arguments.cargo_messages else paths)
    except (BadInput, OSError) as error:
        sys.exit(f"ssa-report: error: {error}")
    if not loops:
        print(f"ssa-report: {NO_REMARKS}", file=sys.stderr)
    elif arguments.cargo_messages and not any(loop.counts for loop in loops):
        print(f"ssa-report: {NO_COUNTS}", file=sys.stderr)
    if arguments.json:
        text = json.dumps({"loops": [loop.as_data() for loop in loops]}, indent=2) + "\n"
    else:
        text = page.render(loops) if arguments.html else table.render(loops)
    sys.stdout.buffer.write(text.encode(errors="replace"))
