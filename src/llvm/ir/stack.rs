//! Instructions that access an alloca directly.

use std::mem::MaybeUninit;

use crate::llvm::{Block, Instruction};

type Out<'ir> = MaybeUninit<StackAccess<'ir>>;

unsafe extern "C" {
    safe fn SsaAsStackAccess<'ir>(instruction: Instruction<'ir>, out: &mut Out<'ir>) -> bool;
    fn SsaStackAccesses<'ir>(
        block: Block<'ir>,
        after: Option<Instruction<'ir>>,
        out: *mut Out<'ir>,
        room: usize,
    ) -> usize;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
#[allow(dead_code, reason = "the shim constructs these")]
pub(crate) enum Operation {
    Load,
    Store,
    /// Leaves `undef` in the alloca.
    LifetimeStart,
    /// Leaves `poison` in the alloca.
    LifetimeEnd,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct StackAccess<'ir> {
    pub instruction: Instruction<'ir>,
    pub alloca: Instruction<'ir>,
    pub operation: Operation,
    pub is_volatile: bool,
    /// False if a load or store moves a type other than the alloca's.
    pub has_allocated_type: bool,
    /// Whether it has any besides a location.
    pub has_metadata: bool,
}

impl<'ir> Instruction<'ir> {
    pub(crate) fn as_stack_access(self) -> Option<StackAccess<'ir>> {
        let mut out = Out::uninit();
        // SAFETY: the shim has filled `out` if it returns true.
        SsaAsStackAccess(self, &mut out).then(|| unsafe { out.assume_init() })
    }
}

impl<'ir> Block<'ir> {
    /// Shows its accesses to `visit`, in order.
    #[inline]
    pub(crate) fn visit_stack_accesses(self, mut visit: impl FnMut(StackAccess<'ir>)) {
        let mut batch = [const { Out::uninit() }; 64];
        let mut last = None;
        loop {
            // SAFETY: `last` is in this block, and the batch has the room that is stated.
            let count = unsafe { SsaStackAccesses(self, last, batch.as_mut_ptr(), batch.len()) };
            for access in &batch[..count] {
                // SAFETY: the shim has filled as many as it says.
                let access = unsafe { access.assume_init() };
                last = Some(access.instruction);
                visit(access);
            }
            if count < batch.len() {
                return;
            }
        }
    }
}
