//! Many short lists in two allocations.

use std::iter::repeat_n;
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
        let keys = pairs.clone().map(|(key, _)| key);
        let mut lists = Self::unfilled(count, keys, pairs.clone().next().map(|(_, item)| item));
        pairs.for_each(|(key, item)| lists.fill(key, item));
        lists
    }

    /// Room for one item for each key. Until [`fill`](Self::fill) has brought them all, the bound
    /// that is to be the end of a list is the place of its next item.
    fn unfilled(count: usize, keys: impl Iterator<Item = I>, filler: Option<T>) -> Self
    where
        T: Copy,
    {
        // `vec![0; n]` would call `calloc`, which in glibc passes over the cache of small chunks.
        let mut bounds = Vec::from_iter(repeat_n(0, count + 1));
        keys.for_each(|key| bounds[key.index() + 1] += 1);
        let mut total = 0;
        for bound in &mut bounds {
            total += std::mem::replace(bound, total);
        }
        let items = filler.map_or(Vec::new(), |filler| vec![filler; total as usize]);
        Self { bounds, items, index: PhantomData }
    }

    fn fill(&mut self, key: I, item: T) {
        let cursor = &mut self.bounds[key.index() + 1];
        self.items[*cursor as usize] = item;
        *cursor += 1;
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

impl<I: Idx> Lists<I, I> {
    /// For each index, the lists that hold it, in ascending order.
    pub(super) fn transposed(&self) -> Self {
        let mut lists =
            Self::unfilled(self.len(), self.items.iter().copied(), self.items.first().copied());
        for (index, list) in self.iter() {
            list.iter().for_each(|&item| lists.fill(item, index));
        }
        lists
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

/// An empty vector. The standard library gives it the old one's memory if the layouts agree.
pub fn recycle<T, U>(old: Vec<T>) -> Vec<U> {
    old.into_iter().filter_map(|_| None).collect()
}
