//! `ssa-demote`: leaves SSA form, with stack slots that values share.
//!
//! ```text
//! entry:                                        entry:  store i32 0, ptr %i.slot
//! loop:  %i = phi [ 0, %entry ], [ %n, %loop ]  loop:   %i = load i32, ptr %i.slot
//!        %n = add i32 %i, 1                 =>          %n = add i32 %i, 1
//!                                                       store i32 %n, ptr %i.slot
//! exit:  ret i32 %n                             exit:   %n.reload = load i32, ptr %i.slot
//! ```
//!
//! A block does all its loads before all its stores, which stand at its end. So the phis of a block
//! are copied in parallel with no further care, and a slot's contents matter only at the two ends of
//! each block. A phi's input is stored before the branch, whichever way that goes; if that would
//! destroy the phi's old value too early, the phi gets a second slot rather than a split edge.
//!
//! Two values may share a slot unless they need it at one point and differ there: Boissinot et al.,
//! "Revisiting Out-of-SSA Translation for Correctness, Code Quality, and Efficiency" (2009).
//!
//! [`selection`] picks the values, and [`prepare`] clears the way. The [`plan`] lists their reads,
//! [`lifetimes`] and [`sharing`] give them slots, and [`rewrite`] adds those. [`check`] and
//! [`debug_info`] follow.

mod check;
mod debug_info;
mod lifetimes;
mod options;
mod plan;
mod prepare;
mod rewrite;
mod selection;
mod sharing;

use options::{Options, Share};
use plan::Plan;
use selection::Selection;

use super::declare::{Outcome, Pass, Passes};
use crate::analysis::Dominance;
use crate::llvm::{Changed, Function, Host, Remark};

pub const PASSES: Passes = &[&Pass::transform(
    c"ssa-demote",
    "Leaves SSA form, with stack slots that values share. Replaces reg2mem.",
    run,
)
.modes(&[
    "",
    "eh-pads;check",
    "phis;check",
    "phis;share=trivial;keep-ivs;check",
    "share=none;keep-canonical-ivs;check",
    "share=webs;keep-ivs;check",
    "all;share=all;check",
])];

fn run<'ir>(host: Host<'ir>, function: Function<'ir>, &options: &Options) -> Outcome {
    if function.blocks().nth(1).is_none() {
        return Ok(Changed::Nothing);
    }
    let mut dominance = Dominance::new(function);
    let selection = Selection::new(host, function, &dominance, options);
    if let Some((place, reason)) = prepare::find_obstacle(function, &dominance, &selection) {
        host.remark(Remark::missed("NotDemoted", place, format!("function not demoted: {reason}")));
        return Ok(Changed::Nothing);
    }
    let changed = prepare::run(function, &dominance, &selection)?;
    if changed == Changed::ControlFlow {
        dominance = Dominance::new(function);
    }

    // A second return from setjmp sees slots that look dead on the path to longjmp.
    let returns_twice = function.calls_returns_twice();
    let share = if returns_twice { Share::None } else { options.share };
    let plan = Plan::new(&dominance, &selection, share);
    if plan.values.is_empty() {
        return Ok(changed);
    }
    let ranges = lifetimes::LiveRanges::new(&dominance, &plan, returns_twice);
    if ranges.is_approximate {
        let message = "some slots are not shared: too many values live too long".to_owned();
        host.remark(Remark::missed("Budget", function.entry().terminator(), message));
    }
    let slots = sharing::assign(&plan, ranges, share);

    let snapshot = options.check.then(|| check::Snapshot::take(&dominance));
    let rewritten = rewrite::apply(function, &dominance, &plan, &slots);
    if let Some(snapshot) = snapshot {
        let phis = plan.values.iter().filter_map(|value| value.instruction.as_phi());
        snapshot.verify(function, &dominance, &phis.collect())?;
    }
    debug_info::update(function, &dominance, &plan, &slots, &rewritten);
    rewritten.erase_phis(&plan);

    if host.wants_remarks(function) {
        let message = format!("demoted {} values to {} slots", plan.values.len(), slots.len());
        host.remark(Remark::passed("Demoted", function.entry().terminator(), message));
    }
    Ok(changed.max(Changed::Instructions))
}
