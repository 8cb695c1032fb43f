//! Derives the tests under which a check passes on every trip.

use super::algebra::Algebra;
use super::demands::Demand;
use super::nest::Moment;
use crate::analysis::Check;

pub fn demands<'ir>(
    algebra: &mut Algebra<'_, '_, 'ir>,
    check: Check<'ir>,
) -> Result<Vec<Demand>, &'static str> {
    let condition = algebra.terms.of(check.condition());
    let mut demands = Vec::new();
    for (part, value) in algebra.conjuncts(condition, check.passes_if) {
        if algebra.terms.birth(part) == Moment::OUTSIDE {
            demands.push(Demand::Holds(part, value));
            continue;
        }
        let basis = algebra.claims_for(part, value, check.branch.block());
        let basis = basis.ok_or("its condition does not move steadily with the trips")?;
        match algebra.settle(&basis) {
            Some((tests, false)) => demands.extend(tests.into_iter().map(Demand::NotNegative)),
            Some((_, true)) => return Err("its outcome depends on the data"),
            None => return Err("its operands have no bounds that are known before the loop"),
        }
    }
    Ok(demands)
}
