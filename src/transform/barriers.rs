//! Keeps LLVM's later passes from going wrong in a function that a loop pass has changed.
//!
//! They move accesses across some instructions that synchronise, and vectorise some calls of the
//! maths library out of their conditions. In the plain build a possible overlap or a check often
//! holds them back, and our passes remove just those.

use crate::llvm::{Block, Builder, Function, Host, Instruction};

/// Puts a compiler barrier before each such instruction. Changes no edge.
pub fn insert<'ir>(host: Host<'ir>, function: Function<'ir>) {
    let follows_barrier = |instruction: Instruction<'ir>| {
        instruction.and_those_before().nth(1).is_some_and(Instruction::is_compiler_barrier)
    };
    for before in function.instructions().filter(|_| function.module().has_compiler_barrier()) {
        if host.hides_synchronization(before) && !follows_barrier(before) {
            Builder { before }.compiler_barrier();
        }
    }
}

/// Keeps both vectorisers from a loop.
pub fn keep_scalar(latch: Block<'_>) {
    latch.add_numbered_loop_tag("llvm.loop.isvectorized", 1);
    // The SLP vectoriser would join the calls of neighbouring trips.
    latch.add_loop_tag("llvm.loop.unroll.disable");
}
