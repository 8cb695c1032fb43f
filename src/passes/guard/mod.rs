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
//! A loop with a slow path, such as a call that grows a buffer, is guarded in *runs*: the guard says
//! how many of the next trips need none, and is asked again after the original has taken it.
//!
//! In the order in which a nest passes through the files:
//!
//! 1. [`study`] picks the loops, and reads each with the [shared analyses](crate::analysis::loops).
//!    For runs, [`views`] reads it again without its [`slow_paths`], which are guessed by [`motion`].
//! 2. [`discovery`] finds the locations with a fixed address, and [`dependences`] the tests that keep
//!    other accesses from them. Each other kind of [`assumption`] brings its own tests: [`checks`]
//!    and [`scopes`], and for [`runs`] also [`clamps`] and [`terminators`].
//! 3. [`plan`] gives up what cannot be tested, and has the rest put in a [`schedule`]. A hazard or its
//!    [`cost`], by the [`estimate`] of each loop, may refuse it, and [`remarks`] and [`report`] say why.
//!    Runs are given their [`pace`].
//! 4. [`rewrite`] builds the guard and copies the nest, and [`hand_over`] the loop round the runs.
//!    [`promotion`] then moves the locations' accesses to the [`borders`] of their loops. Under `check`,
//!    the plan's claims are asserted instead. [`isolation`] spares the loops around it.
//! 5. Under `count`, the program keeps [`counts`] of it all.
//!
//! After Alves et al., "Runtime Pointer Disambiguation" (2015), Doerfert, Grosser and Hack,
//! "Optimistic Loop Optimization" (2017), and Griebl, Feautrier and Lengauer, "Index Set Splitting" (2000).

mod assumption;
mod borders;
mod checks;
mod clamps;
mod cost;
mod counts;
mod dependences;
mod discovery;
mod estimate;
mod hand_over;
mod isolation;
mod motion;
mod options;
mod pace;
mod plan;
mod promotion;
mod remarks;
mod report;
mod rewrite;
mod runs;
mod schedule;
mod scopes;
mod slow_paths;
mod study;
mod terminators;
mod views;

use options::Options;
use study::{Nests, Study, find_nests, study_nests};
use views::Views;

use super::declare::{Outcome, Pass, Passes, Printout, Verdict};
use crate::analysis::Dominance;
use crate::analysis::loops::LoopInfo;
use crate::llvm::host::limit::OVER_LIMIT;
use crate::llvm::{Changed, Function, Host};
use crate::transform::barriers;
use crate::transform::guard::{COPIED, SLOW};

pub const PASSES: Passes = &[
    &Pass::transform(
        c"ssa-guard",
        "Keeps memory in registers and drops checks in a copy of a loop nest, behind a run-time test.",
        run,
    )
    .after(PREPARATION)
    .aimed_at_by(&["nests", "runs", "hazards", "bounds"])
    .modes(&["", "force;fail;no-cleanup", "force;no-runs", "force;check", "force"]),
    &Pass::printer(
        c"print<ssa-guards>",
        "Prints what ssa-guard assumes of each loop nest, what it would test, and its decision.",
        print,
    )
    .after(PREPARATION),
];

const PREPARATION: &str = "sroa,early-cse,simplifycfg,loop(loop-rotate)";

fn run<'ir>(host: Host<'ir>, function: Function<'ir>, options: &Options) -> Outcome {
    let dominance = Dominance::new(function);
    let loops = LoopInfo::new(&dominance);
    let nests = find_nests(host, &loops, options);
    let views = Views::default();
    let mut studies = study_nests(&nests, &views, options);
    for study in studies.iter_mut().filter(|study| study.refusal.is_none()) {
        let nest = study.nest();
        study.refusal = (!host.may_change(|| nest.describe(nest.root))).then_some(OVER_LIMIT);
    }
    if host.wants_remarks(function) {
        remark(&nests, &studies);
    }
    studies.retain(|study| study.refusal.is_none());
    let mut sites = if options.count { counts::find_sites(&nests, &studies)? } else { Vec::new() };
    // A plan may name the values of the nests above it, so those must be as they were studied.
    for (number, study) in studies.iter_mut().enumerate().rev() {
        let layout = rewrite::apply(&mut study.plan, number, options)?;
        if let Some(site) = sites.get_mut(number) {
            site.guard = Some(layout);
        }
    }
    counts::insert(host, &sites);
    if studies.is_empty() {
        return Ok(if sites.is_empty() { Changed::Nothing } else { Changed::ControlFlow });
    }
    barriers::insert(host, function);
    if !options.no_cleanup && !options.check {
        clean_up(host, function, studies.iter().any(|study| study.plan.run.is_some()));
    }
    Ok(Changed::ControlFlow)
}

fn remark(nests: &Nests<'_, '_>, studies: &[Study<'_, '_>]) {
    studies.iter().for_each(remarks::on_study);
    for nest in nests.iter().flatten() {
        if !studies.iter().any(|study| study.speaks_for(nest.root)) {
            remarks::on_loop_without_work(nest);
        }
    }
}

/// Does to the fast copies what the vectoriser needs done. The other loops stay as LLVM has left them,
/// since a second round of loop passes makes some slower.
fn clean_up<'ir>(host: Host<'ir>, function: Function<'ir>, has_runs: bool) {
    host.clean_up(function, "simplifycfg,early-cse<memssa>,instcombine<no-verify-fixpoint>");
    host.clean_up_loops(function, "licm<allowspeculation>,loop-rotate", true, [COPIED, SLOW]);
    host.clean_up_loops(function, "loop-idiom,indvars,loop-deletion", false, [COPIED, SLOW]);
    if has_runs {
        host.clean_up_loops(function, "exit-values", false, [hand_over::RUN, SLOW]);
    }
}

fn print<'ir>(
    host: Host<'ir>,
    function: Function<'ir>,
    options: &Options,
    out: &mut Printout,
) -> Verdict {
    let (names, dominance) = (host.names(function), Dominance::new(function));
    let loops = LoopInfo::new(&dominance);
    let nests = find_nests(host, &loops, options);
    let views = Views::default();
    let studies = study_nests(&nests, &views, options);
    let reports: String = studies.iter().map(|study| report::describe(study, &names)).collect();
    out.write(&format!("Guards for {}:\n{reports}", names.function()));
    Ok(())
}
