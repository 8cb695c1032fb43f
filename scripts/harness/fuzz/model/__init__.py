"""An interpreter of IR that follows undef and poison exactly, in either byte order.

Machine code cannot show that a poison byte has spoilt its neighbour, as the bits are still right.
The model knows integers, vectors, aggregates and memory, which is what promotion deals in, and
stops at anything else. A pointer is only an address: it does not follow provenance.

It follows undef by the bit, and poison by the bit in memory and by the scalar elsewhere. It stops
at an undefined branch, address or hashed value, at an access that is out of bounds or claims too
much alignment, at a `memcpy` that overlaps, and at a store outside a lifetime. It does not see a
false `inbounds` or a dropped `volatile`. On little-endian modules, `lli` must agree with it.
"""

import re
from functools import lru_cache

from ...outcome import Outcome
from .lanes import Wave
from .library import Thrown
from .machine import Machine
from .types import Layout
from .values import Stop

# A module asks for the model by this line, which passes and llvm-reduce keep.
MARK = 'source_filename = "modelled"'


def layout_of(module: str) -> Layout:
    found = re.search(r'^target datalayout = "(.*)"', module, re.MULTILINE)
    return Layout(found[1] if found else "")


def is_for_lanes(module: str) -> bool:
    return 'target triple = "amdgcn' in module


@lru_cache(maxsize=32)
def interpret(module: str) -> Outcome:
    try:
        if is_for_lanes(module):
            return Outcome(True, Wave(module, layout_of(module)).report())
        machine = Machine(module, layout_of(module))
        machine.run("@main", [])
    except Stop as stop:
        return Outcome(False, f"{stop}\n")
    except Thrown:
        return Outcome(False, "an exception leaves main\n")
    return Outcome(True, "".join(machine.library.printed))
