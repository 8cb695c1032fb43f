//! Read-only facts about IR.

mod checks;
pub(crate) mod claims;
mod copies;
mod dominance;
pub mod dsg;
mod evolution;
mod facts;
mod interval;
mod phi_translation;
mod polynomial;
mod pragmas;
pub mod ranges;
mod sigmas;
pub(crate) mod speculation;
mod structure;

pub(crate) use checks::{Check, two_ways};
pub(crate) use copies::{Copies, carried_values};
pub use dominance::{Dominance, Edge};
pub(crate) use evolution::evolution_can_handle;
pub(crate) use facts::lessons;
pub use facts::{Fact, Test};
pub(crate) use interval::Interval;
pub use phi_translation::{Term, Translator};
pub(crate) use polynomial::{Polynomial, Symbol};
pub(crate) use pragmas::Pragmas;
pub(crate) use sigmas::dies_in_its_block;
pub use sigmas::{Sigma, sigmas};
pub use structure::Structure;
pub(crate) use structure::{Demands, can_test, only_tests, with_resumes_joined};

pub use crate::graph::{Construct, Node, RegionId, RegionTree, Visit};
