//! Optimization remarks.

use std::ffi::c_char;

use super::Analyses;
use crate::llvm::ffi::Text;
use crate::llvm::{Block, Function, Host, Instruction, Location};

unsafe extern "C" {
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

/// An optimization remark.
pub(crate) struct Remark<'ir> {
    missed: bool,
    name: &'static str,
    block: Block<'ir>,
    location: Option<Location<'ir>>,
    message: String,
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
}
