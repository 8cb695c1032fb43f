"""The sources of random modules.

A generator turns a seed into textual IR, with the debug info and lifetime markers that the state
asks for, where it can. A module that defines `main` is run: it must be free of undefined
behaviour, and print what it computed. Any other module is only verified.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...build import Program
from ..states import STATES, State, after_llvm, from_c
from . import (
    aggregates,
    cfg,
    csmith,
    hazards,
    inequalities,
    lanes,
    loops,
    nests,
    pads,
    runs,
    stress,
    vectors,
)


@dataclass(frozen=True)
class InC:
    """A generator of C, which the hunt also builds as a user would, with clang."""

    program: Callable[[int], Program]

    def __call__(self, seed: int, state: State) -> str:
        return from_c(self.program(seed), state)


@dataclass(frozen=True)
class Generator:
    generate: Callable[[int, State], str]
    states: Sequence[State] = STATES
    # Whether every transform is tried on it, and not only those that name it.
    general: bool = False
    # Whether its functions can all be structured, and end in nothing but br, switch, ret and
    # unreachable. A pass that needs another refuses the rest.
    structurable: bool = True
    # Whether LLVM compiles it right whatever the pipeline. If not, it runs only where it is named.
    suits_any_pipeline: bool = True
    # The seeds of a full hunt.
    hunt_count: int = 100

    def state_of(self, seed: int) -> State:
        return self.states[seed % len(self.states)]

    def module(self, seed: int) -> str:
        """The module of a seed, in the state in which it reaches a pipeline."""
        state = self.state_of(seed)
        return after_llvm(state.passes, self.generate(seed, state))


GENERATORS = {
    # About a tenth of Csmith's programs run too long.
    "csmith": Generator(InC(csmith.program), general=True, hunt_count=2300),
    "cfg": Generator(cfg.generate, general=True, structurable=False, hunt_count=520),
    "stress": Generator(stress.generate, general=True, hunt_count=5000),
    "branches": Generator(cfg.generate_branches, cfg.BRANCH_STATES),
    "unwinding": Generator(cfg.generate_unwinding, cfg.BRANCH_STATES, structurable=False),
    "lanes": Generator(lanes.generate, lanes.STATES, structurable=False, suits_any_pipeline=False),
    # A failed check leaves by `longjmp`, past the ends of annotated constructs.
    "loops": Generator(InC(loops.program), loops.STATES, structurable=False),
    "nests": Generator(InC(nests.program), nests.STATES, structurable=False),
    "runs": Generator(InC(runs.program), runs.STATES, structurable=False),
    "hazards": Generator(
        InC(hazards.program), hazards.STATES, structurable=False, suits_any_pipeline=False
    ),
    "inequalities": Generator(inequalities.generate, inequalities.STATES, structurable=False),
    "bounds": Generator(
        inequalities.generate_nests, inequalities.STATES, structurable=False, hunt_count=40
    ),
    "vectors": Generator(vectors.generate, vectors.STATES, structurable=False),
    "aggregates": Generator(
        aggregates.generate, aggregates.STATES, structurable=False, suits_any_pipeline=False
    ),
    "tame-aggregates": Generator(
        aggregates.generate_tame, aggregates.TAME_STATES, structurable=False
    ),
    "pads": Generator(pads.generate, pads.STATES, structurable=False, suits_any_pipeline=False),
}

FOR_ANY_PIPELINE = [name for name, it in GENERATORS.items() if it.suits_any_pipeline]
