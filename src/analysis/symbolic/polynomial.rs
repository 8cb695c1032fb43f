//! Polynomials with whole coefficients.

use std::ops::{Add, Neg, Sub};

use smallvec::SmallVec;

use super::interval::{Interval, Side};
use crate::graph::index_type;

/// A product past any of these limits is refused, so that sums cannot overflow.
const MAX_DEGREE: usize = 4;
const MAX_MONOMIALS: usize = 24;
const MAX_COEFFICIENT: u128 = 1 << 80;

index_type! {
    /// An unknown whole number.
    pub struct Symbol
}

/// A product of symbols, in order.
pub type Monomial = SmallVec<[Symbol; 4]>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Polynomial(
    /// In order, and none with a coefficient of zero.
    Vec<(Monomial, i128)>,
);

impl From<i128> for Polynomial {
    fn from(number: i128) -> Self {
        Self(if number == 0 { Vec::new() } else { vec![(Monomial::new(), number)] })
    }
}

impl From<Symbol> for Polynomial {
    fn from(symbol: Symbol) -> Self {
        Self(vec![(Monomial::from_slice(&[symbol]), 1)])
    }
}

impl FromIterator<(Monomial, i128)> for Polynomial {
    fn from_iter<T: IntoIterator<Item = (Monomial, i128)>>(parts: T) -> Self {
        let mut sum = Vec::from_iter(parts);
        sum.sort_by(|a, b| a.0.cmp(&b.0));
        sum.dedup_by(|next, kept| {
            let is_same = next.0 == kept.0;
            kept.1 += if is_same { next.1 } else { 0 };
            is_same
        });
        sum.retain(|part| part.1 != 0);
        Self(sum)
    }
}

impl Add for &Polynomial {
    type Output = Polynomial;

    fn add(self, other: Self) -> Polynomial {
        self.merge(other, 1)
    }
}

impl Neg for &Polynomial {
    type Output = Polynomial;

    fn neg(self) -> Polynomial {
        Polynomial::default().merge(self, -1)
    }
}

impl Sub for &Polynomial {
    type Output = Polynomial;

    fn sub(self, other: Self) -> Polynomial {
        self.merge(other, -1)
    }
}

impl Polynomial {
    pub fn parts(&self) -> impl Iterator<Item = (Monomial, i128)> {
        // `clone` would copy the symbols one by one.
        self.0.iter().map(|(monomial, coefficient)| (Monomial::from_slice(monomial), *coefficient))
    }

    /// Adds a multiple of another. The factor is not zero.
    fn merge(&self, other: &Self, factor: i128) -> Self {
        let mut sum = Vec::with_capacity(self.0.len() + other.0.len());
        let (mut left, mut right) = (self.0.iter().peekable(), other.0.iter().peekable());
        while let Some((least, _)) = left.peek().into_iter().chain(right.peek()).min() {
            let [a, b] = [&mut left, &mut right].map(|parts| {
                parts
                    .next_if(|(monomial, _)| monomial == least)
                    .map_or(0, |&(_, coefficient)| coefficient)
            });
            if a + factor * b != 0 {
                sum.push((Monomial::from_slice(least), a + factor * b));
            }
        }
        Self(sum)
    }

