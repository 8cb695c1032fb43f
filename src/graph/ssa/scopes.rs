//! Renaming for one variable: finds the closest dominating definition of any point.
//!
//! In dominator preorder the points that a definition dominates are an interval, and the intervals
//! nest. So renaming needs no walk over the function, only a search among the variable's own
//! definitions.

use super::Definition;
use crate::graph::{DominatorTree, Rank};

/// The start or the end of a block, ordered by rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Point(u32);

impl Point {
    pub fn start_of(block: Rank) -> Self {
        Self(2 * block.raw())
    }

    pub fn end_of(block: Rank) -> Self {
        Self(2 * block.raw() + 1)
    }

    pub fn block(self) -> Rank {
        Rank::from_raw(self.0 / 2)
    }

    pub fn dominates(self, other: Self, tree: &DominatorTree) -> bool {
        self <= other && other.block() < tree.subtree(self.block()).end
    }
}

/// A point where a variable gets a value.
#[derive(Clone, Copy)]
pub struct Site {
    pub point: Point,
    /// Absent for a place on the frontier whose phi nothing has asked for.
    pub definition: Option<Definition>,
}

#[derive(Default)]
pub struct Scopes {
    sites: Vec<Site>,
    /// From each point on, up to the next, this site is the closest.
    steps: Vec<(Point, u32)>,
    /// The sites that dominate the sweep's position, each with the first point that it does not.
    open: Vec<(Point, u32)>,
}

impl Scopes {
    /// Starts over with these sites. Outside them all, the variable is unwritten.
    pub fn reset(&mut self, tree: &DominatorTree, sites: impl Iterator<Item = Site>) {
        let entry = Point::start_of(Rank::new(0));
        self.sites.clear();
        self.sites.push(Site { point: entry, definition: Some(Definition::Unwritten) });
        self.sites.extend(sites);
        // They come in a few ascending runs, which the stable sort only merges.
        self.sites.sort_by_key(|site| site.point);

        self.steps.clear();
        for index in 0..self.sites.len() {
            let point = self.sites[index].point;
            self.close_up_to(point);
            self.steps.push((point, index as u32));
            self.open.push((Point::start_of(tree.subtree(point.block()).end), index as u32));
        }
        self.close_up_to(Point(u32::MAX));
    }

    fn close_up_to(&mut self, point: Point) {
        while let Some((end, _)) = self.open.pop_if(|(end, _)| *end <= point) {
            self.steps.extend(self.open.last().map(|&(_, outer)| (end, outer)));
        }
    }

    /// The closest site that dominates `point`.
    pub fn closest(&mut self, point: Point) -> &mut Site {
        let (_, site) = self.steps[self.steps.partition_point(|&(from, _)| from <= point) - 1];
        &mut self.sites[site as usize]
    }
}
