//! Turns terms, polynomials and run-time checks into instructions.

use rustc_hash::FxHashMap;

use super::builder::{Guard, Number};
use crate::analysis::Condition;
use crate::analysis::loops::runtime_checks::{PAGE_BYTES, RuntimeCheck};
use crate::analysis::loops::values::{
    Algebra, Carrier, MAX_RUN_LENGTH, SymbolKind, Term, TermId, Terms,
};
use crate::analysis::symbolic::{Interval, Polynomial, Symbol};
use crate::llvm::{Binary, Block, Builder, Sign, StackSlot, Value};

/// A guard that needs a higher power of two fails.
const MAX_POWER: u32 = 28;
/// A room is not counted on to reach further below zero than this, before its constant is added.
const SMALL: i128 = 64;

/// The values of terms at one place and below it.
#[derive(Clone, Default)]
pub struct Values<'ir>(pub FxHashMap<TermId, Value<'ir>>);

impl<'ir> Values<'ir> {
    /// The locations that the term names must have been loaded.
    pub fn get(&mut self, terms: &Terms<'ir>, term: TermId, builder: Builder<'ir>) -> Value<'ir> {
        if let Some(&known) = self.0.get(&term) {
            return known;
        }
        let value = match &terms[term] {
            &Term::Outside(value) => value,
            Term::Opaque(instruction) => instruction.value(),
            Term::Join(_, Carrier::Phi(phi)) => phi.value(),
            &Term::Offset(base, bytes) => {
                let bytes = builder.integer_type(64).integer(bytes as u64);
                builder.plain(Binary::Offset, self.get(terms, base, builder), bytes)
            }
            &Term::FirstLoad(model, address) => {
                builder.load(model.ty(), self.get(terms, address, builder), 1).value()
            }
            Term::Operation(model, operands) => {
                let operands = Vec::from_iter(
                    operands.iter().map(|&operand| self.get(terms, operand, builder)),
                );
                let copy = model.speculate_with(&operands, builder.before);
                copy.drop_poison_annotations();
                copy.value()
            }
            Term::Initial(_) | Term::Start(_) | Term::Join(_, Carrier::Location(_)) => {
                unreachable!("the plan has no such use")
            }
        };
        self.0.insert(term, value);
        value
    }
}

pub struct Expander<'p, 'a, 'ir> {
    pub algebra: &'p Algebra<'a, 'ir>,
    pub guard: Guard<'ir>,
    pub values: Values<'ir>,
    numbers: FxHashMap<Polynomial, Number<'ir>>,
    /// The flag for each [`RuntimeCheck::HasRun`].
    pub flags: FxHashMap<usize, StackSlot<'ir>>,
}

impl<'p, 'a, 'ir> Expander<'p, 'a, 'ir> {
    pub fn new(algebra: &'p Algebra<'a, 'ir>, guard: Guard<'ir>) -> Self {
        let (values, numbers, flags) = Default::default();
        Self { algebra, guard, values, numbers, flags }
    }

    /// Goes on in a block that runs once the guard has passed. The symbols keep their values.
    pub fn continue_in(&mut self, block: Block<'ir>) {
        self.guard = Guard::new(block);
        self.numbers.retain(|value, _| value.as_symbol().is_some());
    }

    /// Chooses the length of a run: the most trips that each room allows, with so much of it used on
    /// a trip. Leaves if those are fewer than `least`.
    pub fn choose_run_length(
        &mut self,
        length: Symbol,
        rooms: impl Iterator<Item = (Polynomial, Polynomial)>,
        least: u32,
    ) {
        let mut limits = Vec::new();
        for (room, used) in rooms {
            // With each side by itself, and a small constant last, most need no room above them.
            let extra = Some(room.constant()).filter(|extra| extra.abs() <= SMALL).unwrap_or(0);
            let room = room.plus(-extra);
            let above: Polynomial = room.parts().filter(|&(_, factor)| factor > 0).collect();
            let [below, above, used] =
                [&above - &room, above, used].map(|value| self.number(&value));
            limits.push(self.guard.times_in(used, [below, above], extra as i64));
        }
        let trips = self.guard.least_of(&limits, least..=MAX_RUN_LENGTH);
        self.numbers.insert(length.into(), trips);
    }

