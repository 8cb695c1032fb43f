//! Read-only facts about IR.

mod conditions;
mod copies;
mod dominance;
pub mod dsg;
mod facts;
mod interval;
pub(crate) mod loops;
pub(crate) mod maths;
mod phi_translation;
mod polynomial;
pub mod ranges;
mod sigmas;
pub(crate) mod speculation;
mod structure;

pub(crate) use conditions::{Check, Condition, checked_operation, implied_operands, two_ways};
pub(crate) use copies::{Copies, carried_values};
pub use dominance::{Dominance, Edge};
pub(crate) use facts::edge_facts;
pub use facts::{Fact, Test};
pub(crate) use interval::Interval;
pub use phi_translation::{Term, Translator};
pub(crate) use polynomial::{Polynomial, Symbol};
pub(crate) use sigmas::dies_in_its_block;
pub use sigmas::{Sigma, sigmas};
pub use structure::Structure;
pub(crate) use structure::{Demands, can_test, only_tests, with_resumes_joined};

pub use crate::graph::{Construct, Node, RegionId, RegionTree, Visit};
