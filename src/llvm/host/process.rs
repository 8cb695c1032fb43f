//! The process that has loaded the plugin: its files, its options, its output and its end.

use std::ffi::{CStr, CString, OsStr, OsString, c_char, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::plugin::PluginInfo;
use crate::llvm::ffi::{Sink, Text};

pub type EntryPoint = extern "C" fn() -> PluginInfo;

unsafe extern "C" {
    safe fn SsaFileAt(address: *const c_void) -> *const c_char;
    safe fn SsaOptionName(name: Text<'_>) -> *const c_void;
    safe fn SsaAddOption(name: Text<'static>, help: Text<'static>);
    safe fn SsaOptionValue(name: Text<'_>, sink: Sink<'_, Text<'_>>);
    safe fn SsaExit() -> !;
    safe fn SsaReportFatalError(message: Text<'_>) -> !;
    fn SsaIsFirstMention(path: Text<'_>) -> bool;
    fn SsaWriteOutput(text: Text<'_>);
    fn SsaEntryPointOf(file: *const c_char) -> Option<EntryPoint>;
    fn SsaExpandArgument(argument: *const c_char, sink: Sink<'_, Text<'_>>);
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

/// The entry point of a plugin that the host has loaded.
pub fn entry_point_of(file: &Path) -> Option<EntryPoint> {
    // SAFETY: the string outlives the call, and LLVM fixes the type of the symbol.
    unsafe { SsaEntryPointOf(c_string(file).as_ptr()) }
}

/// The file that has registered an option with LLVM.
pub fn owner_of_option(name: &str) -> Option<PathBuf> {
    file_at(SsaOptionName(name.into()))
}

/// Adds an option that takes text. No other thread may be using the options.
pub fn add_option(name: &'static str, help: &'static str) {
    SsaAddOption(name.into(), help.into());
}

/// The value of an option that was added, if it was given.
pub fn option_value(name: &str) -> Option<String> {
    let mut value = None;
    SsaOptionValue(
        name.into(),
        Sink::new(&mut |text: Text<'_>| value = Some(text.to_lossy_string())),
    );
    value
}

/// Appends an argument or, as LLVM's tools read it, the response file that it names.
pub fn expand_argument(argument: &OsStr, words: &mut Vec<OsString>) {
    let mut keep = |word: Text<'_>| words.push(OsStr::from_bytes(word.bytes()).into());
    // SAFETY: the string outlives the call.
    unsafe { SsaExpandArgument(c_string(argument).as_ptr(), Sink::new(&mut keep)) }
}

/// The right to write, which one thread has at a time, so that what it writes stays whole.
pub struct Turn(#[expect(dead_code, reason = "it is only held")] MutexGuard<'static, ()>);

impl Turn {
    pub fn wait() -> Self {
        static WRITING: Mutex<()> = Mutex::new(());
        Self(WRITING.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Whether no earlier call in this process had this path.
    pub fn is_first_mention(&self, path: &Path) -> bool {
        // SAFETY: no other thread has the turn.
        unsafe { SsaIsFirstMention(path.as_os_str().as_bytes().into()) }
    }

    /// Writes to standard output, in order with what LLVM writes there.
    pub fn write_output(&self, text: &str) {
        // SAFETY: no other thread has the turn.
        unsafe { SsaWriteOutput(text.into()) }
    }
}

/// Ends the host with status 1, for a mistake of its user. Every thread of a link may meet the
/// same one, and only the first reports it.
pub fn fail(message: &str) -> ! {
    let _turn = Turn::wait();
    eprintln!("libssa: error: {message}");
    // `process::exit` would run destructors under the other threads.
    SsaExit()
}

/// Ends the host as a failing pass of LLVM's does. clang presents that as a crash.
pub fn report_fatal_error(message: &str) -> ! {
    SsaReportFatalError(message.into())
}
