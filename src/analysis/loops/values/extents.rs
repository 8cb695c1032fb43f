//! The least and the most that each symbol can be, in earlier symbols.

use std::rc::Rc;

use super::assumptions::Assumptions;
use super::bounds::Goal;
use super::limits::Extent;
use super::symbols::{Algebra, SymbolKind};
use super::terms::{Term, TermId};
use crate::analysis::loops::nest::{Phase, ProgramPoint};
use crate::analysis::symbolic::{Definition, Expressions, Interval, Polynomial, Side, Symbol};
use crate::llvm::{Block, Sign};

/// A symbol that lies deeper behind others has no extent.
const MAX_DEPTH: u32 = 24;
/// A join of more edges has none but that of its type.
const MAX_ALTERNATIVES: usize = 8;

/// Fixed bounds of a value.
struct Span<'ir> {
    least: Polynomial,
    most: Polynomial,
    assumed: Assumptions<'ir>,
}

impl<'ir> Algebra<'_, 'ir> {
    /// While it is worked out, a symbol has none.
    pub(super) fn extent(&mut self, symbol: Symbol) -> Rc<Extent<'ir>> {
        if let Some(known) = self.extents.get(&symbol) {
            return known.clone();
        }
        if self.depth >= MAX_DEPTH {
            return Rc::default();
        }
        self.extents.insert(symbol, Rc::default());
        self.depth += 1;
        let extent = match self.kind(symbol).clone() {
            SymbolKind::Trip(id) => Extent([Some(Polynomial::from(0).into()), self.last_trip(id)]),
            SymbolKind::Extended(term, bits, sign) => self
                .of_extension(symbol, term, bits, sign)
                .unwrap_or(Extent::within(Interval::of_type(bits, sign))),
            SymbolKind::Quotient(dividend, divisor) => {
                self.of_quotient(&dividend, &divisor).unwrap_or_default()
            }
            SymbolKind::Sum(sum) => self.of_joins(&sum).unwrap_or_default(),
            SymbolKind::Variable(term) => {
                let found = match self.terms[term] {
                    Term::Join(..) => self.of_joins(&symbol.into()).inspect(|_| {
                        self.followed_joins.insert(symbol);
                    }),
                    _ => self.of_operation(term),
                };
                let is_address = self.terms.ty(term).is_pointer();
                let of_type =
                    || Extent::within(self.declared_interval(term, self.usual_sign(term)));
                found.or((!is_address).then(of_type)).unwrap_or_default()
            }
            _ => unreachable!("a fixed symbol stays"),
        };
        self.depth -= 1;
        let extent = Rc::new(extent);
        self.extents.insert(symbol, extent.clone());
        extent
    }

    /// Both bounds, for an extent. Those hold wherever their symbol exists, and so use no facts.
    pub(super) fn both(
        &mut self,
        value: &Polynomial,
        (known_by, kept): (ProgramPoint, &[Symbol]),
        at: Option<Block<'ir>>,
        assumed: &mut Assumptions<'ir>,
    ) -> Option<[Polynomial; 2]> {
        let goal = Goal { known_by, kept, at, uses_facts: false };
        Some([
            self.eliminate(value, Side::Least, goal, assumed)?,
            self.eliminate(value, Side::Most, goal, assumed)?,
        ])
    }

    fn fixed_span(&mut self, value: &Polynomial) -> Option<Span<'ir>> {
        let mut assumed = Assumptions::default();
        let [least, most] = self.both(value, (ProgramPoint::OUTSIDE, &[]), None, &mut assumed)?;
        Some(Span { least, most, assumed })
    }

    fn lies_within(&self, span: &Span<'ir>, range: Interval) -> bool {
        range.low <= self.interval(&span.least).low && self.interval(&span.most).high <= range.high
    }

    /// The bounds of a term under one reading.
    fn span(&mut self, term: TermId, sign: Sign) -> Option<Span<'ir>> {
        let (range, value) =
            (Interval::of_type(self.width(term)?, sign), self.reading(term, sign)?);
        Some(match self.fixed_span(&value) {
            Some(span) if self.lies_within(&span, range) => span,
            Some(mut span) if self.is_steady(&value) => {
                span.assumed.assume_within(&value, range);
                span
            }
            _ => Span {
                least: range.low.into(),
                most: range.high.into(),
                assumed: Assumptions::default(),
            },
        })
    }

    /// The low bits equal the term's form if flags, its bounds or an assumption say that it fits.
    fn of_extension(
        &mut self,
        own: Symbol,
        term: TermId,
        bits: u32,
        sign: Sign,
    ) -> Option<Extent<'ir>> {
        let mut assumed = Assumptions::default();
        let promised = match self.terms[term].clone() {
            _ if !self.may_be_promised(term, bits, sign) => None,
            Term::Join(block, carrier) => self.promised_counter(own, block, carrier, sign),
            _ => self.promised(term, sign),
        };
        if let Some(value) = promised {
            return Some(Extent::between(value.clone(), value, assumed));
        }
        let (value, range) = (self.form(term)?, Interval::of_type(bits, sign));
        match self.seems_to_fit(&value, bits) {
            true => assumed.assume_within(&value, range),
            false => {
                assumed =
                    self.fixed_span(&value).filter(|span| self.lies_within(span, range))?.assumed
            }
        }
        Some(Extent::between(value.clone(), value, assumed))
    }

    fn of_quotient(&mut self, dividend: &Polynomial, divisor: &Polynomial) -> Option<Extent<'ir>> {
        let Span { least, most, assumed } = self.fixed_span(dividend)?;
        let [least, most] = [least, most].map(|value| {
            let dividend = self.positive(value);
            self.quotient(dividend, divisor.clone())
        });
        Some(Extent::between(least, most, assumed))
    }

    fn of_operation(&mut self, term: TermId) -> Option<Extent<'ir>> {
        let (bits, mut assumed) = (self.width(term)?, Assumptions::default());
        let mut span = |this: &mut Self, operand, sign| {
            let span = this.span(operand, sign)?;
            assumed.include(&span.assumed, None);
            Some(span)
        };
        let (least, most) = match self.definition(term)? {
            Definition::Select([_, a, b]) => {
                let alternatives = [self.form(a)?, self.form(b)?].map(|arm| [arm.clone(), arm]);
                return self.hull(alternatives.into(), None, assumed);
            }
            Definition::Quotient { dividend, divisor, sign, .. } => {
                return self.of_division(dividend, divisor, sign);
            }
            Definition::Shrunk(dividend, sign) => {
                let span = span(self, dividend, sign)?;
                (-&self.positive(-&span.least), self.positive(span.most))
            }
            Definition::And(a, b) => {
                match self.terms.number(b).map(|mask| Sign::Signed.read(mask, bits)) {
                    Some(mask @ ..0) => (self.form(a)?.plus(mask + 1), self.form(a)?),
                    _ => (
                        0.into(),
                        span(self, if self.terms.is_fixed(a) { a } else { b }, Sign::Unsigned)?
                            .most,
                    ),
                }
            }
            Definition::Remainder(_, divisor, Sign::Unsigned) => {
                (0.into(), span(self, divisor, Sign::Unsigned)?.most.plus(-1))
            }
            Definition::Remainder(_, divisor, Sign::Signed) => {
                let divisor = self.exactly(divisor, Sign::Signed, &mut assumed);
                let most = divisor.filter(|divisor| self.is_fixed(divisor))?.plus(-1);
                assumed.assume(most.clone(), None);
                (-&most, most)
            }
            Definition::Or { operands: [a, b], .. } | Definition::Xor(a, b) => {
                let (a, b) = (span(self, a, Sign::Unsigned)?, span(self, b, Sign::Unsigned)?);
                let highest = self.interval(&a.most).high.max(self.interval(&b.most).high);
                let above = (highest.clamp(0, (1 << bits) - 1) as u128 + 1).next_power_of_two();
                (0.into(), (above as i128 - 1).into())
            }
            Definition::Extreme(side, a, b, sign) => {
                let (a, b) = (span(self, a, sign)?, span(self, b, sign)?);
                (self.extreme(side, &a.least, &b.least), self.extreme(side, &a.most, &b.most))
            }
            Definition::Monus(a, b) => {
                let a = self.exactly(a, Sign::Unsigned, &mut assumed)?;
                let difference = &a - &self.exactly(b, Sign::Unsigned, &mut assumed)?;
                let span = self.fixed_span(&difference).filter(|_| self.is_steady(&difference))?;
                assumed.include(&span.assumed, None);
                (self.positive(span.least), self.positive(span.most))
            }
            Definition::BitCount => (0.into(), i128::from(bits).into()),
            _ => return None,
        };
        Some(Extent::between(least, most, assumed))
    }

    fn of_division(&mut self, term: TermId, divisor: i128, sign: Sign) -> Option<Extent<'ir>> {
        let (mut span, value) = (self.span(term, sign)?, self.reading(term, sign)?);
        if self.is_steady(&value) {
            let dividend = self.exactly(term, sign, &mut span.assumed)?;
            span.assumed.assume(dividend.clone(), None);
            let quotient = self.quotient(dividend, divisor.into());
            return Some(Extent::between(quotient.clone(), quotient, span.assumed));
        }
        let (low, high) = (self.interval(&span.least).low, self.interval(&span.most).high);
        let range = Interval::of_type(self.width(term)?, sign);
        // Either way of rounding lies between these.
        let (low, high) = (low.max(range.low).div_euclid(divisor), high.min(range.high) / divisor);
        Some(Extent::between(low.into(), high.into(), span.assumed))
    }

    /// The extent of joins in a block other than a header.
    pub(super) fn of_alternatives(
        &mut self,
        sum: &Polynomial,
        block: Block<'ir>,
    ) -> Option<Extent<'ir>> {
        let (nest, mut assumed) = (self.nest, Assumptions::default());
        let known_by = nest.point(nest.dominance.immediate_dominator(block)?, Phase::Body);
        let sources = nest.dominance.edges_into(block).map(|edge| edge.from);
        let sources = Vec::from_iter(sources.filter(|&source| nest.dominance.is_reachable(source)));
        (sources.len() <= MAX_ALTERNATIVES).then_some(())?;
        let alternative = |from| {
            let form = self.input_form(sum, from)?;
            self.both(&form, (known_by, &[]), Some(from), &mut assumed)
        };
        let alternatives = sources.into_iter().map(alternative).collect::<Option<_>>()?;
        self.hull(alternatives, Some(block), assumed)
    }

    /// An extent that holds each of some others.
    pub(super) fn hull(
        &mut self,
        mut alternatives: Vec<[Polynomial; 2]>,
        at: Option<Block<'ir>>,
        mut assumed: Assumptions<'ir>,
    ) -> Option<Extent<'ir>> {
        let mut all = alternatives.pop()?;
        for other in alternatives {
            for side in Side::BOTH {
                let own = &all[side as usize];
                let goal =
                    Goal { known_by: ProgramPoint::OUTSIDE, kept: &[], at, uses_facts: false };
                let gap =
                    self.eliminate(&(&other[side as usize] - own), side, goal, &mut assumed)?;
                gap.symbols().all(|symbol| !self.is_address(symbol)).then_some(())?;
                all[side as usize] = own + &self.extreme(side, &0.into(), &gap);
            }
        }
        let [least, most] = all;
        Some(Extent::between(least, most, assumed))
    }
}
