//! What a fast copy may take for granted, besides that its locations are variables.
//!
//! Each kind of assumption is one file with one type, as [`checks`](super::checks) and
//! [`scopes`](super::scopes) are. That file derives the run-time checks, and says what follows from
//! them. The plan only lists the kinds.

use rustc_hash::FxHashMap;

use crate::analysis::loops::claims::{self, Claim, MemoryOperand};
use crate::analysis::loops::memory::Separation;
use crate::graph::Loop;
use crate::llvm::{Block, Instruction, Names, Value};
use crate::transform::guard::Expander;

pub trait Assumption<'ir> {
    /// The loop before which it adds something, if there is one.
    fn scope(&self) -> Option<Loop> {
        None
    }

    /// A line for `print<ssa-guards>`.
    fn describe(&self, names: &Names<'ir>) -> String;

    /// What is true of the original loop once the guard has passed.
    fn claims(&self, copy: &mut FastCopy<'_, '_, 'ir>) -> Vec<Claim<'ir>>;

    /// Makes the copy faster.
    fn exploit(&self, copy: &mut FastCopy<'_, '_, 'ir>);
}

/// The nest that runs if the guard passes.
pub struct FastCopy<'p, 'a, 'ir> {
    /// The block through which the nest, and each loop that is a scope, is entered.
    pub entries: FxHashMap<Loop, Block<'ir>>,
    /// It computes after the guard has passed, and so does not make that stricter.
    pub expander: Expander<'p, 'a, 'ir>,
    /// If it runs in runs, the count of their trips.
    pub counter: Option<Counter<'ir>>,
}

#[derive(Clone, Copy)]
pub struct Counter<'ir> {
    pub trip: Value<'ir>,
    /// Whether the run has more trips, and the branch that asks this and whether the loop does.
    pub goes_on: Value<'ir>,
    pub branch: Instruction<'ir>,
    /// What follows the last trip of a run.
    pub end: Instruction<'ir>,
}

impl<'ir> FastCopy<'_, '_, 'ir> {
    /// What runs last before a loop.
    pub fn entry(&self, scope: Loop) -> Instruction<'ir> {
        self.entries[&scope].terminator()
    }

    pub fn claim_apart(
        &mut self,
        scope: Loop,
        own: &[Instruction<'ir>],
        planned: &Separation<'ir>,
    ) -> Claim<'ir> {
        let entry = self.entry(scope);
        let bits = 8 * entry.block().function().module().pointer_size();
        let distances = planned.distances.each_ref().map(|end| self.expander.wrapping(end, bits));
        Claim::Apart(claims::Separation {
            entry,
            own: own.iter().copied().map(MemoryOperand::of).collect(),
            other: planned.other,
            distances,
            has_distances: self.expander.guard.has_passed(),
        })
    }
}
