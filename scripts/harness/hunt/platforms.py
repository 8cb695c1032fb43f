"""How a module is made, compiled and run for one language, target and kind of instrumentation."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from .. import regions
from ..build import Build, Program, Text, support
from ..crates import rust_library
from ..fuzz.generators import GENERATORS, aggregates, loops
from ..fuzz.oracle import RESULT_SECONDS
from ..fuzz.states import after_llvm, target_lines
from ..inputs import rust_features
from ..outcome import Outcome
from ..toolchain import WORKLOADS, llvm_tool, progress, run, rustc_has_our_llvm

PTX_7 = ("-Xclang=-target-feature", "-Xclang=+ptx70")
NO_PASSES = ("-Xclang", "-disable-llvm-passes")

# Gives textual IR for clang's flags: optimized and instrumented, or as the front end leaves it.
FrontEnd = Callable[[Sequence[str], bool], str]


@dataclass(frozen=True)
class Platform:
    name: str
    front_end: FrontEnd
    flags: Sequence[str] = ()
    # What the executable runs under. With None the module is only compiled.
    runner: Sequence[str] | None = ()
    libraries: Sequence[str] = ()
    # Whether the interpreter of `fuzz.model` can run the module.
    is_modelled: bool = False

    def module(self, optimized: bool) -> str:
        return self.front_end(self.flags, optimized)

    def finish(self, module: str, optimized: bool, *, execute: bool = True) -> Outcome:
        """Compile a module, and run it. The passes at -O0 split coroutines and add sanitizers."""
        level = ("-O1", *NO_PASSES) if optimized else ("-O0",)
        flags = [*self.flags, *level, "-w", "-fverify-intermediate-code"]
        program = Program(self.name, Text(".ll", module))
        if self.runner is None or not execute:
            return Build([*flags, "-S"], seconds=RESULT_SECONDS).outcome(program, execute=False)
        kept = [flag for flag in self.flags if flag.startswith(("--target", "-fsanitize"))]
        runtime = support(regions.SOURCE, "regions.o", *kept, "-O1", "-fPIC", "-c")
        build = Build(
            flags, linked=[runtime, "-fuse-ld=lld", *self.libraries], seconds=RESULT_SECONDS
        )
        return build.outcome(program, *self.runner)


def clang(language: str, source: Callable[[], str], *own_flags: str) -> FrontEnd:
    def emit(flags: Sequence[str], optimized: bool) -> str:
        arguments = [*own_flags, *flags, "-O2", *(() if optimized else NO_PASSES), "-w"]
        arguments += ["-S", "-emit-llvm", f"-x{language}", "-", "-o-"]
        return run(llvm_tool("clang"), *arguments, stdin=source())

    return emit


def workload(language: str, name: str, *own_flags: str) -> FrontEnd:
    return clang(language, (WORKLOADS / name).read_text, *own_flags)


def random_loops(seed: int) -> FrontEnd:
    return clang("c", lambda: loops.source(seed), *loops.errno_flags(seed), "-ffp-contract=off")


def random_vectors(seed: int) -> FrontEnd:
    def emit(flags: Sequence[str], optimized: bool) -> str:
        module = GENERATORS["vectors"].module(seed)
        body = re.sub(r'^target .*|"target-cpu"="[^"]*"', "", module, flags=re.MULTILINE)
        body = re.sub(r"^(attributes #\d+ = \{) +\}", r'\1 "generic" }', body, flags=re.MULTILINE)
        return after_llvm("default<O2>" if optimized else "verify", target_lines(*flags) + body)

    return emit


def random_aggregates(seed: int) -> FrontEnd:
    def emit(flags: Sequence[str], optimized: bool) -> str:
        state = GENERATORS["tame-aggregates"].state_of(seed)
        module = aggregates.module_for(target_lines(*flags), seed, state, stores_poison=False)
        # `default<O2>` would leave nothing to promote.
        return after_llvm("early-cse,simplifycfg" if optimized else "verify", module)

    return emit


def rustc(*own_flags: str) -> FrontEnd:
    def emit(_: Sequence[str], optimized: bool) -> str:
        return rust_features(*own_flags, *["-Cno-prepopulate-passes"] * (not optimized))

    return emit


def with_profile(front_end: FrontEnd, generate: str, use: str) -> FrontEnd:
    """The module with the weights that a run of it gives."""

    def emit(flags: Sequence[str], optimized: bool) -> str:
        with TemporaryDirectory() as directory:
            raw, profile = Path(directory, "raw"), Path(directory, "profile")
            program = Program("counting", Text(".ll", front_end([*flags, generate], True)))
            build = Build([*flags, generate, *NO_PASSES, "-w"])
            build.outcome(program, "env", f"LLVM_PROFILE_FILE={raw}").checked()
            run(llvm_tool("llvm-profdata"), "merge", raw, "-o", profile)
            return front_end([*flags, f"{use}={profile}"], optimized)

    return emit


CXX = workload("c++", "hunt/features.cpp", "-std=c++20")
OLD_CXX = workload("c++", "hunt/features.cpp", "-std=c++17")
PLAIN_CXX = workload("c++", "hunt/features.cpp", "-std=c++17", "-fno-exceptions")
OPENCL = workload("cl", "hunt/kernels.cl", "-cl-std=CL2.0", "-nogpulib")


def native() -> list[Platform]:
    platforms = [
        Platform("c++", CXX, ["-g"]),
        Platform("c++-no-exceptions", PLAIN_CXX),
        Platform("profile-generate", CXX, ["-fprofile-instr-generate", "-fcoverage-mapping"]),
        Platform("profile-ast", with_profile(CXX, "-fprofile-instr-generate", "-fprofile-use")),
        Platform("profile-ir", with_profile(PLAIN_CXX, "-fprofile-generate", "-fprofile-use")),
    ]
    if rustc_has_our_llvm():
        rust = rustc("-g", "-Coverflow-checks")
        platforms.append(Platform("rust", rust, libraries=rust_library()))
    else:
        progress("rustc does not have LLVM 22, so Rust is left out")
    for sanitizer in ("address", "memory", "thread", "undefined"):
        flags = [f"-fsanitize={sanitizer}", "-fno-sanitize-recover=all"]
        platforms.append(Platform(f"{sanitizer}-sanitizer", CXX, flags))
    return platforms


def compiled_only() -> list[Platform]:
    windows = "--target=x86_64-pc-windows-msvc"
    rows: list[tuple[str, FrontEnd, list[str]]] = [
        ("windows", CXX, [windows, "-g"]),
        ("windows-async-exceptions", OLD_CXX, [windows, "-fasync-exceptions"]),
        ("windows-x86", CXX, ["--target=i686-pc-windows-msvc"]),
        ("aarch64-sve", CXX, ["--target=aarch64-linux-gnu", "-march=armv9-a"]),
        ("wasm32", CXX, ["--target=wasm32", "-fwasm-exceptions", "-msimd128"]),
        ("powerpc64", CXX, ["--target=powerpc64-linux-gnu", "-mcpu=pwr8"]),
        ("amdgpu", OPENCL, ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-nogpulib"]),
        ("nvptx", OPENCL, ["--target=nvptx64-nvidia-cuda", "-march=sm_70", *PTX_7]),
    ]
    return [Platform(name, front_end, flags, runner=None) for name, front_end, flags in rows]


def emulated(name: str, front_end: FrontEnd, *, is_modelled: bool = False) -> list[Platform]:
    """s390x is big-endian, and has vector registers from z13 on."""
    return [
        Platform(
            f"{cpu}-{name}",
            front_end,
            [f"--target={cpu}-linux-gnu", f"-march={model}"],
            runner=[f"qemu-{cpu}"],
            libraries=["-static"],
            is_modelled=is_modelled,
        )
        for cpu, model in (("aarch64", "armv8-a"), ("s390x", "z13"))
    ]
