//! Turns the loads and stores of stack slots into SSA values.
//!
//! [`slots`] lists the accesses, and [`crate::graph::ssa`] plans the phis without touching the IR.
//! One pass of [`rewrite`] over the list applies that plan, and [`debug_info`] follows it.

mod debug_info;
mod rewrite;
mod slots;

pub use rewrite::apply;
pub use slots::{Obstacle, Slots, find_obstacle};

use crate::analysis::Dominance;
use crate::graph::ssa::{Form, Planner};
use crate::llvm::{Host, StackSlot};

/// Promotes slots that a pass has made for its own variables.
pub fn promote<'ir>(host: Host<'ir>, dominance: &Dominance<'ir>, variables: &[StackSlot<'ir>]) {
    let (mut slots, mut planner) = (Slots::default(), Planner::default());
    slots.collect_among(dominance, variables.iter().map(|&slot| *slot).collect());
    let ssa = slots.plan(&mut planner, dominance, Form::Pruned);
    apply(
        host,
        dominance.function(),
        dominance.cfg(),
        &slots,
        ssa,
        &mut Vec::new(),
        &mut Vec::new(),
    );
}
