//! Assumes that a check passes on every trip.

use super::assumption::{Assumption, FastCopy};
use crate::analysis::loops::claims::Claim;
use crate::analysis::loops::runtime_checks::RuntimeCheck;
use crate::analysis::loops::values::Algebra;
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
        let tests = RuntimeCheck::for_all(algebra, &assumed);
        runtime_checks
            .extend(tests.ok_or("its operands have no bounds that are known before the loop")?);
        // Such a test would ask that the check passes whatever the data are.
        for assumption in &assumed.list {
            if !algebra.is_tight(&assumption.value, Side::Least)
                && !algebra.needs_no_test(assumption)
            {
                return Err("its outcome depends on the data");
            }
        }
    }
    Ok(runtime_checks)
}

impl<'ir> Assumption<'ir> for Check<'ir> {
    fn describe(&self, names: &Names<'ir>) -> String {
        format!("the check in {} passes", names.of(self.branch.block().value()))
    }

    fn claims(&self, _: &mut FastCopy<'_, '_, 'ir>) -> Vec<Claim<'ir>> {
        let (branch, value) = (self.branch, self.passes_if);
        vec![Claim::Condition { branch, condition: self.condition(), value, premise: None }]
    }

    fn exploit(&self, _: &FastCopy<'_, '_, 'ir>) {
        self.branch.set_condition(self.condition().ty().integer(self.passes_if));
    }
}
