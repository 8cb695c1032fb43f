//! The dominator tree, by the simple form of Lengauer and Tarjan, "A Fast Algorithm for Finding
//! Dominators in a Flowgraph" (1979). Unlike Semi-NCA it is O(m log n) on every graph.

use std::hint::select_unpredictable;
use std::ops::Range;

use index_vec::{IndexVec, index_vec};

use super::{Digraph, Node, index_type};

index_type! {
    /// A reachable node's place in the preorder of the dominator tree.
    ///
    /// Siblings stand in reverse postorder, so in a reducible graph only back edges lower the rank.
    pub struct Rank
}

index_type! {
    /// A node's place in the preorder of the depth-first search.
    struct Visit
}

const UNRANKED: Rank = Rank::from_raw_unchecked(u32::MAX);
const NO_VISIT: Visit = Visit::from_raw_unchecked(u32::MAX);

/// The dominator tree of the reachable part of a graph.
#[derive(Clone, Debug)]
pub struct DominatorTree {
    ranks: IndexVec<Node, Rank>,
    entries: IndexVec<Rank, Entry>,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    node: Node,
    parent: Rank,
    subtree_end: Rank,
    level: u32,
}

impl DominatorTree {
    /// The tree of `graph`, rooted at its entry.
    pub fn new(graph: &Digraph) -> Self {
        let mut search = Search::run(graph);
        search.find_dominators(graph);
        search.into_tree()
    }

    /// The rank of `node`, if it is reachable.
    pub fn rank(&self, node: Node) -> Option<Rank> {
        Some(self.ranks[node]).filter(|&rank| rank != UNRANKED)
    }

    /// The node of this rank.
    pub fn node(&self, rank: Rank) -> Node {
        self.entries[rank].node
    }

    /// The depth in the tree. The entry has level 0.
    pub fn level(&self, rank: Rank) -> u32 {
        self.entries[rank].level
    }

    /// The ranks of all that `rank` dominates, itself included.
    pub fn subtree(&self, rank: Rank) -> Range<Rank> {
        rank..self.entries[rank].subtree_end
    }

    /// The reachable nodes, each after its dominators.
    pub fn preorder(
        &self,
    ) -> impl DoubleEndedIterator<Item = (Rank, Node)> + ExactSizeIterator + Clone {
        self.entries.raw.iter().enumerate().map(|(rank, entry)| (Rank::new(rank), entry.node))
    }

    /// Whether a path leads from the entry to `node`.
    pub fn is_reachable(&self, node: Node) -> bool {
        self.rank(node).is_some()
    }

    /// The closest strict dominator. The entry and unreachable nodes have none.
    pub fn immediate_dominator(&self, node: Node) -> Option<Node> {
        let rank = self.rank(node).filter(|_| node != Digraph::ENTRY)?;
        Some(self.node(self.entries[rank].parent))
    }

    /// Whether every path from the entry to `node` passes `dominator`. That holds trivially for an
    /// unreachable `node`.
    pub fn dominates(&self, dominator: Node, node: Node) -> bool {
        self.rank(node).is_none_or(|rank| {
            self.rank(dominator).is_some_and(|root| self.subtree(root).contains(&rank))
        })
    }
}

/// A vertex with its semidominator.
#[derive(Clone, Copy)]
struct Label {
    semidominator: Visit,
    vertex: Visit,
}

impl Label {
    fn min(self, other: Self) -> Self {
        select_unpredictable(other.semidominator < self.semidominator, other, self)
    }
}

struct Vertex {
    node: Node,
    /// The parent in the search tree; once the vertex is linked, some ancestor.
    ancestor: Visit,
    /// The least label from this vertex up to, but without, `ancestor`.
    least: Label,
    /// The immediate dominator, or at first a vertex that has the same one.
    dominator: Visit,
    is_dominator_final: bool,
    /// The vertices that this one semidominates form a list through `next_in_bucket`.
    bucket: Visit,
    next_in_bucket: Visit,
    /// The vertex that the search finished before this one, which is next in reverse postorder.
    finished_before: Visit,
    /// During the search, the successors that are left. Afterwards, the size of its subtree.
    count: u32,
}

impl Vertex {
    fn new(node: Node, parent: Visit) -> Self {
        Self {
            node,
            ancestor: parent,
            least: Label { semidominator: parent, vertex: NO_VISIT },
            dominator: parent,
            is_dominator_final: true,
            bucket: NO_VISIT,
            next_in_bucket: NO_VISIT,
            finished_before: NO_VISIT,
            count: 0,
        }
    }
}

struct Search {
    visits: IndexVec<Node, Visit>,
    vertices: IndexVec<Visit, Vertex>,
}

impl Search {
    const ROOT: Visit = Visit::from_raw_unchecked(0);

