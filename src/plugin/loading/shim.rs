//! The calls into the shim that loading needs.

use std::ffi::{CStr, CString, OsStr, OsString, c_char, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::llvm::registry::PluginInfo;

pub type EntryPoint = extern "C" fn() -> PluginInfo;

/// A moment at which the shim lets the plugin stop the host; `Occasion` in Hooks.cpp.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum Occasion {
    /// The host is about to build a pipeline of any kind.
    Registering,
    /// It builds a default pipeline, and not that of a full LTO link.
    PerModulePipeline,
    /// The plugin has passes to add at one of its points.
    AddingPasses,
}

type Accept = unsafe extern "C" fn(&mut Vec<OsString>, *const c_char);

#[allow(improper_ctypes, reason = "the shim only hands the vector back")]
unsafe extern "C" {
    safe fn SsaSetReview(review: extern "C" fn(Occasion));
    safe fn SsaFileAt(address: *const c_void) -> *const c_char;
    fn SsaOptionName(name: *const c_char) -> *const c_void;
    fn SsaEntryPointOf(file: *const c_char) -> Option<EntryPoint>;
    fn SsaExpandArgument(argument: *const c_char, words: &mut Vec<OsString>, accept: Accept);
    fn SsaFail(message: *const c_char) -> !;
}

/// Paths and arguments came as C strings, so none has a NUL.
fn c_string(text: impl AsRef<OsStr>) -> CString {
    CString::new(text.as_ref().as_bytes()).unwrap_or_default()
}

fn file_at(address: *const c_void) -> Option<PathBuf> {
    let name = SsaFileAt(address);
    // SAFETY: the loader keeps the name for as long as the file is loaded, and no host unloads one.
    let name = (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) })?;
    Some(OsStr::from_bytes(name.to_bytes()).into())
}

/// The file of this copy of the plugin, as the host named it.
pub fn own_file() -> PathBuf {
    file_at(own_file as *const c_void).unwrap_or_default()
}

/// The file that has registered an option with LLVM.
pub fn owner_of_option(name: &str) -> Option<PathBuf> {
    // SAFETY: the string outlives the call.
    file_at(unsafe { SsaOptionName(c_string(name).as_ptr()) })
}

/// The entry point of a plugin that the host has loaded.
pub fn entry_point_of(file: &Path) -> Option<EntryPoint> {
    // SAFETY: the string outlives the call, and LLVM fixes the type of the symbol.
    unsafe { SsaEntryPointOf(c_string(file).as_ptr()) }
}

/// Appends an argument or, as LLVM's tools read it, the response file that it names.
pub fn expand_argument(argument: &OsStr, words: &mut Vec<OsString>) {
    unsafe extern "C" fn accept(words: &mut Vec<OsString>, word: *const c_char) {
        // SAFETY: the shim passes a C string that lives until this returns.
        words.push(OsStr::from_bytes(unsafe { CStr::from_ptr(word) }.to_bytes()).into());
    }
    // SAFETY: the string outlives the call, and the shim keeps nothing.
    unsafe { SsaExpandArgument(c_string(argument).as_ptr(), words, accept) }
}

/// Has the shim call `review` on each occasion.
pub fn set_review(review: extern "C" fn(Occasion)) {
    SsaSetReview(review);
}

/// Ends the host with status 1. `process::exit` would run destructors under its other threads.
pub fn fail(message: &str) -> ! {
    // SAFETY: the string outlives the call, and a new session keeps no errors, so it does exit.
    unsafe { SsaFail(c_string(message).as_ptr()) }
}
