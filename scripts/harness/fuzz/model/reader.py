"""Reads the types and operands in a line of IR, as `opt` prints it."""

import re
import struct
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from operator import itemgetter

from .types import Layout, Type
from .values import CASTS, POISON, Lane, Stop, Value, cast, ones, pack, signed, unpack

TOKEN = re.compile(r'[%@c]?"[^"]*"|[%@#]?[-\w.$+]+|\S')
SCALAR = re.compile(r"i\d+|ptr|half|float|double|x86_fp80|void")
CONSTANT_WORDS = {"true": 1, "false": 0, "null": 0}
EXPRESSIONS = (
    *("getelementptr", "bitcast", "add", "sub", "xor", *CASTS),
    *("extractelement", "insertelement", "shufflevector"),
)
WORDS = (*CONSTANT_WORDS, "undef", "poison", "zeroinitializer", "splat", *EXPRESSIONS)
OPERAND = re.compile(rf'[-%@\d<\[{{]|c"|({"|".join(WORDS)})$')

# The values of one call, by name.
Frame = dict[str, Value]
Operand = Callable[[Frame], Value]


@dataclass
class Reader:
    # In reverse, after an empty one for the end.
    tokens: list[str]
    layout: Layout
    symbols: Mapping[str, Lane]
    # Reads what follows an opcode, which a constant may have too.
    compute: Callable[[str, "Reader"], Operand]

    def peek(self) -> str:
        return self.tokens[-1]

    def take(self) -> str:
        if not self.peek():
            raise Stop("the model does not know this form")
        return self.tokens.pop()

    def accept(self, token: str) -> bool:
        return self.peek() == token and bool(self.take())

    def words_before_type(self) -> list[str]:
        """Flags, attributes and punctuation."""
        words = []
        while not (self.peek() in ("<", "[", "{") or SCALAR.fullmatch(self.peek())):
            words += self.attribute()
        return words

    def attribute(self) -> list[str]:
        word = self.take()
        if word in ("align", "addrspace"):
            return [word, self.take()]
        if word in ("captures", "dereferenceable", "range", "initializes") and self.accept("("):
            depth = 1
            while depth:
                depth += {"(": 1, ")": -1}.get(self.take(), 0)
        return [word]

    def type(self) -> Type:
        self.words_before_type()
        token = self.take()
        packed = token == "<" and self.accept("{")
        if packed or token == "{":
            fields = []
            while not self.accept("}"):
                fields.append(self.type())
            if packed:
                self.take()
            return self.layout.struct(fields, packed=packed)
        if token in ("<", "["):
            count, element, _ = int(self.take()), self.type(), self.take()
            return (self.layout.vector if token == "<" else self.layout.array)(count, element)
        return self.layout.scalar(token)

    def typed(self) -> tuple[Type, Operand]:
        type = self.type()
        return type, self.operand(type)

    def argument(self) -> tuple[list[str], Operand]:
        """With its attributes."""
        type, words = self.type(), []
        while not OPERAND.match(self.peek()):
            words += self.attribute()
        return words, self.operand(type)

    def label(self) -> str:
        while self.take() != "label":
            pass
        return self.take()

    def operand(self, type: Type) -> Operand:
        self.accept(",")
        # A constant expression repeats the type of its second operand.
        self.accept(type.text)
        if self.peek().startswith("%"):
            return itemgetter(self.take())
        value = self.constant(type)
        return lambda _: value

    def constant(self, type: Type) -> Value:
        token = self.take()
        if token == "undef":
            return [(0, ones(it.lane.bits)) for _, it in type.leaves for _ in range(it.lane_count)]
        if token in ("poison", "zeroinitializer"):
            return [POISON if token == "poison" else (0, 0)] * type.lane_count
        if token.startswith('c"'):
            pieces = re.findall(r"\\\\|\\..|.", token[2:-1])
            return [(int(it[1:], 16) if len(it) == 3 else ord(it[0]), 0) for it in pieces]
        if token in ("<", "[", "{"):
            if type.text.startswith("<{"):
                self.take()
            value = [lane for _ in type.members for lane in self.typed()[1]({})]
            while self.take() != type.text[-1]:
                pass
            return value
        if token == "splat" or token in EXPRESSIONS:
            is_splat = token == "splat"
            value = (
                self.typed()[1]({}) * type.lane_count if is_splat else self.compute(token, self)({})
            )
            self.take()
            return value
        if token.startswith("@"):
            return [self.symbols[token]]
        return [(number(token, type), 0)]

    def address(self) -> Operand:
        """What follows `getelementptr`."""
        type, (_, base) = self.type(), self.typed()
        terms: list[tuple[Operand, int, int]] = []
        offset = 0
        while self.accept(","):
            index_type, index = self.typed()
            if terms and type.text.endswith(("}", "}>")):
                start, type = type.members[index({})[0][0]]
                offset += start
            else:
                type = type.members[0][1] if terms else type
                terms.append((index, index_type.bits, type.stride))

        def compute(frame: Frame) -> Value:
            ((address, undefined),) = base(frame)
            for index, bits, stride in terms:
                ((count, mask),) = index(frame)
                address += signed(count, bits) * stride
                undefined |= mask
            if undefined:
                return [POISON if undefined < 0 else (0, ones(64))]
            return [((address + offset) & ones(64), 0)]

        return compute

    def cast(self, opcode: str) -> Operand:
        flags, (source, operand), target = self.words_before_type(), self.typed(), self.type()
        if opcode == "bitcast":
            big = self.layout.is_big_endian
            return lambda frame: unpack(pack(operand(frame), source, big), target, big)
        widths = source.lane.bits, target.lane.bits
        return lambda frame: [cast(opcode, flags, *widths, it) for it in operand(frame)]


def tokens(line: str) -> list[str]:
    return ["", *reversed(TOKEN.findall(line))]


def number(token: str, type: Type) -> int:
    if token in CONSTANT_WORDS:
        return CONSTANT_WORDS[token]
    if not token.lstrip("-")[:1].isdigit():
        raise Stop(f"the model does not know '{token}'")
    if type.text.startswith("i"):
        return int(token) & ones(type.bits)
    if token.startswith(("0xK", "0xH")):
        return int(token[3:], 16)
    # A float is written as the double of the same value.
    is_hex = token.startswith("0x")
    double = bytes.fromhex(token[2:].zfill(16)) if is_hex else struct.pack(">d", float(token))
    bits = int.from_bytes(double, "big")
    if type.text == "double":
        return bits
    if bits >> 52 & 0x7FF == 0x7FF:
        # A conversion would make a signalling NaN quiet.
        return bits >> 63 << 31 | bits >> 29 & ones(31)
    return int.from_bytes(struct.pack(">f", *struct.unpack(">d", double)), "big")
