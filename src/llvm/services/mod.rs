//! The general analyses that LLVM lends to a pass.

pub mod aliases;
mod analyses;
pub mod library;
pub mod regions;
pub mod target;
mod unrolling;
