//! What attributes and LLVM's knowledge of the C library say about a call.

use std::ffi::c_void;
use std::ops::BitAnd;

use crate::llvm::{Call, Module, Value, handle};

unsafe extern "C" {
    safe fn SsaOpenLibrary<'ir>(module: Module<'ir>) -> RawLibrary<'ir>;
    safe fn SsaTwin<'a>(library: RawLibrary<'a>, call: Call<'_>) -> Option<Twin<'a>>;
    safe fn SsaFactsOfCall<'ir>(library: RawLibrary<'_>, call: Call<'ir>) -> CallFacts<'ir>;
    safe fn SsaFactsOfParameter(twin: Twin<'_>, index: u32) -> ArgumentFacts;
    fn SsaFactsOfTwin<'ir>(twin: Twin<'_>, call: Call<'ir>) -> CallFacts<'ir>;
    fn SsaFactsOfArgument(call: Call<'_>, index: u32) -> ArgumentFacts;
    fn SsaCloseLibrary(library: RawLibrary<'_>);
}

handle! {
    struct RawLibrary(c_void)
}

handle! {
    /// A declaration with all the attributes that LLVM would infer for a function of the library.
    struct Twin(c_void)
}

/// The library of one module's target.
pub(crate) struct Library<'ir>(RawLibrary<'ir>);

/// LLVM's `MemoryEffects`, with the masks of its parts, which differ between versions.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Memory {
    effects: u32,
    reads: u32,
    arguments: u32,
    inaccessible: u32,
    other: u32,
}

impl Memory {
    /// Whether some kinds of memory may be read, and whether they may be written.
    fn on(self, mask: u32) -> [bool; 2] {
        [self.reads, !self.reads].map(|kind| self.effects & mask & kind != 0)
    }

    pub fn is_none(self) -> bool {
        self.effects == 0
    }

    pub fn on_arguments(self) -> [bool; 2] {
        self.on(self.arguments)
    }

    /// All else that the module could reach, `errno` included.
    pub fn elsewhere(self) -> [bool; 2] {
        self.on(!(self.arguments | self.inaccessible))
    }

    /// The part of that which has no kind of its own.
    pub fn on_other(self) -> [bool; 2] {
        self.on(self.other)
    }
}

impl BitAnd for Memory {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self { effects: self.effects & other.effects, ..self }
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct CallFacts<'ir> {
    pub memory: Memory,
    pub resized: Option<Value<'ir>>,
    pub freed: Option<Value<'ir>>,
    /// The argument that its result is derived from.
    pub passed_on: Option<Value<'ir>>,
    /// Whether it returns new memory that is zero or undefined.
    pub allocates: bool,
    pub returns_noalias: bool,
    pub has_no_callback: bool,
    /// Whether it is an intrinsic like `llvm.assume`.
    pub is_hint: bool,
}

/// What a call may do with a pointer that it is given.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct ArgumentFacts {
    pub may_read: bool,
    pub may_write: bool,
    pub may_keep: bool,
    pub may_return: bool,
}

impl<'ir> Library<'ir> {
    pub fn new(module: Module<'ir>) -> Self {
        Self(SsaOpenLibrary(module))
    }

    /// What the IR says, and what LLVM knows besides if it calls a function of the library.
    pub fn facts(&self, call: Call<'ir>) -> (CallFacts<'ir>, Option<CallFacts<'ir>>) {
        // SAFETY: the twin is that of this call.
        let known = SsaTwin(self.0, call).map(|twin| unsafe { SsaFactsOfTwin(twin, call) });
        (SsaFactsOfCall(self.0, call), known)
    }

    /// The same for one argument.
    pub fn argument_facts(
        &self,
        call: Call<'ir>,
        index: usize,
    ) -> (ArgumentFacts, Option<ArgumentFacts>) {
        assert!(index < call.argument_count());
        let known = SsaTwin(self.0, call).map(|twin| SsaFactsOfParameter(twin, index as u32));
        // SAFETY: the argument exists.
        (unsafe { SsaFactsOfArgument(call, index as u32) }, known)
    }
}

impl Drop for Library<'_> {
    fn drop(&mut self) {
        // SAFETY: this owns it.
        unsafe { SsaCloseLibrary(self.0) }
    }
}
