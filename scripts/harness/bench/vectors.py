"""`ssa-scalarize-phis` on workloads/vector-phis, beside ideal forms and LLVM's `scalarizer`."""

import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from ..cache import cached
from ..programs import WORKLOADS
from ..toolchain import PLUGIN, Argument, llvm_tool, opt, progress, run
from . import kernels
from .figures import growth, speed
from .inputs import LARGE, SMALL
from .kernels import C_FLAGS, CPU, IDEAL, OURS, PLAIN
from .measure import Settings, race, take_turns
from .reuse import is_identical, judge, speedup
from .table import Row

CASES = WORKLOADS / "vector-phis"

SPLIT, SPLIT_ALL, PEER = "ssa-scalarize-phis", "ssa-scalarize-phis<all>", "scalarizer"

# The least speedup of each timed case. The last has no ideal form, and must only not be slower.
TIMED = {"round_trip.c": 1.8, "float3.c": 1.4, "mask.ll": 3, "keep_whole.c": None}
COUNTED = ("dead_lanes.c", "diamond.c", "one_lane.ll")

TARGETS = {
    "x86-64": ("--target=x86_64-linux-gnu", f"-march={CPU}"),
    "AArch64": ("--target=aarch64-linux-gnu",),
    "AMDGPU": ("--target=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-nogpulib"),
}

INSTRUCTION = re.compile(r"^\t[a-z]", re.MULTILINE)


def rows(settings: Settings) -> Iterator[Row]:
    for name, least in TIMED.items():
        if settings.wants(name):
            yield timed(CASES / name, least, settings.runs)
    for name in COUNTED:
        for target in TARGETS:
            if settings.wants(label := f"{name} {target}"):
                yield counted(label, CASES / name, target)
    if settings.wants(label := "long-web"):
        progress(f"timing {label}")
        small, large = long_web(SMALL), long_web(LARGE)
        yield speed(label, (SPLIT_ALL, PEER), race(small, SPLIT_ALL, PEER, settings.runs), 1)
        costs = take_turns(opt(SPLIT_ALL, small), opt(SPLIT_ALL, large), settings.runs)
        yield growth(SPLIT_ALL, label, *costs)


def clang(*arguments: Argument) -> str:
    return run(llvm_tool("clang"), "-O3", "-Wno-override-module", *arguments)


def ideal_form(source: Path) -> list[Argument]:
    """The arguments that make clang compile the ideal form, if there is one."""
    twin = source.with_suffix(".after.ll")
    if twin.exists():
        return [twin]
    return ["-DAFTER", source] if "AFTER" in source.read_text() else []


def timed(source: Path, least: float | None, runs: int) -> Row:
    forms: dict[str, list[Argument]] = {PLAIN: [source], OURS: [f"-fpass-plugin={PLUGIN}", source]}
    if ideal := ideal_form(source):
        forms[IDEAL] = ideal
    progress(f"timing {source.name}")
    with TemporaryDirectory() as directory:
        driver = Path(directory, "driver.o")
        clang(*C_FLAGS, "-c", CASES / "drivers" / f"{source.stem}.c", "-o", driver)
        builds = {name: Path(directory, name) for name in forms}
        for name, arguments in forms.items():
            clang(*C_FLAGS, *arguments, driver, "-o", builds[name])
        results = kernels.measure(builds, runs)
    cells = {PLAIN: f"{results[PLAIN].seconds * 1e9:,.0f} ns"}
    for name in (OURS, IDEAL):
        cells[name] = f"{speedup(results, name):.2f}x" if name in results else ""
    last, met = judge(speedup(results, OURS), is_identical(results), least)
    return Row("Loops, at -O3", source.name, cells | last, met)


def counted(label: str, source: Path, target: str) -> Row:
    def optimized(*arguments: Argument) -> str:
        return clang(*TARGETS[target], "-S", "-emit-llvm", *arguments, "-o-")

    def instructions(module: str, pipeline: str = "verify") -> int:
        module = run(*opt(pipeline, Path("-")), *cpu, "-S", stdin=module)
        return len(INSTRUCTION.findall(run(llvm_tool("llc"), "-O3", *cpu, stdin=module)))

    progress(f"counting {label}")
    # clang gives no target-cpu to the functions of a .ll file.
    cpu = [it.replace("-march", "-mcpu") for it in TARGETS[target] if re.match("-march|-mcpu", it)]
    module = optimized(source)
    counts = {PLAIN: instructions(module)} | {it: instructions(module, it) for it in (SPLIT, PEER)}
    if ideal := ideal_form(source):
        counts[IDEAL] = instructions(optimized(*ideal))
    bound = IDEAL if ideal else PEER
    cells = {name: str(counts.get(name, "")) for name in (PLAIN, SPLIT, PEER, IDEAL)}
    cells["Target"] = f"no more than {bound.lower()}"
    return Row("Instructions from llc", label, cells, counts[SPLIT] <= counts[bound])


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
