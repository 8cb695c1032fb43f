//! Spells each choice among addresses as a phi or a select with something to choose.

use super::indices::Index;
use super::uses::{self, Obstacle, Role};
use crate::analysis::Dominance;
use crate::llvm::{Instruction, Opcode, Value};

/// Returns whether anything has changed.
pub fn spell_out<'ir>(dominance: &Dominance<'ir>, allocas: &[Instruction<'ir>]) -> bool {
    let mut choices = Vec::new();
    for &alloca in allocas {
        uses::walk(dominance, alloca, |operand, _, role| {
            choices.extend((role == Role::Blocks(Obstacle::Chosen)).then(|| operand.user()));
            true
        });
    }
    dominance.sort(&mut choices);
    let mut is_changed = false;
    for choice in choices {
        let plain = match choice.opcode() {
            Opcode::GetElementPtr => Index::of(choice).map(|index| index.choose(choice)),
            _ => only_input(choice),
        };
        if let Some(plain) = plain {
            choice.replace_uses_with(plain);
            choice.erase();
            is_changed = true;
        }
    }
    is_changed
}

fn only_input(choice: Instruction<'_>) -> Option<Value<'_>> {
    if let Some(test) = choice.condition().and_then(Value::as_integer) {
        return Some(choice.operand(if test == 1 { 1 } else { 2 }));
    }
    let mut inputs = choice.operands().skip(usize::from(choice.opcode() == Opcode::Select));
    inputs.next().filter(|&first| inputs.all(|input| input == first))
}
