//! Counts the registers that a loop leaves free.

use rustc_hash::FxHashSet;

use super::prices::becomes_call;
use crate::analysis::loops::nest::Nest;
use crate::graph::Loop;
use crate::llvm::{Block, Opcode, Type, Value};

/// How many general and vector registers a loop needs for its passing values, and for the stack.
const SCRATCH: [u32; 2] = [4, 3];
/// Targets with virtual registers say that they have 1 or 8.
const FEWEST: u32 = 16;
/// How many of each a call preserves, by the stingiest common convention.
const PRESERVED: [u32; 2] = [6, 0];

/// 0 for the general registers, and 1 for those of vectors and floats.
pub fn class_of(ty: Type<'_>) -> usize {
    usize::from(ty.is_float() || ty.is_vector())
}

/// For each class, those that neither a phi of the header nor a value from outside takes.
pub fn free_registers<'ir>(nest: &Nest<'_, 'ir>, id: Loop) -> [u32; 2] {
    let instructions = || nest.blocks_of(id).flat_map(Block::instructions);
    let target = nest.host.target(nest.dominance.function());
    let mut free = match instructions().any(becomes_call) {
        true => PRESERVED,
        false => [0, 1].map(|class| target.register_count(class == 1).max(FEWEST) - SCRATCH[class]),
    };
    let is_outside = |value: &Value<'ir>| {
        value.is_local()
            && value.as_instruction().is_none_or(|source| !nest.contains(id, source.block()))
    };
    // The fields of one object share its address.
    let base = |value: Value<'ir>| {
        let field = value.as_instruction().filter(|gep| gep.opcode() == Opcode::GetElementPtr);
        field
            .filter(|gep| !gep.operands().skip(1).any(Value::is_local))
            .map_or(value, |gep| gep.operand(0))
    };
    let operands =
        instructions().filter(|user| user.as_phi().is_none()).flat_map(|user| user.operands());
    let phis = nest.header(id).phis().map(|phi| phi.value());
    for value in FxHashSet::from_iter(operands.filter(is_outside).map(base).chain(phis)) {
        let left = &mut free[class_of(value.ty())];
        *left = left.saturating_sub(1);
    }
    free
}
