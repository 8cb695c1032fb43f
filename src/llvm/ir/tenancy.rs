//! Where in memory a debug record puts its variable, and fragments of that.

use std::mem::MaybeUninit;

use crate::llvm::{Binding, Instruction, Opcode, Record};

unsafe extern "C" {
    safe fn SsaTenancy<'ir>(record: Record<'ir>, out: &mut MaybeUninit<Tenancy<'ir>>) -> bool;
    safe fn SsaNarrowBinding(binding: &mut Binding<'_>, offset: u64, bits: u64, shift: u64);
    fn SsaHouse(binding: &Binding<'_>, alloca: Instruction<'_>, offset: u32, model: Record<'_>);
}

/// A variable, or a fragment of one, that lies in memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(C)]
pub(crate) struct Tenancy<'ir> {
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
    pub fn tenancy(self) -> Option<Tenancy<'ir>> {
        let mut out = MaybeUninit::uninit();
        // SAFETY: the shim has filled `out` if it returns true.
        SsaTenancy(self, &mut out).then(|| unsafe { out.assume_init() })
    }

    /// Adds a record of this one's kind, which puts a variable at an offset in an alloca.
    pub fn house(self, binding: Binding<'ir>, alloca: Instruction<'ir>, offset: u32) {
        assert!(alloca.opcode() == Opcode::Alloca);
        // SAFETY: it is an alloca.
        unsafe { SsaHouse(&binding, alloca, offset, self) }
    }
}

impl<'ir> Tenancy<'ir> {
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
