//! Types.

use llvm_sys::core::*;
use llvm_sys::{LLVMType, LLVMTypeKind};

use super::{Value, handle};

unsafe extern "C" {
    safe fn SsaIsTokenLike(ty: Type<'_>) -> bool;
    safe fn SsaZero<'ir>(ty: Type<'ir>) -> Option<Value<'ir>>;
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

    /// Whether this is a scalar integer.
    pub fn is_integer(self) -> bool {
        self.kind() == LLVMTypeKind::LLVMIntegerTypeKind
    }

    /// Whether this is a scalar floating-point type.
    pub fn is_float(self) -> bool {
        use LLVMTypeKind::*;
        matches!(
            self.kind(),
            LLVMHalfTypeKind
                | LLVMBFloatTypeKind
                | LLVMFloatTypeKind
                | LLVMDoubleTypeKind
                | LLVMX86_FP80TypeKind
                | LLVMFP128TypeKind
                | LLVMPPC_FP128TypeKind
        )
    }

    /// Whether this is a vector, fixed or scalable.
    pub fn is_vector(self) -> bool {
        use LLVMTypeKind::*;
        matches!(self.kind(), LLVMVectorTypeKind | LLVMScalableVectorTypeKind)
    }

    /// Whether this is a pointer, in any address space.
    pub fn is_pointer(self) -> bool {
        self.kind() == LLVMTypeKind::LLVMPointerTypeKind
    }

    /// The integer type of this width, in the same context.
    pub(super) fn integer_beside(self, bits: u32) -> Self {
        // SAFETY: the type is live.
        Self::from_raw(unsafe { LLVMIntTypeInContext(LLVMGetTypeContext(self.raw()), bits) })
    }

    /// The struct of two fields.
    pub(crate) fn pair(first: Self, second: Self) -> Self {
        let mut fields = [first.raw(), second.raw()];
        // SAFETY: the types are live, and there are two.
        Self::from_raw(unsafe {
            LLVMStructTypeInContext(LLVMGetTypeContext(first.raw()), fields.as_mut_ptr(), 2, 0)
        })
    }

    /// The number of its fields, which is zero unless it is a struct.
    pub(crate) fn field_count(self) -> u32 {
        let is_struct = self.kind() == LLVMTypeKind::LLVMStructTypeKind;
        // SAFETY: it is a struct.
        if is_struct { unsafe { LLVMCountStructElementTypes(self.raw()) } } else { 0 }
    }

    /// The zero of this type. Some target types have none.
    pub fn zero(self) -> Option<Value<'ir>> {
        SsaZero(self)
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
