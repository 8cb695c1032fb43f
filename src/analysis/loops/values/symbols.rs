//! The unknowns of a nest's polynomials, and the order in which they become known.

use std::rc::Rc;

use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};

use super::assumptions::Fact;
use super::limits::{Extent, Limit};
use super::terms::{Term, TermId, Terms};
use crate::analysis::loops::nest::{Nest, Phase, ProgramPoint};
use crate::analysis::symbolic::{Interval, Polynomial, Side, Symbol};
use crate::graph::Loop;
use crate::llvm::{Block, Module, Sign};

/// A longer run is cut, which leaves the guard room to multiply.
pub const MAX_RUN_LENGTH: u32 = 1 << 24;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum SymbolKind {
    /// A term that is known before the nest, read with or without sign.
    Fixed(TermId, Sign),
    /// Some number that equals a term modulo its width.
    Variable(TermId),
    /// So many low bits of a term, read with or without sign. Where a flag makes the term poison, this
    /// is what it would be without the wrap, and so may lie outside the type.
    Extended(TermId, u32, Sign),
    /// Multiples of some joins of one block, added up.
    Sum(Polynomial),
    /// How often a loop has taken its back edge since it was entered.
    Trip(Loop),
    /// Two to the power of a fixed term.
    Power(TermId),
    /// The greater of this and zero.
    Positive(Polynomial),
    /// The first, or zero if that is more, over the second, or one if that is more.
    Quotient(Polynomial, Polynomial),
    /// What that division leaves.
    Remainder(Polynomial, Polynomial),
    /// The bits that the first, modulo 2^64, shares with the second, which is not negative.
    Masked(Polynomial, Polynomial),
    /// How many trips a run has. The guard chooses that.
    RunLength,
    /// A distance between addresses, modulo their width and with a sign.
    Wrapped(Polynomial, u32),
}

impl SymbolKind {
    /// The polynomials that it is computed from.
    fn operands(&self) -> Vec<&Polynomial> {
        match self {
            Self::Positive(value) | Self::Wrapped(value, _) => vec![value],
            Self::Quotient(a, b) | Self::Remainder(a, b) | Self::Masked(a, b) => vec![a, b],
            _ => Vec::new(),
        }
    }
}

/// What a clamp or a wrap gives on the trips of a run.
#[derive(Clone, Copy, PartialEq)]
pub enum Usual {
    /// One of its operands: an index that lies within its bounds.
    Operand(usize),
    /// The difference that `llvm.usub.sat` would stop at zero.
    Difference,
    /// Its first value, and a fixed step more on each trip: a remainder between two wraps, or a
    /// `select` that stays with its first choice.
    Steady,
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
    /// The joins whose extents come from their inputs.
    pub(super) followed_joins: FxHashSet<Symbol>,
    /// For each loop with a limit on its trips, the exit that gives it and what that tests.
    pub(super) exits: FxHashMap<Loop, (Block<'ir>, Fact<'ir>)>,
    /// What a run takes some terms to be. Their forms hold only if [`Self::usual_assumptions`] do.
    pub(super) usual: FxHashMap<TermId, Usual>,
    pub(super) steady_values: FxHashMap<TermId, Option<Limit<'ir>>>,
    /// What [`Self::is_tight`] has found, and how many such questions are open.
    pub(super) tightness: FxHashMap<(Symbol, Side), bool>,
    pub(super) open_guesses: u32,
    /// How many extents are being worked out.
    pub(super) depth: u32,
}

impl<'a, 'ir> Algebra<'a, 'ir> {
    pub fn new(nest: &'a Nest<'a, 'ir>, terms: Terms<'ir>) -> Self {
        let (entries, symbols, forms, extents, facts, exits, tightness, open_guesses, depth) =
            Default::default();
        Self {
            nest,
            terms,
            followed_joins: FxHashSet::default(),
            usual: FxHashMap::default(),
            steady_values: FxHashMap::default(),
            entries,
            symbols,
            forms,
            extents,
            facts,
            exits,
            tightness,
            open_guesses,
            depth,
        }
    }

