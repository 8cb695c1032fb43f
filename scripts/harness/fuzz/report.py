"""Describes a failure, and leaves what reproduces it in a folder."""

import shlex
from pathlib import Path
from tempfile import mkdtemp

from ..outcome import difference
from ..toolchain import PLUGIN, ROOT, progress
from .oracle import Failure, Fault, Subject
from .reduce import reduce

SHOWN_LINES = 30


def describe(subject: Subject, failure: Failure) -> str:
    text = failure.actual
    if failure.fault is not Fault.PIPELINE:
        text = difference(failure.expected, text)
    lines = text.splitlines()[:SHOWN_LINES]
    return "\n".join([f"{subject.pipeline}: {failure.fault.value}", *lines])


def replay_script(subject: Subject, module: Path) -> str:
    replay = [str(ROOT / "scripts/fuzz"), subject.pipeline, f"--replay={module}"]
    replay += ["--reduce-seconds=0", f"--out={module.parent}"]
    replay += [f"--opt={shlex.join(subject.opt_command)}", *["--idempotent"] * subject.idempotent]
    replay += ["--no-new-undef"] * subject.no_new_undef
    return (
        "#!/bin/sh\n"
        f"# The pipeline alone: {shlex.join(map(str, subject.command(module)))}\n"
        f"SSA_PLUGIN={shlex.quote(str(PLUGIN))} exec {shlex.join(replay)}\n"
    )


def save(subject: Subject, fault: Fault, module: str, stem: Path, reduce_seconds: int) -> Path:
    """Make a new folder whose path starts with `stem`."""
    stem.parent.mkdir(parents=True, exist_ok=True)
    folder = Path(mkdtemp(prefix=f"{stem.name}-", dir=stem.parent)).resolve()
    source, reduced, script = (folder / name for name in ("input.ll", "reduced.ll", "replay.sh"))
    source.write_text(module)
    script.write_text(replay_script(subject, reduced if reduce_seconds else source))
    script.chmod(0o755)
    if reduce_seconds:
        progress(f"reducing in {folder}, for at most {reduce_seconds} s")
        reduce(subject, fault, source, reduced, reduce_seconds)
        before, after = (len(path.read_text().splitlines()) for path in (source, reduced))
        progress(f"reduced from {before} lines to {after}")
    return folder
