//! What `ssa-guard`, `ssa-reuse` and `ssa-range-fold` know of a loop.
//!
//! A pass asks [`LoopInfo`] for a loop's shape, and leaves the loop alone if [`pragmas`] bind it or
//! it has a [`Hazard`]. [`Aliases`] says which of its accesses may meet, and [`cost`] what a trip
//! costs. The pass then lists what its edit rests on as [`claims`].

mod aliases;
pub mod claims;
pub mod cost;
mod evolution;
mod hazards;
mod info;
mod pragmas;

pub use aliases::Aliases;
pub use evolution::suits_scalar_evolution;
pub use hazards::Hazard;
pub use info::{LoopInfo, Shape};
