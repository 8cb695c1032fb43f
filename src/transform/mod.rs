//! Edits that passes share. None that is public erases anything.

pub(crate) mod barriers;
pub(crate) mod checker;
pub(crate) mod dead_code;
pub(crate) mod dead_phis;
mod edge_splitting;
pub(crate) mod guard;
mod materialize;
pub(crate) mod planned_phis;
pub(crate) mod promotion;
pub(crate) mod redundant_phis;
pub(crate) mod region_copy;
mod repair;
pub(crate) mod reroute;
pub(crate) mod rounds;
pub(crate) mod sigmas;

pub use edge_splitting::{Unsplittable, check_splittable, split_edges};
pub(crate) use edge_splitting::{move_phi_inputs, split_edge};
pub use materialize::materialize;
pub use repair::Repair;

pub use crate::graph::ssa::Variable;
