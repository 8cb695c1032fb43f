//! Adds the instructions that a phi translation found missing.

use crate::analysis::{Dominance, Term};
use crate::llvm::{Block, Instruction, Value};

/// Computes `term` at the end of `block`, the predecessor into which it was translated.
///
/// Changes nothing and returns nothing if an operation could trap, if an operand is the result of
/// the block's terminator, if the block is a `catchswitch`, or if anything belongs to another function.
pub fn materialize<'ir>(
    dominance: &Dominance<'ir>,
    term: &Term<'ir>,
    block: Block<'ir>,
) -> Option<Value<'ir>> {
    let end = block.terminator();
    let has_room = !block.is_catchswitch() && block.function() == dominance.function();
    term.as_value().or_else(|| (has_room && is_safe(dominance, term, end)).then(|| add(term, end)))
}

fn is_safe<'ir>(dominance: &Dominance<'ir>, term: &Term<'ir>, before: Instruction<'ir>) -> bool {
    match term {
        Term::Value(value) => {
            value.is_at_home_in(dominance.function())
                && dominance.is_available_before(*value, before)
        }
        Term::Operation(model, operands) => {
            model.is_at_home_in(dominance.function())
                && model.is_speculatable_with(&Vec::from_iter(operands.iter().map(Term::as_value)))
                && operands.iter().all(|operand| is_safe(dominance, operand, before))
        }
    }
}

fn add<'ir>(term: &Term<'ir>, before: Instruction<'ir>) -> Value<'ir> {
    match term {
        Term::Value(value) => *value,
        Term::Operation(model, operands) => {
            let operands: Vec<_> = operands.iter().map(|operand| add(operand, before)).collect();
            let copy = model.speculate_with(&operands, before);
            copy.name_after(model.value(), ".translated");
            copy.value()
        }
    }
}
