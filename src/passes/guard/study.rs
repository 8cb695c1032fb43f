//! Decides which loops of a function are guarded, and at which level of their nests.

use std::cell::OnceCell;

use index_vec::IndexVec;

use super::cost::{Cost, time_in};
use super::discovery::Reason;
use super::options::Options;
use super::plan::Plan;
use crate::analysis::loops::cost::{OVER_BUDGET, is_ended_by_data, over_budget};
use crate::analysis::loops::memory::speculation::Danger;
use crate::analysis::loops::{Hazard, LoopInfo, Nest};
use crate::graph::Loop;
use crate::llvm::{Block, Function, Host, Opcode, Remark};
use crate::transform::{check_splittable, guard, region_copy};

/// Guarding a nest takes time linear in its function, so only this many are guarded in each.
const MAX_GUARDS: usize = 32;
/// Loops with more levels below them are not studied as a whole.
const MAX_LEVELS: u32 = 5;
/// A loop whose header runs less often than this for each call of its function is cold.
const MIN_FREQUENCY: f64 = 0.25;

/// What was found in one nest, and what is to be done about it.
pub struct Study<'a, 'ir> {
    pub plan: Plan<'a, 'ir>,
    pub cost: Cost<'ir>,
    pub refusal: Option<&'static str>,
}

/// Each loop as a nest, if it is fit to be one and has a store or a check.
pub fn find_nests<'a, 'ir>(
    host: Host<'ir>,
    loops: &'a LoopInfo<'a, 'ir>,
    options: &Options,
) -> IndexVec<Loop, Option<Nest<'a, 'ir>>> {
    let (function, forest) = (loops.dominance.function(), &loops.forest);
    let mut levels = IndexVec::<Loop, u32>::from_iter(forest.iter().map(|_| 1));
    for id in forest.iter().rev() {
        if let Some(parent) = forest.parent(id) {
            levels[parent] = levels[parent].max(levels[id] + 1);
        }
    }
    let fitness = if levels.is_empty() { Ok(()) } else { check_function(function, options) };
    let nest = |id| {
        (levels[id] <= MAX_LEVELS).then_some(())?;
        let nest = fitness.and(loops.check_pragmas(id)).and_then(|()| Nest::new(host, loops, id));
        let nest = nest.and_then(|nest| check_nest(&nest).map(|()| nest));
        if let Some(reason) = nest.as_ref().err().filter(|_| host.wants_remarks(function)) {
            let at = loops.header(id).terminator();
            host.remark(Remark::missed("NotStudied", at, format!("loop not studied: {reason}")));
        }
        let writes =
            |nest: &Nest<'_, 'ir>| nest.accesses.iter().any(|access| access.effects.may_write);
        nest.ok().filter(|nest| !nest.checks.is_empty() || writes(nest))
    };
    forest.iter().map(nest).collect()
}

fn check_function(function: Function<'_>, options: &Options) -> Result<(), &'static str> {
    // Under `check`, AddressSanitizer is to see the loads that are made early.
    let wants_sanitizer = options.check && function.has_attribute("sanitize_address");
    if function.checks_accesses() && !wants_sanitizer {
        Err("a sanitizer checks its accesses")
    } else if function.is_unsplit_coroutine() || function.calls_returns_twice() {
        Err("its function is a coroutine, or calls setjmp")
    } else if !options.force && (function.optimizes_for_size() || function.has_attribute("cold")) {
        Err("its function is cold, or optimised for size")
    } else {
        Ok(())
    }
}

/// Fails unless a guard can be put before each loop, and none has one yet.
fn check_nest(nest: &Nest<'_, '_>) -> Result<(), &'static str> {
    for id in nest.all_loops() {
        check_splittable(nest.dominance, nest.entry(id)).map_err(|_| "no block fits before it")?;
        if nest.latch(id).loop_tag(guard::COPIED).is_some() {
            return Err("it is behind a guard already");
        }
    }
    let is_copied = |block: &Block<'_>| {
        matches!(block.terminator().opcode(), Opcode::Br | Opcode::Switch | Opcode::Invoke)
    };
    nest.blocks
        .iter()
        .all(is_copied)
        .then_some(())
        .ok_or("it has a kind of jump that is not copied")
}

