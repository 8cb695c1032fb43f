//! The lists that the pass keeps from one function to the next, since allocating them in a heap
//! full of erased instructions would take a tenth of its time.

use std::mem::take;

use index_vec::{Idx, IndexVec};

use crate::graph::recycle;

/// A longer list is released with its function.
const MAX_KEPT: usize = 1 << 14;

/// The memory of one list, without any handle in it.
pub struct Spare<T>(Vec<T>);

impl<T> Default for Spare<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Spare<T> {
    /// An empty list, of the same items but for their lifetime.
    pub fn take<U>(&mut self) -> Vec<U> {
        recycle(take(&mut self.0))
    }

    pub fn take_indexed<I: Idx, U>(&mut self) -> IndexVec<I, U> {
        self.take().into()
    }

    pub fn keep<U>(&mut self, list: Vec<U>) {
        if list.capacity() <= MAX_KEPT {
            self.0 = recycle(list);
        }
    }
}
