//! New instructions, blocks and declarations.

mod access;
mod assertion;
pub mod builder;
pub mod counters;
pub mod declaration;
pub mod parts;
pub mod slot;
mod terminator;
mod vector;
