"""The places that a kernel touches, both as C and as numbers."""

from dataclasses import dataclass
from enum import Enum, auto

# `cell` is one element, which the functions `poke_escaped_*` reach too.
ARRAYS = ("a", "b", "c", "cell")
FIELDS = "xyz"


class Trips(Enum):
    """The trips on which an access may run."""

    ALL = auto()
    # It stands above the early exit.
    ONE_MORE = auto()
    ONE_FEWER = auto()
    # It stands before the loop, and runs if the loop does.
    FIRST = auto()


@dataclass(frozen=True)
class Place:
    """An element that moves with the loop: `shift` trips ahead of `i`."""

    array: str
    # None stands for the run-time stride.
    step: int | None
    shift: int = 0
    is_in_next_row: bool = False
    field: int | None = None
    # The byte offset and the size of an integer that is laid over the element.
    view: tuple[int, int] | None = None

    def text(self, index: str, is_nested: bool) -> str:
        if self.array == "cell":
            return "(*cell)"
        # An unsigned index has to be widened before it is negated.
        step = "stride" if self.step is None else f"{self.step}{'L' * (self.step < 0)}"
        rows = " + row * pitch" * is_nested + " + pitch" * self.is_in_next_row
        text = f"{self.array}[({index} + {self.shift}) * {step}{rows}]"
        if self.field is not None:
            text += f".{FIELDS[self.field]}"
        if self.view:
            text = f"(*(View{8 * self.view[1]} *)((char *)&{text} + {self.view[0]}))"
        return text

    def span(self, size: int, trip: int, stride: int, row: int, pitch: int) -> tuple[int, int]:
        """Its first byte and the one past its last, for scalars of `size` bytes."""
        if self.array == "cell":
            return 0, size
        step = stride if self.step is None else self.step
        index = (trip + self.shift) * step + (row + self.is_in_next_row) * pitch
        scalar = index if self.field is None else index * len(FIELDS) + self.field
        offset, width = self.view or (0, size)
        return scalar * size + offset, scalar * size + offset + width
