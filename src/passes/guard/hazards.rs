//! Finds what LLVM's own passes would wrongly hoist or vectorise in a fast copy.
//!
//! In the original loop, a store that may overlap keeps these instructions in their places. The fast
//! copy has lost that store, or says that it does not overlap.

use super::permits::MAY_BE_FREED;
use super::plan::Plan;
use crate::analysis::speculation::Hazard;
use crate::llvm::Instruction;

/// Why the nest has to stay as it is, if it has to.
pub fn find(plan: &Plan<'_, '_, '_>) -> Option<&'static str> {
    let nest = plan.algebra.nest;
    let mut instructions = nest.blocks.iter().flat_map(|block| block.instructions());
    let rounds_by_mode = |call: Instruction<'_>| {
        call.is_strict_fp() && call.intrinsic().is_none() && !call.effects().may_read
    };
    let has_freed_cell = plan.obstacles.iter().any(|obstacle| obstacle.reason == MAY_BE_FREED);
    let hazards = nest.all_loops().map(|id| Hazard::of(nest.host, nest.dominance, nest.loops, id));
    let hazard = hazards.chain([has_freed_cell.then_some(Hazard::FreedObject)]).max().flatten();
    hazard.map(Hazard::reason).or_else(|| {
        instructions.any(rounds_by_mode).then_some("a call in it may depend on the rounding mode")
    })
}
