"""Values whose bits may be undefined, and arithmetic on them."""

import operator
from collections.abc import Callable, Collection

from .types import Type

# A scalar is its bits, and a mask of those that are undef, which are zero in the first. Poison has
# a mask of its own, since it takes the scalar as a whole.
Lane = tuple[int, int]
POISON: Lane = (0, -1)
# A vector or an aggregate is the scalars in it.
Value = list[Lane]
# As memory has them: the bits, the mask of undef and the mask of poison.
Bits = tuple[int, int, int]

ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "udiv": operator.floordiv,
    "urem": operator.mod,
}
BINARY = (*ARITHMETIC, "and", "or", "xor", "shl", "lshr", "ashr")
CASTS = ("trunc", "zext", "sext", "ptrtoint", "inttoptr")


class Stop(Exception):
    """The program has undefined behaviour, or something that the model does not know."""


def ones(bits: int) -> int:
    return (1 << bits) - 1


def signed(number: int, bits: int) -> int:
    return number - (number >> (bits - 1) << bits)


def defined(lane: Lane, role: str) -> int:
    if lane[1]:
        raise Stop(f"{role} is {'poison' if lane == POISON else f'undef in bits {lane[1]:#x}'}")
    return lane[0]


def frozen(lane: Lane, bits: int) -> Lane:
    """Junk, since zero is too often right by chance."""
    return lane[0] | lane[1] & ones(bits) & ones(2 * bits + 8) // 3, 0


def pack(value: Value, type: Type, is_big_endian: bool) -> Bits:
    """A scalar or a vector as one number."""
    width = type.lane.bits
    bits = undef = poison = 0
    for number, mask in value if is_big_endian else reversed(value):
        bits = bits << width | number
        undef = undef << width | max(mask, 0)
        poison = poison << width | (ones(width) if mask < 0 else 0)
    return bits, undef, poison


def unpack(packed: Bits, type: Type, is_big_endian: bool) -> Value:
    bits, undef, poison = packed
    mask = ones(type.lane.bits)
    value = [
        POISON if poison >> at & mask else (bits >> at & mask, undef >> at & mask)
        for at in range(0, type.bits, type.lane.bits)
    ]
    return value[::-1] if is_big_endian else value


def binary(opcode: str, flags: Collection[str], bits: int, left: Lane, right: Lane) -> Lane:
    (a, a_undef), (b, b_undef), mask = left, right, ones(bits)
    if opcode in ("udiv", "urem") and not defined(right, "a divisor"):
        raise Stop("a divisor is zero")
    if a_undef < 0 or b_undef < 0:
        return POISON
    match opcode:
        case "and":
            return a & b, (a | a_undef) & (b | b_undef) & ~(a & b)
        case "or" if "disjoint" in flags and (a | a_undef) & (b | b_undef):
            return POISON
        case "or":
            return a | b, (a_undef | b_undef) & ~(a | b)
        case "xor":
            return (a ^ b) & ~(a_undef | b_undef), a_undef | b_undef
        case "shl" | "lshr" | "ashr":
            return POISON if b_undef or b >= bits else shift(opcode, flags, bits, left, b)
    if a_undef or b_undef:
        return POISON if flags else (0, mask)
    operation = ARITHMETIC[opcode]
    result = operation(a, b) & mask
    if "nuw" in flags and result != operation(a, b):
        return POISON
    if "nsw" in flags and signed(result, bits) != operation(signed(a, bits), signed(b, bits)):
        return POISON
    return result, 0


def shift(opcode: str, flags: Collection[str], bits: int, lane: Lane, amount: int) -> Lane:
    def moved(number: int) -> int:
        if opcode == "shl":
            return number << amount & ones(bits)
        return (signed(number, bits) if opcode == "ashr" else number) >> amount & ones(bits)

    possible = lane[0] | lane[1]
    if (
        ("nuw" in flags and possible << amount >> bits)
        or ("nsw" in flags and signed(moved(possible), bits) != signed(possible, bits) << amount)
        or ("exact" in flags and possible & ones(amount))
    ):
        return POISON
    return moved(lane[0]), moved(lane[1])


def cast(opcode: str, flags: Collection[str], source: int, target: int, lane: Lane) -> Lane:
    number, undef = lane
    possible = number | undef
    if (
        undef < 0
        or ("nuw" in flags and possible >> target)
        or ("nsw" in flags and signed(possible & ones(target), target) != signed(possible, source))
        or ("nneg" in flags and possible >> (source - 1))
    ):
        return POISON
    if opcode == "sext":
        number, undef = signed(number, source), signed(undef, source)
    return number & ones(target), undef & ones(target)


def compare(predicate: str, bits: int, left: Lane, right: Lane) -> Lane:
    if left[1] or right[1]:
        return POISON if POISON in (left, right) else (0, 1)
    a, b = (signed(it[0], bits) if predicate[0] == "s" else it[0] for it in (left, right))
    return int(getattr(operator, predicate[-2:])(a, b)), 0


def choose(condition: Lane, bits: int, first: Lane, second: Lane) -> Lane:
    if not condition[1]:
        return first if condition[0] else second
    if POISON in (condition, first, second):
        return POISON
    return first if first == second else (0, ones(bits))
