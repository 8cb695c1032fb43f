"""Shrinks a failing module with llvm-reduce. Run as a program, this is its test."""

import os
import pickle
import signal
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from ..toolchain import Argument, llvm_tool
from .oracle import Fault, Subject, baseline, seems_defined

# Coarse steps come first, as time is limited. Left out are those that write poison, or that
# change a signature or a linkage, which hardly ever leave a program that runs.
DELTA_PASSES = (
    "functions",
    "strip-debug-info",
    "simplify-conditionals-false",
    "simplify-conditionals-true",
    "invokes",
    "unreachable-basic-blocks",
    "instructions",
    "simplify-cfg",
    "basic-blocks",
    "global-variables",
    "operands-zero",
    "instruction-flags",
    "attributes",
    "metadata",
)


def reduce(subject: Subject, fault: Fault, source: Path, reduced: Path, seconds: int) -> None:
    """Write to `reduced` the smallest module with the same fault that is found in time."""
    reduced.write_text(source.read_text())
    with TemporaryDirectory(dir=reduced.parent) as scratch:
        job = Path(scratch, "job")
        job.write_bytes(pickle.dumps((subject, fault, reduced)))
        command: list[Argument] = [
            llvm_tool("llvm-reduce"),
            f"--delta-passes={','.join(DELTA_PASSES)}",
            "--skip-verify-interesting-after-counting-chunks",
            f"--test={sys.executable}",
            *(f"--test-arg={argument}" for argument in ("-m", __name__, job)),
            f"--output={scratch}/output.ll",
            source,
        ]
        with (
            reduced.with_name("reduce.log").open("w") as log,
            subprocess.Popen(
                command,
                stdout=log,
                stderr=log,
                env={**os.environ, "TMPDIR": scratch},
                start_new_session=True,
            ) as process,
        ):
            try:
                process.wait(seconds)
            except subprocess.TimeoutExpired:
                pass
            finally:
                # The whole group, as the test may be running a program that never ends.
                if process.returncode is None:
                    os.killpg(process.pid, signal.SIGKILL)


def has_fault(subject: Subject, fault: Fault, module: str) -> bool:
    # Only a difference in output needs a program that runs, and runs soundly.
    before = baseline(module) if fault is Fault.OUTPUT else None
    if before is not None and not before.succeeded:
        return False
    failure = subject.check(module, before)
    if failure is None or failure.fault is not fault:
        return False
    return before is None or seems_defined(module, before)


def main() -> None:
    job, candidate = map(Path, sys.argv[1:])
    subject, fault, reduced = pickle.loads(job.read_bytes())
    if not has_fault(subject, fault, candidate.read_text()):
        sys.exit(1)
    # llvm-reduce may be stopped halfway through writing its own output. A rename is atomic.
    accepted = job.with_name("accepted.ll")
    accepted.write_text(candidate.read_text())
    accepted.replace(reduced)


if __name__ == "__main__":
    main()
