"""Merges the remarks by the loop of the source that they are about, and ranks those loops."""

from collections.abc import Iterable
from dataclasses import asdict, astuple, dataclass, field
from operator import add
from pathlib import Path

from .records import Place, Remark

# The kinds of obstacle, from the one that matters most.
OBSTACLES = (
    "Skipped",
    "NotGuarded",
    "InMemory",
    "SlowPathStays",
    "CallOnEachTrip",
    "CheckStays",
    "NotWorthGuarding",
    "NotReused",
    "Spared",
    "NothingToGain",
    "NotStudied",
)
# After one of these, what is left in the loop matters less.
MAIN_WORK = {"Guarded", "Reused", "Unrolled"}
# A loop that is inlined in many places keeps only so many remarks of what was done.
MAX_DONE = 6
# A guard that leads to fewer trips does not repay itself.
FEW_TRIPS = 3

MOSTLY_FAILS = "the guard mostly fails"
TOO_FEW_TRIPS = "too few trips for the guard"
NOT_GUARDED = "most trips are in an inlined copy that has no guard"


@dataclass(frozen=True)
class Counts:
    passed: int = 0
    failed: int = 0
    too_short: int = 0
    fast_trips: int = 0
    original_trips: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*map(add, astuple(self), astuple(other)))

    @property
    def trips(self) -> int:
        return self.fast_trips + self.original_trips

    @property
    def asked(self) -> int:
        return self.passed + self.failed + self.too_short

    def warnings(self) -> list[str]:
        # A run of trips ends in a guard that fails, so the trips have a say too.
        is_slow = self.fast_trips < self.original_trips
        is_short = self.too_short > self.passed + self.failed
        if is_short or self.fast_trips < FEW_TRIPS * self.passed:
            return [TOO_FEW_TRIPS]
        return [MOSTLY_FAILS] if self.failed > self.passed and is_slow else []


@dataclass
class Loop:
    function: str
    place: Place | None
    is_in_library: bool
    # By kind and line, since each inlined copy has other figures.
    done: dict[tuple[str, int | None], Remark] = field(default_factory=dict)
    worst: Remark | None = None
    count_names: set[str] = field(default_factory=set)
    counts: Counts | None = None
    unguarded_trips: int = 0
    hotness: int = 0

    def add(self, remark: Remark) -> None:
        self.hotness = max(self.hotness, remark.hotness)
        # Line tables give an inlined function only its plain name.
        if remark.function.endswith(f"::{self.function}"):
            self.function = remark.function
        if remark.counts:
            self.count_names.add(remark.counts)
        elif remark.is_done:
            if len(self.done) < MAX_DONE or remark.name in MAIN_WORK - self.kinds_done():
                self.done.setdefault((remark.name, remark.line), remark)
        elif self.worst is None or rank(remark) < rank(self.worst):
            self.worst = remark

    def count(self, counts: Counts) -> None:
        """Adds those of one copy."""
        self.counts = counts + (self.counts or Counts())
        self.unguarded_trips += 0 if counts.asked else counts.trips

    def kinds_done(self) -> set[str]:
        return {name for name, _ in self.done}

    @property
    def obstacle(self) -> Remark | None:
        is_moot = self.done and self.worst and self.worst.name == "NothingToGain"
        is_done = MAIN_WORK & self.kinds_done() and NOT_GUARDED not in self.warnings()
        return None if is_moot or is_done else self.worst

    @property
    def heat(self) -> int:
        return self.counts.trips if self.counts else self.hotness

    def warnings(self) -> list[str]:
        if "Guarded" in self.kinds_done() and 2 * self.unguarded_trips > self.heat:
            return [NOT_GUARDED]
        return self.counts.warnings() if self.counts else []

    def help(self) -> str | None:
        warnings = self.warnings()
        if warnings in ([], [NOT_GUARDED]):
            return self.obstacle.help if self.obstacle else None
        own = [it.help for it in self.done.values() if it.help and MOSTLY_FAILS in warnings]
        return own[0] if own else "to leave the loop as it was, name its function in SSA_SKIP"

    def lines(self) -> list[tuple[str, str]]:
        """What there is to say of it, each with its kind."""
        lines = [("done", text) for text in dict.fromkeys(it.message for it in self.done.values())]
        lines += [("warning", text) for text in self.warnings()]
        if obstacle := self.obstacle:
            lines.append(("missed", obstacle.message + self.place_of(obstacle)))
        return lines + [("help", text) for text in [self.help()] if text]

    def shares_file_with(self, remark: Remark) -> bool:
        return self.place is not None and Path(remark.file or "").name == Path(self.place.file).name

    def place_of(self, remark: Remark) -> str:
        if not self.place or not remark.file:
            return ""
        if not self.shares_file_with(remark):
            return f" ({Path(remark.file).name}:{remark.line})"
        return "" if remark.line == self.place.line else f" (line {remark.line})"

    def as_data(self) -> dict[str, object]:
        def data(remark: Remark) -> dict[str, object]:
            own = {key: getattr(remark, key) for key in ("name", "message", "file", "line")}
            return {"pass": remark.pass_name} | own

        return {
            "function": self.function,
            **(asdict(self.place) if self.place else dict.fromkeys(("file", "line", "column"))),
            "done": [data(remark) for remark in self.done.values()],
            "obstacle": self.obstacle and data(self.obstacle),
            "help": self.help(),
            "counts": self.counts and asdict(self.counts),
            "warnings": self.warnings(),
        }


def rank(remark: Remark) -> int:
    # That ssa-reuse has not looked at a loop says least.
    is_ranked = remark.name in OBSTACLES and (remark.pass_name, remark.name) != (
        "ssa-reuse",
        "NotStudied",
    )
    return OBSTACLES.index(remark.name) if is_ranked else len(OBSTACLES)


def gather(remarks: Iterable[Remark]) -> list[Loop]:
    """Without line tables, all loops of a function count as one."""
    loops: dict[Place | str, Loop] = {}
    for remark in remarks:
        if remark.loop or remark.line is None:
            key = remark.loop or remark.function
            if key not in loops:
                loops[key] = Loop(remark.function, remark.loop, remark.is_in_library)
            loops[key].add(remark)
    return list(loops.values())


def hottest_first(loops: list[Loop]) -> list[Loop]:
    """Those of one function stay together. The standard library's stay only if they matter."""

    def order(loop: Loop) -> tuple[int, bool, Place]:
        return -loop.heat, loop.is_in_library, loop.place or Place("", 0, 0)

    functions: dict[tuple[str, str | None], list[Loop]] = {}
    for loop in sorted(loops, key=order):
        if not loop.is_in_library or loop.heat or MAIN_WORK & loop.kinds_done():
            functions.setdefault(
                (loop.function, loop.place.file if loop.place else None), []
            ).append(loop)
    return [loop for own in functions.values() for loop in own]
