//! Values and their uses.

use std::ffi::CStr;
use std::iter::successors;

use llvm_sys::core::*;
use llvm_sys::{LLVMUse, LLVMValue};

use crate::llvm::ffi::Text;
use crate::llvm::{Block, Function, Instruction, Phi, Type, handle};

unsafe extern "C" {
    safe fn SsaAsPhi<'ir>(value: Value<'ir>) -> Option<Phi<'ir>>;
    safe fn SsaIsUndefOrPoison(value: Value<'_>) -> bool;
    safe fn SsaHasUseCount(value: Value<'_>, count: u32) -> bool;
    safe fn SsaIsNeverPoison(value: Value<'_>) -> bool;
    safe fn SsaIsWellDefined(value: Value<'_>) -> bool;
    safe fn SsaIsKnownNonZero(value: Value<'_>, at: Instruction<'_>) -> bool;
    safe fn SsaOperandNumber(operand: Use<'_>) -> u32;
    fn SsaDropDroppableUse(operand: Use<'_>);
}

handle! {
    /// Any value: an instruction, an argument, a constant, a label.
    pub struct Value(LLVMValue)
}

handle! {
    /// One operand of one user.
    pub struct Use(LLVMUse)
}

impl<'ir> Value<'ir> {
    /// Its type.
    pub fn ty(self) -> Type<'ir> {
        // SAFETY: the value is live.
        Type::from_raw(unsafe { LLVMTypeOf(self.raw()) })
    }

    /// Its name, which may be empty and need not be UTF-8.
    pub fn name(self) -> Vec<u8> {
        self.with_name(<[u8]>::to_vec)
    }

    /// Its definition as LLVM prints it, for messages. This numbers the whole function each time.
    pub fn spell(self) -> String {
        // SAFETY: the value is live, and the message is read before it is freed.
        unsafe {
            let message = LLVMPrintValueToString(self.raw());
            let text = CStr::from_ptr(message).to_string_lossy().trim().to_owned();
            LLVMDisposeMessage(message);
            text
        }
    }

    /// Whether it has a name.
    pub fn has_name(self) -> bool {
        self.with_name(|name| !name.is_empty())
    }

    fn with_name<T>(self, read: impl FnOnce(&[u8]) -> T) -> T {
        let mut size = 0;
        // SAFETY: the name stays in place while `read`, which cannot rename anything, looks at it.
        read(unsafe { Text::from_raw(LLVMGetValueName2(self.raw(), &mut size), size) }.bytes())
    }

    pub(crate) fn set_name(self, name: &[u8]) {
        // SAFETY: the value is live, and LLVM copies the bytes.
        unsafe { LLVMSetValueName2(self.raw(), name.as_ptr().cast(), name.len()) }
    }

    /// Gives it the name of `model` with a suffix, if that has one.
    pub(crate) fn name_after(self, model: Self, suffix: &str) {
        if model.has_name() {
            self.set_name(&[&model.name(), suffix.as_bytes()].concat());
        }
    }

    /// The instruction that it is, if any.
    pub fn as_instruction(self) -> Option<Instruction<'ir>> {
        // SAFETY: the value is live.
        Self::from_nullable(unsafe { LLVMIsAInstruction(self.raw()) }).map(Instruction)
    }

    /// Whether it is an instruction or an argument, and so belongs to one function.
    pub fn is_local(self) -> bool {
        // SAFETY: the value is live.
        self.as_instruction().is_some() || !unsafe { LLVMIsAArgument(self.raw()) }.is_null()
    }

    pub(crate) fn is_argument(self) -> bool {
        self.is_local() && self.as_instruction().is_none()
    }

    /// The function that it belongs to, if it is an instruction or an argument.
    pub fn function(self) -> Option<Function<'ir>> {
        // SAFETY: a local value that is no instruction is an argument.
        let of_argument = || Function::from_raw(unsafe { LLVMGetParamParent(self.raw()) });
        self.is_local().then(|| {
            self.as_instruction().map_or_else(of_argument, |source| source.block().function())
        })
    }

    /// The phi that it is, if any.
    pub fn as_phi(self) -> Option<Phi<'ir>> {
        SsaAsPhi(self)
    }

    /// Whether it is `undef` or `poison`.
    pub fn is_undef_or_poison(self) -> bool {
        SsaIsUndefOrPoison(self)
    }

    /// Its number without sign, if it is a scalar integer constant of at most 64 bits.
    pub fn as_integer(self) -> Option<u64> {
        let fits = self.ty().integer_width()? <= 64;
        self.as_wide_integer().filter(|_| fits).map(|number| number as u64)
    }

    /// Whether it is `poison`.
    pub fn is_poison(self) -> bool {
        // SAFETY: the value is live.
        unsafe { LLVMIsPoison(self.raw()) != 0 }
    }

    /// Whether its definition alone shows that it is not poison.
    pub fn is_never_poison(self) -> bool {
        SsaIsNeverPoison(self)
    }

    /// Whether its definition alone shows that no bit of it is poison or `undef`.
    pub(crate) fn is_well_defined(self) -> bool {
        SsaIsWellDefined(self)
    }

    /// Whether it is known to be neither zero nor null at an instruction.
    pub(crate) fn is_known_non_zero(self, at: Instruction<'ir>) -> bool {
        SsaIsKnownNonZero(self, at)
    }

    /// Its uses. Plain constants record none.
    pub fn uses(self) -> impl Iterator<Item = Use<'ir>> {
        // SAFETY: the value is live.
        let first = Use::from_nullable(unsafe { LLVMGetFirstUse(self.raw()) });
        // SAFETY: the next use is fetched before this one is handed out and perhaps changed.
        successors(first, |this| Use::from_nullable(unsafe { LLVMGetNextUse(this.raw()) }))
    }

    /// The user of each use. Those of a constant need not be instructions.
    pub(crate) fn users(self) -> impl Iterator<Item = Self> {
        // SAFETY: the use is live.
        self.uses().map(|operand| Self::from_raw(unsafe { LLVMGetUser(operand.raw()) }))
    }

    pub(crate) fn has_use_count(self, count: u32) -> bool {
        SsaHasUseCount(self, count)
    }

    /// Redirects all uses, those in debug records included, to another value of the same type.
    pub(crate) fn replace_uses_with(self, replacement: Self) {
        debug_assert!(self != replacement && self.ty() == replacement.ty());
        // SAFETY: both values are live.
        unsafe { LLVMReplaceAllUsesWith(self.raw(), replacement.raw()) }
    }
}

