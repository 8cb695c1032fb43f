//! Lets blocks that end in `unreachable` go on to wherever that costs least.
//!
//! Control never gets that far, so any target is right. The function's exit would be a dear one: every
//! loop and join on the way would need a test to let the edge go past.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashSet;

use crate::analysis::{Dominance, Edge};
use crate::graph::Node;
use crate::llvm::{Block, Opcode, Phi};
use crate::transform::region_copy::check_copyable;
use crate::transform::split_edge;

/// In instructions, without its phis: enough to take the exception out of its pair, call and stop.
const MAX_HANDLER_SIZE: usize = 3;

pub fn is_dead_end(block: Block<'_>) -> bool {
    block.terminator().opcode() == Opcode::Unreachable && !block.has_convergent_call_or_token()
}

/// Takes apart the edges into each block that holds nothing else. Returns whether there were any.
pub fn separate(dominance: &Dominance<'_>) -> bool {
    let is_bare = |block: &Block<'_>| is_dead_end(*block) && block.instructions().count() == 1;
    let ends = dominance.preorder().filter(is_bare);
    let edges = ends.flat_map(|end| dominance.edges_into(end).skip(1));
    let edges = Vec::from_iter(edges.filter(|edge| dominance.is_reachable(edge.from)));
    edges.iter().for_each(|&edge| split_edge(edge, false).set_unreachable());
    !edges.is_empty()
}

/// Moves a copy of each shared handler, such as a call of `std::terminate`, into the pads that jump
/// to it. That takes fewer instructions than the tests on the way. Returns whether there were any.
pub fn inline_handlers<'ir>(dominance: &Dominance<'ir>) -> bool {
    let is_handler = |&block: &Block<'ir>| {
        is_dead_end(block)
            && !dominance.has_one_source(block)
            && block.instructions().skip(block.phis().count()).nth(MAX_HANDLER_SIZE).is_none()
            && check_copyable(&[block]).is_ok()
    };
    let only_jumps = |block: &Block<'ir>| {
        block.is_exception_pad()
            && block.terminator().opcode() == Opcode::Br
            && block.successors().len() == 1
    };
    let pads_of =
        |end| Vec::from_iter(dominance.edges_into(end).map(|edge| edge.from).filter(only_jumps));
    let handlers = dominance.preorder().filter(is_handler).map(|end| (end, pads_of(end)));
    let handlers = Vec::from_iter(handlers.filter(|(_, pads)| !pads.is_empty()));
    for (end, pads) in &handlers {
        let inputs = Vec::from_iter(end.phis().map(Phi::values_by_block));
        // Each copy of the block itself would have the inputs of all.
        let model = Block::copy_all(&[*end])[0];
        model.phis().for_each(|phi| phi.retain_incoming(|_| false));
        for &pad in pads {
            let copy = Block::copy_all(&[model])[0];
            copy.phis().zip(&inputs).for_each(|(phi, inputs)| phi.add_incoming(inputs[&pad], pad));
            pad.set_successor(0, copy);
            copy.merge_into_predecessor();
        }
        model.erase();
        let served = FxHashSet::from_iter(pads);
        end.phis().for_each(|phi| phi.retain_incoming(|from| !served.contains(&from)));
        if end.value().has_use_count(0) {
            // Unreachable blocks may use them.
            let used = end.instructions().filter(|instruction| !instruction.has_use_count(0));
            used.for_each(|instruction| instruction.replace_uses_with(instruction.ty().poison()));
            end.erase();
        }
    }
    !handlers.is_empty()
}

/// Adds the phis that get an input. Returns whether anything has changed.
pub fn lead_on<'ir>(dominance: &Dominance<'ir>, phis: &mut Vec<Phi<'ir>>) -> bool {
    let (cfg, tree) = (dominance.cfg(), dominance.tree());
    let ends = dominance.preorder().filter(|&block| is_dead_end(block));
    let ways_out = ways_out(dominance);
    // One of several sources may lie outside a loop into which the way out leads back.
    let loops_may_grow = !dominance.preorder().any(Block::has_convergent_call_or_token);
    let target = |end: Block<'ir>| {
        let head = tree.immediate_dominator(cfg.node(end));
        let head = head.filter(|_| loops_may_grow || dominance.has_one_source(end));
        let way_out = || ways_out[head?].map(|node| cfg.block(node));
        other_arm(dominance, end).or_else(way_out).map(|to| Edge { from: end, to })
    };
    let edges = Vec::from_iter(ends.filter_map(target));
    for &Edge { from, to } in &edges {
        from.set_jump(to);
        to.phis().for_each(|phi| phi.add_incoming(phi.ty().poison(), from));
    }
    let targets = FxHashSet::from_iter(edges.iter().map(|edge| edge.to));
    phis.extend(dominance.preorder().filter(|block| targets.contains(block)).flat_map(Block::phis));
    !edges.is_empty()
}

/// Where a failed check would have gone if it had passed.
fn other_arm<'ir>(dominance: &Dominance<'ir>, end: Block<'ir>) -> Option<Block<'ir>> {
    let head = dominance.immediate_dominator(end).filter(|_| dominance.has_one_source(end))?;
    let (branch, mut others) =
        (head.terminator(), head.successors().filter(|&target| target != end));
    let other = others.next().filter(|&first| others.all(|other| other == first))?;
    // Of two arms that are both dead ends, only one may lead to the other.
    let closes_a_cycle = dominance.block_dominates(other, head)
        || is_dead_end(other) && dominance.rank(other) < dominance.rank(end);
    let is_fit = branch.uses().next().is_none() && !other.is_exception_pad();
    (is_fit && !closes_a_cycle).then_some(other)
}

/// For each node, the farthest target of a forward edge that leaves what it dominates. A second
/// edge to there needs no test that the first does not, and changes no dominator.
fn ways_out(dominance: &Dominance<'_>) -> IndexVec<Node, Option<Node>> {
    let (graph, tree) = (dominance.graph(), dominance.tree());
    let mut ways: IndexVec<Node, Option<Node>> = index_vec![None; graph.node_count()];
    for (rank, node) in tree.preorder().rev() {
        let targets = graph.successors(node).iter().copied().chain(ways[node]);
        let outside = targets.filter(|&to| tree.rank(to) >= Some(tree.subtree(rank).end));
        ways[node] = outside.max_by_key(|&to| tree.rank(to));
        if let Some(parent) = tree.immediate_dominator(node) {
            ways[parent] =
                [ways[parent], ways[node]].into_iter().flatten().max_by_key(|&to| tree.rank(to));
        }
    }
    ways
}
