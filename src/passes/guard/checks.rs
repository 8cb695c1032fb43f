//! Assumes that a check passes on every trip. For a run, the branch to a slow path or an exit is one too.

use std::convert::identity;

use super::assumption::{Assumption, FastCopy};
use crate::analysis::loops::claims::Claim;
use crate::analysis::loops::runtime_checks::RuntimeCheck;
use crate::analysis::loops::values::{Algebra, Assumptions};
use crate::analysis::symbolic::Side;
use crate::analysis::{Check, Condition};
use crate::llvm::Names;

pub fn runtime_checks<'ir>(
    algebra: &mut Algebra<'_, 'ir>,
    check: Check<'ir>,
) -> Result<Vec<RuntimeCheck>, &'static str> {
    let mut runtime_checks = Vec::new();
    for part in algebra.conjuncts(Condition { value: check.condition(), is_true: check.passes_if })
    {
        if algebra.terms.is_fixed(part.value) {
            runtime_checks.push(RuntimeCheck::Holds(part));
            continue;
        }
        let assumed = algebra.assumptions_for(part, check.branch.block());
        let assumed = assumed.ok_or("its condition does not move steadily with the trips")?;
        runtime_checks.extend(tests_for(algebra, &assumed)?);
    }
    Ok(runtime_checks)
}

/// Fails also where the tests would ask that something holds whatever the data are.
pub fn tests_for<'ir>(
    algebra: &mut Algebra<'_, 'ir>,
    assumed: &Assumptions<'ir>,
) -> Result<Vec<RuntimeCheck>, &'static str> {
    let tests = RuntimeCheck::for_all(algebra, assumed);
    let tests = tests.ok_or("its operands have no bounds that are known before the loop")?;
    let mut is_likely = assumed.list.iter().map(|assumption| {
        algebra.is_tight(&assumption.value, Side::Least)
            || algebra.needs_no_test(assumption)
            || algebra.nest.is_run() && algebra.has_little_slack(&assumption.value)
    });
    if is_likely.all(identity) { Ok(tests) } else { Err("its outcome depends on the data") }
}

/// Whether its tests fail only if it does.
pub fn is_tight<'ir>(algebra: &mut Algebra<'_, 'ir>, check: Check<'ir>) -> bool {
    let parts = algebra.conjuncts(Condition { value: check.condition(), is_true: check.passes_if });
    parts.into_iter().all(|part| {
        let assumed = algebra.assumptions_for(part, check.branch.block()).unwrap_or_default();
        assumed.list.iter().all(|assumption| algebra.is_tight(&assumption.value, Side::Least))
    })
}

impl<'ir> Assumption<'ir> for Check<'ir> {
    fn describe(&self, names: &Names<'ir>) -> String {
        format!("the check in {} passes", names.of(self.branch.block().value()))
    }

    fn claims(&self, _: &mut FastCopy<'_, '_, 'ir>) -> Vec<Claim<'ir>> {
        let (branch, value) = (self.branch, self.passes_if);
        vec![Claim::Condition { branch, condition: self.condition(), value, premise: None }]
    }

    fn exploit(&self, _: &mut FastCopy<'_, '_, 'ir>) {
        self.branch.set_condition(self.condition().ty().integer(self.passes_if));
    }
}
