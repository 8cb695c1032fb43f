"""Functions over local structs, arrays, unions and vectors, which print all that they may read.

The generator knows of each byte whether it is data, part of a pointer, perhaps unwritten or
perhaps poison. A function copies all four kinds about, follows the pointers and hashes the data.
Half the states declare each local in debug info, and two of those track assignments.
"""

from random import Random

from ...model import MARK, layout_of
from ...states import State, target_lines
from ..cfg.runtime import runtime as main_and_checksum
from .builder import Style
from .debug import DebugInfo, located
from .function import Function
from .runtime import FURTHER_ARGUMENTS, PARAMETERS, support

FUNCTION_COUNT = 20
# Few, since the model is slow.
CALLS_PER_FUNCTION = 6

# No real target has both x86_fp80 and this byte order, but the model needs none.
BIG_ENDIAN = 'target datalayout = "E-i64:64-i128:128-f80:128-n8:16:32:64-S128"\n'

# None has `sroa` or `instcombine`, which let poison spread to its neighbours.
STATES = (
    State(),
    State(lifetimes=True, big_endian=True),
    State(debug_info=True, lifetimes=True),
    State("declare-to-assign", debug_info=True, big_endian=True),
    State("mem2reg", lifetimes=True),
    State(big_endian=True),
    State("declare-to-assign", debug_info=True, lifetimes=True),
    State("mem2reg", debug_info=True, lifetimes=True, big_endian=True),
)
TAME_STATES = (
    State(),
    State(debug_info=True, lifetimes=True),
    State("mem2reg,instcombine<no-verify-fixpoint>", lifetimes=True),
    State("declare-to-assign", debug_info=True),
)


def generate(seed: int, state: State) -> str:
    target = BIG_ENDIAN if state.big_endian else target_lines()
    return f"{MARK}\n{module_for(target, seed, state, stores_poison=True)}"


def generate_tame(seed: int, state: State) -> str:
    """With unwritten bytes but no poison in memory, so that LLVM's own passes keep its meaning."""
    return module_for(target_lines(), seed, state, stores_poison=False)


def module_for(target: str, seed: int, state: State, *, stores_poison: bool) -> str:
    random = Random(seed)
    style = Style(layout_of(target), stores_poison, state.lifetimes)
    names = [f"@f{index}" for index in range(FUNCTION_COUNT)]
    debug = DebugInfo() if state.debug_info else None
    parts = [
        target,
        main_and_checksum(names, CALLS_PER_FUNCTION, FURTHER_ARGUMENTS),
        support(random),
    ]
    for name in names:
        function = Function(Random(random.getrandbits(64)), style)
        parts.append(define(name, function, debug))
    return "\n".join([*parts, debug.text() if debug else ""])


def define(name: str, function: Function, debug: DebugInfo | None) -> str:
    header = f"define i64 {name}({PARAMETERS}) noinline personality ptr @__gxx_personality_v0"
    body = function.b.lines
    if debug:
        scope = debug.subprogram(name)
        header += f" !dbg {scope}"
        body = [*(debug.declare(it, scope) for it in function.allocas), *located(body, scope)]
    return "\n".join([f"{header} {{", "entry:", *function.allocas.values(), *body, "}\n"])
