//! Finds what LLVM's own passes would wrongly hoist out of a fast copy.
//!
//! In the original loop, a store that may overlap keeps these instructions in their places. The fast
//! copy has lost that store, or says that it does not overlap.

use super::permits::MAY_BE_FREED;
use super::plan::Plan;
use crate::analysis::speculation::MathsGuard;
use crate::llvm::Instruction;

/// Why the nest has to stay as it is, if it has to.
pub fn find(plan: &Plan<'_, '_, '_>) -> Option<&'static str> {
    let nest = plan.algebra.nest;
    let mut instructions = nest.blocks.iter().flat_map(|block| block.instructions());
    let rounds_by_mode = |call: Instruction<'_>| {
        call.is_strict_fp() && call.intrinsic().is_none() && !call.effects().may_read
    };
    if plan.obstacles.iter().any(|obstacle| obstacle.reason == MAY_BE_FREED) {
        return Some("it may read an object that has been freed");
    }
    instructions.find_map(|call| {
        if MathsGuard::of(nest.host, nest.dominance, call).is_some() {
            Some(MathsGuard::REASON)
        } else {
            rounds_by_mode(call).then_some("a call in it may depend on the rounding mode")
        }
    })
}
