//! Plans that give a graph structure, by sending edges through new nodes.
//!
//! No node is copied. An edge that is sent elsewhere still stands for its old target, its
//! *destination*, and the new nodes pass control on by testing for that (Bahmann, Reissmann, Jahre
//! and Meyer, "Perfect Reconstructability of Control Flow from Demand Dependence Graphs", 2015).
//!
//! [`irreducible`] first gives each cycle one header. [`outline`] decides where each node goes, and
//! [`nesting`] lays them out, counting destinations as [`traffic`]. [`sealing`] and [`fences`] add
//! the nodes that some forms need.

mod fences;
mod irreducible;
mod nesting;
mod outline;
mod sealing;
#[cfg(test)]
mod tests;
mod traffic;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use fences::{Fence, fence};
pub use irreducible::single_headers;
pub use nesting::nest;
pub use outline::{Shape, Wishes};
pub use sealing::{Seal, preheaders, seal};

use super::{Digraph, Lists, Node};

/// What a new node is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Keeps apart two edges of one node that now have the same target.
    Detour,
    /// Gathers edges that have one destination.
    Join,
    /// Gathers edges, and sends some of them on to their destinations.
    Dispatch,
    /// Heads a loop.
    Header,
    /// Holds the one back edge of the loop that had this header.
    Latch(Node),
}

/// A new node.
#[derive(Clone, Debug)]
pub struct Junction {
    /// What it is for.
    pub role: Role,
    /// The destination for which each successor is taken. The last successor takes all others, and
    /// has an entry only if there are none.
    pub cases: SmallVec<[Node; 2]>,
    /// The old node after which it is best laid out.
    pub after: Node,
}

/// A graph with new nodes after the old ones. An old node keeps the number of its edges, and no two
/// with different destinations lead to one node.
pub struct Rerouting {
    /// All edges.
    pub graph: Digraph,
    /// The new nodes, in order.
    pub junctions: Vec<Junction>,
}

/// Gives the graph a new last node, which every other can reach.
pub fn with_exit(graph: &Digraph) -> Digraph {
    let exit = Node::new(graph.node_count());
    graph.with_edges(graph.ends().into_iter().map(|end| (end, exit)))
}

/// One edge of a node.
type Port = (Node, usize);

/// A [`Rerouting`] in the making.
struct Draft<'graph> {
    old: &'graph Digraph,
    successors: IndexVec<Node, SmallVec<[Node; 2]>>,
    junctions: Vec<Junction>,
}

impl<'graph> Draft<'graph> {
    fn new(old: &'graph Digraph) -> Self {
        let successors = old.nodes().map(|node| old.successors(node).into()).collect();
        Self { old, successors, junctions: Vec::new() }
    }

    fn add(&mut self, role: Role, cases: &[Node], targets: &[Node], after: Node) -> Node {
        self.junctions.push(Junction { role, cases: cases.into(), after });
        self.successors.push(targets.into())
    }

    fn connect(&mut self, (from, index): Port, to: Node) {
        self.successors[from][index] = to;
    }

    /// Adds a node that takes over these edges, and has one edge to each of `targets`.
    fn funnel(&mut self, ports: &[Port], role: Role, cases: &[Node], targets: &[Node]) -> Node {
        let last = ports.iter().map(|&(from, _)| self.position(from)).max();
        let node = self.add(role, cases, targets, last.unwrap_or(Digraph::ENTRY));
        ports.iter().for_each(|&port| self.connect(port, node));
        node
    }

    /// The old node at or after which a node is laid out.
    fn position(&self, node: Node) -> Node {
        node.index()
            .checked_sub(self.old.node_count())
            .map_or(node, |index| self.junctions[index].after)
    }

    /// There is no plan if no edge has changed.
    fn finish(mut self) -> Option<Rerouting> {
        if self.junctions.is_empty() {
            return None;
        }
        let (old, mut ways, mut destinations) =
            (self.old, FxHashMap::default(), FxHashMap::default());
        for from in old.nodes().filter(|&from| old.is_branch(from)) {
            for (index, &destination) in old.successors(from).iter().enumerate() {
                let to = self.successors[from][index];
                if to != destination
                    && *destinations.entry((from, to)).or_insert(destination) != destination
                {
                    let detour = *ways
                        .entry((from, destination))
                        .or_insert_with(|| self.add(Role::Detour, &[], &[to], from));
                    self.connect((from, index), detour);
                }
            }
        }
        let mut lists = Lists::with_capacity(self.successors.len(), 2 * self.successors.len());
        self.successors.into_iter().for_each(|successors| _ = lists.push(successors));
        Some(Rerouting { graph: Digraph::new(lists), junctions: self.junctions })
    }
}
