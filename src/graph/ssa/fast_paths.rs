//! Settles the variables that plainly need no phi, which are most, in one pass over all accesses.
//!
//! A read sees the write that precedes it in the list if that is in its own block, or if the
//! variable is written in a single block and that dominates the read.

use std::hint::select_unpredictable;
use std::iter::successors;

use index_vec::IndexVec;

use super::{Access, AccessId, Accesses, Definition, Form, Variable};
use crate::graph::{DominatorTree, Rank};

const NO_ACCESS: AccessId = AccessId::from_raw_unchecked(u32::MAX);

#[derive(Clone, Copy)]
struct Summary {
    last_access: AccessId,
    last_write: AccessId,
    /// The block of `last_write`, and the end of its subtree.
    home: Rank,
    home_end: Rank,
    writing_blocks: u32,
    is_read_elsewhere: bool,
    is_read_undominated: bool,
}

impl Summary {
    const UNWRITTEN: Self = Self {
        last_access: NO_ACCESS,
        last_write: NO_ACCESS,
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
            Form::Minimal => self.last_access == NO_ACCESS,
        }
    }
}

/// What one pass over the accesses learns of each variable.
#[derive(Default)]
pub struct Survey {
    summaries: Vec<Summary>,
    /// For each access, the one of the same variable before it.
    previous: IndexVec<AccessId, AccessId>,
}

impl Survey {
    /// Starts over with these accesses, and yields the last write up to each.
    pub fn run(
        &mut self,
        tree: &DominatorTree,
        variable_count: usize,
        accesses: &Accesses,
    ) -> impl Iterator<Item = Definition> {
        self.summaries.clear();
        self.summaries.resize(variable_count, Summary::UNWRITTEN);
        self.previous.resize(accesses.len(), NO_ACCESS);
        let summaries = &mut self.summaries[..];
        // No predictor could learn which accesses are writes, so nothing here branches on that.
        let steps = accesses.raw.iter().zip(&mut self.previous.raw).enumerate();
        steps.map(move |(id, (&Access { variable, block, is_write }, previous))| {
            let (id, own) = (AccessId::new(id), &mut summaries[variable.index()]);
            *previous = std::mem::replace(&mut own.last_access, id);
            own.writing_blocks += u32::from(is_write & (block != own.home));
            own.last_write = select_unpredictable(is_write, id, own.last_write);
            own.home = select_unpredictable(is_write, block, own.home);
            own.home_end = select_unpredictable(is_write, tree.subtree(block).end, own.home_end);
            own.is_read_elsewhere |= block != own.home;
            own.is_read_undominated |= block >= own.home_end;
            match own.last_write {
                NO_ACCESS => Definition::Unwritten,
                write => Definition::Write(write),
            }
        })
    }

    /// The variables that may need phis, each with its accesses from last to first.
    pub fn unsettled(
        &self,
        form: Form,
    ) -> impl Iterator<Item = (Variable, impl Iterator<Item = AccessId>)> {
        let previous = |&id: &AccessId| Some(self.previous[id]).filter(|&id| id != NO_ACCESS);
        let all = self.summaries.iter().enumerate();
        all.filter(move |(_, own)| !own.is_settled(form)).map(move |(index, own)| {
            (Variable::new(index), successors(Some(own.last_access), previous))
        })
    }
}
