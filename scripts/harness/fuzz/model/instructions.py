"""What the instructions that neither call nor branch compute."""

from collections.abc import Sequence

from .memory import Memory
from .reader import Frame, Operand, Reader
from .types import Type
from .values import BINARY, CASTS, POISON, Stop, Value, binary, choose, compare, frozen


def alignment(words: Sequence[str], default: int = 1) -> int:
    return int(words[words.index("align") + 1]) if "align" in words else default


def widths(type: Type) -> list[int]:
    return [leaf.lane.bits for _, leaf in type.leaves for _ in range(leaf.lane_count)]


def computation(memory: Memory, opcode: str, reader: Reader) -> Operand:
    if opcode == "getelementptr":
        return reader.address()
    if opcode in ("bitcast", *CASTS):
        return reader.cast(opcode)
    if opcode in ("load", "store"):
        return access(opcode, reader, memory)
    if opcode in ("extractvalue", "insertvalue"):
        return on_field(opcode, reader)
    if opcode in ("extractelement", "insertelement", "shufflevector"):
        return on_lanes(opcode, reader)
    if opcode in ("select", "freeze", "icmp", *BINARY):
        return lane_by_lane(opcode, reader)
    raise Stop(f"the model does not know '{opcode}'")


def access(opcode: str, reader: Reader, memory: Memory) -> Operand:
    align = alignment(reader.tokens[::-1])
    if opcode == "load":
        type, (_, source) = reader.type(), reader.typed()
        return lambda frame: memory.load(source(frame)[0], type, align)
    (type, value), (_, target) = reader.typed(), reader.typed()

    def store(frame: Frame) -> Value:
        memory.store(target(frame)[0], type, align, value(frame))
        return []

    return store


def on_field(opcode: str, reader: Reader) -> Operand:
    type, whole = reader.typed()
    part = reader.typed()[1] if opcode == "insertvalue" else None
    start = 0
    while reader.accept(","):
        index = int(reader.take())
        start += sum(it.lane_count for _, it in type.members[:index])
        type = type.members[index][1]
    end = start + type.lane_count
    if part is None:
        return lambda frame: whole(frame)[start:end]
    return lambda frame: whole(frame)[:start] + part(frame) + whole(frame)[end:]


def on_lanes(opcode: str, reader: Reader) -> Operand:
    (_, vector), (_, second) = reader.typed(), reader.typed()
    indices = second if opcode == "extractelement" else reader.typed()[1]

    def pick(frame: Frame) -> Value:
        lanes = vector(frame) + (second(frame) if opcode == "shufflevector" else [])
        return [POISON if mask or at >= len(lanes) else lanes[at] for at, mask in indices(frame)]

    def insert(frame: Frame) -> Value:
        lanes, ((at, mask),) = vector(frame), indices(frame)
        if mask or at >= len(lanes):
            return [POISON] * len(lanes)
        return lanes[:at] + second(frame) + lanes[at + 1 :]

    return insert if opcode == "insertelement" else pick


def lane_by_lane(opcode: str, reader: Reader) -> Operand:
    flags, (type, left) = reader.words_before_type(), reader.typed()
    if opcode == "freeze":
        return lambda frame: list(map(frozen, left(frame), widths(type)))
    if opcode == "select":
        (chosen, first), (_, second) = reader.typed(), reader.typed()
        sizes, spread = widths(chosen), chosen.lane_count // type.lane_count
        return lambda frame: list(
            map(choose, left(frame) * spread, sizes, first(frame), second(frame))
        )
    right, bits = reader.operand(type), type.lane.bits
    if opcode == "icmp":
        return lambda frame: [
            compare(flags[-1], bits, a, b) for a, b in zip(left(frame), right(frame), strict=True)
        ]
    return lambda frame: [
        binary(opcode, flags, bits, a, b) for a, b in zip(left(frame), right(frame), strict=True)
    ]
