//! Makes each `invoke` a conditional like any other, whose second arm starts with a pad of its own.

use rustc_hash::FxHashMap;

use crate::analysis::{Dominance, Edge};
use crate::llvm::{Block, Instruction, Opcode, Phi};
use crate::transform::{move_phi_inputs, split_edge};

pub fn is_shared<'ir>(dominance: &Dominance<'ir>, block: Block<'ir>) -> bool {
    dominance.graph().predecessors(dominance.cfg().node(block)).len() > 1
        && block.is_exception_pad()
}

/// Puts a copy of a shared `landingpad` on each edge to it. The block is then a plain one. Returns
/// whether there were any.
pub fn unshare<'ir>(dominance: &Dominance<'ir>, pads: &[Block<'ir>]) -> bool {
    for &block in pads {
        let pad = block.exception_pad().expect("it is one");
        let edges = dominance
            .edges_into(block)
            .map(|edge| (edge, edge.from.create_forwarder(block, false)));
        let edges = Vec::from_iter(edges);
        move_phi_inputs(block, &FxHashMap::from_iter(edges.iter().copied()));
        let merged = Phi::prepend(block, pad.ty(), edges.len());
        for (edge, own) in edges {
            edge.from.set_successor(1, own);
            own.value().name_after(block.value(), ".own");
            let copy = pad.speculate_with(&Vec::from_iter(pad.operands()), own.terminator());
            copy.set_location(pad.location());
            merged.add_incoming(copy.value(), own);
        }
        merged.name_after(pad.value(), ".any");
        pad.replace_uses_with(merged.value());
        pad.erase();
        if merged.uses().next().is_none() {
            merged.erase();
        }
    }
    !pads.is_empty()
}

/// Where an unwind edge has been sent to a new block, moves its `landingpad` onto the edge. Returns
/// each with the `invoke`'s block. It no longer dominates its uses.
pub fn follow_edges<'ir>(before: &Dominance<'ir>) -> Vec<(Block<'ir>, Instruction<'ir>)> {
    let (cfg, mut moved) = (before.cfg(), Vec::new());
    for (_, node) in before.tree().preorder() {
        let (from, &[_, old]) = (cfg.block(node), before.graph().successors(node)) else {
            continue;
        };
        let to = from.successors().nth(1).expect("it has two");
        if to != cfg.block(old) && from.terminator().opcode() == Opcode::Invoke {
            let pad = cfg.block(old).exception_pad().expect("it was unwound to");
            let own = split_edge(Edge { from, to }, false);
            own.value().name_after(pad.block().value(), ".own");
            pad.move_before(own.terminator());
            moved.push((from, pad));
        }
    }
    moved
}
