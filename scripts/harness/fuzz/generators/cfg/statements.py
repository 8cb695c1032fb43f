"""The variables of a function, and random statements on them that are always well defined."""

from collections.abc import Callable
from random import Random

from .builder import INTEGERS, TYPES, Builder, Value, Variable


class Statements:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.variables: list[Variable] = []
        self.memory_share = random.choice([0, 0.5, 1, 1])
        # Few types, so that variables can be copied to each other.
        number = random.choice(["i8", "i16", "i32", "i32", "i64"])
        other = random.choice(TYPES)
        self.numbers = [self.declare(number) for _ in range(random.randint(2, 3))]
        self.general = self.numbers + [self.declare(other) for _ in range(random.randint(1, 3))]
        # An invoke's result can reach a phi directly, but not a store.
        self.invoked = Variable("invoked", "i32", in_memory=False)
        self.variables.append(self.invoked)
        self.general.append(self.invoked)
        # The twin always equals its original, so their phis are congruent.
        self.original = random.choice(self.general[:-1])
        self.twin = self.declare(self.original.type)
        # It feeds only itself, so its phis form dead cycles.
        self.dead = self.declare(number)
        # `partial` is undefined unless `is_set` holds.
        self.partial = self.declare(random.choice([number, other]))
        self.is_set = self.declare("i1")
        self.fuel = self.declare("i32")
        # One expression that recurs on both sides of edges.
        self.motif_opcode = random.choice(["add", "mul", "shl"])
        self.motif_constant = str(random.randint(1, 3))
        self.motif_is_binary = self.motif_opcode != "shl" and random.random() < 0.5

    def declare(self, type_: str) -> Variable:
        in_memory = self.random.random() < self.memory_share
        self.variables.append(Variable(f"v{len(self.variables)}", type_, in_memory))
        return self.variables[-1]

    def initialize(self, b: Builder) -> None:
        for variable in [*self.general, self.dead]:
            argument = b.convert(self.random.choice(b.history), variable.type)
            self.assign(b, variable, self.random.choice([argument, b.constant(variable.type)]))
        b.write(self.fuel, Value("i32", str(self.random.randint(4, 24))))
        b.write(self.is_set, Value("i1", "false"))
        b.current[self.partial] = Value(self.partial.type, "undef")

    def fill(self, b: Builder) -> None:
        """Write the body of a block."""
        weights: dict[Callable[[Builder], None], int] = {
            self.compute: 6,
            self.set_constant: 4,
            self.copy: 3,
            self.rotate: 3,
            self.observe: 5,
            self.divide: 1,
            self.step_dead: 1,
            self.set_partial: 1,
            self.unset_partial: 1,
            self.observe_partial: 2,
        }
        if self.random.random() < 0.3:
            b.observe(self.motif(b, "")[0])
        count = self.random.randint(0, 4)
        for statement in self.random.choices(list(weights), list(weights.values()), k=count):
            statement(b)
        if self.random.random() < 0.4:
            self.flagged_motif(b)

    def assign(self, b: Builder, variable: Variable, value: Value) -> None:
        b.write(variable, value)
        if variable == self.original:
            b.write(self.twin, value)

    def operand(self, b: Builder, type_: str) -> Value:
        if self.random.random() < 0.25:
            return b.convert(self.random.choice(b.history), type_)
        readable = [*self.general, self.twin]
        alike = [variable for variable in readable if variable.type == type_]
        value = b.read(self.random.choice(alike * 4 + readable))
        b.history.append(value)
        return b.convert(value, type_)

    def operand_or_constant(self, b: Builder, type_: str) -> Value:
        return b.constant(type_) if self.random.random() < 0.5 else self.operand(b, type_)

    def condition(self, b: Builder) -> Value:
        type_ = self.random.choice(self.general).type
        if type_ == "i1" or type_ not in INTEGERS:
            return self.operand(b, "i1")
        predicate = self.random.choice(["eq", "ne", "slt", "sge", "ult", "ugt"])
        left, right = self.operand(b, type_), self.operand_or_constant(b, type_)
        return b.binary(f"icmp {predicate}", left, right.name)

    def compute(self, b: Builder) -> None:
        variable = self.random.choice(self.general)
        right = self.operand_or_constant(b, variable.type)
        if variable.type == "ptr" or self.random.random() < 0.2:
            other = self.operand_or_constant(b, variable.type)
            self.assign(b, variable, b.select(self.condition(b), right, other.name))
            return
        opcodes = ["add", "sub", "mul", "xor", "and", "or"]
        opcode = self.random.choice(["fadd", "fmul"] if variable.type == "double" else opcodes)
        if variable == self.original and self.random.random() < 0.5:
            for each in (variable, self.twin):
                b.write(each, b.binary(opcode, b.read(each), right.name))
            return
        value = b.binary(opcode, self.operand(b, variable.type), right.name)
        b.history.append(value)
        self.assign(b, variable, value)

    def set_constant(self, b: Builder) -> None:
        variable = self.random.choice(self.general)
        self.assign(b, variable, b.constant(variable.type))

    def copy(self, b: Builder) -> None:
        variable = self.random.choice(self.general)
        self.assign(b, variable, self.operand(b, variable.type))

    def rotate(self, b: Builder) -> None:
        type_ = self.random.choice(self.general).type
        ring = [variable for variable in self.general if variable.type == type_]
        ring = self.random.sample(ring, min(len(ring), self.random.randint(2, 4)))
        values = [b.read(variable) for variable in ring]
        for variable, value in zip(ring, values[1:] + values[:1], strict=True):
            self.assign(b, variable, value)

    def observe(self, b: Builder) -> None:
        b.observe(self.operand(b, self.random.choice(self.general).type))

    def divide(self, b: Builder) -> None:
        """A division that traps if it is moved above its guard."""
        variable = self.random.choice(self.numbers)
        dividend, divisor = self.operand(b, variable.type), self.operand(b, variable.type)
        safe = b.binary("icmp sgt", divisor, 0)
        before, guarded, join = b.label, f"divide{next(b.numbers)}", f"join{next(b.numbers)}"
        b.do(f"br {safe}, label %{guarded}, label %{join}")
        b.start(guarded)
        opcode = self.random.choice(["sdiv", "udiv", "srem", "urem"])
        result = b.binary(opcode, dividend, divisor.name)
        b.do(f"br label %{join}")
        b.start(join)
        inputs = f"[ {result.name}, %{guarded} ], [ {b.constant(variable.type).name}, %{before} ]"
        self.assign(b, variable, b.emit(variable.type, f"phi {variable.type} {inputs}"))

    def step_dead(self, b: Builder) -> None:
        b.write(self.dead, b.binary("add", b.read(self.dead), 1))

    def set_partial(self, b: Builder) -> None:
        b.write(self.partial, self.operand(b, self.partial.type))
        b.write(self.is_set, Value("i1", "true"))

    def unset_partial(self, b: Builder) -> None:
        b.write(self.partial, Value(self.partial.type, self.random.choice(["undef", "poison"])))
        b.write(self.is_set, Value("i1", "false"))

    def observe_partial(self, b: Builder) -> None:
        otherwise = b.constant(self.partial.type).name
        b.observe(b.select(b.read(self.is_set), b.read(self.partial), otherwise))

    def motif(self, b: Builder, flags: str) -> tuple[Value, Value, str]:
        """The result and its operands."""
        left = b.read(self.numbers[0])
        right = b.read(self.numbers[1]).name if self.motif_is_binary else self.motif_constant
        return b.binary(self.motif_opcode + flags, left, right), left, right

    def flagged_motif(self, b: Builder) -> None:
        """The result may be poison, so it is observed only for operands too small to wrap."""
        result, left, right = self.motif(b, self.random.choice(["", " nsw", " nuw", " nuw nsw"]))
        small = b.binary("icmp ult", b.binary("or", left, right), 8)
        b.observe(b.select(small, result, 0))
