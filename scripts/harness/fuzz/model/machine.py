"""Runs a module: its globals, calls and control flow."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from .instructions import alignment, computation
from .library import Library, Thrown
from .memory import Memory
from .reader import Frame, Operand, Reader, tokens
from .types import Layout
from .values import Lane, Stop, Value, defined

# Reduction makes endless loops. A generated program enters far fewer blocks.
BLOCK_BUDGET = 300_000

NAME = r'(?:[-\w.$]+|"[^"]*")'
FUNCTION = re.compile(rf"^define [^@]*(@{NAME})(.*)\n((?:.*\n)*?)\}}", re.MULTILINE)
GLOBAL = re.compile(rf"^(@{NAME}) = (.*?)\b(global|constant) (.*)", re.MULTILINE)
NOISE = re.compile(r"^ +(?:#dbg_|uselistorder ).*|, !.*| +;.*", re.MULTILINE)
CONTINUATION = re.compile(r"\n(?: {4,}|  (?=\]))")

# Gives the next block, or the result of the function.
Terminator = Callable[[Frame], str | Value]


@dataclass
class Block:
    """It is read when it is first entered."""

    lines: list[str] = field(default_factory=list)
    phis: dict[str, dict[str, Operand]] = field(default_factory=dict)
    steps: list[tuple[str, str, Operand]] = field(default_factory=list)
    terminator: Terminator | None = None


class Function:
    def __init__(self, header: str, body: str) -> None:
        self.parameters = re.findall(rf"%{NAME}", header)
        self.blocks: dict[str, Block] = {}
        label = f"%{sum(it[1:].isdigit() for it in self.parameters)}"
        for line in CONTINUATION.sub(" ", NOISE.sub("", body)).splitlines():
            if line.startswith(" "):
                self.blocks.setdefault(label, Block()).lines.append(line.strip())
            elif line:
                label = f"%{line.removesuffix(':')}"


def unreachable(_: Frame) -> str:
    raise Stop("control gets here")


class Machine:
    def __init__(self, module: str, layout: Layout) -> None:
        self.layout, self.memory = layout, Memory(layout.is_big_endian)
        self.library = Library(self.memory)
        self.functions = {name: Function(*rest) for name, *rest in FUNCTION.findall(module)}
        declared = re.findall(rf"^declare [^@]*(@{NAME})", module, re.MULTILINE)
        self.symbols = {it: self.memory.allocate(0, 1) for it in [*self.functions, *declared]}
        self.callees = {address: name for name, address in self.symbols.items()}
        self.stack: list[Lane] = []
        self.budget = BLOCK_BUDGET
        self.define_globals(module)

    def reader(self, line: str) -> Reader:
        return Reader(tokens(line), self.layout, self.symbols, partial(computation, self.memory))

    def define_globals(self, module: str) -> None:
        pending = []
        for name, linkage, kind, rest in GLOBAL.findall(module):
            reader = self.reader(rest)
            type = reader.type()
            align = alignment(reader.tokens[::-1], type.align)
            self.symbols[name] = self.memory.allocate(type.stride, align)
            if "external" not in linkage:
                pending.append((self.symbols[name], kind, type, reader))
        for address, kind, type, reader in pending:
            self.memory.store(address, type, 1, reader.constant(type))
            self.memory.find(address)[0].is_constant = kind == "constant"

    def run(self, name: str, arguments: list[Value]) -> Value:
        function, depth = self.functions[name], len(self.stack)
        frame = dict(zip(function.parameters, arguments, strict=False))
        previous, label, line = "", next(iter(function.blocks)), ""
        try:
            while self.budget:
                self.budget -= 1
                block = function.blocks[label]
                terminator = block.terminator or self.read(block)
                frame.update({it: inputs[previous](frame) for it, inputs in block.phis.items()})
                for line, result, step in block.steps:  # noqa: B007
                    frame[result] = step(frame)
                line = block.lines[-1]
                if not isinstance(outcome := terminator(frame), str):
                    return outcome
                previous, label = label, outcome
            raise Stop("there is no end")
        except Stop as stop:
            raise Stop(f"{stop}\n  in {name}: {line}") from None
        finally:
            while len(self.stack) > depth:
                self.memory.free(self.stack.pop())

    def read(self, block: Block) -> Terminator:
        for line in block.lines:
            reader = self.reader(re.sub(r"\b(?:tail|notail) call\b", "call", line))
            result = reader.take() if line.startswith("%") else ""
            reader.accept("=")
            opcode = reader.take()
            if opcode == "phi":
                type, inputs = reader.type(), block.phis.setdefault(result, {})
                while reader.accept("["):
                    value, _, source, _ = reader.operand(type), *(reader.take() for _ in range(3))
                    inputs[source] = value
                    reader.accept(",")
            elif opcode in ("br", "switch", "ret", "invoke", "unreachable"):
                block.terminator = self.terminator(opcode, result, reader)
                return block.terminator
            else:
                block.steps.append((line, result, self.step(opcode, reader)))
        raise Stop("the model does not know how a block ends")

    def step(self, opcode: str, reader: Reader) -> Operand:
        if opcode == "call":
            return self.call(reader)
        if opcode == "landingpad":
            return lambda _: [(0, 0), (1, 0)]
        if opcode != "alloca":
            return computation(self.memory, opcode, reader)
        size, align = reader.type().stride, alignment(reader.tokens[::-1])
        if reader.accept(",") and reader.peek() != "align":
            size *= reader.typed()[1]({})[0][0]

        def allocate(_: Frame) -> Value:
            self.stack.append(self.memory.allocate(size, align))
            return self.stack[-1:]

        return allocate

    def call(self, reader: Reader) -> Operand:
        while not reader.peek().startswith(("@", "%")):
            reader.take()
        callee, _ = reader.operand(self.layout.scalar("ptr")), reader.take()
        arguments = []
        while not reader.accept(")"):
            arguments.append(reader.argument())
        aligns = [alignment(words) for words, _ in arguments]
        strict = [operand for words, operand in arguments if "noundef" in words]

        def call(frame: Frame) -> Value:
            for operand in strict:
                defined(operand(frame)[0], "a noundef argument")
            if not (name := self.callees.get(callee(frame)[0])):
                raise Stop("the callee is no function")
            values = [operand(frame) for _, operand in arguments]
            if name in self.functions:
                return self.run(name, values)
            return self.library.call(name, [it[0] for it in values], aligns)

        return call

    def terminator(self, opcode: str, result: str, reader: Reader) -> Terminator:
        if opcode == "unreachable":
            return unreachable
        if opcode == "ret":
            return (lambda _: []) if reader.peek() == "void" else reader.typed()[1]
        if opcode == "invoke":
            call, normal, unwind = self.call(reader), reader.label(), reader.label()

            def invoke(frame: Frame) -> str:
                try:
                    frame[result] = call(frame)
                except Thrown:
                    return unwind
                return normal

            return invoke
        if reader.peek() == "label":
            target = reader.label()
            return lambda _: target
        (_, condition), default = reader.typed(), reader.label()
        cases = {0: reader.label()} if opcode == "br" else {}
        while reader.accept("[") or reader.peek() not in ("]", ""):
            if reader.peek() != "]":
                ((case, _),) = reader.typed()[1]({})
                cases[case] = reader.label()
        return lambda frame: cases.get(defined(condition(frame)[0], "a condition"), default)
