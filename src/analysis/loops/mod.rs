//! The one view of a loop that `ssa-guard`, `ssa-reuse` and `ssa-range-fold` share.
//!
//! In the order in which a pass asks:
//!
//! 1. [`LoopInfo`] has each loop's shape. A pass leaves a loop alone if [`pragmas`] bind it or it has
//!    a [`Hazard`], and else reads it as a [`Nest`], with what LLVM knows of its [`aliases`].
//! 2. [`values`] writes its integers and addresses as polynomials, and bounds those.
//! 3. [`memory`] says which accesses may meet, and which loads may run early.
//! 4. What is known only at run time becomes [`runtime_checks`], and [`cost`] prices the trips.
//! 5. The pass lists what its edit rests on as [`claims`].

mod aliases;
pub mod claims;
pub mod cost;
mod evolution;
mod hazards;
mod info;
pub mod memory;
mod nest;
mod pragmas;
pub mod runtime_checks;
pub mod values;

pub use evolution::suits_scalar_evolution;
pub use hazards::Hazard;
pub use info::LoopInfo;
pub use nest::{Access, Nest, is_bulk};
pub use pragmas::{SKIPPED_FUNCTION, SKIPPED_LOOP};
