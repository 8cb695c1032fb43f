//! Assumes that a store which stays in a loop is apart from other accesses, and tells LLVM so by an
//! alias scope. Later passes then need no test and no copy of their own.

use super::assumption::{Assumption, FastCopy};
use super::dependences::Ranges;
use crate::analysis::loops::Access;
use crate::analysis::loops::claims::{Claim, MemoryOperand};
use crate::analysis::loops::memory::{AddRec, Separation};
use crate::analysis::loops::values::Algebra;
use crate::graph::Loop;
use crate::llvm::{Builder, Instruction, Names, Opcode, Touch};

pub struct AliasScope<'ir> {
    pub scope: Loop,
    pub store: Instruction<'ir>,
    pub others: Vec<Separation<'ir>>,
}

/// For the stores among the accesses that are `left` in an innermost loop. Each is separated from
/// those that the vectoriser would test by their whole ranges, or whose values `ssa-reuse` could
/// carry. Accesses that move in step with it are left out: in-place work is common, and LLVM has a
/// finer test for them.
pub fn separate_streams<'ir>(
    algebra: &mut Algebra<'_, 'ir>,
    ranges: &mut Ranges<'ir>,
    left: &[Access<'ir>],
    scope: Loop,
) -> Vec<AliasScope<'ir>> {
    let nest = algebra.nest;
    if left.iter().any(|access| access.plain_address().is_none() && access.effects.may_read) {
        return Vec::new();
    }
    let stream = |access: &Access<'ir>| {
        Some((AddRec::of(algebra, access.instruction, scope)?, access.effects))
    };
    let streams = Vec::from_iter(left.iter().filter_map(stream));
    let is_revisited = |own: &AddRec<'ir>| {
        let mut loads = streams.iter().filter(|(_, effects)| effects.is_plain_load());
        loads.any(|(load, _)| load.lead_over(own).is_some_and(|lead| lead != 0))
    };
    let mut scopes = Vec::new();
    for (store, _) in streams.iter().filter(|(_, effects)| effects.may_write) {
        let mut others = Vec::new();
        for (other, _) in
            streams.iter().filter(|(other, _)| other.step != store.step || is_revisited(other))
        {
            let Touch { reads, writes } = nest.aliases.touch(other.access, store.access);
            let operands = [store, other].map(|stream| MemoryOperand::of(stream.access));
            let pointers = operands.map(|operand| algebra.terms.of(operand.pointer()));
            let [own, theirs] = pointers.map(|pointer| algebra.terms.origin(nest, pointer));
            if (reads || writes) && own != theirs {
                others.extend(ranges.separate(algebra, operands, scope).ok());
            }
        }
        scopes.push(AliasScope { scope, store: store.access, others });
    }
    scopes
}

impl<'ir> Assumption<'ir> for AliasScope<'ir> {
    fn scope(&self) -> Option<Loop> {
        Some(self.scope)
    }

    fn describe(&self, names: &Names<'ir>) -> String {
        let others =
            Vec::from_iter(self.others.iter().map(|other| names.of(other.other.pointer())));
        format!("the store to {} misses {}", names.of(self.store.operand(1)), others.join(", "))
    }

    fn claims(&self, copy: &mut FastCopy<'_, '_, 'ir>) -> Vec<Claim<'ir>> {
        self.others.iter().map(|other| copy.claim_apart(self.scope, &[self.store], other)).collect()
    }

    /// A scope holds for one entry of its loop. GVN does not heed that, and would use the tags of one
    /// entry on the accesses of the next, also in a loop of a caller that inlines the nest. So a fence
    /// stands between any two entries.
    fn exploit(&self, copy: &mut FastCopy<'_, '_, 'ir>) {
        let builder = Builder { before: copy.entry(self.scope) };
        let is_fence = |instruction: Instruction<'ir>| instruction.opcode() == Opcode::Fence;
        if !builder.before.and_those_before().any(is_fence) {
            builder.free_fence();
        }
        let others = Vec::from_iter(self.others.iter().map(|other| other.other.instruction));
        builder.declare_apart(self.store, &others);
    }
}
