"""One loop nest in the words of plain.h and dry.h, and its description for the driver."""

from collections.abc import Callable
from random import Random

from .memory import KNOBS, PATCH, Memory, Place, size_of
from .values import Level, Values, compute


class Nest:
    def __init__(self, random: Random, name: str, *, unwinds: bool) -> None:
        self.random, self.name = random, name
        self.memory = Memory(random)
        self.values = Values(random, self.memory, unwinds=unwinds)
        self.lines, self.chance = self.values.lines, self.values.chance
        self.cursor_cell: Place | None = None
        # A variable that the innermost loops advance, and its type.
        self.carried: tuple[str, str] | None = None
        self.patched_field = -1
        self.is_restricted = self.chance(0.12)
        if unwinds:
            self.lines.append("__attribute__((cleanup(clean_up))) int cleaned = 1;")
        for _ in range(2 if self.chance(0.1) else 1):
            depth, self.carried = random.choice([1, 1, 1, 2, 2, 2, 3]), None
            if depth > 1 and self.chance(0.25):
                name, type_ = self.carried = self.values.name("at"), self.values.type()
                self.lines.append(f"{type_} {name} = {self.values.number('START')};")
            self.loop(depth)

    def text(self) -> str:
        first = "ptr restrict r0" if self.is_restricted else "ptr r0"
        parameters = f"{first}, ptr r1, ptr r2, ptr r3, ptr patch, ptr spare, const i64 *knobs"
        knobs = [f"i64 k{i} = knobs[{i}];" for i in range(len(self.memory.roles))]
        lines = [*knobs, f"{self.values.word} sum = 0;", "u32 kept = 0;", *self.lines]
        text, depth = f"NEST({self.name})({parameters}) {{\n", 1
        for line in [*lines, "out: return sum + kept;", "}"]:
            depth -= line.startswith("}")
            text += "  " * depth + line + "\n"
            depth += line.endswith("{")
        return text

    def description(self) -> str:
        """An initializer of the driver's `Nest`."""
        memory = self.memory
        roles = memory.roles + ["COUNT"] * (KNOBS - len(memory.roles))
        parts = [
            f"{self.name}, dry_{self.name}, {int(self.is_restricted)}, {self.patched_field}",
            f"{{{', '.join(map(str, memory.alignments))}}}",
            f"{{{', '.join(roles)}}}",
            f"(const Field[]){{{', '.join([*memory.fields, '{NOTHING}'])}}}",
        ]
        return f"{{{', '.join(parts)}}}"

    def loop(self, depth: int) -> None:
        level, opening, closing = self.header()
        self.lines += [opening, "TRIP"]
        self.values.levels.append(level)
        if self.memory.pointer_fields and self.chance(0.06):
            self.patch()
        if depth == 1:
            for _ in range(self.random.choice([0, 0, 1, 1, 2])):
                self.statement()
            if self.carried:
                self.carry(*self.carried)
            else:
                self.random.choice([self.store, self.store, self.accumulate, self.append])()
        else:
            if self.chance(0.3):
                self.statement()
            for _ in range(2 if self.chance(0.1) else 1):
                may_skip = self.chance(0.5 if self.carried else 0.05)
                self.lines += [f"if ({self.values.condition()}) {{"] if may_skip else []
                self.loop(depth - 1)
                self.lines += ["}"] * may_skip
        if self.chance(0.25):
            self.statement()
        self.values.levels.pop()
        self.lines.append(closing)

    def header(self) -> tuple[Level, str, str]:
        """A loop, and the lines that open and close it."""
        values, choice = self.values, self.random.choice
        type_, counter = values.type(), values.name("j")
        start = values.number("START") if self.chance(0.25) else choice("0001")
        bound = choice("2458") if self.chance(0.08) else values.bound()
        if values.levels and self.chance(0.25):
            start, bound = choice([(values.counter(), bound), (start, values.counter())])
        if self.chance(0.85):
            bound = f"({type_}){bound}"
        step = values.number("STRIDE") if self.chance(0.06) else choice("111111123")
        up, down = (compute(type_, counter, sign, step) for sign in "+-")
        relation = choice(["<", "<", "<", "<=", "!=" if step == "1" else "<"])
        level = Level(counter, bound)
        kinds = {"up": 10, "down": 3, "do": 1, "cell": 1, "walk": 3, "inclusive": 3}
        match self.random.choices(list(kinds), list(kinds.values()))[0]:
            case "inclusive":
                return level, *self.inclusive(type_, counter, start, bound)
            case "down":
                end = f"{choice(['>', '>=' if type_[0] == 'i' else '>'])} ({type_}){start}"
                test = f"{counter} != 0" if relation == "!=" else f"{counter} {end}"
                return (
                    level,
                    f"for ({type_} {counter} = {bound}; {test}; {counter} = {down}) {{",
                    "}",
                )
            case "do":
                self.lines.append(f"{type_} {counter} = {start};")
                return level, "do {", f"}} while (({counter} = {up}) {relation} {bound});"
            case "cell":
                cell = self.memory.cell("CURSOR", values.usual_type)
                if values.levels:
                    self.lines.append(cell.store(start))
                advance = cell.store(compute(values.usual_type, cell.load(), "+", step))[:-1]
                opening = f"for (; {cell.load()} {relation} {bound}; {advance}) {{"
                return Level(cell.load(), bound), opening, "}"
            case "walk":
                return self.walk(level, step)
        test = f"{counter} {relation} {bound}"
        if self.chance(0.06):
            test += f" && {counter} < {values.bound()}"
        return level, f"for ({type_} {counter} = {start}; {test}; {counter} = {up}) {{", "}"

    def inclusive(self, type_: str, counter: str, low: str, high: str) -> tuple[str, str]:
        """The loop that Rust makes of `low..=high`, or of its reverse."""
        last, done = self.values.name("last"), self.values.name("done")
        first, end, sign, beyond = (
            (low, high, "+", ">") if self.chance(0.7) else (high, low, "-", "<")
        )
        self.lines += [f"{type_} {counter} = {first}, {last} = {end};", f"_Bool {done};"]
        step = f"{done} = {counter} {beyond}= {last}, {counter} {sign}= !{done}"
        is_beyond = f"({counter} {beyond} {last})"
        return f"if (!{is_beyond}) do {{", f"}} while ({step}, !({done} | {is_beyond}));"

    def walk(self, level: Level, step: str) -> tuple[Level, str, str]:
        """A loop over a pointer, in either direction."""
        first = self.values.start(self.random.choice(self.memory.buffers))
        last = first.at(compute("i64", level.bound, "*", step) if self.chance(0.7) else level.bound)
        here = Place(first.type, first.region, self.values.name("p"))
        relation, sign = self.random.choice([("<", "+"), ("<", "+"), (">", "-")])
        start, end = (first, last) if sign == "+" else (last, first)
        limit = end.address
        if self.chance(0.7):
            limit = self.values.name("end")
            self.lines.append(f"ptr {limit} = {end.address};")
        self.lines.append(f"u64 {level.counter} = 0;")
        test = f"{here.address} {self.random.choice([relation, '!='])} {limit}"
        ahead = here.at(compute("i64", "0", sign, step)).address
        advance = f"{here.address} = {ahead}, {level.counter}++"
        opening = f"for (ptr {here.address} = {start.address}; {test}; {advance}) {{"
        return Level(level.counter, level.bound, here), opening, "}"

    def statement(self) -> None:
        kinds: dict[Callable[[], None], float] = {
            self.store: 5,
            self.accumulate: 5,
            self.overwrite: 2,
            self.append: 2,
            self.reduce: 2,
            self.branch: 7,
            self.switch: 0.7,
            self.leave: 3,
            self.bulk: 1.5,
            self.call: 4 if self.is_restricted else 0.4,
        }
        self.random.choices(list(kinds), list(kinds.values()))[0]()

    def store(self) -> None:
        value = self.values.value()
        self.lines.append(self.values.element().store(value))

    def accumulate(self) -> None:
        cell, value = self.values.cell(), self.values.value()
        self.lines.append(cell.store(f"{cell.load()} {self.random.choice('++^')} {value}"))

    def overwrite(self) -> None:
        value = self.values.value()
        self.lines.append(self.values.cell().store(value))

    def reduce(self) -> None:
        self.lines.append(f"sum = sum * 3 + {self.values.value()};")

    def append(self) -> None:
        """A store at a cursor, which is a field with a pointer or an index, or a variable."""
        buffer, value = self.random.choice(self.memory.buffers), self.values.value()
        step = self.random.choice(["1", "1", "1", "2", "-1"])
        if buffer.holder and self.chance(0.3):
            advance = buffer.holder.store(buffer.start.at(step).address)
            self.lines += [buffer.start.store(value), advance]
        elif self.chance(0.2):
            place = buffer.start.at(self.values.checked(buffer, "kept"))
            self.lines += [place.store(value), "kept++;"]
        else:
            type_ = self.random.choice(["u8", "i32", "u32", "i64", "u64", "u64"])
            cell = self.cursor_cell = self.cursor_cell or self.memory.cell("CURSOR", type_)
            type_, old = cell.type.removeprefix("any_"), self.values.name("x")
            self.lines.append(f"{type_} {old} = {cell.load()};")
            store = buffer.start.at(self.values.checked(buffer, old)).store(value)
            advances = [cell.store(compute(type_, it, "+", step)) for it in (old, cell.load())]
            self.lines += self.random.choice([[advances[0], store], [store, advances[1]]])

    def carry(self, cursor: str, type_: str) -> None:
        buffer, value = self.random.choice(self.memory.buffers), self.values.value()
        store = buffer.start.at(self.values.checked(buffer, cursor)).store(value)
        advance = compute(type_, cursor, "+", self.random.choice(["1", "1", "2", "-1"]))
        self.lines += [store, f"{cursor} = {advance};"]

    def branch(self) -> None:
        self.lines.append(f"if ({self.values.condition()}) {{")
        self.random.choice([self.statement, self.accumulate, self.overwrite, self.append])()
        if self.chance(0.25):
            self.lines.append("} else {")
            self.statement()
        self.lines.append("}")

    def switch(self) -> None:
        self.lines.append(f"switch ({self.values.value()} & 7) {{")
        for label in ("case 0: case 5:", "case 1:", "case 2:"):
            self.lines.append(f"{label} {{")
            self.random.choice([self.accumulate, self.overwrite, self.store])()
            self.lines += [self.random.choice(["break;", "break;", "goto out;", ""]), "}"]
        self.lines.append("}")

    def leave(self) -> None:
        result = f"return sum + {self.values.counter()} + 77;"
        way = self.random.choice(["break;", "continue;", "goto out;", result, None])
        if way:
            self.lines.append(f"if ({self.values.condition()}) {way}")
        else:
            self.values.fail_if(self.values.condition())

    def bulk(self) -> None:
        target, size = self.values.element(), self.values.name("size")
        count = self.random.choice(["3", "12", self.values.number("COUNT"), self.values.counter()])
        self.lines.append(f"u64 {size} = (u64){count} * {size_of(target.type)};")
        function = self.random.choice(["memset", "COPY", "memmove"])
        if function == "memset":
            source = self.values.value()
        else:
            source = self.values.element().bytes(size, writes=False)
        self.lines.append(f"{function}({target.bytes(size, writes=True)}, {source}, {size});")

    def call(self) -> None:
        if self.chance(0.3):
            self.lines.append(f"poke({self.values.cell().bytes('1', writes=True)});")
        else:
            self.lines.append(f"throw_if(!!({self.values.condition()}), {self.values.counter()});")

    def patch(self) -> None:
        self.patched_field = self.random.choice(self.memory.pointer_fields)
        store = Place(self.memory.spelled("ptr"), PATCH, "patch").store("spare")
        self.lines.append(store if self.chance(0.7) else f"if ({self.values.condition()}) {store}")
