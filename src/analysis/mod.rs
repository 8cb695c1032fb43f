//! Read-only facts about IR.

mod conditions;
mod copies;
mod dominance;
pub mod dsg;
mod facts;
pub(crate) mod lifetimes;
pub(crate) mod loops;
pub(crate) mod maths;
mod phi_translation;
pub(crate) mod prover;
pub mod ranges;
mod sigmas;
pub(crate) mod source;
mod structure;
pub(crate) mod symbolic;

pub(crate) use conditions::{
    Check, Compare, Condition, checked_operation, implied_operands, two_ways,
};
pub(crate) use copies::{Copies, carried_values};
pub use dominance::{Dominance, Edge};
pub(crate) use facts::edge_facts;
pub use facts::{Fact, Test};
pub use phi_translation::{Term, Translator};
pub(crate) use sigmas::dies_in_its_block;
pub use sigmas::{Sigma, sigmas};
pub use structure::Structure;
pub(crate) use structure::{Demands, can_test, only_tests, with_resumes_joined};

pub use crate::graph::{Construct, Node, RegionId, RegionTree, Visit};
