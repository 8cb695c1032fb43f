"""The modules that suites measure."""

from pathlib import Path

from .. import shapes
from ..cache import cached
from ..programs import LUA, SQLITE, ZSTD

REAL_PROGRAMS = (SQLITE, LUA, ZSTD)

# Growth is the time at the large size over the time at the small one.
SMALL, LARGE = 1000, 4000


def shape_module(name: str, size: int) -> Path:
    text = shapes.generate(name, size)
    return cached(f"{name}-{size}.ll", [text], lambda output: output.write_text(text))
