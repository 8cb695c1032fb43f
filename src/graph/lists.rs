//! Many short lists in two allocations.

use std::marker::PhantomData;
use std::ops::{Index, Range};

use index_vec::Idx;

/// A list of `T` for each index `I`, stored back to back.
#[derive(Clone, Debug)]
pub struct Lists<I, T> {
    /// List `i` is `items[bounds[i]..bounds[i + 1]]`.
    bounds: Vec<u32>,
    items: Vec<T>,
    index: PhantomData<fn(I)>,
}

impl<I: Idx, T> Lists<I, T> {
    /// No lists yet, and room for `lists` of them with `items` in all.
    pub fn with_capacity(lists: usize, items: usize) -> Self {
        let mut bounds = Vec::with_capacity(lists + 1);
        bounds.push(0);
        Self { bounds, items: Vec::with_capacity(items), index: PhantomData }
    }

    /// Sorts items into `count` lists by their keys. Each list keeps the order of `pairs`.
    pub fn grouped(count: usize, pairs: impl Iterator<Item = (I, T)> + Clone) -> Self
    where
        T: Copy,
    {
        // The cursor of list `i` sits at `i + 1`, so that filling the list leaves its end there.
        let mut bounds = vec![0; count + 2];
        pairs.clone().for_each(|(key, _)| bounds[key.index() + 2] += 1);
        for i in 2..bounds.len() {
            bounds[i] += bounds[i - 1];
        }
        let total = bounds.pop().unwrap_or(0) as usize;
        let mut items = pairs.clone().next().map_or(Vec::new(), |(_, filler)| vec![filler; total]);
        pairs.for_each(|(key, item)| {
            let cursor = &mut bounds[key.index() + 1];
            items[*cursor as usize] = item;
            *cursor += 1;
        });
        Self { bounds, items, index: PhantomData }
    }

    /// Adds a list, and returns its index.
    pub fn push(&mut self, list: impl IntoIterator<Item = T>) -> I {
        self.items.extend(list);
        self.bounds.push(self.items.len() as u32);
        I::from_usize(self.len() - 1)
    }

    /// Keeps the first `count` lists.
    pub fn truncate(&mut self, count: usize) {
        self.bounds.truncate(count + 1);
        self.items.truncate(self.bounds[self.len()] as usize);
    }

    /// The number of lists.
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Whether there is no list.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The items of all lists.
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// Where a list lies in [`items`](Self::items).
    pub fn span(&self, index: I) -> Range<usize> {
        self.bounds[index.index()] as usize..self.bounds[index.index() + 1] as usize
    }

    /// Each list with its index.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (I, &[T])> + ExactSizeIterator + Clone {
        (0..self.len()).map(I::from_usize).map(|index| (index, &self[index]))
    }
}

impl<I: Idx, T> Default for Lists<I, T> {
    fn default() -> Self {
        Self::with_capacity(0, 0)
    }
}

impl<I: Idx, T> Index<I> for Lists<I, T> {
    type Output = [T];

    fn index(&self, index: I) -> &[T] {
        &self.items[self.span(index)]
    }
}
