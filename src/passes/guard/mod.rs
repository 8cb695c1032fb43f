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
//! In the order in which a nest passes through the files:
//!
//! 1. [`study`] picks the loops, and [`nest`] lists the accesses and checks of each.
//! 2. [`discovery`] assumes that nothing else writes the [`locations`] with a fixed address, and
//!    numbers the nest's values as [`terms`] on that footing. [`known_values`] saves some loads.
//! 3. [`algebra`] bounds the terms. With that, [`overlap`], [`checks`] and [`speculation`] derive
//!    the [`runtime_checks`] under which accesses are apart, checks pass and early loads are safe.
//! 4. [`plan`] gives up what cannot be tested. A hazard or its [`cost`] may refuse the rest, and
//!    [`report`] says why.
//! 5. [`rewrite`] has the [`expander`] build the guard, and copies the nest. [`promotion`] and
//!    [`registers`] put the locations in SSA form. Under `check`, [`claims`] are tested instead.
//!
//! After Alves et al., "Runtime Pointer Disambiguation" (2015), and Doerfert, Grosser and Hack,
//! "Optimistic Loop Optimization" (2017).

mod algebra;
mod checks;
mod claims;
mod cost;
mod discovery;
mod expander;
mod known_values;
mod locations;
mod nest;
mod options;
mod overlap;
mod plan;
mod promotion;
mod registers;
mod report;
mod rewrite;
mod runtime_checks;
mod speculation;
mod study;
mod terms;

use options::Options;
use study::{find_nests, study_nests};

use super::declare::{Outcome, Pass, Passes, Printout, Verdict};
use crate::analysis::Dominance;
use crate::analysis::loops::LoopInfo;
use crate::llvm::{Changed, Function, Host};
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

fn run<'ir>(host: Host<'ir>, function: Function<'ir>, options: &Options) -> Outcome {
    let dominance = Dominance::new(function);
    let loops = LoopInfo::new(&dominance);
    let nests = find_nests(host, &loops, options);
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
    let loops = LoopInfo::new(&dominance);
    let nests = find_nests(host, &loops, options);
    let studies = study_nests(&nests, options);
    let reports: String = studies.iter().map(|study| report::describe(study, &names)).collect();
    out.write(&format!("Guards for {}:\n{reports}", names.function()));
    Ok(())
}
