"""The regions of memory that a nest reaches, and the numbers that the driver draws for it."""

from dataclasses import dataclass, field
from random import Random

# As in dry.h and driver.h. The last region is that of `patch`.
REGIONS, KNOBS, ARGUMENTS = 8, 10, 4
PATCH = REGIONS - 1


def size_of(type_: str) -> int:
    return 8 if type_.endswith("ptr") else int(type_.removeprefix("any_")[1:]) // 8


@dataclass(frozen=True)
class Place:
    """An address in C, the region that it is reached through, and the type that it holds."""

    type: str
    region: int
    address: str

    def load(self) -> str:
        return f"LOAD({self.type}, {self.region}, {self.address})"

    def store(self, value: str) -> str:
        return f"STORE({self.type}, {self.region}, {self.address}, {value});"

    def at(self, index: str) -> "Place":
        return Place(self.type, self.region, f"AT({self.type}, {self.address}, {index})")

    def bytes(self, size: str, *, writes: bool) -> str:
        return f"BYTES({self.region}, {self.address}, {size}, {int(writes)})"


@dataclass
class Buffer:
    start: Place
    # The field that points to it.
    holder: Place | None = None
    # If so, `holder` is the first of a table of pointers to its rows.
    has_rows: bool = False
    # The knob that indices are checked against, and how the nest reads it.
    length: tuple[int, str] | None = None


@dataclass
class Record:
    region: int
    address: str
    fields: list[Place] = field(default_factory=list)


class Memory:
    """Records that hang from arguments or from each other, and buffers that hang from either."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.looseness = random.choice([0, 0.5, 1, 1])
        self.alignments = [1] * REGIONS
        self.roles: list[str] = []
        self.fields: list[str] = []
        self.pointer_fields: list[int] = []
        self.records: list[Record] = []
        self.arguments = list(range(ARGUMENTS))
        self.further = list(range(ARGUMENTS, PATCH))
        for _ in range(random.choice([1, 1, 2, 2, 3])):
            region, address, _ = self._region(0.7)
            self.records.append(Record(region, address))
        self.buffers = [self._buffer() for _ in range(random.choice([1, 2, 2, 3]))]

    def spelled(self, type_: str) -> str:
        return f"any_{type_}" if self.random.random() < self.looseness else type_

    def knob(self, role: str, in_memory: float) -> tuple[int, str]:
        """A number in some role, and an expression for it: a variable, or the load of a field."""
        if len(self.roles) == KNOBS:
            return KNOBS - 1, f"k{KNOBS - 1}"
        if self.random.random() < in_memory:
            place = self.cell(role, self.random.choice(["i32", "u32", "i64", "u64"]))
            return len(self.roles) - 1, place.load()
        self.roles.append(role)
        return len(self.roles) - 1, f"k{len(self.roles) - 1}"

    def far_knob(self, role: str) -> str:
        """The load of a field whose record is itself behind a pointer, if there can be one."""
        if self.further and all(it.region < ARGUMENTS for it in self.records):
            region, address, _ = self._region(1)
            self.records.append(Record(region, address))
        record = max(self.records, key=lambda it: it.region)
        type_ = self.spelled(self.random.choice(["i32", "u32", "i64", "u64"]))
        return self._field("KNOB", type_, self.knob(role, 0)[0], record).load()

    def cell(self, role: str, type_: str) -> Place:
        """A new field that starts out with a knob."""
        knob, _ = self.knob(role, 0)
        return self._field("KNOB", self.spelled(type_), knob)

    def _field(self, content: str, type_: str, source: int, record: Record | None = None) -> Place:
        record = record or (self.records[-1] if self.random.random() < 0.5 else None)
        record = record or self.random.choice(self.records)
        offset = 8 * len(record.fields)
        place = Place(type_, record.region, f"AT(u8, {record.address}, {offset})")
        record.fields.append(place)
        self._align(place)
        self.fields.append(f"{{{content}, {record.region}, {offset}, {size_of(type_)}, {source}}}")
        return place

    def _align(self, place: Place) -> None:
        if not place.type.startswith("any_"):
            self.alignments[place.region] = max(self.alignments[place.region], size_of(place.type))

    def _region(self, indirection: float) -> tuple[int, str, Place | None]:
        """A new region, its address, and the field that holds that."""
        is_indirect = self.records and self.further and self.random.random() < indirection
        if self.arguments and not is_indirect:
            region = self.arguments.pop(0)
            return region, f"r{region}", None
        region = (self.further or self.arguments).pop(0)
        self.pointer_fields.append(len(self.fields))
        holder = self._field("POINTER", self.spelled("ptr"), region)
        return region, holder.load(), holder

    def _buffer(self) -> Buffer:
        type_ = self.spelled(self.random.choice(["u8", "u8", "u16", "u32", "u32", "u64"]))
        region, address, holder = self._region(0.5)
        has_rows = len(self.further) > 1 and self.random.random() < 0.15
        if has_rows:
            holder = Place(self.spelled("ptr"), region, address)
            self._align(holder)
            region, address = self.further.pop(0), holder.load()
            self.fields.append(f"{{TABLE, {holder.region}, 0, 8, {region}}}")
        start = Place(type_, region, address)
        self._align(start)
        return Buffer(start, holder, has_rows)
