//! What attributes and LLVM's knowledge of the C library say about a call.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use llvm_sys::core::*;

use super::ffi::Sink;
use super::{Instruction, Module, Opcode, Type, Value, handle};

unsafe extern "C" {
    safe fn SsaOpenLibrary<'ir>(module: Module<'ir>) -> RawLibrary<'ir>;
    fn SsaCloseLibrary(library: RawLibrary<'_>);
    fn SsaPassesByValue(call: Instruction<'_>, index: u32) -> bool;
    fn SsaContract(
        library: RawLibrary<'_>,
        call: Instruction<'_>,
        contract: *mut Contract,
        sink: Sink<'_, Treatment>,
    );
}

handle! {
    struct RawLibrary(c_void)
}

/// The library of one module's target.
pub(crate) struct Library<'ir>(RawLibrary<'ir>);

/// What a call's result may point to, beside the operands that it returns.
#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
#[expect(dead_code, reason = "the shim makes them")]
pub(crate) enum Returns {
    /// Any memory that has escaped.
    Unknown,
    /// Nothing else.
    Operands,
    /// New memory that holds no pointer, and that only the caller knows of.
    Allocation,
    /// Other new memory.
    Fresh,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Contract {
    pub returns: Returns,
    /// Whether it touches memory that is not its operands'.
    pub reads_elsewhere: bool,
    pub writes_elsewhere: bool,
    pub may_call_back: bool,
    /// Whether it may show its operands to functions of this module, without keeping them.
    pub may_lend: bool,
}

/// What a call may do with the pointers in one operand.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Treatment {
    pub reads: bool,
    pub writes: bool,
    /// Whether it may keep them, or hand them on.
    pub is_kept: bool,
    pub is_returned: bool,
    /// Whether it frees or resets their memory, and does nothing else with it.
    pub is_ended: bool,
}

impl<'ir> Library<'ir> {
    pub fn new(module: Module<'ir>) -> Self {
        Self(SsaOpenLibrary(module))
    }

    /// The treatments are those of the arguments, and then of the operands of bundles.
    pub fn contract(&self, call: Call<'ir>) -> (Contract, Vec<Treatment>) {
        let (mut contract, mut treatments) = (MaybeUninit::uninit(), Vec::new());
        // SAFETY: it is a call, for which the shim writes the contract.
        unsafe {
            SsaContract(
                self.0,
                call.0,
                contract.as_mut_ptr(),
                Sink::new(&mut |it| treatments.push(it)),
            );
            (contract.assume_init(), treatments)
        }
    }
}

impl Drop for Library<'_> {
    fn drop(&mut self) {
        // SAFETY: this owns it.
        unsafe { SsaCloseLibrary(self.0) }
    }
}

/// A `call`, an `invoke` or a `callbr`.
#[derive(Clone, Copy)]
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

    /// Whether it names a function without a body, or inline assembly.
    pub fn calls_declaration(self) -> bool {
        let called = self.called().raw();
        // SAFETY: the value is live, and is asked whether it is a declaration only if it is a function.
        unsafe {
            !LLVMIsAInlineAsm(called).is_null()
                || !LLVMIsAFunction(called).is_null() && LLVMIsDeclaration(called) != 0
        }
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
        index < self.argument_count() && unsafe { SsaPassesByValue(self.0, index as u32) }
    }
}
