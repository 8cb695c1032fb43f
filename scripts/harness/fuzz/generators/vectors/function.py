"""Nests of loops, diamonds, switches and invokes, joined by vector phis."""

from collections.abc import Sequence
from random import Random

from .values import FLOAT, INTEGER, KINDS, Pools, Values

MAX_DEPTH = 2

# A block, and what it can give to a phi of its successor.
Exit = tuple[str, Pools]


class Function(Values):
    def __init__(self, random: Random) -> None:
        super().__init__(random)
        self.block = "entry"
        self.callee = ""

    def define(self, name: str, attributes: str) -> str:
        vector = self.types[INTEGER]
        self.callee = f"{name}.callee"
        self.lines += ["entry:", f"  %slot = alloca {vector}"]
        self.inputs()
        for _ in range(self.random.randint(1, 2)):
            self.region(0)
        for kind in KINDS:
            for lane in self.random.sample(
                range(self.lanes), min(self.lanes, self.random.choice((1, 1, 2, 16)))
            ):
                self.observe(self.elements[kind], self.extract(kind, str(lane)))
        body = "\n".join(self.lines)
        # The callee has the same attributes, so that both pass vectors in the same registers.
        return f"""\
define {vector} {self.callee}({vector} %value, i1 %throws) noinline {attributes} {{
  call i32 @may_throw(i1 %throws, i32 0)
  %result = add {vector} %value, {self.constant(INTEGER)}
  ret {vector} %result
}}

define i64 {name}(i64 %a, i64 %b) {attributes} personality ptr @__gxx_personality_v0 {{
{body}
  ret i64 %a
}}
"""

    def inputs(self) -> None:
        element, vector = self.elements[INTEGER], self.types[INTEGER]
        value = "poison"
        for lane in range(self.lanes):
            scalar = self.emit(f"lshr i64 %a, {3 * lane}")
            if self.bits < 64:
                scalar = self.emit(f"trunc i64 {scalar} to {element}")
            value = self.emit(f"insertelement {vector} {value}, {element} {scalar}, i64 {lane}")
        self.pools[INTEGER].append(value)
        self.pools[FLOAT].append(self.emit(f"sitofp {vector} {value} to {self.types[FLOAT]}"))
        kind, mask = self.compare()
        self.pools[kind].append(mask)

    def leave(self, terminator: str) -> Exit:
        self.lines.append(f"  {terminator}")
        return self.block, self.pools

    def enter(self, block: str, pools: Pools) -> None:
        self.lines.append(f"{block}:")
        self.block, self.pools = block, [list(pool) for pool in pools]

    def incoming(self, kind: int, exits: Sequence[Exit]) -> str:
        """Duplicate edges get one value."""
        values = {block: self.random.choice(pools[kind][-2:]) for block, pools in exits}
        return ", ".join(f"[ {values[block]}, %{block} ]" for block, _ in exits)

    def phi_kinds(self) -> list[int]:
        return [kind for kind in KINDS for _ in range(self.random.choice((0, 1, 1, 1, 2)))]

    def join(self, block: str, dominating: Pools, exits: Sequence[Exit]) -> None:
        self.enter(block, dominating)
        for kind in self.phi_kinds():
            phi = self.emit(f"phi {self.types[kind]} {self.incoming(kind, exits)}")
            self.pools[kind].append(phi)

    def region(self, depth: int) -> None:
        if depth == 0 or (depth < MAX_DEPTH and self.random.random() < 0.4):
            shapes = (self.loop, self.loop, self.loop, self.diamond, self.switch, self.invoke)
            self.random.choice(shapes)(depth + 1)
        self.statements()

    def arm(self, block: str, pools: Pools, join: str, depth: int) -> Exit:
        self.enter(block, pools)
        self.region(depth)
        return self.leave(f"br label %{join}")

    def loop(self, depth: int) -> None:
        head, after, trip = map(self.fresh, ("head", "after", "%trip"))
        before = self.leave(f"br label %{head}")
        self.enter(head, self.pools)
        top = len(self.lines)
        phis = [(kind, self.fresh("%phi")) for kind in self.phi_kinds()]
        for kind, phi in phis:
            self.pools[kind].append(phi)
        self.region(depth)
        following = self.emit(f"add i32 {trip}, 1")
        again = self.emit(f"icmp ult i32 {following}, {self.random.randint(1, 6)}")
        latch = self.leave(f"br i1 {again}, label %{head}, label %{after}")
        self.lines[top:top] = [
            f"  {trip} = phi i32 [ 0, %{before[0]} ], [ {following}, %{latch[0]} ]",
            *(
                f"  {phi} = phi {self.types[kind]} {self.incoming(kind, [before, latch])}"
                for kind, phi in phis
            ),
        ]
        self.enter(after, self.pools)

    def diamond(self, depth: int) -> None:
        left, right, join = map(self.fresh, ("left", "right", "join"))
        _, pools = self.leave(f"br i1 {self.condition()}, label %{left}, label %{right}")
        self.join(join, pools, [self.arm(block, pools, join, depth) for block in (left, right)])

    def switch(self, depth: int) -> None:
        other, join = map(self.fresh, ("other", "join"))
        key = self.emit("and i64 %b, 3")
        cases = f"i64 0, label %{join} i64 2, label %{join}"
        top = self.leave(f"switch i64 {key}, label %{other} [ {cases} ]")
        self.join(join, top[1], [top, self.arm(other, top[1], join, depth), top])

    def invoke(self, depth: int) -> None:
        pad, join, result = map(self.fresh, ("pad", "join", "%result"))
        arguments = f"{self.typed(INTEGER)}, i1 {self.condition()}"
        call = f"invoke {self.types[INTEGER]} {self.callee}({arguments})"
        block, pools = self.leave(f"{result} = {call} to label %{join} unwind label %{pad}")
        self.enter(pad, pools)
        caught = self.emit("landingpad { ptr, i32 } catch ptr null")
        exception = self.emit(f"extractvalue {{ ptr, i32 }} {caught}, 0")
        self.emit(f"call ptr @__cxa_begin_catch(ptr {exception})")
        self.lines.append("  call void @__cxa_end_catch()")
        self.region(depth)
        returned = [[result] if kind == INTEGER else pools[kind] for kind in KINDS]
        self.join(join, pools, [(block, returned), self.leave(f"br label %{join}")])
