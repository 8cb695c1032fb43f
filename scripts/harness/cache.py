"""Files under the target directory, each named after everything that it was made from."""

import fcntl
import hashlib
import os
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from .toolchain import PLUGIN, TARGET, Argument, progress, run

CACHE = TARGET / "harness"


@cache
def version(tool: Argument) -> str:
    return run(tool, "--version")


@cache
def plugin_inputs() -> list[str]:
    """What decides the plugin's work, beside the command line."""
    variables = sorted(f"{name}={it}" for name, it in os.environ.items() if name.startswith("SSA_"))
    return [hashlib.sha256(PLUGIN.read_bytes()).hexdigest(), *variables]


def cached(name: str, inputs: Iterable[str], make: Callable[[Path], object]) -> Path:
    """The file that `make` writes to the path it is given, made once for the same inputs."""
    key = hashlib.sha256("\0".join(inputs).encode()).hexdigest()[:16]
    path = CACHE / key / name
    path.parent.mkdir(parents=True, exist_ok=True)
    # Tests run in parallel and ask for the same files.
    with path.with_name(f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            progress(f"making {name}")
            unfinished = path.with_name(f"unfinished-{name}")
            make(unfinished)
            unfinished.rename(path)
    return path
