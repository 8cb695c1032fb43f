"""Picks where an access goes, and spells its address."""

from ...model.types import Type
from . import shapes
from .builder import Address, Builder
from .contents import Object, pointees

# The chance that a pointer is followed once more, and the most that are followed in a row.
FOLLOW, DEEPEST = 0.7, 4


def whole(target: Object) -> Address:
    return Address(target.name, frozenset([(target, 0)]))


def moved(b: Builder, base: Address, offset: int) -> Address:
    """In bytes or in larger steps, and at times by way of another offset."""
    name, rest = base.name, offset
    if b.chance(0.15):
        detour = b.random.randint(0, base.room())
        name, rest = b.value(f"getelementptr inbounds i8, ptr {name}, i64 {detour}"), rest - detour
    if rest or b.chance(0.1):
        step = b.random.choice([it for it in (1, 1, 2, 4, 8) if rest % it == 0])
        flag, index = b.random.choice(("", "inbounds ")), b.random.choice(("i32", "i64"))
        name = b.value(f"getelementptr {flag}i{8 * step}, ptr {name}, {index} {rest // step}")
    return Address(name, frozenset((it, start + offset) for it, start in base.targets))


def inside(b: Builder, target: Object, offset: int) -> Address:
    """By the indices of fields as far as they lead, or else in bytes."""
    if target.type.kind != "aggregate" or not target.is_local or b.chance(0.4):
        return moved(b, whole(target), offset)
    type, reached, indices = target.type, 0, ["i32 0"]
    while type.kind == "aggregate":
        index = max(i for i, (start, _) in enumerate(type.members) if reached + start <= offset)
        start, type = type.members[index]
        reached += start
        indices.append(f"i32 {index}")
    name = b.value(f"getelementptr inbounds {target.type}, ptr {target.name}, {', '.join(indices)}")
    return moved(b, Address(name, frozenset([(target, reached)])), offset - reached)


def part_of(b: Builder, type: Type, room: int) -> tuple[int, Type]:
    """A field, a lane, a run of lanes, or anything at all, as in a union."""
    fitting = [(at, it) for at, it in shapes.parts(type) if at + it.size <= room]
    fitting = [(at, it) for at, it in fitting if it.lane_count <= 16]
    if not fitting:
        return 0, b.layout.integer(8)
    start, part = b.random.choice(fitting)
    if b.chance(b.wildness):
        other = shapes.leaf(b.random, b.layout)
        if b.chance(0.4):
            other = b.layout.integer(8 * b.random.choice((1, 2, 3, 4, 6, 8, 8, 12, 16)))
        start += b.random.choice((0, 0, 0, 1, 2, 4))
        return (start, other) if start + other.size <= room else b.random.choice(fitting)
    if part.kind == "vector" and part.lane.bits >= 8 and part.lane_count > 2 and b.chance(0.3):
        first = b.random.randrange(part.lane_count - 1)
        return start + first * part.lane.size, b.layout.vector(2, part.lane)
    return start, part


def direct(b: Builder) -> tuple[Address, Type]:
    target = b.random.choice(b.locals())
    start, type = part_of(b, target.type, target.type.stride)
    return inside(b, target, start), type


def fitting(b: Builder, type: Type, *, writes: bool, outside: float = 0.15) -> Address:
    """A place for this type, and mostly one that is declared with it."""
    roomy = [it for it in b.locals() if it.type.stride >= type.size]
    alike = [(it, at) for it in roomy for at, part in shapes.parts(it.type) if part == type]
    if not roomy or b.chance(outside) or not (alike or b.wildness):
        target = b.random.choice([it for it in b.outsiders() if not (writes and it.is_constant)])
        start = b.random.choice((0, 0, 3, 8, 16, 32))
    elif alike and not b.chance(b.wildness):
        target, start = b.random.choice(alike)
    else:
        target = b.random.choice(roomy)
        start = b.random.choice(shapes.parts(target.type))[0] + b.random.choice((0, 0, 0, 1, 4))
    return inside(b, target, min(start, target.type.stride - type.size))


def selected(b: Builder, first: Address, type: Type) -> Address:
    other = fitting(b, type, writes=True)
    if b.chance(0.3):
        other = selected(b, other, type)
    arms = [first.name, other.name]
    b.random.shuffle(arms)
    name = b.value(f"select i1 {b.number(1)}, ptr {arms[0]}, ptr {arms[1]}")
    return Address(name, first.targets | other.targets)


def followed(b: Builder) -> Address | None:
    """Where a pointer in memory leads, perhaps through others."""
    slots = [
        (it, start)
        for it, content in b.contents.objects.items()
        for start in range(len(content) - 7)
        if pointees(content[start : start + 8])
    ]
    if not slots:
        return None
    address = inside(b, *b.random.choice(slots))
    for depth in range(DEEPEST):
        targets = address.room() >= 8 and pointees(b.contents.read(address.targets, 8))
        if not targets or (depth and not b.chance(FOLLOW)):
            break
        name = b.value(f"load ptr, ptr {address.name}, align {address.align()}")
        address = Address(name, targets)
    return address


def declared_at(b: Builder, address: Address) -> Type:
    target, start = address.ordered()[0]
    found = [it for at, it in shapes.parts(target.type) if at == start and target.is_local]
    return b.random.choice(found or [b.layout.integer(32)])


def anywhere(b: Builder) -> tuple[Address, Type]:
    """A place that may be written, and a type that fits there."""
    kind = b.random.random()
    if kind < 0.2 and b.chosen:
        base, type = b.random.choice(b.chosen)
    elif 0.2 <= kind < 0.35 and (found := followed(b)):
        base, type = found, declared_at(b, found)
    elif 0.35 <= kind < 0.42 and b.chooses:
        base, type = direct(b)
        base = selected(b, base, type)
        b.chosen.append((base, type))
    else:
        return direct(b)
    start, part = part_of(b, type, base.room())
    return moved(b, base, start), part
