"""Loop nests in C over pointers that may overlap, and a `main` that prints how each call went.

Each nest is compiled twice. Its dry twin checks every step, so the driver can try any arguments
and make only the calls that are defined.

A nest has up to three levels, over counters of any width or over pointers. Its bounds, cursors,
sums and buffers lie behind up to three pointers. It has checked indices, early exits, `memcpy`
and calls that unwind. Two of the states unswitch, which leaves `freeze` in the loops. Each call
prints its way out, and a hash of the result, the failing trip and all memory that changed.

From one dry run the driver draws an awkward call, and makes it if a second dry run gets through:

- Written bytes lie on another access or range: exactly, by one byte or element, or just beside it.
- Buffers end at an unmapped page. Pages that the call does not write may be read-only.
- Pointers that are not followed are null or unmapped. A store in the nest may first make one valid.
- Lengths are just enough for the greatest index, or a little more or less.
- Strides and counts are zero, negative, or so large that their products wrap.

After `ssa-guard<trace>`, a program tells on stderr how often its guards passed and failed.
"""

from pathlib import Path
from random import Random

from ....build import Program, Text
from ...states import State
from .nest import Nest

NEST_COUNT = 40

COMBINE = "instcombine<no-verify-fixpoint>"
UNROTATED = f"sroa,early-cse,{COMBINE},simplifycfg"
ROTATED = f"{UNROTATED},loop(loop-rotate),{COMBINE},simplifycfg"
HOISTED = f"{ROTATED},loop-mssa(licm<allowspeculation>),loop(indvars)"
# Load PRE moves the first load of a cell above its loop, and joins it with later ones by a phi.
NUMBERED = f"{HOISTED},gvn,loop-mssa(licm<allowspeculation>),{COMBINE},simplifycfg"
# It leaves a `freeze` on what an inner loop's branch takes from an outer loop.
UNSWITCHED = f"{HOISTED},loop-mssa(simple-loop-unswitch<nontrivial>),{COMBINE},simplifycfg"
# All that clang runs before the pass. It also finds out what the functions of the runtime touch.
SIMPLIFIED = "thinlto-pre-link<O2>"

# With lifetime markers comes type-based alias information.
STATES = (
    State(ROTATED),
    State(NUMBERED, lifetimes=True),
    State(SIMPLIFIED, lifetimes=True),
    State(UNROTATED, debug_info=True, lifetimes=True),
    State(NUMBERED),
    State(HOISTED, lifetimes=True),
    State(SIMPLIFIED, debug_info=True, lifetimes=True),
    State(f"{ROTATED},gvn", debug_info=True),
    State("sroa,early-cse,simplifycfg"),
    State(UNSWITCHED, lifetimes=True),
    State(f"{UNSWITCHED},gvn,{COMBINE}"),
)


def header(name: str) -> str:
    return Path(__file__).with_name(f"{name}.h").read_text()


def has_pads(seed: int) -> bool:
    """A landing pad needs the slower JIT, and LLVM miscompiles some that have debug records."""
    return seed % 4 == 3 and not STATES[seed % len(STATES)].debug_info


def source(seed: int) -> str:
    random = Random(seed)
    nests = [
        Nest(random, f"f{index}", unwinds=has_pads(seed) and random.random() < 0.6)
        for index in range(NEST_COUNT)
    ]
    texts = [nest.text() for nest in nests]
    table = ",\n  ".join(nest.description() for nest in nests)
    main = f"int main(void) {{ test_all(nests, {NEST_COUNT}, {seed}); }}\n"
    parts = [header("runtime"), header("plain"), *texts, header("dry"), *texts, header("driver")]
    return "\n".join([*parts, f"static const Nest nests[] = {{\n  {table}}};\n", main])


def program(seed: int) -> Program:
    return Program(f"nests-{seed}", Text(".c", source(seed)), flags=["-w", "-fexceptions"])
