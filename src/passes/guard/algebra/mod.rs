//! Bounds the integers and addresses of a nest by numbers that are known before it.
//!
//! [`forms`] writes a term as a polynomial that equals it modulo its width. [`extents`] bounds each
//! symbol by earlier ones, and [`bounds`] puts those in until only fixed symbols are left.
//! Polynomials are over the true integers, and no `nsw` or `inbounds` is believed: wherever a wrap
//! would matter there is a [`Claim`], and what is left of the claims is tested at run time.
//!
//! A claim may rest on bounds that rest on it. That is an induction over the trips.

mod bounds;
mod conditions;
mod extents;
mod forms;
mod trips;

use std::rc::Rc;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

pub(crate) use crate::analysis::{Polynomial, Symbol};
pub use bounds::Side;

use super::nest::{Moment, Nest, Phase};
use super::terms::{Term, TermId, Terms};
use crate::analysis::Interval;
use crate::graph::Loop;
use crate::llvm::{Block, Sign};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Meaning {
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

struct Entry {
    meaning: Meaning,
    /// A symbol's extent names only those that come before it in this order.
    order: (Moment, usize),
    interval: Interval,
}

/// That a polynomial is not negative whenever a block runs.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Claim<'ir> {
    pub value: Polynomial,
    /// Without one, it is the block for which the bound is wanted.
    pub at: Option<Block<'ir>>,
}

/// What a bound rests on.
#[derive(Clone, Default)]
pub struct Basis<'ir> {
    pub claims: Vec<Claim<'ir>>,
    /// Whether the data decide how near to the bound the value comes.
    pub is_loose: bool,
}

impl<'ir> Basis<'ir> {
    pub fn claim(&mut self, value: Polynomial, at: Option<Block<'ir>>) {
        self.claims.push(Claim { value, at });
    }

    /// Claims that have no place yet get this one.
    pub fn include(&mut self, other: &Self, at: Option<Block<'ir>>) {
        self.is_loose |= other.is_loose;
        for claim in &other.claims {
            let claim = Claim { value: claim.value.clone(), at: claim.at.or(at) };
            if !self.claims.contains(&claim) {
                self.claims.push(claim);
            }
        }
    }
}

pub struct Algebra<'n, 'a, 'ir> {
    pub nest: &'n Nest<'a, 'ir>,
    pub terms: Terms<'ir>,
    entries: IndexVec<Symbol, Entry>,
    symbols: FxHashMap<Meaning, Symbol>,
    forms: FxHashMap<TermId, Polynomial>,
    extents: FxHashMap<Symbol, Rc<extents::Extent<'ir>>>,
    facts: FxHashMap<Block<'ir>, Rc<Vec<conditions::Fact<'ir>>>>,
    /// How many extents are being worked out.
    depth: u32,
}

impl<'n, 'a, 'ir> Algebra<'n, 'a, 'ir> {
    pub fn new(nest: &'n Nest<'a, 'ir>, terms: Terms<'ir>) -> Self {
        let (entries, symbols, forms, extents, facts, depth) = Default::default();
        Self { nest, terms, entries, symbols, forms, extents, facts, depth }
    }

    pub fn meaning(&self, symbol: Symbol) -> &Meaning {
        &self.entries[symbol].meaning
    }

    pub fn symbol(&mut self, meaning: Meaning) -> Symbol {
        if let Some(&known) = self.symbols.get(&meaning) {
            return known;
        }
        let of_term = |term: TermId, rank| (self.terms.birth(term), 4 * term.index() + rank);
        let not_negative = |value| Interval { low: 0, high: self.interval(value).high.max(0) };
        let (order, interval) = match &meaning {
            &Meaning::Fixed(term, sign) => (of_term(term, 0), self.declared_interval(term, sign)),
            // A shift by more is poison.
            &Meaning::Power(term) => {
                let bits = self.width(term).expect("it is a number");
                (of_term(term, 0), Interval { low: 1, high: 1 << (bits - 1) })
            }
            &Meaning::Variable(term) => (of_term(term, 0), Interval::ALL),
            &Meaning::Extended(term, bits, sign) => {
                (of_term(term, 1), Interval::of_type(bits, sign))
            }
            &Meaning::Trip(id) => {
                let moment = self.nest.moment(self.nest.header(id), Phase::Trip);
                ((moment, 0), Interval { low: 0, ..Interval::ALL })
            }
            Meaning::Positive(value) | Meaning::Quotient(value, _) => {
                let last = self.last_symbol(value).map(|it| self.entries[it].order);
                let (moment, rank) = last.unwrap_or((Moment::OUTSIDE, 0));
                ((moment, rank + 1), not_negative(value))
            }
            &Meaning::Wrapped(_, bits) => {
                ((Moment::OUTSIDE, 0), Interval::of_type(bits, Sign::Signed))
            }
        };
        let symbol = self.entries.push(Entry { meaning: meaning.clone(), order, interval });
        self.symbols.insert(meaning, symbol);
        symbol
    }

