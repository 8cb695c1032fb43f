"""Makes values, moves them to and from memory, and observes those that are defined."""

from dataclasses import dataclass

from ...model.types import Type
from . import places
from .builder import Address, Builder
from .contents import Byte, Plain, as_loaded, data, pointer_to


@dataclass(frozen=True)
class Value:
    type: Type
    name: str
    content: list[Byte]

    def __str__(self) -> str:
        return f"{self.type} {self.name}"


def poison(b: Builder, type: Type) -> Value:
    """The constant, or a sum that overflows in about half the calls."""
    name = "poison"
    if type.text.startswith("i") and type.bits >= 8 and b.chance(0.7):
        name = b.value(f"add nsw {type} {b.number(type.bits)}, {2 ** (type.bits - 1) - 1}")
    return Value(type, name, [Plain.SPOILT] * type.size)


def fresh(b: Builder, type: Type) -> Value:
    if b.style.stores_poison and b.chance(0.1):
        return poison(b, type)
    if type.kind != "scalar" and type.lane.bits >= 8:
        return assembled(b, type)
    if type.text == "ptr":
        if b.chance(0.1):
            return Value(type, "null", data(type))
        if b.links and b.chance(0.6):
            address = places.direct(b)[0]
        else:
            # A pointer to a pointer makes a chain.
            address = places.fitting(b, type, writes=True, outside=0.1 if b.links else 1)
        return Value(type, address.name, pointer_to(address.targets))
    is_constant = b.chance(0.3)
    name = str(b.random.getrandbits(type.bits)) if is_constant else b.number(type.bits)
    if type.text == "x86_fp80":
        # A normal number, whatever its other bits.
        name = b.value(f"or i80 {b.value(f'lshr i80 {name}, 17')}, {0x4000 << 64 | 1 << 63}")
    if not type.text.startswith("i"):
        name = b.value(f"bitcast i{type.bits} {name} to {type}")
    return Value(type, name, data(type))


def assembled(b: Builder, type: Type) -> Value:
    name = "poison" if b.style.stores_poison else "undef"
    content: list[Byte] = [Plain.OPAQUE] * type.size
    for index, (start, member) in enumerate(type.members):
        part = fresh(b, member)
        content[start : start + member.size] = part.content
        if type.kind == "vector":
            name = b.value(f"insertelement {type} {name}, {part}, i32 {index}")
        else:
            name = b.value(f"insertvalue {type} {name}, {part}, {index}")
    return Value(type, name, content)


def access(b: Builder, opcode: str, operand: str, type: Type, address: Address) -> str:
    align, manner, order = address.align(), "", ""
    if address.is_pinned() and b.chance(0.3):
        is_word = type.kind == "scalar" and type.bits in (8, 16, 32, 64)
        if is_word and align >= type.size and b.chance(0.5):
            manner, order = "atomic ", b.random.choice((" unordered", " monotonic", " seq_cst"))
        else:
            manner = "volatile "
    elif b.chance(0.2):
        align = 1
    return f"{opcode} {manner}{operand}, ptr {address.name}{order}, align {align}"


def load(b: Builder, address: Address, type: Type) -> Value:
    content = as_loaded(type, b.contents.read(address.targets, type.size))
    return Value(type, b.value(access(b, "load", type.text, type, address)), content)


def store(b: Builder, address: Address, value: Value) -> None:
    b.emit(access(b, "store", str(value), value.type, address))
    b.contents.write(address.targets, value.content)


def observe(b: Builder, value: Value) -> None:
    """All of it that is defined."""
    type = value.type
    if type.kind != "aggregate" and type.lane.text != "ptr" and value.content == data(type):
        is_integer = type.text.startswith("i")
        name = value.name if is_integer else b.value(f"bitcast {value} to i{type.bits}")
        for shift in range(0, type.bits, 64):
            word = b.value(f"lshr i{type.bits} {name}, {shift}") if shift else name
            b.emit(f"call i64 @observe(i64 noundef {b.resized(word, type.bits, 64)})")
    elif type.text == "ptr" and value.content == data(type):
        observe(b, Value(b.layout.integer(64), b.value(f"ptrtoint {value} to i64"), value.content))
    elif type.kind != "scalar" and type.lane.bits >= 8:
        for index, (start, member) in enumerate(type.members):
            content = value.content[start : start + member.size]
            if any(it not in (Plain.OPAQUE, Plain.SPOILT) for it in content):
                is_vector = type.kind == "vector"
                opcode, at = ("extractelement", "i32 ") if is_vector else ("extractvalue", "")
                observe(b, Value(member, b.value(f"{opcode} {value}, {at}{index}"), content))
    elif type.text.startswith("i") and Plain.DATA in value.content:
        # The written bytes of a struct that is passed as an integer.
        mask = bytes(0xFF if it is Plain.DATA else 0 for it in value.content)
        number = int.from_bytes(mask, "big" if b.layout.is_big_endian else "little")
        observe(b, Value(type, b.value(f"and {value}, {number}"), data(type)))
