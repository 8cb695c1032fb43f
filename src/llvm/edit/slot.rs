//! New stack slots, their accesses, and what may live in one.

use std::ops::Deref;

use crate::llvm::ffi::{self, Sink};
use crate::llvm::{Block, Function, Instruction, Type, Value};

unsafe extern "C" {
    safe fn SsaFitsInMemory(ty: Type<'_>) -> bool;
    safe fn SsaMustBeNamedDirectly(value: Value<'_>) -> bool;
    safe fn SsaValuesThatNoPhiCanCarry<'ir>(block: Block<'ir>, sink: Sink<'_, Instruction<'ir>>);
    safe fn SsaCallsReturnsTwice(function: Function<'_>) -> bool;
    safe fn SsaInsertLoad<'ir>(
        slot: StackSlot<'ir>,
        at: Instruction<'ir>,
        first: bool,
    ) -> Instruction<'ir>;
    safe fn SsaInsertStore(slot: StackSlot<'_>, value: Value<'_>, before: Instruction<'_>);
    fn SsaPrependAlloca<'ir>(function: Function<'ir>, ty: Type<'ir>) -> StackSlot<'ir>;
}

/// An alloca in the entry block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub(crate) struct StackSlot<'ir>(Instruction<'ir>);

impl<'ir> Deref for StackSlot<'ir> {
    type Target = Instruction<'ir>;

    fn deref(&self) -> &Instruction<'ir> {
        &self.0
    }
}

impl<'ir> StackSlot<'ir> {
    /// Adds one at the top of the function, in the target's address space for allocas.
    pub fn prepend(function: Function<'ir>, ty: Type<'ir>) -> Self {
        assert!(ty.fits_in_memory());
        // SAFETY: the type has a size.
        unsafe { SsaPrependAlloca(function, ty) }
    }

    pub fn load_before(self, place: Instruction<'ir>) -> Instruction<'ir> {
        SsaInsertLoad(self, place, false)
    }

    /// Loads before an instruction and its debug records.
    pub fn load_ahead_of_records(self, place: Instruction<'ir>) -> Instruction<'ir> {
        SsaInsertLoad(self, place, true)
    }

    pub fn store_before(self, value: Value<'ir>, place: Instruction<'ir>) {
        SsaInsertStore(self, value, place);
    }
}

impl Type<'_> {
    /// Whether an alloca can hold a value of this type.
    pub fn fits_in_memory(self) -> bool {
        SsaFitsInMemory(self)
    }
}

impl Value<'_> {
    /// Whether a phi may stand in for it.
    pub(crate) fn may_pass_through_phi(self) -> bool {
        !self.ty().is_token() && !self.must_be_named_directly()
    }

    /// Whether it has a user that would not accept a copy of it, as some of an alloca do not.
    pub(crate) fn must_be_named_directly(self) -> bool {
        SsaMustBeNamedDirectly(self)
    }
}

impl<'ir> Block<'ir> {
    /// Its tokens, and unless it is the entry, its values that must be named directly.
    pub(crate) fn values_that_no_phi_can_carry(self) -> Vec<Instruction<'ir>> {
        ffi::collect(|sink| SsaValuesThatNoPhiCanCarry(self, sink))
    }
}

impl Function<'_> {
    /// Whether it calls `setjmp` or the like.
    pub fn calls_returns_twice(self) -> bool {
        SsaCallsReturnsTwice(self)
    }
}
