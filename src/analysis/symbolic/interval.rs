//! Intervals of true integers, which never wrap.

use std::ops::{Add, Mul};

use crate::llvm::{Sign, Value};

/// An end of an interval.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Side {
    Least,
    Most,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Least, Self::Most];

    pub fn opposite(self) -> Self {
        if self == Self::Least { Self::Most } else { Self::Least }
    }
}

/// Some whole numbers. Either end may be infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    const INFINITY: i128 = 1 << 120;
    pub const ALL: Self = Self { low: -Self::INFINITY, high: Self::INFINITY };

    pub fn point(number: i128) -> Self {
        Self { low: number, high: number }
    }

    pub fn of_type(bits: u32, sign: Sign) -> Self {
        let low = if sign == Sign::Signed { -1 << (bits - 1) } else { 0 };
        Self { low, high: low + (1 << bits) - 1 }
    }

    /// The part of this to which attributes or metadata confine a value that is not poison.
    pub fn declared_for(self, value: Value<'_>) -> Self {
        let ranges = value.ty().is_integer().then(|| value.declared_ranges()).into_iter().flatten();
        let mut ranges = ranges.map(|(low, high)| Self { low: low as i128, high: high as i128 });
        ranges.find(|&range| range.low <= range.high && self.contains(range)).unwrap_or(self)
    }

    pub fn contains(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    /// The bits of its largest magnitude.
    pub fn bits(self) -> u32 {
        128 - self.low.unsigned_abs().max(self.high.unsigned_abs()).leading_zeros()
    }

    fn clamped(low: i128, high: i128) -> Self {
        let [low, high] = [low, high].map(|end| end.clamp(Self::ALL.low, Self::ALL.high));
        Self { low, high }
    }
}

impl Add for Interval {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let sum = |a, b, end| if a == end || b == end { end } else { a + b };
        Self::clamped(
            sum(self.low, other.low, Self::ALL.low),
            sum(self.high, other.high, Self::ALL.high),
        )
    }
}

impl Mul for Interval {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let [a, b] = [self.low, self.high]
            .map(|end| [other.low, other.high].map(|by| end.saturating_mul(by)));
        Self::clamped(a[0].min(a[1]).min(b[0]).min(b[1]), a[0].max(a[1]).max(b[0]).max(b[1]))
    }
}
