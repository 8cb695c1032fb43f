//! Sees through the clamps and wraps that the trips of a run do not meet.

use super::assumptions::Assumptions;
use super::limits::Limit;
use super::symbols::{Algebra, SymbolKind, Usual};
use super::terms::{TermId, Terms};
use crate::analysis::Condition;
use crate::analysis::loops::nest::Nest;
use crate::analysis::symbolic::{Definition, Expressions, Polynomial, Side};
use crate::llvm::{Opcode, Relation, Sign};

/// Added to a margin, it lets the margin be as negative as a run is likely to see.
const WAIVER: i128 = 1 << 40;

/// `start + trip * step`. If it moves, it is the very value of its term under this reading.
pub struct Line {
    pub start: Polynomial,
    pub step: Polynomial,
    pub sign: Sign,
}

impl<'a, 'ir> Algebra<'a, 'ir> {
    /// No bound holds unless the [assumptions](Self::usual_assumptions) of all these terms do.
    pub fn with_usual(
        nest: &'a Nest<'a, 'ir>,
        terms: Terms<'ir>,
        usual: impl Iterator<Item = (TermId, Usual)>,
    ) -> Self {
        let mut algebra = Self::new(nest, terms);
        algebra.usual.extend(usual);
        algebra
    }

    pub(super) fn usual_form(&mut self, term: TermId) -> Option<Polynomial> {
        let (_, operands) = self.terms.operands(term)?;
        match self.usual[&term] {
            Usual::Operand(index) => self.form(operands[index]),
            Usual::Difference => Some(&self.form(operands[0])? - &self.form(operands[1])?),
            Usual::Steady => Some(self.steady_value(term)?.value),
        }
    }

