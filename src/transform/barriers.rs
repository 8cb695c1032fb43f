//! Keeps LLVM's later passes from going wrong in a function that a loop pass has changed.
//!
//! They move accesses across some instructions that synchronise, and vectorise some calls of the
//! maths library out of their conditions. In the plain build a possible overlap or a check often
//! holds them back, and our passes remove just those.

use crate::analysis::speculation::MathsGuard;
use crate::analysis::{Dominance, Pragmas};
use crate::graph::Loops;
use crate::llvm::{Builder, Function, Host, Instruction, Opcode};

const VECTORIZED: &str = "llvm.loop.isvectorized";

/// Changes no edge.
pub fn insert<'ir>(host: Host<'ir>, function: Function<'ir>) {
    if function.module().has_compiler_barrier() {
        fence_synchronization(host, function);
    }
    keep_maths_calls_scalar(host, function);
}

fn fence_synchronization<'ir>(host: Host<'ir>, function: Function<'ir>) {
    let follows_fence = |instruction: Instruction<'ir>| {
        instruction.and_those_before().nth(1).is_some_and(|it| it.opcode() == Opcode::Fence)
    };
    for before in function.instructions() {
        if host.hides_synchronization(before) && !follows_fence(before) {
            Builder { before }.compiler_barrier();
        }
    }
}

fn keep_maths_calls_scalar<'ir>(host: Host<'ir>, function: Function<'ir>) {
    let dominance = Dominance::new(function);
    let (cfg, loops) = (dominance.cfg(), Loops::new(dominance.graph(), dominance.tree()));
    let pragmas = Pragmas::new(&dominance, &loops);
    let sets_errno = |call| MathsGuard::of(host, &dominance, call).is_some();
    for id in loops.iter().filter(|&id| loops.is_innermost(id) && !pragmas.bind(id)) {
        let blocks = loops.nodes(id).iter().map(|&node| cfg.block(node));
        if blocks.clone().flat_map(|block| block.instructions()).any(sets_errno) {
            let header = cfg.block(loops.header(id));
            let latches = blocks.filter(|block| block.successors().any(|to| to == header));
            for latch in latches.filter(|latch| latch.loop_tag(VECTORIZED).is_none()) {
                latch.add_numbered_loop_tag(VECTORIZED, 1);
                // The SLP vectoriser would join the calls of neighbouring trips.
                latch.add_loop_tag("llvm.loop.unroll.disable");
            }
        }
    }
}
