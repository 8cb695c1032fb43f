//! Instructions that access an alloca directly.

use std::mem::MaybeUninit;

use crate::llvm::{Block, Instruction, Opcode};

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
    /// Whether it stores the address of an alloca, or a cast or a GEP of one.
    pub stores_alloca: bool,
}

impl<'ir> Instruction<'ir> {
    /// The alloca of a store that [stores one](StackAccess::stores_alloca).
    pub(crate) fn stored_alloca(self) -> Option<Self> {
        let stored = self.operand(0).as_instruction()?;
        if stored.opcode() == Opcode::Alloca {
            Some(stored)
        } else {
            stored.operand(0).as_instruction()
        }
    }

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
        let fill = |last: Option<&StackAccess<'ir>>, out: &mut [Out<'ir>]| {
            // SAFETY: `last` is in this block, and there is the room that is stated.
            unsafe {
                SsaStackAccesses(
                    self,
                    last.map(|access| access.instruction),
                    out.as_mut_ptr(),
                    out.len(),
                )
            }
        };
        // SAFETY: the shim fills as many as it says.
        unsafe { visit_in_batches(fill, |&access| visit(access)) }
    }
}

/// Shows to `visit` all that `fill` gives, which goes on from the last item that it gave.
///
/// # Safety
/// `fill` initialises as many items as it returns.
#[inline]
pub(super) unsafe fn visit_in_batches<T: Copy>(
    fill: impl Fn(Option<&T>, &mut [MaybeUninit<T>]) -> usize,
    mut visit: impl FnMut(&T),
) {
    const ROOM: usize = 64;
    let (mut batch, mut last) = ([const { MaybeUninit::uninit() }; ROOM], None);
    loop {
        let count = fill(last.as_ref(), &mut batch);
        // SAFETY: the caller vouches for these.
        batch[..count].iter().for_each(|item| visit(unsafe { item.assume_init_ref() }));
        if count < ROOM {
            return;
        }
        // SAFETY: the batch is full.
        last = Some(unsafe { batch[ROOM - 1].assume_init() });
    }
}
