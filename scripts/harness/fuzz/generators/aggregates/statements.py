"""The statements that do not branch."""

from collections.abc import Callable

from ...model.types import Type
from . import places, shapes
from .builder import Address, Builder
from .contents import Object, Plain, data, pointer_to
from .values import Value, fresh, load, observe, poison, store


def write(b: Builder) -> None:
    address, type = places.anywhere(b)
    store(b, address, fresh(b, type))


def read(b: Builder) -> None:
    observe(b, load(b, *places.anywhere(b)))


def assign(b: Builder) -> None:
    """A copy by a load and a store, between which the source may change."""
    first, type = places.anywhere(b)
    outwards = b.chance(0.5)
    second = places.fitting(b, type, writes=outwards)
    source, target = (first, second) if outwards else (second, first)
    value = load(b, source, type)
    if source.is_writable() and b.chance(0.2):
        store(b, source, load(b, target, type))
    store(b, target, value)


def update(b: Builder) -> None:
    """A bit-field or a lane changes, and the rest is written back."""
    address, type = places.anywhere(b)
    old = load(b, address, type)
    if type.kind == "vector" and type.lane.bits >= 8:
        index = b.random.randrange(type.lane_count)
        (start, lane), content = type.members[index], old.content[:]
        new = fresh(b, lane)
        content[start : start + lane.size] = new.content
        store(b, address, Value(type, b.value(f"insertelement {old}, {new}, i32 {index}"), content))
    elif type.text.startswith("i"):
        low = b.random.randrange(type.bits)
        mask = (1 << b.random.randint(low + 1, type.bits)) - (1 << low)
        kept = b.value(f"and {old}, {(1 << type.bits) - 1 - mask}")
        field = b.value(f"and {type} {b.number(type.bits)}, {mask}")
        store(b, address, Value(type, b.value(f"or {type} {kept}, {field}"), old.content))


def span(b: Builder) -> tuple[Address, Type]:
    """Often a whole local, and at times a length that cuts a field in two."""
    if b.chance(0.5):
        target = b.random.choice(b.locals())
        address, type = places.whole(target), target.type
    else:
        address, type = places.anywhere(b)
    if b.chance(b.wildness + 0.1):
        type = b.layout.array(b.random.randint(0, address.room()), b.layout.integer(8))
    return address, type


def pointer_argument(b: Builder, address: Address) -> str:
    return f"ptr {f'align {address.align()} ' * b.chance(0.8)}{address.name}"


def length_and_volatility(b: Builder, address: Address, size: int) -> str:
    return f"i64 {size}, i1 {str(address.is_pinned() and b.chance(0.2)).lower()}"


def transfer(b: Builder, target: Address, source: Address, size: int) -> None:
    overlaps = any(
        first == second and 0 < abs(start - other) < size
        for first, start in target.targets
        for second, other in source.targets
    )
    name = "memmove" if overlaps or b.chance(0.2) else "memcpy"
    pointers = f"{pointer_argument(b, target)}, {pointer_argument(b, source)}"
    b.emit(
        f"call void @llvm.{name}.p0.p0.i64({pointers}, {length_and_volatility(b, target, size)})"
    )
    b.contents.write(target.targets, b.contents.read(source.targets, size))


def copy(b: Builder) -> None:
    first, type = span(b)
    outwards = b.chance(0.5)
    second = places.fitting(b, type, writes=outwards, outside=0.25)
    transfer(b, *((second, first) if outwards else (first, second)), type.size)


def slide(b: Builder) -> None:
    """Within one local, by a few bytes, by a field or not at all."""
    target = b.random.choice(b.locals())
    starts = [at for at, _ in shapes.parts(target.type)]
    starts += range(min(target.type.stride, 8) if b.wildness else 0)
    first, second = b.random.choice(starts), b.random.choice(starts)
    room = target.type.stride - max(first, second)
    size = b.random.randint(0, room) if b.chance(b.wildness) else room
    transfer(b, places.inside(b, target, first), places.inside(b, target, second), size)


def fill(b: Builder, address: Address, size: int) -> None:
    type = b.layout.integer(8)
    byte = Value(type, "0", data(type)) if b.chance(0.4) else fresh(b, type)
    rest = length_and_volatility(b, address, size)
    b.emit(f"call void @llvm.memset.p0.i64({pointer_argument(b, address)}, {byte}, {rest})")
    b.contents.write(address.targets, byte.content * size)


def clear(b: Builder) -> None:
    address, type = span(b)
    fill(b, address, type.size)