/// Studies the nests from the inside out, and keeps for each loop the level at which it gains most.
/// Returns them each after those that dominate it.
pub fn study_nests<'a, 'ir>(
    nests: &'a IndexVec<Loop, Option<Nest<'a, 'ir>>>,
    options: &Options,
) -> Vec<Study<'a, 'ir>> {
    let mut studies = Vec::<Study<'a, 'ir>>::new();
    let time_in_function = OnceCell::new();
    for nest in nests.iter().rev().flatten() {
        let Some(mut study) = study(nest, &time_in_function, options) else { continue };
        let root = |study: &Study<'_, 'ir>| study.plan.algebra.nest.root;
        let inside = studies.len()
            - studies
                .iter()
                .rev()
                .take_while(|study| nest.forest.subtree(nest.root).contains(&root(study)))
                .count();
        if study.refusal.is_none() {
            let inner = studies[inside..].iter().filter(|study| study.refusal.is_none());
            let gain: f64 = inner
                .map(|inner| {
                    (inner.cost.saving - inner.cost.guard)
                        * study.cost.runs[nest.entry(root(inner)).from]
                })
                .sum();
            if gain > study.cost.saving - study.cost.guard && gain > 0.0 {
                study.refusal = Some("the loops inside gain more by themselves");
            } else {
                studies.truncate(inside);
            }
        }
        studies.push(study);
    }
    if !options.force {
        spend_budget(&mut studies);
    }
    let rank = |nest: &Nest<'_, 'ir>| nest.dominance.rank(nest.blocks[0]);
    studies.sort_by_key(|study| rank(study.plan.algebra.nest));
    let excess = studies.iter_mut().filter(|study| study.refusal.is_none()).skip(MAX_GUARDS);
    excess.for_each(|study| study.refusal = Some("its function has too many guards"));
    studies
}

fn spend_budget(studies: &mut [Study<'_, '_>]) {
    let Some(nest) = studies.first().map(|study| study.plan.algebra.nest) else { return };
    let accepted = studies.iter_mut().filter(|study| study.refusal.is_none());
    let bids = accepted.map(|study| (study.cost.bid(), study)).collect();
    for study in over_budget(nest.host, nest.dominance.function(), bids) {
        study.refusal = Some(OVER_BUDGET);
    }
}

fn study<'a, 'ir>(
    nest: &'a Nest<'a, 'ir>,
    time_in_function: &OnceCell<f64>,
    options: &Options,
) -> Option<Study<'a, 'ir>> {
    let (host, header) = (nest.host, nest.blocks[0]);
    let mut plan = Plan::derive(nest, options)?;
    if !plan.acts() {
        return Some(Study {
            plan,
            cost: Cost::default(),
            refusal: Some("there is nothing to gain"),
        });
    }
    let max_tests = options.max_tests as usize;
    plan.open_scopes(if options.no_overlap { 0 } else { max_tests });
    let cost = Cost::new(
        &mut plan,
        *time_in_function.get_or_init(|| time_in(host, header.function().blocks())),
    );
    let is_cold = host.is_cold_by_profile(header)
        || host.frequency(header) < MIN_FREQUENCY * host.frequency(header.function().entry());
    let refusal = if region_copy::check_copyable(&nest.blocks).is_err() {
        Some("it cannot be copied")
    } else if let Some(hazard) = hazard(&plan) {
        Some(hazard.reason())
    } else if plan.runtime_checks.len() > max_tests {
        Some("it needs too many tests")
    } else if options.force {
        None
    } else if is_cold {
        Some("it is cold")
    } else if !header.function().has_profile() && is_ended_by_data(&mut plan.algebra, nest.root) {
        Some("the data may end it on its first trip")
    } else if !cost.pays(nest) {
        Some("it would not pay")
    } else {
        cost.is_negligible().then_some("its function spends its time elsewhere")
    };
    let has_room = (1..max_tests).contains(&plan.runtime_checks.len());
    let enough_trips = cost.enough_trips(&mut plan).filter(|_| has_room && !options.force);
    plan.schedule(enough_trips);
    Some(Study { plan, cost, refusal })
}

/// In the original loop, a store that may overlap keeps a hazard in its place. The fast copy has
/// lost that store, or says that it does not overlap.
fn hazard(plan: &Plan<'_, '_>) -> Option<Hazard> {
    let nest = plan.algebra.nest;
    let has_freed_location =
        plan.obstacles.iter().any(|obstacle| obstacle.reason == Reason::Unsafe(Danger::MayBeFreed));
    let hazards = nest.all_loops().map(|id| Hazard::of(nest.host, nest, id));
    hazards.chain([has_freed_location.then_some(Hazard::FreedObject)]).max().flatten()
}
