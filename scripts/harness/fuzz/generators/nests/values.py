"""Indices, values and conditions, from what is in scope at some depth of a nest."""

from dataclasses import dataclass
from random import Random

from .memory import Buffer, Memory, Place

WIDE_TYPES = ["i32", "i64", "i64", "u32", "u64", "u64"]
NARROW_TYPES = ["u8", "i8", "u16", "i16"]
MACROS = {"+": "ADD", "-": "SUB", "*": "MUL"}


def compute(type_: str, left: str, operator: str, right: str) -> str:
    """Arithmetic that wraps, but in `int` and `long`, where the dry run looks for overflow."""
    if type_ in ("i32", "i64"):
        return f"{MACROS[operator]}({type_}, {left}, {right})"
    wide = "u64" if type_ == "u64" else "u32"
    return f"({type_})(({wide})({left}) {operator} ({wide})({right}))"


@dataclass(frozen=True)
class Level:
    """A loop: its counter, its bound, and the element that it points to, if it walks a buffer."""

    counter: str
    bound: str
    element: Place | None = None


class Values:
    """An expression may need statements before it, which are put in `lines`."""

    def __init__(self, random: Random, memory: Memory, *, unwinds: bool) -> None:
        self.random, self.memory = random, memory
        self.levels: list[Level] = []
        self.lines: list[str] = []
        self.word = random.choice(["u32", "u64"])
        self.usual_type = random.choice(WIDE_TYPES)
        self.check_share = random.choice([0, 0, 0, 0.6, 1])
        self.memory_share = random.choice([0, 0.3, 0.8])
        self.failure = "throw" if unwinds else "fail"
        self.known: dict[str, list[str]] = {}
        self.cells: list[Place] = []
        self.names = 0

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def type(self) -> str:
        if self.chance(0.8):
            return self.usual_type
        return self.random.choice(WIDE_TYPES + NARROW_TYPES * 2)

    def number(self, role: str) -> str:
        known = self.known.setdefault(role, [])
        if not known or self.chance(0.6 if role == "COUNT" else 0.2):
            known.append(self.memory.knob(role, self.memory_share)[1])
            return known[-1]
        return self.random.choice(known)

    def bound(self) -> str:
        count = self.memory.far_knob("COUNT") if self.chance(0.1) else self.number("COUNT")
        if self.chance(0.8):
            return count
        type_, other = self.type(), self.number(self.random.choice(["COUNT", "STRIDE"]))
        return self.random.choice(
            [
                compute(type_, count, self.random.choice("+-*"), other),
                compute(type_, count, "-", "1"),
                f"({count} / 2)",
                f"({count} & -2)",
                f"({count} < {other} ? {count} : {other})",
                f"({other} > 0 ? {count} / {other} : 0)",
            ]
        )

    def counter(self) -> str:
        level = self.levels[-1] if self.chance(0.6) else self.random.choice(self.levels)
        return level.counter

    def affine(self, type_: str) -> str:
        inner, outer = self.levels[-1], self.random.choice(self.levels[:-1] or self.levels)
        match self.random.choice("iiiiccssrrtodhw" if len(self.levels) > 1 else "iiiicssdhw"):
            case "c":
                index = compute(type_, inner.counter, "*", str(self.random.choice([2, 3, 8, -1])))
            case "s":
                index = compute(type_, inner.counter, "*", self.number("STRIDE"))
            case "r":
                pitch = inner.bound if self.chance(0.5) else self.number("STRIDE")
                row = compute(type_, outer.counter, "*", pitch)
                index = compute(type_, row, "+", inner.counter)
            case "t":
                column = compute(type_, inner.counter, "*", self.number("STRIDE"))
                index = compute(type_, column, self.random.choice("++-"), outer.counter)
            case "o":
                index = outer.counter
            case "d":
                index = compute(type_, inner.bound, "-", inner.counter)
            case "h":
                index = self.shifted(inner.counter, outer.counter)
            case "w":
                narrow = self.random.choice(["u16", "u16", "i16"])
                other = outer.counter if self.chance(0.3) else self.number("START")
                index = compute(narrow, inner.counter, "+", other)
            case _:
                index = inner.counter
        if self.chance(0.3):
            offset = self.number("START") if self.chance(0.5) else str(self.random.randint(1, 3))
            index = compute(type_, index, self.random.choice("++-"), offset)
        return f"({type_})({index})"

    def shifted(self, inner: str, outer: str) -> str:
        """An index with a shift by an amount that is known only at run time."""
        type_ = self.random.choice(["u32", "u64"])
        amount = (
            outer if self.chance(0.15) else self.number(self.random.choice(["START", "STRIDE"]))
        )
        places = self.random.choice([f"PLACES({type_}, {amount})", f"({amount} & 31)"])
        return self.random.choice(
            [
                f"(({type_}){inner} << {places})",
                f"(({type_}){inner} >> {places})",
                f"((i{type_[1:]}){inner} >> {places})",
                f"((({type_}){outer} << {places}) + ({type_}){inner})",
                f"((({type_})1 << {places}) + ({type_}){inner})",
            ]
        )

    def index(self) -> str:
        type_ = self.type()
        index = self.affine(type_)
        if self.chance(0.75):
            return index
        if self.chance(0.5):
            data = self.start(self.random.choice(self.memory.buffers)).at(self.counter()).load()
            index = f"({type_}){data}"
            if self.chance(0.3):
                return f"(u8){data}"
        value, limit = self.name("x"), self.name("limit")
        self.lines.append(f"{type_} {value} = {index}, {limit} = {self.levels[-1].bound};")
        return self.random.choice(
            [
                f"({value} & {self.random.choice([1, 7, 12])})",
                f"({value} & {limit})",
                f"({value} % {self.random.choice([3, 8])})",
                f"({limit} > 0 ? {value} % {limit} : 0)",
                f"({value} < {limit} ? {value} : {limit})",
                f"({value} < 1 ? 1 : {value} > 6 ? 6 : {value})",
                f"((u8){value} >> {self.random.randint(1, 5)})",
                f"({value} >> 1)",
                f"({value} / 3)",
                f"({value} ^ 1)",
            ]
        )

    def fail_if(self, condition: str) -> None:
        self.names += 1
        self.lines.append(f"if ({condition}) {self.failure}({self.names}, {self.counter()});")

    def overflow_checked(self) -> str:
        type_, result = self.type(), self.name("x")
        operation, role = self.random.choice(
            [("mul", "STRIDE"), ("add", "START"), ("sub", "START")]
        )
        operands = f"({type_}){self.counter()}, ({type_}){self.number(role)}"
        self.lines.append(f"{type_} {result};")
        self.fail_if(f"__builtin_{operation}_overflow({operands}, &{result})")
        return result

    def checked(self, buffer: Buffer, index: str) -> str:
        """The index, which in some nests is first checked against the buffer's length."""
        if not self.chance(self.check_share):
            return index
        buffer.length = buffer.length or self.memory.knob("LENGTH", self.memory_share)
        (knob, length), name = buffer.length, self.name("x")
        type_ = self.random.choice(["u64", "u64", "u64", "i64", "u32", "i32"])
        self.lines.append(f"{type_} {name} = CHECKED({knob}, {index});")
        beyond = f"{name} >= ({type_}){length}"
        if self.chance(0.1):
            beyond = f"{compute(type_, name, '+', '1')} > ({type_}){length}"
        self.fail_if(f"{name} < 0 || {beyond}" if type_[0] == "i" else beyond)
        return name

    def start(self, buffer: Buffer) -> Place:
        if not (buffer.has_rows and buffer.holder and self.levels):
            return buffer.start
        row = buffer.holder.at(self.levels[0].counter).load()
        return Place(buffer.start.type, buffer.start.region, row)

    def element(self) -> Place:
        walked = [level.element for level in self.levels if level.element]
        if walked and self.chance(0.6):
            return self.random.choice(walked).at(self.random.choice("00001"))
        buffer = self.random.choice(self.memory.buffers)
        index = self.overflow_checked() if self.chance(self.check_share / 5) else self.index()
        start = self.start(buffer)
        if self.chance(0.04):
            other = self.start(self.random.choice(self.memory.buffers))
            either = f"({self.counter()} & 1 ? {start.address} : {other.address})"
            start = Place(start.type, start.region, either)
        return start.at(self.checked(buffer, index))

    def cell(self) -> Place:
        """A place that stays the same in the innermost loop."""
        if len(self.levels) > 1 and self.chance(0.4):
            buffer = self.random.choice(self.memory.buffers)
            index = self.random.choice(self.levels[:-1]).counter
            return self.start(buffer).at(self.checked(buffer, index))
        if self.chance(0.1):
            return self.random.choice(self.memory.buffers).start.at(self.number("START"))
        if self.cells and self.chance(0.06):
            whole = self.random.choice(self.cells)
            part = Place("u8", whole.region, whole.address).at(self.random.choice("0013"))
            return Place(self.random.choice(["u8", "any_u16"]), part.region, part.address)
        if not self.cells or self.chance(0.4):
            type_ = self.random.choice(["u8", "u32", "u32", "u64"])
            self.cells.append(self.memory.cell("THRESHOLD", type_))
        return self.random.choice(self.cells)

    def operand(self) -> str:
        match self.random.choices("ecisp", [10, 6, 3, 1, 0.4])[0]:
            case "e":
                return self.element().load()
            case "c":
                return self.cell().load()
            case "i":
                return self.counter()
            case "p":
                return f"peek({self.cell().bytes('1', writes=False)})"
        return "sum"

    def value(self) -> str:
        value = f"({self.word}){self.operand()}"
        if self.chance(0.5):
            value = f"({value} {self.random.choice('+^*-')} ({self.word}){self.operand()})"
        return value if self.chance(0.6) else f"({value} + {self.random.randint(1, 9)})"

    def condition(self) -> str:
        counter, bound = self.levels[-1].counter, self.levels[-1].bound
        match self.random.choice("bbddttij"):
            case "j":
                left, right = self.condition(), self.condition()
                return f"({left}) {self.random.choice(['&&', '||'])} ({right})"
            case "b":
                last = compute(self.usual_type, counter, "+", "1")
                edges = [f"{counter} > 0", f"{last} < {bound}", f"{self.counter()} != 1"]
                edges.append(f"{self.levels[0].counter} < {self.number('THRESHOLD')}")
                return self.random.choice([*edges, f"{counter} & 1"])
            case "d":
                return f"{self.element().load()} & {self.random.choice([1, 3, 128])}"
            case "t":
                relation = self.random.choice([">", "==", "<"])
                left = f"(u8){self.operand()}" if self.chance(0.6) else counter
                return f"{left} {relation} {self.number('THRESHOLD')}"
        return f"{self.number('THRESHOLD')} > 1"
