//! Addresses that move by a fixed step on each trip.

use std::ops::RangeInclusive;

use crate::analysis::loops::values::{Algebra, Assumptions, SymbolKind};
use crate::analysis::symbolic::Polynomial;
use crate::graph::Loop;
use crate::llvm::Instruction;

/// A plain load or store. Whenever it runs, its address is `start + trip * step`, modulo `bits`.
#[derive(Clone)]
pub struct AddRec<'ir> {
    pub access: Instruction<'ir>,
    pub start: Polynomial,
    pub step: Polynomial,
    pub bits: u32,
    pub bytes: u32,
    /// That no index wraps, where no flag says so.
    pub assumed: Assumptions<'ir>,
}

impl<'ir> AddRec<'ir> {
    pub fn of(algebra: &mut Algebra<'_, 'ir>, access: Instruction<'ir>, id: Loop) -> Option<Self> {
        let bytes = Some(access.effects().plain_bytes).filter(|&bytes| bytes > 0)?;
        let (pointer, mut assumed) = (algebra.terms.of(access.address()?), Assumptions::default());
        let (address, bits) = (algebra.form(pointer)?, algebra.width(pointer)?);
        let address = algebra.expand(address, access.block(), &mut assumed);
        let (step, start) = address.split(algebra.symbol(SymbolKind::Trip(id)))?;
        let is_known = |part| algebra.is_known_by(part, algebra.nest.start(id));
        (is_known(&start) && is_known(&step)).then_some(())?;
        let [start, step] = [start, step].map(|part| algebra.unfold(part, bits));
        Some(Self { access, start, step, bits, bytes, assumed })
    }

    pub fn is_fixed(&self) -> bool {
        self.step == 0.into()
    }

    /// How many bytes it lies above another on each trip, if both take the same steps.
    pub fn gap_to(&self, other: &Self) -> Option<Polynomial> {
        let [own, theirs] =
            [self, other].map(|stream| stream.access.address().map(|pointer| pointer.ty()));
        (own == theirs && self.step == other.step)
            .then(|| (&self.start - &other.start).wrapped(self.bits))
    }

    /// By how many trips it is ahead of another, if both go over the same addresses.
    pub fn lead_over(&self, other: &Self) -> Option<i64> {
        i32::try_from(self.gap_to(other)?.ratio_to(&self.step)?).ok().map(i64::from)
    }

    /// Whether it touches a byte that another touches so many trips later, if constants decide that.
    pub fn meets(&self, later: &Self, mut ages: RangeInclusive<i64>) -> Option<bool> {
        let (gap, step) = (self.gap_to(later)?.as_constant()?, self.step.as_constant()?);
        let last = i128::from(self.bytes) - 1;
        // How far its last byte lies above the other's first.
        let reach = |age: i64| (gap + last - i128::from(age) * step).rem_euclid(1 << self.bits);
        Some(ages.any(|age| reach(age) < last + i128::from(later.bytes)))
    }
}
