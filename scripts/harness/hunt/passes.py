"""The plugin's table of passes, as steps of a pipeline, and random orders of them."""

import re
import subprocess
from collections.abc import Iterable
from functools import cache
from itertools import groupby
from pathlib import Path
from random import Random

from ..toolchain import opt

ANNOTATE = "ssa-annotate-cf"
ASSERT = "ssa-range-assert"
GRAPH = "require<ssa-dsg>"
OPTIMIZE = "default<O2>"

# The first of each is the nearest to the default. A pass without a row runs without parameters.
PARAMETERS = {
    "ssa-mem2reg": ("", "check", "minimal;no-simplify", "semi-pruned"),
    "ssa-phi-simplify": ("", "keep-lcssa"),
    "ssa-demote": ("", "check", "phis;keep-ivs;check", "share=webs;check", "eh-pads;check"),
    "ssa-reuse": ("", "force", "force;no-versioning;max-distance=3"),
    "ssa-scalarize-phis": ("", "all", "all;min-bits=64"),
    "ssa-essa": ("", "pointers;check", "lean;check"),
    "ssa-ssi": ("", "check"),
    "ssa-structurize": ("", "while;peel", "do-while;no-undef;no-switch"),
    ANNOTATE: ("", "mask-bits=32;divergent-only"),
    "ssa-version-regions": ("guard=ssa_guard", "guard=ssa_guard;via-slots"),
    "ssa-split-edges": ("", "all"),
}

# Not reg2mem, which by itself changes what many of the `cfg` modules print.
LLVM_FUNCTION_PASSES = (
    *("sroa", "lcssa", "loop-simplify", "lower-switch", "simplifycfg", "sink", "adce"),
    *("instcombine<no-verify-fixpoint>", "reassociate", "sccp", "correlated-propagation"),
    *("jump-threading", "early-cse<memssa>", "gvn", "dse", "memcpyopt", "loop-mssa(licm)"),
    *("loop(loop-rotate)", "loop(indvars)", "loop-unroll<O2>", "loop-vectorize", "slp-vectorizer"),
    "loop-mssa(simple-loop-unswitch<nontrivial>)",
)
LLVM_MODULE_PASSES = ("cgscc(inline)", "ipsccp", "globalopt")
ALIAS_CLIENTS = ("gvn", "dse", "loop-mssa(licm)", "memcpyopt")


@cache
def names() -> list[str]:
    """Every pass that the plugin lists, so that a new one cannot miss the hunt."""
    command = [*opt("print<ssa-help>", Path("-")), "-disable-output"]
    help = subprocess.run(command, input="", capture_output=True, text=True, check=True).stderr
    return re.findall(r"^\w\S*$", help, re.MULTILINE)


def transforms() -> list[str]:
    return [name for name in names() if name.startswith("ssa-")]


def printers() -> list[str]:
    return [name for name in names() if name.startswith("print<") and name != "print<ssa-help>"]


def variants(name: str) -> list[list[str]]:
    """The ways to run a pass, each with the steps that it needs before it."""
    before = ["ssa-structurize<no-switch>"] if name == ANNOTATE else []
    return [[*before, f"{name}<{it}>" if it else name] for it in PARAMETERS.get(name, [""])]


def is_ours(step: str) -> bool:
    return "ssa-" in step


def is_refusal(message: str) -> bool:
    """Whether `ssa-annotate-cf` has turned down a function, as it is documented to."""
    return any(
        f"; run {it} first" in message for it in ("ssa-structurize<no-switch>", "coro-split")
    )


def pipeline_of(steps: Iterable[str]) -> str:
    """Neighbouring function passes share a manager, and so the analyses that they preserve."""
    on_modules = (GRAPH, OPTIMIZE, ASSERT, "module(ssa-range-fold)", *LLVM_MODULE_PASSES)
    groups = groupby(steps, lambda step: step in on_modules)
    return ",".join(
        ",".join(group) if is_module else f"function({','.join(group)})"
        for is_module, group in groups
    )


def random_order(random: Random, *, annotate: bool) -> list[str]:
    """Eight draws, about half of them ours. Only structurable input can be annotated."""
    ours = [name for name in transforms() if name != ANNOTATE]

    def draw() -> list[str]:
        kind = random.random()
        if kind < 0.5:
            return random.choice(variants(random.choice(ours)))
        if kind < 0.55:
            return ["module(ssa-range-fold)"]
        if kind < 0.62:
            return [GRAPH, *random.sample(ALIAS_CLIENTS, 2)]
        if kind < 0.64:
            return [GRAPH, OPTIMIZE]
        return [random.choice(LLVM_FUNCTION_PASSES + LLVM_MODULE_PASSES)]

    draws = [draw() for _ in range(8)]
    if annotate and random.random() < 0.2:
        draws.insert(random.randrange(8), random.choice(variants(ANNOTATE)))
    # Most passes have little to do until the allocas are gone.
    draws.insert(random.choice((0, 0, 0, 2)), [random.choice(("sroa", "ssa-mem2reg"))])
    return [step for steps in draws for step in steps]
