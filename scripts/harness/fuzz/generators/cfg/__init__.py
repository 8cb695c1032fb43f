"""Many small functions with random control flow, and a `main` that prints a checksum for each."""

from collections.abc import Callable
from random import Random

from ...states import State, after_llvm
from .function import Function
from .graph import Node, branching_graph, random_graph, unwinding_graph
from .runtime import catching, runtime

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
    """Without `invoke` and `indirectbr`."""
    return module_of(branching_graph, seed, state)


def generate_unwinding(seed: int, state: State) -> str:
    """With every terminator that the structurizer takes. Some exceptions leave their function."""
    return module_of(unwinding_graph, seed, state)


def module_of(graph_for: Callable[[Random], list[Node]], seed: int, state: State) -> str:
    random = Random(seed)
    names = [f"@f{index}" for index in range(FUNCTION_COUNT)]
    parts = [runtime(names)]
    for name in names:
        graph, own_name = graph_for(random), name
        if any(node.is_cleanup for node in graph):
            own_name = f"{name}.throwing"
            parts.append(catching(name, own_name))
        parts.append(Function(random, graph, own_name, state.lifetimes).text())
    module = "\n".join(parts)
    return after_llvm("debugify", module) if state.debug_info else module
