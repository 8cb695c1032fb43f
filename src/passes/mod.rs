//! The passes. None imports another.

pub mod mem2reg;
pub mod stats;

/// What a pass changed, or the error with which the host is to stop.
pub type Outcome = Result<crate::llvm::Changed, String>;
