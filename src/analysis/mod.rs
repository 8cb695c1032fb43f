//! Read-only facts about IR.

mod dominance;

pub use dominance::{Dominance, Edge};
