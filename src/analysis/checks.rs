//! Finds checks: the branches that have a way which only fails.

use crate::llvm::{Block, Instruction, Opcode, Value};

/// The most blocks between a check and the end of the program's way.
const MAX_FAILURE_BLOCKS: usize = 16;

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
    let branch = Some(block.terminator()).filter(|it| it.opcode() == Opcode::Br)?;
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
