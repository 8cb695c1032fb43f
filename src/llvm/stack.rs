//! Instructions that access an alloca directly.

use std::mem::MaybeUninit;

use super::{Block, Instruction};

type Out<'ir> = MaybeUninit<StackAccess<'ir>>;

unsafe extern "C" {
    safe fn SsaAsStackAccess<'ir>(instruction: Instruction<'ir>, out: &mut Out<'ir>) -> bool;
    fn SsaNextStackAccess<'ir>(
        block: Block<'ir>,
        after: Option<Instruction<'ir>>,
        out: &mut Out<'ir>,
    ) -> bool;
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
    pub(crate) fn stack_accesses(self) -> impl Iterator<Item = StackAccess<'ir>> {
        let mut previous = None;
        std::iter::from_fn(move || {
            let mut out = Out::uninit();
            // SAFETY: `previous` is in this block, and the shim has filled `out` if it returns true.
            let access =
                unsafe { SsaNextStackAccess(self, previous, &mut out).then(|| out.assume_init()) }?;
            previous = Some(access.instruction);
            Some(access)
        })
    }
}
