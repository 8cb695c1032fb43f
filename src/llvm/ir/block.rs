//! Basic blocks.

use std::iter::successors;

use llvm_sys::LLVMBasicBlock;
use llvm_sys::core::*;

use crate::llvm::{Function, Instruction, Opcode, Phi, Value, handle};

unsafe extern "C" {
    safe fn SsaPrefetchTerminator(block: Block<'_>);
    safe fn SsaNumberInstructions(block: Block<'_>) -> usize;
    safe fn SsaIsExceptionPad(block: Block<'_>) -> bool;
    safe fn SsaCreateForwarder<'ir>(from: Block<'ir>, to: Block<'ir>, back: bool) -> Block<'ir>;
    fn SsaSuccessorFor<'ir>(block: Block<'ir>, condition: Value<'ir>) -> Option<Block<'ir>>;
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

    /// The block that is laid out after it.
    pub fn next(self) -> Option<Self> {
        // SAFETY: the block is live.
        Self::from_nullable(unsafe { LLVMGetNextBasicBlock(self.raw()) })
    }

    pub(in crate::llvm) fn prefetch_terminator(self) {
        SsaPrefetchTerminator(self);
    }

    /// Its instructions. The one just handed out may be erased.
    pub fn instructions(self) -> impl Iterator<Item = Instruction<'ir>> {
        // SAFETY: the block is live.
        let first = Value::from_nullable(unsafe { LLVMGetFirstInstruction(self.raw()) });
        successors(first.map(Instruction), |this| this.next())
    }

    pub(crate) fn instructions_backwards(self) -> impl Iterator<Item = Instruction<'ir>> {
        self.terminator().and_those_before()
    }

    /// Prepares for [`Instruction::comes_before`]. Returns its size, unless no instruction is new.
    pub(crate) fn number_instructions(self) -> usize {
        SsaNumberInstructions(self)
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

    /// Where its branch or switch goes if what it tests is `condition`, and that is a number.
    pub fn successor_for(self, condition: Value<'ir>) -> Option<Self> {
        assert!(self.terminator().condition().map(Value::ty) == Some(condition.ty()));
        // SAFETY: the terminator tests a value of that type.
        unsafe { SsaSuccessorFor(self, condition) }
    }

    /// Changes one edge, and no phi.
    pub(crate) fn set_successor(self, index: usize, to: Self) {
        assert!(index < self.successors().len());
        // SAFETY: the index is in range.
        unsafe { LLVMSetSuccessor(self.terminator().raw(), index as u32, to.raw()) }
    }

    /// Adds a block after this one that only branches to `to`. If that is to be a back edge, the
    /// new branch takes this block's loop metadata.
    pub(crate) fn create_forwarder(self, to: Self, is_back_edge: bool) -> Self {
        SsaCreateForwarder(self, to, is_back_edge)
    }

    /// The pad with which it opens, if only unwinding can enter it.
    pub fn exception_pad(self) -> Option<Instruction<'ir>> {
        self.is_exception_pad()
            .then(|| self.instructions().find(|first| first.as_phi().is_none()))?
    }

    /// Whether it is a `catchswitch`, and so can hold nothing but phis.
    pub fn is_catchswitch(self) -> bool {
        self.terminator().opcode() == Opcode::CatchSwitch
    }

    /// Whether only unwinding can enter it.
    pub fn is_exception_pad(self) -> bool {
        SsaIsExceptionPad(self)
    }

    /// The first instruction after its phis and its exception pad. A `catchswitch` block has none.
    pub fn first_insertion_point(self) -> Option<Instruction<'ir>> {
        SsaFirstInsertionPoint(self)
    }
}
