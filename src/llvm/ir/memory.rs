//! The layout of memory, and what instructions say about it.

use crate::llvm::ffi::Sink;
use crate::llvm::{Function, Instruction, Module, Opcode, Type, Value};

unsafe extern "C" {
    safe fn SsaSynchronizes(instruction: Instruction<'_>) -> bool;
    safe fn SsaPointerSize(module: Module<'_>) -> u32;
    safe fn SsaStoreSize(module: Module<'_>, ty: Type<'_>) -> u64;
    safe fn SsaAllocationSize(module: Module<'_>, ty: Type<'_>) -> u64;
    safe fn SsaNullIsValid(function: Function<'_>) -> bool;
    fn SsaIndexBits(module: Module<'_>, ty: Type<'_>) -> u32;
    fn SsaIsPlainAddress(module: Module<'_>, ty: Type<'_>) -> bool;
    fn SsaFieldOffset(module: Module<'_>, ty: Type<'_>, index: u32) -> u64;
    fn SsaObjectBytes(access: Instruction<'_>) -> u64;
    fn SsaAccessSize(access: Instruction<'_>) -> u64;
    fn SsaCollectOffset<'ir>(
        gep: Instruction<'ir>,
        sum: &mut RawSum,
        sink: Sink<'_, Scaled<'ir>>,
    ) -> bool;
}

#[repr(C)]
struct Scaled<'ir>(Value<'ir>, i64);

#[derive(Default)]
#[repr(C)]
struct RawSum(i64, u32, bool);

/// The bytes that a GEP adds: a constant, and indices with their scales.
pub(crate) struct OffsetSum<'ir> {
    pub constant: i64,
    pub terms: Vec<(Value<'ir>, i64)>,
    /// The width in which it is computed.
    pub bits: u32,
    pub may_wrap: bool,
}

impl<'ir> Instruction<'ir> {
    /// What this GEP adds, unless it works on vectors, on scalable types or in over 64 bits.
    pub(crate) fn offset_sum(self) -> Option<OffsetSum<'ir>> {
        assert!(self.opcode() == Opcode::GetElementPtr);
        let (mut sum, mut terms) = (RawSum::default(), Vec::new());
        let mut keep = |Scaled(index, scale)| terms.push((index, scale));
        // SAFETY: it is a GEP.
        let is_known = unsafe { SsaCollectOffset(self, &mut sum, Sink::new(&mut keep)) };
        let RawSum(constant, bits, may_wrap) = sum;
        is_known.then_some(OffsetSum { constant, terms, bits, may_wrap })
    }

    /// The bytes at its [`address`](Self::address), or `u64::MAX` if their number is not fixed.
    pub(crate) fn access_size(self) -> u64 {
        assert!(self.address().is_some());
        // SAFETY: it accesses one location.
        unsafe { SsaAccessSize(self) }
    }

    /// The size of the variable that this load or store lies in, if that is known.
    pub(crate) fn object_bytes(self) -> Option<u64> {
        // SAFETY: it is a load or a store.
        let bytes = matches!(self.opcode(), Opcode::Load | Opcode::Store)
            .then(|| unsafe { SsaObjectBytes(self) });
        bytes.filter(|&bytes| bytes > 0)
    }

    /// Whether it is atomic or volatile, so that other code may have run by then.
    pub(crate) fn synchronizes(self) -> bool {
        SsaSynchronizes(self)
    }
}

impl<'ir> Module<'ir> {
    pub(crate) fn pointer_size(self) -> u32 {
        SsaPointerSize(self)
    }

    /// The width in which offsets are added to a pointer of this type.
    pub(crate) fn index_bits(self, ty: Type<'ir>) -> Option<u32> {
        // SAFETY: it is a pointer type.
        ty.is_pointer().then(|| unsafe { SsaIndexBits(self, ty) })
    }

    /// Whether it is the type of a pointer that is only a number, which no collector changes.
    pub(crate) fn is_plain_address(self, ty: Type<'ir>) -> bool {
        // SAFETY: it is a pointer type.
        ty.is_pointer() && unsafe { SsaIsPlainAddress(self, ty) }
    }

    /// The bytes that a store of this type writes, if their number is fixed.
    pub(crate) fn store_size(self, ty: Type<'ir>) -> Option<u64> {
        Some(SsaStoreSize(self, ty)).filter(|&size| size != u64::MAX)
    }

    /// The least distance between two values of a sized type in an array.
    pub(crate) fn allocation_size(self, ty: Type<'ir>) -> u64 {
        SsaAllocationSize(self, ty)
    }

    /// Where a field starts, if the type is a struct of fixed size.
    pub(crate) fn field_offset(self, ty: Type<'ir>, index: usize) -> Option<u64> {
        let exists = index < ty.field_count() as usize && self.store_size(ty).is_some();
        // SAFETY: it is a sized struct with that field.
        exists.then(|| unsafe { SsaFieldOffset(self, ty, index as u32) })
    }
}

impl Function<'_> {
    pub(crate) fn null_is_valid(self) -> bool {
        SsaNullIsValid(self)
    }
}
