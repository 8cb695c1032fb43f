"""Writes the instructions of one block, and tracks the values of the variables in it."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

INTEGERS = {"i1": 1, "i8": 8, "i16": 16, "i32": 32, "i64": 64}
VECTORS = {"<4 x i32>": (4, "i32"), "<2 x i64>": (2, "i64")}
TYPES = [*INTEGERS, *VECTORS, "double", "ptr"]


@dataclass(frozen=True)
class Value:
    type: str
    name: str

    def __str__(self) -> str:
        return f"{self.type} {self.name}"


@dataclass(frozen=True)
class Variable:
    name: str
    type: str
    # A variable that has no alloca has a phi at every join, whether it needs one or not.
    in_memory: bool


@dataclass
class Builder:
    random: Random
    numbers: Iterator[int]
    label: str
    lines: list[str]
    current: dict[Variable, Value]
    # Well-defined values that dominate this point. Using one that its variable has since lost
    # makes live ranges overlap, as in the lost-copy problem.
    history: list[Value]

    def emit(self, type_: str, instruction: str) -> Value:
        value = Value(type_, f"%t{next(self.numbers)}")
        self.lines.append(f"  {value.name} = {instruction}")
        return value

    def do(self, instruction: str) -> None:
        self.lines.append(f"  {instruction}")

    def start(self, label: str) -> None:
        self.lines.append(f"{label}:")
        self.label = label

    def read(self, variable: Variable) -> Value:
        if variable.in_memory:
            return self.emit(variable.type, f"load {variable.type}, ptr %{variable.name}")
        return self.current[variable]

    def write(self, variable: Variable, value: Value) -> None:
        if variable.in_memory:
            self.do(f"store {value}, ptr %{variable.name}")
        else:
            self.current[variable] = value

    def binary(self, opcode: str, left: Value, right: str | int) -> Value:
        type_ = "i1" if "cmp" in opcode else left.type
        return self.emit(type_, f"{opcode} {left}, {right}")

    def select(self, condition: Value, yes: Value, no: str | int) -> Value:
        return self.emit(yes.type, f"select {condition}, {yes}, {yes.type} {no}")

    def observe(self, value: Value) -> Value:
        """Add a value to the checksum, and give the new checksum."""
        return self.emit("i64", f"call i64 @observe({self.convert(value, 'i64')})")

    def constant(self, type_: str) -> Value:
        if type_ in VECTORS:
            count, lane = VECTORS[type_]
            return Value(type_, f"<{', '.join(str(self.constant(lane)) for _ in range(count))}>")
        if type_ == "ptr":
            return Value(type_, f"getelementptr (i32, ptr @table, i64 {self.random.randrange(8)})")
        if type_ == "double":
            return Value(type_, self.random.choice(["0.0", "-0.0", "1.0", "-2.5", "1024.0"]))
        if type_ == "i1":
            return Value(type_, self.random.choice(["true", "false"]))
        limit = 1 << (INTEGERS[type_] - 1)
        choices = [0, 0, 1, 1, 2, 3, -1, limit - 1, -limit, self.random.randrange(limit)]
        return Value(type_, str(self.random.choice(choices)))

    def convert(self, value: Value, to: str) -> Value:
        """A value of another type. Pointers stay in the first half of @table."""
        if value.type == to:
            return value
        if value.type not in INTEGERS:
            return self.convert(self.as_integer(value), to)
        if to in VECTORS:
            count, lane = VECTORS[to]
            operands = f"{self.constant(to)}, {self.convert(value, lane)}"
            return self.emit(to, f"insertelement {operands}, i32 {self.random.randrange(count)}")
        if to == "ptr":
            index = self.binary("and", self.convert(value, "i64"), 7)
            return self.emit(to, f"getelementptr inbounds i32, ptr @table, {index}")
        if to == "double":
            return self.emit(to, f"sitofp {value} to double")
        narrows = INTEGERS[to] < INTEGERS[value.type]
        cast = "trunc" if narrows else self.random.choice(["zext", "sext"])
        return self.emit(to, f"{cast} {value} to {to}")

    def as_integer(self, value: Value) -> Value:
        """An integer that depends on neither an address nor the bits of a NaN."""
        if value.type == "double":
            return self.emit("i64", f"call i64 @llvm.fptosi.sat.i64.f64({value})")
        if value.type == "ptr":
            offset = self.random.randrange(8)
            address = self.emit("ptr", f"getelementptr inbounds i32, {value}, i64 {offset}")
            return self.emit("i32", f"load i32, {address}")
        count, lane = VECTORS[value.type]
        return self.emit(lane, f"call {lane} @llvm.vector.reduce.add.v{count}{lane}({value})")
