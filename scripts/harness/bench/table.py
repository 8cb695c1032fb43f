"""Rows of figures, and their Markdown."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """A line of the table called `table`. The keys of `cells` are its column headings."""

    table: str
    label: str
    cells: dict[str, str]

    def columns(self) -> dict[str, str]:
        return {"Input": self.label} | self.cells


def with_ratio(table: str, label: str, cells: dict[str, str], ratio: float) -> Row:
    return Row(table, label, cells | {"Ratio": f"{ratio:.2f}x"})


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.2f} ms"


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB"


def markdown(rows: Iterable[Row]) -> str:
    tables: defaultdict[str, list[Row]] = defaultdict(list)
    for row in rows:
        tables[row.table].append(row)
    return "\n".join(f"### {title}\n\n{grid(rows)}" for title, rows in tables.items())


def grid(rows: Sequence[Row]) -> str:
    heading = list(rows[0].columns())
    body = [list(row.columns().values()) for row in rows]
    widths = [max(map(len, column)) for column in zip(heading, *body, strict=True)]
    lines = [heading, ["-" * width for width in widths], *body]
    return "".join(f"| {' | '.join(map(str.ljust, line, widths))} |\n" for line in lines)
