"""Random types for the locals, and for accesses that ignore them."""

from random import Random

from ...model.types import Layout, Type

COMMON = ("i8", "i16", "i32", "i32", "i64", "i64", "float", "double", "ptr", "ptr")
RARE = ("i1", "i24", "i40", "i70", "i128")
VECTORS = (
    *((2, "i32"), (3, "i32"), (4, "i32"), (2, "float"), (4, "float"), (2, "double"), (2, "i64")),
    *((4, "i8"), (8, "i8"), (16, "i8"), (2, "i16"), (4, "i16"), (8, "i1"), (2, "ptr")),
)
# No local is larger, so that any can be copied whole to and from a global.
LARGEST = 320


def leaf(random: Random, layout: Layout) -> Type:
    kind = random.random()
    if kind < 0.15:
        return vector(random, layout)
    rare = [*RARE, *["x86_fp80"] * layout.has_fp80]
    return layout.scalar(random.choice(rare if kind < 0.3 else COMMON))


def vector(random: Random, layout: Layout) -> Type:
    count, lane = random.choice(VECTORS)
    return layout.vector(count, layout.scalar(lane))


def aggregate(random: Random, layout: Layout, depth: int = 1) -> Type:
    def member() -> Type:
        is_nested = depth and random.random() < 0.25
        return aggregate(random, layout, depth - 1) if is_nested else leaf(random, layout)

    if random.random() < 0.25:
        return layout.array(random.randint(1, 4), member())
    fields = [member() for _ in range(random.randint(1, 4))]
    return layout.struct(fields, packed=random.random() < 0.15)


def local(random: Random, layout: Layout) -> Type:
    kind, pointer = random.random(), layout.scalar("ptr")
    if kind < 0.1:
        return random.choice([pointer, layout.struct([pointer, pointer]), leaf(random, layout)])
    if kind < 0.2:
        return vector(random, layout)
    if kind < 0.3:
        tail = layout.array(random.choice((17, 40, 100, 260)), layout.integer(8))
        return layout.struct([leaf(random, layout), leaf(random, layout), tail])
    while (type := aggregate(random, layout)).size > 96:
        pass
    return type


def is_tail(type: Type) -> bool:
    """Bytes that are only copied."""
    return type.text.endswith(" x i8]") and type.size > 16


def parts(type: Type, start: int = 0) -> list[tuple[int, Type]]:
    """The type, and its fields and lanes at any depth."""
    found = [(start, type)]
    if not is_tail(type) and type.lane.bits >= 8:
        found += [it for at, member in type.members for it in parts(member, start + at)]
    return found


def fields(type: Type) -> list[tuple[int, Type]]:
    """Its scalars and vectors, but for those of a tail."""
    if type.kind != "aggregate":
        return [(0, type)]
    members = [] if is_tail(type) else type.members
    return [(start + at, it) for start, member in members for at, it in fields(member)]
