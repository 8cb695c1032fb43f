//! New instructions, blocks and declarations.

pub mod builder;
pub mod declaration;
pub mod slot;
mod terminator;
mod vector;
