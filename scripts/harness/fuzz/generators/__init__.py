"""The sources of random modules.

A generator turns a seed into textual IR, with the debug info and lifetime markers that the state
asks for, where it can. A module that defines `main` is run: it must be free of undefined
behaviour, and print what it computed. Any other module is only verified.
"""

from collections.abc import Callable

from ..states import State
from . import cfg, csmith, stress

GENERATORS: dict[str, Callable[[int, State], str]] = {
    "cfg": cfg.generate,
    "csmith": csmith.generate,
    "stress": stress.generate,
}
