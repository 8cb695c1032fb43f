//! Bounds the integers and addresses of a nest by numbers that are known before it.
//!
//! [`forms`] writes a term as a polynomial that equals it modulo its width. [`extents`] bounds each
//! symbol by earlier ones, and [`bounds`] puts those in until only fixed symbols are left.
//! Polynomials are over the true integers, and no `nsw` or `inbounds` is believed: wherever a wrap
//! would matter there is an [`Assumption`], and what is left of the assumptions is tested at run time.
//!
//! An assumption may rest on bounds that rest on it. That is an induction over the trips.

mod assumptions;
mod bounds;
mod conditions;
mod extents;
mod forms;
mod limits;
mod symbols;
mod trips;

pub use assumptions::Assumptions;
pub use limits::Side;
pub use symbols::{Algebra, SymbolKind};
