//! Types.

use llvm_sys::core::*;
use llvm_sys::{LLVMType, LLVMTypeKind};

use crate::llvm::{Value, handle};

unsafe extern "C" {
    safe fn SsaIsTokenLike(ty: Type<'_>) -> bool;
    safe fn SsaZero<'ir>(ty: Type<'ir>) -> Option<Value<'ir>>;
}

handle! {
    /// The type of a value.
    pub struct Type(LLVMType)
}

/// How a type is put together.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    Scalar,
    Struct,
    Array,
    Vector,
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

    pub(crate) fn is_in_other_address_space(self) -> bool {
        // SAFETY: it is a pointer type.
        self.is_pointer() && unsafe { LLVMGetPointerAddressSpace(self.raw()) } != 0
    }

    pub(crate) fn shape(self) -> Shape {
        match self.kind() {
            LLVMTypeKind::LLVMStructTypeKind => Shape::Struct,
            LLVMTypeKind::LLVMArrayTypeKind => Shape::Array,
            LLVMTypeKind::LLVMVectorTypeKind | LLVMTypeKind::LLVMScalableVectorTypeKind => {
                Shape::Vector
            }
            _ => Shape::Scalar,
        }
    }

    pub(crate) fn part_count(self) -> usize {
        // SAFETY: the type is live.
        unsafe { LLVMGetNumContainedTypes(self.raw()) as usize }
    }

    /// The type of each field, or that of the elements.
    pub(crate) fn parts(self) -> Vec<Self> {
        let mut parts = vec![std::ptr::null_mut(); self.part_count()];
        // SAFETY: there is room for them all.
        unsafe { LLVMGetSubtypes(self.raw(), parts.as_mut_ptr()) };
        parts.into_iter().map(Self::from_raw).collect()
    }

    /// The integer type of this width, in the same context.
    pub(in crate::llvm) fn integer_beside(self, bits: u32) -> Self {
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
