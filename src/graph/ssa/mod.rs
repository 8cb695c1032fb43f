//! SSA construction: where phis go, and which definition each read sees.

mod construction;
mod fast_paths;
mod live_joins;
mod scopes;
mod splitting;
#[cfg(test)]
mod tests;
pub mod textbook;

use std::mem::take;

use index_vec::{IndexSlice, IndexVec};

pub use splitting::{Name, Split, SplitId, Splitting};

use super::{Digraph, DominatorTree, Lists, Node, Rank, index_type};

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

impl Ssa {
    /// Puts `variable_count` variables in SSA form. The graph's entry must have no predecessor.
    pub fn new(
        graph: &Digraph,
        tree: &DominatorTree,
        variable_count: usize,
        accesses: &Accesses,
        form: Form,
    ) -> Self {
        let mut planner = Planner::default();
        planner.plan(graph, tree, variable_count, accesses, form);
        planner.ssa
    }
}

/// Constructs the SSA form of one graph after another in the same memory.
#[derive(Default)]
pub(crate) struct Planner {
    ssa: Ssa,
    survey: fast_paths::Survey,
    buffers: construction::Buffers,
    /// Past this many inputs no further variable gets phis, which only copies of one value can bear.
    input_budget: Option<usize>,
    has_searched: bool,
}

impl Planner {
    /// Whether the last plan has had to look at the graph.
    pub fn has_searched(&self) -> bool {
        self.has_searched
    }

    /// Like [`Ssa::new`].
    pub fn plan(
        &mut self,
        graph: &Digraph,
        tree: &DominatorTree,
        variable_count: usize,
        accesses: &Accesses,
        form: Form,
    ) -> &Ssa {
        debug_assert!(accesses.raw.is_sorted_by_key(|access| access.block));
        let Self { ssa, survey, buffers, input_budget, has_searched } = self;
        ssa.reaching.clear();
        ssa.joins.clear();
        ssa.inputs.truncate(0);
        ssa.reaching.extend(survey.run(tree, variable_count, accesses));

        let mut unsettled = survey.unsettled(form).peekable();
        *has_searched = unsettled.peek().is_some();
        if *has_searched {
            let mut construction =
                construction::Construction::new(graph, tree, accesses, form, ssa, take(buffers));
            unsettled.for_each(|(variable, own)| {
                construction.add_variable(variable, own, *input_budget)
            });
            *buffers = construction.into_buffers();
        }
        ssa
    }
}
