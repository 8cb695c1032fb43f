"""Random control flow whose landing pads have phis, and debug records at their start.

LLVM miscompiles some of these as they stand, so the pipeline has to move the records.
"""

import re
from random import Random

from ..states import State, after_llvm
from .cfg import module_of
from .cfg.graph import Node, random_graph

STATES = (State(debug_info=True), State("mem2reg", debug_info=True))

DEFINITION = re.compile(r"^define .*?^}", re.MULTILINE | re.DOTALL)
BARE_PAD = re.compile(r"^(b\d+):\n(?:.* = phi .*\n)*.* = landingpad .*\n", re.MULTILINE)
NUMBERED_PAD = re.compile(
    r"((?:.* = phi .*\n)+).* = landingpad .*\n +catch ptr null, !dbg (!\d+)\n"
)
PHI = re.compile(r"(%\S+) = phi (i\d+) ")
RECORD = re.compile(r"#dbg_value\((i\d+) [^,]+, (!\d+),")


def generate(seed: int, state: State) -> str:
    random = Random(f"pads {seed}")
    module = module_of(graph_with_retry, seed, State())
    module = DEFINITION.sub(lambda it: with_calls_moved_out(random, it[0]), module)
    return DEFINITION.sub(lambda it: with_records(random, it[0]), after_llvm("debugify", module))


def graph_with_retry(random: Random) -> list[Node]:
    """The copies for a pad's phis outlast coalescing mostly where it is shared, and in a cycle."""
    while True:
        graph = random_graph(random)
        pads = [to for node in graph for to in node.targets if graph[to].is_pad]
        if any(pads.count(pad) > 1 and {0, pad} <= sources_of(graph, pad) for pad in pads):
            return graph


def sources_of(graph: list[Node], target: int) -> set[int]:
    """The nodes from which a path of one edge or more leads to the target."""
    found: set[int] = set()
    for _ in graph:
        found |= {it for it, node in enumerate(graph) if {target, *found} & set(node.targets)}
    return found


def with_calls_moved_out(random: Random, function: str) -> str:
    """Some pads end after their `landingpad`, and so have no call to move a record past."""
    for pad in list(BARE_PAD.finditer(function)):
        if random.random() < 0.25:
            label = pad[1]
            function = function.replace(f", %{label} ]", f", %{label}.rest ]")
            rest = f"  br label %{label}.rest\n{label}.rest:\n"
            function = re.sub(
                rf"(?ms)^{label}:\n.*? = landingpad [^\n]*\n", rf"\g<0>{rest}", function
            )
    return function


def with_records(random: Random, function: str) -> str:
    """`debugify` leaves pads out. Their phis borrow its variables of the same type."""
    variables = dict(RECORD.findall(function))

    def describe(pad: re.Match[str]) -> str:
        records = (
            f"    #dbg_value({type} {name}, {variables[type]}, !DIExpression(), {pad[2]})\n"
            for name, type in PHI.findall(pad[1])
            if type in variables and random.random() < 0.8
        )
        return "".join([pad[0], *records])

    return NUMBERED_PAD.sub(describe, function)
