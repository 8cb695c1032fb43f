"""Runs a module on several lanes, and tells which of them meet at each call of `@meet`.

Lanes share nothing, so they run one after the other. Each gives a name to every convergent
operation that it executes, and those meet that give the same name. By LLVM's rules, that is made of

- the operation;
- with a token, the name of the operation that made the token;
- without one, the call of the function, and the trips so far of each loop around the operation;
- how often the lane has had all that before.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import partial

from .loops import headers_around
from .machine import Block, Machine, Terminator
from .reader import Frame, Operand, Reader
from .types import Layout
from .values import Value, defined

LANE_COUNT = 8
LANE_ID = "@llvm.amdgcn.workitem.id.x"
TOKEN_MAKER = "@llvm.experimental.convergence."


@dataclass
class Activation:
    number: int
    trips: dict[str, int] = field(default_factory=dict)


class Wave(Machine):
    def __init__(self, module: str, layout: Layout) -> None:
        super().__init__(module, layout)
        self.lane = 0
        self.seen: Counter[Hashable] = Counter()
        self.activations: list[Activation] = []
        self.names: dict[Hashable, int] = {}
        # For each lane, the arguments and the name of each call of `@meet`.
        self.meetings: dict[int, list[tuple[list[int], int]]] = defaultdict(list)
        self.places: dict[int, tuple[str, list[str]]] = {}
        for function in self.functions.values():
            blocks = function.blocks
            edges = {at: re.findall(r"label (%[^\s,]+)", it.lines[-1]) for at, it in blocks.items()}
            for label, headers in headers_around(edges).items():
                self.places[id(blocks[label])] = label, headers

    def report(self) -> str:
        lanes = defaultdict(list)
        for self.lane in range(LANE_COUNT):
            self.seen.clear()
            self.run("@main", [])
            for _, name in self.meetings[self.lane]:
                lanes[name].append(self.lane)
        return "".join(
            f"lane {lane} at {arguments} meets {lanes[name]}\n"
            for lane, meetings in self.meetings.items()
            for arguments, name in meetings
        )

    def name(self, *parts: Hashable) -> int:
        self.seen[parts] += 1
        return self.names.setdefault((parts, self.seen[parts]), len(self.names))

    def run(self, name: str, arguments: list[Value]) -> Value:
        self.activations.append(Activation(self.name(name)))
        result = super().run(name, arguments)
        self.activations.pop()
        return result

    def read(self, block: Block) -> Terminator:
        block.steps.append(("", "", partial(self.enter, *self.places[id(block)])))
        return super().read(block)

    def enter(self, label: str, headers: list[str], _: Frame) -> Value:
        now = self.activations[-1]
        now.trips = {it: now.trips.get(it, 0) + (it == label) for it in headers}
        return []

    def call(self, reader: Reader) -> Operand:
        words, site = reader.tokens[::-1], object()
        callee = next(it for it in words if it.startswith("@"))
        if callee == LANE_ID:
            return lambda _: [(self.lane, 0)]
        if callee != "@meet" and not callee.startswith(TOKEN_MAKER):
            return super().call(reader)
        token = words[words.index('"convergencectrl"') + 3] if "[" in words else None
        while reader.take() != "(":
            pass
        arguments = []
        while not reader.accept(")"):
            arguments.append(reader.argument()[1])

        def execute(frame: Frame) -> Value:
            now = self.activations[-1]
            name = self.name(site, *frame[token] if token else (now.number, *now.trips.values()))
            if callee == "@meet":
                values = [defined(it(frame)[0], "an argument") for it in arguments]
                self.meetings[self.lane].append((values, name))
            return [(name, 0)]

        return execute
