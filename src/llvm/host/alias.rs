//! Hands an alias analysis to the shim.

use std::ffi::{CStr, c_void};

use super::{Analyses, ModuleAnalyses, PassMemory};
use crate::llvm::ffi::Text;
use crate::llvm::{Host, Instruction, Module, Value};

unsafe extern "C" {
    safe fn SsaOrderOracle(analyses: ModuleAnalyses<'_>, module: Module<'_>);
    safe fn SsaCancelOracle(analyses: ModuleAnalyses<'_>, module: Module<'_>);
}

/// Some memory at a pointer.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct MemoryLocation<'ir> {
    pub pointer: Value<'ir>,
    pub may_lie_before: bool,
    /// `u64::MAX` if it is not known.
    pub size: u64,
}

/// The part of a session that answers LLVM's alias queries. No method may unwind.
pub trait Aliases: Sized {
    /// It holds no handle, since it outlives changes to the IR.
    type Oracle;

    /// The name under which the oracle makes remarks.
    const ORACLE: &'static CStr;

    /// Whether an element of `-aa-pipeline` is ours.
    fn parse_alias_analysis(&self, name: &str) -> bool;
    /// Whether the passes on functions that are about to start could ask the oracle.
    fn wants_oracle(&self) -> bool;
    fn new_oracle<'ir>(&self, host: Host<'ir>, module: Module<'ir>) -> Option<Self::Oracle>;
    /// Whether it knows nothing any more, and had better be computed again.
    fn is_void(&self, oracle: &Self::Oracle) -> bool;
    fn are_apart(
        &self,
        oracle: &Self::Oracle,
        a: MemoryLocation<'_>,
        b: MemoryLocation<'_>,
    ) -> bool;
    /// Whether a call may read a location, and whether it may write it.
    fn touches(
        &self,
        oracle: &Self::Oracle,
        call: Instruction<'_>,
        at: MemoryLocation<'_>,
    ) -> [bool; 2];
}

impl<'ir> Host<'ir> {
    /// Computes the oracle, and again whenever it has been dropped and is wanted.
    pub fn order_oracle(self, module: Module<'ir>) {
        SsaOrderOracle(self.module_analyses.expect("the pass takes the module whole"), module);
    }

    pub fn cancel_oracle(self, module: Module<'ir>) {
        SsaCancelOracle(self.module_analyses.expect("the pass takes the module whole"), module);
    }
}

/// A boxed oracle, or null if it could not be made.
type Raw = *mut c_void;

/// The last fields of `SsaCallbacks` in the shim.
#[repr(C)]
pub(super) struct Callbacks<S> {
    parse: extern "C" fn(&S, Text<'_>) -> bool,
    is_wanted: extern "C" fn(&S) -> bool,
    new: for<'a> extern "C" fn(&S, Module<'a>, Analyses<'a>) -> Raw,
    dispose: unsafe extern "C" fn(Raw),
    is_void: unsafe extern "C" fn(&S, Raw) -> bool,
    are_apart: unsafe extern "C" fn(&S, Raw, MemoryLocation<'_>, MemoryLocation<'_>) -> bool,
    touches: unsafe extern "C" fn(&S, Raw, Instruction<'_>, MemoryLocation<'_>) -> u8,
}

impl<S: Aliases> Callbacks<S> {
    pub const NEW: Self =
        Self { parse, is_wanted, new, dispose: dispose::<S>, is_void, are_apart, touches };
}

extern "C" fn parse<S: Aliases>(session: &S, name: Text<'_>) -> bool {
    session.parse_alias_analysis(&name.to_lossy_string())
}

extern "C" fn is_wanted<S: Aliases>(session: &S) -> bool {
    session.wants_oracle()
}

extern "C" fn new<'ir, S: Aliases>(
    session: &S,
    module: Module<'ir>,
    analyses: Analyses<'ir>,
) -> Raw {
    let memory = PassMemory::default();
    let host = Host::new(analyses, S::ORACLE, &memory);
    session
        .new_oracle(host, module)
        .map_or(std::ptr::null_mut(), |made| Box::into_raw(Box::new(made)).cast())
}

unsafe extern "C" fn dispose<S: Aliases>(raw: Raw) {
    if !raw.is_null() {
        // SAFETY: the shim passes what `new` returned, once.
        drop(unsafe { Box::from_raw(raw.cast::<S::Oracle>()) });
    }
}

unsafe extern "C" fn is_void<S: Aliases>(session: &S, raw: Raw) -> bool {
    // SAFETY: the shim passes what `new` returned, before it disposes of it.
    unsafe { raw.cast::<S::Oracle>().as_ref() }.is_some_and(|oracle| session.is_void(oracle))
}

unsafe extern "C" fn are_apart<S: Aliases>(
    session: &S,
    raw: Raw,
    a: MemoryLocation<'_>,
    b: MemoryLocation<'_>,
) -> bool {
    // SAFETY: the shim passes what `new` returned, before it disposes of it.
    unsafe { raw.cast::<S::Oracle>().as_ref() }
        .is_some_and(|oracle| session.are_apart(oracle, a, b))
}

/// As LLVM's `ModRefInfo`.
unsafe extern "C" fn touches<S: Aliases>(
    session: &S,
    raw: Raw,
    call: Instruction<'_>,
    at: MemoryLocation<'_>,
) -> u8 {
    // SAFETY: the shim passes what `new` returned, before it disposes of it.
    let oracle = unsafe { raw.cast::<S::Oracle>().as_ref() };
    let [reads, writes] = oracle.map_or([true; 2], |known| session.touches(known, call, at));
    u8::from(reads) | u8::from(writes) << 1
}
