//! The part of an iterated frontier where a variable is live, found from the reads backwards.
//!
//! A frontier can be far larger than what is asked of it: a value of a loop with many exits has them
//! all in its frontier, though it may be read at only one. Few joins are then live, and testing those
//! is quicker than listing the frontier.

use index_vec::IndexVec;
use rustc_hash::FxHashSet;

use super::scopes::{Point, Scopes, Site};
use crate::graph::{Digraph, DominatorTree, Rank};

pub struct LiveJoins<'a> {
    graph: &'a Digraph,
    tree: &'a DominatorTree,
    /// For each block, its closest dominator with several predecessors, which may be itself.
    join_above: IndexVec<Rank, Option<Rank>>,
    scopes: Scopes,
}

impl<'a> LiveJoins<'a> {
    pub fn new(graph: &'a Digraph, tree: &'a DominatorTree) -> Self {
        let mut join_above = IndexVec::<Rank, _>::with_capacity(tree.preorder().len());
        for (rank, node) in tree.preorder() {
            let outer =
                tree.immediate_dominator(node).and_then(|above| join_above[tree.rank(above)?]);
            join_above.push(if graph.predecessors(node).len() > 1 { Some(rank) } else { outer });
        }
        Self { graph, tree, join_above, scopes: Scopes::default() }
    }

    /// The live blocks in the iterated frontier of `writes`, unless that takes over `budget` steps.
    pub fn on_frontier(
        &mut self,
        writes: &[Site],
        reads: impl Iterator<Item = Point>,
        mut budget: usize,
    ) -> Option<Vec<Rank>> {
        let mut undecided = self.live(writes, reads, &mut budget)?;
        let mut frontier = Vec::new();
        loop {
            let phi = |&block| Site { point: Point::start_of(block), definition: None };
            self.scopes.reset(self.tree, writes.iter().copied().chain(frontier.iter().map(phi)));
            let steps = undecided.iter().map(|&join| self.sources(join).count()).sum::<usize>();
            budget = budget.checked_sub(steps + frontier.len() + writes.len())?;

            let known = frontier.len();
            frontier.extend(undecided.extract_if(.., |&mut join| {
                // A definition that reaches an edge, and does not lie above the join.
                self.sources(join).any(|end| {
                    self.tree.level(self.scopes.closest(end).point.block()) >= self.tree.level(join)
                })
            }));
            if frontier.len() == known {
                return Some(frontier);
            }
        }
    }

    /// The joins from which a path without a write leads to a read.
    fn live(
        &mut self,
        writes: &[Site],
        reads: impl Iterator<Item = Point>,
        budget: &mut usize,
    ) -> Option<Vec<Rank>> {
        self.scopes.reset(self.tree, writes.iter().copied());
        let (mut live, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending = Vec::from_iter(reads);
        while let Some(point) = pending.pop() {
            let write = self.scopes.closest(point).point;
            let is_hidden = |join| write > Point::start_of(join);
            if let Some(join) =
                self.join_above[point.block()].filter(|&rank| !is_hidden(rank) && seen.insert(rank))
            {
                *budget =
                    budget.checked_sub(self.graph.predecessors(self.tree.node(join)).len())?;
                live.push(join);
                pending.extend(self.sources(join));
            }
        }
        Some(live)
    }

    /// The ends of a block's reachable predecessors.
    fn sources(&self, join: Rank) -> impl Iterator<Item = Point> + use<'a> {
        let tree = self.tree;
        let predecessors = self.graph.predecessors(tree.node(join)).iter();
        predecessors.filter_map(move |&node| tree.rank(node)).map(Point::end_of)
    }
}
