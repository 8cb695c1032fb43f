"""Check that a real program still prints what its plain build prints.

For example: PYTHONPATH=scripts python3 -m harness opt sqlite O0 'ssa-mem2reg<check>'
"""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from . import compare
from .programs import FLAVOURS, PROGRAMS
from .toolchain import run_main


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m harness", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)

    opt = commands.add_parser("opt", help="compare after an opt pipeline")
    opt.add_argument("program", choices=PROGRAMS)
    opt.add_argument("flavour", choices=FLAVOURS)
    opt.add_argument("pipeline")

    build = commands.add_parser("build", help="only build through an opt pipeline")
    build.add_argument("program", choices=PROGRAMS)
    build.add_argument("flavour", choices=FLAVOURS)
    build.add_argument("pipeline")
    build.add_argument("executable", type=Path)

    check = commands.add_parser("check", help="compare what such a build prints")
    check.add_argument("program", choices=PROGRAMS)
    check.add_argument("executable", type=Path)
    check.add_argument("--script", type=Path, help="the input, in place of the usual workload")

    clang = commands.add_parser("clang", help="compare after clang -O2 -g -fpass-plugin")
    clang.add_argument("program", choices=PROGRAMS)
    clang.add_argument("flags", nargs=argparse.REMAINDER, help="further flags for clang")

    module = commands.add_parser("module", help="print the path of the program's bitcode")
    module.add_argument("program", choices=PROGRAMS)
    module.add_argument("flavour", choices=FLAVOURS)
    return parser.parse_args()


def report(difference: str) -> None:
    if difference:
        sys.exit(f"{difference}error: the output differs from a plain build's")
    print("the output equals a plain build's")


def main() -> None:
    arguments = parse_arguments()
    program = PROGRAMS[arguments.program]
    match arguments.command:
        case "opt":
            report(compare.through_opt(program, arguments.flavour, arguments.pipeline))
        case "build":
            compare.build(program, arguments.flavour, arguments.pipeline, arguments.executable)
        case "check":
            if arguments.script:
                program = replace(program, script=str(arguments.script.resolve()))
            report(compare.difference(program, arguments.executable.resolve()))
        case "clang":
            report(compare.through_clang(program, arguments.flags))
        case "module":
            print(program.module(arguments.flavour))


if __name__ == "__main__":
    run_main(main)
