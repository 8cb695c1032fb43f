//! The general analyses that LLVM lends to a pass.

pub mod aliases;
mod analyses;
pub mod evolution;
pub mod library;
mod regions;
pub mod target;
mod unrolling;
