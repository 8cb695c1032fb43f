"""Small functions with checks over i3 to i6, and a `main` that calls each with all arguments.

A function is a shape of shapes.txt, in some sign, width and spelling. Half of them have one slip,
which mostly makes a check fail for some arguments.

A slip is an operand or compare that is off by one, the wrong sign or operation, or a lost flag.
`main` prints how many calls of each function failed a check, and a hash of the check and the
trip.

A flag need not hold. Each value has a shadow that says whether it is poison. A call is given up,
unseen by any analysis, just before it would depend on poison. So unused poison is common.

To test a new rule of the prover, add a shape. tests/fuzz/loops.rs requires the pass to act on each,
unless its name starts with `false` or `hard`. LLVM's `indvars` miscompiles
`false_unused_counter`.
"""

import ast
from pathlib import Path
from random import Random

from ...states import State
from .function import Function
from .nests import random_nest
from .runtime import runtime

COPIES = 4
NESTS = 120

STATES = (
    State("mem2reg"),
    State("mem2reg,early-cse,simplifycfg"),
    State("mem2reg,lcssa"),
    State("mem2reg,instcombine<no-verify-fixpoint>,simplifycfg"),
)


def shapes() -> list[ast.FunctionDef]:
    parsed = ast.parse(Path(__file__).with_name("shapes.txt").read_text())
    return [it for it in parsed.body if isinstance(it, ast.FunctionDef)]


def generate(seed: int, _: State) -> str:
    random = Random(seed)
    functions = [
        Function(random, shape, f"{shape.name}.{copy}", slips=copy % 2 == 1)
        for shape in shapes()
        for copy in range(COPIES)
    ]
    return module(functions)


def generate_nests(seed: int, _: State) -> str:
    random = Random(seed)
    return module(
        [
            Function(random, random_nest(random), f"f{number}", slips=False)
            for number in range(NESTS)
        ]
    )


def module(functions: list[Function]) -> str:
    helpers = sorted({helper for it in functions for helper in it.code.helpers})
    return "\n".join([*(it.text() for it in functions), *helpers, runtime(functions)])
