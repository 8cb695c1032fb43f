//! Reads the conditions of branches as inequalities: those that follow, and those that suffice.

use std::rc::Rc;

use super::assumptions::{Assumptions, Fact, Statement};
use super::symbols::Algebra;
use super::terms::TermId;
use crate::analysis::symbolic::{Definition, Expressions, Interval, Part, Polynomial};
use crate::analysis::{Compare, Condition, Edge};
use crate::llvm::{Block, Intrinsic, Relation, Value};

/// Only so many of the branches above a block are read.
const MAX_FACTS: usize = 24;

impl<'ir> Algebra<'_, 'ir> {
    /// The simplest conditions that all hold just if a value has some truth.
    pub fn conjuncts(&mut self, whole: Condition<Value<'ir>>) -> Vec<Condition<TermId>> {
        let whole = Condition { value: self.terms.of(whole.value), is_true: whole.is_true };
        whole.conjuncts(&mut self.terms)
    }

    /// If the result is not negative and the assumptions hold, so does the relation.
    pub(super) fn margin(
        &mut self,
        (a, relation, b): Compare<TermId>,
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
        let (conjuncts, is_from_check) =
            (self.conjuncts(taken), self.nest.check_at(block).is_some());
        let fact = |condition: Condition<TermId>| {
            let (mut unplaced, mut assumed) = (Assumptions::default(), Assumptions::default());
            let statement = match condition.as_compare(&mut self.terms)? {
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

    /// Assumptions under which a condition holds whenever a block runs.
    pub fn assumptions_for(
        &mut self,
        condition: Condition<TermId>,
        at: Block<'ir>,
    ) -> Option<Assumptions<'ir>> {
        let (mut unplaced, mut assumed) = (Assumptions::default(), Assumptions::default());
        match condition.as_compare(&mut self.terms) {
            Some((a, Relation::NotEqual, b)) => {
                let (difference, bits) = self.difference(a, b)?;
                let difference = self.expand(difference, at, &mut unplaced);
                let margin = difference.towards(self.side_towards_zero(&difference, at)?);
                unplaced.assume_within(&margin, Interval { low: 1, high: (1 << bits) - 1 });
            }
            Some(compare) => {
                let margin = self.margin(compare, &mut unplaced)?;
                unplaced.assume(margin, None);
            }
            None if !condition.is_true => {
                self.assume_no_overflow(condition.value, &mut unplaced)?
            }
            None => return None,
        }
        assumed.include(&unplaced, Some(at));
        Some(assumed)
    }

    fn assume_no_overflow(&mut self, flag: TermId, assumed: &mut Assumptions<'ir>) -> Option<()> {
        let (extraction, pair) = self.terms.operands(flag)?;
        (extraction.extracted_field() == Some(1)).then_some(())?;
        let (call, operands) = self.terms.operands(pair[0])?;
        let Intrinsic::WithOverflow(opcode, sign) = call.intrinsic()? else { return None };
        let result =
            Definition::Arithmetic(opcode, operands[0], operands[1]).polynomial(|part| {
                let (Part::Congruent(operand) | Part::Exact(operand, ..)) = part;
                self.exactly(operand, sign, assumed)
            })?;
        assumed.assume_within(&result, Interval::of_type(self.width(operands[0])?, sign));
        Some(())
    }
}
