"""The report as one page of HTML, which has no script and loads nothing."""

from functools import lru_cache
from html import escape
from itertools import groupby
from pathlib import Path
from textwrap import dedent

from .loops import Loop
from .table import figures, short_place

MAX_SOURCE_LINES = 16

HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>libssa report</title>
<style>
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif }
body { max-width: 84rem; margin: 0 auto; padding: 1rem; overflow-wrap: anywhere }
h2 { font: 600 1.1rem ui-monospace, monospace; margin: 1.8rem 0 .4rem }
h3 { font-size: 1rem; margin: 0 }
section { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(24rem, 100%), 1fr));
  gap: 0 1.5rem; padding: .7rem 0; border-top: 1px solid #8885 }
p { margin: .3rem 0 }
pre { margin: 0; padding: .5rem; overflow-x: auto; background: #8881; tab-size: 4;
  align-self: start }
pre span { opacity: .55; user-select: none }
mark { background: #fa04; color: inherit }
.done b { color: #2a8a4a }
.missed b { color: #c47010 }
.warning b { color: #d64040 }
.help b { color: #3b7ddd }
</style>
<h1>libssa report</h1>
"""


def render(loops: list[Loop]) -> str:
    changed = sum(bool(loop.done) for loop in loops)
    order = ", hottest first" if any(loop.heat for loop in loops) else ""
    parts = [HEAD, f"<p>Loops: {len(loops)}{order}. Changed: {changed}.</p>\n"]
    for function, own in groupby(loops, lambda loop: loop.function):
        parts += [f"<h2>{escape(function)}</h2>\n", *map(section, own)]
    return "".join([*parts, "</html>\n"])


def section(loop: Loop) -> str:
    counts = " · ".join(f"{name}: {value}" for name, value in figures(loop).items() if value)
    lines = [f'<p class="{kind}"><b>{kind}:</b> {markup(text)}</p>' for kind, text in loop.lines()]
    heading = f"<h3>{escape(short_place(loop))}</h3>" + (f"<p>{counts}</p>" if counts else "")
    return f"<section><div>{heading}{''.join(lines)}</div>{source(loop)}</section>\n"


def markup(text: str) -> str:
    parts = escape(text).split("`")
    return "".join(f"<code>{part}</code>" if at % 2 else part for at, part in enumerate(parts))


@lru_cache(maxsize=16)
def source_lines(file: Path) -> list[str]:
    try:
        return file.read_text("utf-8-sig", "replace").split("\n") if file.is_file() else []
    except OSError:
        return []


def indentation(line: str) -> int:
    return len(line.expandtabs()) - len(line.expandtabs().lstrip())


def source(loop: Loop) -> str:
    """The loop's first line, and those after it that are indented further."""
    place, obstacle = loop.place, loop.obstacle
    lines = source_lines(Path(place.file))[place.line - 1 :][:MAX_SOURCE_LINES] if place else []
    if not place or not lines:
        return "<p>The source is not at hand.</p>"
    for count, line in enumerate(lines[1:], 1):
        if line.strip() not in ("", "{") and indentation(line) <= indentation(lines[0]):
            is_level = indentation(line) == indentation(lines[0])
            lines = lines[: count + (is_level and line.lstrip().startswith("}"))]
            break
    marked = obstacle.line if obstacle and loop.shares_file_with(obstacle) else None
    texts = enumerate(map(escape, dedent("\n".join(lines)).rstrip().split("\n")), place.line)
    rows = (
        f"<span>{number:5} </span> " + (f"<mark>{text}</mark>" if number == marked else text)
        for number, text in texts
    )
    return "<pre>" + "\n".join(rows) + "</pre>"
