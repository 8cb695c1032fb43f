//! Phis.

use std::ops::Deref;

use llvm_sys::core::{LLVMCountIncoming, LLVMGetIncomingBlock, LLVMGetIncomingValue};
use rustc_hash::FxHashMap;

use crate::llvm::{Block, Instruction, Type, Use, Value};

unsafe extern "C" {
    safe fn SsaPrependPhi<'ir>(block: Block<'ir>, ty: Type<'ir>, inputs: u32) -> Phi<'ir>;
    fn SsaSetIncomingBlock(phi: Phi<'_>, index: u32, from: Block<'_>);
    fn SsaRemoveIncoming(phi: Phi<'_>, index: u32);
    safe fn SsaAddIncoming(phi: Phi<'_>, value: Value<'_>, from: Block<'_>);
}

/// A phi instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Phi<'ir>(pub(in crate::llvm) Instruction<'ir>);

impl<'ir> Deref for Phi<'ir> {
    type Target = Instruction<'ir>;

    fn deref(&self) -> &Instruction<'ir> {
        &self.0
    }
}

impl<'ir> Phi<'ir> {
    /// Adds an empty phi at the top of `block`, with room for this many inputs.
    pub(crate) fn prepend(block: Block<'ir>, ty: Type<'ir>, inputs: usize) -> Self {
        SsaPrependPhi(block, ty, inputs as u32)
    }

    pub(crate) fn add_incoming(self, value: Value<'ir>, from: Block<'ir>) {
        SsaAddIncoming(self, value, from);
    }

    pub(crate) fn set_incoming_block(self, index: usize, from: Block<'ir>) {
        assert!(index < self.incoming_count());
        // SAFETY: the index is in range.
        unsafe { SsaSetIncomingBlock(self, index as u32, from) }
    }

    /// Entries before `index` keep their places.
    pub(crate) fn remove_incoming(self, index: usize) {
        assert!(index < self.incoming_count());
        // SAFETY: the index is in range.
        unsafe { SsaRemoveIncoming(self, index as u32) }
    }

    /// Keeps the inputs from those blocks that `keep` accepts.
    pub(crate) fn retain_incoming(self, keep: impl Fn(Block<'ir>) -> bool) {
        let indices = (0..self.incoming_count()).rev();
        indices
            .filter(|&index| !keep(self.incoming_block(index)))
            .for_each(|gone| self.remove_incoming(gone));
    }

    /// The number of its inputs, which is that of the edges into its block.
    pub fn incoming_count(self) -> usize {
        // SAFETY: the phi is live.
        unsafe { LLVMCountIncoming(self.raw()) as usize }
    }

    /// The block that input `index` comes from.
    pub fn incoming_block(self, index: usize) -> Block<'ir> {
        assert!(index < self.incoming_count());
        // SAFETY: the index is in range.
        Block::from_raw(unsafe { LLVMGetIncomingBlock(self.raw(), index as u32) })
    }

    /// Each input with the block that it comes from.
    pub fn incoming(self) -> impl Iterator<Item = (Value<'ir>, Block<'ir>)> {
        (0..self.incoming_count() as u32).map(move |index| {
            // SAFETY: the index is in range.
            let (value, block) = unsafe {
                (LLVMGetIncomingValue(self.raw(), index), LLVMGetIncomingBlock(self.raw(), index))
            };
            (Value::from_raw(value), Block::from_raw(block))
        })
    }

    /// The operand for each predecessor.
    pub(crate) fn uses_by_block(self) -> FxHashMap<Block<'ir>, Use<'ir>> {
        self.operand_uses().map(|operand| (operand.block(), operand)).collect()
    }

    /// The value that it takes from each predecessor.
    pub(crate) fn values_by_block(self) -> FxHashMap<Block<'ir>, Value<'ir>> {
        self.incoming().map(|(value, from)| (from, value)).collect()
    }

    /// The value that it takes from a predecessor.
    pub fn incoming_from(self, block: Block<'ir>) -> Option<Value<'ir>> {
        self.incoming().find(|&(_, from)| from == block).map(|(value, _)| value)
    }

    /// The same, for a block that is known to lead to it.
    pub(crate) fn input(self, from: Block<'ir>) -> Value<'ir> {
        self.incoming_from(from).expect("the edge exists")
    }
}
