"""One function with a loop whose statements repeat each other's work from trip to trip."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from random import Random

from .maths import EACH_TRIP, MATHS_FUNCTIONS, OBSERVERS
from .memory import ARRAYS, FIELDS, Place, Trips
from .values import ELEMENTS, random_tree

MAX_DISTANCE = 5
STEPS = (1, 1, 1, 1, 1, -1, -1, 2, -3, None, None)


class Kernel:
    """The function's `text`, and what a caller must know to place its arrays."""

    def __init__(self, random: Random, name: str) -> None:
        self.random, self.name = random, name
        self.element = random.choice(ELEMENTS)
        self.has_structs, self.is_nested, self.exits_early = (self.chance(0.2) for _ in range(3))
        share = random.choice((0, 0.5, 1))
        self.restricted = [array for array in ARRAYS[:-1] if self.chance(share)]
        self.accesses: list[tuple[Place, Trips]] = []
        self.divisors: list[tuple[int, Trips]] = []

        step = random.choice(STEPS)
        self._steps = {it: step if self.chance(0.8) else random.choice(STEPS) for it in ARRAYS}
        self._trips = Trips.ONE_MORE if self.exits_early else Trips.ALL
        self._before: list[str] = []
        self._body: list[str] = []
        self._last: list[str] = []
        self._variables = 0
        self._library = ""
        self._add_statements()
        self.text = self._function()

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def _add_statements(self) -> None:
        patterns = [self._stencil] * 4 + [self._rotation, self._recurrence] * 2 + [self._division]
        patterns += [self._flagged_sum] * (not self.element.is_real)
        patterns += [self._pairs, self._window] * 2 + [self._gated, self._maths] * 4
        hazards = [self._stray_store, self._cell_store, self._call, self._data_exit]
        hazards += [self._check, self._use_of_errno]
        statements = self.random.choices(patterns, k=self.random.choice((1, 1, 2, 3)))
        statements += self.random.choices(hazards, k=self.random.choice((0, 0, 1, 2)))
        statements += [self._exit] * self.exits_early
        self.random.shuffle(statements)
        for statement in statements:
            statement()
            if self._library and self.chance(0.7):
                self._body.append(EACH_TRIP)
            self._library = ""

    def _function(self) -> str:
        scalar = self.element.name
        item = f"Point_{scalar}" if self.has_structs else scalar
        pointers = [f"void *{'restrict ' * (it in self.restricted)}{it}_" for it in ARRAYS]
        index = self.random.choice(("long", "long", "long", "size_t", "int", "unsigned"))
        # Times a negative step, a size_t would wrap, and so leave its array.
        if index == "size_t" and (self.is_nested or not self._only_ascends()):
            index = "long"
        loop = [
            *self._before,
            f"for ({index} i = 0; i < ({index})bound; i++) {{",
            *(f"  {line}" for line in self._body + self._last),
            "}",
        ]
        if self._before:
            loop = ["if (bound > 0) {", *(f"  {line}" for line in loop), "}"]
        if self.is_nested:
            loop = ["for (long row = 0; row < rows; row++) {", *(f"  {line}" for line in loop), "}"]
        lines = [
            f"uint64_t {self.name}({', '.join(pointers)}, const uint32_t *restrict divisors,",
            "    long bound, long trips, long stride, long rows, long pitch) {",
            f"{item} *a = a_, *b = b_, *c = c_;",
            f"{scalar} *cell = cell_;",
            f"union {{ uint64_t bits; {self.element.work} value; }} result = {{0}};",
            f"{self.element.work} total = 0;",
            "uint64_t errors = 0;",
            "int *error = &errno;",
            *loop,
            "result.value = total;",
            "return result.bits + errors;",
        ]
        return "\n  ".join(lines) + "\n}\n"

    def _only_ascends(self) -> bool:
        places = [place for place, _ in self.accesses if place.array != "cell"]
        return all((it.step or 0) > 0 and not it.is_in_next_row for it in places)

    def _place(self, arrays: str) -> Place:
        array = self.random.choice(arrays)
        field = self.random.randrange(len(FIELDS)) if self.has_structs else None
        place = Place(array, self._steps[array], int(self.chance(0.2)), self.chance(0.15), field)
        if self.element.is_real or self.chance(0.9):
            return place
        view = self.random.randrange(self.element.size + 1), self.random.choice((1, 2, 4, 8))
        return replace(place, view=view)

    def _access(self, place: Place, shift: int = 0, trips: Trips | None = None) -> str:
        place = replace(place, shift=place.shift + shift)
        self.accesses.append((place, trips or self._trips))
        text = place.text("0" if trips is Trips.FIRST else "i", self.is_nested)
        is_volatile = not place.view and self.chance(0.015)
        return f"(*(volatile {self.element.name} *)&{text})" if is_volatile else text

    def _load(self, place: Place, shift: int = 0, trips: Trips | None = None) -> str:
        return f"({self.element.work}){self._access(place, shift, trips)}"

    def _define(self, value: str, lines: list[str] | None = None) -> str:
        self._variables += 1
        name = f"v{self._variables}"
        (self._body if lines is None else lines).append(f"{self.element.work} {name} = {value};")
        return name

    def _tree(self, leaves: int) -> tuple[str, str]:
        return random_tree(self.random, self.element, self.random.choice((0, 1, 1, 2, 3)), leaves)

    def _condition(self) -> str:
        if self.chance(0.3):
            return self.random.choice(("i & 1", "i % 3 == 0", "i > 1", "i < 2"))
        return self._test(self._load(self._place("ab")))

    def _test(self, value: str) -> str:
        return f"{value} > 0" if self.element.is_real else f"{value} & 4"

    def _shifts(self) -> list[int]:
        """Two or three shifts, in any order, of which the least is 0."""
        distance = self.random.choice((1, 1, *range(1, MAX_DISTANCE + 1)))
        shifts = [0, distance, *[self.random.randint(0, distance)] * self.chance(0.3)]
        self.random.shuffle(shifts)
        return shifts

    def _store(self, place: Place, variable: str, shift: int = 0) -> None:
        guard = f"if ({self._condition()}) " if self.chance(0.15) else ""
        self._body.append(
            f"{guard}{self._access(place, shift)} = {self.element.storable(variable)};"
        )

    def _combine(self, instance: Callable[[int, Trips | None], str], shifts: list[int]) -> str:
        """A variable that mixes the instances of an expression, some under a condition."""
        result = self._define("1")
        for shift in shifts:
            guard, trips = "", None
            if self.chance(0.15):
                guard = f"if ({self._condition()}) "
            elif self.chance(0.08):
                guard, trips = "if (i + 1 < trips) ", Trips.ONE_FEWER
            self._body.append(f"{guard}{result} = {instance(shift, trips)} - 3 * {result};")
            if self.chance(0.05):
                self._stray_store()
        return result

    def _consume(self, variable: str) -> None:
        is_stored = self.chance(0.8)
        if is_stored:
            self._store(self._place("cccccca"), variable)
        if not is_stored or self.chance(0.3):
            self._body.append(f"total = {variable} - total * {1 if self.element.is_real else 5};")

    def _stencil(self) -> None:
        places = [self._place("aab") for _ in range(self.random.randint(1, 3))]
        if self.chance(0.15):
            places.append(Place("cell", 0))
        spellings = self._tree(len(places))

        def instance(shift: int, trips: Trips | None) -> str:
            tree = self.random.choice(spellings)
            # A leaf that the tree lacks must not widen its array.
            leaves = (
                self._load(place, shift, trips) if f"{{{number}}}" in tree else ""
                for number, place in enumerate(places)
            )
            return tree.format(*leaves)

        self._consume(self._combine(instance, self._shifts()))

    def _rotation(self) -> None:
        """The earlier values are in variables, which start as loads or as constants."""
        place, shifts, spellings = self._place("ab"), self._shifts(), self._tree(1)
        window = [
            self._define(
                self._load(place, it, Trips.FIRST) if self.chance(0.8) else "1", self._before
            )
            for it in range(max(shifts))
        ]
        window.append(self._define(self._load(place, max(shifts))))
        guard = f"if ({self._condition()}) " if self.chance(0.1) else ""
        self._consume(
            self._combine(lambda it, _: self.random.choice(spellings).format(window[it]), shifts)
        )
        # `_last` runs below any early exit, so the guard's load is within what was recorded.
        moves = " ".join(f"{old} = {new};" for old, new in pairwise(window))
        self._last.append(f"{guard}{{ {moves} }}")

    def _recurrence(self) -> None:
        """What is stored is loaded again, up to five trips later."""
        place, shifts, (tree, _) = self._place("ac"), sorted(self._shifts()), self._tree(1)
        value = self._combine(
            lambda it, trips: tree.format(self._load(place, it, trips)), shifts[:-1]
        )
        self._body.append(f"{value} += {self._load(self._place('b'))};")
        self._store(place, value, shifts[-1])

    def _division(self) -> None:
        """Every divisor that no trip reads is zero."""
        place, operator = self._place("ab"), self.random.choice("/%")

        def instance(shift: int, trips: Trips | None) -> str:
            self.divisors.append((shift, trips or self._trips))
            dividend = "100u" if self.element.is_real else self._load(place, shift, trips)
            return f"({self.element.work})({dividend} {operator} divisors[i + {shift}])"

        self._consume(self._combine(instance, self._shifts()))

    def _flagged_sum(self) -> None:
        """One sum, here wrapping and there with an `nsw` that holds only where it is used."""
        places = self._place("a"), self._place("b")

        def instance(shift: int, trips: Trips | None) -> str:
            x, y = (f"(uint32_t){self._load(place, shift, trips)}" for place in places)
            if trips or self.chance(0.5):
                return f"({x} + {y})"
            x, y = (f"(uint32_t){self._define(it)}" for it in (x, y))
            return f"(({x} | {y}) >> 30 ? 1u : (uint32_t)((int){x} + (int){y}))"

        self._consume(self._combine(instance, self._shifts()))

    def _apply(self, tree: str, *leaves: str) -> str:
        """A helper's result, which may go through the maths library."""
        value = tree.format(*leaves)
        return self._library.format(value) if self._library else value

    def _pick_helper(self, leaves: int, maths: float = 0.4) -> str:
        wants_maths = self.chance(maths)
        self._library = self.random.choice(MATHS_FUNCTIONS) if wants_maths else ""
        self._library = self._library and f"({self.element.work})tame({self._library})"
        return self._tree(leaves)[0]

    def _maths(self) -> None:
        """Two functions may fail in turn, so that the order of their errors shows."""
        for _ in range(self.random.choice((1, 1, 2))):
            self._maths_stencil(self._place("aab"), self._pick_helper(1, maths=1))

    def _maths_stencil(self, place: Place, tree: str) -> None:
        def instance(shift: int, trips: Trips | None) -> str:
            return self._apply(tree, self._load(place, shift, trips))

        self._consume(self._combine(instance, self._shifts()))

    def _pairs(self) -> None:
        """A helper of two neighbours, whose two results share a part. GVN turns the middle load
        into a phi, and the variable that does so here may start as something else."""
        place, tree = self._place("ab"), self._pick_helper(2)
        old, new = (self._define(self._load(place, it)) for it in (0, 2))
        if self.chance(0.5):
            middle = self._define(self._load(place, 1))
        else:
            first = self._load(place, 1, Trips.FIRST) if self.chance(0.5) else "1"
            middle = self._define(first, self._before)
            self._last.append(f"{middle} = {new};")
        other, result = self._tree(2)[0], self._define("1")
        for pair in self.random.sample(((old, middle), (middle, new)), 2):
            shared = self._define(self._apply(tree, *pair))
            parts = [other.format(shared, it) for it in pair]
            self._body.append(f"{result} = {parts[0]} - {parts[1]} - 3 * {result};")
        self._consume(result)

    def _gated(self) -> None:
        """Each instance runs under the same conditions, shifted with it, or under nearly those."""
        place, tree, other = self._place("ab"), self._pick_helper(1), self._tree(1)[0]
        gates = [self.random.choice((place, self._place("ab"))) for _ in range(2)]
        forms = ("{0}", "{0}", "{0}", "!({0})", "({0}) && !({1})", "({0}) || ({1})")
        form, has_else = self.random.choice(forms), self.chance(0.5)
        # With every load outside the conditions, the vectoriser could take the loop.
        early = self._define if self.chance(0.5) else str
        result = self._define("1")
        for shift in self._shifts():
            leads = [shift + (self.chance(0.05)) for _ in gates]
            tests = [self._test(early(self._load(*it))) for it in zip(gates, leads, strict=True)]
            condition = (self.random.choice(forms) if self.chance(0.08) else form).format(*tests)
            element = early(self._load(place, shift))
            value = self._apply(tree, element)
            if has_else:
                value = f"({condition}) ? {value} : {other.format(element)}"
            guard = "" if has_else else f"if ({condition}) "
            self._body.append(f"{guard}{result} = ({value}) - 3 * {result};")
        self._consume(result)

    def _window(self) -> None:
        """A short inner loop, which may have a branch or end early."""
        place, tree, width = self._place("ab"), self._pick_helper(1), self.random.randint(2, 5)
        self.accesses += [
            (replace(place, shift=place.shift + it), self._trips) for it in range(width)
        ]
        element = f"({self.element.work}){place.text('i + k', self.is_nested)}"
        guard = self.random.choice(("", "", "if ({}) ", "if ({}) break; else "))
        result = self._define("1")
        self._body.append(
            f"for (int k = 0; k < {width}; k++) {guard.format(self._test(element))}"
            f"{result} = {self._apply(tree, element)} - {result};"
        )
        self._consume(result)

    def _check(self) -> None:
        """A check of an index, which may fail on any trip."""
        limit = self.random.choice(("trips", "trips - 1", "trips / 2", "pitch + 2"))
        self._body.append(f"if ((long)i >= {limit}) fail(i);")

    def _use_of_errno(self) -> None:
        self._body.append(self.random.choice(OBSERVERS))

    def _some_value(self) -> str:
        return self._define(f"({self.element.work})(i & 7) + total")

    def _stray_store(self) -> None:
        self._store(self._place("abc"), self._some_value(), self.random.randint(0, MAX_DISTANCE))

    def _cell_store(self) -> None:
        self._store(Place("cell", 0), self._some_value())

    def _call(self) -> None:
        scalar = self.element.name
        if self.chance(0.5):
            self.accesses.append((Place("cell", 0), self._trips))
            self._body.append(f"poke_escaped_{scalar}();")
        else:
            place = self._access(replace(self._place("abc"), view=None), self.random.randint(0, 2))
            self._body.append(f"poke_{scalar}(({scalar} *)&{place});")

    def _data_exit(self) -> None:
        self._body.append(f"if (({self._condition()}) && ({self._condition()})) break;")

    def _exit(self) -> None:
        """The loop's own bound lies past the end of its arrays."""
        self._body.append("if (i >= trips) break;")
        self._trips = Trips.ALL
