//! Follows the address of an alloca to its users, and says what each means for it.

use smallvec::{SmallVec, smallvec};

use super::indices::Index;
use crate::analysis::Dominance;
use crate::llvm::{Action, Instruction, Intrinsic, Opcode, Use};

/// Why an alloca stays whole. The first two may yet go away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle {
    /// A phi, a select or an index with few values chooses among addresses.
    Chosen,
    /// Its address is stored in another alloca.
    Held,
    Stored,
    Passed,
    Indexed,
    Used,
    OutOfBounds,
    Opaque,
    Budget,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Gives another address at a constant distance.
    Offset(i64),
    Access,
    /// Can do without the address, or has no use itself.
    Hint,
    Unreachable,
    Blocks(Obstacle),
}

impl Obstacle {
    pub fn may_pass(self) -> bool {
        self <= Self::Held
    }
}

/// Shows `visit` each use of an address in the alloca, with that address's offset, while it says so.
pub fn walk<'ir>(
    dominance: &Dominance<'ir>,
    alloca: Instruction<'ir>,
    mut visit: impl FnMut(Use<'ir>, i64, Role) -> bool,
) {
    let mut pending: SmallVec<[_; 8]> = smallvec![(alloca, 0)];
    while let Some((address, offset)) = pending.pop() {
        for operand in address.uses() {
            let role = role(dominance, operand);
            if let Role::Offset(more) = role {
                pending.push((operand.user(), offset + more));
            }
            if !visit(operand, offset, role) {
                return;
            }
        }
    }
}

/// Lets go of an alloca wherever it is a hint or cannot be reached.
pub fn drop_needless<'ir>(dominance: &Dominance<'ir>, alloca: Instruction<'ir>) {
    let (mut needless, mut dead) = (Vec::new(), Vec::new());
    walk(dominance, alloca, |operand, _, role| {
        needless.extend(matches!(role, Role::Hint | Role::Unreachable).then_some(operand));
        true
    });
    for operand in needless {
        if operand.user().is_droppable() {
            operand.drop_from_assume();
        } else {
            operand.set(operand.value().ty().poison());
            dead.push(operand.user());
        }
    }
    dominance.sort(&mut dead);
    Instruction::erase_backwards(&dead);
}

fn role<'ir>(dominance: &Dominance<'ir>, operand: Use<'ir>) -> Role {
    let user = operand.user();
    if !dominance.is_reachable(user.block()) {
        return Role::Unreachable;
    }
    if let Some(access) = user.as_byte_access() {
        return match access.action {
            Action::Offset => Role::Offset(access.number),
            Action::Store if operand.index() == 0 => Role::Blocks(Obstacle::Held),
            // Only a bundle has an address further on.
            _ if operand.index() > 1 => Role::Blocks(Obstacle::Passed),
            _ => Role::Access,
        };
    }
    Role::Blocks(match user.opcode() {
        Opcode::Phi | Opcode::Select | Opcode::GetElementPtr if user.has_use_count(0) => {
            return Role::Hint;
        }
        // Before LLVM 22 a lifetime marker may name only part of an alloca.
        Opcode::Call if user.is_hint() || user.intrinsic() == Some(Intrinsic::Lifetime) => {
            return Role::Hint;
        }
        Opcode::Phi | Opcode::Select => Obstacle::Chosen,
        Opcode::GetElementPtr if Index::of(user).is_some() => Obstacle::Chosen,
        Opcode::GetElementPtr => Obstacle::Indexed,
        Opcode::Store => Obstacle::Stored,
        Opcode::Call | Opcode::Invoke | Opcode::CallBr => Obstacle::Passed,
        _ => Obstacle::Used,
    })
}
