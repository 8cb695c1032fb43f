//! An immutable directed graph.

use super::{Lists, index_type};

index_type! {
    /// A node of a [`Digraph`].
    pub struct Node
}

/// A directed graph whose entry is node 0. Edges may repeat, and nodes may be unreachable.
#[derive(Clone, Debug)]
pub struct Digraph {
    successors: Lists<Node, Node>,
    predecessors: Lists<Node, Node>,
}

impl Digraph {
    /// The node where every path starts.
    pub const ENTRY: Node = Node::from_raw_unchecked(0);

    /// The graph with these successors.
    pub fn new(successors: Lists<Node, Node>) -> Self {
        Self { predecessors: successors.transposed(), successors }
    }

    /// The graph of `count` nodes with these edges.
    pub fn from_edges(count: usize, edges: &[(Node, Node)]) -> Self {
        Self::new(Lists::grouped(count, edges.iter().copied()))
    }

    /// This graph with more edges, which may lead to one more node.
    pub fn with_edges(&self, more: impl IntoIterator<Item = (Node, Node)>) -> Self {
        let own = self.nodes().flat_map(|a| self.successors(a).iter().map(move |&b| (a, b)));
        let edges = Vec::from_iter(own.chain(more));
        let count =
            edges.iter().map(|&(_, node)| node.index() + 1).fold(self.node_count(), usize::max);
        Self::from_edges(count, &edges)
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.successors.len()
    }

    /// The number of edges.
    pub fn edge_count(&self) -> usize {
        self.successors.items().len()
    }

    /// All nodes, in order.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node> + Clone + use<> {
        (0..self.node_count()).map(Node::new)
    }

    /// The target of each edge that leaves `node`.
    pub fn successors(&self, node: Node) -> &[Node] {
        &self.successors[node]
    }

    /// The successors of all nodes.
    pub fn successor_lists(&self) -> &Lists<Node, Node> {
        &self.successors
    }

    /// Whether `node` leads to more than one node.
    pub fn is_branch(&self, node: Node) -> bool {
        self.successors(node).windows(2).any(|pair| pair[0] != pair[1])
    }

    /// The source of each edge that enters `node`, in ascending order.
    pub fn predecessors(&self, node: Node) -> &[Node] {
        &self.predecessors[node]
    }
}
