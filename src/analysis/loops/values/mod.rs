//! Writes the integers and addresses of a nest as polynomials, and bounds them.
//!
//! 1. [`terms`] numbers the values. It sees through the [`locations`] and [`freezes`] that a pass
//!    means to remove, and can say what one is on the [`first_trip`].
//! 2. [`forms`] writes a term as a polynomial in [`symbols`] that equals it modulo its width. In a
//!    run, a clamp or a wrap has its [`usual`] value.
//! 3. [`extents`] gives each symbol [`limits`] in earlier ones, with [`trips`] for the counters of
//!    loops, [`sums`] for cursors that move in turns, and [`facts`] from the branches.
//! 4. [`bounds`] puts those in, until only symbols are left that are known before the nest.
//!
//! Polynomials are over the true integers. Each symbol has one value within its extent, even where its
//! term is poison, and a term that is not poison equals its form. So an `nsw` or `nuw` is believed.
//! Wherever else a wrap would matter there are [`assumptions`], and what is left of those is tested
//! at run time. An assumption may rest on bounds that rest on it: that
//! is an induction over the trips.
//!
//! Where several bounds are true, [`heuristics`] chooses. No bound is true because of that file.

mod assumptions;
mod bounds;
mod extents;
mod facts;
mod first_trip;
mod forms;
mod freezes;
mod heuristics;
mod limits;
mod locations;
mod sums;
mod symbols;
mod terms;
mod trips;
mod usual;

pub use assumptions::Assumptions;
pub use freezes::RemovableFreeze;
pub use locations::{Location, LocationId, Locations, accessed_type};
pub use symbols::{Algebra, MAX_RUN_LENGTH, SymbolKind, Usual};
pub use terms::{Carrier, Term, TermId, Terms};
pub use usual::Line;
