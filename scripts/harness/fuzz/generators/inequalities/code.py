"""Instructions over small integers, each with a second value that says whether it is poison.

The program leaves a call before it would depend on poison or divide by zero, by a way that no
analysis sees. So any flag may go on any instruction, whether or not it always holds.
"""

from dataclasses import dataclass

NEVER = "false"


@dataclass(frozen=True)
class Value:
    name: str
    bits: int
    poison: str = NEVER

    def __str__(self) -> str:
        return f"i{self.bits} {self.name}"


def constant(number: int, bits: int) -> Value:
    half = 1 << bits - 1
    return Value(str((number + half) % (2 * half) - half), bits)


def breach(opcode: str, flag: str, bits: int, result_bits: int) -> list[str]:
    """Lines that set `%broken` if a flag does not hold of `%a` and `%b`."""
    type_, result = f"i{bits}", f"i{result_bits}"
    if flag == "disjoint":
        return [f"%both = and {type_} %a, %b", f"%broken = icmp ne {type_} %both, 0"]
    if flag == "samesign":
        return [f"%mixed = xor {type_} %a, %b", f"%broken = icmp slt {type_} %mixed, 0"]
    if flag == "nneg":
        return [f"%broken = icmp slt {type_} %a, 0"]
    extend = "sext" if flag == "nsw" else "zext"
    return [
        f"%x = {extend} {type_} %a to i32",
        f"%y = {extend} {type_} %b to i32",
        "%ideal = " + ("add i32 %x, 0" if opcode == "trunc" else f"{opcode} i32 %x, %y"),
        f"%cut = trunc i32 %ideal to {result}",
        f"%back = {extend} {result} %cut to i32",
        "%broken = icmp ne i32 %back, %ideal",
    ]


class Code:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.helpers: set[str] = set()
        self.names = 0

    def name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def emit(self, text: str) -> str:
        name = self.name("%v")
        self.lines.append(f"  {name} = {text}")
        return name

    def either(self, a: str, b: str) -> str:
        """The second may itself be poison where the first is true."""
        if NEVER in (a, b):
            return b if a == NEVER else a
        return self.emit(f"select i1 {a}, i1 true, i1 {b}")

    def result(self, text: str, bits: int, a: Value, b: Value, flag: str = "") -> Value:
        """An instruction that passes on the poison of its operands."""
        opcode, rest = text.split(" ", 1)
        poison = self.either(a.poison, b.poison)
        if flag:
            name = f"@breaks.{opcode}.{flag}.{a.bits}.{bits}"
            body = "\n  ".join([*breach(opcode, flag, a.bits, bits), "ret i1 %broken"])
            self.helpers.add(f"define i1 {name}(i{a.bits} %a, i{a.bits} %b) {{\n  {body}\n}}")
            poison = self.either(poison, self.emit(f"call i1 {name}({a}, {b})"))
        return Value(self.emit(f"{opcode} {flag} {rest}"), bits, poison)

    def binary(self, opcode: str, a: Value, b: Value, flag: str = "") -> Value:
        if opcode[1:] in ("div", "rem") and not (b.name.isdigit() and int(b.name)):
            self.leave_if(b.poison)
            for divisor in (0, -1) if opcode[0] == "s" else (0,):
                self.leave_if(self.emit(f"icmp eq {b}, {divisor}"))
        return self.result(f"{opcode} {a}, {b.name}", a.bits, a, b, flag)

    def compare(self, relation: str, a: Value, b: Value, flag: str = "") -> Value:
        return self.result(f"icmp {relation} {a}, {b.name}", 1, a, b, flag)

    def cast(self, opcode: str, a: Value, bits: int, flag: str = "") -> Value:
        return self.result(f"{opcode} {a} to i{bits}", bits, a, constant(0, a.bits), flag)

    def intrinsic(self, name: str, a: Value, b: Value, type_: str = "") -> Value:
        callee = f"{type_ or f'i{a.bits}'} @llvm.{name}.i{a.bits}"
        self.helpers.add(f"declare {callee}(i{a.bits}, i{a.bits})")
        return self.result(f"call {callee}({a}, {b})", a.bits, a, b)

    def with_overflow(self, operation: str, a: Value, b: Value) -> tuple[Value, Value]:
        type_ = f"{{ i{a.bits}, i1 }}"
        pair = self.intrinsic(f"{operation}.with.overflow", a, b, type_)
        result, flag = (self.emit(f"extractvalue {type_} {pair.name}, {it}") for it in (0, 1))
        return Value(result, a.bits, pair.poison), Value(flag, 1, pair.poison)

    def select(self, condition: Value, a: Value, b: Value) -> Value:
        arm = a.poison
        if a.poison != b.poison:
            arm = self.emit(f"select {condition}, i1 {a.poison}, i1 {b.poison}")
        poison = self.either(condition.poison, arm)
        return Value(self.emit(f"select {condition}, {a}, {b}"), a.bits, poison)

    def leave_if(self, condition: str) -> None:
        if condition != NEVER:
            self.lines.append(f"  call void @leave_if(i1 {condition})")

    def argument(self, value: Value) -> str:
        self.leave_if(value.poison)
        return f"i64 {self.emit(f'zext {value} to i64')}"

    def branch(self, condition: Value, then: str, otherwise: str) -> None:
        self.leave_if(condition.poison)
        self.lines.append(f"  br {condition}, label %{then}, label %{otherwise}")

    def jump(self, label: str) -> None:
        self.lines.append(f"  br label %{label}")

    def start(self, label: str) -> None:
        self.lines.append(f"{label}:")
