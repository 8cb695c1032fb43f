//! What a bound rests on, and what a branch shows.

use crate::analysis::symbolic::{Interval, Polynomial};
use crate::llvm::Block;

/// That a polynomial is not negative whenever a block runs.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Inequality<'ir> {
    pub value: Polynomial,
    /// Without one, it is the block for which the bound is wanted.
    pub at: Option<Block<'ir>>,
}

/// What a bound rests on.
#[derive(Clone, Default)]
pub struct Assumptions<'ir> {
    pub list: Vec<Inequality<'ir>>,
}

impl<'ir> Assumptions<'ir> {
    pub fn assume(&mut self, value: Polynomial, at: Option<Block<'ir>>) {
        self.list.push(Inequality { value, at });
    }

    pub fn assume_within(&mut self, value: &Polynomial, range: Interval) {
        self.assume(value.plus(-range.low), None);
        self.assume((-value).plus(range.high), None);
    }

    /// Assumptions that have no place yet get this one.
    pub fn include(&mut self, other: &Self, at: Option<Block<'ir>>) {
        for assumption in &other.list {
            let assumption =
                Inequality { value: assumption.value.clone(), at: assumption.at.or(at) };
            if !self.list.contains(&assumption) {
                self.list.push(assumption);
            }
        }
    }
}

#[derive(Clone)]
pub enum Statement {
    NotNegative(Polynomial),
    /// Not zero modulo so many bits.
    NotZero(Polynomial, u32),
}

/// What a branch in the nest shows.
#[derive(Clone)]
pub struct Fact<'ir> {
    pub statement: Statement,
    pub assumed: Assumptions<'ir>,
    pub is_from_check: bool,
}
