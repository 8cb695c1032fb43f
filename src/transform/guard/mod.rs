//! Puts a test before a loop, which picks its fast copy or its original form.
//!
//! The [`expander`] turns run-time checks into arithmetic. The [`builder`] keeps that from wrapping,
//! and copies the loop.

mod builder;
mod expander;

pub use builder::{COPIED, Guard, SLOW, Versions};
pub use expander::{Expander, Values};
