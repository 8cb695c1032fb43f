//! Decides which loops of a function are guarded, and at which level of their nests.

use std::cell::OnceCell;

use index_vec::IndexVec;

use super::cost::{Cost, time_in};
use super::discovery::{Obstacle, Reason};
use super::options::Options;
use super::plan::Plan;
use super::views::Views;
use super::{clamps, pace, slow_paths};
use crate::analysis::loops::cost::{Budget, OVER_BUDGET, is_ended_by_data};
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
/// Runs take more code than one guard, so they may leave only this share of the work that it leaves.
const MAX_SHARE_LEFT: f64 = 0.75;

const ENDED_BY_DATA: &str = "the data may end it on its first trip";

/// Each loop as a nest, if it is fit to be one.
pub type Nests<'a, 'ir> = IndexVec<Loop, Option<Nest<'a, 'ir>>>;

/// What was found in one nest, and what is to be done about it.
pub struct Study<'a, 'ir> {
    pub plan: Plan<'a, 'ir>,
    pub cost: Cost<'ir>,
    pub refusal: Option<&'static str>,
    /// Those of the loops inside, whose place it has taken.
    displaced: Vec<Self>,
}

impl<'a, 'ir> Study<'a, 'ir> {
    /// The nest as the function has it.
    pub fn nest(&self) -> &'a Nest<'a, 'ir> {
        self.plan.algebra.nest.whole()
    }

    /// Whether it is about a loop, or has taken the place of a study that is.
    pub fn speaks_for(&self, id: Loop) -> bool {
        self.nest().root == id
            || self.guards(id)
            || self.displaced.iter().any(|inner| inner.speaks_for(id))
    }

    /// Whether a loop is to be behind its guard.
    pub fn guards(&self, id: Loop) -> bool {
        self.refusal.is_none() && self.nest().all_loops().any(|own| own == id)
    }

    fn gain(&self) -> f64 {
        self.cost.saving - self.cost.guard
    }

    fn share_left(&self) -> f64 {
        1.0 - self.gain() / self.cost.work
    }
}

pub fn find_nests<'a, 'ir>(
    host: Host<'ir>,
    loops: &'a LoopInfo<'a, 'ir>,
    options: &Options,
) -> Nests<'a, 'ir> {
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
        let is_hot = || options.force || !is_cold(host, loops.header(id));
        let fitness = fitness.and_then(|()| is_hot().then_some(()).ok_or("it is cold"));
        let nest = fitness.and(loops.check_pragmas(id)).and_then(|()| Nest::new(host, loops, id));
        let nest = nest.and_then(|nest| check_nest(&nest).map(|()| nest));
        if let Some(reason) = nest.as_ref().err().filter(|_| host.wants_remarks(function)) {
            let at = loops.header(id).terminator();
            let message = format!("loop not studied: {reason}");
            loops.remark(host, Some(id), Remark::missed("NotStudied", at, message));
        }
        nest.ok()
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
    nests: &'a Nests<'a, 'ir>,
    views: &'a Views<'a, 'ir>,
    options: &Options,
) -> Vec<Study<'a, 'ir>> {
    let mut studies = Vec::<Study<'a, 'ir>>::new();
    let time_in_function = OnceCell::new();
    for nest in nests.iter().rev().flatten() {
        let Some(mut study) = study_loop(nest, views, &time_in_function, options) else { continue };
        let is_inside =
            |study: &&Study<'_, 'ir>| nest.forest.subtree(nest.root).contains(&study.nest().root);
        let inside = studies.len() - studies.iter().rev().take_while(is_inside).count();
        if study.refusal.is_none() {
            let times = |inner: &Study<'_, 'ir>| {
                let header = inner.nest().blocks[0];
                study.cost.runs[header] / inner.cost.runs[header]
            };
            // The loops of a slow path are not in a run, and do not count.
            let inner = studies[inside..]
                .iter()
                .filter(|inner| inner.refusal.is_none() && study.plan.run.is_none());
            let gain: f64 = inner.map(|inner| inner.gain() * times(inner)).sum();
            if gain > study.gain() && gain > 0.0 {
                study.refusal = Some("the loops inside gain more by themselves");
            } else {
                study.displaced = studies.split_off(inside);
            }
        }
        studies.push(study);
    }
    if !options.force {
        spend_budget(&mut studies);
    }
    let rank = |nest: &Nest<'_, 'ir>| nest.dominance.rank(nest.blocks[0]);
    studies.sort_by_key(|study| rank(study.nest()));
    let excess = studies.iter_mut().filter(|study| study.refusal.is_none()).skip(MAX_GUARDS);
    excess.for_each(|study| study.refusal = Some("its function has too many guards"));
    studies
}

/// Where a nest cannot pay for its code, the smaller ones inside it get their turn.
fn spend_budget(studies: &mut Vec<Study<'_, '_>>) {
    let Some(nest) = studies.iter().find(|study| study.refusal.is_none()).map(Study::nest) else {
        return;
    };
    let (budget, mut done) = (Budget::new(nest.host, nest.dominance.function()), 0);
    while done < studies.len() {
        let accepted = studies[done..].iter_mut().filter(|study| study.refusal.is_none());
        let bids = accepted.map(|study| (study.cost.bid(), study)).collect();
        let mut inner = Vec::new();
        for study in budget.spend(bids) {
            study.refusal = Some(OVER_BUDGET);
            inner.append(&mut study.displaced);
        }
        done = studies.len();
        studies.append(&mut inner);
    }
}

