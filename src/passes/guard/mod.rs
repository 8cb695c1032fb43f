//! `ssa-guard`: runs a loop nest without what holds it back, behind a test that shows this is right.
//!
//! ```text
//!                                           if (out->bytes[0..n) misses *out) {
//!                                             bytes = out->bytes, length = out->length;
//! for (i = 0; i < n; i++)              =>     for (i = 0; i < n; i++)
//!   out->bytes[out->length++] = in[i];          bytes[length++] = in[i];
//!                                             out->length = length;
//!                                           } else the loop as it was
//! ```
//!
//! It assumes that nothing else touches the [`cells`], the locations that a loop accesses at one
//! address, and numbers the nest's values as [`terms`] on that footing. [`algebra`] bounds those, so
//! that [`overlap`] and [`checks`] can say what to test, and [`permits`] what may be loaded early.
//! [`plan`] gives up what cannot be tested, [`cost`] decides, and [`rewrite`] makes the edit.
//! [`claims`] lists what that edit rests on, for the parameter `check`.
//!
//! After Alves et al., "Runtime Pointer Disambiguation" (2015), and Doerfert, Grosser and Hack,
//! "Optimistic Loop Optimization" (2017).

mod algebra;
mod cells;
mod checks;
mod claims;
mod cost;
mod demands;
mod emit;
mod hazards;
mod nest;
mod overlap;
mod permits;
mod plan;
mod promotion;
mod registers;
mod report;
mod rewrite;
mod terms;

use cost::Cost;
use index_vec::IndexVec;
use nest::Nest;
use plan::Plan;

use super::declare::{Outcome, Pass, Passes, Printout, Verdict, options};
use crate::analysis::{Dominance, Pragmas};
use crate::graph::{Loop, Loops};
use crate::llvm::{Changed, Function, Host, Remark};
use crate::transform::barriers;

pub const PASSES: Passes = &[
    &Pass::transform(
        c"ssa-guard",
        "Keeps memory in registers and drops checks in a copy of a loop nest, behind a run-time test.",
        run,
    )
    .after(PREPARATION)
    .aimed_at_by(&["nests", "hazards"])
    .modes(&["", "force;fail;no-cleanup", "force;check", "force"]),
    &Pass::printer(
        c"print<ssa-guards>",
        "Prints what ssa-guard assumes of each loop nest, what it would test, and its decision.",
        print,
    )
    .after(PREPARATION),
];

const PREPARATION: &str = "sroa,early-cse,simplifycfg,loop(loop-rotate)";

/// What the vectoriser needs done to a fast copy. The host tidies up after that.
const CLEANUP: &str = "simplifycfg,early-cse<memssa>,instcombine<no-verify-fixpoint>,\
    loop-mssa(licm<allowspeculation>,loop-rotate),loop(loop-idiom,indvars,loop-deletion)";

options! {
    pub struct Options {
        /// guard all that can be, whatever it costs
        force: bool,
        /// test no overlap
        no_overlap: bool,
        /// drop no check
        no_bounds: bool,
        /// leave a nest that needs more tests (default: 32)
        max_tests: u32 = 32,
        /// make every guard pick the original
        fail: bool,
        /// call ssa_guard_trace(function, guard, has_passed) after each guard
        trace: bool,
        /// run none of LLVM's passes on a function that has changed
        no_cleanup: bool,
        /// keep each loop's own work, and trap if something that the pass believes is false
        check: bool,
    }
}

/// Guarding a nest takes time linear in its function, so only this many are guarded in each.
const MAX_GUARDS: usize = 32;
/// Loops with more levels below them are not studied as a whole.
const MAX_LEVELS: u32 = 5;
/// A loop whose header runs less often than this for each call of its function is cold.
const MIN_FREQUENCY: f64 = 0.25;

/// What was found in one nest, and what is to be done about it.
struct Study<'n, 'a, 'ir> {
    plan: Plan<'n, 'a, 'ir>,
    cost: Cost<'ir>,
    refusal: Option<&'static str>,
}

fn run<'ir>(host: Host<'ir>, function: Function<'ir>, options: &Options) -> Outcome {
    let dominance = Dominance::new(function);
    let loops = Loops::new(dominance.graph(), dominance.tree());
    let nests = find_nests(host, &dominance, &loops, options);
    let mut studies = study_nests(&nests, options);
    if host.wants_remarks(function) {
        studies.iter().for_each(report::remark);
    }
    studies.retain(|study| study.refusal.is_none());
    // A plan may name the values of the nests above it, so those must be as they were studied.
    for (number, study) in studies.iter_mut().enumerate().rev() {
        rewrite::apply(&mut study.plan, number, options)?;
    }
    if studies.is_empty() {
        return Ok(Changed::Nothing);
    }
    barriers::insert(host, function);
    if !options.no_cleanup && !options.check {
        host.clean_up(function, CLEANUP);
    }
    Ok(Changed::ControlFlow)
}