    /// What its type allows, and what the IR says. A frozen poison keeps to no such promise.
    fn declared_interval(&self, term: TermId, sign: Sign) -> Interval {
        let all = Interval::of_type(self.width(term).expect("it is a number"), sign);
        let value = match self.terms[term] {
            Term::Outside(value) if value.is_well_defined() => value,
            Term::Opaque(instruction) => instruction.value(),
            _ => return all,
        };
        let ranges = value.ty().is_integer().then(|| value.declared_ranges()).into_iter().flatten();
        let mut ranges =
            ranges.map(|(low, high)| Interval { low: low as i128, high: high as i128 });
        ranges.find(|it| it.low <= it.high && all.contains(*it)).unwrap_or(all)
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

    fn birth(&self, symbol: Symbol) -> Moment {
        self.entries[symbol].order.0
    }

    fn last_symbol(&self, value: &Polynomial) -> Option<Symbol> {
        value.symbols().max_by_key(|&it| self.entries[it].order)
    }

    pub fn is_known_by(&self, value: &Polynomial, moment: Moment) -> bool {
        value.symbols().all(|it| self.birth(it) <= moment)
    }

    pub fn is_fixed(&self, value: &Polynomial) -> bool {
        self.is_known_by(value, Moment::OUTSIDE)
    }

    pub fn is_address(&self, symbol: Symbol) -> bool {
        matches!(*self.meaning(symbol), Meaning::Fixed(term, _) if self.terms.ty(term).is_pointer())
    }

    /// The greater of a fixed polynomial and zero.
    fn positive(&mut self, value: Polynomial) -> Polynomial {
        match self.interval(&value) {
            Interval { low: 0.., .. } => value,
            Interval { high: ..=0, .. } => 0.into(),
            _ => self.symbol(Meaning::Positive(value)).into(),
        }
    }

    /// The lesser or the greater of two polynomials that differ by a fixed one.
    fn extreme(&mut self, side: Side, a: &Polynomial, b: &Polynomial) -> Polynomial {
        match side {
            Side::Least => a - &self.positive(a - b),
            Side::Most => a + &self.positive(b - a),
        }
    }

    /// The quotient, rounded down, if the dividend is not negative and the divisor is positive.
    fn quotient(&mut self, dividend: Polynomial, divisor: Polynomial) -> Polynomial {
        if let Some(divisor @ 1..) = divisor.as_constant() {
            let constant = dividend.constant();
            if let Some(exact) = dividend.plus(-constant).divided_by(divisor) {
                return exact.plus(constant.div_euclid(divisor));
            }
        }
        self.symbol(Meaning::Quotient(dividend, divisor)).into()
    }

    /// What a fixed polynomial comes to if every term in it is one number.
    pub fn guess(&self, value: &Polynomial, number: i128) -> i128 {
        let of_symbol = |symbol| match self.meaning(symbol) {
            Meaning::Positive(it) => self.guess(it, number).max(0),
            Meaning::Quotient(a, b) => self.guess(a, number).max(0) / self.guess(b, number).max(1),
            _ => number,
        };
        value.interval(|symbol| Interval::point(of_symbol(symbol))).low
    }

    /// The terms that a fixed polynomial is computed from.
    pub fn terms_in(&self, value: &Polynomial) -> Vec<TermId> {
        let of_symbol = |symbol| match self.meaning(symbol) {
            &Meaning::Fixed(term, _) | &Meaning::Power(term) => vec![term],
            Meaning::Positive(it) | Meaning::Wrapped(it, _) => self.terms_in(it),
            Meaning::Quotient(a, b) => [self.terms_in(a), self.terms_in(b)].concat(),
            _ => unreachable!("the polynomial is fixed"),
        };
        value.symbols().flat_map(of_symbol).collect()
    }
}
