//! What the host lends to a running pass.

use std::ffi::{CStr, c_char, c_void};

use super::ffi::Text;
use super::round::Round;
use super::{Block, Function, Instruction, Location, Phi, Value, handle};

unsafe extern "C" {
    safe fn SsaIsNeverPoisonAt(fam: Analyses<'_>, value: Value<'_>, at: Instruction<'_>) -> bool;
    safe fn SsaConstantTripCount(analyses: Analyses<'_>, header: Block<'_>) -> u32;
    safe fn SsaHasEvolution(analyses: Analyses<'_>, phi: Phi<'_>) -> bool;
    safe fn SsaCost(analyses: Analyses<'_>, instruction: Instruction<'_>) -> u32;
    safe fn SsaIsDivergent(analyses: Analyses<'_>, block: Block<'_>) -> bool;
    safe fn SsaPrint(text: Text<'_>);
    fn SsaInsertAssumeNonNull<'ir>(pointer: Value<'ir>, at: Instruction<'ir>) -> Instruction<'ir>;
    fn SsaRegisterAssumption(analyses: Analyses<'_>, assume: Instruction<'_>);
    fn SsaRemarksEnabled(function: Function<'_>, pass: *const c_char) -> bool;
    fn SsaEmitRemark(
        analyses: Analyses<'_>,
        pass: *const c_char,
        missed: bool,
        name: Text<'_>,
        location: Option<Location<'_>>,
        block: Block<'_>,
        message: Text<'_>,
    );
}

handle! {
    /// The host's `FunctionAnalysisManager`.
    pub(super) struct Analyses(c_void)
}

/// How much a pass has changed, which decides the analyses that it preserves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u32)]
pub enum Changed {
    /// The IR is as it was.
    Nothing,
    /// Blocks and edges are as they were.
    Instructions,
    /// Anything may differ.
    ControlFlow,
}

/// The pass manager, as one pass sees it.
#[derive(Clone, Copy)]
pub struct Host<'ir> {
    pub(super) analyses: Analyses<'ir>,
    pub(super) pass: &'static CStr,
    pub(super) round: &'ir Round,
}

/// An optimization remark.
pub(crate) struct Remark<'ir> {
    missed: bool,
    name: &'static str,
    block: Block<'ir>,
    location: Option<Location<'ir>>,
    message: String,
}

impl Changed {
    /// `Instructions` if `changed`, or else `Nothing`.
    pub fn instructions_if(changed: bool) -> Self {
        if changed { Self::Instructions } else { Self::Nothing }
    }
}

impl<'ir> Remark<'ir> {
    /// Says what was done to an instruction. `name` identifies the kind of remark for tools.
    pub fn passed(name: &'static str, at: Instruction<'ir>, message: String) -> Self {
        Self { missed: false, name, block: at.block(), location: at.location(), message }
    }

    /// Says why something was not done.
    pub fn missed(name: &'static str, at: Instruction<'ir>, message: String) -> Self {
        Self { missed: true, ..Self::passed(name, at, message) }
    }

    /// Gives a location for the case that the instruction has none.
    pub fn or_at(self, location: Option<Location<'ir>>) -> Self {
        Self { location: self.location.or(location), ..self }
    }
}

impl<'ir> Host<'ir> {
    /// Whether anyone listens to this pass's remarks. Wording them is wasted work otherwise.
    pub(crate) fn wants_remarks(self, function: Function<'ir>) -> bool {
        // SAFETY: the name ends in a zero.
        unsafe { SsaRemarksEnabled(function, self.pass.as_ptr()) }
    }

    pub(crate) fn remark(self, remark: Remark<'ir>) {
        let Remark { missed, name, block, location, message } = remark;
        let (pass, name, message) = (self.pass.as_ptr(), name.into(), message.as_str().into());
        // SAFETY: the pass's name ends in a zero, and is static as LLVM requires.
        unsafe { SsaEmitRemark(self.analyses, pass, missed, name, location, block, message) }
    }

    /// Like [`Value::is_never_poison`], but also learns from assumptions and from the branches
    /// above `at`. That takes LLVM's dominator tree, and time in proportion to the depth of `at`.
    pub(crate) fn is_never_poison_at(self, value: Value<'ir>, at: Instruction<'ir>) -> bool {
        SsaIsNeverPoisonAt(self.analyses, value, at)
    }

    /// How often a loop's header runs, if ScalarEvolution finds that to be constant.
    pub(crate) fn constant_trip_count(self, header: Block<'ir>) -> Option<u32> {
        Some(SsaConstantTripCount(self.analyses, header)).filter(|&trips| trips > 0)
    }

    /// Whether ScalarEvolution can describe a phi.
    pub(crate) fn has_evolution(self, phi: Phi<'ir>) -> bool {
        SsaHasEvolution(self.analyses, phi)
    }

    /// Whether the target's lanes may disagree on a block's branch.
    pub(crate) fn is_divergent(self, block: Block<'ir>) -> bool {
        SsaIsDivergent(self.analyses, block)
    }

    /// The target's cost of an instruction, by size and latency.
    pub(crate) fn cost(self, instruction: Instruction<'ir>) -> u32 {
        SsaCost(self.analyses, instruction)
    }

    /// Adds an `llvm.assume` that a pointer is not null, and tells the assumption cache.
    pub(crate) fn assume_non_null(self, pointer: Value<'ir>, before: Instruction<'ir>) {
        assert!(pointer.ty().is_pointer());
        // SAFETY: a pointer can be compared with null, and what is registered is an assume.
        unsafe { SsaRegisterAssumption(self.analyses, SsaInsertAssumeNonNull(pointer, before)) }
    }
}

/// Writes a printer's output where LLVM's printers write theirs, to standard error.
pub(crate) fn print(text: &str) {
    SsaPrint(text.into());
}
