"""Spells the expressions of a shape in IR, with at most one slip."""

import ast
from random import Random

from .code import NEVER, Code, Value, constant

OTHER_SIGN = {"u": "s", "s": "u"}
RELATIONS = {
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
    ast.Eq: "eq",
    ast.NotEq: "ne",
}
NEGATED = {"lt": "ge", "le": "gt", "gt": "le", "ge": "lt", "eq": "ne", "ne": "eq"}
SWAPPED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le", "eq": "eq", "ne": "ne"}
OFF_BY_ONE = {"lt": "le", "le": "lt", "gt": "ge", "ge": "gt", "eq": "le", "ne": "le"}
OPCODES = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "div",
    ast.FloorDiv: "shr",
    ast.Mod: "rem",
    ast.BitAnd: "and",
    ast.BitOr: "or",
}
MISTAKEN = {"add": "sub", "sub": "add", "mul": "add", "and": "or", "or": "and"}
OPPOSITE = {"min": "max", "max": "min", "zext": "sext", "sext": "zext"}
WRAPPING = ["nuw", "nsw"]
FLAGS = {
    **dict.fromkeys(["add", "sub", "mul", "shl", "trunc"], WRAPPING),
    "or": ["disjoint"],
    "zext": ["nneg"],
    "icmp": ["samesign"],
}


