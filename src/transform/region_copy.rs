//! Copies regions: sets of blocks, such as a loop or the tail of its body.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Repair;
use crate::analysis::{Dominance, dies_in_its_block};
use crate::llvm::{Block, Instruction, Opcode, Phi, Use};

/// Fails, with an instruction and the reason, unless [`copy`] may copy these blocks.
pub fn check_copyable<'ir>(blocks: &[Block<'ir>]) -> Result<(), (Instruction<'ir>, &'static str)> {
    let inside: FxHashSet<_> = blocks.iter().collect();
    for &block in blocks {
        if block.has_address_taken() || block.terminator().opcode() == Opcode::IndirectBr {
            return Err((block.terminator(), "has a block whose address is taken"));
        }
        if let Some(call) = block.instructions().find(|instruction| instruction.is_convergent()) {
            return Err((call, "has a convergent call"));
        }
        if let Some(call) = block.instructions().find(|instruction| instruction.is_noduplicate()) {
            return Err((call, "has a noduplicate call"));
        }
        let users_outside = |instruction: Instruction<'ir>| {
            instruction.uses().map(Use::user).filter(|user| !inside.contains(&user.block()))
        };
        let mut bound = block.values_that_no_phi_can_carry().into_iter();
        if let Some(value) = bound.find(|&instruction| users_outside(instruction).next().is_some())
        {
            return Err((value, "has a token or an alloca that would have to leave it in a phi"));
        }
        if let Some(value) = block
            .instructions()
            .find(|&value| users_outside(value).any(Instruction::is_exception_pad))
        {
            return Err((value, "has a value that an exception pad outside it reads"));
        }
        let pads = block.successors().filter(|to| !inside.contains(to));
        let mut pads = pads.filter_map(Block::exception_pad);
        if pads.any(|pad| pad.opcode() == Opcode::LandingPad && pad.ty().is_token()) {
            return Err((block.terminator(), "has a statepoint that cannot share its landing pad"));
        }
    }
    Ok(())
}

/// The copy of each block.
pub type BlockCopies<'ir> = FxHashMap<Block<'ir>, Block<'ir>>;

/// Copies disjoint regions of one function. Each copy has loop ids and alias scopes of its own, and
/// leads to where its original does.
///
/// `connect` then changes edges so that the copies are entered. It may also lead a copy into its
/// original. Phis follow the edges, and later code gets the values of whichever ran last.
///
/// Returns the phis that merge the two. Takes time linear in the function.
pub fn copy<'ir>(
    regions: &[Vec<Block<'ir>>],
    connect: impl FnOnce(&BlockCopies<'ir>),
) -> (BlockCopies<'ir>, Vec<Phi<'ir>>) {
    let Some(function) = regions.first().map(|blocks| blocks[0].function()) else {
        return Default::default();
    };
    let pairs =
        regions.iter().flat_map(|blocks| blocks.iter().copied().zip(Block::copy_all(blocks)));
    let pairs: Vec<_> = pairs.collect();
    let copies = pairs.iter().copied().collect();
    let mut repair = Repair::default();
    for (original, copy) in pairs.iter().flat_map(|(a, b)| a.instructions().zip(b.instructions())) {
        let is_wanted = !dies_in_its_block(original.value())
            || original.debug_users().into_iter().next().is_some();
        if is_wanted && original.may_pass_through_phi() {
            let variable = repair.add_variable(original.value());
            repair.define(variable, copy);
        }
    }

    connect(&copies);
    let dominance = Dominance::new(function);
    let originals = pairs.iter().map(|&(original, copy)| (copy, original)).collect();
    let mut seen = FxHashSet::default();
    for block in pairs
        .iter()
        .flat_map(|&(original, copy)| [original, copy].into_iter().chain(copy.successors()))
    {
        if seen.insert(block) {
            block.phis().for_each(|phi| follow_edges(phi, &dominance, &originals));
        }
    }
    (copies, repair.apply(&dominance))
}

/// An edge from a copy carries what the original's did, until that value is repaired.
fn follow_edges<'ir>(phi: Phi<'ir>, dominance: &Dominance<'ir>, originals: &BlockCopies<'ir>) {
    let cfg = dominance.cfg();
    let sources = dominance.graph().predecessors(cfg.node(phi.block()));
    let mut listed: Vec<_> = phi.incoming().map(|(_, from)| cfg.node(from)).collect();
    listed.sort_unstable();
    if listed == sources {
        return;
    }
    let inputs = phi.values_by_block();
    phi.retain_incoming(|_| false);
    for from in sources.iter().map(|&node| cfg.block(node)) {
        phi.add_incoming(*inputs.get(&from).unwrap_or_else(|| &inputs[&originals[&from]]), from);
    }
}

/// Puts a copy beside each region, whose first block its guard alone enters, by its only edge. Both
/// get a new block to be entered through, and `choose` makes the guard pick one of those two.
pub fn version<'ir>(
    guards: &[Block<'ir>],
    regions: &[Vec<Block<'ir>>],
    mut choose: impl FnMut(usize, Block<'ir>, Block<'ir>),
) -> BlockCopies<'ir> {
    let connect = |copies: &BlockCopies<'ir>| {
        for (index, (&guard, blocks)) in guards.iter().zip(regions).enumerate() {
            let [original, copy] =
                [blocks[0], copies[&blocks[0]]].map(|block| enter_through_new_block(guard, block));
            choose(index, original, copy);
        }
    };
    copy(regions, connect).0
}

pub(super) fn enter_through_new_block<'ir>(from: Block<'ir>, header: Block<'ir>) -> Block<'ir> {
    let entry = Block::create("", from.terminator(), Some(header));
    entry.set_jump(header);
    entry.value().name_after(header.value(), ".entry");
    for phi in header.phis() {
        for index in (0..phi.incoming_count()).filter(|&index| phi.incoming_block(index) == from) {
            phi.set_incoming_block(index, entry);
        }
    }
    entry
}
