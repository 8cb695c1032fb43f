//! Basic blocks.

use std::iter::successors;

use llvm_sys::LLVMBasicBlock;
use llvm_sys::core::*;
use smallvec::SmallVec;

use super::{Function, Instruction, Phi, Value, handle};

unsafe extern "C" {
    safe fn SsaBlockNumber(block: Block<'_>) -> u32;
    fn SsaSuccessorNumbers(block: Block<'_>, numbers: *mut u32, room: usize) -> usize;
    safe fn SsaPrefetchTerminator(block: Block<'_>);
    safe fn SsaFirstInsertionPoint<'ir>(block: Block<'ir>) -> Option<Instruction<'ir>>;
}

handle! {
    /// A basic block in a function.
    pub struct Block(LLVMBasicBlock)
}

impl<'ir> Block<'ir> {
    /// Its label.
    pub fn value(self) -> Value<'ir> {
        // SAFETY: the block is live.
        Value::from_raw(unsafe { LLVMBasicBlockAsValue(self.raw()) })
    }

    /// The function that holds it.
    pub fn function(self) -> Function<'ir> {
        // SAFETY: the block is live.
        Function::from_raw(unsafe { LLVMGetBasicBlockParent(self.raw()) })
    }

    /// A small number that no other block of the function has.
    pub(super) fn number(self) -> usize {
        SsaBlockNumber(self) as usize
    }

    pub(super) fn prefetch_terminator(self) {
        SsaPrefetchTerminator(self);
    }

    /// Replaces the contents of `numbers` by those of its successors.
    pub(super) fn read_successor_numbers(self, numbers: &mut SmallVec<[u32; 16]>) {
        numbers.clear();
        // SAFETY: the shim writes as many numbers as there is room for, and says how many it has.
        unsafe {
            let count = SsaSuccessorNumbers(self, numbers.as_mut_ptr(), numbers.capacity());
            if count > numbers.capacity() {
                numbers.reserve(count);
                SsaSuccessorNumbers(self, numbers.as_mut_ptr(), count);
            }
            numbers.set_len(count);
        }
    }

    /// Its instructions. The one just handed out may be erased.
    pub fn instructions(self) -> impl Iterator<Item = Instruction<'ir>> {
        // SAFETY: the block is live.
        let first = Value::from_nullable(unsafe { LLVMGetFirstInstruction(self.raw()) });
        successors(first.map(Instruction), |this| this.next())
    }

    /// Its phis.
    pub fn phis(self) -> impl Iterator<Item = Phi<'ir>> {
        self.instructions().map_while(|instruction| instruction.as_phi())
    }

    /// Its last instruction.
    pub fn terminator(self) -> Instruction<'ir> {
        // SAFETY: the block is live.
        Instruction(Value::from_raw(unsafe { LLVMGetBasicBlockTerminator(self.raw()) }))
    }

    /// The target of each edge that leaves it.
    pub fn successors(self) -> impl ExactSizeIterator<Item = Self> {
        let terminator = self.terminator().raw();
        // SAFETY: it is a terminator.
        let count = unsafe { LLVMGetNumSuccessors(terminator) };
        // SAFETY: the index is in range.
        (0..count).map(move |index| Self::from_raw(unsafe { LLVMGetSuccessor(terminator, index) }))
    }

    /// The first instruction after its phis and its exception pad. A `catchswitch` block has none.
    pub fn first_insertion_point(self) -> Option<Instruction<'ir>> {
        SsaFirstInsertionPoint(self)
    }
}
