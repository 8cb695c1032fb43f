"""The one way from sources to a run: a `Build` makes an `Executable` of a `Program`."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from .cache import cached, plugin_inputs, version
from .outcome import Outcome, attempt
from .toolchain import PLUGIN, WORKLOADS, Argument, Failed, llvm_tool, run

CRATES = WORKLOADS / "sources"

# The CPU time of a step that is expected to end.
AMPLE_SECONDS = 1800


@cache
def crate_directory(crate: str) -> Path:
    """Where cargo has unpacked a crate, which it fetches if need be."""
    manifest = f"--manifest-path={CRATES / 'Cargo.toml'}"
    metadata = json.loads(run("cargo", "metadata", "--locked", "--format-version=1", manifest))
    (package,) = (package for package in metadata["packages"] if package["name"] == crate)
    return Path(package["manifest_path"]).parent


@dataclass(frozen=True)
class Library:
    """Sources in a crate: `patterns` match them in `directory`, which also has the headers."""

    crate: str
    directory: str
    patterns: Sequence[str]

    def root(self) -> Path:
        return crate_directory(self.crate) / self.directory

    def sources(self) -> list[Path]:
        return sorted(path for pattern in self.patterns for path in self.root().glob(pattern))


@dataclass(frozen=True)
class Text:
    """A source that is in no file. Its suffix gives the language."""

    suffix: str
    text: str


@dataclass(frozen=True)
class Program:
    """A source in C, C++, Rust or IR, the library that it drives, and its workload."""

    name: str
    source: Path | Text
    library: Library | None = None
    # What the compiler needs in every build.
    flags: Sequence[str] = ()
    arguments: Sequence[str] = ()
    # Its standard input.
    script: Path | None = None
    # The source is compiled once with each of these lists of flags.
    units: Sequence[Sequence[str]] = ((),)

    def inputs(self) -> list[str]:
        """All that a build reads. The lock file stands for the library's sources."""
        included = [*sorted(WORKLOADS.glob("*/*.h")), WORKLOADS / "guards/harness.rs"]
        files = [Path(__file__), CRATES / "Cargo.lock", *included]
        source = self.source.text if isinstance(self.source, Text) else self.source.read_bytes()
        return [
            repr(source),
            repr(self.library),
            repr(self.units),
            *self.flags,
            *(file.read_text() for file in files),
        ]

    def stdin(self) -> str:
        return self.script.read_text() if self.script else ""


@dataclass(frozen=True)
class Executable:
    program: Program
    path: Path

    def run(self, *runner: Argument, seconds: int = AMPLE_SECONDS) -> Outcome:
        """Run the workload, under a command such as `valgrind` or an emulator if one is given."""
        command = [*runner, self.path, *self.program.arguments]
        return attempt(command, self.program.stdin(), seconds)


