//! New instructions, blocks and declarations.

mod access;
pub mod builder;
pub mod declaration;
pub mod parts;
pub mod slot;
mod terminator;
mod vector;
