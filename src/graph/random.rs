//! Seeded random graphs, and the naive search that the property tests define things by.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Digraph, Node};

pub fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Graphs with irreducible cycles, repeated edges and unreachable nodes, but no edge to the entry.
/// Most edges are short, since uniform ones give a flat dominator tree.
pub fn graph() -> impl Strategy<Value = Digraph> {
    let hop = prop_oneof![4 => Just(1), 4 => -2..4i32, 1 => -60..60i32];
    vec((prop::bool::weighted(0.9), vec(hop, 0..3)), 2..60).prop_map(|nodes| {
        let last = nodes.len() as i32 - 1;
        let mut edges = Vec::new();
        for (from, (falls_through, hops)) in nodes.iter().enumerate() {
            for hop in hops.iter().copied().chain(falls_through.then_some(1)) {
                let to = (from as i32 + hop).clamp(1, last);
                edges.push((Node::new(from), Node::new(to as usize)));
            }
        }
        Digraph::from_edges(nodes.len(), &edges)
    })
}

/// The nodes on the paths from `start` that keep to `allowed` nodes.
pub fn reached(graph: &Digraph, start: Node, allowed: impl Fn(Node) -> bool) -> BTreeSet<Node> {
    let mut reached = BTreeSet::new();
    let mut pending = vec![start];
    while let Some(node) = pending.pop() {
        if allowed(node) && reached.insert(node) {
            pending.extend(graph.successors(node));
        }
    }
    reached
}