    /// Under which a term has its usual value. They are for every trip, and rest on no branch,
    /// since the term may stand for instructions in several blocks.
    pub fn usual_assumptions(&mut self, term: TermId) -> Option<Assumptions<'ir>> {
        let (header, mut assumed) = (self.nest.blocks[0], Assumptions::default());
        let (model, operands) = self.terms.operands(term)?;
        match self.usual[&term] {
            Usual::Steady => assumed = self.steady_value(term)?.assumed,
            Usual::Difference => self.assume_order(
                operands[0],
                Relation::AtLeast(Sign::Unsigned),
                operands[1],
                &mut assumed,
            )?,
            Usual::Operand(index) if model.opcode() == Opcode::Select => {
                let whole = Condition { value: operands[0], is_true: index == 1 };
                for part in whole.conjuncts(&mut self.terms) {
                    match self.terms.is_fixed(part.value) {
                        true => assumed.assume(self.truth(part)?.plus(-1), None),
                        false => assumed.include(&self.assumptions_for(part, header)?, None),
                    }
                }
            }
            Usual::Operand(index) => {
                let (own, other) = (operands[index], operands[1 - index]);
                let relation = match self.definition(term)? {
                    Definition::Extreme(Side::Least, .., sign) => Relation::AtMost(sign),
                    Definition::Extreme(Side::Most, .., sign) => Relation::AtLeast(sign),
                    Definition::Remainder(.., sign) if index == 0 => {
                        let dividend = self.exactly(own, sign, &mut assumed)?;
                        assumed.assume(dividend, None);
                        Relation::Less(sign)
                    }
                    Definition::And(..) => {
                        self.low_mask(other, &mut assumed)?;
                        Relation::AtMost(Sign::Unsigned)
                    }
                    _ => return None,
                };
                self.assume_order(own, relation, other, &mut assumed)?;
            }
        }
        let mut placed = Assumptions::default();
        placed.include(&assumed, Some(header));
        Some(placed)
    }

    /// The line that a term with a usual value follows, if it takes a fixed step on each trip.
    pub fn line(&mut self, term: TermId, assumed: &mut Assumptions<'ir>) -> Option<Line> {
        let (header, mut more) = (self.nest.blocks[0], Assumptions::default());
        let sign = match self.definition(term)? {
            Definition::Extreme(.., sign) => sign,
            Definition::Select(_) => self.usual_sign(term),
            _ => Sign::Unsigned,
        };
        let value = match self.usual[&term] {
            Usual::Steady => self.steady_value(term)?.value,
            _ => self.exactly(term, sign, &mut more)?,
        };
        let trip = self.symbol(SymbolKind::Trip(self.nest.root));
        let (step, start) = self.expand(value, header, &mut more).split(trip)?;
        [&start, &step]
            .into_iter()
            .all(|part| self.is_fixed(part) && self.is_computable(part))
            .then_some(())?;
        assumed.include(&more, Some(header));
        Some(Line { start, step, sign })
    }

    fn steady_value(&mut self, term: TermId) -> Option<Limit<'ir>> {
        if !self.steady_values.contains_key(&term) {
            self.steady_values.insert(term, None);
            let mut assumed = Assumptions::default();
            let value = match self.definition(term)? {
                Definition::Select(operands) => self.first_choice(operands, &mut assumed),
                definition => self.between_wraps(definition, &mut assumed),
            };
            self.steady_values.insert(term, value.map(|value| Limit { value, assumed }));
        }
        self.steady_values[&term].clone()
    }

    /// A remainder moves as its dividend does, for as long as that keeps it in its range.
    fn between_wraps(
        &mut self,
        definition: Definition<TermId>,
        assumed: &mut Assumptions<'ir>,
    ) -> Option<Polynomial> {
        let (dividend, most, is_mask) = match definition {
            Definition::Remainder(dividend, divisor, sign) => {
                let dividend = self.exactly(dividend, sign, assumed)?;
                assumed.assume(dividend.clone(), None);
                (dividend, self.exactly(divisor, sign, assumed)?.plus(-1), false)
            }
            Definition::And(a, b) => {
                let (mask, dividend) = if self.terms.is_fixed(a) { (a, b) } else { (b, a) };
                (self.form(dividend)?, self.low_mask(mask, assumed)?, true)
            }
            _ => return None,
        };
        let trip = self.symbol(SymbolKind::Trip(self.nest.root));
        let (step, start) = self.expand(dividend, self.nest.blocks[0], assumed).split(trip)?;
        let is_known = |value| self.is_fixed(value) && self.is_computable(value);
        [&start, &step, &most].into_iter().all(is_known).then_some(())?;
        let first = match is_mask {
            true => SymbolKind::Masked(start, most.clone()),
            false => SymbolKind::Remainder(start, most.plus(1)),
        };
        let value = &Polynomial::from(self.symbol(first)) + &step.times(&trip.into())?;
        assumed.assume(&most - &value, None);
        assumed.assume(value.clone(), None);
        Some(value)
    }

    /// The value of a fixed term, by the assumption that it is one less than a power of two.
    fn low_mask(&mut self, term: TermId, assumed: &mut Assumptions<'ir>) -> Option<Polynomial> {
        let mask =
            self.exactly(term, Sign::Unsigned, assumed).filter(|mask| self.is_fixed(mask))?;
        match mask.as_constant() {
            Some(bits) => (bits & (bits + 1) == 0 && bits <= i64::MAX.into()).then_some(())?,
            None => {
                let carries = self.symbol(SymbolKind::Masked(mask.plus(1), mask.clone()));
                assumed.assume(-&Polynomial::from(carries), None);
            }
        }
        Some(mask)
    }

    /// A choice between two fixed values, if its compare goes on as it starts, whichever way that is.
    fn first_choice(
        &mut self,
        [test, then, otherwise]: [TermId; 3],
        assumed: &mut Assumptions<'ir>,
    ) -> Option<Polynomial> {
        let (a, relation, b) =
            Condition { value: test, is_true: true }.as_compare(&mut self.terms)?;
        let first = self.terms.on_first_trip(self.nest, test, self.nest.blocks[0])?;
        let [is_true, is_false] =
            [true, false].map(|is_true| self.truth(Condition { value: first, is_true }));
        for (relation, is_waived) in [(relation, is_false?), (relation.negated(), is_true.clone()?)]
        {
            let margin = self.margin((a, relation, b), assumed)?;
            assumed.assume(&margin + &is_waived.scaled(WAIVER)?, None);
        }
        let (then, otherwise) = (self.form(then)?, self.form(otherwise)?);
        let value = &otherwise + &is_true?.times(&(&then - &otherwise))?;
        Some(value).filter(|value| self.is_fixed(value) && self.is_computable(value))
    }

    /// 1 if a fixed condition holds, and else 0.
    fn truth(&mut self, condition: Condition<TermId>) -> Option<Polynomial> {
        let value = self.low_bits(condition.value, 1, Sign::Unsigned)?;
        Some(if condition.is_true { value } else { (-&value).plus(1) })
    }

    fn assume_order(
        &mut self,
        a: TermId,
        relation: Relation,
        b: TermId,
        assumed: &mut Assumptions<'ir>,
    ) -> Option<()> {
        let margin = self.margin((a, relation, b), assumed)?;
        assumed.assume(margin, None);
        Some(())
    }
}
