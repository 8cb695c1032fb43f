"""What is known of each byte of memory, on every path to a point of the program."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import reduce

from ...model.types import Type


@dataclass(frozen=True)
class Object:
    """An alloca, a global or what an argument points to."""

    name: str
    type: Type = field(compare=False)
    align: int = field(compare=False)
    is_local: bool = field(default=True, compare=False)
    # Whether it may get the uses that keep an alloca in memory.
    is_pinned: bool = field(default=False, compare=False)
    is_constant: bool = field(default=False, compare=False)


# An object and an offset in it.
Target = tuple[Object, int]


class Plain(Enum):
    DATA = "the same in every run"
    OPAQUE = "perhaps unwritten or part of an address, but harmless to its neighbours"
    SPOILT = "perhaps poison, and then so is any scalar that is loaded over it"


@dataclass(frozen=True)
class OfPointer:
    targets: frozenset[Target]
    index: int


@dataclass(frozen=True)
class OfPadded:
    """A byte of a type that only a load of the same type may read."""

    type: Type
    index: int


Byte = Plain | OfPointer | OfPadded


def is_padded(type: Type) -> bool:
    """x86_fp80 counts, since LLVM's constants do not keep its invalid encodings."""
    return type.bits % 8 != 0 or type.text == "x86_fp80"


def data(type: Type) -> list[Byte]:
    """A scalar or a vector that may be observed."""
    if is_padded(type):
        return [OfPadded(type, index) for index in range(type.size)]
    return [Plain.DATA] * type.size


def pointer_to(targets: frozenset[Target]) -> list[Byte]:
    return [OfPointer(targets, index) for index in range(8)]


def pointees(content: Sequence[Byte]) -> frozenset[Target]:
    """Empty unless the bytes are one whole pointer."""
    first = content[0]
    if isinstance(first, OfPointer) and content == pointer_to(first.targets):
        return first.targets
    return frozenset()


def may_spoil(byte: Byte) -> bool:
    return byte is Plain.SPOILT or isinstance(byte, OfPadded)


def either(first: Byte, second: Byte) -> Byte:
    if first == second:
        return first
    if isinstance(first, OfPointer) and isinstance(second, OfPointer):
        is_alike = first.index == second.index
        return OfPointer(first.targets | second.targets, first.index) if is_alike else Plain.OPAQUE
    return Plain.SPOILT if may_spoil(first) or may_spoil(second) else Plain.OPAQUE


def as_loaded(type: Type, content: list[Byte]) -> list[Byte]:
    """What is left of some bytes in a value of this type, and so after a store of it."""
    if is_padded(type):
        return content if content == data(type) else [Plain.SPOILT] * type.size
    if type.kind != "scalar" and type.lane.bits >= 8:
        result: list[Byte] = [Plain.OPAQUE] * type.size
        for start, member in type.members:
            span = slice(start, start + member.size)
            result[span] = as_loaded(member, content[span])
        return result
    if any(map(may_spoil, content)):
        return [Plain.SPOILT] * type.size
    if type.text == "ptr" and pointees(content):
        return content
    return [it if it is Plain.DATA else Plain.OPAQUE for it in content]


class Contents:
    """The live objects and their bytes."""

    def __init__(self, objects: dict[Object, list[Byte]]) -> None:
        self.objects = objects

    def copy(self) -> "Contents":
        return Contents({it: content[:] for it, content in self.objects.items()})

    def read(self, targets: Iterable[Target], size: int) -> list[Byte]:
        spans = [self.objects[it][start : start + size] for it, start in targets]
        return [reduce(either, column) for column in zip(*spans, strict=True)]

    def write(self, targets: frozenset[Target], content: list[Byte]) -> None:
        for it, start in targets:
            span = slice(start, start + len(content))
            old = self.objects[it][span]
            self.objects[it][span] = content if len(targets) == 1 else map(either, old, content)
            self._forget_torn_values(it, span)

    def _forget_torn_values(self, written: Object, span: slice) -> None:
        """Pieces of two pointers look like one if both may have the same targets."""
        content = self.objects[written]
        for edge in (span.start, span.stop):
            byte = content[edge] if edge < len(content) else None
            if isinstance(byte, OfPointer) and byte.index and len(byte.targets) > 1:
                content[edge] = Plain.OPAQUE
            elif isinstance(byte, OfPadded) and byte.index:
                content[edge] = Plain.SPOILT

    def end(self, dead: Object) -> None:
        del self.objects[dead]
        for content in self.objects.values():
            for index, byte in enumerate(content):
                if isinstance(byte, OfPointer) and any(it == dead for it, _ in byte.targets):
                    content[index] = Plain.OPAQUE


def joined(paths: Sequence[Contents]) -> Contents:
    first, *others = paths
    result = first.copy()
    for other in others:
        for it, content in result.objects.items():
            if content != other.objects[it]:
                content[:] = map(either, content, other.objects[it])
    return result
