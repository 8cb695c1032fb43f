"""Real programs in C and C++, beside their plain builds."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ..build import Build, Program, support
from ..programs import APRILTAG, CALCULATOR, LIBAEC, REAL_PROGRAMS
from ..toolchain import PLUGIN, WORKLOADS, progress
from .kernels import CPU, contenders
from .settings import Settings
from .table import Row
from .whole import change, code_size, gains

# As distributions build, and as those do who want speed.
BUILDS = {"-O2": Build(["-O2"]), f"-O3 {CPU}": Build(["-O3", f"-march={CPU}"])}
TRACED = "-ssa-before-vectorize=ssa-range-fold<checks>,ssa-guard<trace>,ssa-reuse"


def program_rows(settings: Settings) -> Iterator[Row]:
    general = [(program, "-O2") for program in (*REAL_PROGRAMS, CALCULATOR)]
    for program, flags in general + [(it, flags) for it in (APRILTAG, LIBAEC) for flags in BUILDS]:
        if settings.wants(label := f"{program.name} {flags}"):
            progress(f"measuring {label}")
            sides = contenders(program, BUILDS[flags])
            code = change({name: code_size(it.path) for name, it in sides.items()})
            cells = gains(sides, settings.runs) | {"Code": code}
            cells |= compile_time(program, BUILDS[flags])
            yield Row("Real programs, with the plugin", label, cells)
            yield Row("Their guards", label, traced(program, BUILDS[flags]))


def traced(program: Program, build: Build) -> dict[str, str]:
    flags = [*build.flags, "-fsave-optimization-record", "-foptimization-record-passes=ssa-guard"]
    flags += [f"-fplugin={PLUGIN}", "-mllvm", TRACED]
    tracer = support(WORKLOADS / "guard_trace.c", "guard_trace.o", "-O2", "-c")
    build = replace(build, flags=flags, plugin=True, linked=[tracer])
    with TemporaryDirectory() as name:
        directory = Path(name)
        objects = build.objects(program, directory)
        records = "".join(it.read_text() for it in directory.glob("*.yaml"))
        log = build.link(program, objects, directory / "a").run().checked().log
    guards = [(int(a), int(b)) for a, b in re.findall(r"^guard (\d+) of (\d+)$", log, re.MULTILINE)]
    passed, entered = (sum(guard[index] for guard in guards) for index in range(2))
    return {
        "Guards": str(len(re.findall(r"^Name: +Guarded$", records, re.MULTILINE))),
        "That run": str(len(guards)),
        "Always pass": str(sum(a == b for a, b in guards)),
        "Never pass": str(sum(a == 0 for a, _ in guards)),
        "Entries": f"{entered:,}",
        "That pass": f"{passed / entered:.0%}" if entered else "",
    }


def compile_time(program: Program, build: Build) -> dict[str, str]:
    """The share of our passes in one compile is steadier than the difference between two."""
    # Only the totals are needed, and they count events of any length.
    flags = [*build.flags, "-ftime-trace", "-ftime-trace-granularity=1000000"]
    times: Counter[str] = Counter()
    with TemporaryDirectory() as directory:
        replace(build, flags=flags, plugin=True).objects(program, Path(directory))
        for trace in Path(directory).glob("*.json"):
            times.update(totals(trace))
    ours = sum(it for name, it in times.items() if name.startswith("ssa-"))
    if not ours:
        raise ValueError("the trace names no pass of the plugin")
    guarding, rest = times["ssa-guard"] + times["ssa-range-fold"], times["ExecuteCompiler"] - ours
    return {
        "Compile time, guarding": f"{guarding / rest:+.1%}",
        "All passes": f"{ours / rest:+.1%}",
    }


def totals(trace: Path) -> dict[str, int]:
    """The microseconds that a -ftime-trace file gives to each kind of event."""
    events = json.loads(trace.read_text())["traceEvents"]
    return {
        event["name"].removeprefix("Total "): event["dur"]
        for event in events
        if event["name"].startswith("Total ")
    }
