"""Random loop nests with checks, in the language of shapes.txt, for the bounds of ssa-guard.

Counters move up or down, by constants or by arguments, to limits that outer counters may decide.
A check compares expressions of those. Most checks fail for some arguments and pass for others.
"""

import ast
from collections.abc import Sequence
from random import Random

ARGUMENTS = ("a", "b", "n")
BINARY = (
    *["{} + {}", "{} - {}", "nowrap({} + {})", "nowrap({} - {})"] * 2,
    "{} * {}",
    "nowrap({} * {})",
    "checked({} + {})",
    "{} & {}",
    "{} | {}",
    "{} % {}",
    "{} / {}",
    "min({}, {})",
    "max({}, {})",
    "monus({}, {})",
    "trunc(ext({}) + ext({}))",
)
UNARY = ("{} + K", "{} - K", "nowrap({} + K)", "{} * P", "nowrap({} * D)", "{} // P", "{} / D")
RELATIONS = ("<", "<", "<=", ">", ">=", "!=")
# How a counter moves, and what it is tested against.
COUNTERS = (
    *[("+ 1", "<"), ("+ 1", "!="), ("+ 1", "<="), ("- 1", ">"), ("- 1", "!=")] * 2,
    ("+ K", "<"),
    ("+ P", "!="),
    ("- K", ">="),
    ("+ b", "<"),
)


class Nest:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.lines = [f"def nest({', '.join(ARGUMENTS)}):"]
        self.loop([], " ")

    def expression(self, names: Sequence[str], depth: int) -> str:
        random = self.random
        if depth == 0 or random.random() < 0.2:
            return random.choice(names)
        own, other = self.expression(names, depth - 1), self.expression([*names, *ARGUMENTS], 0)
        if random.random() < 0.08:
            return f"({own} if {random.choice(names)} < {random.choice(ARGUMENTS)} else {other})"
        return "(" + random.choice(random.choice([UNARY, BINARY])).format(own, other) + ")"

    def check(self, counters: Sequence[str]) -> str:
        random = self.random
        left, right = self.expression(counters, 2), self.expression(ARGUMENTS, random.randrange(2))
        if random.random() < 0.4:
            extend = random.choice(["ext", "ext", "zext", "sext"])
            left, right = f"{extend}({left}) + {random.randrange(3)}", f"ext({right})"
        return f"assert {left} {random.choice(RELATIONS)} {right}"

    def promised(self, step: str) -> str:
        return f"nowrap({step})" if self.random.random() < 0.4 else step

    def loop(self, outer: Sequence[str], indent: str) -> None:
        random, lines, inside = self.random, self.lines, indent + " "
        counter, follower = f"i{len(outer)}", f"j{len(outer)}"
        step, relation = random.choice(COUNTERS)
        known = [*ARGUMENTS, *outer]
        lines += [
            f"{indent}{it} = {random.choice(['0', 'K', *known])}" for it in (counter, follower)
        ]
        limit, counters = (
            self.expression(known, random.randrange(2)),
            [*outer, counter, counter, follower],
        )
        # A limit that is computed early may be poison, though the first trip runs.
        if outer and random.random() < 0.6:
            moved = f"{outer[0]} {random.choice('+-')} {random.choice(ARGUMENTS)}"
            lines.append(f"{indent}m = ext(nowrap({moved}))")
            lines.append(f"{indent}{counter} = ext({random.choice(['0', counter])})")
            limit, counters = "m", [*outer, f"trunc({counter})", f"trunc({counter})", follower]
        test, is_tested_last = (
            f"{counter} {relation} {limit}",
            limit == "m" or random.random() < 0.2,
        )
        lines.append(f"{indent}while {is_tested_last or test}:")
        if not outer and random.random() < 0.5:
            self.loop([counter], inside)
        elif random.random() < 0.3:
            lines.append(
                f"{inside}if {counters[-2]} {random.choice(RELATIONS)} {random.choice(known)}:"
            )
            lines.append(f"{inside} {self.check(counters)}")
        else:
            lines.append(inside + self.check(counters))
        move = f"{follower} = {self.promised(follower + random.choice([' + 1', ' - K', ' + a']))}"
        lines += random.choice([[inside + move], [f"{inside}if bit(a):", f"{inside} {move}"]])
        step = step.replace("b", "ext(b)") if limit == "m" else step
        test = test.replace(counter, f"old{counter}", 1) if random.random() < 0.5 else test
        lines += [
            f"{inside}old{counter} = {counter}",
            f"{inside}{counter} = {self.promised(f'{counter} {step}')}",
        ]
        lines += [f"{inside}if not ({test}): break"] * is_tested_last


def random_nest(random: Random) -> ast.FunctionDef:
    (nest,) = ast.parse("\n".join(Nest(random).lines)).body
    assert isinstance(nest, ast.FunctionDef)
    return nest
