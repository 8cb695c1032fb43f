"""The text of a function as it grows, and what is known at its end."""

from dataclasses import dataclass
from random import Random

from ...model.types import Layout, Type
from .contents import Contents, Object, Target


@dataclass(frozen=True)
class Address:
    """A pointer, and all that it may point to."""

    name: str
    targets: frozenset[Target]

    def ordered(self) -> list[Target]:
        return sorted(self.targets, key=lambda target: (target[0].name, target[1]))

    def room(self) -> int:
        return min(it.type.stride - start for it, start in self.targets)

    def align(self) -> int:
        return min((it.align | start) & -(it.align | start) for it, start in self.targets)

    def is_writable(self) -> bool:
        return not any(it.is_constant for it, _ in self.targets)

    def is_pinned(self) -> bool:
        return all(it.is_pinned for it, _ in self.targets)


@dataclass(frozen=True)
class Style:
    layout: Layout
    stores_poison: bool
    lifetimes: bool


class Builder:
    def __init__(self, random: Random, style: Style, contents: Contents) -> None:
        self.random, self.style, self.layout, self.contents = random, style, style.layout, contents
        # How often an access ignores the declared type. At zero all is as in plain C.
        self.wildness = random.choice((0, 0.1, 0.25, 0.5))
        # One address that a pass cannot follow keeps a whole local in memory, so many functions do
        # without phis and selects of addresses, or without addresses of locals in memory.
        self.chooses, self.links = self.chance(0.4), self.chance(0.35)
        self.lines: list[str] = []
        self.block = "%entry"
        self.names = 0
        # An i64 that differs between calls and between the trips of a loop.
        self.entropy = "%x"
        # The phis and selects of addresses that dominate this point, with the types they lead to.
        self.chosen: list[tuple[Address, Type]] = []

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def name(self, stem: str = "v") -> str:
        self.names += 1
        return f"%{stem}{self.names}"

    def emit(self, text: str) -> None:
        self.lines.append(f"  {text}")

    def value(self, text: str) -> str:
        self.emit(f"{(name := self.name())} = {text}")
        return name

    def start(self, label: str) -> None:
        self.lines.append(f"{label[1:]}:")
        self.block = label

    def number(self, bits: int) -> str:
        """An integer that is known only at run time."""
        wide = max(bits, 64)
        source = self.resized(self.entropy, 64, wide)
        product = self.value(f"mul i{wide} {source}, {self.random.getrandbits(wide - 1) | 1}")
        if bits < 64:
            product = self.value(f"lshr i64 {product}, {64 - bits}")
        return self.resized(product, wide, bits)

    def resized(self, value: str, bits: int, target: int) -> str:
        if bits == target:
            return value
        return self.value(f"{'zext' if bits < target else 'trunc'} i{bits} {value} to i{target}")

    def locals(self) -> list[Object]:
        return [it for it in self.contents.objects if it.is_local]

    def outsiders(self) -> list[Object]:
        return [it for it in self.contents.objects if not it.is_local]
