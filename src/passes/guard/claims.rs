//! Lists what the fast copy of a nest rests on.

use super::expander::{Expander, Values};
use super::nest::is_bulk;
use super::overlap;
use super::plan::Plan;
use super::promotion::Promotion;
use crate::analysis::loops::claims::{Claim, Deferral, MemoryOperand, Separation};
use crate::graph::Loop;
use crate::llvm::{Instruction, Intrinsic};
use crate::transform::guard::Guard;

/// The values are those of the guard.
pub fn of<'ir>(
    plan: &Plan<'_, 'ir>,
    promotion: &Promotion<'ir>,
    values: Values<'ir>,
) -> Vec<Claim<'ir>> {
    let mut claims = Vec::from_iter(promotion.early_loads.iter().copied().map(Claim::SafeToLoad));
    claims.extend(plan.dropped.iter().map(|check| Claim::Condition {
        branch: check.branch,
        condition: check.condition(),
        value: check.passes_if,
        premise: None,
    }));
    claims.extend(separations(plan, promotion, values).into_iter().map(Claim::Apart));
    for (id, location) in plan.locations.iter_enumerated() {
        let promoted = &promotion.all[id];
        let address = promoted.address.expect("it is computed under `check`");
        claims.extend(location.accesses.iter().map(|&access| Claim::Address { access, address }));
        if plan.treatments[id].is_deferred {
            let others = plan.algebra.nest.accesses_of(location.scope);
            let others = others.filter(|other| !location.accesses.contains(&other.instruction));
            claims.push(Claim::Deferred(Deferral {
                entry: promotion.entries[&location.scope].terminator(),
                first: promoted.first,
                address,
                stores: location.stores().collect(),
                readers: others.filter_map(|other| source(other.instruction)).collect(),
                write_backs: promoted.write_backs.clone(),
            }));
        }
    }
    claims.extend(promotion.loaded.iter().map(|&(load, value)| Claim::Holds { load, value }));
    claims
}

/// What an instruction reads, if it is a plain load or a copy.
fn source(instruction: Instruction<'_>) -> Option<MemoryOperand<'_>> {
    let is_copy = is_bulk(instruction) && instruction.intrinsic() == Some(Intrinsic::CopyMemory);
    (is_copy || instruction.effects().is_plain_load())
        .then_some(MemoryOperand { instruction, index: is_copy.into() })
}

/// The distances are computed once the guard has passed, so that they do not make it stricter.
fn separations<'ir>(
    plan: &Plan<'_, 'ir>,
    promotion: &Promotion<'ir>,
    values: Values<'ir>,
) -> Vec<Separation<'ir>> {
    let nest = plan.algebra.nest;
    let mut expander = Expander::new(&plan.algebra, Guard::new(promotion.entries[&nest.root]));
    expander.values = values;
    let bits = 8 * nest.dominance.function().module().pointer_size();
    let mut claim = |scope: Loop, own: &[Instruction<'ir>], planned: &overlap::Separation<'ir>| {
        let distances = planned.distances.each_ref().map(|end| expander.wrapping(end, bits));
        Separation {
            entry: promotion.entries[&scope].terminator(),
            own: own.iter().copied().map(MemoryOperand::of).collect(),
            other: planned.other,
            distances,
            has_distances: expander.guard.has_passed(),
        }
    };
    let mut claims = Vec::new();
    for (location, treatment) in plan.locations.iter().zip(&plan.treatments) {
        let planned = treatment.separations.iter();
        claims
            .extend(planned.map(|(planned, _)| claim(location.scope, &location.accesses, planned)));
    }
    for scope in &plan.scopes {
        claims.extend(scope.others.iter().map(|other| claim(scope.scope, &[scope.store], other)));
    }
    claims
}