fn print<'ir>(
    host: Host<'ir>,
    function: Function<'ir>,
    options: &Options,
    out: &mut Printout,
) -> Verdict {
    let (names, dominance) = (host.names(function), Dominance::new(function));
    let loops = Loops::new(dominance.graph(), dominance.tree());
    let nests = find_nests(host, &dominance, &loops, options);
    let studies = study_nests(&nests, options);
    let reports: String = studies.iter().map(|study| report::describe(study, &names)).collect();
    out.write(&format!("Guards for {}:\n{reports}", names.function()));
    Ok(())
}

/// Each loop as a nest, if it is fit to be one and has a store or a check.
fn find_nests<'a, 'ir>(
    host: Host<'ir>,
    dominance: &'a Dominance<'ir>,
    loops: &'a Loops,
    options: &Options,
) -> IndexVec<Loop, Option<Nest<'a, 'ir>>> {
    let function = dominance.function();
    let mut levels = IndexVec::<Loop, u32>::from_iter(loops.iter().map(|_| 1));
    for id in loops.iter().rev() {
        loops
            .parent(id)
            .into_iter()
            .for_each(|parent| levels[parent] = levels[parent].max(levels[id] + 1));
    }
    let unfit = (!levels.is_empty()).then(|| unfitness(function, options)).flatten();
    let pragmas = Pragmas::new(dominance, loops);
    let nest = |id| {
        (levels[id] <= MAX_LEVELS).then_some(())?;
        let unfit = unfit.or(pragmas.bind(id).then_some(Pragmas::REASON));
        let nest = unfit.map_or_else(|| Nest::new(host, dominance, loops, id), Err);
        if let Some(reason) = nest.as_ref().err().filter(|_| host.wants_remarks(function)) {
            let at = dominance.cfg().block(loops.header(id)).terminator();
            host.remark(Remark::missed("NotStudied", at, format!("loop not studied: {reason}")));
        }
        nest.ok()
            .filter(|it| !it.checks.is_empty() || it.accesses.iter().any(|it| it.effects.may_write))
    };
    loops.iter().map(nest).collect()
}

fn unfitness(function: Function<'_>, options: &Options) -> Option<&'static str> {
    // Under `check`, AddressSanitizer is to see the loads that are made early.
    let wants_sanitizer = options.check && function.has_attribute("sanitize_address");
    if function.checks_accesses() && !wants_sanitizer {
        Some("a sanitizer checks its accesses")
    } else if function.is_unsplit_coroutine() || function.calls_returns_twice() {
        Some("its function is a coroutine, or calls setjmp")
    } else if !options.force && (function.optimizes_for_size() || function.has_attribute("cold")) {
        Some("its function is cold, or optimised for size")
    } else {
        None
    }
}

/// Studies the nests from the inside out, and keeps for each loop the level at which it gains most.
/// Returns them each after those that dominate it.
fn study_nests<'n, 'a, 'ir>(
    nests: &'n IndexVec<Loop, Option<Nest<'a, 'ir>>>,
    options: &Options,
) -> Vec<Study<'n, 'a, 'ir>> {
    let mut studies = Vec::<Study<'n, 'a, 'ir>>::new();
    for nest in nests.iter().rev().flatten() {
        let Some(mut study) = study(nest, options) else { continue };
        let root = |it: &Study<'_, '_, 'ir>| it.plan.algebra.nest.root;
        let inside = studies.len()
            - studies
                .iter()
                .rev()
                .take_while(|it| nest.loops.subtree(nest.root).contains(&root(it)))
                .count();
        if study.refusal.is_none() {
            let inner = studies[inside..].iter().filter(|it| it.refusal.is_none());
            let gain: f64 =
                inner.map(|it| it.cost.gain() * study.cost.runs(nest.entry(root(it)).from)).sum();
            if gain > study.cost.gain() && gain > 0.0 {
                study.refusal = Some("the loops inside gain more by themselves");
            } else {
                studies.truncate(inside);
            }
        }
        studies.push(study);
    }
    studies.sort_by_key(|it| it.plan.algebra.nest.dominance.rank(it.plan.algebra.nest.blocks[0]));
    let excess = studies.iter_mut().filter(|it| it.refusal.is_none()).skip(MAX_GUARDS);
    excess.for_each(|it| it.refusal = Some("its function has too many guards"));
    studies
}

fn study<'n, 'a, 'ir>(nest: &'n Nest<'a, 'ir>, options: &Options) -> Option<Study<'n, 'a, 'ir>> {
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
    plan.separate_streams(if options.no_overlap { 0 } else { max_tests });
    let cost = Cost::new(&mut plan);
    let is_cold = host.is_cold_by_profile(header)
        || host.frequency(header) < MIN_FREQUENCY * host.frequency(header.function().entry());
    let refusal = if nest.can_be_copied().is_err() {
        Some("it cannot be copied")
    } else if let Some(hazard) = hazards::find(&plan) {
        Some(hazard)
    } else if plan.demands.0.len() > max_tests {
        Some("it needs too many tests")
    } else if options.force {
        None
    } else if is_cold {
        Some("it is cold")
    } else {
        (!cost.pays()).then_some("it would not pay")
    };
    let has_room = (1..max_tests).contains(&plan.demands.0.len());
    let enough_trips = cost.enough_trips(&mut plan).filter(|_| has_room && !options.force);
    plan.schedule(enough_trips);
    Some(Study { plan, cost, refusal })
}
