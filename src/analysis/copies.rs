//! Phis that only give another name to one value.
//!
//! Braun et al., "Simple and Efficient Construction of Static Single Assignment Form" (2013), call
//! a group of phis redundant if only one value flows into it from outside. They find such groups by
//! nested searches for strongly connected components, which can take quadratic time. Here one
//! dominator tree finds them all: in the graph of values flowing into phis, a phi is redundant
//! exactly if some value dominates it.

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Dominance;
use crate::graph::{Digraph, DominatorTree, Node};
use crate::llvm::{Block, Phi, Value};

/// The sigmas of a function, the phis that merge them, and its other redundant phis.
pub struct Copies<'ir> {
    originals: FxHashMap<Value<'ir>, Value<'ir>>,
}

impl<'ir> Copies<'ir> {
    /// Finds those in reachable code.
    pub fn new(dominance: &Dominance<'ir>) -> Self {
        let phis: Vec<_> = dominance.preorder().flat_map(Block::phis).collect();
        let inputs = |phi: Phi<'ir>| {
            phi.incoming().filter(|&(_, from)| dominance.is_reachable(from)).map(|(input, _)| input)
        };
        let pairs = phis.iter().zip(carried_values(&phis, inputs));
        Self {
            originals: pairs.filter_map(|(phi, original)| Some((phi.value(), original?))).collect(),
        }
    }

    /// What `value` is a copy of, or else itself.
    pub fn original(&self, value: Value<'ir>) -> Value<'ir> {
        self.originals.get(&value).copied().unwrap_or(value)
    }
}

/// For each of `phis`, the one value that it carries, if there is one. That is never such a phi.
pub(crate) fn carried_values<'ir, Inputs: Iterator<Item = Value<'ir>>>(
    phis: &[Phi<'ir>],
    inputs: impl Fn(Phi<'ir>) -> Inputs,
) -> Vec<Option<Value<'ir>>> {
    if phis.is_empty() {
        return Vec::new();
    }
    // Node 0 is a root with an edge to each outside value. The phis come next, then those.
    let mut values: Vec<_> = phis.iter().map(|phi| phi.value()).collect();
    let mut nodes = FxHashMap::with_capacity_and_hasher(3 * values.len(), FxBuildHasher);
    nodes.extend(values.iter().copied().zip((1..).map(Node::new)));
    let mut edges = Vec::with_capacity(4 * values.len());
    for (&phi, node) in phis.iter().zip((1..).map(Node::new)) {
        // The entry block may have phis too. Each is a value of its own.
        edges.extend((phi.incoming_count() == 0).then_some((Digraph::ENTRY, node)));
        for input in inputs(phi) {
            let source = *nodes.entry(input).or_insert_with(|| {
                values.push(input);
                edges.push((Digraph::ENTRY, Node::new(values.len())));
                Node::new(values.len())
            });
            edges.push((source, node));
        }
    }

    let tree = DominatorTree::new(&Digraph::from_edges(values.len() + 1, &edges));
    let mut carried = vec![None; phis.len()];
    let mut source = None;
    for (rank, node) in tree.preorder().skip(1) {
        if tree.level(rank) == 1 {
            source = Some(values[node.index() - 1]);
        } else {
            carried[node.index() - 1] = source;
        }
    }
    carried
}
