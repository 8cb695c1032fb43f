//! The limit on what LLVM's ScalarEvolution is asked about.

use index_vec::index_vec;

use crate::analysis::Dominance;
use crate::graph::Loops;

const MAX_BLOCKS: usize = 8192;
/// The most loop headers that may dominate one block, whether the loops nest or follow each other.
const MAX_LOOPS_ABOVE: u32 = 64;

/// ScalarEvolution recurses into nests and along chains of phis, and searches the blocks above each
/// loop. On a larger function it could overflow the stack, or take cubic time.
pub fn suits_scalar_evolution(dominance: &Dominance<'_>, loops: &Loops) -> bool {
    let (tree, blocks) = (dominance.tree(), dominance.graph().node_count());
    let mut loops_above = index_vec![0; blocks];
    blocks <= MAX_BLOCKS
        && tree.preorder().all(|(_, node)| {
            let outer = tree.immediate_dominator(node).map_or(0, |node| loops_above[node]);
            loops_above[node] = outer + u32::from(loops.headed_by(node).is_some());
            loops_above[node] <= MAX_LOOPS_ABOVE
        })
}
