//! The passes that use the ranges of integers.
//!
//! [`fold`] removes the compares that they decide, once [`counters`] has made more loops plain.
//! [`assert`] tests the ranges at run time, and [`print`] shows them.

mod assert;
mod counters;
mod fold;
mod print;

use super::declare::Passes;

pub const PASSES: Passes = &[&print::PASS, &fold::PASS, &assert::PASS];
