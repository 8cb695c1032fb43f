//! Gives each cycle with several entries one header.
//!
//! The entries of such a cycle are siblings in the dominator tree (Sreedhar, Gao and Lee,
//! "Identifying Loops Using DJ Graphs", 1996). So one search for components, on the edges between
//! siblings' subtrees, finds them all, however deeply they nest.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::{Draft, Rerouting, Role};
use crate::graph::{Components, Digraph, DominatorTree, Node};

/// A plan after which the reachable graph is reducible, unless it is already. Old nodes dominate
/// each other as they did.
pub fn single_headers(graph: &Digraph, tree: &DominatorTree) -> Option<Rerouting> {
    let retreats = |(rank, from)| {
        let is_earlier = |&to: &Node| tree.rank(to) < Some(rank) && !tree.dominates(to, from);
        graph.successors(from).iter().any(is_earlier)
    };
    if !tree.preorder().any(retreats) {
        return None;
    }

    // Each edge but the back edges, as if it left its target's sibling or parent.
    let (mut lifted, mut ports, mut path) = (Vec::new(), Vec::new(), Vec::new());
    for (rank, from) in tree.preorder() {
        path.truncate(tree.level(rank) as usize);
        path.push(from);
        for (index, &to) in graph.successors(from).iter().enumerate() {
            if !tree.dominates(to, from) {
                let level = tree.rank(to).map_or(0, |rank| tree.level(rank) as usize);
                lifted.push((path.get(level).copied().unwrap_or(from), to));
                ports.push((from, index));
            }
        }
    }
    let components =
        Components::new(Digraph::from_edges(graph.node_count(), &lifted).successor_lists());

    // Without the edges into these, no component has a cycle or another way in.
    let is_entry = |&&(from, to): &&(Node, Node)| {
        components.of(from) != components.of(to) || tree.rank(to) < tree.rank(from)
    };
    let entries: FixedBitSet = lifted.iter().filter(is_entry).map(|(_, to)| to.index()).collect();

    let (mut draft, mut headers) = (Draft::new(graph), FxHashMap::default());
    for (component, nodes) in components.iter().rev().filter(|(_, nodes)| nodes.len() > 1) {
        let cases: Vec<_> =
            nodes.iter().copied().filter(|node| entries.contains(node.index())).collect();
        headers.insert(component, draft.add(Role::Header, &cases, &cases, nodes[0] - 1));
    }
    for (port, (_, to)) in ports.into_iter().zip(lifted) {
        if let Some(&header) =
            headers.get(&components.of(to)).filter(|_| entries.contains(to.index()))
        {
            draft.connect(port, header);
        }
    }
    draft.finish()
}
