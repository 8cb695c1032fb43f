"""Random control-flow graphs, in which every block has a way forward to a return."""

from dataclasses import dataclass
from enum import Enum, auto
from random import Random


class Exit(Enum):
    RETURN = auto()
    JUMP = auto()
    BRANCH = auto()
    SWITCH = auto()
    INDIRECT = auto()
    INVOKE = auto()


@dataclass(frozen=True)
class Node:
    exit: Exit
    # The first has a higher index than this node, and is taken once the fuel has run out. The
    # rest are arbitrary: that gives self loops, duplicate edges and irreducible cycles.
    targets: list[int]
    is_pad: bool


def random_graph(random: Random) -> list[Node]:
    size = random.randint(3, 12)
    pads = [index for index in range(1, size - 1) if random.random() < 0.12]
    plain = [index for index in range(1, size) if index not in pads]

    def node(index: int) -> tuple[Exit, list[int]]:
        later = [target for target in plain if target > index]
        if not later or (index > 1 and random.random() < 0.05):
            return Exit.RETURN, []
        forward = later[0] if random.random() < 0.7 else random.choice(later)
        if pads and random.random() < 0.4:
            pad = random.choice(pads)
            if pad > index and random.random() < 0.5:
                return Exit.INVOKE, [pad, random.choice(plain)]
            return Exit.INVOKE, [forward, pad]
        kinds = {Exit.JUMP: 0, Exit.BRANCH: 1, Exit.SWITCH: random.randint(1, 4), Exit.INDIRECT: 2}
        [kind] = random.choices(list(kinds), weights=[5, 10, 3, 1])
        return kind, [forward, *random.choices(plain, k=kinds[kind])]

    return [Node(*node(index), index in pads) for index in range(size)]


def reachable(graph: list[Node], avoiding: int | None = None) -> set[int]:
    seen: set[int] = set()
    stack = [0]
    while stack:
        index = stack.pop()
        if index not in seen and index != avoiding:
            seen.add(index)
            stack += graph[index].targets
    return seen


def strict_dominators(graph: list[Node]) -> list[list[int]]:
    """For each node. Of an unreachable one only the entry is listed."""
    nodes = range(len(graph))
    live = reachable(graph)
    dominated = [set(nodes), *(live - reachable(graph, avoiding=index) for index in nodes[1:])]
    return [[a for a in nodes if a != b and b in dominated[a]] for b in nodes]
