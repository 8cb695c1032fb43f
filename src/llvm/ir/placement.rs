//! Where in memory a debug record puts its variable, and fragments of that.

use std::mem::MaybeUninit;

use crate::llvm::{Binding, Instruction, Opcode, Record, Value};

unsafe extern "C" {
    safe fn SsaPlacement<'ir>(record: Record<'ir>, out: &mut MaybeUninit<Placement<'ir>>) -> bool;
    safe fn SsaNarrowBinding(binding: &mut Binding<'_>, offset: u64, bits: u64, shift: u64);
    fn SsaDeclareIn(
        binding: &Binding<'_>,
        alloca: Instruction<'_>,
        offset: u32,
        before: Record<'_>,
    );
    fn SsaAssignIn(
        binding: &Binding<'_>,
        alloca: Instruction<'_>,
        offset: u32,
        writer: Instruction<'_>,
        value: Option<Value<'_>>,
    );
}

/// A variable, or a fragment of one, that lies in memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(C)]
pub(crate) struct Placement<'ir> {
    /// How it derives from what is stored there.
    pub binding: Binding<'ir>,
    /// The bytes from the record's address to it.
    pub offset: i64,
    /// Its size, or zero if that is not known.
    pub bits: u64,
    /// Whether the memory only holds a pointer that leads to it.
    pub is_indirect: bool,
}

impl<'ir> Record<'ir> {
    /// What a `#dbg_declare` or a `#dbg_assign` says, unless its expression is too involved.
    pub fn placement(self) -> Option<Placement<'ir>> {
        let mut out = MaybeUninit::uninit();
        // SAFETY: the shim has filled `out` if it returns true.
        SsaPlacement(self, &mut out).then(|| unsafe { out.assume_init() })
    }
}

/// These put a variable at an offset in an alloca.
impl<'ir> Binding<'ir> {
    pub fn declare_in(self, alloca: Instruction<'ir>, offset: u32, before: Record<'ir>) {
        assert!(alloca.opcode() == Opcode::Alloca);
        // SAFETY: it is an alloca.
        unsafe { SsaDeclareIn(&self, alloca, offset, before) }
    }

    /// Links a `#dbg_assign` to the alloca itself, or to a writer that has been linked to one before.
    pub fn assign_in(
        self,
        alloca: Instruction<'ir>,
        offset: u32,
        writer: Instruction<'ir>,
        value: Option<Value<'ir>>,
    ) {
        assert!(alloca.opcode() == Opcode::Alloca);
        // SAFETY: it is an alloca.
        unsafe { SsaAssignIn(&self, alloca, offset, writer, value) }
    }
}

impl<'ir> Placement<'ir> {
    /// The binding for some of its bits, which lie `shift` bits up in the value that is given.
    pub fn part(self, offset: u64, bits: u64, shift: u64) -> Binding<'ir> {
        assert!(!self.is_indirect && offset + bits <= self.bits);
        let mut binding = self.binding;
        if bits < self.bits || shift > 0 {
            SsaNarrowBinding(&mut binding, offset, bits, shift);
        }
        binding
    }
}
