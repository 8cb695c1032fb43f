"""Reads what a program that was built with SSA_TRACE=1 has counted."""

from pathlib import Path
from struct import Struct

from . import BadInput
from .loops import Counts, Loop

# As `Word` in src/passes/guard/counts.rs.
WORDS = Struct("=5Q")


def read(file: Path) -> Counts:
    # A program that has just made the file has not yet given it its size.
    data = file.read_bytes() or bytes(WORDS.size)
    if len(data) != WORDS.size:
        raise BadInput(f"{file} is truncated or damaged; delete it, and run the program again")
    passed, refused, short, fast_trips, original_trips = WORDS.unpack(data)
    return Counts(passed, max(refused - short, 0), short, fast_trips, original_trips)


def add_to(loops: list[Loop], files: list[Path]) -> None:
    by_name = {name: loop for loop in loops for name in loop.count_names}
    for loop in by_name.values() if files else ():
        loop.counts = Counts()
    for file in files:
        if file.stem not in by_name:
            cause = "the code has changed since" if by_name else "this one lacks SSA_TRACE=1"
            raise BadInput(
                f"the counts in {file.parent} are from another build: {cause}. "
                "Delete that folder, and for new counts run the program again"
            )
        by_name[file.stem].count(read(file))
