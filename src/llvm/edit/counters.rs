//! Counters that a program keeps in a mapped file.
//!
//! All its threads and processes add to the same words, so a `fork` or a crash loses nothing, and
//! nothing has to run at exit. It needs no library, and so works in an allocator or an ifunc resolver.

use std::path::Path;

use llvm_sys::LLVMValue;

use crate::llvm::ffi::Text;
use crate::llvm::{Function, Instruction, Module, Value, handle};

unsafe extern "C" {
    safe fn SsaCanCount(module: Module<'_>) -> bool;
    safe fn SsaStructuralHash(function: Function<'_>) -> u64;
    safe fn SsaAddCounters<'ir>(module: Module<'ir>) -> Counters<'ir>;
    safe fn SsaBuildMapping(
        before: Instruction<'_>,
        counters: Counters<'_>,
        count: u32,
        folder: Text<'_>,
        file: Text<'_>,
        warning: Text<'_>,
    );
    fn SsaBuildCount(before: Instruction<'_>, counters: Counters<'_>, index: u32, by: Value<'_>);
}

handle! {
    /// The global that points to some counters of 64 bits.
    pub(crate) struct Counters(LLVMValue)
}

impl<'ir> Counters<'ir> {
    pub fn new(module: Module<'ir>) -> Self {
        SsaAddCounters(module)
    }

    /// Splits a block, to map so many the first time that it runs. That must precede each
    /// [`add`](Self::add). The program makes the file and its folder.
    pub fn map_before(self, place: Instruction<'ir>, count: u32, file: &Path) {
        let [folder, file] = [file.parent().unwrap_or(file), file].map(Path::to_string_lossy);
        let warning = format!("libssa: warning: cannot write counts in {folder}\n");
        SsaBuildMapping(
            place,
            self,
            count,
            (&*folder).into(),
            (&*file).into(),
            warning.as_str().into(),
        );
    }

    pub fn add(self, index: u32, amount: Value<'ir>, before: Instruction<'ir>) {
        assert!(amount.ty().integer_width() == Some(64));
        // SAFETY: the amount has the type of a counter.
        unsafe { SsaBuildCount(before, self, index, amount) }
    }
}

impl Module<'_> {
    /// Whether its target has the system calls that [`Counters`] make.
    pub(crate) fn can_count(self) -> bool {
        SsaCanCount(self)
    }
}

impl Function<'_> {
    /// It ignores names and debug info, and is the same in each process.
    pub(crate) fn structural_hash(self) -> u64 {
        SsaStructuralHash(self)
    }
}
