//! The unknowns of a nest's polynomials, and the order in which they become known.

use std::rc::Rc;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::assumptions::Fact;
use super::limits::{Extent, Side};
use crate::analysis::{Interval, Polynomial, Symbol};
use crate::graph::Loop;
use crate::llvm::{Block, Sign};
use crate::passes::guard::nest::{Nest, Phase, ProgramPoint};
use crate::passes::guard::terms::{Term, TermId, Terms};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum SymbolKind {
    /// A term that is known before the nest, read with or without sign.
    Fixed(TermId, Sign),
    /// Some number that equals a term modulo its width.
    Variable(TermId),
    /// So many low bits of a term, read with or without sign.
    Extended(TermId, u32, Sign),
    /// How often a loop has taken its back edge since it was entered.
    Trip(Loop),
    /// Two to the power of a fixed term.
    Power(TermId),
    /// The greater of this and zero.
    Positive(Polynomial),
    /// The first, or zero if that is more, over the second, or one if that is more.
    Quotient(Polynomial, Polynomial),
    /// A distance between addresses, modulo their width and with a sign.
    Wrapped(Polynomial, u32),
}

pub(super) struct Entry {
    kind: SymbolKind,
    /// A symbol's extent names only those that come before it in this order.
    pub(super) order: (ProgramPoint, usize),
    interval: Interval,
}

pub struct Algebra<'a, 'ir> {
    pub nest: &'a Nest<'a, 'ir>,
    pub terms: Terms<'ir>,
    pub(super) entries: IndexVec<Symbol, Entry>,
    symbols: FxHashMap<SymbolKind, Symbol>,
    pub(super) forms: FxHashMap<TermId, Polynomial>,
    pub(super) extents: FxHashMap<Symbol, Rc<Extent<'ir>>>,
    pub(super) facts: FxHashMap<Block<'ir>, Rc<Vec<Fact<'ir>>>>,
    /// How many extents are being worked out.
    pub(super) depth: u32,
}

impl<'a, 'ir> Algebra<'a, 'ir> {
    pub fn new(nest: &'a Nest<'a, 'ir>, terms: Terms<'ir>) -> Self {
        let (entries, symbols, forms, extents, facts, depth) = Default::default();
        Self { nest, terms, entries, symbols, forms, extents, facts, depth }
    }

    pub fn kind(&self, symbol: Symbol) -> &SymbolKind {
        &self.entries[symbol].kind
    }

    pub fn symbol(&mut self, kind: SymbolKind) -> Symbol {
        if let Some(&known) = self.symbols.get(&kind) {
            return known;
        }
        let of_term = |term: TermId, rank| (self.terms.defined_at(term), 4 * term.index() + rank);
        let not_negative = |value| Interval { low: 0, high: self.interval(value).high.max(0) };
        let (order, interval) = match &kind {
            &SymbolKind::Fixed(term, sign) => {
                (of_term(term, 0), self.declared_interval(term, sign))
            }
            // A shift by more is poison.
            &SymbolKind::Power(term) => {
                let bits = self.width(term).expect("it is a number");
                (of_term(term, 0), Interval { low: 1, high: 1 << (bits - 1) })
            }
            &SymbolKind::Variable(term) => (of_term(term, 0), Interval::ALL),
            &SymbolKind::Extended(term, bits, sign) => {
                (of_term(term, 1), Interval::of_type(bits, sign))
            }
            &SymbolKind::Trip(id) => {
                let point = self.nest.point(self.nest.header(id), Phase::Trip);
                ((point, 0), Interval { low: 0, ..Interval::ALL })
            }
            SymbolKind::Positive(value) | SymbolKind::Quotient(value, _) => {
                let last = self.last_symbol(value).map(|symbol| self.entries[symbol].order);
                let (point, rank) = last.unwrap_or((ProgramPoint::OUTSIDE, 0));
                ((point, rank + 1), not_negative(value))
            }
            &SymbolKind::Wrapped(_, bits) => {
                ((ProgramPoint::OUTSIDE, 0), Interval::of_type(bits, Sign::Signed))
            }
        };
        let symbol = self.entries.push(Entry { kind: kind.clone(), order, interval });
        self.symbols.insert(kind, symbol);
        symbol
    }

