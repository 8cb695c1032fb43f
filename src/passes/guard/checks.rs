//! Derives the tests under which a check passes on every trip.

use super::algebra::Algebra;
use super::nest::ProgramPoint;
use super::runtime_checks::RuntimeCheck;
use crate::analysis::Check;

pub fn runtime_checks<'ir>(
    algebra: &mut Algebra<'_, 'ir>,
    check: Check<'ir>,
) -> Result<Vec<RuntimeCheck>, &'static str> {
    let condition = algebra.terms.of(check.condition());
    let mut runtime_checks = Vec::new();
    for (part, value) in algebra.conjuncts(condition, check.passes_if) {
        if algebra.terms.defined_at(part) == ProgramPoint::OUTSIDE {
            runtime_checks.push(RuntimeCheck::Holds(part, value));
            continue;
        }
        let assumed = algebra.assumptions_for(part, value, check.branch.block());
        let assumed = assumed.ok_or("its condition does not move steadily with the trips")?;
        match algebra.settle(&assumed) {
            Some((tests, false)) => {
                runtime_checks.extend(tests.into_iter().map(RuntimeCheck::NotNegative))
            }
            Some((_, true)) => return Err("its outcome depends on the data"),
            None => return Err("its operands have no bounds that are known before the loop"),
        }
    }
    Ok(runtime_checks)
}
