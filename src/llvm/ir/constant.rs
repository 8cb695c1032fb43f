//! Constants and globals.

use llvm_sys::core::*;
use llvm_sys::{LLVMLinkage, LLVMValue, LLVMValueKind};
use rustc_hash::FxHashSet;

use crate::llvm::ffi::{self, Sink, Text};
use crate::llvm::{Function, Module, Value, handle};

unsafe extern "C" {
    safe fn SsaIsBlank(value: Value<'_>) -> bool;
    safe fn SsaGlobalObjects<'ir>(module: Module<'ir>, sink: Sink<'_, Global<'ir>>);
    safe fn SsaTraitsOfGlobal(global: Global<'_>) -> GlobalTraits;
    safe fn SsaNameInSource<'ir>(global: Global<'ir>) -> Text<'ir>;
    fn SsaStripOffsets<'ir>(
        module: Module<'ir>,
        pointer: Value<'ir>,
        offset: &mut i64,
    ) -> Value<'ir>;
}

handle! {
    /// A global variable or a function, defined or not.
    pub(crate) struct Global(LLVMValue)
}

/// The kinds of constant that some pass tells apart.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ConstantKind {
    /// A struct, an array or a vector that has its parts as operands.
    Aggregate,
    Expression,
    Variable,
    Function,
    /// An alias that other modules cannot name.
    LocalAlias,
}

#[repr(C)]
pub(crate) struct GlobalTraits {
    /// Whether other modules cannot name it.
    pub is_local: bool,
    pub has_section: bool,
    /// Whether it is a function with prefix or prologue data.
    pub has_leading_data: bool,
    pub is_initialized_outside: bool,
    /// Whether it is defined, and the linker cannot pick another copy.
    pub is_exact: bool,
}

impl<'ir> Value<'ir> {
    /// Whether it is a constant, as the address of a global is.
    pub(crate) fn is_constant(self) -> bool {
        // SAFETY: the value is live.
        unsafe { LLVMIsConstant(self.raw()) != 0 }
    }

    /// Whether it is a global variable, a function or an alias.
    pub(crate) fn is_global(self) -> bool {
        // SAFETY: the value is live.
        !unsafe { LLVMIsAGlobalValue(self.raw()) }.is_null()
    }

    /// Whether it is all zeros, `undef` or `poison`.
    pub(crate) fn is_blank(self) -> bool {
        SsaIsBlank(self)
    }

    pub(crate) fn constant_kind(self) -> Option<ConstantKind> {
        use {LLVMLinkage::*, LLVMValueKind::*};
        // SAFETY: the value is live, and is asked for its linkage only if it is an alias.
        Some(match unsafe { LLVMGetValueKind(self.raw()) } {
            LLVMConstantStructValueKind
            | LLVMConstantArrayValueKind
            | LLVMConstantVectorValueKind => ConstantKind::Aggregate,
            LLVMConstantExprValueKind => ConstantKind::Expression,
            LLVMGlobalVariableValueKind => ConstantKind::Variable,
            LLVMFunctionValueKind => ConstantKind::Function,
            // SAFETY: it is a global.
            LLVMGlobalAliasValueKind => match unsafe { LLVMGetLinkage(self.raw()) } {
                LLVMInternalLinkage | LLVMPrivateLinkage => ConstantKind::LocalAlias,
                _ => return None,
            },
            _ => return None,
        })
    }

    /// What it is made of, if it is a constant and no global.
    pub(crate) fn constant_operands(
        self,
    ) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator {
        let is_made = self.is_constant() && !self.is_global();
        // SAFETY: a constant is a user.
        let count = if is_made { unsafe { LLVMGetNumOperands(self.raw()) as u32 } } else { 0 };
        // SAFETY: the index is in range.
        (0..count).map(move |index| Self::from_raw(unsafe { LLVMGetOperand(self.raw(), index) }))
    }

    pub(crate) fn as_global(self) -> Option<Global<'ir>> {
        let is_object =
            matches!(self.constant_kind(), Some(ConstantKind::Variable | ConstantKind::Function));
        is_object.then(|| Global::from_raw(self.raw()))
    }

    /// Whether an instruction of `function` may have it as an operand without tying the function to
    /// the life of another function or module.
    pub(crate) fn is_at_home_in(self, function: Function<'ir>) -> bool {
        if let Some(home) = self.function() {
            return home == function;
        }
        let (mut pending, mut seen) = (vec![self], FxHashSet::default());
        while let Some(value) = pending.pop() {
            // SAFETY: it is a global.
            let module = || Module::from_nullable(unsafe { LLVMGetGlobalParent(value.raw()) });
            if value.is_global() && module() != Some(function.module()) {
                return false;
            }
            pending.extend(value.constant_operands().filter(|&operand| seen.insert(operand)));
        }
        true
    }
}

impl<'ir> Module<'ir> {
    pub(crate) fn globals(self) -> Vec<Global<'ir>> {
        ffi::collect(|sink| SsaGlobalObjects(self, sink))
    }

    /// The global from which a pointer lies a constant number of bytes, and that number.
    pub(crate) fn resolve(self, pointer: Value<'ir>) -> Option<(Global<'ir>, i64)> {
        assert!(pointer.ty().is_pointer());
        let mut offset = 0;
        // SAFETY: it is a pointer.
        let base = unsafe { SsaStripOffsets(self, pointer, &mut offset) };
        Some((base.as_global()?, offset))
    }
}

impl<'ir> Global<'ir> {
    pub fn value(self) -> Value<'ir> {
        Value::from_raw(self.raw())
    }

    pub fn traits(self) -> GlobalTraits {
        SsaTraitsOfGlobal(self)
    }

    pub fn initializer(self) -> Option<Value<'ir>> {
        let is_variable = self.value().constant_kind() == Some(ConstantKind::Variable);
        // SAFETY: it is a variable.
        is_variable.then(|| Value::from_nullable(unsafe { LLVMGetInitializer(self.raw()) }))?
    }

    /// The name that debug info gives a variable.
    pub fn source_name(self) -> Option<String> {
        Some(SsaNameInSource(self).to_lossy_string()).filter(|name| !name.is_empty())
    }
}

impl<'ir> Function<'ir> {
    pub(crate) fn global(self) -> Global<'ir> {
        Global::from_raw(self.raw())
    }
}