    pub fn kind(&self, symbol: Symbol) -> &SymbolKind {
        &self.entries[symbol].kind
    }

    pub fn symbol(&mut self, kind: SymbolKind) -> Symbol {
        if let Some(&known) = self.symbols.get(&kind) {
            return known;
        }
        let is_ideal = matches!(kind, SymbolKind::Extended(term, bits, sign) if self.may_be_promised(term, bits, sign));
        let of_term = |term: TermId, rank| (self.terms.defined_at(term), 4 * term.index() + rank);
        let not_negative = |value| Interval { low: 0, high: self.interval(value).high.max(0) };
        let after = |value| {
            let last = self.last_symbol(value).map(|symbol| self.entries[symbol].order);
            let (point, rank) = last.unwrap_or((ProgramPoint::OUTSIDE, 0));
            (point, rank + 1)
        };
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
            &SymbolKind::Extended(term, ..) if is_ideal => (of_term(term, 1), Interval::ALL),
            &SymbolKind::Extended(term, bits, sign) => {
                (of_term(term, 1), Interval::of_type(bits, sign))
            }
            &SymbolKind::Trip(id) => {
                let point = self.nest.point(self.nest.header(id), Phase::Trip);
                ((point, 0), Interval { low: 0, ..Interval::ALL })
            }
            SymbolKind::Sum(value) => (after(value), Interval::ALL),
            SymbolKind::Positive(value) | SymbolKind::Quotient(value, _) => {
                (after(value), not_negative(value))
            }
            SymbolKind::Remainder(_, most) | SymbolKind::Masked(_, most) => {
                ((ProgramPoint::OUTSIDE, 0), not_negative(most))
            }
            SymbolKind::RunLength => {
                ((ProgramPoint::OUTSIDE, 0), Interval { low: 1, high: MAX_RUN_LENGTH.into() })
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
        match self.terms[term] {
            Term::Outside(value) if value.is_well_defined() => all.declared_for(value),
            Term::Opaque(instruction) => all.declared_for(instruction.value()),
            _ => all,
        }
    }

    pub fn module(&self) -> Module<'ir> {
        self.nest.dominance.function().module()
    }

    /// The bits of an integer or an address, if polynomials can stand for it.
    pub fn width(&self, term: TermId) -> Option<u32> {
        let ty = self.terms.ty(term);
        ty.integer_width().or_else(|| self.module().index_bits(ty)).filter(|&bits| bits <= 64)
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
    pub fn positive(&mut self, value: Polynomial) -> Polynomial {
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

    /// The terms that a fixed polynomial is computed from.
    pub fn terms_in(&self, value: &Polynomial) -> Vec<TermId> {
        let of_symbol = |symbol| match self.kind(symbol) {
            &SymbolKind::Fixed(term, _) | &SymbolKind::Power(term) => vec![term],
            kind => kind.operands().into_iter().flat_map(|inner| self.terms_in(inner)).collect(),
        };
        value.symbols().flat_map(of_symbol).collect()
    }

    /// Whether the length of the run goes into it.
    fn names_run_length(&self, value: &Polynomial) -> bool {
        value.symbols().map(|symbol| self.kind(symbol)).any(|kind| {
            *kind == SymbolKind::RunLength
                || kind.operands().into_iter().any(|inner| self.names_run_length(inner))
        })
    }

    /// Its factor and the rest, if it is linear in the length of the run.
    pub fn by_run_length(&self, value: &Polynomial) -> Option<(Polynomial, Polynomial)> {
        let (factor, rest) = match self.symbols.get(&SymbolKind::RunLength) {
            Some(&length) => value.split(length)?,
            None => (0.into(), value.clone()),
        };
        (!self.names_run_length(&factor) && !self.names_run_length(&rest)).then_some((factor, rest))
    }

    /// Whether a guard can compute a fixed polynomial, which it cannot from a collector's pointers.
    pub fn is_computable(&self, value: &Polynomial) -> bool {
        let mut types = self.terms_in(value).into_iter().map(|term| self.terms.ty(term));
        types.all(|ty| ty.is_integer() || self.module().is_plain_address(ty))
    }
}
