"""Random control flow for AMDGPU, with uniform and divergent branches and convergent calls.

The model runs it on several lanes. Odd seeds have convergence tokens.
"""

from itertools import count
from random import Random

from ..model import MARK
from ..model.lanes import LANE_ID, TOKEN_MAKER
from ..model.loops import headers_around, reached
from ..states import State, after_llvm
from .cfg.builder import Builder, Value, Variable
from .cfg.graph import Exit, Node, branching_graph

FUNCTION_COUNT = 12
CALLS_PER_FUNCTION = 3
FUEL = 9

STATES = (State(), State("instsimplify"), State(debug_info=True))

# The first differs from lane to lane, and the second only after a divergent branch.
OWN, SHARED, FUEL_LEFT = (Variable(it, "i32", in_memory=True) for it in ("own", "shared", "fuel"))
SEED = Value("i32", "%seed")

PRELUDE = f"""\
{MARK}
declare i32 {LANE_ID}()
declare void @meet(i32, i32) convergent
declare void @abort() noreturn
"""


def generate(seed: int, state: State) -> str:
    random = Random(f"lanes {seed}")
    names = [f"@f{index}" for index in range(FUNCTION_COUNT)]
    functions = [Function(random, has_tokens=seed % 2 == 1).text(name) for name in names]
    calls = (
        f"  call void {name}(i32 inreg {random.getrandbits(30)})\n"
        for name in names
        for _ in range(CALLS_PER_FUNCTION)
    )
    main = f"define void @main() convergent {{\n{''.join(calls)}  ret void\n}}\n"
    # AMDGPU wants its allocas in another address space.
    module = after_llvm("mem2reg", "".join([PRELUDE, *functions, main]))
    module = f'target triple = "amdgcn-amd-amdhsa"\n{module}'
    return after_llvm("debugify", module) if state.debug_info else module


def in_irreducible_cycles(edges: dict[int, list[int]], headers: dict[int, list[int]]) -> set[int]:
    forward = {at: [to for to in edges[at] if to not in headers[at]] for at in headers}
    tangled = [it for it in headers if it in reached(forward[it], forward.__getitem__)]

    def cycle(node: int) -> set[int]:
        """Without the back edges of the loops around it."""

        def after(at: int) -> list[int]:
            return [to for to in edges[at] if to == node or to not in headers[node]]

        return {it for it in reached([node], after) if node in reached([it], after)}

    return set().union(*map(cycle, tangled))


