//! The forest of natural loops, which are the loops that LLVM knows.

use std::ops::Range;

use index_vec::{IndexVec, index_vec};

use super::{Digraph, DominatorTree, Lists, Node, UnionFind, index_type};

index_type! {
    /// A loop's place in the preorder of the forest.
    pub struct Loop
}

index_type! {
    /// How many other loops hold a loop.
    struct Depth
}

/// The natural loops of a graph. A cycle with several entries is none.
pub struct Loops {
    innermost: IndexVec<Node, Option<Loop>>,
    entries: IndexVec<Loop, Entry>,
    /// The nodes of each loop that no inner loop holds.
    own_nodes: Lists<Loop, Node>,
    /// The loops of each depth, in order.
    by_depth: Lists<Depth, Loop>,
}

#[derive(Clone, Copy)]
struct Entry {
    header: Node,
    parent: Option<Loop>,
    depth: u32,
    subtree_end: Loop,
}

impl Loops {
    /// Finds the loops of `graph`.
    pub fn new(graph: &Digraph, tree: &DominatorTree) -> Self {
        let Nesting { headers, enclosing, loop_counts } = Nesting::new(graph, tree);
        let blank =
            Entry { header: Digraph::ENTRY, parent: None, depth: 0, subtree_end: Loop::new(0) };
        let mut entries: IndexVec<Loop, Entry> = index_vec![blank; headers.len()];
        let mut innermost: IndexVec<Node, Option<Loop>> = index_vec![None; graph.node_count()];
        // Each loop's `subtree_end` grows as its children take their places.
        let mut next_outermost = Loop::new(0);
        for &header in headers.iter().rev() {
            let parent = enclosing[header].and_then(|outer| innermost[outer]);
            let (cursor, depth) = match parent {
                Some(parent) => {
                    let Entry { subtree_end, depth, .. } = &mut entries[parent];
                    (subtree_end, *depth + 1)
                }
                None => (&mut next_outermost, 1),
            };
            let id = *cursor;
            *cursor += loop_counts[header] as usize;
            entries[id] = Entry { header, parent, depth, subtree_end: id + 1 };
            innermost[header] = Some(id);
        }
        for node in graph.nodes() {
            innermost[node] = innermost[node].or(enclosing[node].and_then(|node| innermost[node]));
        }
        let members = tree.preorder().filter_map(|(_, node)| Some((innermost[node]?, node)));
        let depths = entries.indices().map(|id: Loop| (Depth::from_raw(entries[id].depth - 1), id));
        let by_depth = Lists::grouped(entries.len(), Vec::from_iter(depths).into_iter());
        Self { own_nodes: Lists::grouped(entries.len(), members), by_depth, innermost, entries }
    }