/// Studies a loop with one guard for all its trips, and in runs, and picks the better.
fn study_loop<'a, 'ir>(
    nest: &'a Nest<'a, 'ir>,
    views: &'a Views<'a, 'ir>,
    time_in_function: &OnceCell<f64>,
    options: &Options,
) -> Option<Study<'a, 'ir>> {
    let has_work =
        !nest.checks.is_empty() || nest.accesses.iter().any(|access| access.effects.may_write);
    let plan = has_work.then(|| Plan::derive(nest, options)).flatten();
    let once = plan.map(|plan| study(plan, time_in_function, options));
    if options.no_runs {
        return once;
    }
    let has_other_use =
        || clamps::may_have_any(nest) || once.as_ref().is_some_and(|once| may_gain_by_runs(once));
    let mut refused = Vec::new();
    let plan = views.plan_run(nest, has_other_use, &mut refused, options);
    let in_runs = plan.filter(Plan::acts).map(|plan| study(plan, time_in_function, options));
    let is_split = in_runs.as_ref().is_some_and(|study| study.plan.rare_events().next().is_some());
    if !is_split && nest.host.wants_remarks(nest.dominance.function()) {
        slow_paths::remark(nest, &refused);
    }
    let (once, in_runs) = match (once, in_runs) {
        (Some(once), Some(in_runs)) => (once, in_runs),
        (once, in_runs) => return once.or(in_runs),
    };
    let has_events = in_runs.plan.rare_events().next().is_some();
    let is_better = match (once.refusal, in_runs.refusal) {
        (None, None) if options.force => has_events || removed(&in_runs.plan) > removed(&once.plan),
        (None, None) => in_runs.share_left() < MAX_SHARE_LEFT * once.share_left(),
        (None, Some(_)) => false,
        (Some(_), refusal) => refusal.is_none() || has_events,
    };
    Some(if is_better { in_runs } else { once })
}

/// Whether something stays that might go, were the guard asked about fewer trips, or later.
fn may_gain_by_runs(once: &Study<'_, '_>) -> bool {
    let is_about_trips = |obstacle: &Obstacle<'_>| {
        matches!(obstacle.reason, Reason::UnknownRange | Reason::Unsafe(_))
    };
    once.refusal == Some(ENDED_BY_DATA)
        || !once.plan.kept.is_empty()
        || once.plan.obstacles.iter().any(is_about_trips)
}

fn removed(plan: &Plan<'_, '_>) -> usize {
    plan.locations.len() + plan.dropped_checks()
}

fn is_cold<'ir>(host: Host<'ir>, header: Block<'ir>) -> bool {
    host.is_cold_by_profile(header)
        || host.frequency(header) < MIN_FREQUENCY * host.frequency(header.function().entry())
}

fn study<'a, 'ir>(
    mut plan: Plan<'a, 'ir>,
    time_in_function: &OnceCell<f64>,
    options: &Options,
) -> Study<'a, 'ir> {
    let nest = plan.algebra.nest.whole();
    let (host, header) = (nest.host, nest.blocks[0]);
    if !plan.acts() {
        return Study {
            plan,
            cost: Cost::default(),
            refusal: Some("there is nothing to gain"),
            displaced: Vec::new(),
        };
    }
    let max_tests = options.max_tests as usize;
    if !options.no_overlap {
        plan.defer_terminator();
    }
    plan.find_packs();
    plan.open_scopes(if options.no_overlap { 0 } else { max_tests });
    let cost = Cost::new(
        &mut plan,
        *time_in_function.get_or_init(|| time_in(host, header.function().blocks())),
    );
    let is_ended_by_data = !header.function().has_profile()
        && match &plan.run {
            Some(run) => run.is_ended_by_data,
            None => is_ended_by_data(&mut plan.algebra, nest.root),
        };
    let refusal = if region_copy::check_copyable(&nest.blocks).is_err() {
        Some("it cannot be copied")
    } else if let Some(hazard) = hazard(&plan) {
        Some(hazard.reason())
    } else if plan.runtime_checks.len() > max_tests {
        Some("it needs too many tests")
    } else if options.force {
        None
    } else if is_ended_by_data && !pace::affords_warm_up(&plan, &cost) {
        Some(ENDED_BY_DATA)
    } else if !cost.pays(plan.algebra.nest) {
        Some("it would not pay")
    } else {
        cost.is_negligible(plan.algebra.nest).then_some("its function spends its time elsewhere")
    };
    let first = match plan.run {
        Some(_) => pace::set(&mut plan, &cost, is_ended_by_data, options.force),
        None if options.force || !(1..max_tests).contains(&plan.runtime_checks.len()) => None,
        None => cost.enough_trips(&mut plan),
    };
    plan.schedule(first);
    Study { plan, cost, refusal, displaced: Vec::new() }
}

/// In the original loop, a store that may overlap keeps a hazard in its place. The fast copy has
/// lost that store, or says that it does not overlap.
fn hazard(plan: &Plan<'_, '_>) -> Option<Hazard> {
    let nest = plan.algebra.nest.whole();
    let has_freed_location =
        plan.obstacles.iter().any(|obstacle| obstacle.reason == Reason::Unsafe(Danger::MayBeFreed));
    let hazards = nest.all_loops().map(|id| Hazard::of(nest.host, nest, id));
    hazards.chain([has_freed_location.then_some(Hazard::FreedObject)]).max().flatten()
}