    fn run(graph: &Digraph) -> Self {
        let mut visits = index_vec![NO_VISIT; graph.node_count()];
        let mut vertices = IndexVec::with_capacity(graph.node_count());
        let (mut node, mut current, mut last_finished) = (Digraph::ENTRY, Self::ROOT, NO_VISIT);
        loop {
            let mut successors = graph.successors(node);
            current = vertices.push(Vertex::new(node, current));
            visits[node] = current;
            node = loop {
                // Taking successors from the back puts the first one first in reverse postorder.
                if let Some(left) = successors.iter().rposition(|&to| visits[to] == NO_VISIT) {
                    vertices[current].count = left as u32;
                    break successors[left];
                }
                let finished = &mut vertices[current];
                finished.finished_before = std::mem::replace(&mut last_finished, current);
                finished.count = 1;
                if current == Self::ROOT {
                    return Self { visits, vertices };
                }
                current = finished.ancestor;
                let parent = &vertices[current];
                successors = &graph.successors(parent.node)[..parent.count as usize];
            };
        }
    }

    fn find_dominators(&mut self, graph: &Digraph) {
        for current in self.vertices.indices().rev() {
            let Vertex { node, ancestor: parent, bucket: mut member, .. } = self.vertices[current];
            while member != NO_VISIT {
                let least = self.least_on_path(member, current);
                let vertex = &mut self.vertices[member];
                vertex.is_dominator_final = least.semidominator >= current;
                vertex.dominator = if vertex.is_dominator_final { current } else { least.vertex };
                member = vertex.next_in_bucket;
            }

            let mut semidominator = parent;
            for &predecessor in graph.predecessors(node) {
                let from = self.visits[predecessor];
                if from <= current {
                    semidominator = semidominator.min(from);
                } else if from != NO_VISIT {
                    let least = self.least_on_path(from, current);
                    semidominator = semidominator.min(least.semidominator);
                }
            }
            self.vertices[current].least = Label { semidominator, vertex: current };
            if semidominator != parent {
                let head = std::mem::replace(&mut self.vertices[semidominator].bucket, current);
                self.vertices[current].next_in_bucket = head;
            }
        }
        for current in self.vertices.indices() {
            let Vertex { dominator, is_dominator_final, .. } = self.vertices[current];
            if !is_dominator_final {
                self.vertices[current].dominator = self.vertices[dominator].dominator;
            }
        }
    }

    /// The paper's EVAL. The vertices after `current` are the linked ones. Halving the path has the
    /// same bound as compressing it, and needs no stack.
    #[inline]
    fn least_on_path(&mut self, mut below: Visit, current: Visit) -> Label {
        let mut least = self.vertices[below].least;
        while below > current {
            let Vertex { ancestor: above, least: ours, .. } = self.vertices[below];
            if above <= current {
                return least.min(ours);
            }
            let Vertex { ancestor, least: theirs, .. } = self.vertices[above];
            let vertex = &mut self.vertices[below];
            (vertex.ancestor, vertex.least) = (ancestor, ours.min(theirs));
            (below, least) = (ancestor, least.min(vertex.least));
        }
        least
    }

    fn into_tree(self) -> DominatorTree {
        let Self { visits, mut vertices } = self;
        for current in (1..vertices.len()).rev().map(Visit::new) {
            let Vertex { dominator, count, .. } = vertices[current];
            vertices[dominator].count += count;
        }

        // A subtree ends where its next child will go, until it has all of them.
        let (parent, subtree_end) = (Rank::new(0), Rank::new(1));
        let root = Entry { node: Digraph::ENTRY, parent, subtree_end, level: 0 };
        let mut entries = index_vec![root; vertices.len()];
        let mut ranks: IndexVec<Node, Rank> = visits.into_iter().map(|_| UNRANKED).collect();
        ranks[Digraph::ENTRY] = Rank::new(0);

        let mut current = vertices[Self::ROOT].finished_before;
        while current != NO_VISIT {
            let Vertex { node, dominator, count, finished_before, .. } = vertices[current];
            let parent = ranks[vertices[dominator].node];
            let Entry { subtree_end: rank, level, .. } = entries[parent];
            entries[parent].subtree_end = rank + count as usize;
            entries[rank] = Entry { node, parent, subtree_end: rank + 1, level: level + 1 };
            ranks[node] = rank;
            current = finished_before;
        }
        DominatorTree { ranks, entries }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::graph::random;

    proptest! {
        #![proptest_config(random::config())]

        #[test]
        fn a_dominator_cuts_off_what_it_dominates(graph in random::graph()) {
            let tree = DominatorTree::new(&graph);
            for cut in graph.nodes() {
                let reached = random::reached(&graph, Digraph::ENTRY, |node| node != cut);
                for node in graph.nodes() {
                    prop_assert_eq!(tree.dominates(cut, node), !reached.contains(&node));
                }
            }
        }

        #[test]
        fn levels_and_parents_agree_with_dominance(graph in random::graph()) {
            let tree = DominatorTree::new(&graph);
            for (rank, node) in tree.preorder() {
                let above: Vec<_> = tree
                    .preorder()
                    .map(|(_, other)| other)
                    .filter(|&other| other != node && tree.dominates(other, node))
                    .collect();
                prop_assert_eq!(tree.level(rank) as usize, above.len());
                prop_assert_eq!(tree.immediate_dominator(node), above.last().copied());
            }
        }
    }
}
