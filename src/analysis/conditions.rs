//! Reads the conditions of branches, and finds checks: the branches that have a way which only fails.

use smallvec::{SmallVec, smallvec};

use super::symbolic::Expressions;
use crate::llvm::{Block, Instruction, Intrinsic, Opcode, Relation, Sign, Value};

/// Further parts of a condition are left whole.
const MAX_PARTS: usize = 64;
/// How many casts may lie between a condition and the compare that tests it again.
const MAX_CASTS: usize = 4;
/// The most blocks between a check and the end of the program's way.
const MAX_FAILURE_BLOCKS: usize = 16;

/// That an `i1` is true, or that it is false.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Condition<Node> {
    pub value: Node,
    pub is_true: bool,
}

/// The operands of a compare, with the relation that holds between them.
pub(crate) type Compare<Node> = (Node, Relation, Node);

impl<'ir> Condition<Value<'ir>> {
    /// What holds on the way from a two-way branch to one of its targets.
    pub fn on_edge(from: Block<'ir>, to: Block<'ir>) -> Option<Self> {
        two_ways(from).map(|(value, [then, _])| Self { value, is_true: to == then })
    }
}

impl<Node: Copy + PartialEq> Condition<Node> {
    pub fn as_compare<'ir>(
        self,
        all: &mut impl Expressions<'ir, Node = Node>,
    ) -> Option<Compare<Node>> {
        let (compare, operands) = all.operands(self.value)?;
        let relation = compare.relation()?;
        Some((operands[0], if self.is_true { relation } else { relation.negated() }, operands[1]))
    }

    /// Itself and all that it is joined from, each with whether it is taken apart no further. It
    /// holds just if those all do.
    pub fn and_parts<'ir>(
        self,
        all: &mut impl Expressions<'ir, Node = Node>,
    ) -> SmallVec<[(Self, bool); 4]> {
        let (mut found, mut next): (SmallVec<[(Self, bool); 4]>, _) = (smallvec![(self, true)], 0);
        while let Some(&(whole, _)) = found.get(next).filter(|_| found.len() < MAX_PARTS) {
            for part in whole.parts(all) {
                found[next].1 = false;
                if found.iter().all(|&(known, _)| known != part) {
                    found.push((part, true));
                }
            }
            next += 1;
        }
        found
    }

    /// The simplest conditions that all hold just if this does.
    pub fn conjuncts<'ir>(self, all: &mut impl Expressions<'ir, Node = Node>) -> Vec<Self> {
        let parts = self.and_parts(all).into_iter();
        parts.filter_map(|(part, is_simple)| is_simple.then_some(part)).collect()
    }

    fn parts<'ir>(self, all: &mut impl Expressions<'ir, Node = Node>) -> SmallVec<[Self; 2]> {
        let Some((whole, operands)) = all.operands(self.value) else { return smallvec![] };
        if let Some(relation @ (Relation::Equal | Relation::NotEqual)) = whole.relation() {
            let is_true = self.is_true == (relation == Relation::NotEqual);
            let widened = (all.number(operands[1]) == Some(0)).then_some(operands[0]);
            let value = widened.and_then(|widened| narrowed(all, widened));
            return value.map(|value| Self { value, is_true }).into_iter().collect();
        }
        let implied = implied_operands(whole, self.is_true).into_iter();
        implied.map(|(index, is_true)| Self { value: operands[index], is_true }).collect()
    }
}

/// C holds a condition in an `int`, and may pass that through `__builtin_expect`.
fn narrowed<'ir, All: Expressions<'ir>>(all: &mut All, mut node: All::Node) -> Option<All::Node> {
    for _ in 0..MAX_CASTS {
        let (source, operands) = all.operands(node)?;
        let keeps_value = matches!(source.opcode(), Opcode::ZExt | Opcode::SExt)
            || source.intrinsic() == Some(Intrinsic::Expect);
        node = keeps_value.then(|| operands[0])?;
        if source.operand(0).ty().integer_width() == Some(1) {
            return Some(node);
        }
    }
    None
}

/// Takes apart a logical and, or or not, also in the form of a `select`. It has the value `holds`
/// just if each of these operands has the value beside it.
pub(crate) fn implied_operands(
    whole: Instruction<'_>,
    holds: bool,
) -> SmallVec<[(usize, bool); 2]> {
    let is = |index, truth: bool| whole.operand(index).as_integer() == Some(truth.into());
    match whole.opcode() {
        Opcode::And if holds => smallvec![(0, true), (1, true)],
        Opcode::Or if !holds => smallvec![(0, false), (1, false)],
        Opcode::Xor if is(1, true) => smallvec![(0, !holds)],
        Opcode::Xor if is(0, true) => smallvec![(1, !holds)],
        Opcode::Select if is(2, !holds) => smallvec![(0, true), (1, holds)],
        Opcode::Select if is(1, !holds) => smallvec![(0, false), (2, holds)],
        _ => smallvec![],
    }
}

/// The `llvm.*.with.overflow` whose flag this extracts, with its operation.
pub(crate) fn checked_operation(flag: Instruction<'_>) -> Option<(Instruction<'_>, Opcode, Sign)> {
    let call = (flag.extracted_field() == Some(1)).then(|| flag.operand(0))?.as_instruction()?;
    let Intrinsic::WithOverflow(opcode, sign) = call.intrinsic()? else { return None };
    Some((call, opcode, sign))
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Check<'ir> {
    pub branch: Instruction<'ir>,
    /// The value of the condition with which the program goes on.
    pub passes_if: bool,
}

impl<'ir> Check<'ir> {
    /// The one with which a block ends.
    pub fn of(block: Block<'ir>) -> Option<Self> {
        let (_, targets) = two_ways(block)?;
        let [then, otherwise] = targets.map(only_fails);
        (then != otherwise).then_some(Self { branch: block.terminator(), passes_if: otherwise })
    }

    pub fn condition(self) -> Value<'ir> {
        self.branch.condition().expect("a check has one")
    }

    /// Where it leads if it passes.
    pub fn usual_way(self) -> Block<'ir> {
        Self { passes_if: !self.passes_if, ..self }.other_way()
    }

    pub fn other_way(self) -> Block<'ir> {
        self.branch.block().successors().nth(self.passes_if.into()).expect("a check has two ways")
    }
}

/// The condition of a branch, and where it leads if that is true and if it is false.
pub(crate) fn two_ways<'ir>(block: Block<'ir>) -> Option<(Value<'ir>, [Block<'ir>; 2])> {
    let branch =
        Some(block.terminator()).filter(|instruction| instruction.opcode() == Opcode::Br)?;
    let mut targets = block.successors();
    let targets = [targets.next()?, targets.next()?];
    Some((branch.condition()?, targets)).filter(|_| targets[0] != targets[1])
}

/// Whether every way on ends in `unreachable`, unless it unwinds.
fn only_fails(start: Block<'_>) -> bool {
    let mut pending = vec![start];
    for _ in 0..MAX_FAILURE_BLOCKS {
        let Some(block) = pending.pop() else { return true };
        match block.terminator().opcode() {
            Opcode::Unreachable => {}
            Opcode::Invoke => pending.extend(block.successors().next()),
            Opcode::Br => pending.extend(block.successors()),
            _ => return false,
        }
    }
    false
}
