//! The node of each block, by its address: LLVM 19 does not number blocks.

use rustc_hash::FxHashMap;

use crate::graph::Node;
use crate::llvm::{Block, Function};

#[derive(Clone)]
pub struct Numbering<'ir>(FxHashMap<Block<'ir>, Node>);

impl<'ir> Numbering<'ir> {
    pub fn new(_: Function<'ir>) -> Self {
        Self(FxHashMap::default())
    }

    pub fn capacity(&self) -> usize {
        0
    }

    pub fn set(&mut self, block: Block<'ir>, node: Node) {
        self.0.insert(block, node);
    }

    pub fn get(&self, block: Block<'ir>) -> Option<Node> {
        self.0.get(&block).copied()
    }

    pub fn successors(&self, block: Block<'ir>) -> impl Iterator<Item = Node> {
        block.successors().map(|successor| self.0[&successor])
    }
}
