"""Memory that holds undef and poison bit by bit, and checks each access."""

from typing import Literal

from .types import Type
from .values import Lane, Stop, Value, defined, ones, pack, unpack

# The high bits of an address number its allocation.
OFFSET_BITS = 24


class Allocation:
    def __init__(self, start: int, size: int) -> None:
        self.start, self.size = start, size
        self.is_constant = False
        self.restart(is_live=True)

    def restart(self, *, is_live: bool) -> None:
        self.is_live = is_live
        clear, full = bytearray(self.size), bytearray(b"\xff" * self.size)
        # In the order of `Bits`. A load outside the lifetime gives poison.
        self.planes = [clear[:], full, clear] if is_live else [clear[:], clear, full]


class Memory:
    def __init__(self, is_big_endian: bool) -> None:
        self.is_big_endian = is_big_endian
        self.order: Literal["big", "little"] = "big" if is_big_endian else "little"
        self.allocations: dict[int, Allocation] = {}
        self.count = 0

    def allocate(self, size: int, align: int) -> Lane:
        """It is no better aligned than was asked, so that an access which claims more is caught."""
        self.count += 1
        start = (self.count << OFFSET_BITS) + align
        self.allocations[self.count] = Allocation(start, size)
        return start, 0

    def free(self, pointer: Lane) -> None:
        del self.allocations[pointer[0] >> OFFSET_BITS]

    def find(
        self, pointer: Lane, size: int = 0, align: int = 1, *, writes: bool = False
    ) -> tuple[Allocation, int]:
        address = defined(pointer, "an address")
        found = self.allocations.get(address >> OFFSET_BITS)
        if not found or not 0 <= address - found.start <= found.size - size:
            raise Stop("an access is out of bounds")
        if address % align:
            raise Stop("an access is misaligned")
        if writes and (found.is_constant or not found.is_live):
            raise Stop("a store is to a constant, or outside a lifetime")
        return found, address - found.start

    def load(self, pointer: Lane, type: Type, align: int) -> Value:
        allocation, start = self.find(pointer, type.size, align)
        value = []
        for offset, leaf in type.leaves:
            span = slice(start + offset, start + offset + leaf.size)
            bits, undef, poison = (int.from_bytes(it[span], self.order) for it in allocation.planes)
            value += unpack((bits, undef, poison), leaf, self.is_big_endian)
        return value

    def store(self, pointer: Lane, type: Type, align: int, value: Value) -> None:
        """Padding becomes undef, between fields and within a byte."""
        allocation, start = self.find(pointer, type.size, align, writes=True)
        if type.kind == "aggregate":
            self.fill(pointer, type.size, 1, (0, 0xFF))
        first = 0
        for offset, leaf in type.leaves:
            lanes = value[first : first + leaf.lane_count]
            first += leaf.lane_count
            bits, undef, poison = pack(lanes, leaf, self.is_big_endian)
            undef |= ones(8 * leaf.size) ^ ones(leaf.bits)
            span = slice(start + offset, start + offset + leaf.size)
            for plane, number in zip(allocation.planes, (bits, undef, poison), strict=True):
                plane[span] = number.to_bytes(leaf.size, self.order)

    def fill(self, pointer: Lane, size: int, align: int, byte: Lane) -> None:
        allocation, start = self.find(pointer, size, align, writes=True)
        parts = (0, 0, 0xFF) if byte[1] < 0 else (*byte, 0)
        for plane, part in zip(allocation.planes, parts, strict=True):
            plane[start : start + size] = bytes([part]) * size

    def copy(self, target: Lane, source: Lane, size: int, aligns: list[int]) -> None:
        written, to = self.find(target, size, aligns[0], writes=True)
        read, start = self.find(source, size, aligns[1])
        for plane, other in zip(written.planes, read.planes, strict=True):
            plane[to : to + size] = other[start : start + size]

    def string(self, pointer: Lane) -> str:
        allocation, start = self.find(pointer)
        return allocation.planes[0][start:].partition(b"\0")[0].decode()
