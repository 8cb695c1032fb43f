"""Spells the statements of a shape in IR. Its variables are allocas."""

import ast
from random import Random

from .code import Value
from .expressions import Expressions

# The bits of all arguments of one function.
MAX_INPUT_BITS = 12


def places_for_slips(shape: ast.FunctionDef) -> list[ast.expr]:
    nodes = [node for statement in shape.body for node in ast.walk(statement)]
    fixed: list[ast.expr] = [it.func for it in nodes if isinstance(it, ast.Call)]
    fixed += [it.targets[0] for it in nodes if isinstance(it, ast.Assign)]
    fixed += [it.value for it in nodes if isinstance(it, ast.Expr)]
    places = [it for it in nodes if isinstance(it, ast.expr) and it not in fixed]
    return places + [it for it in places if isinstance(it, ast.Compare | ast.Call)]


class Function:
    def __init__(self, random: Random, shape: ast.FunctionDef, name: str, *, slips: bool) -> None:
        self.name, self.parameters = name, [it.arg for it in shape.args.args]
        self.bits = random.randint(3, min(6, MAX_INPUT_BITS // len(self.parameters)))
        sign = random.choice([ast.unparse(it)[0] for it in shape.decorator_list] or "us")
        slip = random.choice(places_for_slips(shape)) if slips else None
        self.values = values = Expressions(random, self.bits, sign, slip)
        values.tracks_poison = values.flag_share > 0 or "nowrap" in ast.unparse(shape)
        self.code = values.code
        for parameter in self.parameters:
            values.assign(parameter, Value(f"%{parameter}", self.bits))
        self.block(shape.body)

    def text(self) -> str:
        parameters = ", ".join(f"i{self.bits} %{it}" for it in self.parameters)
        slots = [
            f"  %{name}.slot = alloca i{bits}\n  %{name}.poison = alloca i1"
            for name, bits in self.values.variables.items()
        ]
        end = ["  br label %end", "end:", "  ret void", "}"]
        return "\n".join(
            [f"define void @{self.name}({parameters}) {{", "entry:", *slots, *self.code.lines, *end]
        )

    def block(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            self.statement(statement)

    def test(self, node: ast.expr) -> tuple[Value, bool]:
        """A condition, and its value where the expression is true."""
        if isinstance(node, ast.Compare) and self.values.chance(0.5):
            return self.values.compare(node, negated=True), False
        if isinstance(node, ast.UnaryOp):
            return self.values.value(node.operand), False
        return self.values.value(node), True

    def branch(self, node: ast.expr, then: str, otherwise: str) -> None:
        condition, truth = self.test(node)
        self.code.branch(condition, *((then, otherwise) if truth else (otherwise, then)))

    def statement(self, node: ast.stmt) -> None:
        code, values = self.code, self.values
        match node:
            case ast.Assign([ast.Name(name)], value):
                values.assign(name, values.value(value))
            case ast.Assert(test):
                condition, truth = self.test(test)
                values.check(condition, passes_if=truth)
            case ast.Expr(ast.Call(ast.Name("given"), tests)):
                for test in tests:
                    self.branch(test, holds := code.name("given"), "end")
                    code.start(holds)
            case ast.Expr(ast.Call(ast.Name("note"), [value])):
                code.lines.append(f"  call void @note({code.argument(values.value(value))})")
            case ast.If(test, then, otherwise):
                labels, join = [code.name("then"), code.name("else")], code.name("join")
                self.branch(test, *labels)
                for label, arm in zip(labels, (then, otherwise), strict=True):
                    code.start(label)
                    self.block(arm)
                    code.jump(join)
                code.start(join)
            case ast.While():
                self.loop(node)
            case _:
                raise ValueError(ast.unparse(node))

    def loop(self, node: ast.While) -> None:
        code = self.code
        header, body, exit_ = code.name("header"), code.name("body"), code.name("exit")
        is_tested_last = isinstance(node.test, ast.Constant)
        is_rotated = self.values.chance(0.5)
        code.jump(header)
        code.start(header)
        if is_tested_last:
            code.jump(body)
        else:
            self.branch(node.test, body, exit_)
        code.start(body)
        code.lines.append("  call void @trip()")
        match node.body:
            case [*statements, ast.If(test, [ast.Break()])] if is_tested_last:
                self.block(statements)
                self.branch(test, exit_, body)
            case statements if is_rotated:
                self.block(statements)
                self.branch(node.test, body, exit_)
            case statements:
                self.block(statements)
                code.jump(header)
        code.start(exit_)
