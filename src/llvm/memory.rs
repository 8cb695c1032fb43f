//! What instructions, constants and globals say about memory.

use llvm_sys::LLVMValue;
use llvm_sys::core::{LLVMGetPointerAddressSpace, LLVMGlobalGetValueType};

use super::ffi::{self, Sink, Text};
use super::{Function, Instruction, Module, Opcode, Type, Value, handle};

unsafe extern "C" {
    safe fn SsaContents(ty: Type<'_>) -> u32;
    safe fn SsaSynchronizes(instruction: Instruction<'_>) -> bool;
    safe fn SsaPointerSize(module: Module<'_>) -> u32;
    safe fn SsaIsBlank(value: Value<'_>) -> bool;
    safe fn SsaPieces<'ir>(
        module: Module<'ir>,
        constant: Value<'ir>,
        null_is_valid: bool,
        limit: usize,
        sink: Sink<'_, Piece<'ir>>,
    );
    safe fn SsaGlobalObjects<'ir>(module: Module<'ir>, sink: Sink<'_, Global<'ir>>);
    safe fn SsaInitializer<'ir>(global: Global<'ir>) -> Option<Value<'ir>>;
    safe fn SsaIsPublic(global: Global<'_>) -> bool;
    safe fn SsaIsWhatItSeems(function: Function<'_>) -> bool;
    safe fn SsaNullIsValid(function: Function<'_>) -> bool;
    safe fn SsaSourceName<'ir>(value: Value<'ir>) -> Text<'ir>;
    fn SsaDisplacement(gep: Instruction<'_>) -> Displacement;
    fn SsaAccessSize(access: Instruction<'_>) -> u64;
}

handle! {
    /// A global variable or a function, defined or not.
    pub(crate) struct Global(LLVMValue)
}

/// A number of bytes: `base`, plus any multiple of `stride`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Displacement {
    pub base: i64,
    pub stride: u64,
}

/// A part of a constant.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Piece<'ir> {
    pub place: Displacement,
    pub size: u64,
    pub is_pointer: bool,
    /// What it points into, if that is known.
    pub target: Option<Global<'ir>>,
    pub offset: i64,
}

impl Type<'_> {
    /// Whether it is a pointer, or may have one among its elements.
    pub fn holds_pointers(self) -> bool {
        SsaContents(self) & 1 != 0
    }

    pub(crate) fn is_in_other_address_space(self) -> bool {
        // SAFETY: it is a pointer type.
        self.is_pointer() && unsafe { LLVMGetPointerAddressSpace(self.raw()) } != 0
    }

    pub(crate) fn holds_other_data(self) -> bool {
        SsaContents(self) & 2 != 0
    }
}

impl Value<'_> {
    /// Whether it is all zeros, `undef` or `poison`.
    pub(crate) fn is_blank(self) -> bool {
        SsaIsBlank(self)
    }

    /// The name of the variable that it is or holds, if there is debug info.
    pub fn source_name(self) -> Option<String> {
        Some(SsaSourceName(self).to_lossy_string()).filter(|name| !name.is_empty())
    }
}

impl Instruction<'_> {
    /// What this GEP adds.
    pub(crate) fn displacement(self) -> Displacement {
        assert!(self.opcode() == Opcode::GetElementPtr);
        // SAFETY: it is a GEP.
        unsafe { SsaDisplacement(self) }
    }

    /// The bytes at its [`address`](Self::address), or `u64::MAX` if their number is not fixed.
    pub(crate) fn access_size(self) -> u64 {
        assert!(self.address().is_some());
        // SAFETY: it accesses one location.
        unsafe { SsaAccessSize(self) }
    }

    /// Whether it is atomic or volatile, so that other code may have run by then.
    pub(crate) fn synchronizes(self) -> bool {
        SsaSynchronizes(self)
    }
}

impl<'ir> Module<'ir> {
    pub(crate) fn globals(self) -> Vec<Global<'ir>> {
        ffi::collect(|sink| SsaGlobalObjects(self, sink))
    }

    pub(crate) fn pointer_size(self) -> u32 {
        SsaPointerSize(self)
    }

    /// Up to `limit` parts of a constant, but for blank ones that cannot be addresses.
    pub(crate) fn pieces(
        self,
        constant: Value<'ir>,
        null_is_valid: bool,
        limit: usize,
    ) -> Vec<Piece<'ir>> {
        ffi::collect(|sink| SsaPieces(self, constant, null_is_valid, limit, sink))
    }
}

impl<'ir> Global<'ir> {
    pub fn value(self) -> Value<'ir> {
        Value::from_raw(self.raw())
    }

    pub fn initializer(self) -> Option<Value<'ir>> {
        SsaInitializer(self)
    }

    /// Whether its address can be had by a way that [`Module::pieces`] does not show: by name from
    /// another module, say, or through a constant `ptrtoint`.
    pub fn is_public(self) -> bool {
        SsaIsPublic(self)
    }
}

impl<'ir> Function<'ir> {
    pub(crate) fn global(self) -> Global<'ir> {
        Global::from_raw(self.raw())
    }

    pub(crate) fn signature(self) -> Type<'ir> {
        // SAFETY: the function is live.
        Type::from_raw(unsafe { LLVMGlobalGetValueType(self.raw()) })
    }

    /// Whether a call runs this body, all of it, and nothing else. The linker may pick another copy
    /// of an inline function, and a coroutine goes on after it has returned.
    pub(crate) fn is_what_it_seems(self) -> bool {
        SsaIsWhatItSeems(self)
    }

    pub(crate) fn null_is_valid(self) -> bool {
        SsaNullIsValid(self)
    }
}
