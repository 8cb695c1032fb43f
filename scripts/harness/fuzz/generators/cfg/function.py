"""Fills a random graph with statements, and joins its blocks with terminators and phis."""

from itertools import count
from random import Random

from .builder import Builder, Value, Variable
from .graph import Exit, Node, strict_dominators
from .runtime import CALLS_PER_FUNCTION
from .statements import Statements

EXCEPTION = "{ ptr, i32 }"


class Function:
    def __init__(self, random: Random, graph: list[Node], name: str, lifetimes: bool) -> None:
        self.random = random
        self.name = name
        self.graph = graph
        self.statements = Statements(random)
        self.slots = [variable for variable in self.statements.variables if variable.in_memory]
        self.marked_slots = self.slots if lifetimes else []
        self.numbers = count()
        self.blocks: dict[int, Builder] = {}
        self.phis: dict[int, dict[Variable, Value]] = {}
        self.invoke_results: dict[int, Value] = {}
        dominators = strict_dominators(self.graph)
        # A block uses the values of its dominators, so those are written first.
        for index in sorted(range(len(self.graph)), key=lambda index: len(dominators[index])):
            self.write_block(index, dominators[index])

    def predecessors(self, index: int) -> list[int]:
        """One for each edge."""
        edges = ((source, to) for source, node in enumerate(self.graph) for to in node.targets)
        return [source for source, to in edges if to == index]

    def on_edge(self, variable: Variable, source: int, target: int) -> Value:
        # LLVM 22 may spill the output of an `asm goto` only on the path that falls through.
        node = self.graph[source]
        jumps = node.exit is Exit.ASM_GOTO and target == node.targets[1]
        returns = source in self.invoke_results and not self.graph[target].is_pad and not jumps
        if returns and variable == self.statements.invoked:
            return self.invoke_results[source]
        return self.blocks[source].current[variable]

    def write_block(self, index: int, dominators: list[int]) -> None:
        history = [Value("i64", "%a"), Value("i64", "%b")]
        if dominators:
            history = max((self.blocks[each].history for each in dominators), key=len).copy()
        b = Builder(self.random, self.numbers, f"b{index}", [], {}, history)
        self.phis[index] = {}
        if index == 0:
            for slot in self.slots:
                b.do(f"%{slot.name} = alloca {slot.type}")
            if any(node.is_cleanup for node in self.graph):
                b.do(f"%exception = alloca {EXCEPTION}")
            self.mark_lifetimes(b, "start")
            self.statements.initialize(b)
        else:
            self.receive_variables(b, index, dominators)
        node = self.graph[index]
        if node.is_pad and node.is_cleanup:
            b.do(f"store {b.emit(EXCEPTION, f'landingpad {EXCEPTION} cleanup')}, ptr %exception")
        elif node.is_pad:
            pad = b.emit(EXCEPTION, f"landingpad {EXCEPTION} catch ptr null")
            b.emit("ptr", f"call ptr @__cxa_begin_catch({b.emit('ptr', f'extractvalue {pad}, 0')})")
            b.do("call void @__cxa_end_catch()")
        self.statements.fill(b)
        self.terminate(b, index)
        self.blocks[index] = b

    def mark_lifetimes(self, b: Builder, event: str) -> None:
        for slot in self.marked_slots:
            b.do(f"call void @llvm.lifetime.{event}.p0(ptr %{slot.name})")

    def receive_variables(self, b: Builder, index: int, dominators: list[int]) -> None:
        sources = self.predecessors(index)
        follows_dominator = len(sources) == 1 and sources[0] in dominators
        for variable in self.statements.variables:
            if variable.in_memory:
                continue
            if not sources:
                b.current[variable] = b.constant(variable.type)
            elif follows_dominator and self.random.random() < 0.7:
                b.current[variable] = self.on_edge(variable, sources[0], index)
            else:
                phi = Value(variable.type, f"%{variable.name}.b{index}")
                b.current[variable] = self.phis[index][variable] = phi
        if not sources and not self.graph[index].is_pad:
            # Only unreachable code may refer to itself.
            b.do(f"%self{index} = add i32 %self{index}, 1")
            b.write(self.statements.invoked, Value("i32", f"%self{index}"))

    def detour(self, b: Builder, index: int) -> Value:
        """Whether to take another edge than the first. Only fuel allows going backward."""
        if self.random.random() < 0.5:
            wish = self.statements.condition(b)
        else:
            # The checksum varies even where the variables have settled on constants.
            wish = b.convert(b.observe(Value("i64", str(index))), "i1")
        if min(self.graph[index].targets) > index:
            return wish
        fuel = b.binary("sub", b.read(self.statements.fuel), 1)
        b.write(self.statements.fuel, fuel)
        return b.binary("and", wish, b.binary("icmp sgt", fuel, 0).name)

    def branch_condition(self, b: Builder, index: int) -> Value:
        """Whether a branch takes its second target."""
        if self.graph[self.graph[index].targets[1]].is_dead_end:
            # %b counts the calls, so this is false, but no pass can know.
            return b.binary("icmp eq", Value("i64", "%b"), CALLS_PER_FUNCTION + index)
        return self.detour(b, index)

    def terminate(self, b: Builder, index: int) -> None:
        node = self.graph[index]
        labels = [f"label %b{target}" for target in node.targets]
        match node.exit:
            case Exit.RETURN:
                for variable in [*self.statements.general, self.statements.twin]:
                    if self.random.random() < 0.7:
                        b.observe(b.read(variable))
                result = self.statements.operand(b, "i64")
                self.mark_lifetimes(b, "end")
                b.do(f"ret {result}")
            case Exit.JUMP:
                b.do(f"br {labels[0]}")
            case Exit.UNREACHABLE:
                b.do("unreachable")
            case Exit.BRANCH:
                condition = self.branch_condition(b, index)
                if node.is_inverted:
                    condition = b.binary("xor", condition, "true")
                    labels.reverse()
                b.do(f"br {condition}, {labels[1]}, {labels[0]}")
            case Exit.SWITCH:
                key = b.binary("urem", self.statements.operand(b, "i32"), len(labels) - 1)
                # The case of a dead end lies beyond the keys.
                cases = " ".join(
                    f"i32 {case + len(labels) * self.graph[to].is_dead_end}, label %b{to}"
                    for case, to in enumerate(node.targets[1:])
                )
                b.do(f"switch {b.select(self.detour(b, index), key, -1)}, {labels[0]} [ {cases} ]")
            case Exit.INDIRECT:
                first, second, third = (f"blockaddress({self.name}, %b{t})" for t in node.targets)
                other = b.select(self.statements.condition(b), Value("ptr", second), third)
                address = b.select(self.detour(b, index), other, first)
                b.do(f"indirectbr {address}, [ {', '.join(labels)} ]")
            case Exit.RESUME:
                b.observe(self.statements.operand(b, "i64"))
                b.do(f"resume {b.emit(EXCEPTION, f'load {EXCEPTION}, ptr %exception')}")
            case Exit.ASM_GOTO:
                jumps = b.convert(self.branch_condition(b, index), "i32")
                code = 'asm "leal 7($2), $0; testl $1, $1; jnz ${3:l}", "=&r,r,r,!i,~{flags}"'
                call = f"i32 {code}({jumps}, {self.statements.operand(b, 'i32')})"
                callbr = f"callbr {call} to {labels[0]} [{labels[1]}]"
                self.invoke_results[index] = b.emit("i32", callbr)
            case Exit.INVOKE:
                throws = self.detour(b, index)
                if self.graph[node.targets[0]].is_pad:
                    throws = b.binary("xor", throws, "true")
                    labels.reverse()
                call = f"i32 @may_throw({throws}, {self.statements.operand(b, 'i32')})"
                invoke = f"invoke {call} to {labels[0]} unwind {labels[1]}"
                self.invoke_results[index] = b.emit("i32", invoke)

    def text(self) -> str:
        lines = [f"define i64 {self.name}(i64 %a, i64 %b) personality ptr @__gxx_personality_v0 {{"]
        for index in range(len(self.graph)):
            lines.append(f"b{index}:")
            for variable, phi in self.phis[index].items():
                sources = self.predecessors(index)
                self.random.shuffle(sources)
                edges = ((self.on_edge(variable, s, index), self.blocks[s]) for s in sources)
                inputs = (f"[ {value.name}, %{block.label} ]" for value, block in edges)
                lines.append(f"  {phi.name} = phi {phi.type} {', '.join(inputs)}")
            lines += self.blocks[index].lines
        return "\n".join([*lines, "}\n"])