def spoil_neighbour(b: Builder) -> None:
    """Poison beside data. The two move as one, and then the data is read."""
    target = b.random.choice(b.locals())
    fields = shapes.fields(target.type)
    if len(fields) < 2 or b.chance(b.wildness):
        # The halves of a word, which may also be used whole.
        half = b.layout.integer(b.random.choice((8, 16, 32)))
        fields = [(at, half) for at in range(0, target.type.stride - half.size + 1, half.size)]
    if len(fields) < 2 or not b.style.stores_poison:
        return
    index = b.random.randrange(len(fields) - 1)
    pair = fields[index : index + 2]
    low, high = pair[0][0], pair[1][0] + pair[1][1].size
    b.random.shuffle(pair)
    for (start, type), make in zip(pair, (poison, fresh), strict=True):
        store(b, places.inside(b, target, start), make(b, type))
    other = places.fitting(b, b.layout.array(high - low, b.layout.integer(8)), writes=True)
    transfer(b, other, places.inside(b, target, low), high - low)
    observe(b, load(b, places.moved(b, other, pair[1][0] - low), pair[1][1]))


def relay_spoilt(b: Builder) -> None:
    """One poison byte outside is copied into a field and out again. Then its neighbour is read."""
    target, byte = b.random.choice(b.locals()), b.layout.integer(8)
    start, type = b.random.choice(shapes.fields(target.type) or [(0, byte)])
    if type.size < 2 or not b.style.stores_poison:
        return
    first, second = (it for it in b.outsiders() if not it.is_constant)
    source, goal = places.whole(first), places.whole(second)
    spoilt, sound = b.random.sample(range(type.size), 2)
    store(b, places.moved(b, source, spoilt), poison(b, byte))
    store(b, places.moved(b, source, sound), fresh(b, byte))
    transfer(b, places.inside(b, target, start), source, type.size)
    transfer(b, goal, places.inside(b, target, start), type.size)
    observe(b, load(b, places.moved(b, goal, sound), byte))


def pin(b: Builder) -> None:
    """A variable index or length, or a call that reads, writes or keeps an address."""
    pinned = [it for it in b.locals() if it.is_pinned and it.type.stride >= 4]
    if not pinned:
        return
    target, byte = b.random.choice(pinned), b.layout.integer(8)
    start = b.random.randrange(target.type.stride - 3)
    base = places.inside(b, target, start)
    content = b.contents.read(base.targets, 1)
    kind = b.random.choice(("index", "length", "peek", "peek", "poke", "escape"))
    any_of_four = frozenset((target, start + it) for it in range(4))
    if kind in ("index", "length"):
        index = b.resized(b.number(2), 2, 64)
        if kind == "length":
            b.emit(f"call void @llvm.memset.p0.i64(ptr {base.name}, i8 7, i64 {index}, i1 false)")
            b.contents.write(any_of_four, data(byte))
            return
        name = b.value(f"getelementptr inbounds i8, ptr {base.name}, i64 {index}")
        b.chosen.append((Address(name, any_of_four), byte))
        observe(b, load(b, *b.chosen[-1]))
    elif kind == "peek":
        name = b.value(f"call i8 @peek(ptr readonly captures(none) {base.name})")
        observe(b, Value(byte, name, content if content == data(byte) else [Plain.SPOILT]))
    elif kind == "poke":
        b.emit(f"call void @poke(ptr {base.name}, i8 {b.number(8)})")
        b.contents.write(base.targets, data(byte))
    else:
        b.chosen.append(
            (Address(b.value(f"call ptr @launder(ptr {base.name})"), base.targets), byte)
        )


def link(b: Builder) -> None:
    """A chain of pointers, each to the one before."""
    address, pointer = places.direct(b)[0], b.layout.scalar("ptr")
    for _ in range(b.random.randint(1, 4)):
        slot = places.fitting(b, pointer, writes=True, outside=0)
        store(b, slot, Value(pointer, address.name, pointer_to(address.targets)))
        address = slot


def initialize(b: Builder, target: Object) -> None:
    kind, address = b.random.random(), places.whole(target)
    if kind < 0.15:
        fill(b, address, target.type.stride)
    elif kind < 0.35:
        transfer(b, address, places.whole(b.random.choice(b.outsiders())), target.type.stride)
    elif kind < 0.92:
        for start, type in shapes.fields(target.type):
            if b.chance(0.85):
                store(b, places.inside(b, target, start), fresh(b, type))


def inspect(b: Builder, target: Object) -> None:
    """Read the fields that have something to show."""
    for start, type in shapes.fields(target.type):
        content = b.contents.read([(target, start)], type.size)
        if Plain.DATA in content or content == data(type):
            observe(b, load(b, places.inside(b, target, start), type))


WEIGHTS: dict[Callable[[Builder], None], int] = {
    write: 6,
    read: 7,
    assign: 3,
    update: 2,
    copy: 5,
    slide: 1,
    clear: 1,
    spoil_neighbour: 2,
    relay_spoilt: 1,
    pin: 2,
}
