//! Runs a pipeline without a host.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr;

use inkwell::targets::TargetMachine;
use llvm_sys::target_machine::LLVMTargetMachineRef;

use super::session::{Callbacks, Session};
use crate::llvm::ffi::{Sink, Text};

unsafe extern "C" {
    fn SsaRunPipeline(
        module: *mut llvm_sys::LLVMModule,
        callbacks: *const c_void,
        session: *const c_void,
        request: &RawRequest<'_>,
    );
}

/// What a pass has said about its work, as `-pass-remarks` and its like would show it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remark {
    /// Whether it tells of something done, not done, or found.
    pub kind: RemarkKind,
    /// The pass that made it.
    pub pass: String,
    /// Tells the kinds of remark of one pass apart, as `Promoted` does.
    pub name: String,
    /// The name of the function.
    pub function: String,
    /// The text for people.
    pub message: String,
    /// The file, line and column, if there is debug info.
    pub location: Option<(String, u32, u32)>,
}

/// The three kinds of [`Remark`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum RemarkKind {
    /// Something was done.
    Passed,
    /// Something was not done.
    Missed,
    /// Something was found out.
    Analysis,
}

#[repr(C)]
struct RawRemark<'a> {
    kind: RemarkKind,
    texts: [Text<'a>; 5],
    line: u32,
    column: u32,
}

#[repr(C)]
struct RawRequest<'a> {
    passes: Text<'a>,
    alias_analyses: Text<'a>,
    target: LLVMTargetMachineRef,
    has_failed: *const bool,
    remarks: Option<&'a Sink<'a, &'a RawRemark<'a>>>,
    fail: Sink<'a, Text<'a>>,
}

pub struct Request<'a> {
    pub passes: &'a str,
    pub alias_analyses: &'a str,
    pub target: Option<&'a TargetMachine>,
    /// Once this is set, no pass runs that may be skipped.
    pub has_failed: &'a Cell<bool>,
    pub wants_remarks: bool,
}

/// Fails if the module is not valid, or if a text does not parse.
pub fn run<S: Session>(
    session: &S,
    module: &inkwell::module::Module<'_>,
    request: Request<'_>,
) -> Result<Vec<Remark>, String> {
    let (mut remarks, mut error) = (Vec::new(), None);
    let mut fail = |message: Text<'_>| error = Some(message.to_lossy_string());
    let mut keep = |&RawRemark { kind, texts, line, column }: &RawRemark<'_>| {
        let [pass, name, function, message, file] = texts.map(Text::to_lossy_string);
        let location = (!file.is_empty()).then_some((file, line, column));
        remarks.push(Remark { kind, pass, name, function, message, location });
    };
    let sink = Sink::new(&mut keep);
    let request = RawRequest {
        passes: request.passes.into(),
        alias_analyses: request.alias_analyses.into(),
        target: request.target.map_or(ptr::null_mut(), TargetMachine::as_mut_ptr),
        has_failed: request.has_failed.as_ptr(),
        remarks: request.wants_remarks.then_some(&sink),
        fail: Sink::new(&mut fail),
    };
    let (callbacks, session) =
        (ptr::from_ref(const { &Callbacks::<S>::NEW }), ptr::from_ref(session));
    // SAFETY: the callbacks are those of the session, and the shim keeps nothing.
    unsafe { SsaRunPipeline(module.as_mut_ptr(), callbacks.cast(), session.cast(), &request) };
    error.map_or(Ok(remarks), Err)
}
