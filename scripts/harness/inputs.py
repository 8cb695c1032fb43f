"""Modules to measure and check: whole programs, shapes, and what passes make of them."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from . import shapes
from .build import Build, Program
from .cache import cached, plugin_inputs, version
from .toolchain import WORKLOADS, llvm_tool, opt, run

# All give IR that has not been optimised. The last two have what an optimising build's first
# passes see: lifetime markers and metadata.
FLAVOURS = {
    "O0": ("-O0", "-Xclang", "-disable-O0-optnone"),
    "O2": ("-O2", "-Xclang", "-disable-llvm-passes"),
    "O2-g": ("-O2", "-g", "-Xclang", "-disable-llvm-passes"),
}

STRING_OR_SYMBOL = re.compile(r'("[^"]*")|@(?!llvm\.)')


def bitcode(program: Program, flavour: str) -> Path:
    """The whole program as one module."""
    build = Build([*FLAVOURS[flavour], "-emit-llvm"])

    def make(output: Path) -> None:
        with TemporaryDirectory() as directory:
            run(llvm_tool("llvm-link"), *build.objects(program, Path(directory)), "-o", output)

    inputs = [*program.inputs(), *build.flags, version(llvm_tool("clang"))]
    return cached(f"{program.name}-{flavour}.bc", inputs, make)


def front_end(program: Program, *, debug_info: bool) -> Path:
    """The whole program as the first pass of an optimising build sees it."""
    return bitcode(program, "O2-g" if debug_info else "O2")


def pointer_chain(levels: int) -> Path:
    """Each alloca holds the address of the one before, and the first is read through them all."""
    lines = ["define ptr @chain(ptr %p0) {"]
    lines += (f"%p{i + 1} = alloca ptr store ptr %p{i}, ptr %p{i + 1}" for i in range(levels))
    lines.append(f"%v{levels - 1} = load ptr, ptr %p{levels}")
    lines += (f"%v{i} = load ptr, ptr %v{i + 1}" for i in reversed(range(levels - 1)))
    text = "\n".join([*lines, "ret ptr %v0 }"])
    return cached(f"pointer-chain-{levels}.ll", [text], lambda output: output.write_text(text))


def shape_module(name: str, size: int) -> Path:
    text = shapes.generate(name, size)
    return cached(f"{name}-{size}.ll", [text], lambda output: output.write_text(text))


def prepared(module: Path, pipeline: str) -> Path:
    """A cached module after a pipeline. Its path stands for its contents.

    LLVM's verifier is left out, as it takes quadratic time on some of the shapes.
    """
    plugin = "ssa-" in pipeline
    command = [*opt(pipeline, module, plugin=plugin), "-disable-verify"]
    inputs = [str(module.resolve()), pipeline, version(llvm_tool("opt"))]
    inputs += plugin_inputs() if plugin else []
    return cached(f"{module.stem}-prepared.bc", inputs, lambda output: run(*command, "-o", output))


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


def rust_features(*flags: str) -> str:
    """The IR of a Rust program that uses much of the language, and panics."""
    own = (
        "--edition=2021",
        "-Copt-level=2",
        "-Cprefer-dynamic",
        "-Ccodegen-units=1",
        "--emit=llvm-ir",
    )
    return run("rustc", *own, *flags, "-o-", WORKLOADS / "hunt/features.rs")
