//! The dominator tree, by the simple form of Lengauer and Tarjan, "A Fast Algorithm for Finding
//! Dominators in a Flowgraph" (1979). Unlike Semi-NCA it is O(m log n) on every graph.

use std::ops::Range;

use index_vec::{IndexVec, index_vec};
use smallvec::SmallVec;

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

struct Vertex {
    node: Node,
    /// The parent in the search tree; once the vertex is linked, some ancestor.
    ancestor: Visit,
    /// The vertex of least semidominator between this one and `ancestor`.
    least: Visit,
    semidominator: Visit,
    dominator: Visit,
    /// The vertices that this one semidominates form a list through `next_in_bucket`.
    bucket: Visit,
    next_in_bucket: Visit,
    /// The vertex that the search finished before this one, which is next in reverse postorder.
    finished_before: Visit,
    subtree_size: u32,
    next_child_rank: Rank,
}

struct Search {
    visits: IndexVec<Node, Visit>,
    vertices: IndexVec<Visit, Vertex>,
}

impl Search {
    const ROOT: Visit = Visit::from_raw_unchecked(0);

    fn run(graph: &Digraph) -> Self {
        let mut search = Self {
            visits: index_vec![NO_VISIT; graph.node_count()],
            vertices: IndexVec::with_capacity(graph.node_count()),
        };
        let mut stack = SmallVec::<[_; 32]>::new();
        let mut last_finished = NO_VISIT;
        stack.push((search.visit(Digraph::ENTRY, Self::ROOT), graph.successors(Digraph::ENTRY)));
        // Taking successors from the back puts the first one first in reverse postorder.
        while let Some((visit, successors)) = stack.last_mut() {
            let visit = *visit;
            if let Some(&next) = successors.split_off_last() {
                if search.visits[next] == NO_VISIT {
                    stack.push((search.visit(next, visit), graph.successors(next)));
                }
            } else {
                search.vertices[visit].finished_before = last_finished;
                last_finished = visit;
                stack.pop();
            }
        }
        search
    }

    fn visit(&mut self, node: Node, parent: Visit) -> Visit {
        let visit = self.vertices.next_idx();
        self.visits[node] = visit;
        self.vertices.push(Vertex {
            node,
            ancestor: parent,
            least: visit,
            semidominator: visit,
            dominator: parent,
            bucket: NO_VISIT,
            next_in_bucket: NO_VISIT,
            finished_before: NO_VISIT,
            subtree_size: 1,
            next_child_rank: Rank::new(1),
        })
    }

    fn find_dominators(&mut self, graph: &Digraph) {
        let mut path = Vec::new();
        for current in self.vertices.indices().rev() {
            let mut member = self.vertices[current].bucket;
            while member != NO_VISIT {
                let least = self.least_on_path(member, current, &mut path);
                let bypassed = self.vertices[least].semidominator < current;
                self.vertices[member].dominator = if bypassed { least } else { current };
                member = self.vertices[member].next_in_bucket;
            }

            let parent = self.vertices[current].ancestor;
            let mut semidominator = parent;
            for &predecessor in graph.predecessors(self.vertices[current].node) {
                let from = self.visits[predecessor];
                if from <= current {
                    semidominator = semidominator.min(from);
                } else if from != NO_VISIT {
                    let least = self.least_on_path(from, current, &mut path);
                    semidominator = semidominator.min(self.vertices[least].semidominator);
                }
            }
            self.vertices[current].semidominator = semidominator;
            if semidominator != parent {
                let head = std::mem::replace(&mut self.vertices[semidominator].bucket, current);
                self.vertices[current].next_in_bucket = head;
            }
        }
        for current in self.vertices.indices() {
            let Vertex { dominator, semidominator, .. } = self.vertices[current];
            if dominator != semidominator {
                self.vertices[current].dominator = self.vertices[dominator].dominator;
            }
        }
    }

    /// The paper's EVAL, with path compression. The vertices after `current` are the linked ones.
    fn least_on_path(&mut self, start: Visit, current: Visit, path: &mut Vec<Visit>) -> Visit {
        let mut above = start;
        while self.vertices[above].ancestor > current {
            path.push(above);
            above = self.vertices[above].ancestor;
        }
        while let Some(below) = path.pop() {
            let (theirs, ours) = (self.vertices[above].least, self.vertices[below].least);
            if self.vertices[theirs].semidominator < self.vertices[ours].semidominator {
                self.vertices[below].least = theirs;
            }
            self.vertices[below].ancestor = self.vertices[above].ancestor;
            above = below;
        }
        self.vertices[start].least
    }

    fn into_tree(self) -> DominatorTree {
        let Self { visits, mut vertices } = self;
        for current in (1..vertices.len()).rev().map(Visit::new) {
            let Vertex { dominator, subtree_size, .. } = vertices[current];
            vertices[dominator].subtree_size += subtree_size;
        }

        let subtree_end = Rank::new(vertices.len());
        let root = Entry { node: Digraph::ENTRY, parent: Rank::new(0), subtree_end, level: 0 };
        let mut entries = index_vec![root; vertices.len()];
        let mut ranks: IndexVec<Node, Rank> = visits.into_iter().map(|_| UNRANKED).collect();
        ranks[Digraph::ENTRY] = Rank::new(0);

        let mut current = vertices[Self::ROOT].finished_before;
        while current != NO_VISIT {
            let Vertex { node, dominator, subtree_size, finished_before, .. } = vertices[current];
            let parent = ranks[vertices[dominator].node];
            let rank = vertices[dominator].next_child_rank;
            let subtree_end = rank + subtree_size as usize;
            vertices[dominator].next_child_rank = subtree_end;
            vertices[current].next_child_rank = rank + 1;
            ranks[node] = rank;
            entries[rank] = Entry { node, parent, subtree_end, level: entries[parent].level + 1 };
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
