//! Lower and upper bounds, each with what it rests on.

use super::assumptions::Assumptions;
use crate::analysis::symbolic::{Interval, Polynomial, Side};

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

    pub fn within(interval: Interval) -> Self {
        Self([interval.low, interval.high].map(|end| Some(Polynomial::from(end).into())))
    }

    pub fn side(&self, side: Side) -> Option<&Limit<'ir>> {
        self.0[side as usize].as_ref()
    }

    pub fn exact(&self) -> Option<(&Limit<'ir>, &Limit<'ir>)> {
        self.side(Side::Least).zip(self.side(Side::Most)).filter(|(a, b)| a.value == b.value)
    }
}
