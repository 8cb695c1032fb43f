//! The passes that use the ranges of integers.

mod assert;
mod counters;
mod fold;
mod print;

use super::declare::Passes;

pub const PASSES: Passes = &[&print::PASS, &fold::PASS, &assert::PASS];
