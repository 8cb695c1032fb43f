//! `flow`: takes a structured function to the form in which AMDGPU runs it.
//!
//! Every conditional has one arm, on its true edge, and a join of its own. Every loop has an exit of
//! its own, on the true edge of its latch.

mod folding;
mod polarity;
pub mod registers;
mod turns;

use super::uniform::Screen;
use super::{can_test, switches};
use crate::analysis::Dominance;
use crate::graph::structure;
use crate::graph::{Construct, RegionTree};
use crate::llvm::{Function, Host, Phi};
use crate::transform::reroute::{self, Packing};

/// What a phi takes in registers. A type without a fixed size counts as a large one.
fn bits(phi: Phi<'_>) -> u64 {
    phi.block().function().module().store_size(phi.ty()).map_or(u32::MAX.into(), |it| 8 * it)
}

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
        super::tidy(host, &Dominance::new(function), std::mem::take(&mut phis), no_undef);
        changed = true;
    }
    if turns::run(&screen.view(function), &mut phis) {
        super::tidy(host, &Dominance::new(function), phis, no_undef);
        changed = true;
    }
    let view = screen.view(function);
    changed |= switches::lower(function, |block| view.is_reachable(block));
    changed |= folding::run(&screen.view(function), screen);
    polarity::run(&screen.view(function)) || changed
}
