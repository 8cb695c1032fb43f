//! An SSA toolkit for LLVM, built as the pass plugin `libssa.so` and as a Rust library.
//!
//! [`Pipeline`] runs passes on an inkwell module. For the analyses, start at [`llvm::Module::new`].
//!
//! Each layer imports only from those below it:
//!
//! | Layer | Job |
//! | --- | --- |
//! | `plugin` | The entry point, the table of passes, parameters, the panic guard |
//! | `passes` | One module for each pass |
//! | [`transform`] | Edits that passes share |
//! | [`analysis`] | Read-only facts about IR |
//! | [`llvm`] | Typed handles, and all other unsafe code |
//! | [`graph`] | Algorithms on index graphs, free of LLVM |

#[cfg(llvm = "19")]
extern crate llvm_sys_191 as llvm_sys;
#[cfg(llvm = "20")]
extern crate llvm_sys_201 as llvm_sys;
#[cfg(llvm = "21")]
extern crate llvm_sys_211 as llvm_sys;
#[cfg(llvm = "22")]
extern crate llvm_sys_221 as llvm_sys;

#[forbid(unsafe_code)]
pub mod analysis;
pub mod graph;
pub mod llvm;
#[forbid(unsafe_code)]
mod passes;
mod plugin;
#[forbid(unsafe_code)]
pub mod transform;

pub use plugin::{Error, Pipeline};
