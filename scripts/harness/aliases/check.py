"""Runs a module with its accesses recorded, and holds the log against the alias analysis."""

import os
import shlex
import subprocess
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from ..build import support
from ..measure import totals
from ..toolchain import Argument, llvm_tool, opt, run

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Verdict:
    """`counts` has the kinds of findings in runtime.cpp, and those that checker.cpp adds."""

    output: str
    contradictions: str
    counts: Counter[str]


@cache
def checker() -> Path:
    flags = shlex.split(run(llvm_tool("llvm-config"), "--cxxflags"))
    return support(HERE / "checker.cpp", "checker.so", *flags, "-shared", "-fPIC")


@cache
def runtime() -> Path:
    return support(HERE / "runtime.cpp", "runtime.o", "-std=c++20", "-O2", "-fPIC", "-c")


def check(
    module: Path,
    analyses: str,
    *,
    stdin: str = "",
    max_accesses: int | None = None,
    per_site: int | None = None,
    seconds: float | None = None,
) -> Verdict:
    """Which answers of the alias pipeline `analyses` a run of `module` contradicts."""
    load = f"-load-pass-plugin={checker()}"
    with TemporaryDirectory() as directory:
        recording, executable, log = (Path(directory, name) for name in ("a.bc", "a", "log"))
        environment = os.environ | {"ALIASES_LOG": str(log)}
        if max_accesses is not None:
            environment["ALIASES_LIMIT"] = str(max_accesses)
        if per_site is not None:
            environment["ALIASES_PER_SITE"] = str(per_site)

        def run_with_log(*command: Argument, timeout: float | None = None) -> str:
            return subprocess.check_output(
                command, input=stdin, text=True, env=environment, timeout=timeout
            )

        run(*opt("record-accesses", module, plugin=False), load, "-o", recording)
        # At -O0 no two stack slots of a function share their bytes.
        run(llvm_tool("clang++"), "-O0", "-w", recording, runtime(), "-o", executable)
        output = run_with_log(executable, timeout=seconds)
        judge = opt("require<ssa-dsg>,judge-aliases", module)
        report = run_with_log(*judge, load, f"-aa-pipeline={analyses}", "-disable-output")
    return Verdict(output, report.rpartition("total:")[0], Counter(totals(report)))
