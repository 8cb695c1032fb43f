//! Applies a plan: adds the phis, and removes the allocas with their accesses.

use fixedbitset::FixedBitSet;

use super::debug_info::DebugInfo;
use super::slots::Slots;
use crate::graph::ssa::Ssa;
use crate::llvm::{Cfg, Function, Host, Instruction, Operation, Phi, Value};
use crate::transform::planned_phis::PlannedPhis;

/// Returns the new phis. `values` is scratch space, for what each access reads or writes. `held` gets
/// the allocas whose address a stray user has stored.
pub fn apply<'ir>(
    host: Host<'ir>,
    function: Function<'ir>,
    cfg: &Cfg<'ir>,
    slots: &Slots<'ir>,
    ssa: &Ssa,
    values: &mut Vec<Value<'ir>>,
    held: &mut Vec<Instruction<'ir>>,
) -> Vec<Phi<'ir>> {
    let mut debug_info = DebugInfo::take(function, slots);
    let planned = PlannedPhis::create(cfg, ssa, |variable| slots.variables[variable].ty);
    let noundef = find_noundef(slots);

    // A definition comes before the loads that see it, so by the time a store is met, its operand
    // is no longer a promoted load. That is all it takes for copies to vanish.
    values.clear();
    values.reserve(slots.accesses.len());
    let mut non_null = Vec::new();
    let mut erase_later = Vec::new();
    for (id, &instruction) in slots.instructions.iter_enumerated() {
        let ty = || slots.variables[slots.accesses[id].variable].ty;
        let mut is_needed = false;
        let value = match slots.operations[id] {
            Operation::Load => {
                let value = planned.value(ssa.reaching[id], ty, |write| values[write.index()]);
                if noundef.contains(id.index()) {
                    if value.is_undef_or_poison() {
                        instruction.precede_with_undefined_behaviour();
                    } else if instruction.has_nonnull_metadata() {
                        non_null.push((instruction, value));
                        is_needed = true;
                    }
                }
                instruction.replace_uses_with(value);
                value
            }
            Operation::Store => {
                let value = instruction.operand(0);
                debug_info.describe_store(slots, id, value);
                value
            }
            Operation::LifetimeStart => ty().undef(),
            Operation::LifetimeEnd => ty().poison(),
        };
        values.push(value);
        // Erasing hands debug records on to the next instruction. Along a run of accesses they would
        // pile up and move again and again, so those that have any are erased backwards.
        if is_needed || instruction.has_debug_records() {
            erase_later.push(instruction);
        } else {
            instruction.erase();
        }
    }

    planned.connect(cfg, ssa, |write| values[write.index()]);
    debug_info.finish(cfg, ssa, &planned.phis);
    if !planned.phis.is_empty() && function.ignores_signed_zeros() {
        planned.phis.iter().for_each(|phi| phi.set_no_signed_zeros());
    }
    // Only now are the phis whole, so that LLVM can reason about them.
    for (load, pointer) in non_null {
        if !pointer.is_known_non_zero(load) {
            host.assume_non_null(pointer, load);
        }
    }

    Instruction::erase_backwards(&erase_later);
    // By now the symbol table has room for more names without growing.
    planned.name(ssa, |variable| slots.variables[variable].alloca.value());
    for &variable in &slots.with_stray_uses {
        erase_stray_users(slots.variables[variable].alloca, held);
    }
    slots.variables.iter().rev().for_each(|slot| slot.alloca.erase());
    planned.phis.raw
}

/// Metadata lives in one table for the whole context, which erasing searches too. Asking for all
/// accesses in a tight loop lets those cache misses overlap.
fn find_noundef(slots: &Slots<'_>) -> FixedBitSet {
    let accesses = if slots.has_metadata { &slots.instructions.raw[..] } else { &[] };
    (0..accesses.len()).filter(|&id| accesses[id].has_noundef_metadata()).collect()
}

/// Recurses once, into a cast of the alloca.
fn erase_stray_users<'ir>(address: Instruction<'ir>, held: &mut Vec<Instruction<'ir>>) {
    while let Some(operand) = address.uses().next() {
        let user = operand.user();
        if user.is_droppable() {
            operand.drop_from_assume();
            continue;
        }
        if user.keeps_address() {
            erase_stray_users(user, held);
        } else if !user.ty().is_void() {
            user.replace_uses_with(user.ty().poison());
        }
        if user.as_stack_access().is_some_and(|access| access.stores_alloca) {
            held.extend(user.stored_alloca());
        }
        user.erase();
    }
}
