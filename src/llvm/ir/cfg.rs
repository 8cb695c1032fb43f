//! A function's control flow as an index graph.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::numbering::Numbering;
use crate::graph::{Digraph, Lists, Node, Subdivision};
use crate::llvm::{Block, Function};

/// A snapshot of a function's blocks and edges. Nodes follow the layout.
pub(crate) struct Cfg<'ir> {
    blocks: IndexVec<Node, Block<'ir>>,
    nodes: Numbering<'ir>,
    graph: Digraph,
}

impl<'ir> Cfg<'ir> {
    /// Reads the control flow of `function`.
    pub fn new(function: Function<'ir>) -> Self {
        let mut nodes = Numbering::new(function);
        let mut blocks = IndexVec::with_capacity(nodes.capacity());
        for block in function.blocks() {
            block.prefetch_terminator();
            nodes.set(block, blocks.push(block));
        }
        let mut successors = Lists::with_capacity(blocks.len(), 2 * blocks.len());
        for &block in &blocks {
            successors.push(nodes.successors(block));
        }
        Self { blocks, nodes, graph: Digraph::new(successors) }
    }

    /// A copy in which the first edge out of each of these blocks runs through a new node. Those
    /// are numbered in order after the old ones, and their block is the one that they follow.
    pub(crate) fn with_nodes_on_first_edges(&self, sources: &[Node]) -> Self {
        let first_edge = |&source: &Node| (source, self.graph.successors(source)[0]);
        let graph = Subdivision::new(&self.graph, sources.iter().map(first_edge)).graph().clone();
        let mut blocks = self.blocks.clone();
        blocks.extend(sources.iter().map(|&source| self.blocks[source]));
        Self { blocks, nodes: self.nodes.clone(), graph }
    }

    /// The same blocks, as if some of them jumped to others.
    pub(crate) fn with_jumps(self, jumps: &FxHashMap<Block<'ir>, Block<'ir>>) -> Self {
        let mut successors = Lists::with_capacity(self.blocks.len(), self.graph.edge_count());
        for (node, block) in self.blocks.iter_enumerated() {
            match jumps.get(block) {
                Some(&to) => successors.push([self.node(to)]),
                None => successors.push(self.graph.successors(node).iter().copied()),
            };
        }
        Self { graph: Digraph::new(successors), ..self }
    }

    /// The edges, with successors in the order of their terminator.
    pub fn graph(&self) -> &Digraph {
        &self.graph
    }

    /// The block of a node.
    pub fn block(&self, node: Node) -> Block<'ir> {
        self.blocks[node]
    }

    /// The node of a block, unless the block is newer than the snapshot.
    pub fn find(&self, block: Block<'ir>) -> Option<Node> {
        self.nodes.get(block).filter(|&node| self.blocks[node] == block)
    }

    /// The node of a block.
    pub fn node(&self, block: Block<'ir>) -> Node {
        self.nodes.get(block).expect("the block is in the snapshot")
    }
}
