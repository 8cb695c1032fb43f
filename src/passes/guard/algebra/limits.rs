//! Lower and upper bounds, each with what it rests on.

use super::assumptions::Assumptions;
use crate::analysis::{Interval, Polynomial};

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Least,
    Most,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Least, Self::Most];

    /// Turns a bound on this side into a lower one, and back.
    pub(super) fn signed(self, value: &Polynomial) -> Polynomial {
        if self == Self::Least { value.clone() } else { -value }
    }

    pub(super) fn opposite(self) -> Self {
        if self == Self::Least { Self::Most } else { Self::Least }
    }
}

#[derive(Clone)]
pub struct Limit<'ir> {
    pub value: Polynomial,
    pub assumed: Assumptions<'ir>,
}

impl From<Polynomial> for Limit<'_> {
    fn from(value: Polynomial) -> Self {
        Self { value, assumed: Assumptions::default() }
    }
}

#[derive(Default)]
pub struct Extent<'ir>(pub [Option<Limit<'ir>>; 2]);

impl<'ir> Extent<'ir> {
    pub fn between(least: Polynomial, most: Polynomial, assumed: Assumptions<'ir>) -> Self {
        Self([least, most].map(|value| Some(Limit { value, assumed: assumed.clone() })))
    }

    pub fn loose(interval: Interval) -> Self {
        Self::between(
            interval.low.into(),
            interval.high.into(),
            Assumptions { list: Vec::new(), is_loose: true },
        )
    }

    pub fn side(&self, side: Side) -> Option<&Limit<'ir>> {
        self.0[side as usize].as_ref()
    }

    pub fn exact(&self) -> Option<(&Limit<'ir>, &Limit<'ir>)> {
        self.side(Side::Least).zip(self.side(Side::Most)).filter(|(a, b)| a.value == b.value)
    }
}
