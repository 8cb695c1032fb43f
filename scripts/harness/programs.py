"""The real programs: where their sources come from, how they are built, and their workloads."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from .cache import cached
from .toolchain import ROOT, llvm_tool, run

WORKLOADS = ROOT / "workloads"
SOURCES = WORKLOADS / "sources"

# Both give IR that has not been optimised. The second has what an optimising build's first
# passes see: debug records, lifetime markers and metadata.
FLAVOURS = {
    "O0": ("-O0", "-Xclang", "-disable-O0-optnone"),
    "O2-g": ("-O2", "-g", "-Xclang", "-disable-llvm-passes"),
}


@cache
def crate_directory(crate: str) -> Path:
    """Where cargo has unpacked a crate, which it fetches if need be."""
    manifest = f"--manifest-path={SOURCES / 'Cargo.toml'}"
    metadata = json.loads(run("cargo", "metadata", "--locked", "--format-version=1", manifest))
    (package,) = (package for package in metadata["packages"] if package["name"] == crate)
    return Path(package["manifest_path"]).parent


@dataclass(frozen=True)
class Library:
    """C sources in a crate: `patterns` match them in `directory`, which also has the headers."""

    crate: str
    directory: str
    patterns: tuple[str, ...]
    flags: tuple[str, ...] = ()

    def root(self) -> Path:
        return crate_directory(self.crate) / self.directory

    def sources(self) -> list[Path]:
        return sorted(path for pattern in self.patterns for path in self.root().glob(pattern))


@dataclass(frozen=True)
class Program:
    """A driver from workloads/, the library that it drives, and the script that it reads."""

    name: str
    driver: str
    library: Library | None = None
    script: str | None = None

    def module(self, flavour: str) -> Path:
        """The whole program as one bitcode module."""

        def make(output: Path) -> None:
            with TemporaryDirectory() as directory:
                units = self._compile([*FLAVOURS[flavour], "-emit-llvm"], Path(directory))
                run(llvm_tool("llvm-link"), *units, "-o", output)

        return cached(f"{self.name}-{flavour}.bc", self._inputs(), make)

    def build(self, flags: Sequence[str], executable: Path) -> None:
        """Compile the sources with clang and link them."""
        with TemporaryDirectory() as directory:
            self.link(self._compile(flags, Path(directory)), executable)

    def executable(self, flags: Sequence[str], *further_inputs: str) -> Path:
        """A build that is made once for the same flags and `further_inputs`."""
        inputs = [*self._inputs(), *flags, *further_inputs]
        return cached(self.name, inputs, partial(self.build, flags))

    def link(self, objects: Sequence[Path], executable: Path) -> None:
        run(self._compiler(), *objects, "-lm", "-o", executable)

    def run_workload(self, executable: Path) -> str:
        return run(executable, stdin=self._script())

    def expected_output(self) -> str:
        """What the workload prints in a plain build, which no pass has touched."""
        plain = self.executable(["-O0"])
        return cached(
            f"{self.name}.out",
            [*self._inputs(), self._script()],
            lambda output: output.write_text(self.run_workload(plain)),
        ).read_text()

    def _compiler(self) -> Path:
        return llvm_tool("clang++" if self.driver.endswith(".cpp") else "clang")

    def _script(self) -> str:
        return (WORKLOADS / self.script).read_text() if self.script else ""

    def _inputs(self) -> list[str]:
        """All that a build depends on. This file holds the flags, the lock file the versions."""
        files = [Path(__file__), SOURCES / "Cargo.lock", WORKLOADS / self.driver]
        return [run(self._compiler(), "--version"), *(file.read_text() for file in files)]

    def _compile(self, flags: Sequence[str], directory: Path) -> list[Path]:
        sources = [WORKLOADS / self.driver]
        if self.library:
            sources = [*self.library.sources(), *sources]
            flags = [*flags, *self.library.flags, f"-I{self.library.root()}"]

        def compile_one(source: Path) -> Path:
            output = directory / f"{source.stem}.o"
            run(self._compiler(), *flags, "-c", source, "-o", output)
            return output

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(compile_one, sources))


SQLITE = Program(
    "sqlite", "sqlite.c", Library("libsqlite3-sys", "sqlite3", ("sqlite3.c",)), "sqlite.sql"
)
LUA = Program(
    "lua", "lua.c", Library("lua-src", "lua-5.4.9", ("*.c",), ("-DLUA_USE_POSIX",)), "lua.lua"
)
ZSTD = Program(
    "zstd",
    "zstd.c",
    Library("zstd-sys", "zstd/lib", ("common/*.c", "*compress/*.c"), ("-DZSTD_DISABLE_ASM",)),
)
CALCULATOR = Program("calculator", "calculator.cpp")
CHECKED = Program("checked", "checked.c")

PROGRAMS = {program.name: program for program in (SQLITE, LUA, ZSTD, CALCULATOR, CHECKED)}
