//! Hands an alias analysis to the shim.

use std::ffi::{CStr, c_void};

use super::ffi::{Fail, or_report};
use super::host::Analyses;
use super::round::Round;
use super::{Host, Instruction, Module, Value};

/// Some memory at a pointer.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct MemoryLocation<'ir> {
    pub pointer: Value<'ir>,
    pub may_lie_before: bool,
    /// `u64::MAX` if it is not known.
    pub size: u64,
}

/// Answers LLVM's queries. It holds no handle, since it outlives changes to the IR. No method may
/// unwind; after an error the query gets the answer that claims nothing.
pub(crate) trait Oracle: Sized {
    const NAME: &'static CStr;

    fn new<'ir>(host: Host<'ir>, module: Module<'ir>) -> Result<Self, String>;
    /// Whether it knows nothing any more, and had better be computed again.
    fn is_void(&self) -> Result<bool, String>;
    fn are_apart(&self, a: MemoryLocation<'_>, b: MemoryLocation<'_>) -> Result<bool, String>;
    /// Whether a call may read a location, and whether it may write it.
    fn touches(&self, call: Instruction<'_>, at: MemoryLocation<'_>) -> Result<[bool; 2], String>;
}

/// A boxed oracle, or null if it could not be made.
type Raw = *mut c_void;

/// The last fields of `SsaRegistry` in the shim.
#[repr(C)]
pub(super) struct RawOracle {
    new: for<'a> extern "C" fn(Module<'a>, Analyses<'a>, Fail<'_>) -> Raw,
    dispose: unsafe extern "C" fn(Raw),
    is_void: unsafe extern "C" fn(Raw, Fail<'_>) -> bool,
    are_apart: unsafe extern "C" fn(Raw, MemoryLocation<'_>, MemoryLocation<'_>, Fail<'_>) -> bool,
    touches: unsafe extern "C" fn(Raw, Instruction<'_>, MemoryLocation<'_>, Fail<'_>) -> u8,
}

impl RawOracle {
    pub fn of<O: Oracle>() -> Self {
        Self {
            new: new::<O>,
            dispose: dispose::<O>,
            is_void: is_void::<O>,
            are_apart: are_apart::<O>,
            touches: touches::<O>,
        }
    }
}

extern "C" fn new<'ir, O: Oracle>(
    module: Module<'ir>,
    analyses: Analyses<'ir>,
    fail: Fail<'_>,
) -> Raw {
    let oracle = O::new(Host { analyses, pass: O::NAME, round: &Round::default() }, module);
    or_report(oracle, fail).map_or(std::ptr::null_mut(), |it| Box::into_raw(Box::new(it)).cast())
}

unsafe extern "C" fn dispose<O>(raw: Raw) {
    if !raw.is_null() {
        // SAFETY: the shim passes what `new` returned, once.
        drop(unsafe { Box::from_raw(raw.cast::<O>()) });
    }
}

/// # Safety
/// `raw` is what `new` returned, and is not disposed of.
unsafe fn ask<O, T>(
    raw: Raw,
    fail: Fail<'_>,
    query: impl FnOnce(&O) -> Result<T, String>,
) -> Option<T> {
    // SAFETY: it is a live oracle or null.
    or_report(query(unsafe { raw.cast::<O>().as_ref() }?), fail)
}

unsafe extern "C" fn is_void<O: Oracle>(raw: Raw, fail: Fail<'_>) -> bool {
    // SAFETY: the shim passes what `new` returned, before it disposes of it.
    unsafe { ask(raw, fail, O::is_void) }.unwrap_or(false)
}

unsafe extern "C" fn are_apart<O: Oracle>(
    raw: Raw,
    a: MemoryLocation<'_>,
    b: MemoryLocation<'_>,
    fail: Fail<'_>,
) -> bool {
    // SAFETY: the shim passes what `new` returned, before it disposes of it.
    unsafe { ask(raw, fail, |it: &O| it.are_apart(a, b)) }.unwrap_or(false)
}

/// As LLVM's `ModRefInfo`.
unsafe extern "C" fn touches<O: Oracle>(
    raw: Raw,
    call: Instruction<'_>,
    at: MemoryLocation<'_>,
    fail: Fail<'_>,
) -> u8 {
    // SAFETY: the shim passes what `new` returned, before it disposes of it.
    let answer = unsafe { ask(raw, fail, |it: &O| it.touches(call, at)) };
    let [reads, writes] = answer.unwrap_or([true; 2]);
    u8::from(reads) | u8::from(writes) << 1
}
