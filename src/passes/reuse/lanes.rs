//! Foresees what the vectoriser will do with a loop.

use super::body::{Body, Runs};
use super::memory::Memory;
use super::numbering::{delays, depends_on};
use crate::llvm::{Function, Opcode, Target};

/// How many lanes it can give the loop, if that pays.
pub fn expected_lanes<'ir>(
    function: Function<'ir>,
    target: Target<'ir>,
    body: &Body<'_, 'ir>,
    memory: &Memory<'_, 'ir>,
) -> u32 {
    let tag = |name| body.latch.loop_tag(name);
    let is_forbidden = tag("llvm.loop.vectorize.enable") == Some(0)
        || tag("llvm.loop.vectorize.width") == Some(1)
        || tag("llvm.loop.isvectorized") == Some(1);
    if is_forbidden || body.stays_scalar || body.goes_on_if.is_none() {
        return 1;
    }
    let phis = delays(body, memory, false);
    let mut widest = 0;
    for (id, node) in body.nodes.iter_enumerated() {
        let (instruction, ty) = (node.instruction, node.instruction.ty());
        let is_opaque_call =
            instruction.opcode() == Opcode::Call && !ty.is_void() && !instruction.is_pure();
        // Even distances leave room for vectors of two or more.
        let is_reloaded_soon = node.is_plain_load()
            && memory
                .stores_read_by(id)
                .any(|(store, trips)| store > id && trips % 2 == 1 && trips < 8);
        let is_ordered_sum = phis[id].as_ref().is_some_and(|delay| {
            ty.is_float()
                && !body.nodes[delay.source].instruction.allows_reassociation()
                && depends_on(body, &phis, delay.source, id)
        });
        let lacks_mask =
            node.is_plain_load() && node.runs == Runs::Sometimes && !target.has_masked_load(ty);
        if ty.is_vector() || is_opaque_call || is_reloaded_soon || is_ordered_sum || lacks_mask {
            return 1;
        }
        let is_reduction = node.carried.is_some() && ty.is_float();
        widest = widest.max(if is_reduction {
            function.allocation_bits(ty) as u32
        } else {
            8 * node.effects.plain_bytes
        });
    }
    target.vector_bits().checked_div(widest).unwrap_or(1).max(1)
}
