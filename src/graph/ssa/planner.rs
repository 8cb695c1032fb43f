//! Runs the steps of the construction.

use std::mem::take;

use super::plan::{Accesses, Form, Ssa};
use super::{construction, fast_paths};
use crate::graph::{Digraph, DominatorTree};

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
    pub(super) ssa: Ssa,
    survey: fast_paths::Survey,
    buffers: construction::Buffers,
    /// Past this many inputs no further variable gets phis, which only copies of one value can bear.
    pub(super) input_budget: Option<usize>,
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
