//! Disjoint sets.

use index_vec::{Idx, IndexVec};

/// Disjoint sets of indices, where the caller chooses each set's representative.
pub struct UnionFind<I: Idx> {
    parents: IndexVec<I, I>,
}

impl<I: Idx> UnionFind<I> {
    /// `count` sets of one.
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count).map(I::from_usize).collect() }
    }

    /// The representative of the set that holds `member`.
    pub fn find(&mut self, mut member: I) -> I {
        while self.parents[member] != member {
            self.parents[member] = self.parents[self.parents[member]];
            member = self.parents[member];
        }
        member
    }

    /// Moves the set that `representative` stands for into that of `into`.
    pub fn attach(&mut self, representative: I, into: I) {
        debug_assert!(self.parents[representative] == representative);
        self.parents[representative] = into;
    }
}