@dataclass(frozen=True)
class Build:
    """A compiler and its flags. A step that fails raises `Failed`, but for in `outcome`."""

    flags: Sequence[str] = ()
    plugin: bool = False
    # Rust gets these in place of `flags`.
    rust_flags: Sequence[str] = ()
    gcc: bool = False
    # Further objects, libraries and flags for the link.
    linked: Sequence[Argument] = ()
    # The CPU time of each step.
    seconds: int = AMPLE_SECONDS
    # Variables for each step, as NAME=value.
    environment: Sequence[str] = ()
    # Whether the optimised IR of C and C++ goes through the optimiser once more.
    twice: bool = False
    # The folder of an installed `ssa-clang`, to run in place of clang.
    commands: Path | None = None

    def executable(self, program: Program) -> Executable:
        """It is made once for the same sources, flags, compiler and plugin."""
        compiler = "rustc" if program.source.suffix == ".rs" else self._driver(links_cxx=False)
        inputs = [*program.inputs(), repr(self), version(compiler)]
        inputs += plugin_inputs() if self.plugin else []
        return Executable(program, cached(program.name, inputs, partial(self.make, program)))

    def outcome(self, program: Program, *runner: Argument, execute: bool = True) -> Outcome:
        """Build and run a program in a folder that is not kept, or only compile it."""
        with TemporaryDirectory() as directory:
            try:
                if not execute:
                    self.objects(program, Path(directory))
                    return Outcome(True, "")
                executable = self.make(program, Path(directory, "a"))
            except Failed as failure:
                return Outcome(False, str(failure), command="the build")
            return executable.run("env", f"--chdir={directory}", *runner, seconds=self.seconds)

    def make(self, program: Program, path: Path) -> Executable:
        path = path.resolve()
        with TemporaryDirectory() as directory:
            if program.source.suffix != ".rs":
                return self.link(program, self.objects(program, Path(directory)), path)
            self._rustc(program, own_file(program, Path(directory)), path)
        return Executable(program, path)

    def link(self, program: Program, objects: Sequence[Path], path: Path) -> Executable:
        driver = self._driver(links_cxx=program.source.suffix != ".c")
        is_lto = any(flag.startswith("-flto") for flag in self.flags)
        load = [f"-Wl,--load-pass-plugin={PLUGIN}"] * self.plugin
        lld = ["-fuse-ld=lld", "-Wl,--no-warnings", *load] * is_lto
        self._step(driver, *self.flags, *lld, "-w", *objects, *self.linked, "-lm", "-o", path)
        return Executable(program, path)

    def objects(self, program: Program, directory: Path) -> list[Path]:
        """Compile each source into a folder."""
        own = own_file(program, directory)
        units = [(own, unit) for unit in program.units]
        flags = [*self.flags, *program.flags, *[f"-fpass-plugin={PLUGIN}"] * self.plugin]
        if program.library:
            units = [*((source, ()) for source in program.library.sources()), *units]
            flags.append(f"-I{program.library.root()}")

        def compile_one(number: int) -> Path:
            source, unit = units[number]
            output = directory / f"{number}-{source.stem}.o"
            compiler = self._driver(links_cxx=False), *flags, *unit, "-c"
            if self.twice:
                self._step(*compiler, "-emit-llvm", source, "-o", output.with_suffix(".bc"))
                source, compiler = output.with_suffix(".bc"), (*compiler, "-Qunused-arguments")
            self._step(*compiler, source, "-o", output)
            return output

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(compile_one, range(len(units))))

    def _driver(self, *, links_cxx: bool) -> Argument:
        if self.gcc:
            return "g++" if links_cxx else "gcc"
        name = "clang++" if links_cxx else "clang"
        return self.commands / f"ssa-{name}" if self.commands else llvm_tool(name)

    def _rustc(self, program: Program, source: Path, path: Path) -> None:
        # rustc splits the option at spaces, which the plugin's full path may have.
        rustc = "env", f"--chdir={PLUGIN.parent}", "RUSTC_BOOTSTRAP=1", "rustc", "--edition=2021"
        load = [f"-Zllvm-plugins=./{PLUGIN.name}"] * self.plugin
        self._step(*rustc, *self.rust_flags, *program.flags, *load, source, "-o", path)

    def _step(self, *command: Argument) -> None:
        attempt(["env", *self.environment, *command], "", self.seconds).shown()


def own_file(program: Program, directory: Path) -> Path:
    if isinstance(program.source, Path):
        return program.source.resolve()
    path = directory / f"main{program.source.suffix}"
    path.write_text(program.source.text)
    return path


def support(source: Path, name: str, *flags: str) -> Path:
    """An object or a shared library that programs or tools load. No pass of ours sees it."""
    compiler = llvm_tool("clang++" if source.suffix == ".cpp" else "clang")
    inputs = [version(compiler), *flags, *Program(name, source).inputs()]
    return cached(name, inputs, lambda output: run(compiler, *flags, source, "-o", output))
