"""Random control-flow graphs, in which every block that runs has a way forward to a return."""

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
    UNREACHABLE = auto()


@dataclass(frozen=True)
class Node:
    exit: Exit
    # The first has a higher index than this node, and is taken once the fuel has run out. The
    # rest are arbitrary: that gives self loops, duplicate edges and irreducible cycles.
    targets: list[int]
    is_pad: bool = False
    # No edge into such a node is ever taken, and none leads from it to a return.
    is_dead_end: bool = False
    # Whether a branch takes its first target on true, not on false.
    is_inverted: bool = False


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


def branching_graph(random: Random) -> list[Node]:
    """Only branches and switches, with dead ends that stop at `unreachable` or loop for ever."""
    size = random.randint(3, random.choice([8, 14, 24]))
    dead_ends = range(size, size + random.choice([0, 0, 1, 2, 4]))
    # From acyclic graphs, through loop nests, to tangles.
    backward_share = random.choice([0, 0.2, 0.4, 0.6])

    def detours() -> tuple[Exit, int]:
        kinds = [(Exit.JUMP, 0), (Exit.BRANCH, 1), (Exit.SWITCH, random.randint(1, 5))]
        return random.choices(kinds, weights=[4, 10, 3])[0]

    def target(index: int) -> int:
        if dead_ends and random.random() < 0.15:
            return random.choice(dead_ends)
        reach = random.choice([3, size])
        if index > 0 and random.random() < backward_share:
            return random.randint(max(1, index - reach), index)
        return random.randint(index + 1, min(index + reach, size - 1))

    def node(index: int) -> Node:
        if index == size - 1 or (index > 1 and random.random() < 0.05):
            return Node(Exit.RETURN, [])
        forward = index + 1 if random.random() < 0.8 else random.randrange(index + 1, size)
        kind, count = detours()
        targets = [forward, *(target(index) for _ in range(count))]
        return Node(kind, targets, is_inverted=random.random() < 0.5)

    def dead_end() -> Node:
        if random.random() < 0.35:
            return Node(Exit.UNREACHABLE, [], is_dead_end=True)
        kind, count = detours()
        return Node(kind, random.choices(dead_ends, k=count + 1), is_dead_end=True)

    return [*map(node, range(size)), *(dead_end() for _ in dead_ends)]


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
