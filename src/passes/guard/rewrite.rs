//! Builds the guard, copies the nest for the case that it fails, and makes the nest itself fast.

use rustc_hash::FxHashMap;

use super::assumption::FastCopy;
use super::borders::{Borders, split};
use super::isolation;
use super::options::Options;
use super::plan::Plan;
use super::promotion::{self, Promotion};
use super::schedule::Step;
use crate::analysis::Dominance;
use crate::analysis::loops::values::{RemovableFreeze, Term};
use crate::llvm::{Block, Builder, Callee};
use crate::transform::checker;
use crate::transform::guard::{Expander, Guard, Values};

/// What `trace` calls, with the function, the number of the guard in it, and whether that passed.
const TRACER: &str = "ssa_guard_trace";

/// Nests that this one dominates must have been rewritten, and no others. `number` names its guard.
pub fn apply<'ir>(
    plan: &mut Plan<'_, 'ir>,
    number: usize,
    options: &Options,
) -> Result<(), String> {
    let (mut promotion, plan) = Promotion::new(plan, options.check);
    let nest = plan.algebra.nest;
    let (guard, mut values) = build_guard(plan, &mut promotion, options);
    let is_gated = guard.is_gated();
    let latches = Vec::from_iter(nest.all_loops().map(|id| nest.latch(id)));
    let [fast, slow] = guard.version(&nest.blocks, &latches);
    if options.trace {
        trace([slow, fast], number)?;
    }
    let borders = Borders::new(plan, fast);
    let mut copy = FastCopy {
        entries: borders.entries.clone(),
        expander: Expander::new(&plan.algebra, Guard::new(fast)),
    };
    if !options.check {
        plan.assumptions().for_each(|assumption| assumption.exploit(&copy));
    }
    remove_freezes(plan);
    let mut claims = promotion.finish(&borders, &mut values);
    if is_gated || options.force {
        isolation::hide_outer_counters(nest, fast);
    }
    if options.check {
        copy.expander.values = values;
        claims.extend(promotion::separations(plan, &mut copy));
        claims.extend(plan.assumptions().flat_map(|assumption| assumption.claims(&mut copy)));
        checker::assert_all(nest.host, latches[0].terminator(), &claims);
    }
    Ok(())
}

fn build_guard<'ir>(
    plan: &Plan<'_, 'ir>,
    promotion: &mut Promotion<'_, '_, 'ir>,
    options: &Options,
) -> (Guard<'ir>, Values<'ir>) {
    let (header, function) = (plan.algebra.nest.blocks[0], plan.algebra.nest.dominance.function());
    let dominance = Dominance::new(function);
    let entry =
        dominance.edges_into(header).find(|edge| !dominance.block_dominates(header, edge.from));
    let mut expander =
        Expander::new(&plan.algebra, Guard::new(split(&dominance, &Vec::from_iter(entry))[0]));
    freeze_arguments(plan, &mut expander);
    for &step in &plan.steps {
        match step {
            Step::Test(id) => expander.require(&plan.runtime_checks[id]),
            Step::Stage => expander.guard.next_stage(),
            Step::Load(id) => {
                _ = promotion.load(id, &mut expander.values, expander.guard.builder())
            }
        }
    }
    expander.guard.require(function.integer_type(1).integer(!options.fail));
    (expander.guard, expander.values)
}

/// What goes into a removed `freeze` must not be poison, and must be the same for the guard as for the nest.
fn freeze_arguments<'ir>(plan: &Plan<'_, 'ir>, expander: &mut Expander<'_, '_, 'ir>) {
    let mut frozen = FxHashMap::default();
    let users = plan
        .freezes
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
    for RemovableFreeze { freeze, sources } in &plan.freezes {
        sources.iter().for_each(|source| source.drop_poison_annotations());
        freeze.replace_uses_with(freeze.operand(0));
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
