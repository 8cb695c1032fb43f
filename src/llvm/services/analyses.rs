//! Small questions to LLVM's analyses.

use crate::llvm::ffi::Text;
use crate::llvm::host::Analyses;
use crate::llvm::{Block, Function, Host, Instruction, Phi, Value};

unsafe extern "C" {
    safe fn SsaIsNeverPoisonAt(fam: Analyses<'_>, value: Value<'_>, at: Instruction<'_>) -> bool;
    safe fn SsaConstantTripCount(analyses: Analyses<'_>, header: Block<'_>) -> u32;
    safe fn SsaMaxTripCount(analyses: Analyses<'_>, header: Block<'_>) -> u32;
    safe fn SsaHasTripCount(analyses: Analyses<'_>, header: Block<'_>) -> bool;
    safe fn SsaForgetAnalyses(analyses: Analyses<'_>, function: Function<'_>);
    safe fn SsaHasEvolution(analyses: Analyses<'_>, phi: Phi<'_>) -> bool;
    safe fn SsaCost(analyses: Analyses<'_>, instruction: Instruction<'_>) -> u32;
    safe fn SsaIsPlainLibraryCall(analyses: Analyses<'_>, instruction: Instruction<'_>) -> bool;
    safe fn SsaHasVectorVariant(analyses: Analyses<'_>, instruction: Instruction<'_>) -> bool;
    safe fn SsaIsDivergent(analyses: Analyses<'_>, block: Block<'_>) -> bool;
    safe fn SsaFrequency(analyses: Analyses<'_>, block: Block<'_>) -> u64;
    safe fn SsaIsColdByProfile(analyses: Analyses<'_>, block: Block<'_>) -> bool;
    safe fn SsaRunPasses(
        analyses: Analyses<'_>,
        function: Function<'_>,
        passes: Text<'_>,
        needs_memory_ssa: bool,
        with: Text<'_>,
        without: Text<'_>,
    ) -> bool;
    fn SsaInsertAssumeNonNull<'ir>(pointer: Value<'ir>, at: Instruction<'ir>) -> Instruction<'ir>;
    fn SsaRegisterAssumption(analyses: Analyses<'_>, assume: Instruction<'_>);
}

impl<'ir> Host<'ir> {
    /// Like [`Value::is_never_poison`], but also learns from assumptions and from the branches
    /// above `at`. That takes LLVM's dominator tree, and time in proportion to the depth of `at`.
    pub(crate) fn is_never_poison_at(self, value: Value<'ir>, at: Instruction<'ir>) -> bool {
        SsaIsNeverPoisonAt(self.analyses, value, at)
    }

    /// How often a loop's header runs, if ScalarEvolution finds that to be constant.
    pub(crate) fn constant_trip_count(self, header: Block<'ir>) -> Option<u32> {
        Some(SsaConstantTripCount(self.analyses, header)).filter(|&trips| trips > 0)
    }

    /// How often it runs at most, if ScalarEvolution finds a constant for that.
    pub(crate) fn max_trip_count(self, header: Block<'ir>) -> Option<u32> {
        Some(SsaMaxTripCount(self.analyses, header)).filter(|&trips| trips > 0)
    }

    /// Whether ScalarEvolution can count the trips to each exit, as the vectoriser needs.
    pub(crate) fn has_trip_count(self, header: Block<'ir>) -> bool {
        SsaHasTripCount(self.analyses, header)
    }

    /// Drops the host's analyses of a function whose control flow has changed.
    pub(crate) fn forget_analyses(self, function: Function<'ir>) {
        SsaForgetAnalyses(self.analyses, function);
    }

    /// Whether ScalarEvolution can describe a phi.
    pub(crate) fn has_evolution(self, phi: Phi<'ir>) -> bool {
        SsaHasEvolution(self.analyses, phi)
    }

    /// The name of the C library's function that an instruction calls, unless `-fno-builtin`, strict
    /// floating point or a definition in the module says that it may behave otherwise.
    pub(crate) fn library_function(self, call: Instruction<'ir>) -> Option<Vec<u8>> {
        SsaIsPlainLibraryCall(self.analyses, call)
            .then(|| call.operand(call.operand_count() - 1).name())
    }

    /// Whether it calls a function that `-fveclib` provides for vectors.
    pub(crate) fn has_vector_variant(self, call: Instruction<'ir>) -> bool {
        SsaHasVectorVariant(self.analyses, call)
    }

    /// Whether the target's lanes may disagree on a block's branch.
    pub(crate) fn is_divergent(self, block: Block<'ir>) -> bool {
        SsaIsDivergent(self.analyses, block)
    }

    /// The target's cost of an instruction, by size and latency.
    pub(crate) fn cost(self, instruction: Instruction<'ir>) -> u32 {
        SsaCost(self.analyses, instruction)
    }

    /// How often a block runs beside the others of its function, by profile or else by guess.
    pub(crate) fn frequency(self, block: Block<'ir>) -> f64 {
        SsaFrequency(self.analyses, block).max(1) as f64
    }

    pub(crate) fn is_cold_by_profile(self, block: Block<'ir>) -> bool {
        SsaIsColdByProfile(self.analyses, block)
    }

    /// Runs passes of LLVM's on a function that has changed. No handle into it holds afterwards.
    pub(crate) fn clean_up(self, function: Function<'ir>, passes: &str) {
        self.forget_analyses(function);
        self.clean_up_loops(function, passes, false, [""; 2]);
    }

    /// Likewise, loop passes on the loops that have the first tag and lack the second. Without a tag,
    /// they are function passes. `exit-values` is LLVM's `rewriteLoopExitValues` for all counters.
    pub(crate) fn clean_up_loops(
        self,
        function: Function<'ir>,
        passes: &str,
        needs_memory_ssa: bool,
        tags: [&str; 2],
    ) {
        let [with, without] = tags.map(Into::into);
        let is_known =
            SsaRunPasses(self.analyses, function, passes.into(), needs_memory_ssa, with, without);
        assert!(is_known, "LLVM has these passes");
    }

    /// Adds an `llvm.assume` that a pointer is not null, and tells the assumption cache.
    pub(crate) fn assume_non_null(self, pointer: Value<'ir>, before: Instruction<'ir>) {
        assert!(pointer.ty().is_pointer());
        // SAFETY: a pointer can be compared with null, and what is registered is an assume.
        unsafe { SsaRegisterAssumption(self.analyses, SsaInsertAssumeNonNull(pointer, before)) }
    }
}
