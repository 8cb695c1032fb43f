//! The limit on what LLVM's ScalarEvolution is asked about.

use super::Dominance;
use crate::graph::Loops;

const MAX_BLOCKS: usize = 8192;
const MAX_LOOP_DEPTH: u32 = 128;

/// ScalarEvolution recurses into nests and along chains of phis, and searches the blocks above each
/// loop. On a larger function it could overflow the stack, or take quadratic time.
pub(crate) fn evolution_can_handle(dominance: &Dominance<'_>, loops: &Loops) -> bool {
    dominance.graph().node_count() <= MAX_BLOCKS
        && loops.iter().all(|id| loops.depth(id) <= MAX_LOOP_DEPTH)
}
