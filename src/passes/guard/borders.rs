//! Puts blocks on the edges into and out of the loops of a fast copy, where something is to go.

use rustc_hash::FxHashMap;

use super::plan::Plan;
use crate::analysis::{Dominance, Edge};
use crate::graph::Loop;
use crate::llvm::Block;
use crate::transform::split_edges;

pub struct Borders<'ir> {
    pub entries: FxHashMap<Loop, Block<'ir>>,
    exits: Vec<(Loop, Block<'ir>)>,
}

impl<'ir> Borders<'ir> {
    /// `fast` is the block that the guard leads to.
    pub fn new(plan: &Plan<'_, 'ir>, fast: Block<'ir>) -> Self {
        let (nest, dominance) = (plan.algebra.nest, Dominance::new(fast.function()));
        let is_used = |&id: &Loop| {
            plan.locations.iter().any(|location| location.scope == id)
                || plan.assumptions().any(|assumption| assumption.scope() == Some(id))
        };
        let inner = Vec::from_iter(nest.all_loops().skip(1).filter(is_used));
        let defers = |&id: &Loop| {
            let mut all = plan.locations.iter().zip(&plan.treatments);
            all.any(|(location, treatment)| location.scope == id && treatment.is_deferred)
        };
        let may_leave =
            |&&block: &&Block<'ir>| plan.dropped.iter().all(|check| check.branch.block() != block);
        let mut exits = Vec::new();
        for id in nest.all_loops().filter(defers) {
            let blocks = Vec::from_iter(nest.blocks_of(id));
            let edges =
                blocks.iter().filter(may_leave).flat_map(|&block| dominance.edges_from(block));
            exits.extend(edges.filter(|edge| !blocks.contains(&edge.to)).map(|edge| (id, edge)));
        }
        let edges =
            inner.iter().map(|&id| nest.entry(id)).chain(exits.iter().map(|&(_, edge)| edge));
        let mut middles = split(&dominance, &Vec::from_iter(edges)).into_iter();
        let entries = inner.into_iter().zip(&mut middles).chain([(nest.root, fast)]).collect();
        Self { entries, exits: exits.into_iter().map(|(id, _)| id).zip(middles).collect() }
    }

    /// Only a loop with a deferred store has any.
    pub fn exits_of(&self, id: Loop) -> impl Iterator<Item = Block<'ir>> {
        self.exits.iter().filter(move |&&(scope, _)| scope == id).map(|&(_, exit)| exit)
    }
}

pub fn split<'ir>(dominance: &Dominance<'ir>, edges: &[Edge<'ir>]) -> Vec<Block<'ir>> {
    split_edges(dominance, edges).expect("the plan has only edges that can be split")
}
