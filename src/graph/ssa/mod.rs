//! SSA construction: where phis go, and which definition each read sees.
//!
//! The [`planner`] turns accesses into a [`plan`]. [`fast_paths`] settles the variables that need
//! no phi, and [`construction`] the others, with [`scopes`] and [`live_joins`]. [`splitting`]
//! builds on that, and [`textbook`] checks it.

mod construction;
mod fast_paths;
mod live_joins;
mod plan;
mod planner;
mod scopes;
mod splitting;
#[cfg(test)]
mod tests;
pub mod textbook;

pub use plan::{Access, AccessId, Accesses, Definition, Form, Join, JoinId, Ssa, Variable};
pub(crate) use planner::Planner;
pub use splitting::{Name, Split, SplitId, Splitting};
