//! Full unrolling, and drafts of functions on which to try it.

use crate::llvm::host::Analyses;
use crate::llvm::{Block, Function, Host};

unsafe extern "C" {
    safe fn SsaCreateDraft<'ir>(function: Function<'ir>) -> Function<'ir>;
    fn SsaEraseDraft(analyses: Analyses<'_>, draft: Function<'_>);
    safe fn SsaUnrollInnerLoops(analyses: Analyses<'_>, header: Block<'_>);
}

impl<'ir> Host<'ir> {
    /// Lends a copy of a function, with its blocks in the same order. `work` must keep no handle
    /// into it, and no block's address may be taken.
    pub(crate) fn with_draft<T>(
        self,
        function: Function<'ir>,
        work: impl FnOnce(Function<'ir>) -> T,
    ) -> T {
        let end = function.last_in_module();
        let draft = SsaCreateDraft(function);
        let result = work(draft);
        // SAFETY: nothing outside the draft refers to it.
        unsafe { SsaEraseDraft(self.analyses, draft) }
        end.erase_later_declarations();
        result
    }

    /// Writes out every trip of the loops inside a loop that has one back edge. Each must have a
    /// small [`max_trip_count`](Self::max_trip_count). Of the handles to
    /// blocks, only those of the other loops' headers still hold.
    pub(crate) fn unroll_inner_loops(self, header: Block<'ir>) {
        SsaUnrollInnerLoops(self.analyses, header);
        self.forget_analyses(header.function());
    }
}
