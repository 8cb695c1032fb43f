"""A function: its locals, and the control flow around its statements."""

from collections.abc import Sequence
from random import Random

from ...model.types import Type
from . import places, shapes, statements
from .builder import Address, Builder, Style
from .contents import Contents, Object, Plain, data, joined
from .runtime import outsiders
from .values import Value, fresh, load, observe, store

DEEPEST = 2

# A block that leads to a join, what is known at its end, and the address that it offers.
Edge = tuple[str, Contents, Address]


class Function:
    def __init__(self, random: Random, style: Style) -> None:
        contents = Contents({it: [Plain.DATA] * it.type.size for it in outsiders(style.layout)})
        self.b = b = Builder(random, style, contents)
        b.emit("%maybe = call ptr @prepare(i64 %calls)")
        # Few types, so that whole locals can be copied to each other.
        self.types = [shapes.local(random, style.layout) for _ in range(random.randint(1, 3))]
        self.allocas: dict[Object, str] = {}
        first = [self.declare() for _ in range(random.randint(2, 6))]
        first += [self.declare(style.layout.scalar("ptr")) for _ in range(2 * b.links)]
        for local in first:
            statements.initialize(b, local)
        if b.links:
            statements.link(b)
        self.sequence(0, random.randint(5, 12))
        for local in first:
            if b.chance(0.7):
                statements.inspect(b, local)
        self.inspect_outsiders()
        for local in first:
            self.end(local)
        b.emit("ret i64 %x")

    def declare(self, type: Type | None = None) -> Object:
        b = self.b
        type = type or b.random.choice(self.types)
        align = b.random.choice((type.align, type.align, type.align, 1, 16))
        local = Object(b.name("local"), type, align, is_pinned=b.chance(0.12))
        # Rust gives all its locals as bytes.
        allocated = f"[{type.stride} x i8]" if b.chance(0.3) else type
        self.allocas[local] = f"  {local.name} = alloca {allocated}, align {align}"
        b.contents.objects[local] = [Plain.OPAQUE] * type.stride
        self.mark("start", local)
        return local

    def end(self, local: Object) -> None:
        self.mark("end", local)
        self.b.contents.end(local)

    def mark(self, event: str, local: Object) -> None:
        if self.b.style.lifetimes:
            self.b.emit(f"call void @llvm.lifetime.{event}.p0(ptr {local.name})")

    def inspect_outsiders(self) -> None:
        b = self.b
        for target in b.outsiders():
            starts = [0, 8, 16, 24, 32, b.random.randrange(40, target.type.size - 8)]
            for start in [] if target.is_constant else b.random.sample(starts, 3):
                observe(b, load(b, places.inside(b, target, start), b.layout.integer(64)))

    def sequence(self, depth: int, count: int = 0) -> None:
        b, outer = self.b, self.b.random
        nested = [self.branch, self.branch, self.switch, self.loop, self.loop, self.scope]
        nested += [self.half_written] * 2
        nested += [self.attempt, self.foreign] if b.chooses else [self.attempt]
        for _ in range(count or outer.randint(1, 3)):
            # With dice of its own, a statement is much the same each time that its loop is written.
            b.random = Random(outer.getrandbits(64))
            if depth < DEEPEST and b.chance(0.3):
                b.random.choice(nested)(depth + 1)
            else:
                b.random.choices(*zip(*statements.WEIGHTS.items(), strict=True))[0](b)
        b.random = outer

    def arms(self, depth: int, labels: list[str], join: str, edges: list[Edge], type: Type) -> None:
        """The arms of a branch that has just been written. `edges` go straight to the join."""
        b = self.b
        before, chosen = b.contents, b.chosen
        for label in labels:
            b.contents, b.chosen = before.copy(), chosen[:]
            b.start(label)
            self.sequence(depth)
            edges = [*edges, self.edge(type)]
            b.emit(f"br label {join}")
        b.chosen = chosen[:]
        self.join(join, edges, type)
        for address, _ in b.chosen[len(chosen) :]:
            self.use(address, type)

    def pointee(self) -> Type:
        b = self.b
        whole = b.random.choice(b.locals()).type
        return places.part_of(b, whole, whole.stride)[1]

    def edge(self, type: Type) -> Edge:
        b = self.b
        alike = [it for it, other in b.chosen if other == type]
        is_nested = alike and b.chance(0.4)
        address = b.random.choice(alike) if is_nested else places.fitting(b, type, writes=True)
        return b.block, b.contents.copy(), address

    def join(self, label: str, edges: Sequence[Edge], type: Type) -> None:
        b = self.b
        b.start(label)
        b.contents = joined([contents for _, contents, _ in edges])
        if b.chooses and b.chance(0.5):
            inputs = ", ".join(f"[ {address.name}, {block} ]" for block, _, address in edges)
            targets = frozenset(it for _, _, address in edges for it in address.targets)
            b.chosen.append((Address(b.value(f"phi ptr {inputs}"), targets), type))

    def use(self, base: Address, whole: Type) -> None:
        b = self.b
        start, type = places.part_of(b, whole, base.room())
        address = places.moved(b, base, start)
        if b.chance(0.5):
            store(b, address, fresh(b, type))
        else:
            observe(b, load(b, address, type))

    def branch(self, depth: int) -> None:
        b = self.b
        labels = [b.name("then"), b.name("else")]
        b.emit(f"br i1 {b.number(1)}, label {labels[0]}, label {labels[1]}")
        self.arms(depth, labels, b.name("join"), [], self.pointee())

    def switch(self, depth: int) -> None:
        """Some cases go straight to the join, so that it has critical and duplicate edges."""
        b = self.b
        join, labels, type = b.name("join"), [b.name("case"), b.name("case")], self.pointee()
        selector, edges = b.number(2), [self.edge(type)] * 2
        cases = f"i2 0, label {join} i2 1, label {labels[0]} i2 -1, label {labels[1]}"
        b.emit(f"switch i2 {selector}, label {join} [ {cases} ]")
        self.arms(depth, labels, join, edges, type)

    def scope(self, depth: int) -> None:
        b = self.b
        chosen, local = b.chosen[:], self.declare()
        statements.initialize(b, local)
        self.sequence(depth, 3)
        statements.inspect(b, local)
        self.end(local)
        b.chosen = chosen

    def half_written(self, depth: int) -> None:
        """One field of a new local is written, and passed on in an integer with its neighbours."""
        b = self.b
        chosen, local = b.chosen[:], self.declare()
        start, type = b.random.choice(shapes.fields(local.type))
        low = b.random.randint(max(0, start - 4), start)
        high = min(start + type.size + b.random.choice((1, 2, 4)), local.type.stride)
        wide = b.layout.integer(8 * (high - low))
        store(b, places.inside(b, local, start), fresh(b, type))
        self.sequence(depth, 1)
        value = load(b, places.inside(b, local, low), wide)
        target = places.fitting(b, wide, writes=True)
        store(b, target, value)
        observe(b, load(b, places.moved(b, target, start - low), type))
        self.end(local)
        b.chosen = chosen

    def attempt(self, depth: int) -> None:
        """Invokes that share a landing pad."""
        b = self.b
        pad, join, type, word = b.name("pad"), b.name("join"), self.pointee(), b.layout.integer(32)
        chosen, thrown = b.chosen[:], []
        for _ in range(b.random.randint(1, 2)):
            throws, normal = b.value(f"icmp eq i2 {b.number(2)}, 0"), b.name("normal")
            thrown.append(self.edge(type))
            call = f"invoke i32 @may_throw(i1 {throws}, i32 {b.random.randrange(1000)})"
            result = b.value(f"{call} to label {normal} unwind label {pad}")
            b.start(normal)
            store(b, places.fitting(b, word, writes=True), Value(word, result, data(word)))
            self.sequence(depth, 1)
        edges = [self.edge(type)]
        b.emit(f"br label {join}")
        b.chosen = chosen[:]
        self.join(pad, thrown, type)
        caught = b.value("landingpad { ptr, i32 } catch ptr null")
        exception = b.value(f"extractvalue {{ ptr, i32 }} {caught}, 0")
        b.emit(f"call ptr @__cxa_begin_catch(ptr {exception})")
        b.emit("call void @__cxa_end_catch()")
        if b.chosen:
            self.use(*b.chosen[-1])
        edges.append(self.edge(type))
        b.emit(f"br label {join}")
        b.chosen = chosen
        self.join(join, edges, type)

    def foreign(self, depth: int) -> None:
        """A local stands in for a null pointer, which must not be loaded from ahead of the test."""
        b = self.b
        type = self.pointee()
        local, is_null = places.fitting(b, type, writes=True), b.value("icmp eq ptr %maybe, null")
        if b.chance(0.5):
            name = b.value(f"select i1 {is_null}, ptr {local.name}, ptr %maybe")
        else:
            source, side, join = b.block, b.name("null"), b.name("join")
            b.emit(f"br i1 {is_null}, label {side}, label {join}")
            b.start(side)
            b.emit(f"br label {join}")
            b.start(join)
            name = b.value(f"phi ptr [ {local.name}, {side} ], [ %maybe, {source} ]")
        (argument,) = (it for it in b.outsiders() if it.name == "%argument")
        b.chosen.append((Address(name, local.targets | {(argument, 0)}), type))
        self.use(*b.chosen[-1])

    def loop(self, depth: int) -> None:
        """The body is written again until it keeps what it assumes at its start."""
        b = self.b
        type = self.pointee()
        pair = [places.fitting(b, type, writes=True) for _ in range(2 * b.chooses)]
        last, header = b.resized(b.number(2), 2, 64), b.name("loop")
        b.emit(f"br label {header}")
        saved = b.block, b.names, b.entropy
        length, dice, chosen, allocas = len(b.lines), b.random.getstate(), b.chosen, self.allocas
        assumed = b.contents
        while True:
            del b.lines[length:]
            b.random.setstate(dice)
            b.block, b.names, b.entropy = saved
            b.contents, b.chosen, self.allocas = assumed.copy(), chosen[:], dict(allocas)
            self.trip(depth, header, last, pair, type)
            weaker = joined([assumed, b.contents])
            if weaker.objects == assumed.objects:
                b.entropy = saved[2]
                return
            assumed = weaker

    def trip(self, depth: int, header: str, last: str, pair: list[Address], type: Type) -> None:
        """A loop of up to four trips. The addresses of the pair change places in each."""
        b = self.b
        entry, latch, done = b.block, b.name("latch"), b.name("done")
        following, swapped = b.name(), [b.name() for _ in pair]
        b.start(header)
        count = b.value(f"phi i64 [ 0, {entry} ], [ {following}, {latch} ]")
        for name, first, other in zip(swapped, pair, reversed(swapped), strict=True):
            b.emit(f"{name} = phi ptr [ {first.name}, {entry} ], [ {other}, {latch} ]")
            b.chosen.append((Address(name, pair[0].targets | pair[1].targets), type))
        b.entropy = b.value(f"add i64 {b.entropy}, {count}")
        for address, _ in b.chosen[len(b.chosen) - len(pair) :]:
            self.use(address, type)
        if b.chance(0.3):
            self.scope(depth)
        else:
            self.sequence(depth)
        b.emit(f"br label {latch}")
        b.start(latch)
        b.emit(f"{following} = add i64 {count}, 1")
        b.emit(f"br i1 {b.value(f'icmp ult i64 {count}, {last}')}, label {header}, label {done}")
        b.start(done)
