//! Algorithms on dense index graphs. Nothing here knows of LLVM.

#![forbid(unsafe_code)]

mod components;
mod congruence;
mod digraph;
mod dominators;
mod frontier;
mod lists;
mod liveness;
mod loops;
mod occupancy;
#[cfg(test)]
pub mod random;
mod regions;
mod separation;
pub mod ssa;
pub mod structure;
mod subdivision;
mod union_find;

pub use components::{Component, Components};
pub use congruence::{Class, congruence_classes};
pub use digraph::{Digraph, Node};
pub use dominators::{DominatorTree, Rank};
pub use frontier::{Frontiers, Region};
pub use lists::{Lists, recycle};
pub use liveness::Liveness;
pub use loops::{Loop, Loops};
pub use occupancy::{Occupancy, Segment};
pub use regions::{Construct, RegionId, RegionTree, Visit};
pub use separation::Separations;
pub use subdivision::{Place, Subdivision};
pub use union_find::UnionFind;

/// Defines a 32-bit index type for one numbering.
macro_rules! index_type {
    ($(#[$doc:meta])* $visibility:vis struct $name:ident) => {
        index_vec::define_index_type! {
            $(#[$doc])*
            $visibility struct $name = u32;
            DISABLE_MAX_INDEX_CHECK = cfg!(not(debug_assertions));
        }
    };
}
pub(crate) use index_type;
