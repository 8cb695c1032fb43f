"""`ssa-structurize` on whole C++ and Rust programs, which are run before and after it."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from ..build import Build, Program
from ..cache import cached
from ..crates import CRATES, rust_library
from ..inputs import bitcode, prepared, rust_features
from ..measure import counts
from ..programs import CALCULATOR, CONTAINERS
from ..toolchain import Failed, progress, rustc_has_our_llvm
from .settings import Settings
from .table import Row

OURS = "ssa-structurize<strict>,verify<ssa-structured>"
STAGES = {"mem2reg": "mem2reg", "-O2": "default<O2>"}


def rows(settings: Settings) -> Iterator[Row]:
    modules: dict[str, Callable[[], Path]] = {
        it.name: partial(bitcode, it, "O2") for it in (CALCULATOR, CONTAINERS)
    }
    if rustc_has_our_llvm():
        modules["panics"] = panics
        modules |= {it.name: it.whole for it in CRATES}
    for name, module in modules.items():
        for stage, pipeline in STAGES.items():
            if settings.wants(label := f"unwinding {name} {stage}"):
                progress(f"structuring and running {label}")
                yield row(label, prepared(module(), pipeline))


def panics() -> Path:
    text = rust_features("-Cno-prepopulate-passes")
    return cached("panics.ll", [text], lambda output: output.write_text(text))


def printed(module: Path) -> str:
    libraries = rust_library() if rustc_has_our_llvm() else []
    build = Build(["-O0", "-Wno-override-module"], linked=libraries)
    return build.outcome(Program(module.stem, module)).shown().text


def row(label: str, module: Path) -> Row:
    """It is an error if a function stays unstructured, or if the output changes."""
    structured = prepared(module, f"function({OURS}),verify")
    if printed(structured) != printed(module):
        raise Failed(f"{label} prints something else after ssa-structurize\n")
    before, after = (counts(it, "no-op-function")["instructions"] for it in (module, structured))
    cells = {
        "Instructions": f"{before:,}",
        "Added": f"{after - before:,}",
        "Share": f"{after / before - 1:.1%}",
    }
    return Row("C++ and Rust, with every function structured and the same output", label, cells)
