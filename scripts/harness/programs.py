"""The real programs and their workloads."""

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
CALCULATOR = Program("calculator", WORKLOADS / "calculator.cpp")
CHECKED = Program("checked", WORKLOADS / "checked.c")

REAL_PROGRAMS = (SQLITE, LUA, ZSTD)
PROGRAMS = {program.name: program for program in (*REAL_PROGRAMS, CALCULATOR, CHECKED)}
