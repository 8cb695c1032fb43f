//! The least and the most that each symbol can be, in earlier symbols.

use std::rc::Rc;

use super::assumptions::Assumptions;
use super::bounds::Goal;
use super::limits::{Extent, Side};
use super::symbols::{Algebra, SymbolKind};
use crate::analysis::{Interval, Polynomial, Symbol};
use crate::llvm::{Block, Intrinsic, Opcode, Sign};
use crate::passes::guard::nest::{Phase, ProgramPoint};
use crate::passes::guard::terms::{Carrier, Term, TermId};

/// A symbol that lies deeper behind others has no extent.
const MAX_DEPTH: u32 = 24;
/// A join of more edges has none but that of its type.
const MAX_ALTERNATIVES: usize = 8;
/// Data of up to so many bits often wrap on purpose, and so does any byte.
const NARROW_BITS: u32 = 16;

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
        if self.depth == MAX_DEPTH {
            return Rc::default();
        }
        self.extents.insert(symbol, Rc::default());
        self.depth += 1;
        let extent = match self.kind(symbol).clone() {
            SymbolKind::Trip(id) => Extent([Some(Polynomial::from(0).into()), self.last_trip(id)]),
            SymbolKind::Extended(term, bits, sign) => self
                .of_extension(term, bits, sign)
                .unwrap_or(Extent::loose(Interval::of_type(bits, sign))),
            SymbolKind::Quotient(dividend, divisor) => {
                self.of_quotient(&dividend, &divisor).unwrap_or_default()
            }
            SymbolKind::Variable(term) => {
                let found = match self.terms[term] {
                    Term::Join(block, carrier) => match self.nest.headed_by(block) {
                        Some(id) => self.of_recurrence(symbol, id, carrier),
                        None => self.of_join(block, carrier),
                    },
                    _ => self.of_operation(term),
                };
                let is_address = self.terms.ty(term).is_pointer();
                let of_type = || Extent::loose(self.declared_interval(term, self.usual_sign(term)));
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

    /// The bounds of a term under one reading. Data are not trusted to keep from wrapping.
    fn span(&mut self, term: TermId, sign: Sign) -> Option<Span<'ir>> {
        let (range, value) =
            (Interval::of_type(self.width(term)?, sign), self.reading(term, sign)?);
        Some(match self.fixed_span(&value) {
            Some(span) if self.lies_within(&span, range) => span,
            Some(mut span) if !span.assumed.is_loose => {
                span.assumed.assume_within(&value, range);
                span
            }
            _ => Span {
                least: range.low.into(),
                most: range.high.into(),
                assumed: Assumptions { list: Vec::new(), is_loose: true },
            },
        })
    }

    fn of_extension(&mut self, term: TermId, bits: u32, sign: Sign) -> Option<Extent<'ir>> {
        let (value, range, mut assumed) =
            (self.form(term)?, Interval::of_type(bits, sign), Assumptions::default());
        match (bits <= NARROW_BITS).then(|| self.fixed_span(&value)) {
            Some(Some(span)) if self.lies_within(&span, range) => assumed = span.assumed,
            Some(Some(span)) if bits > 8 && !span.assumed.is_loose => {
                assumed.assume_within(&value, range)
            }
            Some(_) => return None,
            None => assumed.assume_within(&value, range),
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
        let ((model, operands), bits) = (self.terms.operands(term)?, self.width(term)?);
        let (a, b) = (operands[0], *operands.get(1)?);
        let number = self.terms.number(b);
        let is_fixed = |this: &Self, term| this.terms.defined_at(term) == ProgramPoint::OUTSIDE;
        let power = number.filter(|&places| places < u64::from(bits - 1)).map(|places| 1 << places);
        let mut assumed = Assumptions::default();
        let (least, most) = match (model.opcode(), model.intrinsic()) {
            (Opcode::Select, _) => {
                let alternatives =
                    [self.form(b)?, self.form(operands[2])?].map(|value| [value.clone(), value]);
                assumed.is_loose = self.depends_on_data(a);
                return self.hull(alternatives.into(), None, assumed);
            }
            (Opcode::LShr | Opcode::AShr | Opcode::UDiv, _) if number.is_none() => {
                let sign =
                    if model.opcode() == Opcode::AShr { Sign::Signed } else { Sign::Unsigned };
                let span = self.span(a, sign)?;
                assumed = Assumptions { is_loose: true, ..span.assumed };
                (-&self.positive(-&span.least), self.positive(span.most))
            }
            (Opcode::LShr, _) => return self.of_division(a, power?, Sign::Unsigned),
            (Opcode::AShr, _) => return self.of_division(a, power?, Sign::Signed),
            (Opcode::UDiv, _) => return self.of_division(a, number?.into(), Sign::Unsigned),
            (Opcode::SDiv, _) => {
                return self.of_division(a, Sign::Signed.read(number?, bits), Sign::Signed);
            }
            (Opcode::And, _) if number.is_some_and(|mask| Sign::Signed.read(mask, bits) < 0) => {
                let value = self.form(a)?;
                assumed.is_loose = true;
                (value.plus(Sign::Signed.read(number?, bits) + 1), value)
            }
            (Opcode::And, _) => {
                let span = self.span(if is_fixed(self, a) { a } else { b }, Sign::Unsigned)?;
                assumed = span.assumed;
                (0.into(), span.most)
            }
            (Opcode::URem, _) => {
                let span = self.span(b, Sign::Unsigned)?;
                assumed = span.assumed;
                (0.into(), span.most.plus(-1))
            }
            (Opcode::SRem, _) => {
                let most = self
                    .exactly(b, Sign::Signed, &mut assumed)
                    .filter(|value| self.is_fixed(value))?
                    .plus(-1);
                assumed.assume(most.clone(), None);
                assumed.is_loose = true;
                (-&most, most)
            }
            (Opcode::Or | Opcode::Xor, _) => {
                let (a, b) = (self.span(a, Sign::Unsigned)?, self.span(b, Sign::Unsigned)?);
                [&a, &b].iter().for_each(|span| assumed.include(&span.assumed, None));
                assumed.is_loose = true;
                let cover = |most: i128| (most as u128 + 1).next_power_of_two() as i128 - 1;
                let highest = self.interval(&a.most).high.max(self.interval(&b.most).high);
                (0.into(), cover(highest.clamp(0, (1 << bits) - 1)).into())
            }
            (_, Some(Intrinsic::Min(sign))) => return self.of_extreme(Side::Least, a, b, sign),
            (_, Some(Intrinsic::Max(sign))) => return self.of_extreme(Side::Most, a, b, sign),
            (_, Some(Intrinsic::Saturating(Opcode::Sub, Sign::Unsigned))) => {
                let mut readings = Assumptions::default();
                let a = self.exactly(a, Sign::Unsigned, &mut readings)?;
                let difference = &a - &self.exactly(b, Sign::Unsigned, &mut readings)?;
                let span = self.fixed_span(&difference).filter(|span| !span.assumed.is_loose)?;
                [&readings, &span.assumed]
                    .iter()
                    .for_each(|assumptions| assumed.include(assumptions, None));
                (self.positive(span.least), self.positive(span.most))
            }
            (_, Some(Intrinsic::CountBits)) => {
                return Some(Extent::loose(Interval { low: 0, high: bits.into() }));
            }
            _ => return None,
        };
        Some(Extent::between(least, most, assumed))
    }

    fn of_division(&mut self, term: TermId, divisor: i128, sign: Sign) -> Option<Extent<'ir>> {
        let span = self.span(term, sign).filter(|_| divisor > 0)?;
        if span.assumed.is_loose {
            let (low, high) = (self.interval(&span.least).low, self.interval(&span.most).high);
            let range = Interval::of_type(self.width(term)?, sign);
            // Either way of rounding lies between these.
            let (low, high) =
                (low.max(range.low).div_euclid(divisor), high.min(range.high) / divisor);
            return Some(Extent::between(low.into(), high.into(), span.assumed));
        }
        let (dividend, mut assumed) = (self.reading(term, sign)?, span.assumed);
        assumed.assume(dividend.clone(), None);
        let quotient = self.quotient(dividend, divisor.into());
        Some(Extent::between(quotient.clone(), quotient, assumed))
    }

    fn of_extreme(&mut self, side: Side, a: TermId, b: TermId, sign: Sign) -> Option<Extent<'ir>> {
        let (a, b) = (self.span(a, sign)?, self.span(b, sign)?);
        let (least, most) =
            (self.extreme(side, &a.least, &b.least), self.extreme(side, &a.most, &b.most));
        let mut assumed = Assumptions::default();
        [&a, &b].iter().for_each(|span| assumed.include(&span.assumed, None));
        let mut extent = Extent::between(least, most, assumed);
        // A clamp is there because the value does get that far.
        let clamped = extent.0[side.opposite() as usize].as_mut()?;
        clamped.assumed.is_loose = a.assumed.is_loose && b.assumed.is_loose;
        Some(extent)
    }

    fn of_join(&mut self, block: Block<'ir>, carrier: Carrier<'ir>) -> Option<Extent<'ir>> {
        let (nest, mut assumed) = (self.nest, Assumptions::default());
        let known_by = nest.point(nest.dominance.immediate_dominator(block)?, Phase::Body);
        let sources = nest.dominance.edges_into(block).map(|edge| edge.from);
        let sources = Vec::from_iter(sources.filter(|&source| nest.dominance.is_reachable(source)));
        let count = Some(sources.len()).filter(|&count| count <= MAX_ALTERNATIVES)?;
        let alternative = |from| {
            let input = self.terms.input(nest, carrier, from);
            let form = self.form(input)?;
            self.both(&form, (known_by, &[]), Some(from), &mut assumed)
        };
        let alternatives = sources.into_iter().map(alternative).collect::<Option<_>>()?;
        let decider = nest.dominance.immediate_dominator(block)?.terminator().condition();
        let decider = decider.map(|value| self.terms.of(value));
        assumed.is_loose |= count > 2 || decider.is_none_or(|term| self.depends_on_data(term));
        self.hull(alternatives, Some(block), assumed)
    }

    fn depends_on_data(&self, term: TermId) -> bool {
        self.terms.leaves(term).into_iter().any(|leaf| matches!(self.terms[leaf], Term::Opaque(_)))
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
