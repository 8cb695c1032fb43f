"""Straight-line vector code, in which no lane that is read is poison or a NaN."""

from collections.abc import Callable, Iterable
from random import Random

INTEGER, FLOAT, MASK = KINDS = range(3)

# The values that dominate the current point, of each kind, the newest last.
Pools = list[list[str]]


class Values:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.lanes, self.bits = random.choice(
            [(lanes, bits) for lanes in (1, 2, 3, 4, 5, 7, 8, 16) for bits in (8, 16, 32, 64)]
            + [(4, 32), (8, 32), (4, 64), (2, 64), (8, 16)] * 5
        )
        self.elements = (f"i{self.bits}", "double" if self.bits == 64 else "float", "i1")
        self.types = [self.vector(element) for element in self.elements]
        self.pools: Pools = [[] for _ in KINDS]
        self.lines: list[str] = []
        self.count = 0
        # Without the operations that mix lanes, most lanes that are not read are dead.
        self.steps: list[Callable[[], tuple[int, str]]] = [self.integer, self.real, self.mask]
        self.steps += [self.select, self.compare]
        self.steps += [it for it in (self.division, self.convert) if random.random() < 0.5]
        for step in (self.lane_update, self.shuffle, self.run_time_index, self.whole):
            self.steps += [step] * random.choice((0, 0, 1, 3))

    def vector(self, element: str) -> str:
        return f"<{self.lanes} x {element}>"

    def fresh(self, stem: str) -> str:
        self.count += 1
        return f"{stem}{self.count}"

    def emit(self, instruction: str) -> str:
        name = self.fresh("%v")
        self.lines.append(f"  {name} = {instruction}")
        return name

    def call(self, intrinsic: str, kind: int, operands: Iterable[str], more: str = "") -> str:
        arguments = ", ".join(f"{self.types[kind]} {operand}" for operand in operands)
        return self.emit(f"call {self.types[kind]} @llvm.{intrinsic}({arguments}{more})")

    def splat(self, kind: int, value: float) -> str:
        return f"splat ({self.elements[kind]} {value})"

    def constant(self, kind: int) -> str:
        def lane() -> float:
            number = self.random.randint(-100, 100)
            return (number, number / 4, number % 2)[kind]

        return f"<{', '.join(f'{self.elements[kind]} {lane()}' for _ in range(self.lanes))}>"

    def pick(self, kind: int) -> str:
        if not self.pools[kind] or self.random.random() < 0.1:
            return self.constant(kind)
        return self.random.choice(self.pools[kind][-3:])

    def typed(self, kind: int) -> str:
        return f"{self.types[kind]} {self.pick(kind)}"

    def binary(self, kind: int, opcodes: str, right: str = "") -> str:
        opcode = self.random.choice(opcodes.split())
        return self.emit(f"{opcode} {self.typed(kind)}, {right or self.pick(kind)}")

    def extract(self, kind: int, index: str = "") -> str:
        index = index or str(self.random.randrange(self.lanes))
        return self.emit(f"extractelement {self.typed(kind)}, i64 {index}")

    def observe(self, element: str, scalar: str) -> None:
        if element in ("float", "double"):
            integer = "i32" if element == "float" else "i64"
            element, scalar = integer, self.emit(f"bitcast {element} {scalar} to {integer}")
        if element != "i64":
            scalar = self.emit(f"zext {element} {scalar} to i64")
        self.emit(f"call i64 @observe(i64 {scalar})")

    def statements(self) -> None:
        for _ in range(self.random.randint(1, 6)):
            kind, value = self.random.choice(self.steps)()
            self.pools[kind].append(value)

    def integer(self) -> tuple[int, str]:
        match self.random.randrange(6):
            case 0:
                amount = self.binary(INTEGER, "and", self.splat(INTEGER, self.bits - 1))
                return INTEGER, self.binary(INTEGER, "shl lshr ashr", amount)
            case 1:
                name, count = self.random.choice(
                    [("smin", 2), ("umax", 2), ("uadd.sat", 2), ("ctpop", 1), ("fshl", 3)]
                )
                return INTEGER, self.call(name, INTEGER, [self.pick(INTEGER) for _ in range(count)])
            case 2:
                name = self.random.choice(("abs", "ctlz"))
                return INTEGER, self.call(name, INTEGER, [self.pick(INTEGER)], ", i1 false")
        return INTEGER, self.binary(INTEGER, "add sub mul xor add xor or and")

    def real(self) -> tuple[int, str]:
        """Only a finite constant is added or multiplied, so that infinities make no NaN."""
        match self.random.randrange(5):
            case 0:
                return FLOAT, self.call(
                    "sqrt", FLOAT, [self.call("fabs", FLOAT, [self.pick(FLOAT)])]
                )
            case 1:
                return FLOAT, self.call("copysign", FLOAT, [self.pick(FLOAT), self.pick(FLOAT)])
            case 2:
                return FLOAT, self.binary(FLOAT, "fmul fdiv", self.splat(FLOAT, -1.25))
            case 3:
                return FLOAT, self.emit(f"fneg {self.typed(FLOAT)}")
        return FLOAT, self.binary(FLOAT, "fadd fsub", self.constant(FLOAT))

    def mask(self) -> tuple[int, str]:
        return MASK, self.binary(MASK, "and or xor")

    def select(self) -> tuple[int, str]:
        kind = self.random.choice(KINDS)
        condition = self.typed(MASK) if self.random.random() < 0.8 else f"i1 {self.condition()}"
        return kind, self.emit(f"select {condition}, {self.typed(kind)}, {self.typed(kind)}")

    def compare(self) -> tuple[int, str]:
        kind, opcode = self.random.choice(
            [(INTEGER, "icmp slt"), (INTEGER, "icmp ugt"), (FLOAT, "fcmp olt")]
        )
        return MASK, self.emit(f"{opcode} {self.typed(kind)}, {self.pick(kind)}")

    def division(self) -> tuple[int, str]:
        small = self.binary(INTEGER, "and", self.splat(INTEGER, 63))
        divisor = self.emit(f"or {self.types[INTEGER]} {small}, {self.splat(INTEGER, 1)}")
        return INTEGER, self.binary(INTEGER, "udiv sdiv urem srem", divisor)

    def convert(self) -> tuple[int, str]:
        opcode, source, kind = self.random.choice(
            [("sext", MASK, INTEGER), ("zext", MASK, INTEGER), ("sitofp", INTEGER, FLOAT)]
        )
        return kind, self.emit(f"{opcode} {self.typed(source)} to {self.types[kind]}")

    def insert(self, kind: int, scalar: str, index: object) -> str:
        lane = f"{self.elements[kind]} {scalar}"
        return self.emit(f"insertelement {self.typed(kind)}, {lane}, i64 {index}")

    def lane_update(self) -> tuple[int, str]:
        kind = self.random.choice(KINDS)
        operation = ("add", "fadd", "xor")[kind]
        left, right = self.extract(kind), "1.5" if kind == FLOAT else self.extract(kind)
        scalar = self.emit(f"{operation} {self.elements[kind]} {left}, {right}")
        return kind, self.insert(kind, scalar, self.random.randrange(self.lanes))

    def run_time_index(self) -> tuple[int, str]:
        kind = self.random.choice((INTEGER, FLOAT))
        source, target = (self.emit(f"urem i64 {it}, {self.lanes}") for it in ("%a", "%b"))
        return kind, self.insert(kind, self.extract(kind, source), target)

    def shuffle(self) -> tuple[int, str]:
        """By way of a vector of another length, whose last lane is poison and is not read."""

        def indices(count: int, bound: int) -> str:
            return ", ".join(f"i32 {self.random.randrange(bound)}" for _ in range(count))

        kind, count = self.random.choice(KINDS), self.random.randint(1, 8)
        mask = f"<{count + 1} x i32> <{indices(count, 2 * self.lanes)}, i32 poison>"
        between = self.emit(f"shufflevector {self.typed(kind)}, {self.typed(kind)}, {mask}")
        other = f"<{count + 1} x {self.elements[kind]}>"
        mask = f"{self.vector('i32')} <{indices(self.lanes, count)}>"
        return kind, self.emit(f"shufflevector {other} {between}, {other} poison, {mask}")

    def whole(self) -> tuple[int, str]:
        element, vector = self.elements[INTEGER], self.types[INTEGER]
        match self.random.randrange(3):
            case 0:
                total = self.emit(f"call {element} @llvm.vector.reduce.add({self.typed(INTEGER)})")
                return INTEGER, self.insert(INTEGER, total, 0)
            case 1:
                packed = f"<{self.lanes * self.bits // 8} x i8>"
                cast = self.emit(f"bitcast {self.typed(INTEGER)} to {packed}")
                raised = self.emit(f"add {packed} {cast}, splat (i8 77)")
                return INTEGER, self.emit(f"bitcast {packed} {raised} to {vector}")
        self.lines.append(f"  store {self.typed(INTEGER)}, ptr %slot")
        return INTEGER, self.emit(f"load {vector}, ptr %slot")

    def condition(self) -> str:
        if self.random.random() < 0.3:
            return self.extract(MASK)
        shifted = self.emit(f"lshr i64 %a, {self.random.randrange(64)}")
        return self.emit(f"trunc i64 {shifted} to i1")
