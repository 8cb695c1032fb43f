//! Types.

use llvm_sys::core::{LLVMGetPoison, LLVMGetTypeKind, LLVMGetUndef};
use llvm_sys::{LLVMType, LLVMTypeKind};

use super::{Value, handle};

unsafe extern "C" {
    safe fn SsaIsTokenLike(ty: Type<'_>) -> bool;
}

handle! {
    /// The type of a value.
    pub struct Type(LLVMType)
}

impl<'ir> Type<'ir> {
    fn kind(self) -> LLVMTypeKind {
        // SAFETY: the type is live.
        unsafe { LLVMGetTypeKind(self.raw()) }
    }

    /// Whether this is `void`.
    pub fn is_void(self) -> bool {
        self.kind() == LLVMTypeKind::LLVMVoidTypeKind
    }

    /// Whether this is `token` or a target type like it, which no phi can hold.
    pub fn is_token(self) -> bool {
        SsaIsTokenLike(self)
    }

    /// Whether this is a pointer, in any address space.
    pub fn is_pointer(self) -> bool {
        self.kind() == LLVMTypeKind::LLVMPointerTypeKind
    }

    /// The `undef` of this type.
    pub fn undef(self) -> Value<'ir> {
        // SAFETY: the type is live.
        Value::from_raw(unsafe { LLVMGetUndef(self.raw()) })
    }

    /// The `poison` of this type.
    pub fn poison(self) -> Value<'ir> {
        // SAFETY: the type is live.
        Value::from_raw(unsafe { LLVMGetPoison(self.raw()) })
    }
}
