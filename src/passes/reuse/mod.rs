//! `ssa-reuse`: carries values round a loop, rather than computing them again on a later trip.
//!
//! ```text
//!                                                 old = sqrt(a[0]);
//! for (i = 0; i < n; i++)                   =>    for (i = 0; i < n; i++) {
//!   out[i] = sqrt(a[i + 1]) - sqrt(a[i]);           new = sqrt(a[i + 1]);
//!                                                   out[i] = new - old, old = new;
//!                                                 }
//! ```
//!
//! In the order in which a loop passes through the files:
//!
//! 1. [`windows`] unrolls the inner loops that hide a repeat.
//! 2. [`study`] reads each innermost loop into a [`body`], with its [`paths`] and its [`memory`].
//! 3. [`numbering`] guesses which values repeat, [`matching`] pairs them, and [`proof`] makes sure.
//! 4. [`cost`] chooses what to carry, by the [`prices`] that it expects. [`report`]
//!    says why.
//! 5. [`rewrite`] adds a guard and the phis of a [`history`]. Their first values come from a
//!    [`prologue`] or a [`warm_up`]. [`hoisting`] then suits the loop to the vectoriser. Under
//!    `check`, [`claims`] are tested instead.
//!
//! The idea is predictive commoning: O'Brien et al., "Advanced Compiler Technology for the RISC
//! System/6000 Architecture" (1990).

mod body;
mod claims;
mod cost;
mod history;
mod hoisting;
mod matching;
mod memory;
mod numbering;
mod options;
mod paths;
mod prices;
mod prologue;
mod proof;
mod report;
mod rewrite;
mod study;
mod warm_up;
mod windows;

use options::Options;
use study::{find_loops, study_loops};

use super::declare::{Outcome, Pass, Passes, Printout, Verdict};
use crate::analysis::Dominance;
use crate::analysis::loops::LoopInfo;
use crate::llvm::host::limit::OVER_LIMIT;
use crate::llvm::{Changed, Function, Host};
use crate::transform::barriers;

pub const PASSES: Passes = &[
    &Pass::transform(
        c"ssa-reuse",
        "Carries values round a loop, rather than computing them again on a later trip.",
        run,
    )
    .after(PREPARATION)
    .aimed_at_by(&["loops", "hazards"])
    .modes(&["", "force;no-versioning;max-distance=2", "force;check", "force"]),
    &Pass::printer(
        c"print<ssa-reuse-chains>",
        "Prints what repeats in each innermost loop, and what ssa-reuse would do about it.",
        print,
    )
    .after(PREPARATION),
];

const PREPARATION: &str = "sroa,early-cse,simplifycfg,loop(loop-rotate)";

fn run<'ir>(host: Host<'ir>, function: Function<'ir>, &options: &Options) -> Outcome {
    let mut dominance = Dominance::new(function);
    let mut loops = LoopInfo::new(&dominance);
    let has_unrolled = windows::unroll(host, &loops, options);
    if has_unrolled {
        dominance = Dominance::new(function);
        loops = LoopInfo::new(&dominance);
    }
    let candidates = find_loops(host, &loops);
    let (mut studies, skipped) = study_loops(&candidates, options);
    for study in studies.iter_mut().filter(|study| study.acts()) {
        let nest = study.body.nest;
        study.refusal = (!host.may_change(|| nest.describe(nest.root))).then_some(OVER_LIMIT);
    }
    if host.wants_remarks(function) {
        skipped.into_iter().for_each(|skipped| report::remark_on_skipped(host, &loops, skipped));
        studies.iter().for_each(report::remark);
    }
    studies.retain(|study| study.acts());
    studies.iter().for_each(|study| study.memory.learn_aliases(&study.body));

    let has_split = rewrite::add_preheaders(&dominance, &mut studies);
    let changed = rewrite::apply(host, &studies, options.check);
    if !studies.is_empty() {
        barriers::insert(host, function);
    }
    Ok(if has_split || has_unrolled { Changed::ControlFlow } else { changed })
}

fn print<'ir>(
    host: Host<'ir>,
    function: Function<'ir>,
    &options: &Options,
    out: &mut Printout,
) -> Verdict {
    let (names, dominance) = (host.names(function), Dominance::new(function));
    let loops = LoopInfo::new(&dominance);
    let nests = windows::find(host, &loops, options);
    let candidates = find_loops(host, &loops);
    let (studies, _) = study_loops(&candidates, options);
    let nests = nests.iter().map(|nest| nest.describe(&names));
    let reports: String =
        nests.chain(studies.iter().map(|study| report::describe(study, &names))).collect();
    out.write(&format!("Reuse chains for {}:\n{reports}", names.function()));
    Ok(())
}
