//! The process and the pass manager that run the passes.

pub mod alias;
pub mod limit;
pub mod pipeline;
pub mod plugin;
pub mod process;
pub mod records;
pub mod remark;
mod round;
pub mod session;
pub mod watch;

use std::any::Any;
use std::cell::Cell;
use std::ffi::{CStr, c_void};

use limit::Limit;
use records::Records;
use round::Round;

use crate::llvm::{Function, Module, handle};

handle! {
    /// The host's `FunctionAnalysisManager`.
    pub(in crate::llvm) struct Analyses(c_void)
}

handle! {
    /// The host's `ModuleAnalysisManager`.
    struct ModuleAnalyses(c_void)
}

/// How much a pass has changed, which decides the analyses that it preserves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u32)]
pub enum Changed {
    Nothing,
    /// Blocks and edges are as they were.
    Instructions,
    /// Anything may differ.
    ControlFlow,
}

impl Changed {
    pub fn instructions_if(changed: bool) -> Self {
        if changed { Self::Instructions } else { Self::Nothing }
    }
}

/// What a pass is run on.
#[derive(Clone, Copy)]
pub enum Unit<'ir> {
    Function(Function<'ir>),
    Module(Module<'ir>),
}

/// The pass manager, as one pass sees it.
#[derive(Clone, Copy)]
pub struct Host<'ir> {
    pub(in crate::llvm) analyses: Analyses<'ir>,
    /// Only for a pass that takes the module whole.
    module_analyses: Option<ModuleAnalyses<'ir>>,
    pass: &'static CStr,
    memory: &'ir PassMemory,
    pub(crate) limit: Option<&'ir Limit>,
    /// Where remarks go besides the host.
    pub(crate) records: Option<&'ir Records>,
    /// Whether remarks are printed if the host does not listen.
    pub(crate) prints_remarks: bool,
}

/// What one element of a pipeline keeps from one function to the next.
#[derive(Default)]
struct PassMemory {
    round: Round,
    workspace: Cell<Option<Box<dyn Any>>>,
}

impl<'ir> Host<'ir> {
    fn new(analyses: Analyses<'ir>, pass: &'static CStr, memory: &'ir PassMemory) -> Self {
        let (module_analyses, limit, records, prints_remarks) = Default::default();
        Self { analyses, module_analyses, pass, memory, limit, records, prints_remarks }
    }

    pub fn pass_name(self) -> &'static str {
        self.pass.to_str().expect("the name of a pass is ASCII")
    }

    /// Lends a value that lasts from one function to the next, so that its memory can be reused.
    pub fn with_workspace<W: Any + Default, T>(self, work: impl FnOnce(&mut W) -> T) -> T {
        let kept = self.memory.workspace.take().and_then(|any| any.downcast().ok());
        let mut workspace: Box<W> = kept.unwrap_or_default();
        let result = work(&mut workspace);
        self.memory.workspace.set(Some(workspace));
        result
    }
}
