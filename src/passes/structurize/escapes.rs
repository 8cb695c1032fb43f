//! Carries out of each loop the values that no longer dominate their uses after it.

use rustc_hash::FxHashMap;

use crate::analysis::{Dominance, Edge};
use crate::graph::{Loop, Loops};
use crate::llvm::{Block, Instruction, Phi, Use};
use crate::transform::Repair;

/// `before` describes the function as it was. `pads` have moved into loops, onto the edges of the
/// blocks that are given with them. Returns the new phis.
pub fn carry_out<'ir>(
    before: &Dominance<'ir>,
    loops: &Loops,
    after: &Dominance<'ir>,
    pads: &[(Block<'ir>, Instruction<'ir>)],
) -> Vec<Phi<'ir>> {
    let (mut repair, mut is_needed) = (Repair::default(), false);
    let pads = FxHashMap::from_iter(pads.iter().copied());
    for (_, node) in before.tree().preorder() {
        let (Some(own_loop), block) = (loops.innermost(node), before.cfg().block(node)) else {
            continue;
        };
        for definition in block.instructions().chain(pads.get(&block).copied()) {
            let Some(outermost) = reach(definition, own_loop, before, loops, after) else {
                continue;
            };
            let variable = repair.add_variable(definition.value());
            is_needed = true;
            repair.define_at_end(variable, before.function().entry(), definition.ty().poison());
            // A value from an earlier trip was never used, so no header needs a phi for it.
            let enclosing = std::iter::successors(Some(own_loop), |&id| {
                loops.parent(id).filter(|_| id != outermost)
            });
            for header in enclosing
                .map(|id| loops.header(id))
                .filter(|&header| before.cfg().block(header) != definition.block())
            {
                repair.define_at_end(
                    variable,
                    before.cfg().block(header),
                    definition.ty().poison(),
                );
            }
        }
    }
    if is_needed { repair.apply(after) } else { Vec::new() }
}

/// If a value needs repair, the smallest loop that holds its lost uses, or else its outermost.
fn reach<'ir>(
    definition: Instruction<'ir>,
    own_loop: Loop,
    before: &Dominance<'ir>,
    loops: &Loops,
    after: &Dominance<'ir>,
) -> Option<Loop> {
    let home = definition.block();
    // The result of an invoke exists only on its normal edge.
    let edge = Edge::of_result(definition);
    let is_reached = |block| {
        edge.map_or_else(
            || after.block_dominates(home, block),
            |edge| after.edge_dominates(edge, block),
        )
    };
    let is_lost = |&operand: &Use<'ir>| {
        !is_reached(operand.block()) && !after.dominates_use(definition.value(), operand)
    };
    let mut lost = definition.uses().filter(is_lost).map(Use::block).peekable();
    if lost.peek().is_none() {
        let mut records = definition.debug_users().into_iter();
        return records.any(|record| !is_reached(record.place().block())).then_some(own_loop);
    }
    Some(lost.fold(own_loop, |mut id, block| {
        let node = before.cfg().find(block);
        while let Some(parent) =
            loops.parent(id).filter(|_| !node.is_some_and(|node| loops.contains(id, node)))
        {
            id = parent;
        }
        id
    }))
}
