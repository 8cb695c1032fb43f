//! Iterated dominance frontiers on a compressed DJ graph.
//!
//! Sreedhar and Gao, "A Linear Time Algorithm for Placing φ-Nodes" (1995), find the frontier of a
//! node by walking its dominator subtree for join edges that lead no deeper than the node itself.
//! Here the join edges stand in the preorder of their sources, so a subtree is a range of them, and
//! a segment tree skips every part of the range that holds no useful edge. A query costs O(log n)
//! for each node that it is given or finds, whatever the size of the subtrees.

use index_vec::IndexVec;

use super::{Digraph, DominatorTree, Rank};

/// A range of at most this many edges is read straight through, which beats searching it.
const SHORT_RANGE: usize = if cfg!(test) { 2 } else { 24 };

/// Answers frontier queries on one graph, reusing its scratch space.
pub struct Frontiers<'tree> {
    tree: &'tree DominatorTree,
    /// One for each rank, and one more that ends the last range of edges.
    nodes: IndexVec<Rank, Entry>,
    /// A segment tree: slot `i` sums up `2i` and `2i + 1`, and the second half is the edges.
    summaries: Vec<Summary>,
    /// What the running query has overwritten, so that it searches for each edge once.
    undo: Vec<(u32, Summary)>,
    found: Vec<Rank>,
    /// The running query stops once it has found more than this.
    limit: usize,
}

/// The memory of a [`Frontiers`], for the next one to use.
#[derive(Default)]
pub(super) struct Buffers {
    nodes: IndexVec<Rank, Entry>,
    summaries: Vec<Summary>,
    undo: Vec<(u32, Summary)>,
    found: Vec<Rank>,
}

#[derive(Clone, Copy)]
struct Entry {
    /// The number of join edges that leave lower ranks.
    edges_before: u32,
    /// The last rank from which a path could lead back to this one.
    horizon: Rank,
    /// While edges are indexed, the last source of a join edge to here; until then the entry.
    last_source: Rank,
    is_found: bool,
}

/// The part of a graph that a query looks at.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    /// Its nodes lie deeper than this level.
    pub top: u32,
    /// Its nodes have at most this rank, and no edge leads back to them from a higher one.
    last: Rank,
}

impl Region {
    /// All of the graph.
    pub const ALL: Self = Self { top: 0, last: Rank::from_raw_unchecked(u32::MAX) };

    /// Whether it reaches as far as this rank.
    pub(super) fn spans(self, rank: Rank) -> bool {
        rank <= self.last
    }
}

/// The most useful levels among some join edges.
#[derive(Clone, Copy, PartialEq)]
struct Summary {
    /// The least level of a dominator of the source that gets the target through such an edge.
    shallowest_root: u32,
    deepest_target: u32,
    first_target: Rank,
}

impl Summary {
    const EMPTY: Self =
        Self { shallowest_root: u32::MAX, deepest_target: 0, first_target: Region::ALL.last };

    fn is_useful(self, root_level: u32, region: Region) -> bool {
        (self.shallowest_root <= root_level)
            & (self.deepest_target > region.top)
            & (self.first_target <= region.last)
    }

    fn merge(self, other: Self) -> Self {
        Self {
            shallowest_root: self.shallowest_root.min(other.shallowest_root),
            deepest_target: self.deepest_target.max(other.deepest_target),
            first_target: self.first_target.min(other.first_target),
        }
    }
}

impl<'tree> Frontiers<'tree> {
    /// Indexes the join edges of `graph`, whose entry must have no predecessor.
    pub fn new(graph: &Digraph, tree: &'tree DominatorTree) -> Self {
        Self::reusing(Buffers::default(), graph, tree)
    }

    pub(super) fn reusing(buffers: Buffers, graph: &Digraph, tree: &'tree DominatorTree) -> Self {
        let Buffers { mut nodes, mut summaries, undo, found: mut dominators } = buffers;
        let count = tree.preorder().len();
        let entry = Rank::new(0);
        let blank = Entry { edges_before: 0, horizon: entry, last_source: entry, is_found: false };
        nodes.clear();
        nodes.resize(count + 1, blank);
        summaries.clear();
        summaries.reserve(2 * (graph.edge_count() + 1 - count));
        for (source, node) in tree.preorder() {
            let level = tree.level(source);
            dominators.truncate(level as usize);
            dominators.push(source);
            let mut lowest_target = Region::ALL.last;
            for target in graph.successors(node).iter().filter_map(|&to| tree.rank(to)) {
                let deepest_target = tree.level(target);
                if deepest_target > level {
                    continue;
                }
                // A dominator of an earlier edge to the same target needs only that edge.
                let earlier = std::mem::replace(&mut nodes[target].last_source, source);
                let mut shallowest_root = deepest_target;
                let candidates = &dominators[deepest_target as usize..];
                if candidates[0] <= earlier {
                    shallowest_root += candidates.partition_point(|&rank| rank <= earlier) as u32;
                }
                if shallowest_root <= level {
                    summaries.push(Summary {
                        shallowest_root,
                        deepest_target,
                        first_target: target,
                    });
                    lowest_target = lowest_target.min(target);
                }
            }
            nodes[source].horizon = lowest_target;
            nodes[source + 1].edges_before = summaries.len() as u32;
        }

        // So far each horizon is the lowest target of the node's own edges.
        let (mut horizon, mut lowest_target) = (entry, Region::ALL.last);
        for (rank, node) in nodes.iter_mut_enumerated().take(count).rev() {
            horizon = if lowest_target <= rank { horizon } else { rank };
            lowest_target = lowest_target.min(std::mem::replace(&mut node.horizon, horizon));
        }

        let edges = summaries.len();
        summaries.extend_from_within(..);
        if edges > SHORT_RANGE {
            for slot in (1..edges).rev() {
                summaries[slot] = summaries[2 * slot].merge(summaries[2 * slot + 1]);
            }
        }
        Self { tree, nodes, summaries, undo, found: dominators, limit: usize::MAX }
    }

