"""The corpus: programs that others wrote, each with its usual flags and two workloads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from .build import Build, Library, Program
from .programs import APRILTAG, CRATE_DRIVERS, LIBAEC, LUA, SQLITE, ZSTD
from .toolchain import WORKLOADS

FOLDER = WORKLOADS / "corpus"
HARDENED = "-D_GLIBCXX_ASSERTIONS"
# For a library with an error in a template that nothing uses.
LENIENT = "-fdelayed-template-parsing"
LANGUAGES = {".c": "C", ".cpp": "C++", ".rs": "Rust"}


@dataclass(frozen=True)
class Entry:
    program: Program
    build: Build
    # The standard input of the small workload. Without one, that has the argument `small`.
    small_script: Path | None = None

    @property
    def language(self) -> str:
        return LANGUAGES[self.program.source.suffix]

    def workloads(self) -> tuple[Program, Program]:
        """A few large jobs, and many small ones."""
        return self.program, replace(self.program, arguments=["small"], script=self.small_script)


def entry(
    file: str, *flags: str, library: Library | None = None, linked: Sequence[str] = ()
) -> Entry:
    source = FOLDER / file
    standard = ["-std=c++17"] * (source.suffix == ".cpp")
    return Entry(Program(source.stem, source, library, flags=standard), Build(flags, linked=linked))


def crate(driver: Program) -> Entry:
    return Entry(
        driver,
        Build(rust_flags=["--config=profile.release.lto=true"] * (driver.name == "serde_json")),
    )


BZIP2_FILES = "blocksort", "bzlib", "compress", "crctable", "decompress", "huffman", "randtable"

CORPUS = (
    Entry(APRILTAG, Build(["-O2"])),
    entry(
        "brotli.c",
        "-O2",
        "-flto=thin",
        library=Library("brotli-sys", "brotli/include", ["../*/*.c"]),
    ),
    entry(
        "bzip2.c",
        "-O2",
        library=Library("bzip2-sys", "bzip2-1.0.8", [f"{it}.c" for it in BZIP2_FILES]),
    ),
    Entry(LIBAEC, Build(["-O2"])),
    Entry(LUA, Build(["-O2"]), FOLDER / "small.lua"),
    entry("lz4.c", "-O3", library=Library("lz4-sys", "liblz4/lib", ["lz4.c", "lz4hc.c"])),
    Entry(SQLITE, Build(["-O2"]), FOLDER / "small.sql"),
    entry("stb.c", "-O2"),
    entry("uthash.c", "-O2"),
    entry("xxhash.c", "-O3"),
    entry("zlib.c", "-O3", library=Library("libz-sys", "src/zlib", ["[!g]*.c"])),
    Entry(ZSTD, Build(["-O2"])),
    entry("dtl.cpp", "-O2", HARDENED, LENIENT),
    entry("eigen.cpp", "-O2", "-DNDEBUG"),
    entry("fast-float.cpp", "-O3"),
    entry("fmt.cpp", "-O2", HARDENED),
    entry("nanoflann.cpp", "-O2", HARDENED),
    entry("nlohmann-json.cpp", "-O2"),
    entry("rapidjson.cpp", "-O3", LENIENT),
    entry("robin-map.cpp", "-O2", HARDENED),
    entry("tinyexr.cpp", "-O2", linked=["-lz"]),
    entry("tinyobjloader.cpp", "-O2", HARDENED),
    entry("tomlplusplus.cpp", "-O2", "-flto=full"),
    entry("utfcpp.cpp", "-O2"),
    *map(crate, CRATE_DRIVERS),
)
