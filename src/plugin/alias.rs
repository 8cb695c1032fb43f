//! `ssa-aa`, behind the panic guard.

use std::ffi::CStr;

use super::guard;
use crate::analysis::dsg::TrackedAliases;
use crate::llvm::{Host, Instruction, MemoryLocation, Module, Oracle};
use crate::passes::dsg;

pub struct Guarded<T>(T);

impl<T> Guarded<T> {
    fn ask<Answer>(&self, query: impl FnOnce(&T) -> Answer) -> Result<Answer, String> {
        guard::run(|| "ssa-aa".to_owned(), || Ok(query(&self.0)))
    }
}

impl Oracle for Guarded<TrackedAliases> {
    const NAME: &'static CStr = c"ssa-dsg";

    fn new<'ir>(host: Host<'ir>, module: Module<'ir>) -> Result<Self, String> {
        guard::run(|| "ssa-dsg".to_owned(), || Ok(Self(dsg::aliases(host, module))))
    }

    fn is_void(&self) -> Result<bool, String> {
        self.ask(TrackedAliases::is_void)
    }

    fn are_apart(&self, a: MemoryLocation<'_>, b: MemoryLocation<'_>) -> Result<bool, String> {
        self.ask(|it| it.are_apart(a, b))
    }

    fn touches(&self, call: Instruction<'_>, at: MemoryLocation<'_>) -> Result<[bool; 2], String> {
        self.ask(|it| it.touches(call, at.pointer))
    }
}

#[cfg(test)]
mod tests {
    use super::Guarded;

    #[test]
    fn a_panic_in_a_query_becomes_an_error() {
        let outcome = Guarded(vec![true]).ask(|answers| answers[1]);
        let expected = "ssa-aa: internal error, please report it: index out of bounds";
        assert!(outcome.unwrap_err().starts_with(expected));
    }
}
