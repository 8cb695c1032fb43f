//! Closes regions: code below an exit reads a region's values from phis there, as in LCSSA.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Dominance, dies_in_its_block};
use crate::llvm::{Block, Instruction, Phi};

/// Closes the exits that nothing but the region enters, and returns the new phis. Only its first
/// block may be entered from outside.
pub fn insert<'ir>(dominance: &Dominance<'ir>, region: &[Block<'ir>]) -> Vec<Phi<'ir>> {
    let exits = own_exits(dominance, region);
    let exit_above = |block| {
        let after = exits.partition_point(|&exit| dominance.rank(exit) <= dominance.rank(block));
        exits[..after].last().copied().filter(|&exit| dominance.block_dominates(exit, block))
    };
    let can_leave =
        |it: &Instruction<'ir>| !dies_in_its_block(it.value()) && it.may_pass_through_phi();

    let mut phis = Vec::new();
    for definition in region.iter().flat_map(|block| block.instructions()).filter(can_leave) {
        let mut at_exit = FxHashMap::default();
        for operand in Vec::from_iter(definition.uses()) {
            if let Some(exit) = exit_above(operand.block()) {
                let phi = at_exit.entry(exit).or_insert_with(|| {
                    phis.push(create(dominance, definition, exit));
                    phis[phis.len() - 1]
                });
                operand.set(phi.value());
            }
        }
        for record in definition.debug_users() {
            if let Some(phi) = exit_above(record.place().block()).and_then(|it| at_exit.get(&it)) {
                for index in record.indices_of(definition.value()) {
                    record.set_operand(index, phi.value());
                }
            }
        }
    }
    phis
}

/// In preorder. None of them dominates another.
fn own_exits<'ir>(dominance: &Dominance<'ir>, region: &[Block<'ir>]) -> Vec<Block<'ir>> {
    let inside: FxHashSet<_> = region.iter().copied().collect();
    let successors = region.iter().flat_map(|block| block.successors());
    let mut exits: Vec<_> = successors.filter(|to| !inside.contains(to)).collect();
    exits.sort_unstable_by_key(|&exit| dominance.rank(exit));
    exits.dedup();
    exits.retain(|&exit| dominance.edges_into(exit).all(|edge| inside.contains(&edge.from)));
    exits
}

fn create<'ir>(dominance: &Dominance<'ir>, value: Instruction<'ir>, exit: Block<'ir>) -> Phi<'ir> {
    let cfg = dominance.cfg();
    let sources = dominance.graph().predecessors(cfg.node(exit));
    let phi = Phi::prepend(exit, value.ty(), sources.len());
    phi.value().name_after(value.value(), ".exit");
    sources.iter().for_each(|&from| phi.add_incoming(value.value(), cfg.block(from)));
    phi
}