    pub fn value(&mut self, term: TermId) -> Value<'ir> {
        self.values.get(&self.algebra.terms, term, self.guard.builder())
    }

    pub fn require(&mut self, runtime_check: &RuntimeCheck) {
        let builder = self.guard.builder();
        match runtime_check {
            &RuntimeCheck::Holds(Condition { value: term, is_true }) => {
                let condition = builder.freeze(self.value(term));
                self.guard.require(builder.with_number(Binary::Equal, condition, is_true.into()));
            }
            RuntimeCheck::NotNegative(value) => {
                // With each side by itself, a length needs no room above it.
                let (constant, rest) = (value.constant(), value.plus(-value.constant()));
                if constant > i64::MAX.into() {
                    self.number(&rest);
                    return;
                }
                let above: Polynomial = rest.parts().filter(|&(_, factor)| factor > 0).collect();
                let sides = match &above - &rest {
                    below if above == 0.into() => [constant.into(), below],
                    below => [above, below.plus(-constant)],
                };
                let [above, below] = sides.map(|value| self.number(&value));
                self.guard.require_at_least(above, below);
            }
            RuntimeCheck::IsLong(margin) => {
                let (least, trips) = (-margin.constant(), margin.plus(-margin.constant()));
                let trips = self.wrapping(&trips, 64);
                self.guard.require(builder.with_number(Binary::AtLeastSigned, trips, least as u64));
                self.guard.asks_for_trips = Some(builder.before.block());
                let nest = self.algebra.nest.whole();
                // A profile has shown already that the loop is long.
                let is_known = nest.dominance.function().has_profile();
                if nest.forest.parent(nest.root).is_some() && !is_known {
                    self.guard.end_gate();
                    self.numbers.clear();
                }
            }
            &RuntimeCheck::HasRun(place) => {
                let add = || {
                    StackSlot::prepend(builder.before.block().function(), builder.integer_type(1))
                };
                let flag = *self.flags.entry(place).or_insert_with(add);
                self.guard.require(flag.load_before(builder.before).value());
            }
            &RuntimeCheck::OnePage(term, [first, last]) => {
                let address = builder.resize(self.value(term), builder.integer_type(64));
                let start = builder.with_number(Binary::Add, builder.freeze(address), first as u64);
                let place = builder.with_number(Binary::And, start, PAGE_BYTES as u64 - 1);
                let room = place.ty().integer((PAGE_BYTES - (last - first)) as u64);
                self.guard.require(builder.binary(Binary::Above, room, place));
            }
            &RuntimeCheck::Apart { ref low, ref high, bits } => {
                let (first, more) = (self.wrapping(low, bits), self.number(&(high - low)));
                self.guard.require_none_zero(first, more);
            }
        }
    }

    /// The value modulo a width, which needs no test against wrapping.
    pub fn wrapping(&mut self, value: &Polynomial, bits: u32) -> Value<'ir> {
        let builder = self.guard.builder();
        let wide = builder.integer_type(64);
        let mut sum = wide.integer(0u8);
        for (monomial, coefficient) in value.parts().filter(|(monomial, _)| !monomial.is_empty()) {
            let factors = Vec::from_iter(
                monomial.into_iter().map(|symbol| self.number(&symbol.into()).value),
            );
            let scale = wide.integer(coefficient.unsigned_abs());
            let product = factors
                .into_iter()
                .chain([scale])
                .reduce(|a, b| builder.binary(Binary::Multiply, a, b));
            let operation = if coefficient < 0 { Binary::Subtract } else { Binary::Add };
            sum = builder.binary(operation, sum, product.expect("there is a scale"));
        }
        builder.resize(
            builder.with_number(Binary::Add, sum, value.constant() as u64),
            builder.integer_type(bits),
        )
    }

    /// Builds on the same polynomial less one monomial, so that similar ones share their work.
    fn number(&mut self, value: &Polynomial) -> Number<'ir> {
        if let Some(&known) = self.numbers.get(value) {
            return known;
        }
        let mut parts = Vec::from_iter(value.parts());
        parts.sort_by_key(|(monomial, coefficient)| (monomial.is_empty(), *coefficient < 0));
        let number = match (value.as_constant(), value.as_symbol(), &parts[..]) {
            (Some(constant), ..) => self.guard.constant(constant),
            (_, Some(symbol), _) => self.symbol(symbol),
            (_, _, [(monomial, coefficient)]) => {
                let (rest, last) = match coefficient {
                    1 => (&monomial[1..], monomial[0].into()),
                    _ => (&monomial[..], Polynomial::from(*coefficient)),
                };
                let (rest, last) =
                    (self.number(&Polynomial::from_iter([(rest.into(), 1)])), self.number(&last));
                self.guard.multiply(rest, last)
            }
            (_, _, [rest @ .., (monomial, coefficient)]) => {
                let rest = self.number(&rest.iter().cloned().collect());
                let last =
                    self.number(&Polynomial::from_iter([(monomial.clone(), coefficient.abs())]));
                if *coefficient < 0 {
                    self.guard.subtract(rest, last)
                } else {
                    self.guard.add(rest, last)
                }
            }
            (_, _, []) => unreachable!("zero is a constant"),
        };
        self.numbers.insert(value.clone(), number);
        number
    }

    fn symbol(&mut self, symbol: Symbol) -> Number<'ir> {
        match self.algebra.kind(symbol) {
            &SymbolKind::Fixed(term, sign) => {
                let value = self.value(term);
                self.guard.read(value, sign, self.algebra.symbol_interval(symbol))
            }
            &SymbolKind::Power(term) => {
                let (builder, exponent) = (self.guard.builder(), self.value(term));
                let exponent = builder.resize(builder.freeze(exponent), builder.integer_type(64));
                let is_small =
                    builder.binary(Binary::AtLeast, exponent.ty().integer(MAX_POWER), exponent);
                self.guard.require(is_small);
                let power = builder.binary(Binary::ShiftLeft, exponent.ty().integer(1u8), exponent);
                self.guard.read(power, Sign::Signed, Interval { low: 1, high: 1 << MAX_POWER })
            }
            SymbolKind::Positive(value) => {
                let number = self.number(value);
                self.guard.at_least(number, 0)
            }
            SymbolKind::Quotient(dividend, divisor) => {
                let (dividend, divisor) = (self.number(dividend), self.number(divisor));
                self.guard.divide(dividend, divisor)
            }
            SymbolKind::Remainder(dividend, divisor) => {
                let (dividend, divisor) = (self.number(dividend), self.number(divisor));
                self.guard.remainder(dividend, divisor)
            }
            SymbolKind::Masked(value, mask) => {
                let (value, mask) = (self.wrapping(value, 64), self.number(mask));
                self.guard.mask(value, mask)
            }
            &SymbolKind::Wrapped(ref value, bits) => {
                let value = self.wrapping(value, bits);
                self.guard.read(value, Sign::Signed, Interval::of_type(bits, Sign::Signed))
            }
            _ => unreachable!("the symbol is fixed"),
        }
    }
}
