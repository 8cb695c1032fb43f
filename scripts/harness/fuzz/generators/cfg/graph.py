"""Random control-flow graphs, in which every block that runs has a way forward to a return."""

import platform
from dataclasses import dataclass, replace
from enum import Enum, auto
from random import Random

from ...model.loops import reached


class Exit(Enum):
    RETURN = auto()
    JUMP = auto()
    BRANCH = auto()
    SWITCH = auto()
    INDIRECT = auto()
    INVOKE = auto()
    UNREACHABLE = auto()
    ASM_GOTO = auto()
    RESUME = auto()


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
    # Such a node runs while an exception is under way, and leads only to its like.
    is_cleanup: bool = False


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


def unwinding_graph(random: Random) -> list[Node]:
    """A graph of branches, some of them made invokes or `asm goto`, and cleanups that resume."""
    graph = branching_graph(random)
    live = [index for index, node in enumerate(graph) if not node.is_dead_end]
    plain = [it for it in live[1:] if graph[it].exit is Exit.RETURN or random.random() < 0.85]
    pads = [it for it in live[1:] if it not in plain]

    first, count = len(graph), random.choice([0, 1, 3, 6])
    cleanup_pads = range(first, first + count // 2 + count % 2)
    cleanups = range(cleanup_pads.stop, first + count)
    for index in range(first, first + count):
        later = [it for it in cleanups if it > index]
        node = Node(Exit.RESUME, [])
        if later and random.random() < 0.8:
            others = random.choices(cleanups, k=random.randrange(2))
            node = Node(Exit.BRANCH if others else Exit.JUMP, [random.choice(later), *others])
        graph.append(replace(node, is_pad=index in cleanup_pads, is_cleanup=True))

    for index in live:
        node = graph[index]
        targets = [min(it for it in plain if it > to) if to in pads else to for to in node.targets]
        kind, landings = node.exit, [*pads, *cleanup_pads]
        if landings and targets and random.random() < 0.4:
            kind, targets = Exit.INVOKE, [targets[0], random.choice(landings)]
        elif kind is Exit.BRANCH and platform.machine() == "x86_64" and random.random() < 0.15:
            kind = Exit.ASM_GOTO
        graph[index] = replace(node, exit=kind, targets=targets, is_pad=index in pads)
    return graph


def reachable(graph: list[Node], avoiding: int | None = None) -> set[int]:
    return reached([0], lambda index: [] if index == avoiding else graph[index].targets) - {
        avoiding
    }


def strict_dominators(graph: list[Node]) -> list[list[int]]:
    """For each node. Of an unreachable one only the entry is listed."""
    nodes = range(len(graph))
    live = reachable(graph)
    dominated = [set(nodes), *(live - reachable(graph, avoiding=index) for index in nodes[1:])]
    return [[a for a in nodes if a != b and b in dominated[a]] for b in nodes]
