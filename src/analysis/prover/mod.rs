//! Proves linear inequalities among several integers, such as `low + (high - low) / 2 < high`.
//!
//! [`contexts`] collects what the branches above a place show. The [`search`] then takes the latest
//! variable out of its goal by something that bounds it: a branch, one of its [`definitions`], or one
//! of the [`invariants`] of its loop. That is Fourier-Motzkin elimination, on demand. They all work
//! on one [`state`].
//!
//! It reasons about the program without its `nsw` and `nuw`, since an invariant may name a value that
//! is poison and never used. A flag counts only where a branch or the goal shows that it has held.

mod contexts;
mod definitions;
mod invariants;
mod search;
mod state;

pub use state::LinearProver;
