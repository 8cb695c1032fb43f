//! The lattice of ranges.

use std::fmt;

use crate::llvm::{Relation, Sign};

/// The first and the last of some bit patterns, read without sign.
pub(super) type Span = (u128, u128);

const NO_SPAN: Span = (u128::MAX, 0);

/// A set of integers of one width, up to 128 bits: an interval of those whose sign bit is clear,
/// and one of those whose sign bit is set. Neither wraps under either reading, so the set is both a
/// signed and an unsigned interval, and has exact meets and joins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    width: u32,
    halves: [Span; 2],
}

impl Range {
    /// The widest integer that has a range.
    pub const MAX_WIDTH: u32 = 128;

    /// No number: that of a value which is poison, or is never computed.
    pub fn empty(width: u32) -> Self {
        assert!((1..=Self::MAX_WIDTH).contains(&width));
        Self { width, halves: [NO_SPAN; 2] }
    }

    /// Every number.
    pub fn full(width: u32) -> Self {
        Self::from_unsigned(width, 0, u128::MAX)
    }

    pub(super) fn constant(width: u32, bits: u128) -> Self {
        Self::from_arc(width, bits, 0)
    }

    /// The numbers from `first` to `last` that the width can hold.
    pub(super) fn from_unsigned(width: u32, first: u128, last: u128) -> Self {
        let top = 1 << (width - 1);
        let within = |half| overlap((first, last), half);
        Self { width, halves: [within((0, top - 1)), within((top, top | (top - 1)))] }
    }

    /// The numbers from `first` to `last` that the width can hold.
    pub(super) fn from_signed(width: u32, first: i128, last: i128) -> Self {
        let greatest = i128::MAX >> (128 - width);
        let (first, last) = (first.max(!greatest), last.min(greatest));
        if first > last {
            return Self::empty(width);
        }
        Self::from_arc(width, first as u128, last.abs_diff(first))
    }

    /// `first` and the `steps` numbers after it, with wrapping.
    pub(super) fn from_arc(width: u32, first: u128, steps: u128) -> Self {
        let mask = Self::empty(width).mask();
        let (first, last) = (first & mask, first.wrapping_add(steps) & mask);
        if steps >= mask {
            Self::full(width)
        } else if first <= last {
            Self::from_unsigned(width, first, last)
        } else {
            Self::from_unsigned(width, first, mask).join(Self::from_unsigned(width, 0, last))
        }
    }

    /// The number of bits in the type.
    pub fn width(self) -> u32 {
        self.width
    }

    pub(super) fn mask(self) -> u128 {
        u128::MAX >> (128 - self.width)
    }

    /// The signed reading of a bit pattern.
    pub(super) fn with_sign(self, bits: u128) -> i128 {
        (bits as i128) << (128 - self.width) >> (128 - self.width)
    }

    /// Its intervals of bit patterns, in ascending order. There are at most two.
    pub fn spans(self) -> impl DoubleEndedIterator<Item = (u128, u128)> + Clone {
        self.halves.into_iter().filter(|(first, last)| first <= last)
    }

    /// Its least and greatest number without sign.
    pub fn unsigned(self) -> Option<(u128, u128)> {
        Some((self.spans().next()?.0, self.spans().next_back()?.1))
    }

    /// Its least and greatest number with sign.
    pub fn signed(self) -> Option<(i128, i128)> {
        let (least, greatest) = (self.spans().next_back()?.0, self.spans().next()?.1);
        Some((self.with_sign(least), self.with_sign(greatest)))
    }

    /// Whether it holds no number.
    pub fn is_empty(self) -> bool {
        self.halves == [NO_SPAN; 2]
    }

    /// Whether it holds every number.
    pub fn is_full(self) -> bool {
        self == Self::full(self.width())
    }

    /// Whether both readings agree on all that it holds.
    pub fn is_never_negative(self) -> bool {
        self.halves[1] == NO_SPAN
    }

    /// Whether it holds a bit pattern.
    pub fn contains(self, bits: u128) -> bool {
        self.spans().any(|(first, last)| (first..=last).contains(&bits))
    }

    /// The bit pattern, if it holds only one.
    pub fn as_constant(self) -> Option<u128> {
        self.unsigned().filter(|(first, last)| first == last).map(|(first, _)| first)
    }

