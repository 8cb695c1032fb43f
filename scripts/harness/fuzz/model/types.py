"""LLVM's types, and how the 64-bit targets lay them out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

NAMED_BITS = {"ptr": 64, "half": 16, "float": 32, "double": 64, "x86_fp80": 80, "void": 0}


def round_up(size: int, align: int) -> int:
    return -(-size // align) * align


def natural_alignment(bits: int) -> int:
    return 1 << max(0, (bits - 1) // 8).bit_length()


@dataclass(frozen=True)
class Type:
    text: str
    bits: int = field(compare=False)
    align: int = field(compare=False)
    # The fields, elements or lanes, each with its offset in bytes.
    members: Sequence[tuple[int, "Type"]] = field(default=(), compare=False)
    kind: Literal["scalar", "vector", "aggregate"] = "scalar"

    def __str__(self) -> str:
        return self.text

    @cached_property
    def size(self) -> int:
        """The bytes that a store writes."""
        return round_up(self.bits, 8) // 8

    @cached_property
    def stride(self) -> int:
        return round_up(self.size, self.align)

    @cached_property
    def lane(self) -> "Type":
        return self.members[0][1] if self.kind == "vector" else self

    @cached_property
    def lane_count(self) -> int:
        """How many scalars it holds, at any depth."""
        return 1 if self.kind == "scalar" else sum(it.lane_count for _, it in self.members)

    @cached_property
    def leaves(self) -> list[tuple[int, "Type"]]:
        """The scalars and vectors in it, each with its offset."""
        if self.kind != "aggregate":
            return [(0, self)]
        return [(start + at, leaf) for start, it in self.members for at, leaf in it.leaves]


class Layout:
    """Makes types. Of a data layout, it reads only what differs between the targets in use."""

    def __init__(self, description: str) -> None:
        self.is_big_endian = description.startswith("E")
        self.has_fp80 = "f80:128" in description
        self._widest_scalar = 16 if "i128:128" in description else 8
        self._vector128 = 8 if "v128:64" in description else 16
        self._scalars: dict[str, Type] = {}

    def scalar(self, text: str) -> Type:
        if text not in self._scalars:
            bits = NAMED_BITS[text] if text in NAMED_BITS else int(text.removeprefix("i"))
            align = min(natural_alignment(bits), self._widest_scalar)
            self._scalars[text] = Type(text, bits, align)
        return self._scalars[text]

    def integer(self, bits: int) -> Type:
        return self.scalar(f"i{bits}")

    def vector(self, count: int, lane: Type) -> Type:
        bits = count * lane.bits
        align = self._vector128 if bits == 128 else natural_alignment(bits)
        lanes = [(index * lane.bits // 8, lane) for index in range(count)]
        return Type(f"<{count} x {lane}>", bits, align, lanes, "vector")

    def array(self, count: int, element: Type) -> Type:
        members = [(index * element.stride, element) for index in range(count)]
        bits = 8 * count * element.stride
        return Type(f"[{count} x {element}]", bits, element.align, members, "aggregate")

    def struct(self, fields: Sequence[Type], *, packed: bool = False) -> Type:
        members, end = [], 0
        for member in fields:
            start = end if packed else round_up(end, member.align)
            members.append((start, member))
            end = start + member.stride
        align = 1 if packed else max((it.align for it in fields), default=1)
        text = f"{{ {', '.join(map(str, fields))} }}"
        bits = 8 * round_up(end, align)
        return Type(f"<{text}>" if packed else text, bits, align, members, "aggregate")
