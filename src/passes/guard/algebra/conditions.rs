//! Reads the conditions of branches as inequalities: those that follow, and those that suffice.

use std::rc::Rc;

use super::forms::{claim_within, combine};
use super::{Algebra, Basis, Meaning, Polynomial, Side};
use crate::analysis::Edge;
use crate::analysis::Interval;
use crate::analysis::two_ways;
use crate::llvm::{Block, Intrinsic, Opcode, Relation};
use crate::passes::guard::terms::TermId;

/// Further parts of a condition are left whole.
const MAX_CONJUNCTS: usize = 8;
/// Only so many of the branches above a block teach it anything.
const MAX_FACTS: usize = 24;

#[derive(Clone)]
pub enum Statement {
    NotNegative(Polynomial),
    /// Not zero modulo so many bits.
    NotZero(Polynomial, u32),
}

/// What a branch in the nest shows.
#[derive(Clone)]
pub struct Fact<'ir> {
    pub statement: Statement,
    pub basis: Basis<'ir>,
    pub is_from_check: bool,
}

impl<'ir> Algebra<'_, '_, 'ir> {
    /// Conditions with values, all of which they have just if `condition` has `value`.
    pub fn conjuncts(&mut self, condition: TermId, value: bool) -> Vec<(TermId, bool)> {
        let (mut pending, mut found) = (vec![(condition, value)], Vec::new());
        for _ in 0..2 * MAX_CONJUNCTS {
            let Some((term, value)) = pending.pop() else { break };
            let parts = self.terms.operands(term).and_then(|(model, operands)| {
                let number = |index: usize| self.terms.number(operands[index]);
                Some(match (model.opcode(), value) {
                    (Opcode::And, true) | (Opcode::Or, false) => {
                        vec![(operands[0], value), (operands[1], value)]
                    }
                    (Opcode::Select, true) if number(2) == Some(0) => {
                        vec![(operands[0], true), (operands[1], true)]
                    }
                    (Opcode::Select, false) if number(1) == Some(1) => {
                        vec![(operands[0], false), (operands[2], false)]
                    }
                    (Opcode::Xor, _) if number(1) == Some(1) => vec![(operands[0], !value)],
                    _ => return None,
                })
            });
            match parts {
                Some(parts) => pending.extend(parts),
                None => found.push((term, value)),
            }
        }
        [found, pending].concat()
    }

    /// The operands of a compare, with the relation that holds if it has this value.
    fn relation(&mut self, condition: TermId, value: bool) -> Option<(TermId, Relation, TermId)> {
        let (model, operands) = self.terms.operands(condition)?;
        let relation = model.relation()?;
        Some((operands[0], if value { relation } else { relation.negated() }, operands[1]))
    }

    /// If the result is not negative and the claims hold, so does the relation.
    fn margin(
        &mut self,
        (a, relation, b): (TermId, Relation, TermId),
        basis: &mut Basis<'ir>,
    ) -> Option<Polynomial> {
        let (lower, upper, sign, gap) = relation.as_order(a, b)?;
        let range = Interval::of_type(self.width(a)?, sign);
        let (lower, upper) = (self.reading(lower, sign)?, self.reading(upper, sign)?);
        basis.claim(lower.plus(-range.low), None);
        basis.claim((-&upper).plus(range.high), None);
        Some((&upper - &lower).plus(-gap))
    }

    fn difference(&mut self, a: TermId, b: TermId) -> Option<(Polynomial, u32)> {
        let sign = self.usual_sign(a);
        Some((&self.reading(a, sign)? - &self.reading(b, sign)?, self.width(a)?))
    }

    /// What holds once the branch of a block has gone to `target`.
    pub(super) fn lessons(&mut self, block: Block<'ir>, target: Block<'ir>) -> Vec<Fact<'ir>> {
        let Some((condition, [then, _])) = two_ways(block) else { return Vec::new() };
        let (condition, is_from_check) =
            (self.terms.of(condition), self.nest.check_at(block).is_some());
        let conjuncts = self.conjuncts(condition, target == then);
        let fact = |(condition, value)| {
            let (mut claims, mut basis) = (Basis::default(), Basis::default());
            let statement = match self.relation(condition, value)? {
                (a, Relation::NotEqual, b) => {
                    let (difference, bits) = self.difference(a, b)?;
                    Statement::NotZero(difference, bits)
                }
                // Were the margin of the opposite not negative, the branch would have gone the other way.
                (a, relation, b) => Statement::NotNegative(
                    (-&self.margin((a, relation.negated(), b), &mut claims)?).plus(-1),
                ),
            };
            basis.include(&claims, Some(block));
            Some(Fact { statement, basis, is_from_check })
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
                for mut fact in self.lessons(from, to) {
                    let (Statement::NotNegative(value) | Statement::NotZero(value, _)) =
                        &mut fact.statement;
                    *value = self.expand(value.clone(), from, &mut fact.basis);
                    facts.push(fact);
                }
            }
            to = from;
        }
        self.facts.entry(at).or_insert(Rc::new(facts)).clone()
    }

    /// Claims under which a condition has a value whenever a block runs.
    pub fn claims_for(
        &mut self,
        condition: TermId,
        value: bool,
        at: Block<'ir>,
    ) -> Option<Basis<'ir>> {
        let (mut claims, mut basis) = (Basis::default(), Basis::default());
        match self.relation(condition, value) {
            Some((a, Relation::NotEqual, b)) => {
                let (difference, bits) = self.difference(a, b)?;
                let margin = self.towards_zero(difference, at, &mut claims)?;
                claim_within(&margin, Interval { low: 1, high: (1 << bits) - 1 }, &mut claims);
            }
            Some(relation) => {
                let margin = self.margin(relation, &mut claims)?;
                claims.claim(margin, None);
            }
            None if !value => self.claim_no_overflow(condition, &mut claims)?,
            None => return None,
        }
        basis.include(&claims, Some(at));
        Some(basis)
    }

    /// A difference with the sign under which it shrinks as the trips go on.
    fn towards_zero(
        &mut self,
        difference: Polynomial,
        at: Block<'ir>,
        basis: &mut Basis<'ir>,
    ) -> Option<Polynomial> {
        let difference = self.expand(difference, at, basis);
        let trips = self.nest.loops_around(at).into_iter().rev();
        let trips = Vec::from_iter(trips.map(|id| self.symbol(Meaning::Trip(id))));
        let mut factors = trips.into_iter().filter_map(|it| Some(difference.split(it)?.0));
        let factor = factors.find(|it| *it != 0.into())?;
        let rises = factor.parts().all(|(_, coefficient)| coefficient > 0);
        Some(if rises { Side::Most } else { Side::Least }.signed(&difference))
    }

    fn claim_no_overflow(&mut self, flag: TermId, basis: &mut Basis<'ir>) -> Option<()> {
        let (_, pair) = self.terms.operands(flag).filter(|it| it.0.extracted_field() == Some(1))?;
        let (call, operands) = self.terms.operands(pair[0])?;
        let Intrinsic::WithOverflow(opcode, sign) = call.intrinsic()? else { return None };
        let (a, b) =
            (self.exactly(operands[0], sign, basis)?, self.exactly(operands[1], sign, basis)?);
        claim_within(
            &combine(opcode, &a, &b)?,
            Interval::of_type(self.width(operands[0])?, sign),
            basis,
        );
        Some(())
    }
}
