//! What instructions may do to memory, by their kind and by LLVM's alias analyses.

use crate::llvm::host::Analyses;
use crate::llvm::{Host, Instruction, Opcode, Value};

unsafe extern "C" {
    safe fn SsaEffects(instruction: Instruction<'_>, effects: &mut Effects);
    safe fn SsaMaySynchronize(analyses: Analyses<'_>, instruction: Instruction<'_>) -> bool;
    safe fn SsaHidesSynchronization(analyses: Analyses<'_>, instruction: Instruction<'_>) -> bool;
    safe fn SsaMayFree(analyses: Analyses<'_>, instruction: Instruction<'_>) -> bool;
    fn SsaFreeableObject<'ir>(pointer: Value<'ir>) -> Option<Value<'ir>>;
    fn SsaModRef(
        analyses: Analyses<'_>,
        other: Instruction<'_>,
        access: Instruction<'_>,
        tags: bool,
        scopes: bool,
        anywhere: bool,
    ) -> u8;
    fn SsaIsDereferenceable(
        analyses: Analyses<'_>,
        pointer: Value<'_>,
        bytes: u32,
        at: Instruction<'_>,
    ) -> bool;
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Effects {
    /// Non-zero for a load or store of fixed size that is neither volatile nor atomic, through a
    /// pointer that is just a number.
    pub plain_bytes: u32,
    pub may_read: bool,
    pub may_write: bool,
    /// Whether it may throw or never return.
    pub may_stop: bool,
    /// Whether it calls a function that only computes, but may have preconditions.
    pub is_const_call: bool,
    /// Whether it opens a `noalias` scope.
    pub declares_scope: bool,
}

impl Effects {
    pub fn is_plain_load(&self) -> bool {
        self.plain_bytes > 0 && !self.may_write
    }
}

/// What an instruction may do to one location.
#[derive(Clone, Copy, Default)]
pub(crate) struct Touch {
    pub reads: bool,
    pub writes: bool,
}

/// Which alias tags of an access hold on every trip of a loop.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Trust {
    /// Tags say nothing about a trip on which the access does not run.
    Nothing,
    /// A scope that is opened inside the loop speaks of one trip only.
    Types,
    /// Those of scopes too, if the function declares the scope.
    All,
}

impl Trust {
    /// Whether tags of types hold, and whether those of scopes do.
    fn tags(self) -> (bool, bool) {
        (self > Self::Nothing, self == Self::All)
    }
}

impl Instruction<'_> {
    pub(crate) fn effects(self) -> Effects {
        let mut effects = Effects::default();
        SsaEffects(self, &mut effects);
        effects
    }
}

impl<'ir> Value<'ir> {
    /// What this pointer is an offset from, unless that lasts for as long as the function runs.
    pub(crate) fn freeable_object(self) -> Option<Self> {
        assert!(self.ty().is_pointer());
        // SAFETY: it is a pointer.
        unsafe { SsaFreeableObject(self) }
    }
}

impl<'ir> Host<'ir> {
    /// Like [`Instruction::effects`], but with what another thread may have done by the time that
    /// the instruction has synchronised with it.
    pub(crate) fn effects(self, instruction: Instruction<'ir>) -> Effects {
        let own = instruction.effects();
        let is_open = own.plain_bytes == 0 && own.may_read != own.may_write;
        match is_open && SsaMaySynchronize(self.analyses, instruction) {
            true => Effects { may_read: true, may_write: true, ..own },
            false => own,
        }
    }

    /// Whether it may synchronise, although LLVM's own passes might move other accesses across it.
    pub(crate) fn hides_synchronization(self, instruction: Instruction<'ir>) -> bool {
        SsaHidesSynchronization(self.analyses, instruction)
    }

    /// Whether it may free an object that exists already, or let another thread do so.
    pub(crate) fn may_free(self, instruction: Instruction<'ir>) -> bool {
        SsaMayFree(self.analyses, instruction)
    }

    /// What `other`, on any trip of a loop, may do to the bytes of a load or store on any. One that
    /// may synchronise may do anything to what another thread can reach.
    pub(crate) fn touch(
        self,
        other: Instruction<'ir>,
        access: Instruction<'ir>,
        trust: Trust,
    ) -> Touch {
        self.ask(other, access, trust.tags(), false)
    }

    /// Whether `writer`, on any trip of a loop, may change anything in the object that `load` reads.
    pub(crate) fn may_clobber(
        self,
        writer: Instruction<'ir>,
        load: Instruction<'ir>,
        trust: Trust,
    ) -> bool {
        self.ask(writer, load, trust.tags(), true).writes
    }

    /// Whether `writer` may hit the bytes of a store, whatever their types.
    pub(crate) fn may_overwrite(
        self,
        writer: Instruction<'ir>,
        store: Instruction<'ir>,
        trust: Trust,
    ) -> bool {
        self.ask(writer, store, (false, trust.tags().1), false).writes
    }

    fn ask(
        self,
        other: Instruction<'ir>,
        access: Instruction<'ir>,
        (tags, scopes): (bool, bool),
        anywhere: bool,
    ) -> Touch {
        assert!(matches!(access.opcode(), Opcode::Load | Opcode::Store));
        // SAFETY: the access has a location.
        let bits = unsafe { SsaModRef(self.analyses, other, access, tags, scopes, anywhere) };
        Touch { reads: bits & 1 != 0, writes: bits & 2 != 0 }
    }

    /// Whether LLVM takes so many bytes to be there to load at some place. It says so even after
    /// they have been freed.
    pub(crate) fn seems_dereferenceable(
        self,
        pointer: Value<'ir>,
        bytes: u32,
        at: Instruction<'ir>,
    ) -> bool {
        // SAFETY: it is a pointer.
        pointer.ty().is_pointer()
            && unsafe { SsaIsDereferenceable(self.analyses, pointer, bytes, at) }
    }
}