    pub(super) fn into_buffers(self) -> Buffers {
        let Self { nodes, summaries, undo, found, .. } = self;
        Buffers { nodes, summaries, undo, found }
    }

    /// A region below level `top` that leaves out no node with a path to `rank` or a lower one.
    pub fn region(&self, top: u32, rank: Rank) -> Region {
        Region { top, last: self.nodes[rank].horizon }
    }

    /// The part of the iterated frontier of `roots` that lies in `region`, in no particular order.
    pub fn iterated(&mut self, roots: impl IntoIterator<Item = Rank>, region: Region) -> &[Rank] {
        self.iterated_up_to(roots, region, usize::MAX).expect("there is no limit")
    }

    /// The same, unless it has more than `limit` nodes. It then costs no more than those.
    pub fn iterated_up_to(
        &mut self,
        roots: impl IntoIterator<Item = Rank>,
        region: Region,
        limit: usize,
    ) -> Option<&[Rank]> {
        self.found.clear();
        self.limit = limit;
        for root in roots {
            self.add_frontier(root, region);
        }
        let mut next = 0;
        while let Some(&root) = self.found.get(next).filter(|_| self.found.len() <= limit) {
            self.add_frontier(root, region);
            next += 1;
        }

        while let Some((slot, summary)) = self.undo.pop() {
            self.summaries[slot as usize] = summary;
        }
        for &rank in &self.found {
            self.nodes[rank].is_found = false;
        }
        (self.found.len() <= limit).then_some(&self.found)
    }

    fn add_frontier(&mut self, root: Rank, region: Region) {
        let level = self.tree.level(root);
        if level <= region.top || !region.spans(root) {
            return;
        }
        let slot = |rank: Rank| self.summaries.len() / 2 + self.nodes[rank].edges_before as usize;
        let (mut low, mut high) = (slot(root), slot(self.tree.subtree(root).end));
        if high - low <= SHORT_RANGE {
            for edge in &self.summaries[low..high] {
                if edge.is_useful(level, region) {
                    add_once(&mut self.found, &mut self.nodes, edge.first_target);
                }
            }
            return;
        }
        while low < high {
            if low % 2 == 1 {
                self.take_edges(low, level, region);
            }
            if high % 2 == 1 {
                self.take_edges(high - 1, level, region);
            }
            (low, high) = (low.div_ceil(2), high / 2);
        }
    }

    #[inline]
    fn take_edges(&mut self, slot: usize, level: u32, region: Region) {
        if self.summaries[slot].is_useful(level, region) && self.found.len() <= self.limit {
            self.descend(slot, level, region);
        }
    }

    /// Recurses on the height of the segment tree, which is at most 32.
    fn descend(&mut self, slot: usize, level: u32, region: Region) {
        let rest = if slot >= self.summaries.len() / 2 {
            add_once(&mut self.found, &mut self.nodes, self.summaries[slot].first_target);
            Summary::EMPTY
        } else {
            self.take_edges(2 * slot, level, region);
            self.take_edges(2 * slot + 1, level, region);
            self.summaries[2 * slot].merge(self.summaries[2 * slot + 1])
        };
        self.undo.push((slot as u32, std::mem::replace(&mut self.summaries[slot], rest)));
    }
}

fn add_once(found: &mut Vec<Rank>, nodes: &mut IndexVec<Rank, Entry>, rank: Rank) {
    if !std::mem::replace(&mut nodes[rank].is_found, true) {
        found.push(rank);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::graph::{Node, random};

    fn is_in_frontier(graph: &Digraph, tree: &DominatorTree, root: Node, node: Node) -> bool {
        let dominated = |&from: &Node| tree.is_reachable(from) && tree.dominates(root, from);
        graph.predecessors(node).iter().any(dominated)
            && (root == node || !tree.dominates(root, node))
    }

    proptest! {
        #![proptest_config(random::config())]

        #[test]
        fn matches_the_definition(
            graph in random::graph(),
            queries in vec((vec(0..60usize, 0..5), prop_oneof![Just(0), 0..12u32], 0..60usize), 4),
        ) {
            let tree = DominatorTree::new(&graph);
            let mut frontiers = Frontiers::new(&graph, &tree);
            for (roots, top, goal) in queries {
                let roots = roots.iter().map(|root| Rank::new(root % tree.preorder().len()));
                let mut expected = BTreeSet::new();
                let mut pending: Vec<_> = roots.clone().collect();
                while let Some(root) = pending.pop() {
                    for (rank, node) in tree.preorder() {
                        if is_in_frontier(&graph, &tree, tree.node(root), node)
                            && expected.insert(rank)
                        {
                            pending.push(rank);
                        }
                    }
                }
                let goal = Rank::new(goal % tree.preorder().len());
                let region = frontiers.region(top, goal);
                for (_, node) in tree.preorder().skip(region.last.index() + 1).take(4) {
                    let reached = random::reached(&graph, node, |_| true);
                    prop_assert!(reached.iter().all(|&node| tree.rank(node) > Some(goal)));
                }
                expected.retain(|&rank| tree.level(rank) > top && rank <= region.last);

                let mut found = frontiers.iterated(roots, region).to_vec();
                found.sort();
                prop_assert_eq!(found, Vec::from_iter(expected));
            }
        }
    }
}
