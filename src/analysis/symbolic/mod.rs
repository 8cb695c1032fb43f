//! Integers and addresses as symbols: what the loop passes and the prover compute with.
//!
//! [`expressions`] gives values and value numbers one interface, over which [`definition`] reads an
//! instruction as arithmetic. The result is a [`polynomial`], whose range is an [`interval`].

mod definition;
mod expressions;
mod interval;
mod polynomial;

pub use definition::{Definition, Part, promises};
pub use expressions::{Expressions, Instructions, Operands};
pub use interval::{Interval, Side};
pub use polynomial::{Polynomial, Symbol};