    /// All loops, each before those inside it.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Loop> + use<> {
        self.entries.indices()
    }

    /// The smallest loop that holds `node`.
    pub fn innermost(&self, node: Node) -> Option<Loop> {
        self.innermost[node]
    }

    /// The one node through which the loop is entered.
    pub fn header(&self, id: Loop) -> Node {
        self.entries[id].header
    }

    /// The loop whose header `node` is.
    pub fn headed_by(&self, node: Node) -> Option<Loop> {
        self.innermost[node].filter(|&id| self.header(id) == node)
    }

    /// The smallest loop that holds `node`, and is not headed by it.
    pub fn around(&self, node: Node) -> Option<Loop> {
        self.headed_by(node).map_or(self.innermost[node], |id| self.parent(id))
    }

    /// The smallest other loop that holds this one.
    pub fn parent(&self, id: Loop) -> Option<Loop> {
        self.entries[id].parent
    }

    /// The largest loop that holds `inner` and lies strictly within `outer`, which must hold it too.
    pub fn outermost_within(&self, outer: Option<Loop>, inner: Loop) -> Loop {
        let candidates = &self.by_depth[Depth::from_raw(outer.map_or(0, |id| self.depth(id)))];
        candidates[candidates.partition_point(|&id| id <= inner) - 1]
    }

    /// How many loops hold this one, itself included.
    pub fn depth(&self, id: Loop) -> u32 {
        self.entries[id].depth
    }

    /// The loop and all inside it.
    pub fn subtree(&self, id: Loop) -> Range<Loop> {
        id..self.entries[id].subtree_end
    }

    /// Whether no other loop lies inside it.
    pub fn is_innermost(&self, id: Loop) -> bool {
        self.subtree(id).end == id + 1
    }

    /// Whether `node` is in the loop or in one inside it.
    pub fn contains(&self, id: Loop, node: Node) -> bool {
        self.innermost[node].is_some_and(|inner| self.subtree(id).contains(&inner))
    }

    /// The nodes of the loop: its own in the order of their ranks, then those of inner loops.
    pub fn nodes(&self, id: Loop) -> &[Node] {
        let last = self.entries[id].subtree_end - 1;
        &self.own_nodes.items()[self.own_nodes.span(id).start..self.own_nodes.span(last).end]
    }

    /// Whether going from one node to the other leaves a loop.
    pub fn is_exit(&self, from: Node, to: Node) -> bool {
        self.innermost[from].is_some_and(|id| !self.contains(id, to))
    }
}

struct Nesting {
    /// Inner loops first.
    headers: Vec<Node>,
    /// The header of the smallest loop around each node, other than the node itself.
    enclosing: IndexVec<Node, Option<Node>>,
    /// For a header, the number of loops in its subtree.
    loop_counts: IndexVec<Node, u32>,
}

impl Nesting {
    /// Walks back from each header's latches, over finished loops in one step.
    fn new(graph: &Digraph, tree: &DominatorTree) -> Self {
        let mut headers = Vec::new();
        let mut enclosing = index_vec![None; graph.node_count()];
        let mut loop_counts = index_vec![0; graph.node_count()];
        let mut outermost = UnionFind::new(graph.node_count());
        let mut pending = Vec::new();
        let reachable_predecessors =
            |node| graph.predecessors(node).iter().copied().filter(|&from| tree.is_reachable(from));
        for (_, header) in tree.preorder().rev() {
            pending.extend(
                reachable_predecessors(header).filter(|&from| tree.dominates(header, from)),
            );
            if !pending.is_empty() {
                headers.push(header);
                loop_counts[header] = 1;
            }
            while let Some(node) = pending.pop() {
                let member = outermost.find(node);
                if member != header {
                    outermost.attach(member, header);
                    enclosing[member] = Some(header);
                    loop_counts[header] += loop_counts[member];
                    pending.extend(reachable_predecessors(member));
                }
            }
        }
        Self { headers, enclosing, loop_counts }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;
    use crate::graph::random;

    proptest! {
        #![proptest_config(random::config())]

        #[test]
        fn a_loop_is_what_returns_to_its_header_from_below(graph in random::graph()) {
            let tree = DominatorTree::new(&graph);
            let loops = Loops::new(&graph, &tree);
            for (_, header) in tree.preorder() {
                let below = |node| tree.is_reachable(node) && tree.dominates(header, node);
                let returns = |&node: &Node| {
                    let region = random::reached(&graph, node, below);
                    graph.predecessors(header).iter().any(|latch| region.contains(latch))
                };
                let expected: BTreeSet<_> = graph.nodes().filter(returns).collect();
                let id = loops.iter().find(|&id| loops.header(id) == header);
                let listed = id.map_or(&[][..], |id| loops.nodes(id));
                prop_assert_eq!(&BTreeSet::from_iter(listed.iter().copied()), &expected);
                let held = graph.nodes().filter(|&node| id.is_some_and(|id| loops.contains(id, node)));
                prop_assert_eq!(BTreeSet::from_iter(held), expected);
            }
        }
    }
}
