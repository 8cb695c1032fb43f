"""Many small functions with random control flow, and a `main` that prints a checksum for each."""

from collections.abc import Callable
from random import Random

from ...states import State, after_llvm
from .function import Function
from .graph import Node, branching_graph, random_graph
from .runtime import runtime

FUNCTION_COUNT = 20

# Mostly in SSA form, and with few phis, so that values are live across the edges that get rerouted.
BRANCH_STATES = (
    State(),
    State("mem2reg"),
    State("mem2reg,instsimplify"),
    State("sroa,lcssa"),
    State("default<O1>", lifetimes=True),
    State("mem2reg,instsimplify,simplifycfg"),
    State("mem2reg,instsimplify", debug_info=True),
    State(lifetimes=True),
)


def generate(seed: int, state: State) -> str:
    return module_of(random_graph, seed, state)


def generate_branches(seed: int, state: State) -> str:
    """Without `invoke` and `indirectbr`, so that the structurizer takes every function."""
    return module_of(branching_graph, seed, state)


def module_of(graph: Callable[[Random], list[Node]], seed: int, state: State) -> str:
    random = Random(seed)
    names = [f"@f{index}" for index in range(FUNCTION_COUNT)]
    functions = [Function(random, graph(random), name, state.lifetimes).text() for name in names]
    module = "\n".join([runtime(names), *functions])
    return after_llvm("debugify", module) if state.debug_info else module
