//! The IR: what it is made of, what it says, and the edits that touch only one of its parts.

pub mod block;
pub mod bytes;
pub mod call;
pub mod cfg;
pub mod constant;
pub mod debug;
pub mod function;
pub mod instruction;
pub mod integer;
mod memory;
pub mod names;
#[cfg_attr(llvm = "19", path = "numbering_19.rs")]
mod numbering;
mod operation;
pub mod phi;
pub mod placement;
pub mod records;
pub mod semantics;
pub mod source;
pub mod stack;
pub mod types;
pub mod value;
