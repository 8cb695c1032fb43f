//! Answers LLVM's alias queries, behind the panic guard.

use std::ffi::CStr;

use super::session::{Demand, Session};
use crate::analysis::dsg::TrackedAliases;
use crate::llvm::host::alias::Aliases;
use crate::llvm::{Host, Instruction, MemoryLocation, Module};
use crate::passes::declare::Declared;
use crate::passes::dsg::{self, ALIAS_ANALYSIS};

impl Session {
    /// After an error there is no answer.
    fn ask<T>(&self, query: impl FnOnce() -> T) -> Option<T> {
        self.attempt(|| ALIAS_ANALYSIS.about().name().to_owned(), || Ok(query()))
    }
}

impl Aliases for Session {
    type Oracle = TrackedAliases;

    const ORACLE: &'static CStr = c"ssa-dsg";

    fn parse_alias_analysis(&self, name: &str) -> bool {
        let is_ours = name == ALIAS_ANALYSIS.about().name();
        self.demand.is_queried.set(is_ours || self.demand.is_queried.get());
        is_ours
    }

    fn wants_oracle(&self) -> bool {
        let Demand { is_queried, is_required, is_explained } = &self.demand;
        if is_queried.get() && !is_required.get() && !is_explained.replace(true) {
            eprintln!(
                "libssa: warning: ssa-aa knows nothing, since the pipeline has no require<ssa-dsg>."
            );
        }
        is_queried.get()
    }

    fn new_oracle<'ir>(&self, host: Host<'ir>, module: Module<'ir>) -> Option<TrackedAliases> {
        self.ask(|| dsg::aliases(host, module))
    }

    fn is_void(&self, oracle: &TrackedAliases) -> bool {
        self.ask(|| oracle.is_void()).unwrap_or(false)
    }

    fn are_apart(
        &self,
        oracle: &TrackedAliases,
        a: MemoryLocation<'_>,
        b: MemoryLocation<'_>,
    ) -> bool {
        self.ask(|| oracle.are_apart(a, b)).unwrap_or(false)
    }

    fn touches(
        &self,
        oracle: &TrackedAliases,
        call: Instruction<'_>,
        at: MemoryLocation<'_>,
    ) -> [bool; 2] {
        self.ask(|| oracle.touches(call, at.pointer)).unwrap_or([true; 2])
    }
}

#[cfg(test)]
mod tests {
    use super::super::session::{Caller, Session};

    #[test]
    fn a_panic_in_a_query_becomes_the_pipelines_error() {
        let session = Session::new(Some(Caller::default()));
        assert_eq!(session.ask(|| -> bool { panic!("no such fact") }), None);
        let error = session.caller.as_ref().unwrap().error.take().unwrap();
        assert_eq!(error, "ssa-aa: internal error, please report it: no such fact");
    }
}