    /// With repeats.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol> {
        self.0.iter().flat_map(|part| &part.0).copied()
    }

    pub fn constant(&self) -> i128 {
        self.0.first().filter(|part| part.0.is_empty()).map_or(0, |part| part.1)
    }

    /// That of the symbol by itself.
    pub fn coefficient(&self, symbol: Symbol) -> i128 {
        self.0.iter().find(|part| part.0[..] == [symbol]).map_or(0, |part| part.1)
    }

    /// By how much it exceeds another, if that is a constant.
    pub fn excess_over(&self, other: &Self) -> Option<i128> {
        let [a, b] = [self, other].map(|value| &value.0[usize::from(value.constant() != 0)..]);
        (a == b).then(|| self.constant() - other.constant())
    }

    pub fn substitute(&self, symbol: Symbol, value: &Self) -> Option<Self> {
        let (factor, rest) = self.split(symbol)?;
        Some(&factor.times(value)? + &rest).filter(Self::is_small)
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.symbols().next().is_none().then(|| self.constant())
    }

    pub fn as_symbol(&self) -> Option<Symbol> {
        self.symbols().next().filter(|&symbol| *self == symbol.into())
    }

    pub fn plus(&self, number: i128) -> Self {
        let constant = self.constant() + number;
        let mut sum = Vec::with_capacity(self.0.len() + 1);
        sum.extend((constant != 0).then(|| (Monomial::new(), constant)));
        sum.extend(self.parts().skip(usize::from(self.constant() != 0)));
        Self(sum)
    }

    pub fn is_small(&self) -> bool {
        let fits = |(monomial, coefficient): &(Monomial, i128)| {
            monomial.len() <= MAX_DEGREE && coefficient.unsigned_abs() <= MAX_COEFFICIENT
        };
        self.0.len() <= MAX_MONOMIALS && self.0.iter().all(fits)
    }

    /// The product with a number that is not zero.
    pub fn scaled(&self, factor: i128) -> Option<Self> {
        let parts = self.parts().map(|(monomial, own)| Some((monomial, own.checked_mul(factor)?)));
        parts.collect::<Option<_>>().map(Self).filter(Self::is_small)
    }

    pub fn times(&self, other: &Self) -> Option<Self> {
        let mut parts = Vec::new();
        for (left, a) in &self.0 {
            for (right, b) in &other.0 {
                let mut monomial = Monomial::from_iter(left.iter().chain(right).copied());
                monomial.sort_unstable();
                let product =
                    a.checked_mul(*b).filter(|result| result.unsigned_abs() <= MAX_COEFFICIENT);
                parts.push((monomial, product?));
            }
        }
        Some(Self::from_iter(parts)).filter(Self::is_small)
    }

    /// Turns a bound on some side into a lower one, and back.
    pub fn towards(&self, side: Side) -> Self {
        if side == Side::Least { self.clone() } else { -self }
    }

    /// One that equals it modulo a width, with the smallest coefficients.
    pub fn wrapped(&self, bits: u32) -> Self {
        let wrap = |coefficient: i128| coefficient << (128 - bits) >> (128 - bits);
        self.parts().map(|(monomial, coefficient)| (monomial, wrap(coefficient))).collect()
    }

    /// The number by which it is a multiple of another.
    pub fn ratio_to(&self, unit: &Self) -> Option<i128> {
        let (Some(own), Some(other)) = (self.0.first(), unit.0.first()) else {
            return self.0.is_empty().then_some(0);
        };
        Some(own.1 / other.1).filter(|&ratio| unit.times(&ratio.into()).as_ref() == Some(self))
    }

    /// The quotient, if every coefficient is a multiple of `divisor`.
    pub fn divided_by(&self, divisor: i128) -> Option<Self> {
        self.parts()
            .map(|(monomial, factor)| (factor % divisor == 0).then(|| (monomial, factor / divisor)))
            .collect()
    }

    /// The factor and the rest in `factor * symbol + rest`, unless the symbol has a higher power.
    pub fn split(&self, symbol: Symbol) -> Option<(Self, Self)> {
        let (with, rest) = self.partition(|other| other == symbol);
        let factor = with.parts().map(|(mut monomial, coefficient)| {
            let degree = monomial.len();
            monomial.retain(|other| *other != symbol);
            (monomial.len() + 1 == degree).then_some((monomial, coefficient))
        });
        Some((factor.collect::<Option<_>>()?, rest))
    }

    /// The monomials that have a chosen symbol, and the others.
    pub fn partition(&self, is_chosen: impl Fn(Symbol) -> bool) -> (Self, Self) {
        let (with, without) = self
            .parts()
            .partition(|(monomial, _)| monomial.iter().any(|&symbol| is_chosen(symbol)));
        (Self(with), Self(without))
    }

    /// What it lies within, if each symbol lies within its own.
    pub fn interval(&self, of: impl Fn(Symbol) -> Interval) -> Interval {
        let product = |&(ref monomial, coefficient): &(Monomial, i128)| {
            monomial.iter().fold(Interval::point(coefficient), |all, &it| all * of(it))
        };
        self.0.iter().map(product).fold(Interval::point(0), Add::add)
    }

    pub fn spell(&self, name: impl Fn(Symbol) -> String) -> String {
        let mut text = String::new();
        let mut parts = Vec::from_iter(self.parts());
        parts.sort_by_key(|(monomial, coefficient)| (monomial.is_empty(), *coefficient < 0));
        for (monomial, coefficient) in parts {
            let number = coefficient.unsigned_abs();
            let number = (number != 1 || monomial.is_empty()).then(|| number.to_string());
            let factors = Vec::from_iter(number.into_iter().chain(monomial.into_iter().map(&name)));
            text += match (text.is_empty(), coefficient < 0) {
                (true, false) => "",
                (true, true) => "-",
                (false, false) => " + ",
                (false, true) => " - ",
            };
            text += &factors.join(" * ");
        }
        if text.is_empty() { "0".into() } else { text }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    fn polynomial() -> impl Strategy<Value = Polynomial> {
        let monomial = vec(0..3usize, 0..3).prop_map(|mut symbols| {
            symbols.sort_unstable();
            symbols.into_iter().map(Symbol::new).collect()
        });
        vec((monomial, -9..9i128), 0..4).prop_map(Polynomial::from_iter)
    }

    proptest! {
        #![proptest_config(crate::graph::random::config())]

        #[test]
        fn operations_agree_with_numbers(a in polynomial(), b in polynomial(), at in vec(-9..9i128, 3)) {
            let value = |polynomial: &Polynomial| polynomial.interval(|symbol| Interval::point(at[symbol.index()])).low;
            prop_assert_eq!(value(&(&a - &b)), value(&a) - value(&b));
            prop_assert_eq!(&a + &b, Polynomial::from_iter(a.parts().chain(b.parts())));
            prop_assert_eq!(a.plus(at[0]), &a + &at[0].into());
            prop_assert_eq!(a.scaled(-3), a.times(&(-3).into()));
            prop_assert_eq!(value(&a.times(&b).unwrap()), value(&a) * value(&b));
            if let Some((factor, rest)) = a.split(Symbol::new(0)) {
                prop_assert!(factor.symbols().chain(rest.symbols()).all(|symbol| symbol != Symbol::new(0)));
                prop_assert_eq!(value(&factor) * at[0] + value(&rest), value(&a));
            }
            prop_assert_eq!((value(&a.wrapped(3)) - value(&a)) % 8, 0);
            prop_assert!(a.wrapped(3).parts().all(|(_, coefficient)| (-4..4).contains(&coefficient)));
            prop_assert!(a.ratio_to(&b).is_none_or(|ratio| value(&a) == ratio * value(&b)));
            prop_assert!(b == 0.into() || b.times(&at[1].into()).unwrap().ratio_to(&b) == Some(at[1]));
            let around = a.interval(|_| Interval { low: -9, high: 9 });
            prop_assert!(around.low <= value(&a) && value(&a) <= around.high);
        }
    }
}
