//! Reads the conditions of branches as inequalities: those that follow, and those that suffice.

use std::rc::Rc;

use super::assumptions::{Assumptions, Fact, Statement};
use super::forms::combine;
use super::limits::Side;
use super::symbols::{Algebra, SymbolKind};
use crate::analysis::{Condition, Edge, Interval, Polynomial, implied_operands};
use crate::llvm::{Block, Intrinsic, Relation};
use crate::passes::guard::terms::TermId;

/// Further parts of a condition are left whole.
const MAX_CONJUNCTS: usize = 8;
/// Only so many of the branches above a block are read.
const MAX_FACTS: usize = 24;

impl<'ir> Algebra<'_, 'ir> {
    /// Conditions with values, all of which they have just if `condition` has `value`.
    pub fn conjuncts(&mut self, condition: TermId, value: bool) -> Vec<(TermId, bool)> {
        let (mut pending, mut found) = (vec![(condition, value)], Vec::new());
        for _ in 0..2 * MAX_CONJUNCTS {
            let Some((term, value)) = pending.pop() else { break };
            let count = pending.len();
            if let Some((model, operands)) = self.terms.operands(term) {
                let implied = implied_operands(model, value).into_iter();
                pending.extend(implied.map(|(index, value)| (operands[index], value)));
            }
            found.extend((pending.len() == count).then_some((term, value)));
        }
        [found, pending].concat()
    }

    /// The operands of a compare, with the relation that holds if it has this value.
    fn relation(&mut self, condition: TermId, value: bool) -> Option<(TermId, Relation, TermId)> {
        let (model, operands) = self.terms.operands(condition)?;
        let relation = model.relation()?;
        Some((operands[0], if value { relation } else { relation.negated() }, operands[1]))
    }

    /// If the result is not negative and the assumptions hold, so does the relation.
    fn margin(
        &mut self,
        (a, relation, b): (TermId, Relation, TermId),
        assumed: &mut Assumptions<'ir>,
    ) -> Option<Polynomial> {
        let (lower, upper, sign, gap) = relation.as_order(a, b)?;
        let range = Interval::of_type(self.width(a)?, sign);
        let (lower, upper) = (self.reading(lower, sign)?, self.reading(upper, sign)?);
        assumed.assume(lower.plus(-range.low), None);
        assumed.assume((-&upper).plus(range.high), None);
        Some((&upper - &lower).plus(-gap))
    }

    fn difference(&mut self, a: TermId, b: TermId) -> Option<(Polynomial, u32)> {
        let sign = self.usual_sign(a);
        Some((&self.reading(a, sign)? - &self.reading(b, sign)?, self.width(a)?))
    }

    /// What holds once the branch of a block has gone to `target`.
    pub(super) fn edge_facts(&mut self, block: Block<'ir>, target: Block<'ir>) -> Vec<Fact<'ir>> {
        let Some(taken) = Condition::on_edge(block, target) else { return Vec::new() };
        let (condition, is_from_check) =
            (self.terms.of(taken.value), self.nest.check_at(block).is_some());
        let conjuncts = self.conjuncts(condition, taken.is_true);
        let fact = |(condition, value)| {
            let (mut unplaced, mut assumed) = (Assumptions::default(), Assumptions::default());
            let statement = match self.relation(condition, value)? {
                (a, Relation::NotEqual, b) => {
                    let (difference, bits) = self.difference(a, b)?;
                    Statement::NotZero(difference, bits)
                }
                // Were the margin of the opposite not negative, the branch would have gone the other way.
                (a, relation, b) => Statement::NotNegative(
                    (-&self.margin((a, relation.negated(), b), &mut unplaced)?).plus(-1),
                ),
            };
            assumed.include(&unplaced, Some(block));
            Some(Fact { statement, assumed, is_from_check })
        };
        conjuncts.into_iter().filter_map(fact).collect()
    }

    /// What the branches above a block show, in the symbols that [`Self::expand`] leaves.
    pub(super) fn facts(&mut self, at: Block<'ir>) -> Rc<Vec<Fact<'ir>>> {
        if let Some(known) = self.facts.get(&at) {
            return known.clone();
        }
        let (nest, mut facts, mut to) = (self.nest, Vec::new(), at);
        while let Some(from) = nest
            .dominance
            .immediate_dominator(to)
            .filter(|_| to != nest.blocks[0] && facts.len() < MAX_FACTS)
        {
            if nest.dominance.edge_dominates(Edge { from, to }, to) {
                for mut fact in self.edge_facts(from, to) {
                    let (Statement::NotNegative(value) | Statement::NotZero(value, _)) =
                        &mut fact.statement;
                    *value = self.expand(value.clone(), from, &mut fact.assumed);
                    facts.push(fact);
                }
            }
            to = from;
        }
        self.facts.entry(at).or_insert(Rc::new(facts)).clone()
    }

    /// Assumptions under which a condition has a value whenever a block runs.
    pub fn assumptions_for(
        &mut self,
        condition: TermId,
        value: bool,
        at: Block<'ir>,
    ) -> Option<Assumptions<'ir>> {
        let (mut unplaced, mut assumed) = (Assumptions::default(), Assumptions::default());
        match self.relation(condition, value) {
            Some((a, Relation::NotEqual, b)) => {
                let (difference, bits) = self.difference(a, b)?;
                let margin = self.towards_zero(difference, at, &mut unplaced)?;
                unplaced.assume_within(&margin, Interval { low: 1, high: (1 << bits) - 1 });
            }
            Some(relation) => {
                let margin = self.margin(relation, &mut unplaced)?;
                unplaced.assume(margin, None);
            }
            None if !value => self.assume_no_overflow(condition, &mut unplaced)?,
            None => return None,
        }
        assumed.include(&unplaced, Some(at));
        Some(assumed)
    }

    /// A difference with the sign under which it shrinks as the trips go on.
    fn towards_zero(
        &mut self,
        difference: Polynomial,
        at: Block<'ir>,
        assumed: &mut Assumptions<'ir>,
    ) -> Option<Polynomial> {
        let difference = self.expand(difference, at, assumed);
        let trips = self.nest.loops_around(at).into_iter().rev();
        let trips = Vec::from_iter(trips.map(|id| self.symbol(SymbolKind::Trip(id))));
        let mut factors = trips.into_iter().filter_map(|symbol| Some(difference.split(symbol)?.0));
        let factor = factors.find(|factor| *factor != 0.into())?;
        let rises = factor.parts().all(|(_, coefficient)| coefficient > 0);
        Some(if rises { Side::Most } else { Side::Least }.signed(&difference))
    }

    fn assume_no_overflow(&mut self, flag: TermId, assumed: &mut Assumptions<'ir>) -> Option<()> {
        let (_, pair) = self
            .terms
            .operands(flag)
            .filter(|&(instruction, _)| instruction.extracted_field() == Some(1))?;
        let (call, operands) = self.terms.operands(pair[0])?;
        let Intrinsic::WithOverflow(opcode, sign) = call.intrinsic()? else { return None };
        let (a, b) =
            (self.exactly(operands[0], sign, assumed)?, self.exactly(operands[1], sign, assumed)?);
        assumed.assume_within(
            &combine(opcode, &a, &b)?,
            Interval::of_type(self.width(operands[0])?, sign),
        );
        Some(())
    }
}
