"""What LLVM's GPU back ends make of the kernels, plain and after `ssa-structurize`."""

from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

from ..gpu import (
    PROCESSOR,
    Cost,
    Kernel,
    amdgpu_cost,
    amdgpu_module,
    kernels,
    transformed,
    validated,
    vulkan_module,
)
from ..toolchain import progress
from .settings import Settings
from .table import Row

PLAIN = "Plain"
AMDGPU_MODES = (
    "ssa-structurize<no-switch>",
    "ssa-structurize<flow>",
    "ssa-structurize<flow;skip-uniform>",
)
VULKAN_MODES = ("ssa-structurize", *AMDGPU_MODES)
VULKAN_LEVELS = "-O0", "-O2"

TOLERATED_RATIO = 1.03


def rows(settings: Settings) -> Iterator[Row]:
    for target, measure in ("amdgpu", amdgpu_rows), ("vulkan", vulkan_rows):
        if wanted := [it for it in kernels() if settings.wants(f"{target} {it.name}")]:
            yield from measure(wanted)


def after(mode: str, module: Path) -> Path:
    return module if mode == PLAIN else transformed(module, mode)


def amdgpu_rows(wanted: list[Kernel]) -> Iterator[Row]:
    costs: dict[str, dict[Kernel, Cost]] = {}
    for mode in PLAIN, *AMDGPU_MODES:
        progress(f"compiling for amdgpu: {mode}")
        costs[mode] = {it: amdgpu_cost(after(mode, amdgpu_module(it))) for it in wanted}

    table = f"Static counts for {PROCESSOR}: instructions (VGPRs, SGPRs)"
    for kernel in wanted:
        cells = {mode: shown(of[kernel]) for mode, of in costs.items()}
        yield Row(table, f"amdgpu {kernel.name}", cells)
    for mode in AMDGPU_MODES:
        yield summary(mode, costs[PLAIN], costs[mode])


def shown(cost: Cost) -> str:
    return f"{cost.instructions:,} ({cost.vgprs}, {cost.sgprs})"


def registers(counts: list[tuple[int, int]]) -> str:
    """The geometric mean, how many kernels need more, and the largest rise."""
    mean = geometric_mean(ours / plain for ours, plain in counts)
    rises = [ours - plain for ours, plain in counts if ours > plain]
    return f"{mean:.3f}x" + (f", {len(rises)} up by at most {max(rises)}" if rises else "")


def summary(mode: str, plain: dict[Kernel, Cost], ours: dict[Kernel, Cost]) -> Row:
    ratios = {it: ours[it].instructions / plain[it].instructions for it in plain}
    worst = max(ratios, key=ratios.__getitem__)

    def mean(*, generated: bool) -> str:
        part = [ratio for it, ratio in ratios.items() if it.generated == generated]
        return f"{geometric_mean(part):.3f}x" if part else "none"

    cells = {
        "Corpus, geometric mean": mean(generated=False),
        "Generated, geometric mean": mean(generated=True),
        "Worst": f"{ratios[worst]:.3f}x ({worst.name})",
        f"Over {TOLERATED_RATIO - 1:.0%} worse": str(
            sum(it > TOLERATED_RATIO for it in ratios.values())
        ),
        "VGPRs": registers([(ours[it].vgprs, plain[it].vgprs) for it in plain]),
        "SGPRs": registers([(ours[it].sgprs, plain[it].sgprs) for it in plain]),
    }
    return Row(f"Static counts for {PROCESSOR}, beside plain llc", f"amdgpu {mode}", cells)


def vulkan_rows(wanted: list[Kernel]) -> Iterator[Row]:
    for mode in PLAIN, *VULKAN_MODES:
        progress(f"compiling for vulkan: {mode}")
        modules = {it: after(mode, vulkan_module(it)) for it in wanted}
        cells = {}
        for level in VULKAN_LEVELS:
            valid = {it: validated(module, level).succeeded for it, module in modules.items()}
            for name, generated in ("Corpus", False), ("Generated", True):
                part = [valid[it] for it in wanted if it.generated == generated]
                cells[f"{name}, llc {level}"] = f"{sum(part)} of {len(part)}"
        yield Row("Kernels that llc and spirv-val accept for Vulkan", f"vulkan {mode}", cells)
