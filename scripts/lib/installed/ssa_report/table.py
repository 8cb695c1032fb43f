"""The report as text."""

from itertools import groupby
from pathlib import Path
from shutil import get_terminal_size
from textwrap import wrap

from .loops import Loop

# A file outside the current folder is shown by so many parts of its path.
PATH_PARTS = 3
LEAST_TEXT_WIDTH = 50


def short_place(loop: Loop) -> str:
    if not loop.place:
        return "(no line tables)"
    path, here = Path(loop.place.file), Path.cwd()
    path = path.relative_to(here) if path.is_relative_to(here) else Path(*path.parts[-PATH_PARTS:])
    return f"{path}:{loop.place.line}"


def figures(loop: Loop) -> dict[str, str]:
    """By heading."""
    counts = loop.counts
    is_asked = counts and counts.asked
    return {
        "Trips": f"{counts.trips:,}" if counts else "",
        "Fast": f"{counts.fast_trips / max(counts.trips, 1):.0%}" if counts and is_asked else "",
        "Guard passed": f"{counts.passed:,} of {counts.asked:,}" if counts and is_asked else "",
    }


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def render(loops: list[Loop]) -> str:
    if not loops:
        return ""
    rows = [{"Loop": "  " + printable(short_place(loop))} | figures(loop) for loop in loops]
    widths = {
        heading: max(len(heading), *(len(row[heading]) for row in rows))
        for heading in rows[0]
        if any(row[heading] for row in rows)
    }

    def cells(row: dict[str, str]) -> str:
        aligned = (f"{row[it]:{'<' if it == 'Loop' else '>'}{widths[it]}}" for it in widths)
        return "  ".join(aligned) + "  "

    lines = [cells({heading: heading for heading in widths})]
    indent = " " * len(lines[0])
    width = max(get_terminal_size((120, 0)).columns - len(indent), LEAST_TEXT_WIDTH)
    lines[0] += "Result"
    for function, own in groupby(zip(loops, rows, strict=True), lambda pair: pair[0].function):
        lines.append(printable(function))
        for loop, row in own:
            texts = [printable(f"{kind}: {text}") for kind, text in loop.lines()]
            wrapped = [
                line
                for text in texts
                for line in wrap(
                    text,
                    width,
                    subsequent_indent="  ",
                    break_long_words=False,
                    break_on_hyphens=False,
                )
            ]
            first, *others = wrapped or [""]
            lines += [cells(row) + first, *(indent + line for line in others)]
    return "".join(line.rstrip() + "\n" for line in lines)
