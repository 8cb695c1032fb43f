//! What goes into SSA construction, and what comes out.

use index_vec::{IndexSlice, IndexVec};

use crate::graph::{Lists, Node, Rank, index_type};

index_type! {
    /// Something that is written and read: a stack slot, or a value with several definitions.
    pub struct Variable
}

index_type! {
    /// The index of an [`Access`].
    pub struct AccessId
}

index_type! {
    /// The index of a [`Join`].
    pub struct JoinId
}

/// Which of the phis on a variable's iterated dominance frontier are placed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    /// Those where the variable is live.
    #[default]
    Pruned,
    /// All, unless every read follows a write in its own block.
    SemiPruned,
    /// All.
    Minimal,
}

/// One read or write of a variable.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    /// What is accessed.
    pub variable: Variable,
    /// Where it is accessed.
    pub block: Rank,
    /// Whether it is written rather than read.
    pub is_write: bool,
}

/// The accesses of all variables, in the order of their blocks' ranks and then in program order.
pub type Accesses = IndexSlice<AccessId, [Access]>;

/// Where a value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definition {
    /// No path from the entry writes the variable.
    Unwritten,
    /// The input of a phi from a block that cannot be reached.
    Unreachable,
    /// A write.
    Write(AccessId),
    /// A phi.
    Join(JoinId),
}

/// A planned phi.
#[derive(Clone, Copy, Debug)]
pub struct Join {
    /// The variable whose definitions it merges.
    pub variable: Variable,
    /// The block that it opens.
    pub block: Node,
}

/// The SSA form of some variables.
#[derive(Debug, Default)]
pub struct Ssa {
    /// What each read sees. The entry of a write is that write.
    pub reaching: IndexVec<AccessId, Definition>,
    /// The phis, in the order of their variables.
    pub joins: IndexVec<JoinId, Join>,
    /// The inputs of each phi, one for each of its block's [`Digraph::predecessors`].
    pub inputs: Lists<JoinId, Definition>,
}
