"""The intrinsics and library functions that the model knows."""

import re

from .memory import Memory
from .values import POISON, Lane, Stop, Value, defined, ones


class Thrown(Exception):
    """The program's own exception. Every landing pad catches it."""


class Library:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.printed: list[str] = []

    def call(self, callee: str, arguments: list[Lane], aligns: list[int]) -> Value:
        match callee.removeprefix("@").removeprefix("llvm.").split("."):
            case ["memcpy" | "memmove" | "memset" as name, *_]:
                self.transfer(name, arguments, aligns)
            case ["lifetime", event, *_]:
                if arguments[0] != POISON:
                    self.memory.find(arguments[0])[0].restart(is_live=event == "start")
            case ["fshl", "i64"]:
                high, low, amount = (defined(it, "an operand") for it in arguments)
                return [((high << 64 | low) << amount % 64 >> 64 & ones(64), 0)]
            case ["printf"]:
                form = re.sub(r"ll(?=[dux])", "", self.memory.string(arguments[0]))
                self.printed.append(form % tuple(defined(it, "output") for it in arguments[1:]))
            case ["__cxa_throw"]:
                raise Thrown
            case ["__cxa_allocate_exception" | "__cxa_begin_catch" | "__cxa_end_catch"]:
                pass
            case _:
                raise Stop(f"the model does not know {callee}")
        return [(0, 0)]

    def transfer(self, name: str, arguments: list[Lane], aligns: list[int]) -> None:
        target, source, length, _ = arguments
        if not (size := defined(length, "a length")):
            return
        if name == "memset":
            self.memory.fill(target, size, aligns[0], source)
        elif name == "memcpy" and 0 < abs(target[0] - source[0]) < size:
            raise Stop("the ranges of a memcpy overlap")
        else:
            self.memory.copy(target, source, size, aligns)
