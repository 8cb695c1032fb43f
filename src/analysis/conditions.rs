//! Reads the conditions of branches, and finds checks: the branches that have a way which only fails.

use smallvec::{SmallVec, smallvec};

use crate::llvm::{Block, Instruction, Intrinsic, Opcode, Sign, Value};

/// The most blocks between a check and the end of the program's way.
const MAX_FAILURE_BLOCKS: usize = 16;

/// That an `i1` is true, or that it is false.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Condition<'ir> {
    pub value: Value<'ir>,
    pub is_true: bool,
}

impl<'ir> Condition<'ir> {
    /// What holds on the way from a two-way branch to one of its targets.
    pub fn on_edge(from: Block<'ir>, to: Block<'ir>) -> Option<Self> {
        two_ways(from).map(|(value, [then, _])| Self { value, is_true: to == then })
    }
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
