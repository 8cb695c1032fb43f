//! Derives the tests that keep the accesses of a loop apart.

use super::streams::AddRec;
use crate::analysis::loops::claims::MemoryOperand;
use crate::analysis::loops::nest::ProgramPoint;
use crate::analysis::loops::runtime_checks::RuntimeCheck;
use crate::analysis::loops::values::{Algebra, Assumptions, SymbolKind, TermId};
use crate::analysis::symbolic::{Polynomial, Side};
use crate::graph::Loop;
use crate::llvm::{Block, Sign};

/// The first and the last byte that an access may touch, in symbols that are known as its loop starts.
#[derive(Clone)]
pub struct AccessRange<'ir> {
    pub operand: MemoryOperand<'ir>,
    pub pointer: TermId,
    first: Polynomial,
    last: Polynomial,
    assumed: Assumptions<'ir>,
}

/// That one access keeps away from another.
#[derive(Clone)]
pub struct Separation<'ir> {
    pub other: MemoryOperand<'ir>,
    /// The least and the most by which its bytes lie above those that it keeps away from.
    pub distances: [Polynomial; 2],
    /// Whether those have to be tested. If not, the run-time checks only make them true.
    pub may_overlap: bool,
    pub runtime_checks: Vec<RuntimeCheck>,
}

impl<'ir> AccessRange<'ir> {
    /// All that an access touches between entering a loop and leaving it.
    pub fn of(
        algebra: &mut Algebra<'_, 'ir>,
        operand: MemoryOperand<'ir>,
        id: Loop,
    ) -> Option<Self> {
        let (access, mut length) = (operand.instruction, Assumptions::default());
        let pointer = algebra.terms.of(operand.pointer());
        let first = algebra.form(pointer)?;
        let bytes = match access.effects().plain_bytes {
            0 => {
                let bytes = algebra.terms.of(access.operand(2));
                algebra.exactly(bytes, Sign::Unsigned, &mut length)?
            }
            bytes => i128::from(bytes).into(),
        };
        let (last, mut assumed) = ((&first + &bytes).plus(-1), Assumptions::default());
        assumed.include(&length, Some(access.block()));
        Self { operand, pointer, first, last, assumed }.on_all_trips(algebra, access.block(), id)
    }

    /// What a stream touches on its first trip: `oldest`, and accesses of so many bytes that lead it
    /// by up to `spread` trips. With `all_trips`, what it touches on any.
    pub fn of_stream(
        algebra: &mut Algebra<'_, 'ir>,
        oldest: &AddRec<'ir>,
        (spread, bytes): (i64, u32),
        all_trips: bool,
    ) -> Option<Self> {
        let (nest, operand) = (algebra.nest, MemoryOperand::of(oldest.access));
        let ahead = oldest.step.times(&i128::from(spread).into())?;
        let above = algebra.positive(ahead.clone());
        let trip =
            if all_trips { algebra.symbol(SymbolKind::Trip(nest.root)).into() } else { 0.into() };
        let address = &oldest.start + &oldest.step.times(&trip)?;
        let range = Self {
            operand,
            pointer: algebra.terms.of(operand.pointer()),
            first: &address + &(&ahead - &above),
            last: (&address + &above).plus(i128::from(bytes) - 1),
            assumed: oldest.assumed.clone(),
        };
        range.on_all_trips(algebra, nest.header(nest.root), nest.root)
    }

    fn on_all_trips(
        mut self,
        algebra: &mut Algebra<'_, 'ir>,
        at: Block<'ir>,
        id: Loop,
    ) -> Option<Self> {
        let place = (at, algebra.nest.start(id));
        self.first = algebra.bound(&self.first, Side::Least, place, &mut self.assumed)?;
        self.last = algebra.bound(&self.last, Side::Most, place, &mut self.assumed)?;
        Some(self)
    }
}

/// What makes two ranges disjoint, each time that their loop is entered. Nothing if no test before
/// the nest can show that.
pub fn separate<'ir>(
    algebra: &mut Algebra<'_, 'ir>,
    own: &AccessRange<'ir>,
    other: &AccessRange<'ir>,
    id: Loop,
) -> Option<Separation<'ir>> {
    (algebra.terms.ty(own.pointer) == algebra.terms.ty(other.pointer)).then_some(())?;
    let (mut assumed, place) =
        (own.assumed.clone(), (algebra.nest.header(id), ProgramPoint::OUTSIDE));
    assumed.include(&other.assumed, None);
    let low = algebra.bound(&(&other.first - &own.last), Side::Least, place, &mut assumed)?;
    let high = algebra.bound(&(&other.last - &own.first), Side::Most, place, &mut assumed)?;
    let has_length = (&high - &low).symbols().all(|symbol| !algebra.is_address(symbol));
    (has_length && algebra.is_computable(&low) && algebra.is_computable(&high)).then_some(())?;
    let mut runtime_checks = RuntimeCheck::for_all(algebra, &assumed)?;

    let (bits, least, most) =
        (algebra.width(own.pointer)?, algebra.interval(&low), algebra.interval(&high));
    let is_above = 0 < least.low && most.high < 1 << bits;
    let is_below = -1 << bits < least.low && most.high < 0;
    if !is_above && !is_below {
        // With one spelling for both directions, more tests can be merged.
        let addresses = low.partition(|symbol| algebra.is_address(symbol)).0;
        let is_backwards = addresses.parts().next().is_some_and(|(_, coefficient)| coefficient < 0);
        let [low, high] = if is_backwards { [-&high, -&low] } else { [low.clone(), high.clone()] };
        runtime_checks.push(RuntimeCheck::Apart { low, high, bits });
    }
    let may_overlap = !is_above && !is_below;
    Some(Separation { other: other.operand, distances: [low, high], may_overlap, runtime_checks })
}
