//! Read-only facts about IR.

mod dominance;
mod evolution;
mod phi_translation;

pub use dominance::{Dominance, Edge};
pub(crate) use evolution::evolution_can_handle;
pub use phi_translation::{Term, Translator};
