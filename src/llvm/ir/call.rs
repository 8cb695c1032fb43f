//! Calls, and the functions that they name.

use llvm_sys::core::*;

use crate::llvm::ffi::Text;
use crate::llvm::{Block, Function, Instruction, Opcode, Sign, Type, Value};

unsafe extern "C" {
    safe fn SsaIntrinsicName(instruction: Instruction<'_>) -> Text<'static>;
    safe fn SsaDefinedCallee<'ir>(instruction: Instruction<'ir>) -> Option<Function<'ir>>;
    safe fn SsaIsMustTailCall(instruction: Instruction<'_>) -> bool;
    safe fn SsaIsConvergent(instruction: Instruction<'_>) -> bool;
    safe fn SsaIsNoDuplicate(instruction: Instruction<'_>) -> bool;
    safe fn SsaHasConvergentCallOrToken(block: Block<'_>) -> bool;
    safe fn SsaHasOnlyDirectCalls(function: Function<'_>) -> bool;
    safe fn SsaIsNaked(function: Function<'_>) -> bool;
    safe fn SsaHasOptNone(function: Function<'_>) -> bool;
    safe fn SsaDataOperandCount(call: Call<'_>) -> usize;
    fn SsaPassesByValue(call: Call<'_>, index: u32) -> bool;
    fn SsaIsByVal(call: Call<'_>, index: u32) -> bool;
}

/// The intrinsics that some pass tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Intrinsic {
    Abs,
    /// `ctpop`, `ctlz` or `cttz`.
    CountBits,
    /// `memcpy` or `memmove`.
    CopyMemory,
    Expect,
    /// The start or the end of one.
    Lifetime,
    Max(Sign),
    Min(Sign),
    /// Of `Add` or `Sub`.
    Saturating(Opcode, Sign),
    /// `memset`.
    SetMemory,
    /// Of `Add`, `Sub` or `Mul`.
    WithOverflow(Opcode, Sign),
    /// One that is valid only in the entry block, or only in the header of its loop.
    BoundToBlock,
    Other,
}

impl<'ir> Instruction<'ir> {
    pub(crate) fn intrinsic(self) -> Option<Intrinsic> {
        use Sign::{Signed, Unsigned};
        Some(match SsaIntrinsicName(self).bytes().strip_prefix(b"llvm.")? {
            b"abs" => Intrinsic::Abs,
            b"ctpop" | b"ctlz" | b"cttz" => Intrinsic::CountBits,
            b"expect" | b"expect.with.probability" => Intrinsic::Expect,
            b"lifetime.start" | b"lifetime.end" => Intrinsic::Lifetime,
            b"memcpy" | b"memcpy.inline" | b"memmove" => Intrinsic::CopyMemory,
            b"memset" | b"memset.inline" => Intrinsic::SetMemory,
            b"smax" => Intrinsic::Max(Signed),
            b"umax" => Intrinsic::Max(Unsigned),
            b"smin" => Intrinsic::Min(Signed),
            b"umin" => Intrinsic::Min(Unsigned),
            b"sadd.sat" => Intrinsic::Saturating(Opcode::Add, Signed),
            b"uadd.sat" => Intrinsic::Saturating(Opcode::Add, Unsigned),
            b"ssub.sat" => Intrinsic::Saturating(Opcode::Sub, Signed),
            b"usub.sat" => Intrinsic::Saturating(Opcode::Sub, Unsigned),
            b"sadd.with.overflow" => Intrinsic::WithOverflow(Opcode::Add, Signed),
            b"uadd.with.overflow" => Intrinsic::WithOverflow(Opcode::Add, Unsigned),
            b"ssub.with.overflow" => Intrinsic::WithOverflow(Opcode::Sub, Signed),
            b"usub.with.overflow" => Intrinsic::WithOverflow(Opcode::Sub, Unsigned),
            b"smul.with.overflow" => Intrinsic::WithOverflow(Opcode::Mul, Signed),
            b"umul.with.overflow" => Intrinsic::WithOverflow(Opcode::Mul, Unsigned),
            b"localescape"
            | b"experimental.convergence.entry"
            | b"experimental.convergence.loop"
            | b"callbr.landingpad" => Intrinsic::BoundToBlock,
            _ => Intrinsic::Other,
        })
    }

    /// The function that it calls by name and with the right type, if that has a body.
    pub fn callee(self) -> Option<Function<'ir>> {
        SsaDefinedCallee(self)
    }

    /// Whether it is a call whose meaning depends on which threads run it together.
    pub fn is_convergent(self) -> bool {
        SsaIsConvergent(self)
    }

    /// Whether it is a call that must not be copied.
    pub fn is_noduplicate(self) -> bool {
        SsaIsNoDuplicate(self)
    }

    /// Whether it is a call that the end of its function has to follow at once.
    pub fn is_must_tail_call(self) -> bool {
        SsaIsMustTailCall(self)
    }
}

impl Block<'_> {
    /// Whether it has a call that is convergent, or that makes or takes a token.
    pub(crate) fn has_convergent_call_or_token(self) -> bool {
        SsaHasConvergentCallOrToken(self)
    }
}

impl Function<'_> {
    /// Whether the module's direct calls are all that enter it, and its returns all that leave it.
    pub fn has_only_direct_calls(self) -> bool {
        SsaHasOnlyDirectCalls(self)
    }

    /// Whether it is marked `naked`, and so may hold only assembly.
    pub fn is_naked(self) -> bool {
        SsaIsNaked(self)
    }

    /// Whether it is marked `optnone`.
    pub fn has_optnone(self) -> bool {
        SsaHasOptNone(self)
    }
}

/// A `call`, an `invoke` or a `callbr`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Call<'ir>(Instruction<'ir>);

impl<'ir> Call<'ir> {
    pub fn new(instruction: Instruction<'ir>) -> Option<Self> {
        matches!(instruction.opcode(), Opcode::Call | Opcode::Invoke | Opcode::CallBr)
            .then_some(Self(instruction))
    }

    pub fn instruction(self) -> Instruction<'ir> {
        self.0
    }

    pub fn called(self) -> Value<'ir> {
        self.0.operand(self.0.operand_count() - 1)
    }

    pub fn is_assembly(self) -> bool {
        // SAFETY: the value is live.
        unsafe { !LLVMIsAInlineAsm(self.called().raw()).is_null() }
    }

    /// Whether it names a function without a body, or inline assembly.
    pub fn calls_declaration(self) -> bool {
        let called = self.called().raw();
        // SAFETY: the value is live, and is asked whether it is a declaration only if it is a function.
        self.is_assembly()
            || unsafe { !LLVMIsAFunction(called).is_null() && LLVMIsDeclaration(called) != 0 }
    }

    pub fn has_bundles(self) -> bool {
        // SAFETY: it is a call.
        unsafe { LLVMGetNumOperandBundles(self.0.raw()) > 0 }
    }

    pub fn signature(self) -> Type<'ir> {
        // SAFETY: it is a call.
        Type::from_raw(unsafe { LLVMGetCalledFunctionType(self.0.raw()) })
    }

    pub fn argument_count(self) -> usize {
        // SAFETY: it is a call.
        unsafe { LLVMGetNumArgOperands(self.0.raw()) as usize }
    }

    /// Whether the callee gets a copy of what an argument points to.
    pub fn passes_by_value(self, index: usize) -> bool {
        // SAFETY: the argument exists.
        index < self.argument_count() && unsafe { SsaPassesByValue(self, index as u32) }
    }

    /// Whether that is by the attribute `byval`.
    pub fn is_byval(self, index: usize) -> bool {
        // SAFETY: the argument exists.
        index < self.argument_count() && unsafe { SsaIsByVal(self, index as u32) }
    }

    /// The number of its arguments and the operands of its bundles.
    pub fn data_operand_count(self) -> usize {
        SsaDataOperandCount(self)
    }
}
