"""Finds and runs LLVM's tools and the plugin.

LLVM_CONFIG picks the installation, and SSA_PLUGIN a plugin other than the release build.
"""

import argparse
import os
import shlex
import subprocess
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WORKLOADS = ROOT / "workloads"
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()
PLUGIN = Path(os.environ.get("SSA_PLUGIN", TARGET / "release/libssa.so")).resolve()

Argument = str | Path


class Failed(Exception):
    """A step that had to succeed did not. The message is whole lines."""


def run(*command: Argument, stdin: str = "") -> str:
    """The standard output of a command that must succeed. Its standard error is ours."""
    return subprocess.check_output(command, input=stdin, text=True, errors="backslashreplace")


@cache
def llvm_tool(name: str) -> Path:
    bindir = run(os.environ.get("LLVM_CONFIG", "llvm-config-22"), "--bindir")
    return Path(bindir.strip(), name)


def rustc_has_our_llvm() -> bool:
    """Each release of Rust brings its own, and another may not load the plugin or share its IR."""
    return "LLVM version: 22." in run("rustc", "-vV")


def install(prefix: Path) -> Path:
    """Install the plugin, and return the folder that has `ssa-clang` and the other commands."""
    run("env", f"SSA_PLUGIN={PLUGIN}", ROOT / "scripts/install", "--prefix", prefix)
    return prefix / "bin"


def opt(pipeline: str, module: Path, *, plugin: bool = True) -> list[Argument]:
    """The command that runs a pipeline on a module."""
    load = [f"-load-pass-plugin={PLUGIN}"] if plugin else []
    return [llvm_tool("opt"), *load, f"-passes={pipeline}", module]


def natural_number(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number from 0 up")
    return int(text)


def progress(message: str) -> None:
    print(message, file=sys.stderr)


def run_main(main: Callable[[], None]) -> None:
    """Run a command-line program, for which a failing tool is no cause for a traceback."""
    try:
        main()
    except subprocess.CalledProcessError as error:
        command = shlex.join(map(str, error.cmd))
        sys.exit(f"{error.stderr or ''}error: status {error.returncode} from {command}")
    except Failed as failure:
        *said, last = str(failure).splitlines()
        sys.exit("\n".join([*said, f"error: {last}"]))
    except FileNotFoundError as error:
        sys.exit(f"error: {error}")
