"""Element types, and expression trees that are defined for all the values that they can meet.

Integers are worked on as unsigned. Reals are stored between -1 and 1, and no operation takes a
bounded value to an infinity or a NaN.
"""

from dataclasses import dataclass
from random import Random

INTEGER_OPERATIONS = (
    "X + Y",
    "X * (Y | 1)",
    "X ^ Y",
    "X - Y",
    "X / (Y | 1)",
    "X % (Y % 61 + 2)",
    "X + (Y >> 3)",
    "X << (Y & 7)",
    "__builtin_elementwise_max(X, Y)",
    "X < Y ? 5 : X",
    "(int16_t)X * (int8_t)Y",
    "PURE(X) + Y",
)
REAL_OPERATIONS = (
    "X + Y",
    "X * Y",
    "X - Y",
    "X * Y + 0.3f",
    "X / (1 + __builtin_elementwise_abs(Y))",
    "__builtin_elementwise_sqrt(__builtin_elementwise_abs(X)) - Y",
    "X < Y ? 0.7f : X",
    "PURE(X) + Y",
)
COMMUTATIVE = ("X + Y", "X * Y", "X ^ Y", "X * Y + 0.3f", "__builtin_elementwise_max(X, Y)")


@dataclass(frozen=True)
class Element:
    name: str
    size: int
    # The type in which it is worked on.
    work: str

    @property
    def is_real(self) -> bool:
        return self.name in ("float", "double")

    def storable(self, variable: str) -> str:
        if self.is_real:
            return f"{variable} / (1 + __builtin_elementwise_abs({variable}))"
        return variable


ELEMENTS = (
    Element("uint8_t", 1, "uint32_t"),
    Element("int16_t", 2, "uint32_t"),
    Element("uint32_t", 4, "uint32_t"),
    Element("uint64_t", 8, "uint64_t"),
    Element("float", 4, "float"),
    Element("double", 8, "double"),
)


def random_tree(random: Random, element: Element, depth: int, leaves: int) -> tuple[str, str]:
    """Two spellings of one expression, as format strings with a field for each leaf."""
    if depth == 0:
        leaf = f"{{{random.randrange(leaves)}}}"
        return leaf, leaf
    operation = random.choice(REAL_OPERATIONS if element.is_real else INTEGER_OPERATIONS)
    left = random_tree(random, element, depth - 1, leaves)
    right = random_tree(random, element, random.randrange(depth), leaves)
    if random.random() < 0.2:
        invariant = f"({element.work}){random.choice(('3', '5', '(bound & 3)'))}"
        right = invariant, invariant

    def spell(x: str, y: str) -> str:
        text = operation.replace("PURE", f"({element.work})pure_{element.name}")
        return f"({element.work})({text.translate({ord('X'): x, ord('Y'): y})})"

    is_swapped = operation in COMMUTATIVE and random.random() < 0.5
    twins = (right[1], left[1]) if is_swapped else (left[1], right[1])
    return spell(left[0], right[0]), spell(*twins)
