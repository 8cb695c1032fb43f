//! Erases what an edit has left without a use.

use rustc_hash::FxHashSet;

use crate::llvm::{Instruction, Opcode, Value};

/// Whether an instruction matters only through its result.
pub fn is_removable(instruction: Instruction<'_>) -> bool {
    instruction.is_pure() || matches!(instruction.opcode(), Opcode::Phi | Opcode::Freeze)
}

/// Erases `dead`, which only its own members use, and then the pure operations that only they used.
pub fn erase(dead: &[Instruction<'_>]) {
    sweep(dead, Vec::new(), Instruction::is_pure);
}

/// Erases instructions and nothing more. Any use that is left reads poison.
pub fn discard(dead: &[Instruction<'_>]) {
    dead.iter().for_each(|instruction| instruction.replace_uses_with(instruction.ty().poison()));
    dead.iter().for_each(|instruction| instruction.erase());
}

/// Erases `dead`, and then whatever has no use and no effect among `suspects` and the operands of
/// what was erased, loads and phis included.
pub fn erase_with_unused<'ir>(dead: &[Instruction<'ir>], suspects: Vec<Instruction<'ir>>) {
    sweep(dead, suspects, |instruction| {
        let effects = instruction.effects();
        is_removable(instruction) || effects.is_const_call || effects.is_plain_load()
    });
}

fn sweep<'ir>(
    dead: &[Instruction<'ir>],
    mut suspects: Vec<Instruction<'ir>>,
    may_go: fn(Instruction<'ir>) -> bool,
) {
    let mut erased: FxHashSet<_> = dead.iter().copied().collect();
    for &instruction in dead.iter().rev() {
        suspects.extend(instruction.operands().filter_map(Value::as_instruction));
        instruction.salvage_debug_info();
    }
    discard(dead);

    while let Some(suspect) = suspects.pop() {
        if !erased.contains(&suspect) && suspect.uses().next().is_none() && may_go(suspect) {
            erased.insert(suspect);
            suspects.extend(suspect.operands().filter_map(Value::as_instruction));
            suspect.salvage_debug_info();
            suspect.erase();
        }
    }
}
