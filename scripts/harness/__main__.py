"""Check that a real program still prints what its plain build prints.

For example: PYTHONPATH=scripts python3 -m harness opt sqlite O0 'ssa-mem2reg<check>'
"""

import argparse
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from .build import Build, Executable
from .compare import check_or_exit, through_opt
from .inputs import FLAVOURS, bitcode
from .programs import PROGRAMS
from .toolchain import opt, run_main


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


def main() -> None:
    arguments = parse_arguments()
    program = PROGRAMS[arguments.program]
    with TemporaryDirectory() as directory:
        scratch = Path(directory, "a")
        match arguments.command:
            case "opt":
                command = opt(arguments.pipeline, bitcode(program, arguments.flavour))
                check_or_exit(through_opt(program, command, scratch))
            case "build":
                command = opt(arguments.pipeline, bitcode(program, arguments.flavour))
                through_opt(program, command, arguments.executable)
            case "check":
                program = replace(program, script=arguments.script or program.script)
                check_or_exit(Executable(program, arguments.executable.resolve()))
            case "clang":
                build = Build(["-O2", "-g", *arguments.flags], plugin=True)
                check_or_exit(build.make(program, scratch))
            case "module":
                print(bitcode(program, arguments.flavour))


if __name__ == "__main__":
    run_main(main)
