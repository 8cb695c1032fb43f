"""Programs that a loop pass could easily make slower, or slow to compile."""

import re
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ..build import Build, Program
from ..toolchain import progress
from .guard import GUARDS, USUAL_BUILD, sources, with_flags
from .kernels import OURS, PLAIN, contenders, race
from .settings import Settings
from .table import Row, milliseconds
from .whole import COUNTER, instructions

LOSSES = GUARDS / "losses"
# The flags of each build of a file that has several, or that is only compiled.
VARIANTS = {
    "inlined_at_link.c": ["-flto=full", "-flto=thin"],
    "wide_window.c": [f"-DWINDOW={it}" for it in (8, 16, 32, 64, 256)],
}


def rows(settings: Settings) -> Iterator[Row]:
    for source in sources(LOSSES):
        text = source.read_text()
        needed = " ".join(re.findall(r"^// Flags: (.*)", text, re.MULTILINE))
        program = Program(source.stem, source, units=[[], *[["-DLIBRARY"]] * ("LIBRARY" in text)])
        for variant in VARIANTS.get(source.name, [""]):
            if settings.wants(label := f"{source.name} {variant}".strip()):
                progress(f"measuring {label}")
                build = with_flags(USUAL_BUILD, *needed.split(), *variant.split())
                measure = run_row if "main(" in text else compile_row
                yield measure(label, program, build, settings.runs)


def run_row(label: str, program: Program, build: Build, runs: int) -> Row:
    sides = contenders(program, build)
    timed = race(sides, runs, lambda outcome: outcome.seconds)
    counted = race(sides, 1, instructions, *COUNTER)
    cells = {
        "Instructions": f"{1 / counted.speedup(OURS):.3f}",
        "Time": f"{1 / timed.speedup(OURS):.2f}",
    }
    output = "identical" if timed.is_identical else "DIFFERS"
    return Row("With the plugin, over the plain build", label, cells | {"Output": output})


def compile_row(label: str, program: Program, build: Build, runs: int) -> Row:
    def seconds(plugin: bool) -> float:
        with TemporaryDirectory() as directory:
            start = time.perf_counter()
            replace(build, plugin=plugin).objects(program, Path(directory))
            return time.perf_counter() - start

    plain, ours = map(
        min, zip(*((seconds(False), seconds(True)) for _ in range(runs)), strict=True)
    )
    return Row("Compile time", label, {PLAIN: milliseconds(plain), OURS: milliseconds(ours)})
