"""The passes as the plugin declares them, and pipelines of them."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cache
from itertools import groupby
from pathlib import Path

from .toolchain import opt, run

# A step is a function pipeline, or a module pipeline inside `module(...)`.
Steps = list[str]


@dataclass(frozen=True)
class Pass:
    """A line of `print<ssa-help;json>`."""

    name: str
    kind: str
    in_function_pipelines: bool
    takes_modules: bool
    modes: Sequence[str]
    preparation: str
    needs: str | None
    generators: Sequence[str]

    def variants(self, modes: Sequence[str] = ()) -> list[Steps]:
        """These modes or else all, at each level that the pass has, after the pass it needs."""
        levels = ["{}"] * self.in_function_pipelines + ["module({})"] * self.takes_modules
        needed = [self.needs] if self.needs else []
        return [[*needed, level.format(mode)] for mode in modes or self.modes for level in levels]


@cache
def passes() -> list[Pass]:
    lines = run(*opt("print<ssa-help;json;output=->", Path("-")), "-disable-output").splitlines()
    return [Pass(*(entry[it.name] for it in fields(Pass))) for entry in map(json.loads, lines)]


def transforms() -> list[Pass]:
    return [it for it in passes() if it.kind == "transform"]


def printers() -> list[Pass]:
    """Not those that draw, which write a file for each function."""
    return [it for it in passes() if it.kind == "printer" and it.name.startswith("print<")]


def is_refusal(message: str) -> bool:
    """Whether a pass has turned down a function for want of another pass, or for its exceptions."""
    return bool(re.search(r"; run \S+ first|no mask of lanes can stand for", message))


def pipeline_of(steps: Iterable[str]) -> str:
    """Neighbouring function passes share a manager, and so the analyses that they preserve."""
    parts = []
    for is_module, group in groupby(steps, lambda step: step.startswith("module(")):
        if is_module:
            parts += [step.removeprefix("module(").removesuffix(")") for step in group]
        else:
            parts.append(f"function({','.join(group)})")
    return ",".join(parts)
