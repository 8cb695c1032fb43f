//! Pipelines for programs that hold a module of their own.

use std::cell::RefCell;
use std::fmt;

use inkwell::module::Module;
use inkwell::targets::TargetMachine;

use super::session::{Caller, Session};
use crate::llvm::host::pipeline::{self, Remark, Request};

/// Why a pipeline did not run, or did not finish. It names the pass and the function, if there is one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// What the passes of a pipeline have said.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Captured {
    /// The text of our printers, but for those that were given `output=PATH`.
    pub printed: String,
    /// The remarks of all passes, in order.
    pub remarks: Vec<Remark>,
}

/// Passes to run in this process, ours and LLVM's, written as for `opt -passes`.
///
/// ```no_run
/// # fn example(module: inkwell::module::Module<'_>) -> Result<(), ssa::Error> {
/// ssa::Pipeline::new("ssa-mem2reg,instcombine").run(&module)?;
/// # Ok(()) }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Pipeline<'a> {
    passes: &'a str,
    alias_analyses: &'a str,
    target: Option<&'a TargetMachine>,
}

impl<'a> Pipeline<'a> {
    /// Just these passes. Unlike in a host, nothing is added to a `default<O2>`.
    pub fn new(passes: &'a str) -> Self {
        Self { passes, alias_analyses: "default", target: None }
    }

    /// Lets passes ask a target for its costs.
    pub fn target(self, target: &'a TargetMachine) -> Self {
        Self { target: Some(target), ..self }
    }

    /// As `opt -aa-pipeline`, such as `basic-aa,ssa-aa`.
    pub fn alias_analyses(self, alias_analyses: &'a str) -> Self {
        Self { alias_analyses, ..self }
    }

    /// Runs it. Like `run_passes` of inkwell, it may erase what inkwell's own handles point to.
    ///
    /// # Errors
    /// If the module is not valid or the text is no pipeline, nothing changes. If a pass fails, what
    /// ran before it stays done, and after it run only those of LLVM's that are never skipped,
    /// such as `always-inline`.
    pub fn run(self, module: &Module<'_>) -> Result<(), Error> {
        self.run_for(Caller::default(), module).map(drop)
    }

    /// Runs it, and hands back what would have gone to standard error, and the remarks.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn capture(self, module: &Module<'_>) -> Result<Captured, Error> {
        self.run_for(Caller { printed: Some(RefCell::default()), ..Caller::default() }, module)
    }

    fn run_for(self, caller: Caller, module: &Module<'_>) -> Result<Captured, Error> {
        let Self { passes, alias_analyses, target } = self;
        let session = Session::new(Some(caller));
        let Caller { has_failed, error, printed } =
            session.caller.as_ref().expect("it was given one");
        let request = Request {
            passes,
            alias_analyses,
            target,
            has_failed,
            wants_remarks: printed.is_some(),
        };
        let outcome = pipeline::run(&session, module, request);
        // LLVM only knows that a pass with a bad parameter did not parse.
        let remarks = error.take().map_or(outcome, Err).map_err(Error)?;
        Ok(Captured { printed: printed.as_ref().map(RefCell::take).unwrap_or_default(), remarks })
    }
}
