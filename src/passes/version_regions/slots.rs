//! `via-slots`: lets scalars cross the boundaries of regions through the stack.
//!
//! What cannot be stored where it has to be, such as the result of an `invoke`, stays in SSA form.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::llvm::{Block, Function, Instruction, Phi, StackSlot, Use};

pub fn demote_boundaries<'ir>(function: Function<'ir>, regions: &[Vec<Block<'ir>>]) {
    let mut seen = FxHashSet::default();
    for blocks in regions {
        let inside: FxHashSet<_> = blocks.iter().copied().collect();
        let exits =
            blocks.iter().flat_map(|block| block.successors()).filter(|to| !inside.contains(to));
        for block in [blocks[0]].into_iter().chain(exits).filter(|&block| seen.insert(block)) {
            Vec::from_iter(block.phis()).into_iter().for_each(|phi| demote_phi(function, phi));
        }
    }
    for blocks in regions {
        let inside: FxHashSet<_> = blocks.iter().copied().collect();
        for definition in Vec::from_iter(blocks.iter().flat_map(|block| block.instructions())) {
            let outside: Vec<_> = definition
                .uses()
                .filter(|operand| !inside.contains(&operand.user().block()))
                .collect();
            if !outside.is_empty() {
                demote_uses(function, definition, &outside);
            }
        }
    }
}

fn new_slot<'ir>(function: Function<'ir>, value: Instruction<'ir>) -> StackSlot<'ir> {
    let slot = StackSlot::prepend(function, value.ty());
    slot.name_after(value.value(), ".slot");
    slot
}

fn demote_phi<'ir>(function: Function<'ir>, phi: Phi<'ir>) {
    let can_store = phi
        .incoming()
        .all(|(value, from)| !from.is_catchswitch() && value != from.terminator().value());
    let Some(top) =
        phi.block().first_insertion_point().filter(|_| can_store && phi.ty().fits_in_memory())
    else {
        return;
    };
    if phi.uses().map(Use::user).any(|user| user.block() == phi.block() && user.is_exception_pad())
    {
        return;
    }
    let (slot, mut stored) = (new_slot(function, *phi), FxHashSet::default());
    // In a block that only loops, the load has to come before the store for the next trip.
    let (load, name) = (slot.load_ahead_of_records(top), phi.name());
    for (value, from) in phi.incoming().filter(|&(_, from)| stored.insert(from)) {
        slot.store_before(value, from.terminator());
    }
    phi.replace_uses_with(load.value());
    phi.erase();
    load.set_name(&name);
}

fn demote_uses<'ir>(function: Function<'ir>, definition: Instruction<'ir>, uses: &[Use<'ir>]) {
    let after = definition.first_place_after();
    let Some(after) = after.filter(|_| definition.ty().fits_in_memory()) else { return };
    let slot = new_slot(function, definition);
    slot.store_before(definition.value(), after);
    let mut loads = FxHashMap::default();
    for &operand in uses {
        let block = operand.block();
        let is_read_by_pad = operand.user().is_exception_pad();
        if let Some(top) =
            block.first_insertion_point().filter(|_| block != definition.block() && !is_read_by_pad)
        {
            let load = *loads.entry(block).or_insert_with(|| slot.load_ahead_of_records(top));
            load.name_after(definition.value(), ".reload");
            operand.set(load.value());
        }
    }
}
