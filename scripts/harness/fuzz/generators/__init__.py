"""The sources of random modules.

A generator turns a seed into textual IR, with the debug info and lifetime markers that the state
asks for, where it can. A module that defines `main` is run: it must be free of undefined
behaviour, and print what it computed. Any other module is only verified.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..states import STATES, State, after_llvm
from . import cfg, csmith, loops, stress, vectors


@dataclass(frozen=True)
class Generator:
    generate: Callable[[int, State], str]
    states: Sequence[State] = STATES

    def state_of(self, seed: int) -> State:
        return self.states[seed % len(self.states)]

    def module(self, seed: int) -> str:
        """The module of a seed, in the state in which it reaches a pipeline."""
        state = self.state_of(seed)
        return after_llvm(state.passes, self.generate(seed, state))


GENERATORS = {
    "branches": Generator(cfg.generate_branches, cfg.BRANCH_STATES),
    "cfg": Generator(cfg.generate),
    "csmith": Generator(csmith.generate),
    "loops": Generator(loops.generate, loops.STATES),
    "stress": Generator(stress.generate),
    "vectors": Generator(vectors.generate, vectors.STATES),
}
