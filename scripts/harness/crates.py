"""Pinned Rust crates and their drivers, as rustc's front end gives them."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from .build import Program
from .cache import cached, version
from .toolchain import WORKLOADS, llvm_tool, run

PACKAGE = WORKLOADS / "aggregates/crates"


@dataclass(frozen=True)
class Crate:
    name: str

    def module(self, *, debug_info: bool) -> Path:
        """The crate alone, without those that it depends on."""
        return modules(debug_info) / f"{self.name.replace('-', '_')}.bc"

    def whole(self) -> Path:
        """All that its driver reaches, as one module. It is linked with `rust_library()`."""
        folder = modules(False)
        libraries = sorted(set(folder.glob("*.bc")) - set(folder.glob("*_driver.bc")))
        driver = folder / f"{self.name.replace('-', '_')}_driver.bc"

        def make(output: Path) -> None:
            run(llvm_tool("llvm-link"), driver, *libraries, "-o", output)
            prune = "-passes=internalize,globaldce", "-internalize-public-api-list=main"
            run(llvm_tool("opt"), *prune, output, "-o", output)

        return cached(f"{self.name}-whole.bc", [str(driver)], make)

    def program(self) -> Program:
        # rustc and clang spell the same triple differently.
        return Program(self.name, self.whole(), flags=["-Wno-override-module"])


CRATES = (Crate("regex-automata"), Crate("miniz_oxide"))


def modules(debug_info: bool) -> Path:
    """A folder with a module for each crate of the package."""
    flags = ["--emit=llvm-bc", "-Cno-prepopulate-passes", "-Cprefer-dynamic", *["-g"] * debug_info]
    # Cargo also wants machine code, which this makes quick.
    flags.append("-Cllvm-args=-opt-bisect-limit=0 -Cllvm-args=-opt-bisect-verbose=false")

    def make(folder: Path) -> None:
        with TemporaryDirectory() as target:
            cargo = "env", f"RUSTFLAGS={' '.join(flags)}", "cargo", "build", "--release", "--locked"
            run(*cargo, "-q", f"--manifest-path={PACKAGE / 'Cargo.toml'}", f"--target-dir={target}")
            folder.mkdir(exist_ok=True)
            for module in Path(target).glob("release/deps/*.bc"):
                shutil.move(module, folder / f"{module.stem.rpartition('-')[0]}.bc")

    sources = [*sorted(PACKAGE.glob("*.*")), *sorted(WORKLOADS.glob("crates/src/**/*.rs"))]
    inputs = [version("rustc"), *flags, *(source.read_text() for source in sources)]
    return cached("crates" + "-g" * debug_info, inputs, make)


def rust_library() -> list[str]:
    directory = Path(run("rustc", "--print=target-libdir").strip())
    return [*map(str, directory.glob("libstd-*.so")), f"-Wl,-rpath,{directory}"]
