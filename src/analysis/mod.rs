//! Read-only facts about IR.

mod dominance;
mod phi_translation;

pub use dominance::{Dominance, Edge};
pub use phi_translation::{Term, Translator};
