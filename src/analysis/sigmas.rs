//! Reads e-SSA or SSI back from the IR. Nothing but the instructions is needed.

use rustc_hash::FxHashMap;

use super::{Copies, Dominance, Edge, Fact, edge_facts};
use crate::graph::Place;
use crate::llvm::{Phi, Use, Value};

/// A phi in a block that only one branch enters.
#[derive(Clone, Debug)]
pub struct Sigma<'ir> {
    /// The instruction.
    pub phi: Phi<'ir>,
    /// The edge on which it names a value.
    pub edge: Edge<'ir>,
    /// That value, behind all earlier sigmas and the phis that merge them.
    pub original: Value<'ir>,
    /// What the edge teaches about it.
    pub facts: Vec<Fact<'ir>>,
}

/// The sigmas in reachable code, each after those that it renames.
pub fn sigmas<'ir>(dominance: &Dominance<'ir>) -> Vec<Sigma<'ir>> {
    let copies = Copies::new(dominance);
    let mut sigmas = Vec::new();
    for from in dominance.preorder().filter(|&from| dominance.is_branch(from)) {
        let edge_facts = FxHashMap::from_iter(edge_facts(from, &copies));
        for edge in dominance.edges_from(from).filter(|edge| dominance.has_one_source(edge.to)) {
            sigmas.extend(edge.to.phis().map(|phi| {
                let original = copies.original(phi.value());
                let facts = edge_facts.get(&edge.to).into_iter().flatten();
                let facts = facts.filter(|fact| copies.original(fact.value) == original);
                Sigma { phi, edge, original, facts: facts.cloned().collect() }
            }));
        }
    }
    sigmas
}

impl<'ir> Dominance<'ir> {
    /// Where an operand is read. A sigma reads at its branch, and any other phi on an edge.
    pub(crate) fn place_of_use(&self, operand: Use<'ir>) -> Place {
        let node = |block| self.cfg().node(block);
        match Edge::of_use(operand) {
            Some(edge) if self.has_one_source(edge.to) => Place::In(node(edge.from)),
            Some(edge) => Place::On(node(edge.from), node(edge.to)),
            None => Place::In(node(operand.user().block())),
        }
    }
}

/// A quick test that shows of most values that they cannot be live on any edge.
pub(crate) fn dies_in_its_block(value: Value<'_>) -> bool {
    value.as_instruction().is_some_and(|definition| {
        let block = definition.block();
        // Asking must not cost as much as a long list of uses.
        let mut users = value.uses().map(Use::user);
        users.by_ref().take(8).all(|user| user.block() == block && user.as_phi().is_none())
            && users.next().is_none()
    })
}
