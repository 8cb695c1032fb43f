//! Pipelines for programs that hold a module of their own.

use std::fmt;

use inkwell::module::Module;
use inkwell::targets::TargetMachine;

use super::Plugin;
use crate::llvm::{self, registry};

/// Why a pipeline did not run, or did not finish. It names the pass and the function, if there is one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// Passes to run in this process, ours and LLVM's, written as for `opt -passes`.
///
/// ```ignore
/// ssa::Pipeline::new("ssa-mem2reg,instcombine").run(&module)?;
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

    /// Runs it. Handles to the module's instructions and blocks may dangle afterwards.
    ///
    /// # Errors
    /// If the module is not valid or the text is no pipeline, nothing changes. If a pass fails, what
    /// ran before it stays done, and after it run only those of LLVM's that are never skipped,
    /// such as `always-inline`.
    pub fn run(self, module: &Module<'_>) -> Result<(), Error> {
        registry::run_pipeline::<Plugin>(
            llvm::Module::new(module),
            self.target,
            self.passes,
            self.alias_analyses,
        )
        .map_err(Error)
    }
}
