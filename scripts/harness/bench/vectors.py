"""`ssa-scalarize-phis` on workloads/vector-phis, beside ideal forms and LLVM's `scalarizer`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..build import Program, support
from ..cache import cached
from ..measure import race, take_turns
from ..toolchain import WORKLOADS, llvm_tool, opt, progress, run
from . import kernels
from .figures import LARGE, SMALL, growth, speed
from .kernels import CPU, IDEAL, OURS, PLAIN
from .settings import Settings
from .table import Row

CASES = WORKLOADS / "vector-phis"

SPLIT, SPLIT_ALL, PEER = "ssa-scalarize-phis", "ssa-scalarize-phis<all>", "scalarizer"

TIMED = ("round_trip.c", "float3.c", "mask.ll", "keep_whole.c")
COUNTED = ("dead_lanes.c", "diamond.c", "one_lane.ll")

TARGETS = {
    "x86-64": ("--target=x86_64-linux-gnu", f"-march={CPU}"),
    "AArch64": ("--target=aarch64-linux-gnu",),
    "AMDGPU": ("--target=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-nogpulib"),
}

QUIET = "-Wno-override-module"
INSTRUCTION = re.compile(r"^\t[a-z]", re.MULTILINE)


def rows(settings: Settings) -> Iterator[Row]:
    for name in TIMED:
        if settings.wants(name):
            yield timed(CASES / name, settings.runs)
    for name in COUNTED:
        for target in TARGETS:
            if settings.wants(label := f"{name} {target}"):
                yield counted(label, CASES / name, target)
    if settings.wants(label := "long-web"):
        progress(f"timing {label}")
        small, large = long_web(SMALL), long_web(LARGE)
        yield speed(label, (SPLIT_ALL, PEER), race(small, SPLIT_ALL, PEER, settings.runs))
        costs = take_turns(opt(SPLIT_ALL, small), opt(SPLIT_ALL, large), settings.runs)
        yield growth(SPLIT_ALL, label, *costs)


def ideal_form(source: Path) -> Program | None:
    twin = source.with_suffix(".after.ll")
    if twin.exists():
        return kernels.kernel(twin, QUIET)
    return kernels.kernel(source, "-DAFTER") if "AFTER" in source.read_text() else None


def timed(source: Path, runs: int) -> Row:
    build = kernels.optimizing(3)
    driver = support(CASES / "drivers" / f"{source.stem}.c", "driver.o", *build.flags, "-c")
    build = replace(build, linked=[driver])
    sides = kernels.contenders(kernels.kernel(source, QUIET), build, ideal_form(source))
    progress(f"timing {source.name}")
    result = kernels.race(sides, runs)
    plain = f"{result.costs[PLAIN] * 1e9:,.0f} ns"
    return Row("Loops, at -O3", source.name, result.cells(plain, OURS, IDEAL))


def counted(label: str, source: Path, target: str) -> Row:
    def optimized(program: Program) -> str:
        assert isinstance(program.source, Path)
        flags = "-O3", QUIET, *TARGETS[target], *program.flags, "-S", "-emit-llvm"
        return run(llvm_tool("clang"), *flags, program.source, "-o-")

    def instructions(module: str, pipeline: str = "verify") -> int:
        module = run(*opt(pipeline, Path("-")), *cpu, "-S", stdin=module)
        return len(INSTRUCTION.findall(run(llvm_tool("llc"), "-O3", *cpu, stdin=module)))

    progress(f"counting {label}")
    # clang gives no target-cpu to the functions of a .ll file.
    cpu = [it.replace("-march", "-mcpu") for it in TARGETS[target] if re.match("-march|-mcpu", it)]
    module = optimized(kernels.kernel(source))
    counts = {PLAIN: instructions(module)} | {it: instructions(module, it) for it in (SPLIT, PEER)}
    if ideal := ideal_form(source):
        counts[IDEAL] = instructions(optimized(ideal))
    cells = {name: str(counts.get(name, "")) for name in (PLAIN, SPLIT, PEER, IDEAL)}
    return Row("Instructions from llc", label, cells)


def long_web(size: int) -> Path:
    """A chain of triangles, whose phis and additions are all one web."""
    vector = "<4 x i32>"
    steps = (
        f"""\
  br i1 %condition, label %side{step}, label %join{step + 1}
side{step}:
  %sum{step} = add {vector} %v{step}, %v0
  br label %join{step + 1}
join{step + 1}:
  %v{step + 1} = phi {vector} [ %v{step}, %join{step} ], [ %sum{step}, %side{step} ]
"""
        for step in range(size)
    )
    head = f"define {vector} @web({vector} %v0, i1 %condition) {{\njoin0:\n"
    text = f"{head}{''.join(steps)}  ret {vector} %v{size}\n}}\n"
    return cached("long-web.ll", [text], lambda path: path.write_text(text))
