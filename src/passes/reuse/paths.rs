//! The conditions under which a trip runs each block of a loop.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Condition, Dominance};
use crate::llvm::{Block, Phi, Value};

/// What it takes to reach a block or an edge.
#[derive(Clone)]
pub struct Path<'ir> {
    /// Every trip that gets there has met these, in this order.
    pub conditions: Vec<Condition<Value<'ir>>>,
    /// Whether every trip that meets them, and takes the back edge, gets there.
    pub is_exact: bool,
}

pub struct Paths<'ir>(FxHashMap<Block<'ir>, Place<'ir>>);

struct Place<'ir> {
    index: usize,
    path: Path<'ir>,
    /// The last block on the way here that every full trip runs. That may be this one.
    trunk: Block<'ir>,
}

impl<'ir> Paths<'ir> {
    /// The blocks are in an order that every trip follows, so the latch is the last.
    pub fn new(dominance: &Dominance<'ir>, blocks: &[Block<'ir>]) -> Self {
        let always = Path { conditions: Vec::new(), is_exact: true };
        let places = blocks.iter().enumerate();
        let places = places
            .map(|(index, &block)| (block, Place { index, path: always.clone(), trunk: block }));
        let mut paths = Self(places.collect());
        let latch = blocks[blocks.len() - 1];
        for &block in blocks.iter().filter(|&&block| !dominance.block_dominates(block, latch)) {
            let above = dominance.immediate_dominator(block).expect("the header dominates it");
            let path = if dominance.has_one_source(block) {
                paths.of_edge(above, block)
            } else {
                let path = paths.of(above).clone();
                Path { is_exact: path.is_exact && paths.leads_to(above, block), ..path }
            };
            let place = Place { path, trunk: paths.trunk(above), ..paths.0[&block] };
            paths.0.insert(block, place);
        }
        paths
    }

    pub fn of(&self, block: Block<'ir>) -> &Path<'ir> {
        &self.0[&block].path
    }

    pub fn contains(&self, block: Block<'ir>) -> bool {
        self.0.contains_key(&block)
    }

    pub fn trunk(&self, block: Block<'ir>) -> Block<'ir> {
        self.0[&block].trunk
    }

    /// The inputs of a phi below the header, each with the path of its edge, in the blocks' order.
    pub fn inputs(&self, phi: Phi<'ir>) -> Vec<(Value<'ir>, Path<'ir>)> {
        let mut inputs = Vec::from_iter(phi.incoming().filter(|&(_, from)| self.contains(from)));
        inputs.sort_by_key(|(_, from)| self.0[from].index);
        inputs.dedup();
        inputs.into_iter().map(|(value, from)| (value, self.of_edge(from, phi.block()))).collect()
    }

    /// The operands of a `select` that does what a phi below the header does.
    pub fn as_select(&self, phi: Phi<'ir>) -> Option<[Value<'ir>; 3]> {
        let [(a, to_a), (b, to_b)] = &self.inputs(phi)[..] else { return None };
        let (own, other) = to_a.conditions.iter().zip(&to_b.conditions).find(|(a, b)| a != b)?;
        let [then, otherwise] = if own.is_true { [*a, *b] } else { [*b, *a] };
        (own.value == other.value).then_some([own.value, then, otherwise])
    }

    fn of_edge(&self, from: Block<'ir>, to: Block<'ir>) -> Path<'ir> {
        let mut path = self.of(from).clone();
        if from.successors().any(|other| other != to && self.contains(other)) {
            match Condition::on_edge(from, to) {
                Some(condition) => path.conditions.push(condition),
                None => path.is_exact = false,
            }
        }
        path
    }

    /// Whether every full trip that runs one block runs a later one too.
    fn leads_to(&self, from: Block<'ir>, to: Block<'ir>) -> bool {
        let (mut pending, mut seen) = (vec![from], FxHashSet::from_iter([to]));
        while let Some(block) = pending.pop() {
            if self.0[&block].index > self.0[&to].index {
                return false;
            }
            pending.extend(
                block.successors().filter(|&next| self.contains(next) && seen.insert(next)),
            );
        }
        true
    }
}
