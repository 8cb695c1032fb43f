//! `ssa-phi-simplify`: removes the phis that a program does not need.
//!
//! ```text
//! loop:  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]         %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
//!        %j = phi i32 [ 0, %entry ], [ %j.next, %loop ]    =>   %i.next = add i32 %i, 1
//!        %k = phi i32 [ %n, %entry ], [ %k, %loop ]             call void @use(i32 %i, i32 %i, i32 %n)
//!        %i.next = add i32 %i, 1
//!        %j.next = add i32 %j, 1
//!        call void @use(i32 %i, i32 %j, i32 %k)
//! ```
//!
//! Three steps take turns: [`redundant_phis`] for phis that carry one value, [`congruent`] for phis
//! that carry the same values as another, and [`dead_phis`] for those whose value nothing needs.

mod congruent;

use super::declare::{Outcome, Pass, Passes, options};
use crate::analysis::Dominance;
use crate::graph::Loops;
use crate::llvm::{Block, Changed, Function, Host, Phi, Remark};
use crate::transform::{dead_code, dead_phis, redundant_phis};

pub const PASSES: Passes = &[&Pass::transform(
    c"ssa-phi-simplify",
    "Removes trivial, redundant, duplicate and dead phis, cycles included.",
    run,
)];

options! {
    struct Options {
        /// keep the phis at loop exits
        keep_lcssa: bool,
    }
}

/// Each step is near-linear and can give the others more to do. Real programs need few rounds.
/// A function gets these, and as many more as visit [`SPARE_VISITS`] phis.
const FREE_ROUNDS: usize = 64;
const SPARE_VISITS: usize = 1 << 23;

fn run<'ir>(host: Host<'ir>, function: Function<'ir>, options: &Options) -> Outcome {
    let mut blocks: Vec<_> =
        function.blocks().filter(|block| block.phis().next().is_some()).collect();
    if blocks.is_empty() {
        return Ok(Changed::Nothing);
    }
    let dominance = Dominance::new(function);
    let unreachable = blocks.extract_if(.., |&mut block| !dominance.is_reachable(block));
    let unreachable: Vec<_> = unreachable.flat_map(Block::phis).map(|phi| *phi).collect();
    dead_code::erase(&unreachable);
    let mut changed = !unreachable.is_empty();
    if options.keep_lcssa {
        drop_loop_exits(&dominance, &mut blocks);
    }

    let phis = || -> Vec<Phi<'ir>> { blocks.iter().flat_map(|block| block.phis()).collect() };
    let before = phis().len();
    let rounds = FREE_ROUNDS + SPARE_VISITS / before.max(1);
    let is_finished = (0..rounds).any(|_| {
        let progress = redundant_phis::remove(host, &dominance, phis())
            | dead_phis::remove(&phis())
            | congruent::remove(&dominance, &phis());
        changed |= progress;
        !progress
    });

    if changed && host.wants_remarks(function) {
        let at = function.entry().terminator();
        let message = format!("removed {} of {before} phis", before - phis().len());
        host.remark(Remark::passed("Removed", at, message));
        if !is_finished {
            host.remark(Remark::missed("Budget", at, format!("stopped after {rounds} rounds")));
        }
    }
    Ok(Changed::instructions_if(changed))
}

fn drop_loop_exits<'ir>(dominance: &Dominance<'ir>, blocks: &mut Vec<Block<'ir>>) {
    let loops = Loops::new(dominance.graph(), dominance.tree());
    blocks.retain(|&block| {
        let to = dominance.cfg().node(block);
        !dominance.graph().predecessors(to).iter().any(|&from| loops.is_exit(from, to))
    });
}
