//! New loads and stores, and what is said about those that exist.

use llvm_sys::core::{LLVMGetAlignment, LLVMIsInBounds, LLVMSetVolatile};

use crate::llvm::{Builder, Instruction, Module, Opcode, Type, Value};

unsafe extern "C" {
    fn SsaBuildLoad<'ir>(
        at: Instruction<'ir>,
        ty: Type<'ir>,
        address: Value<'ir>,
        alignment: u32,
    ) -> Instruction<'ir>;
    fn SsaBuildStore<'ir>(
        at: Instruction<'ir>,
        value: Value<'ir>,
        address: Value<'ir>,
        alignment: u32,
    ) -> Instruction<'ir>;
    fn SsaBuildOpaqueCopy<'ir>(before: Instruction<'ir>, value: Value<'ir>) -> Value<'ir>;
    safe fn SsaIsCompilerBarrier(instruction: Instruction<'_>) -> bool;
    safe fn SsaHasFreeFence(module: Module<'_>) -> bool;
    safe fn SsaBuildFreeFence(before: Instruction<'_>);
    safe fn SsaHasCompilerBarrier(module: Module<'_>) -> bool;
    safe fn SsaBuildCompilerBarrier(at: Instruction<'_>);
    fn SsaBuildIfThen<'ir>(at: Instruction<'ir>, test: Value<'ir>) -> Instruction<'ir>;
    fn SsaDeclareApart(
        at: Instruction<'_>,
        access: Instruction<'_>,
        others: *const Instruction<'_>,
        count: usize,
    );
}

impl<'ir> Builder<'ir> {
    pub fn load(self, ty: Type<'ir>, address: Value<'ir>, alignment: u32) -> Instruction<'ir> {
        assert!(ty.fits_in_memory() && address.ty().is_pointer() && alignment.is_power_of_two());
        // SAFETY: the operands fit a load.
        unsafe { SsaBuildLoad(self.before, ty, address, alignment) }
    }

    pub fn store(self, value: Value<'ir>, address: Value<'ir>, alignment: u32) -> Instruction<'ir> {
        assert!(
            value.ty().fits_in_memory() && address.ty().is_pointer() && alignment.is_power_of_two()
        );
        // SAFETY: the operands fit a store.
        unsafe { SsaBuildStore(self.before, value, address, alignment) }
    }

    /// Splits the block, and returns a builder for a new one in between that runs only if `test` holds.
    pub fn branch_if(self, test: Value<'ir>) -> Self {
        assert!(test.ty().integer_width() == Some(1));
        // SAFETY: the test is a condition.
        Self { before: unsafe { SsaBuildIfThen(self.before, test) } }
    }

    /// Adds an empty `asm`. No pass moves an access across it, unless that is to a private object.
    pub fn compiler_barrier(self) {
        assert!(self.before.block().function().module().has_compiler_barrier());
        SsaBuildCompilerBarrier(self.before);
    }

    /// The same value, through an empty `asm` if it is an integer that fits a register. No pass moves
    /// what uses it above this place. `llvm.annotation` would not do, as ScalarEvolution sees through it.
    pub fn opaque_copy(self, value: Value<'ir>) -> Value<'ir> {
        match value.is_local() {
            // SAFETY: any operand will do.
            true => unsafe { SsaBuildOpaqueCopy(self.before, value) },
            false => value,
        }
    }

    /// Adds a fence that no pass moves any access across, and that makes no machine code.
    pub fn free_fence(self) {
        assert!(self.before.block().function().module().has_free_fence());
        SsaBuildFreeFence(self.before);
    }

    /// Opens an alias scope, in which `access` touches nothing that any of `others` does.
    pub fn declare_apart(self, access: Instruction<'ir>, others: &[Instruction<'ir>]) {
        // SAFETY: the pointer and the count are those of a slice.
        unsafe { SsaDeclareApart(self.before, access, others.as_ptr(), others.len()) }
    }
}

impl Module<'_> {
    /// Whether its target has a [`Builder::compiler_barrier`].
    pub(crate) fn has_compiler_barrier(self) -> bool {
        SsaHasCompilerBarrier(self)
    }

    /// Whether its target has a [`Builder::free_fence`].
    pub(crate) fn has_free_fence(self) -> bool {
        SsaHasFreeFence(self)
    }
}

impl<'ir> Instruction<'ir> {
    /// Whether it does all that a [`Builder::compiler_barrier`] does.
    pub(crate) fn is_compiler_barrier(self) -> bool {
        SsaIsCompilerBarrier(self)
    }

    /// Makes this load one that no later pass removes or moves.
    pub(crate) fn set_volatile(self) {
        assert!(self.opcode() == Opcode::Load);
        // SAFETY: it is a load.
        unsafe { LLVMSetVolatile(self.raw(), 1) }
    }

    /// That of this load or store, in bytes.
    pub(crate) fn alignment(self) -> u32 {
        assert!(matches!(self.opcode(), Opcode::Load | Opcode::Store));
        // SAFETY: it has an alignment.
        unsafe { LLVMGetAlignment(self.raw()) }.max(1)
    }

    /// Whether it is a GEP that stays within one object.
    pub(crate) fn is_in_bounds(self) -> bool {
        // SAFETY: it is a GEP.
        self.opcode() == Opcode::GetElementPtr && unsafe { LLVMIsInBounds(self.raw()) } != 0
    }

    /// Moves it to a block of its own, which a branch may pass by. It must have no uses.
    pub(crate) fn run_only_if(self, test: Value<'ir>) {
        assert!(self.address().is_some() && self.has_use_count(0));
        self.move_before(Builder { before: self }.branch_if(test).before);
    }
}
