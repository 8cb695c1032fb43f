//! Accesses of the stack as ranges of bytes, and how types lie in bytes.

use std::mem::MaybeUninit;

use smallvec::SmallVec;

use super::stack::visit_in_batches;
use crate::llvm::ffi::Sink;
use crate::llvm::{Block, Instruction, Module, Opcode, Type, Value};

type Out<'ir> = MaybeUninit<ByteAccess<'ir>>;

unsafe extern "C" {
    safe fn SsaAsByteAccess<'ir>(instruction: Instruction<'ir>, out: &mut Out<'ir>) -> bool;
    safe fn SsaIsBigEndian(module: Module<'_>) -> bool;
    fn SsaByteAccesses<'ir>(
        block: Block<'ir>,
        after: Option<Instruction<'ir>>,
        out: *mut Out<'ir>,
        room: usize,
    ) -> usize;
    fn SsaFormOf(module: Module<'_>, ty: Type<'_>, form: &mut Form);
    fn SsaStaticBytes(alloca: Instruction<'_>, is_scalable: &mut bool) -> i64;
    fn SsaLeaves<'ir>(
        module: Module<'ir>,
        ty: Type<'ir>,
        steps: u64,
        sink: Sink<'_, Leaf<'ir>>,
    ) -> bool;
    fn SsaLeafAt<'ir>(module: Module<'ir>, ty: Type<'ir>, offset: u32) -> Option<Type<'ir>>;
}

/// What a type is made of. A vector has the class of its lanes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
#[allow(dead_code, reason = "the shim constructs these")]
pub(crate) enum Class {
    #[default]
    Integer,
    Float,
    Pointer,
    /// A pointer that must never become an integer.
    Sealed,
    Aggregate,
    /// A scalable or a target's type, whose bytes are not known.
    Opaque,
}

/// How a type lies in memory.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(crate) struct Form {
    /// How many a store writes.
    pub bytes: u32,
    /// One for a scalar.
    pub lanes: u32,
    /// Zero unless there are several lanes, each of whole bytes.
    pub lane_bytes: u32,
    pub class: Class,
    /// Whether some patterns of its bytes do not survive in it, as in `i1` and `x86_fp80`.
    pub is_lossy: bool,
}

impl Form {
    /// Whether it is a number, a vector of numbers, or one pointer whose address is a number.
    pub fn can_be_built_from_bytes(self) -> bool {
        self.class < Class::Pointer || self.class == Class::Pointer && self.lanes == 1
    }
}

/// A part of an aggregate that is none itself.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Leaf<'ir> {
    pub ty: Type<'ir>,
    pub offset: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
#[allow(dead_code, reason = "the shim constructs these")]
pub(crate) enum Action {
    /// A cast of an address, or a GEP by a constant.
    Offset,
    Load,
    Store,
    Copy,
    Fill,
    LifetimeStart,
    LifetimeEnd,
}

/// An instruction with an address that is computed from an alloca.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct ByteAccess<'ir> {
    pub instruction: Instruction<'ir>,
    /// What is written, and what is read or offset. Each is absent unless it is such an address.
    pub to: Option<Value<'ir>>,
    pub from: Option<Value<'ir>>,
    /// What a load or store moves.
    pub ty: Option<Type<'ir>>,
    /// The alloca that a stored value points into.
    pub stored_base: Option<Instruction<'ir>>,
    /// The offset, or the length. A length that varies is negative.
    pub number: i64,
    pub form: Form,
    pub action: Action,
    pub is_volatile: bool,
    /// Whether it is a load with `!nonnull`.
    pub is_non_null: bool,
    /// Whether it is an offset with one use. That is cheap to ask while it is in the cache.
    pub has_one_use: bool,
}

impl<'ir> Instruction<'ir> {
    pub(crate) fn as_byte_access(self) -> Option<ByteAccess<'ir>> {
        let mut out = Out::uninit();
        // SAFETY: the shim has filled `out` if it returns true.
        SsaAsByteAccess(self, &mut out).then(|| unsafe { out.assume_init() })
    }

    /// The least size of an alloca of the entry block, if that is a constant up to 1 GiB, and
    /// whether the size is scalable.
    pub(crate) fn static_bytes(self) -> Option<(u32, bool)> {
        assert!(self.opcode() == Opcode::Alloca);
        let mut is_scalable = false;
        // SAFETY: it is an alloca.
        let bytes = unsafe { SsaStaticBytes(self, &mut is_scalable) };
        Some((bytes.try_into().ok()?, is_scalable))
    }
}

impl<'ir> Block<'ir> {
    /// Shows its accesses to `visit`, in order.
    #[inline]
    pub(crate) fn visit_byte_accesses(self, visit: impl FnMut(&ByteAccess<'ir>)) {
        let fill = |last: Option<&ByteAccess<'ir>>, out: &mut [Out<'ir>]| {
            // SAFETY: `last` is in this block, and there is the room that is stated.
            unsafe {
                SsaByteAccesses(
                    self,
                    last.map(|access| access.instruction),
                    out.as_mut_ptr(),
                    out.len(),
                )
            }
        };
        // SAFETY: the shim fills as many as it says.
        unsafe { visit_in_batches(fill, visit) }
    }
}

impl<'ir> Module<'ir> {
    pub(crate) fn is_big_endian(self) -> bool {
        SsaIsBigEndian(self)
    }

    /// The type must be one that can be loaded.
    pub(crate) fn form(self, ty: Type<'ir>) -> Form {
        let mut form = Form::default();
        // SAFETY: such a type has a size.
        unsafe { SsaFormOf(self, ty, &mut form) };
        form
    }

    /// Those of an aggregate of fixed size, in order, unless it has more than `limit` parts.
    pub(crate) fn leaves(self, ty: Type<'ir>, limit: usize) -> Option<SmallVec<[Leaf<'ir>; 4]>> {
        assert!(self.form(ty).class == Class::Aggregate);
        let mut leaves = SmallVec::new();
        // SAFETY: its size is fixed.
        unsafe { SsaLeaves(self, ty, limit as u64, Sink::new(&mut |leaf| leaves.push(leaf))) }
            .then_some(leaves)
    }

    /// The type of the leaf that starts at an offset in a sized type.
    pub(crate) fn leaf_at(self, ty: Type<'ir>, offset: u32) -> Option<Type<'ir>> {
        // SAFETY: it has a size.
        unsafe { SsaLeafAt(self, ty, offset) }
    }
}
