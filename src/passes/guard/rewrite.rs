//! Builds the guard, copies the nest for the case that it fails, and makes the nest itself fast.

use rustc_hash::{FxHashMap, FxHashSet};

use super::claims;
use super::expander::{Expander, Values};
use super::nest::RemovableFreeze;
use super::options::Options;
use super::plan::{Plan, Step};
use super::promotion::{Loader, Promotion, split};
use super::terms::Term;
use crate::analysis::Dominance;
use crate::llvm::{Block, Builder, Callee};
use crate::transform::checker;
use crate::transform::guard::Guard;

/// What `trace` calls, with the function, the number of the guard in it, and whether that passed.
const TRACER: &str = "ssa_guard_trace";

/// Nests that this one dominates must have been rewritten, and no others. `number` names its guard.
pub fn apply<'ir>(
    plan: &mut Plan<'_, 'ir>,
    number: usize,
    options: &Options,
) -> Result<(), String> {
    let mut loader = Loader::new(plan);
    let (plan, nest) = (&*plan, plan.algebra.nest);
    let (guard, mut values) = build_guard(plan, &mut loader, options);
    let latches = Vec::from_iter(nest.all_loops().map(|id| nest.latch(id)));
    let [fast, slow] = guard.version(&nest.blocks, &latches);
    if options.trace {
        trace([slow, fast], number)?;
    }
    let promotion = Promotion::new(plan, loader, &mut values, fast, options.check);
    remove_freezes(plan);
    if options.check {
        let claims = claims::of(plan, &promotion, values);
        checker::assert_all(nest.host, latches[0].terminator(), &claims);
    } else {
        open_scopes(plan, &promotion);
        for check in &plan.dropped {
            check.branch.set_condition(check.condition().ty().integer(check.passes_if));
        }
        promotion.remove_accesses(plan);
    }
    Ok(())
}

fn build_guard<'ir>(
    plan: &Plan<'_, 'ir>,
    loader: &mut Loader<'ir>,
    options: &Options,
) -> (Guard<'ir>, Values<'ir>) {
    let (header, function) = (plan.algebra.nest.blocks[0], plan.algebra.nest.dominance.function());
    let dominance = Dominance::new(function);
    let entry = dominance.edges_into(header).find(|it| !dominance.block_dominates(it.to, it.from));
    let mut expander =
        Expander::new(&plan.algebra, Guard::new(split(&dominance, &Vec::from_iter(entry))[0]));
    freeze_arguments(plan, &mut expander);
    for &step in &plan.steps {
        match step {
            Step::Test(id) => expander.require(&plan.runtime_checks[id]),
            Step::Stage => expander.guard.next_stage(),
            Step::Load(id) => loader.load(plan, id, &mut expander.values, expander.guard.builder()),
        }
    }
    expander.guard.require(function.integer_type(1).integer(!options.fail));
    (expander.guard, expander.values)
}

/// What goes into a removed `freeze` must not be poison, and must be the same for the guard as for the nest.
fn freeze_arguments<'ir>(plan: &Plan<'_, 'ir>, expander: &mut Expander<'_, '_, 'ir>) {
    let (nest, mut frozen) = (plan.algebra.nest, FxHashMap::default());
    let users = nest
        .removable_freezes
        .iter()
        .flat_map(|RemovableFreeze { freeze, sources }| sources.iter().chain([freeze]));
    for operand in users.flat_map(|user| user.operand_uses()) {
        let value = operand.value();
        if value.is_argument() && !value.is_well_defined() {
            let fixed =
                *frozen.entry(value).or_insert_with(|| expander.guard.builder().freeze(value));
            expander
                .values
                .0
                .extend(plan.algebra.terms.find(&Term::Outside(value)).map(|term| (term, fixed)));
            operand.set(fixed);
        }
    }
}

fn remove_freezes(plan: &Plan<'_, '_>) {
    for RemovableFreeze { freeze, sources } in &plan.algebra.nest.removable_freezes {
        sources.iter().for_each(|source| source.drop_poison_annotations());
        freeze.replace_uses_with(freeze.operand(0));
    }
}

/// A scope holds for one entry of its loop. GVN does not heed that, and would use the tags of one
/// entry on the accesses of the next, also in a loop of a caller that inlines the nest. So a fence
/// stands between any two entries.
fn open_scopes<'ir>(plan: &Plan<'_, 'ir>, promotion: &Promotion<'ir>) {
    let mut entered = FxHashSet::default();
    for scope in &plan.scopes {
        let builder = Builder { before: promotion.entries[&scope.scope].terminator() };
        if entered.insert(scope.scope) {
            builder.free_fence();
        }
        let others = Vec::from_iter(scope.others.iter().map(|other| other.other.instruction));
        builder.declare_apart(scope.store, &others);
    }
}

fn trace(entries: [Block<'_>; 2], number: usize) -> Result<(), String> {
    let function = entries[0].function();
    let int = function.integer_type(32);
    let tracer = Callee::declare(function, TRACER, None, &[function.value().ty(), int, int]);
    let tracer =
        tracer.ok_or(format!("'{TRACER}' is not a void function of a pointer and two i32"))?;
    function.admit_calls_of(tracer);
    for (entry, has_passed) in entries.into_iter().zip(0u32..) {
        let arguments = [function.value(), int.integer(number as u64), int.integer(has_passed)];
        Builder { before: entry.terminator() }.call(tracer, &arguments, "");
    }
    Ok(())
}
