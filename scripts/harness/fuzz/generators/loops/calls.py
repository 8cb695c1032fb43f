"""The arguments of a kernel, with each array as near to a guard page as its accesses allow."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from .kernel import Kernel
from .memory import ARRAYS, FIELDS, Trips

# As in runtime.h.
REGION_BYTES = 65536

TRIP_COUNTS = (0, 1, 1, 2, 2, 3, 4, 5, 6, 7, 9, 12, 12, 20)
STRIDES = (1, 1, 2, 3, -1, -2, 0)


@dataclass(frozen=True)
class Sizes:
    bound: int
    trips: int
    stride: int
    rows: int
    pitch: int

    def indices(self, trips: Trips) -> range:
        match trips:
            case Trips.ALL:
                return range(self.trips)
            case Trips.ONE_MORE:
                return range(self.trips + 1)
            case Trips.ONE_FEWER:
                return range(self.trips - 1)
            case Trips.FIRST:
                return range(min(self.bound, 1))


@dataclass(frozen=True)
class Extent:
    """Where an array's pointer points, and the bytes that are touched through it."""

    base: int
    start: int
    end: int

    def moved(self, distance: int) -> "Extent":
        return Extent(self.base + distance, self.start + distance, self.end + distance)


def random_calls(random: Random, kernel: Kernel) -> Iterator[str]:
    """Initialisers of the `Call` of runtime.h."""
    for trips in TRIP_COUNTS:
        rows = random.randint(1, 3) if kernel.is_nested else 1
        pitch = random.choice((0, 1, 2, -1, trips, trips + 6))
        sizes = Sizes(trips + 3 * kernel.exits_early, trips, random.choice(STRIDES), rows, pitch)
        read = {index + shift for shift, when in kernel.divisors for index in sizes.indices(when)}
        arrays = ", ".join(
            f"{{{region}, {it.base}, {it.start}, {it.end}}}"
            for region, it in place_arrays(random, kernel, sizes)
        )
        numbers = f"{sizes.bound}, {trips}, {sizes.stride}, {rows}, {pitch}"
        yield f"{{{numbers}, {sum(1 << index for index in read):#x}, {{{arrays}}}}}"


def extent(kernel: Kernel, array: str, sizes: Sizes) -> Extent:
    size = kernel.element.size
    spans = [
        place.span(size, index, sizes.stride, row, sizes.pitch)
        for place, trips in kernel.accesses
        if place.array == array
        for index in sizes.indices(trips)
        for row in range(sizes.rows)
    ]
    start = min((start for start, _ in spans), default=0)
    end = max((end for _, end in spans), default=0)
    return Extent(0, start - start % size, end + -end % size)


def place_arrays(random: Random, kernel: Kernel, sizes: Sizes) -> list[tuple[int, Extent]]:
    """The region of each array, and its place there. Those that overlap share a region."""
    extents = [extent(kernel, array, sizes) for array in ARRAYS]
    regions = list(range(len(ARRAYS)))
    if random.random() < 0.5:
        free = [number for number in regions if ARRAYS[number] not in kernel.restricted]
        sharing = [number for number in free if random.random() < 0.8]
        for number in sharing:
            # Structs that overlap must coincide, or one field would be read as another.
            is_struct = kernel.has_structs and ARRAYS[number] != "cell"
            unit = kernel.element.size * (len(FIELDS) if is_struct else 1)
            reach = random.choice((2, 6, sizes.trips + 6))
            extents[number] = extents[number].moved(unit * random.randint(-reach, reach))
            regions[number] = sharing[0]

    distances = {}
    for region in sorted(set(regions)):
        members = [it for number, it in enumerate(extents) if regions[number] == region]
        start, end = min(it.start for it in members), max(it.end for it in members)
        distances[region] = random.choice((-start, REGION_BYTES - end))
    return [
        (region, it.moved(distances[region])) for region, it in zip(regions, extents, strict=True)
    ]
