//! Hands an alias analysis to the shim.

use std::ffi::{CStr, c_void};

use super::ffi::Sink;
use super::host::Analyses;
use super::registry::{Fail, or_report};
use super::{Host, Module, Value};

/// Some memory, at a pointer about which a fact was given.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct MemoryLocation {
    /// The number of the fact. It is out of range if there is none.
    pub fact: u32,
    pub may_lie_before: bool,
    /// `u64::MAX` if it is not known.
    pub size: u64,
}

/// Answers LLVM's queries. It holds no handle, since it outlives changes to the IR. The default
/// knows nothing.
pub(crate) trait Oracle: Default {
    const NAME: &'static CStr;

    /// Tells `note` the number of the fact about each value. It must not unwind.
    fn new<'ir>(
        host: Host<'ir>,
        module: Module<'ir>,
        note: &mut dyn FnMut(Value<'ir>, u32),
    ) -> Result<Self, String>;
    fn are_apart(&self, a: MemoryLocation, b: MemoryLocation) -> bool;
    /// Whether a call may read a location, and whether it may write it.
    fn touches(&self, call: u32, location: MemoryLocation) -> [bool; 2];
}

#[repr(C)]
struct Fact<'ir>(Value<'ir>, u32);

/// The last fields of `SsaRegistry` in the shim.
#[repr(C)]
pub(super) struct RawOracle {
    new: for<'a> extern "C" fn(
        Module<'a>,
        Analyses<'a>,
        Sink<'_, Fact<'a>>,
        Fail<'_>,
    ) -> *mut c_void,
    dispose: unsafe extern "C" fn(*mut c_void),
    are_apart: unsafe extern "C" fn(*const c_void, MemoryLocation, MemoryLocation) -> bool,
    touches: unsafe extern "C" fn(*const c_void, u32, MemoryLocation) -> u8,
}

impl RawOracle {
    pub fn of<O: Oracle>() -> Self {
        Self {
            new: new::<O>,
            dispose: dispose::<O>,
            are_apart: are_apart::<O>,
            touches: touches::<O>,
        }
    }
}

extern "C" fn new<'ir, O: Oracle>(
    module: Module<'ir>,
    analyses: Analyses<'ir>,
    mut sink: Sink<'_, Fact<'ir>>,
    fail: Fail<'_>,
) -> *mut c_void {
    let oracle = O::new(Host { analyses, pass: O::NAME }, module, &mut |value, fact| {
        sink.put(Fact(value, fact))
    });
    Box::into_raw(Box::new(or_report(oracle, fail).unwrap_or_default())).cast()
}

unsafe extern "C" fn dispose<O>(raw: *mut c_void) {
    // SAFETY: the shim passes what `new` returned, once.
    drop(unsafe { Box::from_raw(raw.cast::<O>()) });
}

unsafe extern "C" fn are_apart<O: Oracle>(
    raw: *const c_void,
    a: MemoryLocation,
    b: MemoryLocation,
) -> bool {
    // SAFETY: the shim passes what `new` returned, before it disposes of it.
    unsafe { &*raw.cast::<O>() }.are_apart(a, b)
}

/// As LLVM's `ModRefInfo`.
unsafe extern "C" fn touches<O: Oracle>(
    raw: *const c_void,
    call: u32,
    location: MemoryLocation,
) -> u8 {
    // SAFETY: the shim passes what `new` returned, before it disposes of it.
    let [reads, writes] = unsafe { &*raw.cast::<O>() }.touches(call, location);
    u8::from(reads) | u8::from(writes) << 1
}
