//! Describes the plugin to a host that loads it.

use std::ffi::{CStr, c_char, c_void};
use std::mem::MaybeUninit;

use super::session::{Callbacks, Session};
use crate::llvm::ffi::{self, Sink, Text};

unsafe extern "C" {
    safe fn SsaBuiltVersion() -> Text<'static>;
    safe fn SsaHostVersion(sink: Sink<'_, Text<'_>>);
    fn SsaPluginInfo(
        version: *const c_char,
        register: unsafe extern "C" fn(*mut c_void),
        info: *mut PluginInfo,
    );
    fn SsaRegister(
        builder: *mut c_void,
        callbacks: *const c_void,
        session: *mut c_void,
        dispose: unsafe extern "C" fn(*mut c_void),
    );
}

/// LLVM's `PassPluginLibraryInfo`.
#[repr(C)]
pub struct PluginInfo([MaybeUninit<usize>; INFO_WORDS]);

const INFO_WORDS: usize = if cfg!(llvm = "22") { 5 } else { 4 };

/// The version of LLVM that the shim was compiled against.
pub fn built_version() -> String {
    SsaBuiltVersion().to_lossy_string()
}

/// The version of LLVM in this process, or nothing if it does not tell. Safe in any host.
pub fn host_version() -> String {
    ffi::string(|sink| SsaHostVersion(sink))
}

/// For a host of the right version. Each of its `PassBuilder`s gets a default session.
pub fn info<S: Session + Default>(version: &'static CStr) -> PluginInfo {
    let mut info = PluginInfo([MaybeUninit::uninit(); INFO_WORDS]);
    // SAFETY: the shim asserts the size of `info`, and the version is static.
    unsafe { SsaPluginInfo(version.as_ptr(), register::<S>, &mut info) };
    info
}

unsafe extern "C" fn register<S: Session + Default>(builder: *mut c_void) {
    let callbacks: *const Callbacks<S> = const { &Callbacks::NEW };
    let session = Box::into_raw(Box::<S>::default());
    // SAFETY: the host passes a `PassBuilder`. The callbacks are static, and those of this session.
    unsafe { SsaRegister(builder, callbacks.cast(), session.cast(), dispose::<S>) }
}

unsafe extern "C" fn dispose<S>(session: *mut c_void) {
    // SAFETY: the shim passes the session that it was given, once.
    drop(unsafe { Box::from_raw(session.cast::<S>()) });
}
