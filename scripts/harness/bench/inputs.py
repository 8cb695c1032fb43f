"""The modules that suites measure."""

from pathlib import Path

from .. import shapes
from ..cache import cached
from ..programs import LUA, SQLITE, ZSTD
from ..toolchain import llvm_tool, opt, run

REAL_PROGRAMS = (SQLITE, LUA, ZSTD)

# Growth is the time at the large size over the time at the small one.
SMALL, LARGE = 1000, 4000


def shape_module(name: str, size: int) -> Path:
    text = shapes.generate(name, size)
    return cached(f"{name}-{size}.ll", [text], lambda output: output.write_text(text))


def prepared(module: Path, pipeline: str) -> Path:
    """A cached module after a pipeline of LLVM's own passes. Its path stands for its contents."""
    command = opt(pipeline, module, plugin=False)
    return cached(
        f"{module.stem}-prepared.bc",
        [str(module.resolve()), pipeline, run(llvm_tool("opt"), "--version")],
        lambda output: run(*command, "-o", output),
    )
