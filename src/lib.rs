//! An SSA toolkit for LLVM, built as the pass plugin `libssa.so` and as a Rust library.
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

#[forbid(unsafe_code)]
pub mod analysis;
pub mod graph;
pub mod llvm;
#[forbid(unsafe_code)]
mod passes;
mod plugin;
#[forbid(unsafe_code)]
pub mod transform;
