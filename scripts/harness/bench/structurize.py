"""`ssa-structurize` beside the five passes that LLVM needs for the same job."""

import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..cache import cached
from ..inputs import bitcode, prepared, shape_module
from ..measure import counts, pass_seconds, race, run_opt, totals
from ..programs import REAL_PROGRAMS
from ..shapes import FAMILIES
from ..toolchain import llvm_tool, opt, progress, run
from . import gpu, unwinding
from .figures import LARGE, SMALL, costs_in_ssa_form, growth, share, speed
from .settings import Settings
from .table import Row, megabytes, milliseconds, with_ratio

OURS, PEER = "ssa-structurize", "LLVM"
PEER_PASSES = "lower-switch,mergereturn,fix-irreducible,unify-loop-exits,structurizecfg"

# The pass refuses it, so there is nothing to measure.
REFUSED_SHAPE = "goto-interpreter"
# LLVM's passes do not take exceptions.
OURS_ALONE = "invokes"

# LLVM's passes take cubic time or worse on some shapes, so they get a small one, once, with limits.
PEER_SIZE = 250
MAX_SECONDS = 20
MAX_BYTES = 2_000_000_000


def rows(settings: Settings) -> Iterator[Row]:
    for program in REAL_PROGRAMS:
        if settings.wants(label := f"{program.name} O0"):
            module = prepared(bitcode(program, "O0"), "mem2reg")
            progress(f"counting and timing {label}")
            yield coverage(label, module)
            module = without_refused(module)
            yield from additions(label, module)
            yield speed(label, (OURS, PEER), race(module, OURS, PEER_PASSES, settings.runs))

    yield from unwinding.rows(settings)
    yield from gpu.rows(settings)

    for shape in filter(settings.wants, FAMILIES):
        if shape != REFUSED_SHAPE:
            yield growth(OURS, shape, *costs_in_ssa_form(OURS, shape, settings.runs))
            yield output_growth(shape)
            if shape != OURS_ALONE:
                yield from beside_peer(shape)


def structured(module: Path, pipeline: str) -> tuple[dict[str, bool], int]:
    """Whether each function is structured after a pipeline, and how many were refused."""
    command = opt(f"{pipeline},print<ssa-regions;json>", module)
    report, _ = run_opt([*command, f"-pass-remarks-missed={OURS}"])
    trees = (json.loads(line) for line in report.splitlines() if line.startswith("{"))
    verdicts = {tree["function"].removeprefix("@"): tree["structured"] for tree in trees}
    return verdicts, report.count("not structurized: ")


def coverage(label: str, module: Path) -> Row:
    before, _ = structured(module, "no-op-function")
    after, refused = structured(module, OURS)
    cells = {
        "Functions": f"{len(before):,}",
        "Before": f"{sum(before.values()):,}",
        "After": f"{sum(after.values()):,}",
        "Refused": f"{refused:,}",
    }
    return Row("Structured functions", label, cells)


def without_refused(module: Path) -> Path:
    """Neither side should be charged for these. `unify-loop-exits` crashes on Lua's."""
    verdicts, _ = structured(module, OURS)
    flags = [f"--func={name}" for name, is_structured in verdicts.items() if not is_structured]
    if not flags:
        return module
    return cached(
        f"{module.stem}-accepted.bc",
        [str(module.resolve()), *flags],
        lambda output: run(llvm_tool("llvm-extract"), "--delete", *flags, module, "-o", output),
    )


def additions(label: str, module: Path) -> Iterator[Row]:
    before, ours, peer = (counts(module, name) for name in ("no-op-function", OURS, PEER_PASSES))
    for kind in ("instructions", "phis"):
        added = ours[kind] - before[kind], peer[kind] - before[kind]
        yield share(f"{kind.capitalize()} added", label, (OURS, PEER), added)


def output_size(shape: str, size: int) -> int:
    """In bytes of bitcode, since a count of instructions would miss the inputs of wide phis."""
    module = prepared(shape_module(shape, size), "mem2reg")
    return len(subprocess.check_output([*opt(f"function({OURS}),strip", module), "-o", "-"]))


def output_growth(shape: str) -> Row:
    small, large = output_size(shape, SMALL), output_size(shape, LARGE)
    cells = {f"N={SMALL}": f"{small:,}", f"N={LARGE}": f"{large:,}"}
    return with_ratio("Growth of the output, in bytes of bitcode", shape, cells, large / small)


@dataclass(frozen=True)
class Attempt:
    """The cells of one run within the limits."""

    cost: str
    size: str


def attempt(module: Path, pipeline: str) -> Attempt:
    limits = "prlimit", f"--as={MAX_BYTES}", "--core=0", "timeout", str(MAX_SECONDS)
    command = opt(f"function({pipeline}),print<ssa-stats>", module)
    try:
        report, peak_bytes = run_opt([*limits, *command, "-time-passes"])
    except subprocess.CalledProcessError as error:
        if error.returncode == 124:
            return Attempt(f"over {MAX_SECONDS} s", "stopped")
        if "out of memory" in error.stderr or "bad_alloc" in error.stderr:
            return Attempt(f"over {megabytes(MAX_BYTES)}", "stopped")
        raise
    left = totals(report)
    return Attempt(
        f"{milliseconds(pass_seconds(report))}, {megabytes(peak_bytes)}",
        f"{left['instructions']:,} ({left['phis']:,})",
    )


def beside_peer(shape: str) -> Iterator[Row]:
    module = prepared(shape_module(shape, PEER_SIZE), "mem2reg")
    progress(f"running LLVM's passes on {shape}")
    before, ours, peer = (attempt(module, name) for name in ("no-op-function", OURS, PEER_PASSES))
    sizes = {"Before": before.size, OURS: ours.size, PEER: peer.size}
    yield Row(f"Instructions (and phis) at N={PEER_SIZE}", shape, sizes)
    yield Row(f"Time and peak memory at N={PEER_SIZE}", shape, {OURS: ours.cost, PEER: peer.cost})
