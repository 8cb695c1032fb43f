//! Which value a stack slot holds at each point of a linear order.

use std::collections::BTreeMap;

/// The points from `start` up to but not including `end`, at which `value` is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Segment<V> {
    /// The first point.
    pub start: u32,
    /// The point after the last.
    pub end: u32,
    /// What is held.
    pub value: V,
}

/// Disjoint segments. Two occupancies interfere where they hold different values at one point.
#[derive(Clone, Debug)]
pub struct Occupancy<V> {
    by_start: BTreeMap<u32, Segment<V>>,
}

impl<V> Default for Occupancy<V> {
    fn default() -> Self {
        Self { by_start: BTreeMap::new() }
    }
}

impl<V: Copy + Eq> Occupancy<V> {
    /// Takes segments that do not overlap, in any order.
    pub fn from_disjoint(segments: impl IntoIterator<Item = Segment<V>>) -> Self {
        let mut by_start = BTreeMap::new();
        by_start.extend(segments.into_iter().map(|segment| (segment.start, segment)));
        Self { by_start }
    }

    /// The segment that covers `point`.
    pub fn at(&self, point: u32) -> Option<Segment<V>> {
        self.overlapping(point, point + 1).next()
    }

    /// The first point that is occupied.
    pub fn start(&self) -> Option<u32> {
        self.by_start.keys().next().copied()
    }

    fn overlapping(&self, start: u32, end: u32) -> impl Iterator<Item = Segment<V>> {
        let before_end = self.by_start.range(..end).rev().map(|(_, &segment)| segment);
        before_end.take_while(move |segment| segment.end > start)
    }

    /// Whether `segment` agrees with what is held.
    pub fn admits(&self, segment: Segment<V>) -> bool {
        self.overlapping(segment.start, segment.end).all(|other| other.value == segment.value)
    }

    /// Adds a segment that it [admits](Self::admits), and joins it to its neighbours if they hold
    /// the same value.
    pub fn insert(&mut self, mut segment: Segment<V>) {
        debug_assert!(self.admits(segment));
        loop {
            let touching = self.overlapping(segment.start.saturating_sub(1), segment.end + 1);
            let Some(other) = { touching }.find(|other| other.value == segment.value) else {
                break;
            };
            self.by_start.remove(&other.start);
            (segment.start, segment.end) =
                (segment.start.min(other.start), segment.end.max(other.end));
        }
        self.by_start.insert(segment.start, segment);
    }

    /// Takes over the segments of `other`, unless the two interfere. Costs what the smaller does.
    pub fn absorb(&mut self, other: &mut Self) -> bool {
        let is_smaller = self.by_start.len() < other.by_start.len();
        let (small, large) = if is_smaller { (&*self, &*other) } else { (&*other, &*self) };
        if !small.by_start.values().all(|&segment| large.admits(segment)) {
            return false;
        }
        if is_smaller {
            std::mem::swap(self, other);
        }
        std::mem::take(&mut other.by_start).into_values().for_each(|segment| self.insert(segment));
        true
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::graph::random;

    fn points(occupancy: &Occupancy<u8>) -> Vec<Option<u8>> {
        (0..50).map(|point| occupancy.at(point).map(|segment| segment.value)).collect()
    }

    proptest! {
        #![proptest_config(random::config())]

        #[test]
        fn merges_unless_a_point_has_two_values(
            groups in vec(vec((0..40u32, 1..6u32, 0..2u8), 0..4), 2),
        ) {
            let [(mut a, ours), (mut b, theirs)] = [0, 1].map(|index| {
                let (mut occupancy, mut model) = (Occupancy::default(), vec![None; 50]);
                for &(start, length, value) in &groups[index] {
                    let covered = &mut model[start as usize..(start + length) as usize];
                    let segment = Segment { start, end: start + length, value };
                    assert_eq!(occupancy.admits(segment), !covered.contains(&Some(1 - value)));
                    if occupancy.admits(segment) {
                        occupancy.insert(segment);
                        covered.fill(Some(value));
                    }
                }
                (occupancy, model)
            });
            let agree = ours.iter().zip(&theirs).all(|(x, y)| x.zip(*y).is_none_or(|(x, y)| x == y));
            prop_assert_eq!(a.absorb(&mut b), agree);
            let merged = ours.iter().zip(&theirs).map(|(x, y)| x.or(y.filter(|_| agree)));
            prop_assert_eq!(points(&a), Vec::from_iter(merged));
        }
    }
}
