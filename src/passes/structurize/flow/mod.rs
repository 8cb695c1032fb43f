//! `flow`: takes a structured function to the form in which AMDGPU runs it.
//!
//! Every conditional has one arm, on its true edge, and a join of its own. Every loop has an exit of
//! its own, on the true edge of its latch.
//!
//! [`folding`] removes the branches that a `select` can do, [`turns`] gives each arm a test, and
//! [`polarity`] swaps the edges. [`registers`] runs earlier, after the nesting.

mod folding;
mod polarity;
pub mod registers;
mod turns;

use super::placeholders::tidy;
use super::switches;
use super::uniform::Screen;
use crate::analysis::{Dominance, can_test};
use crate::graph::structure;
use crate::graph::{Construct, RegionTree};
use crate::llvm::{Function, Host};
use crate::transform::reroute::{self, Packing};

/// Returns whether there was anything to do.
pub fn run<'ir>(
    host: Host<'ir>,
    function: Function<'ir>,
    screen: &Screen<'ir>,
    no_undef: bool,
) -> bool {
    let mut changed = folding::run(&screen.view(function), screen);

    let (mut phis, view) = (Vec::new(), screen.view(function));
    let regions = RegionTree::new(view.graph(), view.tree());
    let is_chosen = |id| match regions.constructs()[id] {
        Construct::Conditional { head, join, .. } => {
            can_test(view.cfg().block(head)) && !view.cfg().block(join).is_exception_pad()
        }
        _ => true,
    };
    if let (_, Some(plan)) = structure::seal(view.graph(), &regions, false, is_chosen) {
        reroute::apply(&view, &plan, Packing::for_lanes(&view), &mut phis);
        tidy(host, &Dominance::new(function), std::mem::take(&mut phis), no_undef);
        changed = true;
    }
    if turns::run(&screen.view(function), &mut phis) {
        tidy(host, &Dominance::new(function), phis, no_undef);
        changed = true;
    }
    let view = screen.view(function);
    changed |= switches::lower(function, |block| view.is_reachable(block));
    changed |= folding::run(&screen.view(function), screen);
    polarity::run(&screen.view(function)) || changed
}
