//! Instructions.

use std::ops::Deref;

use llvm_sys::LLVMOpcode;
use llvm_sys::core::*;

use crate::llvm::ffi::Text;
use crate::llvm::{Block, Function, Type, Use, Value};

unsafe extern "C" {
    safe fn SsaOperand<'ir>(instruction: Instruction<'ir>, index: usize) -> Option<Value<'ir>>;
    safe fn SsaOperandCount(instruction: Instruction<'_>) -> usize;
    safe fn SsaCondition<'ir>(instruction: Instruction<'ir>) -> Option<Value<'ir>>;
    safe fn SsaIsFakeUse(instruction: Instruction<'_>) -> bool;
    safe fn SsaIsDroppable(instruction: Instruction<'_>) -> bool;
    safe fn SsaHasNoUndefMetadata(instruction: Instruction<'_>) -> bool;
    safe fn SsaHasNonNullMetadata(instruction: Instruction<'_>) -> bool;
    safe fn SsaSetNoSignedZeros(instruction: Instruction<'_>);
    safe fn SsaInsertUndefinedBehaviour(before: Instruction<'_>);
    fn SsaEraseBackwards(instructions: *const Instruction<'_>, count: usize);
    fn SsaComesBefore(first: Instruction<'_>, second: Instruction<'_>) -> bool;
    fn SsaHasAllZeroIndices(address: Instruction<'_>) -> bool;
}

macro_rules! opcodes {
    ($($ours:ident = $theirs:ident,)*) => {
        /// The kinds of instruction that some pass tells apart.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        #[allow(missing_docs, reason = "these are LLVM's names")]
        pub enum Opcode {
            $($ours,)*
            Other,
        }

        impl Opcode {
            fn from_llvm(opcode: LLVMOpcode) -> Self {
                match opcode {
                    $(LLVMOpcode::$theirs => Self::$ours,)*
                    _ => Self::Other,
                }
            }
        }
    };
}

opcodes! {
    AShr = LLVMAShr,
    Add = LLVMAdd,
    AddrSpaceCast = LLVMAddrSpaceCast,
    Alloca = LLVMAlloca,
    And = LLVMAnd,
    AtomicCmpXchg = LLVMAtomicCmpXchg,
    AtomicRmw = LLVMAtomicRMW,
    BitCast = LLVMBitCast,
    Br = LLVMBr,
    Call = LLVMCall,
    CallBr = LLVMCallBr,
    CatchSwitch = LLVMCatchSwitch,
    ExtractElement = LLVMExtractElement,
    ExtractValue = LLVMExtractValue,
    FAdd = LLVMFAdd,
    FCmp = LLVMFCmp,
    FDiv = LLVMFDiv,
    FMul = LLVMFMul,
    FNeg = LLVMFNeg,
    FPExt = LLVMFPExt,
    FPToSI = LLVMFPToSI,
    FPToUI = LLVMFPToUI,
    FPTrunc = LLVMFPTrunc,
    FRem = LLVMFRem,
    FSub = LLVMFSub,
    Fence = LLVMFence,
    Freeze = LLVMFreeze,
    GetElementPtr = LLVMGetElementPtr,
    ICmp = LLVMICmp,
    IndirectBr = LLVMIndirectBr,
    InsertElement = LLVMInsertElement,
    InsertValue = LLVMInsertValue,
    IntToPtr = LLVMIntToPtr,
    Invoke = LLVMInvoke,
    LShr = LLVMLShr,
    LandingPad = LLVMLandingPad,
    Load = LLVMLoad,
    Mul = LLVMMul,
    Or = LLVMOr,
    Phi = LLVMPHI,
    PtrToInt = LLVMPtrToInt,
    Resume = LLVMResume,
    Ret = LLVMRet,
    SDiv = LLVMSDiv,
    SExt = LLVMSExt,
    SIToFP = LLVMSIToFP,
    SRem = LLVMSRem,
    Select = LLVMSelect,
    Shl = LLVMShl,
    ShuffleVector = LLVMShuffleVector,
    Store = LLVMStore,
    Sub = LLVMSub,
    Switch = LLVMSwitch,
    Trunc = LLVMTrunc,
    UDiv = LLVMUDiv,
    UIToFP = LLVMUIToFP,
    URem = LLVMURem,
    Unreachable = LLVMUnreachable,
    VaArg = LLVMVAArg,
    Xor = LLVMXor,
    ZExt = LLVMZExt,
}

/// An instruction in a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Instruction<'ir>(pub(in crate::llvm) Value<'ir>);

impl<'ir> Deref for Instruction<'ir> {
    type Target = Value<'ir>;

    fn deref(&self) -> &Value<'ir> {
        &self.0
    }
}

impl<'ir> Instruction<'ir> {
    /// Its result.
    pub fn value(self) -> Value<'ir> {
        self.0
    }

    /// What kind it is.
    pub fn opcode(self) -> Opcode {
        // SAFETY: the instruction is live.
        Opcode::from_llvm(unsafe { LLVMGetInstructionOpcode(self.raw()) })
    }

    /// The block that holds it.
    pub fn block(self) -> Block<'ir> {
        // SAFETY: the instruction is live.
        Block::from_raw(unsafe { LLVMGetInstructionParent(self.raw()) })
    }

    /// The function that holds it, unless another pass has taken it or its block out.
    pub(crate) fn holder(self) -> Option<Function<'ir>> {
        // SAFETY: the instruction is live, and so is its block if it has one.
        unsafe {
            let block = Block::from_nullable(LLVMGetInstructionParent(self.raw()))?;
            Function::from_nullable(LLVMGetBasicBlockParent(block.raw()))
        }
    }

    /// Its line in the source, or 0.
    pub fn line(self) -> u32 {
        // SAFETY: the instruction is live.
        unsafe { LLVMGetDebugLocLine(self.raw()) }
    }

    /// The name of the source file that has that line, which is empty without debug info.
    pub(crate) fn file_name(self) -> String {
        let mut size = 0;
        // SAFETY: the instruction is live, and so is the name while it is copied.
        unsafe { Text::from_raw(LLVMGetDebugLocFilename(self.raw(), &mut size), size as usize) }
            .to_lossy_string()
    }

    /// The next instruction in its block.
    pub fn next(self) -> Option<Self> {
        // SAFETY: the instruction is live.
        Value::from_nullable(unsafe { LLVMGetNextInstruction(self.raw()) }).map(Self)
    }

    /// Itself, and then the instructions above it in its block, from the nearest.
    pub(crate) fn and_those_before(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |this| {
            // SAFETY: the instruction is live.
            Value::from_nullable(unsafe { LLVMGetPreviousInstruction(this.raw()) }).map(Self)
        })
    }

    /// Whether it is the pad of its block. Nothing but phis can stand before it, and back ends turn
    /// those into loads, so there is no room to compute its operands there.
    pub(crate) fn is_exception_pad(self) -> bool {
        self.block().exception_pad() == Some(self)
    }

    /// The first place where its result can be used, if its block has one.
    pub(crate) fn first_place_after(self) -> Option<Self> {
        if self.as_phi().is_some() { self.block().first_insertion_point() } else { self.next() }
    }

    /// Whether it is in the same block as `other`, and earlier.
    pub fn comes_before(self, other: Self) -> bool {
        // SAFETY: both are in one block.
        self.block() == other.block() && unsafe { SsaComesBefore(self, other) }
    }

    /// The number of its operands.
    pub fn operand_count(self) -> usize {
        SsaOperandCount(self)
    }

    /// One of its operands.
    pub fn operand(self, index: usize) -> Value<'ir> {
        SsaOperand(self, index).expect("the operand exists")
    }

    /// Its operands. Those of a phi are its inputs.
    pub fn operands(self) -> impl Iterator<Item = Value<'ir>> + Clone {
        (0..).map_while(move |index| SsaOperand(self, index))
    }

    /// Its operands, as uses.
    pub fn operand_uses(self) -> impl Iterator<Item = Use<'ir>> {
        // SAFETY: the index is in range.
        let operand = move |index| unsafe { LLVMGetOperandUse(self.raw(), index as u32) };
        (0..self.operand_count()).map(operand).map(Use::from_raw)
    }

    /// What it tests, if it is a conditional branch, a `switch` or a `select`.
    pub fn condition(self) -> Option<Value<'ir>> {
        SsaCondition(self)
    }

    /// The field that it takes, if it is an `extractvalue` with one index.
    pub fn extracted_field(self) -> Option<u32> {
        // SAFETY: it is an extractvalue, and has an index to read.
        unsafe {
            let has_one =
                self.opcode() == Opcode::ExtractValue && LLVMGetNumIndices(self.raw()) == 1;
            has_one.then(|| *LLVMGetIndices(self.raw()))
        }
    }

    /// What it accesses, if it is a load, a store or an atomic update.
    pub fn address(self) -> Option<Value<'ir>> {
        match self.opcode() {
            Opcode::Load | Opcode::AtomicCmpXchg | Opcode::AtomicRmw => Some(self.operand(0)),
            Opcode::Store => Some(self.operand(1)),
            _ => None,
        }
    }

    /// Removes its metadata of one kind. The result only tells one node from another.
    pub(crate) fn take_metadata(self, kind: &str) -> Option<Value<'ir>> {
        // SAFETY: the instruction is live, and null removes an attachment.
        unsafe {
            let context = LLVMGetTypeContext(self.ty().raw());
            let kind = LLVMGetMDKindIDInContext(context, kind.as_ptr().cast(), kind.len() as u32);
            let node = Value::from_nullable(LLVMGetMetadata(self.raw(), kind))?;
            LLVMSetMetadata(self.raw(), kind, std::ptr::null_mut());
            Some(node)
        }
    }

    /// The type that it allocates, if it is an `alloca`.
    pub fn allocated_type(self) -> Option<Type<'ir>> {
        // SAFETY: it is an alloca.
        let ty = || Type::from_raw(unsafe { LLVMGetAllocatedType(self.raw()) });
        (self.opcode() == Opcode::Alloca).then(ty)
    }

    /// Whether it is a cast or an all-zero GEP, which only renames an address.
    pub(crate) fn keeps_address(self) -> bool {
        match self.opcode() {
            Opcode::BitCast | Opcode::AddrSpaceCast => true,
            // SAFETY: it is a GEP.
            Opcode::GetElementPtr => unsafe { SsaHasAllZeroIndices(self) },
            _ => false,
        }
    }

    /// Whether it can do without an address that it mentions.
    pub(crate) fn is_hint(self) -> bool {
        self.is_droppable() || SsaIsFakeUse(self)
    }

    /// Whether it can forget an operand, as `llvm.assume` can.
    pub(crate) fn is_droppable(self) -> bool {
        SsaIsDroppable(self)
    }

    pub(crate) fn has_noundef_metadata(self) -> bool {
        SsaHasNoUndefMetadata(self)
    }

    pub(crate) fn has_nonnull_metadata(self) -> bool {
        SsaHasNonNullMetadata(self)
    }

    /// Adds `nsz`, if it can take fast-math flags.
    pub(crate) fn set_no_signed_zeros(self) {
        SsaSetNoSignedZeros(self);
    }

    /// Says that this point is never reached, without changing the CFG.
    pub(crate) fn precede_with_undefined_behaviour(self) {
        SsaInsertUndefinedBehaviour(self);
    }

    /// Erases each, the last first. No debug record is then handed on twice.
    pub(crate) fn erase_backwards(instructions: &[Self]) {
        // SAFETY: the pointer and the count are those of a slice.
        unsafe { SsaEraseBackwards(instructions.as_ptr(), instructions.len()) }
    }

    /// Deletes it. It must have no uses, and no handle to it may be used again.
    pub(crate) fn erase(self) {
        debug_assert!(self.uses().next().is_none());
        // SAFETY: the instruction is live until now.
        unsafe { LLVMInstructionEraseFromParent(self.raw()) }
    }
}
