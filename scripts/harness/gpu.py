"""The GPU kernels in workloads/gpu and some generated ones, each as a module of its own."""

import random
import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .cache import cached, plugin_inputs, version
from .outcome import Outcome, attempt
from .toolchain import WORKLOADS, llvm_tool, opt, run

GPU = WORKLOADS / "gpu"
PROCESSOR = "gfx1030"
VULKAN = "spirv-unknown-vulkan1.3-compute"

# The SPIR-V back end does not end on some graphs.
MAX_SECONDS = 10

GENERATED = 12
VARIABLES = "abcd"


@dataclass(frozen=True)
class Kernel:
    name: str
    # OpenCL C, which may define other kernels too.
    source: str
    generated: bool = False


def kernels() -> list[Kernel]:
    sources = (path.read_text() for path in sorted(GPU.glob("*.cl")))
    written = [Kernel(name, it) for it in sources for name in re.findall(r"KERNEL (\w+)\(", it)]
    return [*written, *map(generate, range(GENERATED))]


def generate(seed: int) -> Kernel:
    """A graph of 8 to 30 labelled blocks. Odd seeds have a jump into the middle of a loop."""
    rng = random.Random(seed)
    size, irreducible = 8 + 2 * seed, seed % 2 == 1
    name = f"{'irreducible' if irreducible else 'reducible'}_{size}"
    jumps = random_jumps(rng, size, irreducible=irreducible)
    lines = [
        '#include "gpu.h"',
        f"KERNEL {name}(Buffer in, Buffer out) {{",
        "unsigned a = THREAD, b = LOAD(in, a), c = hash(a), d = hash(b);",
    ]
    for block in range(size):
        changed, other, tested = rng.sample(VARIABLES, 3)
        operand = rng.choice(
            [other, f"({other} >> {rng.randint(1, 9)})", f"LOAD(in, {other} & 255)"]
        )
        lines.append(f"block{block}: {changed} = {changed} * 5 {rng.choice('+-^')} {operand};")
        if rng.random() < 0.3:
            lines.append(f"STORE(out, THREAD * {size} + {block}, {changed});")
        if block in jumps:
            bit = 1 << rng.randrange(12)
            lines.append(f"if (({changed} ^ {tested}) & {bit}) goto block{jumps[block]};")
    lines += ["STORE(out, THREAD, a ^ b ^ c ^ d);", "}"]
    return Kernel(name, "\n".join(lines), generated=True)


