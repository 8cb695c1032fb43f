//! Bounds a sum of joins of one block as a whole.
//!
//! If each trip either raises `low` or lowers `high`, each by itself may stand still for ever. Yet
//! `high - low` shrinks on every way through the trip, which counts the loop.

use super::limits::Extent;
use super::symbols::{Algebra, SymbolKind};
use super::terms::Term;
use crate::analysis::symbolic::{Polynomial, Side, Symbol};
use crate::llvm::Block;

impl<'ir> Algebra<'_, 'ir> {
    /// The block of a symbol that stands for a join.
    pub(super) fn join_block(&self, symbol: Symbol) -> Option<Block<'ir>> {
        let SymbolKind::Variable(term) = *self.kind(symbol) else { return None };
        if let Term::Join(block, _) = self.terms[term] { Some(block) } else { None }
    }

    /// The same value, with one symbol for the joins among the `open` that share the first one's block.
    pub(super) fn with_sum(&mut self, value: &Polynomial, open: &[Symbol]) -> Option<Polynomial> {
        let block = self.join_block(*open.first()?)?;
        let mut members = open.to_vec();
        members.retain(|&own| self.join_block(own) == Some(block) && value.coefficient(own) != 0);
        // A join that has only the extent of its type is not the number that its inputs give.
        members.retain(|&own| self.follows_inputs(own));
        (members.len() > 1).then_some(())?;
        let part = |&own: &Symbol| Polynomial::from(own).scaled(value.coefficient(own));
        let sum = members.iter().try_fold(0.into(), |sum, own| Some(&sum + &part(own)?))?;
        let (rest, symbol) = (value - &sum, self.symbol(SymbolKind::Sum(sum)));
        let extent = self.extent(symbol);
        let is_bounded = Side::BOTH.into_iter().all(|side| extent.side(side).is_some());
        is_bounded.then(|| &rest + &symbol.into())
    }

    fn follows_inputs(&mut self, join: Symbol) -> bool {
        self.extent(join);
        self.followed_joins.contains(&join)
    }

    /// The extent of one join, or of a sum of those of one block.
    pub(super) fn of_joins(&mut self, sum: &Polynomial) -> Option<Extent<'ir>> {
        let block = self.join_block(sum.symbols().next()?)?;
        match self.nest.headed_by(block) {
            Some(id) => self.of_recurrence(sum, id),
            None => self.of_alternatives(sum, block),
        }
    }

    /// What a sum of joins takes from a predecessor.
    pub(super) fn input_form(&mut self, sum: &Polynomial, from: Block<'ir>) -> Option<Polynomial> {
        sum.symbols().try_fold(0.into(), |all, join| {
            let SymbolKind::Variable(term) = *self.kind(join) else { return None };
            let Term::Join(_, carrier) = self.terms[term] else { return None };
            let input = self.terms.input(self.nest, carrier, from);
            Some(&all + &self.form(input)?.scaled(sum.coefficient(join))?)
        })
    }
}