    /// The fewest bits from which a zero or sign extension restores each of its numbers.
    pub fn needed_bits(self) -> u32 {
        let Some(((least, greatest), (_, top))) = self.signed().zip(self.unsigned()) else {
            return 0;
        };
        let length = |bits: u128| 128 - bits.leading_zeros();
        let signed_length = |number: i128| length((number ^ number >> 127) as u128) + 1;
        length(top).min(signed_length(least).max(signed_length(greatest))).max(1)
    }

    /// The least range that holds both.
    pub fn join(self, other: Self) -> Self {
        self.zip(other, |a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    /// What both hold.
    pub fn meet(self, other: Self) -> Self {
        self.zip(other, overlap)
    }

    fn zip(self, other: Self, combine: impl Fn(Span, Span) -> Span) -> Self {
        debug_assert!(self.width == other.width);
        let halves = [0, 1].map(|half| combine(self.halves[half], other.halves[half]));
        Self { halves, ..self }
    }

    /// Joins the two, and moves each bound that gave way on to the next of the sorted `stops`, or
    /// else to the end of its half.
    pub(super) fn widen(self, other: Self, stops: &[u128]) -> Self {
        let pushed = self.zip(self.join(other), |old, (first, last)| {
            if old == NO_SPAN {
                return (first, last);
            }
            let below = stops[..stops.partition_point(|&stop| stop <= first)].last().unwrap_or(&0);
            let above = stops.get(stops.partition_point(|&stop| stop < last)).unwrap_or(&u128::MAX);
            (if first < old.0 { *below } else { first }, if last > old.1 { *above } else { last })
        });
        pushed.meet(Self::full(self.width))
    }

    /// Leaves out the bit patterns from `first` to `last`, where that shortens an interval.
    pub(super) fn without(self, first: u128, last: u128) -> Self {
        let is_gone = |bits| (first..=last).contains(&bits);
        self.zip(self, |span, _| match (is_gone(span.0), is_gone(span.1)) {
            _ if span == NO_SPAN => span,
            (true, true) => NO_SPAN,
            (true, false) => (last + 1, span.1),
            (false, true) => (span.0, first - 1),
            (false, false) => span,
        })
    }

    /// Its numbers that stand in `relation` to some number of `other`.
    pub(super) fn such_that(self, relation: Relation, other: Self) -> Self {
        let Some((signed, unsigned)) = other.signed().zip(other.unsigned()) else { return other };
        let at_most = |sign| match sign {
            Sign::Signed => (Self::from_signed(self.width, i128::MIN, signed.1), signed.1 as u128),
            Sign::Unsigned => (Self::from_unsigned(self.width, 0, unsigned.1), unsigned.1),
        };
        let at_least = |sign| match sign {
            Sign::Signed => (Self::from_signed(self.width, signed.0, i128::MAX), signed.0 as u128),
            Sign::Unsigned => (Self::from_unsigned(self.width, unsigned.0, u128::MAX), unsigned.0),
        };
        let strictly =
            |(range, end): (Self, u128)| range.without(end & self.mask(), end & self.mask());
        self.meet(match relation {
            Relation::Equal => other,
            Relation::NotEqual => {
                other.as_constant().map_or(self, |number| self.without(number, number))
            }
            Relation::Less(sign) => strictly(at_most(sign)),
            Relation::AtMost(sign) => at_most(sign).0,
            Relation::Greater(sign) => strictly(at_least(sign)),
            Relation::AtLeast(sign) => at_least(sign).0,
        })
    }
}

fn overlap(a: Span, b: Span) -> Span {
    let (first, last) = (a.0.max(b.0), a.1.min(b.1));
    if first <= last { (first, last) } else { NO_SPAN }
}

impl fmt::Display for Range {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.signed().zip(self.unsigned()) {
            None => out.write_str("empty"),
            Some(_) if *self == Self::full(self.width) => out.write_str("full"),
            Some((_, (first, last))) if self.is_never_negative() || self.width == 1 => {
                write!(out, "[{first}, {last}]")
            }
            Some(((least, greatest), (first, last))) => {
                write!(out, "signed [{least}, {greatest}] unsigned [{first}, {last}]")
            }
        }
    }
}
