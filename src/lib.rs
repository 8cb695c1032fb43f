//! An SSA toolkit for LLVM, built as the pass plugin `libssa.so` and as a Rust library.
//!
//! [`Pipeline`] runs passes on an inkwell module. For the analyses, start at [`llvm::Module::new`].
//!
//! `docs/architecture.md` has the layers behind these.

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
mod graph;
pub mod llvm;
#[forbid(unsafe_code)]
mod passes;
mod plugin;
#[forbid(unsafe_code)]
pub mod transform;

pub use llvm::host::pipeline::{Remark, RemarkKind};
#[doc(hidden)]
pub use passes::sroa::check::verify_rewrite;
pub use plugin::{Captured, Error, Pipeline};
