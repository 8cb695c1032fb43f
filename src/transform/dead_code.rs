//! Erases what an edit has left without a use.

use rustc_hash::FxHashSet;

use crate::llvm::{Instruction, Opcode, Value};

/// Whether an instruction matters only through its result.
pub fn is_removable(instruction: Instruction<'_>) -> bool {
    instruction.is_pure() || matches!(instruction.opcode(), Opcode::Phi | Opcode::Freeze)
}

/// Erases `dead`, which only its own members use, and then the pure operations that only they used.
pub fn erase(dead: &[Instruction<'_>]) {
    let mut erased: FxHashSet<_> = dead.iter().copied().collect();
    let mut operands = Vec::new();
    for &instruction in dead.iter().rev() {
        operands.extend(instruction.operands().filter_map(Value::as_instruction));
        instruction.salvage_debug_info();
    }
    dead.iter().for_each(|instruction| instruction.replace_uses_with(instruction.ty().poison()));
    dead.iter().for_each(|instruction| instruction.erase());

    while let Some(operand) = operands.pop() {
        if !erased.contains(&operand) && operand.uses().next().is_none() && operand.is_pure() {
            erased.insert(operand);
            operands.extend(operand.operands().filter_map(Value::as_instruction));
            operand.salvage_debug_info();
            operand.erase();
        }
    }
}
