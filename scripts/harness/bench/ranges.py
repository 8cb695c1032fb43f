"""The size of e-SSA and SSI, and the range analysis beside `sccp` and `correlated-propagation`."""

import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from ..inputs import bitcode, copies, prepared
from ..measure import counts, race, run_opt
from ..programs import CHECKED, REAL_PROGRAMS, SQLITE
from ..shapes import FAMILIES
from ..toolchain import opt, progress, run
from .figures import PASS_TIME, costs_in_ssa_form, growth
from .settings import Settings
from .table import Row, milliseconds, with_ratio

ESSA, SSI, FOLD, SUMMARY = "ssa-essa", "ssa-ssi", "ssa-range-fold", "print<ssa-ranges;summary>"
LEAN = f"{ESSA}<lean>"
FORM_AND_RANGES = f"{ESSA},{SUMMARY}"
SCCP, CVP, OPTIMIZER = "sccp", "correlated-propagation", "default<O2>"

MILLION = 1_000_000

# The peers delete dead blocks and propagate constants, and ours leaves both to later passes. So
# all are followed by the same clean-up, whose own share is subtracted.
CLEAN_UP = f"function({','.join(['instsimplify,simplifycfg,adce'] * 3)})"
# `instsimplify` takes apart the pairs that the second peer leaves in place of overflow intrinsics.
FOLDERS = {
    SCCP: f"function({SCCP})",
    CVP: f"function({CVP})",
    "Both": f"function({SCCP},{CVP})",
    FOLD: f"function({FOLD})",
    "All three": f"function({SCCP},{CVP},instsimplify,{FOLD})",
    "constraint-elimination": "function(constraint-elimination)",
}
MODULE_FOLDERS = {
    "ipsccp": "ipsccp",
    f"With {CVP}": f"ipsccp,function({CVP})",
    FOLD: FOLD,
    "All three": f"ipsccp,function({CVP},instsimplify),{FOLD}",
}

COMPARE = re.compile(rb"= icmp (samesign )?\w+ i\d+ ")
OVERFLOW_CALL = re.compile(rb"  (%\S+) = .*call .*@llvm\.\w+\.with\.overflow\.i")
OVERFLOW_FLAG = re.compile(rb"= extractvalue \{ i\d+, i1 \} (%\S+), 1\b")
BITS = re.compile(r": (\d+) of (\d+) bits needed$", re.MULTILINE)


def rows(settings: Settings) -> Iterator[Row]:
    for flavour, program in product(("O0", "O2-g"), REAL_PROGRAMS):
        if settings.wants(label := f"{program.name} {flavour}"):
            progress(f"counting sigmas of {label}")
            yield size(label, prepared(bitcode(program, flavour), "mem2reg"))

    for program in (*REAL_PROGRAMS, CHECKED):
        if settings.wants(label := f"{program.name} O0"):
            module = prepared(bitcode(program, "O0"), "mem2reg")
            progress(f"counting bits and folds of {label}")
            yield bits(label, module)
            yield removed("Checks removed by function passes", label, module, FOLDERS)
            yield removed("Checks removed by module passes", label, module, MODULE_FOLDERS)
        if settings.wants(label := f"{program.name} O2-g"):
            yield findings(label, prepared(bitcode(program, "O2-g"), OPTIMIZER))

    if settings.wants("million"):
        yield speed(settings.runs)

    for shape in filter(settings.wants, FAMILIES):
        costs = costs_in_ssa_form(FORM_AND_RANGES, shape, settings.runs)
        yield growth("form and ranges", shape, *costs)


def instructions(module: Path, pipeline: str = "no-op-function") -> int:
    return counts(module, pipeline)["instructions"]


def size(label: str, module: Path) -> Row:
    before = instructions(module)
    added = {name: instructions(module, name) - before for name in (ESSA, LEAN, SSI)}
    cells = {
        "Instructions": f"{before:,}",
        **{name: f"{count:,} ({count / before:.1%})" for name, count in added.items()},
    }
    return Row("Instructions added", label, cells)


def bits(label: str, module: Path) -> Row:
    """On the module without sigmas, which would count a value again for each of its names."""
    cells = {}
    for scope, pipeline in (("function", f"function({SUMMARY})"), ("module", SUMMARY)):
        report, _ = run_opt(opt(pipeline, module))
        found = BITS.findall(report)
        needed, declared = (sum(map(int, column)) for column in zip(*found, strict=True))
        cells["Bits"] = f"{declared:,}"
        cells[f"Saved, as a {scope} pass"] = f"{declared - needed:,} ({1 - needed / declared:.1%})"
    return Row("Bits saved", label, cells)


def checks(module: Path, pipeline: str) -> int:
    """The integer compares and overflow checks that a module pipeline leaves.

    An overflow check is a read of an intrinsic's flag: `sccp` folds the read and keeps the call,
    while `correlated-propagation` replaces the call and keeps the read.
    """
    count = 0
    calls: set[bytes] = set()
    with TemporaryDirectory() as directory:
        text = Path(directory, "module.ll")
        run(*opt(pipeline, module), "-S", "-o", text)
        with text.open("rb") as lines:
            for line in lines:
                if line.startswith(b"define "):
                    calls.clear()
                elif call := OVERFLOW_CALL.match(line):
                    calls.add(call[1])
                elif flag := OVERFLOW_FLAG.search(line):
                    count += flag[1] in calls
                elif COMPARE.search(line):
                    count += 1
    return count


def removed(table: str, label: str, module: Path, pipelines: dict[str, str]) -> Row:
    before = checks(module, CLEAN_UP)
    cells = {
        name: f"{before - checks(module, f'{pipeline},{CLEAN_UP}'):,}"
        for name, pipeline in pipelines.items()
    }
    return Row(table, label, {"Checks": f"{before:,}"} | cells)


def findings(label: str, module: Path) -> Row:
    cells = {"Checks": f"{checks(module, 'no-op-module'):,}"}
    for scope, pipeline in (("function", f"function({FOLD})"), ("module", FOLD)):
        report, _ = run_opt([*opt(pipeline, module), f"-pass-remarks={FOLD}"])
        folds = sum(line.startswith("remark: ") for line in report.splitlines())
        cells[f"Folds, as a {scope} pass"] = f"{folds:,}"
    return Row(f"Still folded after `{OPTIMIZER}`", label, cells)


def speed(runs: int) -> Row:
    sqlite = prepared(bitcode(SQLITE, "O0"), "mem2reg")
    count = MILLION // instructions(sqlite) + 1
    module = copies(sqlite, count)
    progress("timing a million instructions")
    ours, peer = race(module, f"function({FORM_AND_RANGES})", SCCP, runs)
    cells = {
        "Instructions": f"{instructions(module):,}",
        "Form and ranges": milliseconds(ours.seconds),
        SCCP: milliseconds(peer.seconds),
    }
    return with_ratio(PASS_TIME, f"sqlite O0, {count} times", cells, ours.seconds / peer.seconds)
