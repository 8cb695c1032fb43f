"""The speed of each drop-in beside LLVM's pass, as the suites measure it, and a chart of it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ..programs import REAL_PROGRAMS
from ..toolchain import ROOT, progress, run
from . import demote, mem2reg, phis, structurize
from .figures import PASS_TIME
from .settings import Settings
from .table import Row

CHART = ROOT / "docs/speed.svg"
STYLE = Path(__file__).with_name("chart.gnuplot")

# Our pass, what it is set beside, and the suite that times the two.
RACES = (
    (mem2reg.OURS, mem2reg.PEER, mem2reg.rows),
    (demote.OURS, demote.PEER, demote.rows),
    (phis.SIMPLIFY, phis.PEER, phis.rows),
    (structurize.OURS, "LLVM's five passes", structurize.rows),
)

NAMES = {"sqlite": "SQLite", "lua": "Lua"}


def rows(settings: Settings) -> Iterator[Row]:
    labels = [label for it in REAL_PROGRAMS if settings.wants(label := f"{it.name} O0")]
    measured: dict[tuple[str, str], list[Row]] = {}
    for ours, peer, suite in RACES:
        for label in labels:
            # A suite measures each row when asked for it, so the later ones cost nothing.
            row = next(it for it in suite(replace(settings, only=[label])) if it.table == PASS_TIME)
            measured.setdefault((ours, peer), []).append(row)
            yield replace(row, table=f"{PASS_TIME} of `{ours}`")
    if measured:
        CHART.write_text(draw(measured))
        progress(f"wrote {CHART}")


def draw(measured: Mapping[tuple[str, str], Sequence[Row]]) -> str:
    """An SVG of the ratios just as the rows print them, with a group of bars for each pass."""
    programs = [row.label.split()[0] for row in next(iter(measured.values()))]
    lines = [" ".join(["Pass", *(NAMES.get(name, name) for name in programs)])]
    for (ours, peer), group in measured.items():
        ratios = (row.cells["Ratio"].removesuffix("x") for row in group)
        lines.append(" ".join([rf'"{ours}\nbeside {peer}"', *ratios]))
    script = ["$ratios << END", *lines, "END", STYLE.read_text()]
    return run("gnuplot", "--default-settings", stdin="\n".join(script))
