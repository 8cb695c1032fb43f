//! `ssa-structurize`: turns any control flow into nested sequences, conditionals and loops.
//!
//! ```text
//! entry:  br i1 %a, label %then, label %test        entry:  br i1 %a, label %guard, label %test
//! test:   br i1 %b, label %then, label %done   =>   test:   br i1 %b, label %guard, label %via
//! then:   ...                                       via:    br label %guard
//!                                                   guard:  %take = phi i1 [ true, %entry ], [ true, %test ], [ false, %via ]
//!                                                           br i1 %take, label %then, label %done
//! ```
//!
//! [`crate::graph::structure`] plans the edges. The modules here make the IR follow.

mod escapes;
mod exits;
mod limits;
mod peeling;
mod placeholders;
mod switches;

use rustc_hash::FxHashSet;

use super::declare::{Outcome, Pass, Passes, options};
use crate::analysis::{Dominance, only_tests};
use crate::graph::Loops;
use crate::graph::structure::{self, Rerouting, Role, Shape, Wishes};
use crate::llvm::{Changed, Function, Host, Phi, Remark};
use crate::transform::{redundant_phis, reroute};

pub const PASSES: Passes = &[&Pass::transform(
    c"ssa-structurize",
    "Turns any control flow into nested sequences, conditionals and loops.",
    run,
)
.aimed_at_by(&["branches"])
.modes(&["", "do-while;no-undef;no-switch", "while;no-undef;no-switch", "while;no-undef;peel"])];

options! {
    #[derive(Clone, Copy)]
    pub struct Options {
        shape: Option<Shape>,
        /// add no undef or poison
        no_undef: bool,
        /// with no-undef, peel a loop rather than start a phi at zero
        peel: bool,
        /// two-way branches only
        no_switch: bool,
        /// fail on a function that cannot be structurized
        strict: bool,
    }
}

fn run<'ir>(host: Host<'ir>, function: Function<'ir>, &options: &Options) -> Outcome {
    let options = Options { no_undef: options.no_undef || options.peel, ..options };
    let mut dominance = Dominance::new(function);
    if let Err((at, reason)) = limits::check(function, &dominance, options) {
        let place = host.names(function).of(at.block().value());
        let message = format!("not structurized: {place} {reason}");
        if options.strict {
            return Err(message);
        }
        host.remark(Remark::missed("NotStructurized", at, message));
        return Ok(Changed::Nothing);
    }

    // A switch that becomes a jump needs no block to keep its edges together.
    let mut lowered = options.no_switch && switches::lower(function, |it| !dominance.is_branch(it));
    if lowered {
        dominance = Dominance::new(function);
    }

    // All phis that were added, or whose inputs have changed.
    let mut phis: Vec<Phi<'ir>> = Vec::new();
    let old_size = dominance.graph().node_count();
    if exits::merge(function, &dominance, &mut phis) {
        dominance = Dominance::new(function);
    }
    if let Some(plan) = structure::single_headers(dominance.graph(), dominance.tree()) {
        reroute::apply(&dominance, &plan, &mut phis);
        dominance = Dominance::new(function);
    }
    let loops = Loops::new(dominance.graph(), dominance.tree());
    let mut tests = FxHashSet::default();
    if let Some(plan) = plan_nest(&dominance, &loops, options.shape) {
        let blocks = reroute::apply(&dominance, &plan, &mut phis);
        let new = plan.junctions.iter().rev().zip(blocks.into_iter().rev());
        tests.extend(new.filter(|(it, _)| it.role == Role::Header).map(|(_, block)| block));
        let before = std::mem::replace(&mut dominance, Dominance::new(function));
        phis.extend(escapes::carry_out(&before, &loops, &dominance));
    }

    let added = dominance.graph().node_count() - old_size;
    if added > 0 {
        let seams = if options.peel {
            peeling::run(host, &mut dominance, &mut phis, &tests)
        } else {
            Vec::new()
        };
        let mut seen = FxHashSet::default();
        phis.retain(|&phi| seen.insert(phi));
        if options.no_undef {
            placeholders::fill(&dominance, &phis);
        }
        host.forget_analyses(function);
        redundant_phis::remove(host, &dominance, phis);
        peeling::contract(seams);
        if host.wants_remarks(function) {
            let message = format!("structurized {old_size} blocks with {added} more");
            host.remark(Remark::passed("Structurized", function.entry().terminator(), message));
        }
    }
    lowered |= options.no_switch && switches::lower(function, |_| true);
    Ok(if added > 0 || lowered { Changed::ControlFlow } else { Changed::Nothing })
}

fn plan_nest(dominance: &Dominance<'_>, loops: &Loops, shape: Option<Shape>) -> Option<Rerouting> {
    let block = |node| dominance.cfg().block(node);
    let wishes = Wishes {
        shape,
        only_tests: &|node| only_tests(block(node)),
        is_pinned: &|node| block(node).has_convergent_call_or_token(),
    };
    structure::nest(dominance.graph(), dominance.tree(), loops, &wishes)
}
