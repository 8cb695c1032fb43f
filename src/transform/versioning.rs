//! Puts a copy beside a region with one entry, and picks between the two at run time.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Repair;
use crate::analysis::{Dominance, Edge};
use crate::llvm::{Block, Instruction, Value};

/// Whether [`version`] can copy these blocks.
pub fn can_copy(blocks: &[Block<'_>]) -> bool {
    blocks.iter().all(|block| {
        let end = block.terminator();
        let is_plain_branch =
            end.condition().is_some() || end.operand_count() == 1 && block.successors().len() == 1;
        is_plain_branch
            && !block.has_address_taken()
            && !block.is_exception_pad()
            && block.instructions().all(|instruction| !instruction.effects().forbids_copy)
    })
}

pub struct Versions<'ir> {
    /// The new block through which the original is entered.
    pub entry: Block<'ir>,
    /// In the order of the originals.
    pub copies: Vec<Block<'ir>>,
}

/// Makes `entry.from`, whose only edge is the only one into `blocks`, run those if `test` holds and
/// a copy of them if not. Later code gets the values of whichever ran. Takes time linear in the
/// function.
pub fn version<'ir>(entry: Edge<'ir>, blocks: &[Block<'ir>], test: Value<'ir>) -> Versions<'ir> {
    let copies = Block::copy_all(blocks);
    let copy_of: FxHashMap<_, _> = blocks.iter().copied().zip(copies.iter().copied()).collect();
    let entries = [entry.to, copy_of[&entry.to]].map(|it| enter_through_new_block(entry.from, it));
    entry.from.set_branch(test, entries[0], entries[1]);

    // Unreachable blocks may lead into the middle of the region, but not of its copy.
    let sources: FxHashSet<_> = copies.iter().chain(&entries).collect();
    for phi in copies.iter().flat_map(|block| block.phis()) {
        let stale = (0..phi.incoming_count())
            .rev()
            .filter(|&it| !sources.contains(&phi.incoming_block(it)));
        stale.for_each(|index| phi.remove_incoming(index));
    }

    // The copies' edges out of the region carry the originals' values, until those are repaired.
    let mut exits: Vec<_> = blocks.iter().flat_map(|block| block.successors()).collect();
    let mut seen = FxHashSet::default();
    exits.retain(|&to| !copy_of.contains_key(&to) && seen.insert(to));
    for phi in exits.into_iter().flat_map(Block::phis) {
        for (value, from) in Vec::from_iter(phi.incoming()) {
            copy_of.get(&from).inspect(|&&copy| phi.add_incoming(value, copy));
        }
    }

    let mut repair = Repair::default();
    let instructions = |blocks: &[Block<'ir>]| -> Vec<Instruction<'ir>> {
        blocks.iter().flat_map(|block| block.instructions()).collect()
    };
    for (original, copy) in instructions(blocks).into_iter().zip(instructions(&copies)) {
        if !original.ty().is_void() {
            let variable = repair.add_variable(original.value());
            repair.define(variable, copy);
        }
    }
    repair.apply(&Dominance::new(entry.from.function()));
    Versions { entry: entries[0], copies }
}

fn enter_through_new_block<'ir>(from: Block<'ir>, header: Block<'ir>) -> Block<'ir> {
    let entry = from.create_forwarder(header, false);
    entry.value().name_after(header.value(), ".entry");
    for phi in header.phis() {
        for index in (0..phi.incoming_count()).filter(|&index| phi.incoming_block(index) == from) {
            phi.set_incoming_block(index, entry);
        }
    }
    entry
}