impl<'ir> Use<'ir> {
    /// The instruction whose operand this is. Only a constant has other users.
    pub fn user(self) -> Instruction<'ir> {
        // SAFETY: the use is live.
        let user = Value::from_raw(unsafe { LLVMGetUser(self.raw()) });
        user.as_instruction().expect("the user is an instruction")
    }

    /// The value that is used.
    pub fn value(self) -> Value<'ir> {
        // SAFETY: the use is live.
        Value::from_raw(unsafe { LLVMGetUsedValue(self.raw()) })
    }

    /// Which operand of its user this is.
    pub fn index(self) -> usize {
        SsaOperandNumber(self) as usize
    }

    /// The block in which it is read. For an input of a phi that is the predecessor.
    pub(crate) fn block(self) -> Block<'ir> {
        let user = self.user();
        user.as_phi().map_or_else(|| user.block(), |phi| phi.incoming_block(self.index()))
    }

    /// Makes its user read another value of the same type.
    pub(crate) fn set(self, value: Value<'ir>) {
        assert!(value.ty() == self.value().ty());
        // SAFETY: the index is that of an operand.
        unsafe { LLVMSetOperand(self.user().raw(), self.index() as u32, value.raw()) }
    }

    /// Makes an `llvm.assume` forget this operand.
    pub(crate) fn drop_from_assume(self) {
        assert!(self.user().is_droppable());
        // SAFETY: the user is droppable.
        unsafe { SsaDropDroppableUse(self) }
    }
}
