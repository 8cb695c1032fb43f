//! Phi placement as in Cytron et al., "Efficiently Computing Static Single Assignment Form and the
//! Control Dependence Graph" (1991), with explicit frontiers and live ranges.
//!
//! It can take quadratic time. It is the oracle for the fast construction.

use std::collections::BTreeSet;

use index_vec::{IndexVec, index_vec};

use super::{Accesses, Form, Variable};
use crate::graph::{Digraph, DominatorTree, Lists, Liveness, Node};

/// Where one variable holds a value.
#[derive(Debug)]
pub struct LiveRange {
    /// The blocks that write it.
    pub defining: BTreeSet<Node>,
    /// The blocks on entry to which it is live.
    pub live_in: BTreeSet<Node>,
}

/// The live range of each variable in turn.
pub fn live_ranges<'a>(
    graph: &'a Digraph,
    tree: &'a DominatorTree,
    variable_count: usize,
    accesses: &'a Accesses,
) -> impl Iterator<Item = (Variable, LiveRange)> + 'a {
    let by_variable = accesses.indices().map(|id| (accesses[id].variable, id));
    let own_accesses = Lists::grouped(variable_count, by_variable);
    let mut liveness = Liveness::new(graph, tree);
    (0..variable_count).map(Variable::new).map(move |variable| {
        let mut defining = BTreeSet::new();
        let mut exposed = Vec::new();
        for &id in &own_accesses[variable] {
            let block = tree.node(accesses[id].block);
            if accesses[id].is_write {
                defining.insert(block);
            } else if !defining.contains(&block) {
                exposed.push(block);
            }
        }
        let live_in = liveness.live_in(exposed, |block| defining.contains(&block));
        (variable, LiveRange { live_in: live_in.iter().copied().collect(), defining })
    })
}

/// The blocks that get a phi, for each variable in turn.
pub fn placements<'a>(
    graph: &'a Digraph,
    tree: &'a DominatorTree,
    variable_count: usize,
    accesses: &'a Accesses,
    form: Form,
) -> impl Iterator<Item = (Variable, BTreeSet<Node>)> + 'a {
    let frontiers = frontiers(graph, tree);
    live_ranges(graph, tree, variable_count, accesses).map(move |(variable, range)| {
        let mut phis = BTreeSet::new();
        let mut pending = Vec::from_iter(&range.defining);
        while let Some(&block) = pending.pop() {
            pending.extend(frontiers[block].iter().filter(|&&join| phis.insert(join)));
        }
        phis.retain(|block| match form {
            Form::Pruned => range.live_in.contains(block),
            Form::SemiPruned => !range.live_in.is_empty(),
            Form::Minimal => true,
        });
        (variable, phis)
    })
}

fn frontiers(graph: &Digraph, tree: &DominatorTree) -> IndexVec<Node, Vec<Node>> {
    let mut frontiers = index_vec![Vec::new(); graph.node_count()];
    for (_, join) in tree.preorder() {
        for &predecessor in graph.predecessors(join) {
            let mut runner = Some(predecessor).filter(|&block| tree.is_reachable(block));
            while let Some(block) = runner
                && runner != tree.immediate_dominator(join)
                && frontiers[block].last() != Some(&join)
            {
                frontiers[block].push(join);
                runner = tree.immediate_dominator(block);
            }
        }
    }
    frontiers
}