def random_jumps(rng: random.Random, size: int, *, irreducible: bool) -> dict[int, int]:
    """Where blocks may go instead of to the next one."""
    header = rng.randrange(1, size // 2)
    latch = rng.randrange(header + 2, size - 1)
    jumps = {latch: header}
    if irreducible:
        jumps[header - 1] = rng.randint(header + 1, latch)
    for block in rng.sample(range(size - 2), size * 3 // 4):
        target = block + rng.choice([-5, -3, -2, -1, 2, 2, 3, 3, 4, 6])
        wider = {block: target} | jumps
        if 0 <= target < size and (irreducible or not enters_a_loop(wider)):
            jumps = wider
    return jumps


def enters_a_loop(jumps: dict[int, int]) -> bool:
    """Whether a jump from outside a loop lands behind its header."""
    return any(
        header < target <= latch and not header <= source <= latch
        for latch, header in jumps.items()
        for source, target in jumps.items()
    )


def compiled(kernel: Kernel, *flags: str) -> str:
    """The IR of one kernel, without the others of its file."""
    language = "-xcl", "-cl-std=CL2.0", "-nogpulib", f"-I{GPU}"
    output = "-O2", "-fno-discard-value-names", "-S", "-emit-llvm", "-o-"
    whole = run(llvm_tool("clang"), *language, *output, *flags, "-", stdin=kernel.source)
    return run(llvm_tool("llvm-extract"), f"--func={kernel.name}", "--recursive", "-S", stdin=whole)


def module_for(target: str, kernel: Kernel, make: Callable[[Kernel], str]) -> Path:
    shared = Path(__file__), GPU / "gpu.h", GPU / "vulkan.ll"
    inputs = [version(llvm_tool("clang")), kernel.source, *map(Path.read_text, shared)]
    return cached(f"{kernel.name}-{target}.ll", inputs, lambda path: path.write_text(make(kernel)))


def amdgpu_module(kernel: Kernel) -> Path:
    flags = "--target=amdgcn-amd-amdhsa", f"-mcpu={PROCESSOR}"
    return module_for("amdgpu", kernel, lambda it: compiled(it, *flags))


def vulkan_module(kernel: Kernel) -> Path:
    return module_for("vulkan", kernel, shader)


def shader(kernel: Kernel) -> str:
    """The kernel after -O2, inlined into an entry point together with the runtime."""
    # For Vulkan itself Clang emits convergence tokens, which are invalid in irreducible cycles.
    portable = compiled(kernel, "--target=spir", "-Xclang", "-disable-llvm-passes")
    portable = re.sub(r"(?m)^target .*", "", portable)
    command = llvm_tool("opt"), f"-mtriple={VULKAN}", "-S"
    body = run(*command, "-O2", "-vectorize-loops=false", "-vectorize-slp=false", stdin=portable)
    with tempfile.NamedTemporaryFile("w", suffix=".ll") as runtime:
        runtime.write((GPU / "vulkan.ll").read_text() + entry_point(kernel.name, body))
        runtime.flush()
        linked = run(
            llvm_tool("llvm-link"), "-S", "--suppress-warnings", "-", runtime.name, stdin=body
        )
    passes = "-passes=internalize,always-inline,globaldce,strip-dead-prototypes"
    return run(*command, passes, "-internalize-public-api-list=main", stdin=linked)


def entry_point(name: str, body: str) -> str:
    """A `main` that reads the kernel's arguments from the first words of memory."""
    (parameters,) = re.findall(rf"define .*@{name}\((.*?)\)", body)
    types = [parameter.split()[0] for parameter in parameters.split(",")]
    reads = "".join(
        f"  %word{i} = call spir_func i32 @gpu_load(i32 {i})\n"
        f"  %argument{i} = bitcast i32 %word{i} to {it}\n"
        for i, it in enumerate(types)
    )
    arguments = ", ".join(f"{it} %argument{i}" for i, it in enumerate(types))
    return (
        f"declare spir_func void @{name}({', '.join(types)})\n"
        'define void @main() convergent "hlsl.shader"="compute" "hlsl.numthreads"="64,1,1" {\n'
        f"{reads}  call spir_func void @{name}({arguments}) alwaysinline\n  ret void\n}}\n"
    )


def transformed(module: Path, pipeline: str) -> Path:
    return cached(
        module.name,
        [str(module), pipeline, *plugin_inputs()],
        lambda output: run(*opt(pipeline, module), "-S", "-o", output),
    )


@dataclass(frozen=True)
class Cost:
    """Static counts of a kernel's machine code."""

    instructions: int
    vgprs: int
    sgprs: int


def amdgpu_cost(module: Path) -> Cost:
    assembly = run(llvm_tool("llc"), "-O2", f"-mcpu={PROCESSOR}", module, "-o", "-")
    # Padding is a directive, or comes after the function's end.
    code, _, notes = assembly.partition(".Lfunc_end0:")
    (vgprs,), (sgprs,) = (re.findall(rf"\.{it}gpr_count: +(\d+)", notes) for it in "vs")
    return Cost(len(re.findall(r"(?m)^\t[a-z]", code)), int(vgprs), int(sgprs))


def validated(module: Path, *flags: str) -> Outcome:
    """The failure of `llc`, or else what `spirv-val` says of its output."""
    with tempfile.TemporaryDirectory() as folder:
        binary = Path(folder, "kernel.spv")
        target = f"-mtriple={VULKAN}", "-filetype=obj"
        emitted = attempt(
            [llvm_tool("llc"), *target, *flags, module, "-o", binary], "", MAX_SECONDS
        )
        if not emitted.succeeded:
            return emitted
        return attempt(["spirv-val", "--target-env", "vulkan1.3", binary], "", MAX_SECONDS)
