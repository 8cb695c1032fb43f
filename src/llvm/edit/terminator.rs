//! New blocks, and new terminators for old ones. None of these changes a phi, unless it says so. A
//! new terminator keeps the location and the loop metadata of the one that it replaces.

use llvm_sys::core::{LLVMAddCase, LLVMDeleteBasicBlock, LLVMSetCondition};

use crate::llvm::ffi::{self, Sink, Text};
use crate::llvm::{Block, Function, Instruction, Opcode, Value};

unsafe extern "C" {
    safe fn SsaCreateBlock<'ir>(
        model: Instruction<'ir>,
        before: Option<Block<'ir>>,
        name: Text<'_>,
    ) -> Block<'ir>;
    safe fn SsaSetJump(block: Block<'_>, to: Block<'_>);
    safe fn SsaSetBranch(block: Block<'_>, test: Value<'_>, then: Block<'_>, otherwise: Block<'_>);
    safe fn SsaSetSwitch(block: Block<'_>, on: Value<'_>, default: Block<'_>);
    safe fn SsaSetReturn(block: Block<'_>, result: Option<Value<'_>>);
    safe fn SsaSetResume(block: Block<'_>, exception: Value<'_>);
    safe fn SsaSetUnreachable(block: Block<'_>);
    fn SsaSplitBefore<'ir>(instruction: Instruction<'ir>) -> Block<'ir>;
    fn SsaDissolve(block: Block<'_>) -> bool;
    fn SsaInvertCompare(compare: Instruction<'_>);
    safe fn SsaMergeIntoPredecessor(block: Block<'_>) -> bool;
    safe fn SsaFoldBranch(block: Block<'_>);
    safe fn SsaEraseUnreachableBlocks(function: Function<'_>);
    fn SsaSwapSuccessors(branch: Instruction<'_>);
    safe fn SsaMoveLoopMetadata(from: Block<'_>, to: Block<'_>) -> bool;
    safe fn SsaBranchWeights(block: Block<'_>, sink: Sink<'_, u32>);
    safe fn SsaSetBranchWeights(block: Block<'_>, then: u32, otherwise: u32);
}

impl<'ir> Block<'ir> {
    /// Adds a block before another, or else last. It holds an `unreachable` located like `model`.
    pub(crate) fn create(name: &str, model: Instruction<'ir>, before: Option<Self>) -> Self {
        SsaCreateBlock(model, before, name.into())
    }

    pub(crate) fn set_jump(self, to: Self) {
        SsaSetJump(self, to);
    }

    pub(crate) fn set_branch(self, test: Value<'ir>, then: Self, otherwise: Self) {
        SsaSetBranch(self, test, then, otherwise);
    }

    pub(crate) fn set_switch(
        self,
        on: Value<'ir>,
        cases: impl Iterator<Item = (u32, Self)>,
        default: Self,
    ) {
        SsaSetSwitch(self, on, default);
        for (number, to) in cases {
            // SAFETY: the terminator is a switch, and the case is a constant of its type.
            unsafe { LLVMAddCase(self.terminator().raw(), on.ty().integer(number).raw(), to.raw()) }
        }
    }

    pub(crate) fn set_return(self, result: Option<Value<'ir>>) {
        SsaSetReturn(self, result);
    }

    pub(crate) fn set_resume(self, exception: Value<'ir>) {
        SsaSetResume(self, exception);
    }

    pub(crate) fn set_unreachable(self) {
        SsaSetUnreachable(self);
    }

    /// Sends its predecessors to where it jumps, if it holds only phis and those there can follow.
    /// Its handle is then dead.
    pub(crate) fn dissolve(self) -> bool {
        // SAFETY: it is not the entry.
        self != self.function().entry() && unsafe { SsaDissolve(self) }
    }

    /// Nothing may use it or its instructions.
    pub(crate) fn erase(self) {
        debug_assert!(self.value().uses().next().is_none());
        // SAFETY: the block is live until now.
        unsafe { LLVMDeleteBasicBlock(self.raw()) }
    }

    /// Swaps the edges of its conditional branch, with their weights.
    pub(crate) fn swap_successors(self) {
        assert!(self.terminator().is_conditional_branch());
        // SAFETY: it is one.
        unsafe { SsaSwapSuccessors(self.terminator()) }
    }

    /// Appends it to its only predecessor, if that only jumps here. Its handle is then dead, and
    /// phis follow.
    pub(crate) fn merge_into_predecessor(self) -> bool {
        SsaMergeIntoPredecessor(self)
    }

    /// Makes a branch on a constant a jump. Phis follow, and those left with one input go.
    pub(crate) fn fold_branch(self) {
        SsaFoldBranch(self);
    }

    /// Returns whether its terminator had any.
    pub(crate) fn move_loop_metadata_to(self, latch: Self) -> bool {
        SsaMoveLoopMetadata(self, latch)
    }

    /// One for each successor, or none.
    pub(crate) fn branch_weights(self) -> Vec<u32> {
        ffi::collect(|sink| SsaBranchWeights(self, sink))
    }

    /// Scales the weights of a two-way branch to fit.
    pub(crate) fn set_branch_weights(self, then: u64, otherwise: u64) {
        assert!(self.successors().len() == 2);
        let scale = then.max(otherwise) / u64::from(u32::MAX) + 1;
        SsaSetBranchWeights(self, (then / scale) as u32, (otherwise / scale) as u32);
    }
}

impl Function<'_> {
    /// Phis follow, and those left with one input go.
    pub(crate) fn erase_unreachable_blocks(self) {
        SsaEraseUnreachableBlocks(self);
    }
}

impl<'ir> Instruction<'ir> {
    pub(crate) fn is_conditional_branch(self) -> bool {
        self.opcode() == Opcode::Br && self.condition().is_some()
    }

    /// Moves it and all after it to a new block, to which its old one jumps. Phis follow.
    pub(crate) fn start_block(self) -> Block<'ir> {
        assert!(self.as_phi().is_none() && !self.is_exception_pad());
        // SAFETY: a block can start with it.
        unsafe { SsaSplitBefore(self) }
    }

    /// Makes a compare give the opposite.
    pub(crate) fn invert_compare(self) {
        assert!(matches!(self.opcode(), Opcode::ICmp | Opcode::FCmp));
        // SAFETY: it is a compare.
        unsafe { SsaInvertCompare(self) }
    }

    pub(crate) fn set_condition(self, test: Value<'ir>) {
        assert!(self.is_conditional_branch() && test.ty().integer_width() == Some(1));
        // SAFETY: it is a conditional branch, and the test is a condition.
        unsafe { LLVMSetCondition(self.raw(), test.raw()) }
    }
}
