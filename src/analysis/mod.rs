//! Read-only facts about IR.

mod copies;
mod dominance;
pub mod dsg;
mod evolution;
mod facts;
mod phi_translation;
pub mod ranges;
mod sigmas;
mod structure;

pub use copies::Copies;
pub(crate) use copies::carried_values;
pub use dominance::{Dominance, Edge};
pub(crate) use evolution::evolution_can_handle;
pub use facts::{Fact, Lesson, Test, lessons};
pub use phi_translation::{Term, Translator};
pub(crate) use sigmas::dies_in_its_block;
pub use sigmas::{Sigma, sigmas};
pub use structure::{Demands, Structure, only_tests};
