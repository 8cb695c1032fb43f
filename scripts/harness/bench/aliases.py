"""What `ssa-aa` adds to the answers of `basic-aa`, and what the graph behind it costs."""

import re
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from ..inputs import bitcode, copies, prepared
from ..measure import STACK_TRAFFIC, cost, least, run_opt, take_turns
from ..programs import REAL_PROGRAMS, SQLITE
from ..toolchain import llvm_tool, opt, progress, run
from .settings import Settings
from .table import Row, megabytes, milliseconds, with_ratio

REQUIRE = "require<ssa-dsg>"
ALONE, WITH_OURS = "basic-aa", "basic-aa,ssa-aa"
OPTIMIZERS = "gvn,dse,loop-mssa(licm)"

COPIES = 10

ANSWERS = re.compile(r"^ *(\d+) (.+?) (?:responses|Queries Performed)", re.MULTILINE)


def rows(settings: Settings) -> Iterator[Row]:
    for program in REAL_PROGRAMS:
        if settings.wants(label := f"{program.name} O0"):
            module = prepared(bitcode(program, "O0"), "mem2reg")
            progress(f"counting answers on {label}")
            yield from answers(label, module)
            yield removed(label, module)

    if settings.wants("sqlite cost"):
        yield from costs(prepared(bitcode(SQLITE, "O0"), "mem2reg"), settings.runs)
    if settings.wants("sqlite growth"):
        yield growth(prepared(bitcode(SQLITE, "O0"), "mem2reg"), settings.runs)


def with_analyses(analyses: str, passes: str, module: Path) -> list[str | Path]:
    prefix = f"{REQUIRE}," if analyses == WITH_OURS else ""
    return [*opt(f"{prefix}function({passes})", module), f"-aa-pipeline={analyses}"]


def answers(label: str, module: Path) -> Iterator[Row]:
    def evaluate(analyses: str) -> dict[str, int]:
        report, _ = run_opt(with_analyses(analyses, "aa-eval", module))
        return {kind: int(count) for count, kind in ANSWERS.findall(report)}

    alone, ours = evaluate(ALONE), evaluate(WITH_OURS)

    def cells(total: str, kind: str) -> dict[str, str]:
        return {
            "Queries": f"{alone[total]:,}",
            ALONE: f"{alone[kind]:,}",
            "With ssa-aa": f"{ours[kind]:,}",
            "Fewer": f"{1 - ours[kind] / alone[kind]:.1%}",
        }

    yield Row("May-alias answers", label, cells("Total Alias", "may alias"))
    yield Row("Mod-and-ref answers", label, cells("Total ModRef", "mod & ref"))


def accesses(analyses: str, passes: str, module: Path) -> Counter[bytes]:
    with TemporaryDirectory() as directory:
        text = Path(directory, "module.ll")
        run(*with_analyses(analyses, passes, module), "-S", "-o", text)
        with text.open("rb") as lines:
            return Counter(match[1] for match in map(STACK_TRAFFIC.match, lines) if match)


def removed(label: str, module: Path) -> Row:
    before = accesses(ALONE, "no-op-function", module)
    alone, ours = (accesses(analyses, OPTIMIZERS, module) for analyses in (ALONE, WITH_OURS))
    cells = {}
    for name, kind in (("Loads", b"load"), ("Stores", b"store")):
        cells[name] = f"{before[kind]:,}"
        cells[f"{name}, {ALONE}"] = f"{before[kind] - alone[kind]:,}"
        cells[f"{name}, with ssa-aa"] = f"{before[kind] - ours[kind]:,}"
    return Row("Removed by `gvn`, `dse` and `licm`", label, cells)


def compile_seconds() -> float:
    assert SQLITE.library
    (source,) = SQLITE.library.sources()
    with TemporaryDirectory() as directory:
        start = time.perf_counter()
        run(llvm_tool("clang"), "-O2", "-c", source, "-o", Path(directory, "sqlite.o"))
        return time.perf_counter() - start


def costs(module: Path, runs: int) -> Iterator[Row]:
    progress("timing the graph of sqlite, and clang")
    ours = least([cost(opt(REQUIRE, module)) for _ in range(runs)])
    # Once is enough for so long a process.
    clang = compile_seconds()
    cells = {
        REQUIRE: milliseconds(ours.seconds),
        "clang -O2": milliseconds(clang),
        "Share": f"{ours.seconds / clang:.1%}",
    }
    yield Row("Analysis time", "sqlite O0", cells)

    _, idle = run_opt(opt("no-op-module", module))
    extra = ours.peak_bytes - idle
    cells = {
        "No pass": megabytes(idle),
        REQUIRE: megabytes(ours.peak_bytes),
        "Extra": megabytes(extra),
    }
    yield Row("Peak memory of opt", "sqlite O0", cells)


def growth(module: Path, runs: int) -> Row:
    # Not SQLite alone: the copies rename library functions too, which makes them unknown.
    small = copies(module, 1)
    large = copies(module, COPIES)
    progress(f"timing the graph of {COPIES} copies of sqlite")
    turns = take_turns(opt(REQUIRE, small), opt(REQUIRE, large), min(runs, 3))
    once, many = (side.seconds for side in turns)
    cells = {"Once": milliseconds(once), f"{COPIES} times": milliseconds(many)}
    return with_ratio("Growth of the analysis time", "sqlite O0", cells, many / once)
