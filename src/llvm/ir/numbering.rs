//! The node of each block, by the number that LLVM gives the block.

use smallvec::SmallVec;

use crate::graph::{Digraph, Node};
use crate::llvm::{Block, Function};

unsafe extern "C" {
    safe fn SsaBlockNumber(block: Block<'_>) -> u32;
    safe fn SsaBlockNumberBound(function: Function<'_>) -> u32;
    fn SsaSuccessorNumbers(block: Block<'_>, numbers: *mut u32, room: usize) -> usize;
}

#[derive(Clone)]
pub struct Numbering<'ir>(Vec<Node>, std::marker::PhantomData<Block<'ir>>);

impl<'ir> Numbering<'ir> {
    pub fn new(function: Function<'ir>) -> Self {
        Self(vec![Digraph::ENTRY; SsaBlockNumberBound(function) as usize], Default::default())
    }

    /// Room for all blocks, if their number is known.
    pub fn capacity(&self) -> usize {
        self.0.len()
    }

    pub fn set(&mut self, block: Block<'ir>, node: Node) {
        self.0[SsaBlockNumber(block) as usize] = node;
    }

    /// For a block that was not set, this is nothing or the wrong node.
    pub fn get(&self, block: Block<'ir>) -> Option<Node> {
        self.0.get(SsaBlockNumber(block) as usize).copied()
    }

    pub fn successors(&self, block: Block<'ir>) -> impl Iterator<Item = Node> {
        let mut numbers = SmallVec::<[u32; 4]>::new();
        // SAFETY: the shim writes as many numbers as there is room for, and says how many it has.
        unsafe {
            let count = SsaSuccessorNumbers(block, numbers.as_mut_ptr(), numbers.capacity());
            if count > numbers.capacity() {
                numbers.reserve(count);
                SsaSuccessorNumbers(block, numbers.as_mut_ptr(), count);
            }
            numbers.set_len(count);
        }
        numbers.into_iter().map(|number| self.0[number as usize])
    }
}
