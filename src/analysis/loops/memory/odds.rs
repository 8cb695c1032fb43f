//! Guesses whether the test of a [`Separation`] would pass. One that mostly fails is only a cost.

use super::overlap::{AccessRange, Separation};
use crate::analysis::loops::values::Algebra;

/// A range that its type alone bounds, and that is longer, is likely to hold whatever it is tested against.
const MAX_LOOSE_BYTES: i128 = 1 << 22;
/// What a number is taken to be, to guess whether a test within one object can pass.
const TYPICAL_NUMBER: i128 = 100;

/// Whether the data decide one of the two addresses, within a range that is too long to be apart.
pub fn is_too_wide<'ir>(
    algebra: &mut Algebra<'_, 'ir>,
    ranges: [&AccessRange<'ir>; 2],
    separation: &Separation<'ir>,
) -> bool {
    let [low, high] = &separation.distances;
    separation.may_overlap && (high - low).constant() > MAX_LOOSE_BYTES && {
        let [own, other] = ranges.map(|range| algebra.form(range.pointer).expect("it has a range"));
        !algebra.is_steady(&(&other - &own))
    }
}

/// Whether the ranges are sure to overlap.
pub fn is_sure_to_fail(algebra: &Algebra<'_, '_>, separation: &Separation<'_>) -> bool {
    let [least, most] = separation.distances.each_ref().map(|end| algebra.interval(end));
    least.high <= 0 && 0 <= most.low
}

/// Whether both run over one array, so that the one is likely to come to an element of the other.
pub fn share_elements<'ir>(
    algebra: &mut Algebra<'_, 'ir>,
    [own, other]: [&AccessRange<'ir>; 2],
    separation: &Separation<'ir>,
) -> bool {
    let [low, high] = &separation.distances;
    let origins = [own, other].map(|range| algebra.terms.origin(algebra.nest, range.pointer));
    let is_field = algebra.terms.parts(own.pointer).0 == origins[0];
    let seems_apart = low.symbols().all(|symbol| !algebra.is_address(symbol))
        && (algebra.guess(low, TYPICAL_NUMBER) > 0 || algebra.guess(high, TYPICAL_NUMBER) < 0);
    separation.may_overlap && origins[0] == origins[1] && !is_field && !seems_apart
}