    /// What its type allows, and what the IR says. A frozen poison keeps to no such promise.
    pub(super) fn declared_interval(&self, term: TermId, sign: Sign) -> Interval {
        let all = Interval::of_type(self.width(term).expect("it is a number"), sign);
        let value = match self.terms[term] {
            Term::Outside(value) if value.is_well_defined() => value,
            Term::Opaque(instruction) => instruction.value(),
            _ => return all,
        };
        let ranges = value.ty().is_integer().then(|| value.declared_ranges()).into_iter().flatten();
        let mut ranges =
            ranges.map(|(low, high)| Interval { low: low as i128, high: high as i128 });
        ranges
            .find(|interval| interval.low <= interval.high && all.contains(*interval))
            .unwrap_or(all)
    }

    /// The bits of an integer or an address, if polynomials can stand for it.
    pub fn width(&self, term: TermId) -> Option<u32> {
        let ty = self.terms.ty(term);
        let is_address = ty.is_pointer() && !ty.is_in_other_address_space();
        let of_address = || 8 * self.nest.dominance.function().module().pointer_size();
        ty.integer_width().or(is_address.then(of_address)).filter(|&bits| bits <= 64)
    }

    pub fn interval(&self, value: &Polynomial) -> Interval {
        value.interval(|symbol| self.entries[symbol].interval)
    }

    pub fn symbol_interval(&self, symbol: Symbol) -> Interval {
        self.entries[symbol].interval
    }

    pub(super) fn defined_at(&self, symbol: Symbol) -> ProgramPoint {
        self.entries[symbol].order.0
    }

    pub(super) fn last_symbol(&self, value: &Polynomial) -> Option<Symbol> {
        value.symbols().max_by_key(|&symbol| self.entries[symbol].order)
    }

    pub fn is_known_by(&self, value: &Polynomial, point: ProgramPoint) -> bool {
        value.symbols().all(|symbol| self.defined_at(symbol) <= point)
    }

    pub fn is_fixed(&self, value: &Polynomial) -> bool {
        self.is_known_by(value, ProgramPoint::OUTSIDE)
    }

    pub fn is_address(&self, symbol: Symbol) -> bool {
        matches!(*self.kind(symbol), SymbolKind::Fixed(term, _) if self.terms.ty(term).is_pointer())
    }

    /// The greater of a fixed polynomial and zero.
    pub(super) fn positive(&mut self, value: Polynomial) -> Polynomial {
        match self.interval(&value) {
            Interval { low: 0.., .. } => value,
            Interval { high: ..=0, .. } => 0.into(),
            _ => self.symbol(SymbolKind::Positive(value)).into(),
        }
    }

    /// The lesser or the greater of two polynomials that differ by a fixed one.
    pub(super) fn extreme(&mut self, side: Side, a: &Polynomial, b: &Polynomial) -> Polynomial {
        match side {
            Side::Least => a - &self.positive(a - b),
            Side::Most => a + &self.positive(b - a),
        }
    }

    /// The quotient, rounded down, if the dividend is not negative and the divisor is positive.
    pub(super) fn quotient(&mut self, dividend: Polynomial, divisor: Polynomial) -> Polynomial {
        if let Some(divisor @ 1..) = divisor.as_constant() {
            let constant = dividend.constant();
            if let Some(exact) = dividend.plus(-constant).divided_by(divisor) {
                return exact.plus(constant.div_euclid(divisor));
            }
        }
        self.symbol(SymbolKind::Quotient(dividend, divisor)).into()
    }

    /// What a fixed polynomial comes to if every term in it is one number.
    pub fn guess(&self, value: &Polynomial, number: i128) -> i128 {
        let of_symbol = |symbol| match self.kind(symbol) {
            SymbolKind::Positive(it) => self.guess(it, number).max(0),
            SymbolKind::Quotient(a, b) => {
                self.guess(a, number).max(0) / self.guess(b, number).max(1)
            }
            _ => number,
        };
        value.interval(|symbol| Interval::point(of_symbol(symbol))).low
    }

    /// The terms that a fixed polynomial is computed from.
    pub fn terms_in(&self, value: &Polynomial) -> Vec<TermId> {
        let of_symbol = |symbol| match self.kind(symbol) {
            &SymbolKind::Fixed(term, _) | &SymbolKind::Power(term) => vec![term],
            SymbolKind::Positive(it) | SymbolKind::Wrapped(it, _) => self.terms_in(it),
            SymbolKind::Quotient(a, b) => [self.terms_in(a), self.terms_in(b)].concat(),
            _ => unreachable!("the polynomial is fixed"),
        };
        value.symbols().flat_map(of_symbol).collect()
    }
}
