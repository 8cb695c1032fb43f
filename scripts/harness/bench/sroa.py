"""`ssa-sroa` beside LLVM's `sroa`.

A label ends in module, coverage, workload or shape, so that `--only` can pick one kind of row.
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from .. import aggregate_shapes
from ..build import Build, Program
from ..crates import CRATES, rust_library
from ..inputs import front_end, prepared
from ..measure import counts, race
from ..programs import CONTAINERS, LUA, REAL_PROGRAMS
from ..toolchain import WORKLOADS, llvm_tool, opt, progress, run, rustc_has_our_llvm
from . import kernels
from .figures import share, speed
from .settings import Settings
from .table import Row, milliseconds
from .whole import COUNTER, instructions

NAMES = OURS, PEER = "ssa-sroa", "sroa"
CLEAN_UP = "instcombine<no-verify-fixpoint>"

# Smaller than in other suites, as LLVM already takes seconds on record-updates.
SMALL, LARGE = 250, 1000

# The smaller programs, since each goes through the code generator four times.
COVERED = (LUA.name, CONTAINERS.name, "miniz_oxide")


def rows(settings: Settings) -> Iterator[Row]:
    crates = CRATES if rustc_has_our_llvm() else ()
    programs = (*REAL_PROGRAMS, CONTAINERS)
    modules: dict[str, Callable[..., Path]] = {it.name: partial(front_end, it) for it in programs}
    modules |= {it.name: it.module for it in crates}

    for name, debug_info, stage in product(modules, (False, True), ("raw", "inlined")):
        if settings.wants(label := f"{name} {stage}{' -g' * debug_info} module"):
            module = staged(modules[name](debug_info=debug_info), stage)
            progress(f"timing {label}")
            yield speed(label, NAMES, race(module, OURS, PEER, settings.runs))
            # Debug info does not change the code.
            if not debug_info:
                yield from leftovers(label, module)

    for name, tracking in product(COVERED, ("declared", "tracked")):
        if name in modules and settings.wants(label := f"{name} {tracking} coverage"):
            progress(f"measuring {label}")
            yield coverage(label, modules[name](debug_info=True), tracking == "tracked")

    for program in programs:
        if settings.wants(label := f"{program.name} workload"):
            yield executed(label, program, Build(["-O2"], plugin=True))
    for crate in crates:
        if settings.wants(label := f"{crate.name} workload"):
            build = Build(["-O2"], plugin=True, linked=rust_library())
            yield executed(label, crate.program(), build)

    for name, debug_info in product(aggregate_shapes.SHAPES, (False, True)):
        if settings.wants(label := f"{name}{' -g' * debug_info} shape"):
            yield from shape(label, name, debug_info, settings.runs)

    for source in sorted(WORKLOADS.glob("aggregates/*.c")):
        if settings.wants(source.name):
            yield allocas(source.name, front_end(Program(source.stem, source), debug_info=False))


def staged(module: Path, stage: str) -> Path:
    return prepared(module, "cgscc(inline)") if stage == "inlined" else module


def allocas(label: str, module: Path) -> Row:
    pipelines = {"At first": "no-op-function", OURS: OURS, PEER: PEER}
    cells = {name: f"{counts(module, it)['allocas']:,}" for name, it in pipelines.items()}
    return Row("Allocas left", label, cells)


def leftovers(label: str, module: Path) -> Iterator[Row]:
    yield allocas(label, module)
    ours, peer = (counts(module, f"{name},{CLEAN_UP}")["instructions"] for name in NAMES)
    yield share("Instructions after instcombine", label, NAMES, (ours, peer))


def coverage(label: str, module: Path, tracks_assignments: bool) -> Row:
    """The share of the bytes of code in a variable's scope at which it has a location."""
    cells = {}
    for name in NAMES:
        with TemporaryDirectory() as directory:
            after, code = Path(directory, "after.bc"), Path(directory, "after.o")
            pipeline = "declare-to-assign," * tracks_assignments + f"function({name})"
            run(*opt(pipeline, module), "-o", after)
            run(llvm_tool("llc"), "-O1", "-filetype=obj", after, "-o", code)
            found = json.loads(run(llvm_tool("llvm-dwarfdump"), "--statistics", code))
        scope = "sum_all_variables(#bytes in parent scope"
        covered = found[f"{scope} covered by DW_AT_location)"] / found[f"{scope})"]
        cells[f"{name} bytes"] = f"{covered:.1%}"
        cells[f"{name} variables"] = f"{found['#source variables with location']:,}"
    return Row("Location coverage", label, cells)


def executed(label: str, program: Program, build: Build) -> Row:
    progress(f"counting {label}")
    sides = {
        side: replace(build, environment=[f"SSA_START={start}"]).executable(program)
        for side, start in ((kernels.PLAIN, ""), (kernels.OURS, OURS))
    }
    counted = kernels.race(sides, 1, instructions, *COUNTER)
    without, with_ours = counted.costs.values()
    cells = {"Empty SSA_START": f"{without:,}", OURS: f"{with_ours:,}"}
    cells["Change"] = f"{with_ours / without - 1:+.2%}"
    cells["Output"] = "identical" if counted.is_identical else "DIFFERS"
    return Row("Instructions executed at -O2", label, cells)


def shape(label: str, name: str, debug_info: bool, runs: int) -> Iterator[Row]:
    progress(f"timing {label}")
    programs = (aggregate_shapes.program(name, size) for size in (SMALL, LARGE))
    modules = [front_end(it, debug_info=debug_info) for it in programs]
    small, large = (race(it, OURS, PEER, runs) for it in modules)
    cells = {}
    for side, first, second in zip(NAMES, small, large, strict=True):
        cells[f"{side} N={SMALL}"] = milliseconds(first.seconds)
        cells[f"{side} N={LARGE}"] = milliseconds(second.seconds)
        cells[f"{side} growth"] = f"{second.seconds / first.seconds:.1f}x"
    yield Row("Time on shapes", label, cells)
    if not debug_info:
        yield allocas(label, modules[0])