class Function:
    def __init__(self, random: Random, *, has_tokens: bool) -> None:
        self.random, self.has_tokens, self.numbers = random, has_tokens, count()
        self.graph = branching_graph(random)
        self.edges = {index: node.targets for index, node in enumerate(self.graph)}
        self.headers = headers_around(self.edges)
        # A call there has the function refused, and a token is invalid.
        is_tame = has_tokens or random.random() < 0.85
        self.quiet = in_irreducible_cycles(self.edges, self.headers) if is_tame else set()
        self.uniform_share = random.choice([0, 0.3, 0.7])
        self.call_share = random.choice([0.2, 0.5, 0.9])
        self.keeps_tokens = random.random() < 0.6
        # These go back to the token of the loop around them, with a further call.
        self.closing = {it for it in self.headers if random.random() < 0.3} - self.quiet

    def text(self, name: str) -> str:
        lines = [line for index in sorted(self.headers) for line in self.block(index)]
        return "\n".join([f"define void {name}(i32 inreg %seed) convergent {{", *lines, "}\n"])

    def token_before(self, index: int) -> str:
        """That of the loop around a block, or of one that was left just before it."""
        sources = [it for it in self.headers if index in self.edges[it]]
        sources = [it for it in sources if index not in self.headers[it]]
        if self.keeps_tokens and len(sources) == 1 and sources[0] not in self.quiet:
            return self.token_after(sources[0])
        return self.token_around(index)

    def token_after(self, index: int) -> str:
        closes = index in self.closing and index not in self.headers[index]
        return self.token_around(index) if closes else self.token_in(index)

    def token_around(self, index: int) -> str:
        around = [it for it in self.headers[index] if it != index]
        return f"%token{around[-1] if around else 0}"

    def token_in(self, index: int) -> str:
        is_header = index in self.headers[index]
        return f"%token{index}" if is_header else self.token_before(index)

    def block(self, index: int) -> list[str]:
        b, node = Builder(self.random, self.numbers, "", [], {}, []), self.graph[index]
        b.start(f"b{index}")
        is_quiet = index in self.quiet
        if self.has_tokens and index == 0:
            b.do(f"%token0 = call token {TOKEN_MAKER}entry()")
        elif self.has_tokens and index in self.headers[index] and not is_quiet:
            b.do(
                f"%token{index} = call token {TOKEN_MAKER}loop(){bundle(self.token_before(index))}"
            )
        if index == 0:
            lane = b.emit("i32", f"call i32 {LANE_ID}()")
            for variable, first in (
                (OWN, lane),
                (SHARED, SEED),
                (FUEL_LEFT, Value("i32", str(FUEL))),
            ):
                b.do(f"%{variable.name} = alloca i32")
                b.write(variable, first)
        for variable in OWN, SHARED:
            if index == 0 or self.random.random() < 0.6:
                b.write(variable, self.mixed(b, b.binary("add", b.read(variable), SEED.name)))
        if not is_quiet and self.random.random() < (
            1 if node.exit is Exit.RETURN else self.call_share * (1 - 0.9 * node.is_dead_end)
        ):
            token = bundle(self.token_in(index)) if self.has_tokens else ""
            value = b.binary("xor", b.read(OWN), b.read(SHARED).name)
            b.do(f"call void @meet(i32 {index}, {value}){token}")
        if self.has_tokens and self.token_after(index) != self.token_in(index):
            b.do(f"call void @meet(i32 {-index}, i32 0){bundle(self.token_after(index))}")
        self.terminate(b, index, node)
        return b.lines

    def mixed(self, b: Builder, value: Value) -> Value:
        product = b.binary("mul", value, self.random.getrandbits(30) | 1)
        return b.binary("xor", product, b.binary("lshr", product, 15).name)

    def choice(self, b: Builder, index: int, node: Node) -> Value:
        """The number of the edge to take. Only fuel allows going backward."""
        is_uniform = self.random.random() < self.uniform_share
        source = self.random.choice([SEED, b.read(SHARED)]) if is_uniform else b.read(OWN)
        edge = b.binary("urem", self.mixed(b, source), len(node.targets))
        if min(node.targets) > index:
            return edge
        fuel = b.binary("sub", b.read(FUEL_LEFT), 1)
        b.write(FUEL_LEFT, fuel)
        return b.select(b.binary("icmp sgt", fuel, 0), edge, 0)

    def terminate(self, b: Builder, index: int, node: Node) -> None:
        labels = [f"label %b{target}" for target in node.targets]
        # No choice is as high as the number that leads to a dead end.
        keys = [at + len(labels) * self.graph[to].is_dead_end for at, to in enumerate(node.targets)]
        match node.exit:
            case Exit.RETURN:
                b.do("ret void")
            case Exit.UNREACHABLE:
                if self.random.random() < 0.7:
                    b.do("call void @abort()")
                b.do("unreachable")
            case Exit.JUMP:
                b.do(f"br {labels[0]}")
            case Exit.BRANCH:
                compare = "icmp ne" if node.is_inverted else "icmp eq"
                test = b.binary(compare, self.choice(b, index, node), keys[1])
                b.do(f"br {test}, {', '.join(labels if node.is_inverted else labels[::-1])}")
            case _:
                cases = " ".join(f"i32 {keys[at]}, {labels[at]}" for at in range(1, len(labels)))
                b.do(f"switch {self.choice(b, index, node)}, {labels[0]} [ {cases} ]")


def bundle(token: str) -> str:
    return f' [ "convergencectrl"(token {token}) ]'
