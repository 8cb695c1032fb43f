//! Finds the functions that are better left to a host's own `sroa`.
//!
//! A host runs `simplifycfg` before that pass. If the allocas are gone by then, it does other things.

use crate::analysis::Dominance;
use crate::graph::ssa::Ssa;
use crate::llvm::{Block, Call, Host, Instruction, Remark, Value};

/// Why a plan is not to be applied ahead of the host's passes.
pub fn objection<'ir>(
    host: Host<'ir>,
    dominance: &Dominance<'ir>,
    ssa: &Ssa,
) -> Option<Remark<'ir>> {
    let mut joins = ssa.joins.iter().map(|join| dominance.cfg().block(join.block));
    let (place, why) = match joins.find(|&block| is_threadable(block)) {
        Some(block) => {
            (block.terminator(), "a phi would keep simplifycfg from threading this branch")
        }
        None => (call_beside_reference(host, dominance)?, "this may free what a reference names"),
    };
    Some(Remark::missed("LeftToHost", place, format!("nothing is promoted early: {why}")))
}

/// Whether a block branches on its own phi, as a front end's does after `&&` in a loop's condition.
fn is_threadable(block: Block<'_>) -> bool {
    let phi = block.terminator().condition().and_then(Value::as_phi);
    phi.is_some_and(|phi| phi.block() == block)
}

/// LLVM takes a reference to be valid for ever, and so loads through it ahead of a condition. With
/// early promotion it would do that in other places than in the plain build, which may have worked.
fn call_beside_reference<'ir>(
    host: Host<'ir>,
    dominance: &Dominance<'ir>,
) -> Option<Instruction<'ir>> {
    let function = dominance.function();
    let calls = Vec::from_iter(function.instructions().filter(|call| Call::new(*call).is_some()));
    let freeing = calls.iter().copied().find(|&call| host.may_free(call))?;
    let mut pointers = function.arguments().chain(calls.iter().map(|call| call.value()));
    let is_reference = |pointer: Value<'ir>| {
        host.seems_dereferenceable(pointer, 1, freeing) && pointer.freeable_object().is_some()
    };
    pointers.any(is_reference).then_some(freeing)
}
