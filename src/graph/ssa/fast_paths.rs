//! Settles the variables that plainly need no phi, which are most, in one pass over all accesses.
//!
//! A read sees the write that precedes it in the list if that is in its own block, or if the
//! variable is written in a single block and that dominates the read.

use index_vec::IndexVec;
use smallvec::{SmallVec, smallvec};

use super::{AccessId, Accesses, Definition, Form};
use crate::graph::{DominatorTree, Rank};

#[derive(Clone, Copy)]
struct Summary {
    last_write: Definition,
    /// The block of `last_write`, and the end of its subtree.
    home: Rank,
    home_end: Rank,
    writing_blocks: u32,
    is_read_elsewhere: bool,
    is_read_undominated: bool,
}

impl Summary {
    const UNWRITTEN: Self = Self {
        last_write: Definition::Unwritten,
        home: Rank::from_raw_unchecked(u32::MAX),
        home_end: Rank::from_raw_unchecked(0),
        writing_blocks: 0,
        is_read_elsewhere: false,
        is_read_undominated: false,
    };

    fn is_settled(&self, form: Form) -> bool {
        let has_one_value = self.writing_blocks + u32::from(self.is_read_undominated) <= 1;
        match form {
            Form::Pruned => !self.is_read_elsewhere | has_one_value,
            Form::SemiPruned => !self.is_read_elsewhere,
            Form::Minimal => false,
        }
    }
}

/// The last write up to each access, and the accesses of the variables that this does not settle.
pub fn resolve(
    tree: &DominatorTree,
    variable_count: usize,
    accesses: &Accesses,
    form: Form,
) -> (IndexVec<AccessId, Definition>, Vec<AccessId>) {
    let mut summaries: SmallVec<[_; 32]> = smallvec![Summary::UNWRITTEN; variable_count];
    let summaries = &mut summaries[..];
    let reaching = accesses.iter_enumerated().map(|(id, access)| {
        let summary = &mut summaries[access.variable.index()];
        if access.is_write {
            summary.writing_blocks += u32::from(access.block != summary.home);
            summary.last_write = Definition::Write(id);
            (summary.home, summary.home_end) = (access.block, tree.subtree(access.block).end);
        } else {
            summary.is_read_elsewhere |= access.block != summary.home;
            summary.is_read_undominated |= access.block >= summary.home_end;
        }
        summary.last_write
    });
    let reaching = reaching.collect();
    if summaries.iter().all(|summary| summary.is_settled(form)) {
        return (reaching, Vec::new());
    }

    // Written without a branch on the outcome, which no predictor could learn.
    let mut unsettled = vec![AccessId::new(0); accesses.len()];
    let mut count = 0;
    for (id, access) in accesses.iter_enumerated() {
        unsettled[count] = id;
        count += usize::from(!summaries[access.variable.index()].is_settled(form));
    }
    unsettled.truncate(count);
    (reaching, unsettled)
}
