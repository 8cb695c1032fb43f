//! The live range of one variable at a time, found by walking back from its uses.

use fixedbitset::FixedBitSet;

use super::{Digraph, DominatorTree, Node};

/// Finds live ranges on one graph. Each costs its own size.
pub struct Liveness<'graph> {
    graph: &'graph Digraph,
    tree: &'graph DominatorTree,
    live_in: Vec<Node>,
    is_live_in: FixedBitSet,
}

impl<'graph> Liveness<'graph> {
    /// Prepares for queries on the reachable part of `graph`.
    pub fn new(graph: &'graph Digraph, tree: &'graph DominatorTree) -> Self {
        let is_live_in = FixedBitSet::with_capacity(graph.node_count());
        Self { graph, tree, live_in: Vec::new(), is_live_in }
    }

    /// The nodes on entry to which a variable is live, in no particular order. `exposed` are the
    /// nodes that read it before they write it.
    pub fn live_in(
        &mut self,
        exposed: impl IntoIterator<Item = Node>,
        writes: impl Fn(Node) -> bool,
    ) -> &[Node] {
        for node in self.live_in.drain(..) {
            self.is_live_in.remove(node.index());
        }
        for node in exposed {
            self.add(node);
        }
        let mut next = 0;
        while let Some(&node) = self.live_in.get(next) {
            for &predecessor in self.graph.predecessors(node) {
                if !writes(predecessor) {
                    self.add(predecessor);
                }
            }
            next += 1;
        }
        &self.live_in
    }

    fn add(&mut self, node: Node) {
        if self.tree.is_reachable(node) && !self.is_live_in.put(node.index()) {
            self.live_in.push(node);
        }
    }
}
