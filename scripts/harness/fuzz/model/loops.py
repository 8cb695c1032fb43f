"""Natural loops, by their definition."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def reached(starts: Iterable[Node], after: Callable[[Node], Iterable[Node]]) -> set[Node]:
    seen, stack = set(), list(starts)
    while stack:
        if (node := stack.pop()) not in seen:
            seen.add(node)
            stack += after(node)
    return seen


def headers_around(successors: Mapping[Node, Sequence[Node]]) -> dict[Node, list[Node]]:
    """For each node that the first one reaches, the headers of its loops, outermost first."""
    entry = next(iter(successors))
    live = reached([entry], successors.__getitem__)
    sources = {to: [it for it in live if to in successors[it]] for to in live}

    def body(header: Node) -> set[Node]:
        undominated = reached([entry], lambda it: [] if it == header else successors[it])
        latches = [it for it in sources[header] if it == header or it not in undominated]
        return reached(latches, lambda it: [] if it == header else sources[it])

    bodies = {header: body(header) for header in live}
    headers = sorted(live, key=lambda it: -len(bodies[it]))
    return {node: [it for it in headers if node in bodies[it]] for node in live}
