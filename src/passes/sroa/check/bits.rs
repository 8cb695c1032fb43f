//! Values as rows of bits, and the arithmetic on them.
//!
//! A number has its lowest bit first. Lanes and fields follow each other without padding.

use std::iter::{repeat, repeat_n, zip};

/// Numbers a value. One that the pass keeps has the same number before and after.
pub type Id = u32;

pub const NO_ID: Id = 0;

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Zero,
    One,
    Undef,
    Poison,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Bit {
    pub state: State,
    /// Whether it is part of a pointer that has never been an integer.
    pub has_provenance: bool,
    /// For poison, the value that was made poison on purpose. Else the alloca whose address it is
    /// part of.
    pub source: Id,
}

impl Bit {
    pub const ZERO: Self = Self::plain(State::Zero);
    pub const ONE: Self = Self::plain(State::One);
    pub const UNDEF: Self = Self::plain(State::Undef);
    pub const POISON: Self = Self::plain(State::Poison);

    const fn plain(state: State) -> Self {
        Self { state, has_provenance: false, source: NO_ID }
    }

    pub fn new(is_set: bool) -> Self {
        if is_set { Self::ONE } else { Self::ZERO }
    }

    pub fn is_known(self) -> bool {
        matches!(self.state, State::Zero | State::One)
    }

    pub fn is_poison(self) -> bool {
        self.state == State::Poison
    }

    /// Whether `new` may stand in for it, provenance aside.
    pub fn allows(self, new: Self) -> bool {
        match self.state {
            State::Poison => true,
            State::Undef => !new.is_poison(),
            known => new.state == known,
        }
    }

    /// Whether `new` may access what this may.
    pub fn allows_provenance(self, new: Self) -> bool {
        !self.has_provenance || new.has_provenance && new.source == self.source
    }

    // These two hand on an operand where they can, so that a masked address keeps its source.
    pub fn and(self, other: Self) -> Self {
        if other == Self::ZERO || self == Self::ONE {
            other
        } else if self.state == State::Zero || other.state == State::One {
            self
        } else {
            other
        }
    }

    pub fn or(self, other: Self) -> Self {
        if self.state == State::One || other.state == State::Zero && self != Self::ZERO {
            self
        } else {
            other
        }
    }

    fn xor(self, other: Self) -> Self {
        let is_known = self.is_known() && other.is_known();
        if is_known { Self::new(self.state != other.state) } else { Self::UNDEF }
    }
}

/// Hashes with the finalizer of SplitMix64.
pub fn mix(seed: u64, number: u64) -> u64 {
    let mut hash = seed.rotate_left(23) ^ number.wrapping_add(1).wrapping_mul(0x9e3779b97f4a7c15);
    hash = (hash ^ (hash >> 30)).wrapping_mul(0xbf58476d1ce4e5b9);
    hash = (hash ^ (hash >> 27)).wrapping_mul(0x94d049bb133111eb);
    hash ^ (hash >> 31)
}

pub fn arbitrary(seed: u64, width: usize) -> Vec<Bit> {
    let mut bits = vec![Bit::ZERO; width];
    zip(bits.chunks_mut(64), 0..).for_each(|(word, index)| set_number(word, mix(seed, index)));
    bits
}

/// The lowest 64 bits, if all are known.
pub fn number(bits: &[Bit]) -> Option<u64> {
    let push = |high: u64, bit: &Bit| (high << 1) | u64::from(bit.state == State::One);
    bits.iter().all(|bit| bit.is_known()).then(|| bits.iter().rev().fold(0, push))
}

pub fn signed_number(bits: &[Bit]) -> Option<i64> {
    let spare = 64 - bits.len().min(64);
    Some(((number(bits)? as i64) << spare) >> spare)
}

/// Changes the lowest 64 bits, but not what they point into.
pub fn set_number(bits: &mut [Bit], number: u64) {
    zip(bits, 0..64)
        .for_each(|(bit, index)| bit.state = Bit::new((number >> index) & 1 == 1).state);
}

pub fn find_poison<'a>(bits: impl IntoIterator<Item = &'a Bit>) -> Option<Bit> {
    bits.into_iter().copied().find(|bit| bit.is_poison())
}

/// Memory holds poison bit by bit, but a lane of a value is poison as a whole.
pub fn spread_poison(bits: &mut [Bit], lane: usize) {
    for lane in bits.chunks_mut(lane) {
        if let Some(poison) = find_poison(&*lane) {
            lane.iter_mut().filter(|bit| !bit.is_poison()).for_each(|bit| *bit = poison);
        }
    }
}

pub fn resize(bits: impl IntoIterator<Item = Bit>, width: usize) -> Vec<Bit> {
    bits.into_iter().chain(repeat(Bit::ZERO)).take(width).collect()
}

pub fn shift_left(bits: &[Bit], count: usize) -> Vec<Bit> {
    resize(repeat_n(Bit::ZERO, count).chain(bits.iter().copied()), bits.len())
}

/// Long multiplication, in which an undef bit spoils only the bits that depend on it.
pub fn multiply(left: &[Bit], right: &[Bit]) -> Vec<Bit> {
    let mut product = vec![Bit::ZERO; left.len()];
    for (shift, &factor) in right.iter().enumerate().filter(|(_, bit)| bit.state != State::Zero) {
        let mut carry = Bit::ZERO;
        for (sum, bit) in zip(&mut product[shift..], left) {
            let (old, term) = (*sum, bit.and(factor));
            let is_alone = old.and(term).state == State::Zero && carry.state == State::Zero;
            *sum = if is_alone { old.or(term) } else { old.xor(term).xor(carry) };
            carry = old.and(term).or(carry.and(old.or(term)));
        }
    }
    product
}

/// Hexadecimal, with `u` for undef and `p` for poison.
pub fn spell(bits: &[Bit]) -> String {
    let digit = |bits: &[Bit]| match number(bits) {
        Some(number) => format!("{number:x}"),
        None => if find_poison(bits).is_some() { "p" } else { "u" }.to_owned(),
    };
    format!("0x{}", String::from_iter(bits.chunks(4).rev().map(digit)))
}
