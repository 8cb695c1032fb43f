"""The real programs and their workloads."""

from pathlib import Path

from .build import Library, Program
from .toolchain import WORKLOADS

SQLITE = Program(
    "sqlite",
    WORKLOADS / "sqlite.c",
    Library("libsqlite3-sys", "sqlite3", ["sqlite3.c"]),
    script=WORKLOADS / "sqlite.sql",
)
LUA = Program(
    "lua",
    WORKLOADS / "lua.c",
    Library("lua-src", "lua-5.4.9", ["*.c"]),
    flags=["-DLUA_USE_POSIX"],
    script=WORKLOADS / "lua.lua",
)
ZSTD = Program(
    "zstd",
    WORKLOADS / "zstd.c",
    Library("zstd-sys", "zstd/lib", ["common/*.c", "*compress/*.c"]),
    flags=["-DZSTD_DISABLE_ASM"],
)
APRILTAG = Program(
    "apriltag",
    WORKLOADS / "apriltag.c",
    Library(
        "apriltag-sys",
        "apriltag-src",
        ["apriltag.c", "apriltag_quad_thresh.c", "tag36h11.c", "common/*.c"],
    ),
)
LIBAEC = Program(
    "libaec",
    WORKLOADS / "aec.c",
    Library("libaec-sys", "libaec-1.1.4/src", ["decode.c", "encode*.c", "vector.c"]),
    flags=[f"-I{WORKLOADS / 'aec'}"],
)
CALCULATOR = Program("calculator", WORKLOADS / "calculator.cpp")
CONTAINERS = Program(
    "containers", WORKLOADS / "containers.cpp", flags=["-std=c++17", "-Wno-deprecated"]
)
CHECKED = Program("checked", WORKLOADS / "checked.c")

REAL_PROGRAMS = (SQLITE, LUA, ZSTD)
PROGRAMS = {
    it.name: it for it in (*REAL_PROGRAMS, APRILTAG, LIBAEC, CALCULATOR, CONTAINERS, CHECKED)
}

# Each drives the crate of its name.
CRATE_DRIVERS = tuple(Program(it.stem, it) for it in sorted(WORKLOADS.glob("crates/src/bin/*.rs")))


def cargo_options(driver: Program, target: Path) -> list[str]:
    """Those that build a driver and its crate alone."""
    manifest = WORKLOADS / "crates/Cargo.toml"
    own = f"--bin={driver.name}", f"--features={driver.name}", f"--target-dir={target}"
    return ["--release", "-q", "--locked", f"--manifest-path={manifest}", *own]
