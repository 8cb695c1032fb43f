//! A graph in which chosen edges are nodes too, so that something can be defined or used on them.

use rustc_hash::FxHashMap;

use super::{Digraph, Lists, Node};

/// A place in a graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// Inside a node.
    In(Node),
    /// On the way from one node to another.
    On(Node, Node),
}

/// A graph with new nodes on some edges. They are numbered after the old ones.
pub struct Subdivision {
    graph: Digraph,
    middles: FxHashMap<(Node, Node), Node>,
}

impl Subdivision {
    /// Puts one node on each of `edges`, through which all its duplicates run.
    pub fn new(graph: &Digraph, edges: impl IntoIterator<Item = (Node, Node)>) -> Self {
        let (mut middles, mut targets) = (FxHashMap::default(), Vec::new());
        for (from, to) in edges {
            middles.entry((from, to)).or_insert_with(|| {
                targets.push(to);
                Node::new(graph.node_count() + targets.len() - 1)
            });
        }
        let mut successors = Lists::with_capacity(
            graph.node_count() + targets.len(),
            graph.edge_count() + targets.len(),
        );
        for from in graph.nodes() {
            let next = |&to| middles.get(&(from, to)).copied().unwrap_or(to);
            successors.push(graph.successors(from).iter().map(next));
        }
        for to in targets {
            successors.push([to]);
        }
        Self { graph: Digraph::new(successors), middles }
    }

    /// Puts a node on every edge.
    pub fn of_all_edges(graph: &Digraph) -> Self {
        let edges_from = |from| graph.successors(from).iter().map(move |&to| (from, to));
        Self::new(graph, graph.nodes().flat_map(edges_from))
    }

    /// The graph with the new nodes.
    pub fn graph(&self) -> &Digraph {
        &self.graph
    }

    /// The node of a place. An edge without one counts as the end of its source.
    pub fn node(&self, place: Place) -> Node {
        match place {
            Place::In(node) => node,
            Place::On(from, to) => self.middles.get(&(from, to)).copied().unwrap_or(from),
        }
    }
}
