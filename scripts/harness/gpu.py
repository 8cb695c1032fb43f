"""The GPU kernels in workloads/gpu and some generated ones, each as a module of its own."""

import random
import re
from dataclasses import dataclass
from pathlib import Path

from .cache import cached, version
from .toolchain import WORKLOADS, llvm_tool, run

GPU = WORKLOADS / "gpu"
PROCESSOR = "gfx1030"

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


def optimised(kernel: Kernel, *target: str) -> str:
    """The IR of one kernel after -O2."""
    flags = "-cl-std=CL2.0", "-O2", "-nogpulib", "-fno-discard-value-names", f"-I{GPU}"
    command = llvm_tool("clang"), *flags, *target, "-S", "-emit-llvm", "-xcl", "-", "-o-"
    whole = run(*command, stdin=kernel.source)
    return run(llvm_tool("llvm-extract"), f"--func={kernel.name}", "-S", stdin=whole)


def inputs_of(kernel: Kernel) -> list[str]:
    shared = Path(__file__), GPU / "gpu.h"
    return [version(llvm_tool("clang")), kernel.source, *map(Path.read_text, shared)]


def amdgpu_module(kernel: Kernel) -> Path:
    target = "--target=amdgcn-amd-amdhsa", f"-mcpu={PROCESSOR}"
    return cached(
        f"{kernel.name}-amdgpu.ll",
        inputs_of(kernel),
        lambda output: output.write_text(optimised(kernel, *target)),
    )
