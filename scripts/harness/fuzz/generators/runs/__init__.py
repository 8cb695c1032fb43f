"""Loops in C with slow paths, for the runs of `ssa-guard`, and a line of output for each.

A loop fills or drains buffers, goes round rings, reads near borders and makes periodic calls. Each
is called with many lengths and sizes, so that a slow path comes on the first trip, the last, every
one or none. Rings may have no item or one, borders may be wider than the row, and counters wrap.
Some loops end as two cursors meet, or work on the four channels of a pixel.

A slow call tells all that it can see. It may move the buffer and unmap the old one, change any
cursor, free an object that the loop reads, leave by `longjmp` or by unwinding, or enter the loop
again. Buffers end or start at an unmapped page, and the loop's stores may hit its cursors and sums.
"""

from pathlib import Path
from random import Random

from ....build import Program, Text
from .. import nests
from .loop import Loop

LOOP_COUNT = 40
STATES = nests.STATES

ITEMS = ("u8", "u8", "u16", "u32", "u64")
INDICES = ("i32", "u32", "i64", "u64", "u64", "u16")


def header(name: str) -> str:
    return Path(__file__).with_name(f"{name}.h").read_text()


def source(seed: int) -> str:
    random = Random(seed)
    unwinds = nests.has_pads(seed)
    loops = [Loop(random, f"f{index}", unwinds) for index in range(LOOP_COUNT)]
    cursor = random.choice(("(c)->own", "(c)->own", "*(c)->at"))
    return "\n".join(
        [
            nests.header("runtime"),
            f"typedef {random.choice(ITEMS)} Item;\ntypedef {random.choice(INDICES)} Index;",
            f"#define AT(c) ({cursor})\n#define UNWINDS {int(unwinds)}",
            header("driver"),
            *(loop.text() for loop in loops),
            f"int main(void) {{\n  set_up({seed});",
            *(f'  test({loop.name}, "{loop.name}", "{loop.roles}");' for loop in loops),
            "}\n",
        ]
    )


def program(seed: int) -> Program:
    return Program(f"runs-{seed}", Text(".c", source(seed)), flags=["-w", "-fexceptions"])
