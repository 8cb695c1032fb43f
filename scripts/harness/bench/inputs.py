"""The modules that suites measure."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from .. import shapes
from ..cache import cached
from ..programs import LUA, SQLITE, ZSTD
from ..toolchain import llvm_tool, opt, run

REAL_PROGRAMS = (SQLITE, LUA, ZSTD)

# Growth is the time at the large size over the time at the small one.
SMALL, LARGE = 1000, 4000

STRING_OR_SYMBOL = re.compile(r'("[^"]*")|@(?!llvm\.)')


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


def copies(module: Path, count: int) -> Path:
    """Copies of a cached module linked into one, each with a prefix on its symbols."""

    def write_copy(text: Path, copy: Path) -> None:
        def rename(match: re.Match[str]) -> str:
            return match[1] or f"@{copy.stem}."

        with text.open() as lines, copy.open("w") as output:
            output.writelines(STRING_OR_SYMBOL.sub(rename, line) for line in lines)

    def make(output: Path) -> None:
        with TemporaryDirectory() as directory:
            text = Path(directory, "module.ll")
            run(llvm_tool("llvm-dis"), module, "-o", text)
            parts = [Path(directory, f"copy{number}.ll") for number in range(count)]
            for part in parts:
                write_copy(text, part)
            run(llvm_tool("llvm-link"), *parts, "-o", output)

    return cached(f"{module.stem}-{count}-times.bc", [str(module.resolve())], make)