class Expressions:
    def __init__(self, random: Random, bits: int, sign: str, slip: ast.AST | None) -> None:
        self.random, self.bits, self.sign, self.slip = random, bits, sign, slip
        self.code = Code()
        self.flag_share = random.choice([0, 0, 0.3])
        power = random.choice([2, 2, 4] if bits > 3 else [2])
        self.constants = {
            "MIN": -(1 << bits - 1) if sign == "s" else 0,
            "MAX": (1 << bits - (sign == "s")) - 1,
            "K": random.randint(1, 3),
            "P": power,
            "D": random.choice([power, power, 3]),
        }
        # The width of each variable.
        self.variables: dict[str, int] = {}
        self.tracks_poison = True

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def flag(self, opcode: str, promised: str = "") -> str:
        choices = FLAGS.get(opcode, [""])
        if promised:
            return choices[-1 if promised == "s" else 0]
        return self.random.choice(choices) if self.chance(self.flag_share) else ""

    def assign(self, name: str, value: Value) -> None:
        self.variables[name] = value.bits
        self.code.lines.append(f"  store {value}, ptr %{name}.slot")
        if self.tracks_poison:
            self.code.lines.append(f"  store i1 {value.poison}, ptr %{name}.poison")

    def number(self, node: ast.expr) -> int | None:
        """The value of an expression of constants."""
        match node:
            case ast.Constant(int(number)):
                pass
            case ast.Name(name) if name in self.constants:
                number = self.constants[name]
            case ast.BinOp(left, ast.Add() | ast.Sub() as operator, right):
                a, b = self.number(left), self.number(right)
                if a is None or b is None:
                    return None
                number = a + b if isinstance(operator, ast.Add) else a - b
            case _:
                return None
        return number + self.random.choice([-1, 1]) if node is self.slip else number

    def pair(self, left: ast.expr, right: ast.expr) -> tuple[Value, Value]:
        """A constant takes the width of the other operand."""
        if self.number(left) is not None:
            b = self.value(right)
            return self.value(left, b.bits), b
        a = self.value(left)
        return a, self.value(right, a.bits)

    def value(self, node: ast.expr, bits: int = 0, promised: str = "") -> Value:
        code, slips = self.code, node is self.slip
        if (number := self.number(node)) is not None:
            return constant(number, bits or self.bits)
        match node:
            case ast.Name(name):
                bits = self.variables[name]
                poison = code.emit(f"load i1, ptr %{name}.poison") if self.tracks_poison else NEVER
                value = Value(code.emit(f"load i{bits}, ptr %{name}.slot"), bits, poison)
                if slips and bits == 1:
                    return code.binary("xor", value, constant(1, 1))
                if slips:
                    return code.binary("add", value, constant(self.random.choice([-1, 1]), bits))
                return value
            case ast.BinOp(left, operator, right):
                opcode = OPCODES[type(operator)]
                sign = OTHER_SIGN[self.sign] if slips else self.sign
                opcode = MISTAKEN.get(opcode, opcode) if slips else opcode
                return self.arithmetic(opcode, sign, *self.pair(left, right), promised)
            case ast.Compare():
                return self.compare(node, negated=False)
            case ast.UnaryOp(ast.Not(), operand):
                return code.binary("xor", self.value(operand), constant(1, 1))
            case ast.BoolOp(operator, [left, right]):
                a, b = self.pair(left, right)
                is_or = isinstance(operator, ast.Or) != slips
                if self.chance(0.5):
                    return code.binary("or" if is_or else "and", a, b)
                arms = (constant(1, 1), b) if is_or else (b, constant(0, 1))
                return code.select(a, *arms)
            case ast.IfExp(test, then, otherwise):
                sides = (otherwise, then) if slips else (then, otherwise)
                return code.select(self.value(test), *self.pair(*sides))
            case ast.Call(ast.Name(name), arguments):
                return self.call(name, arguments, promised, slips=slips)
        raise ValueError(ast.unparse(node))

    def arithmetic(self, opcode: str, sign: str, a: Value, b: Value, promised: str) -> Value:
        number = 0 if b.name.startswith("%") else int(b.name)
        places = constant(number.bit_length() - 1, b.bits)
        is_power = number > 0 and number.bit_count() == 1
        if is_power and (opcode == "shr" or (opcode + sign == "divu" and self.chance(0.5))):
            opcode, b = "lshr" if sign == "u" else "ashr", places
        elif opcode in ("div", "shr", "rem"):
            opcode = sign + opcode.replace("shr", "div")
        elif opcode == "mul" and is_power and self.chance(0.5):
            opcode, b = "shl", places
        elif opcode == "sub" and number and promised != "u" and self.chance(0.7):
            opcode, b = "add", constant(-number, b.bits)
        return self.code.binary(opcode, a, b, self.flag(opcode, promised))

    def compare(self, node: ast.Compare, *, negated: bool) -> Value:
        relation, sign = RELATIONS[type(node.ops[0])], self.sign
        if node is self.slip and (relation in ("eq", "ne") or self.chance(0.6)):
            relation = OFF_BY_ONE[relation]
        elif node is self.slip:
            sign = OTHER_SIGN[sign]
        a, b = self.pair(node.left, node.comparators[0])
        relation = NEGATED[relation] if negated else relation
        if self.chance(0.3):
            relation, a, b = SWAPPED[relation], b, a
        relation = relation if relation in ("eq", "ne") else sign + relation
        return self.code.compare(relation, a, b, self.flag("icmp") if self.chance(0.3) else "")

    def call(self, name: str, arguments: list[ast.expr], promised: str, *, slips: bool) -> Value:
        code, sign = self.code, self.sign
        if slips and name in OPPOSITE and ("ext" in name or self.chance(0.5)):
            name = OPPOSITE[name]
        elif slips:
            sign = OTHER_SIGN[sign]
        match name, arguments:
            case "nowrap", [operand]:
                return self.value(operand, promised="" if slips and self.chance(0.5) else sign)
            case "other", [operand]:
                own, self.sign = self.sign, OTHER_SIGN[sign]
                value = self.value(operand)
                self.sign = own
                return value
            case "checked", [ast.BinOp(left, operator, right)]:
                operation = sign + OPCODES[type(operator)]
                value, overflows = code.with_overflow(operation, *self.pair(left, right))
                self.check(overflows, passes_if=False)
                return value
            case (("zext" | "sext" | "ext"), [operand]):
                value = self.value(operand)
                name = {"u": "zext", "s": "sext"}[sign] if name == "ext" else name
                bits = self.bits if value.bits < self.bits else self.bits + 2
                return code.cast(name, value, bits, self.flag(name))
            case "trunc", [operand]:
                return code.cast(name, self.value(operand), self.bits, self.flag(name, promised))
            case "bit", [operand]:
                return Value(code.emit(f"call i1 @bit({code.argument(self.value(operand))})"), 1)
            case (("min" | "max" | "monus"), [left, right]):
                return code.intrinsic(
                    sign + name.replace("monus", "sub.sat"), *self.pair(left, right)
                )
        raise ValueError(name)

    def check(self, condition: Value, *, passes_if: bool) -> None:
        code = self.code
        passed, failed = code.name("passed"), code.name("failed")
        code.branch(condition, *((passed, failed) if passes_if else (failed, passed)))
        code.start(failed)
        code.lines += [f"  call void @fail(i64 {code.names})", "  unreachable"]
        code.start(passed)
