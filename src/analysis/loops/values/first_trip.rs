//! What a term is on the first trip.

use super::terms::{Term, TermId, Terms};
use crate::analysis::loops::nest::Nest;
use crate::analysis::symbolic::Operands;
use crate::llvm::{Block, Instruction};

/// How many operations may compute it.
const MAX_OPERATIONS: u32 = 32;

impl<'ir> Terms<'ir> {
    /// A fixed term for what another is when a block first runs.
    pub fn on_first_trip(
        &mut self,
        nest: &Nest<'_, 'ir>,
        term: TermId,
        at: Block<'ir>,
    ) -> Option<TermId> {
        self.first(nest, term, at, &mut MAX_OPERATIONS.clone())
    }

    fn first(
        &mut self,
        nest: &Nest<'_, 'ir>,
        term: TermId,
        at: Block<'ir>,
        budget: &mut u32,
    ) -> Option<TermId> {
        *budget = budget.checked_sub(1)?;
        match self[term].clone() {
            _ if self.is_fixed(term) => Some(term),
            Term::Join(header, carrier) => {
                let id = nest.headed_by(header).filter(|&id| nest.contains(id, at))?;
                let first = self.input(nest, carrier, nest.entry(id).from);
                self.first(nest, first, at, budget)
            }
            Term::Offset(base, bytes) => {
                let base = self.first(nest, base, at, budget)?;
                Some(self.offset(base, bytes))
            }
            Term::Opaque(load) if comes_first(nest, load) => {
                let address = self.of(load.operand(0));
                let address = self.first(nest, address, at, budget)?;
                Some(self.first_load(load, address))
            }
            Term::Operation(model, operands) => {
                let operands =
                    operands.into_iter().map(|operand| self.first(nest, operand, at, budget));
                let operands = operands.collect::<Option<Operands<_>>>()?;
                let constant = |&term: &TermId| match self[term] {
                    Term::Outside(value) => value.as_integer().map(|_| value),
                    _ => None,
                };
                let constants = operands.iter().map(constant).collect::<Option<Vec<_>>>();
                match constants
                    .and_then(|numbers| model.simplify_with(&numbers, model))
                    .filter(|value| value.as_integer().is_some())
                {
                    Some(folded) => Some(self.of(folded)),
                    None => self.operation(model, operands),
                }
            }
            _ => None,
        }
    }
}

/// Whether it is a load that a guard can make too: the nest is sure to, before it has any effect.
fn comes_first<'ir>(nest: &Nest<'_, 'ir>, load: Instruction<'ir>) -> bool {
    let has_effect = |earlier: Instruction<'ir>| {
        nest.stops.contains(&earlier)
            || nest
                .accesses
                .iter()
                .any(|access| access.instruction == earlier && access.effects.may_write)
    };
    load.block() == nest.blocks[0]
        && load.effects().is_plain_load()
        && !load.and_those_before().any(has_effect)
}
