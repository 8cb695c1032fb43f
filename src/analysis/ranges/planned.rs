//! The e-SSA form that a function would have.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::constraints::width_of;
use crate::analysis::{Copies, Dominance, Edge, Fact, Test, dies_in_its_block, edge_facts};
use crate::graph::Place;
use crate::graph::ssa::{Name, Split, SplitId, Splitting, Variable};
use crate::llvm::{Block, Use, Value};

/// How many inputs the joins may have, for each edge and each use of a tested value.
const JOIN_INPUTS_PER_ITEM: usize = 16;

pub(super) struct PlannedForm<'ir> {
    pub copies: Copies<'ir>,
    /// The tested values. None is a copy.
    pub values: IndexVec<Variable, Value<'ir>>,
    variables: FxHashMap<Value<'ir>, Variable>,
    pub splits: IndexVec<SplitId, Split>,
    /// For each edge that has a node, its facts: first those that need no other variable's range.
    pub edge_facts: Vec<Vec<(SplitId, Fact<'ir>)>>,
    pub splitting: Splitting,
}

impl<'ir> PlannedForm<'ir> {
    pub fn new(dominance: &Dominance<'ir>) -> Self {
        let (cfg, copies) = (dominance.cfg(), Copies::new(dominance));
        let (mut values, mut variables) = (IndexVec::new(), FxHashMap::default());
        let (mut splits, mut all_facts) = (IndexVec::<SplitId, Split>::new(), Vec::new());
        for block in dominance.preorder() {
            for (to, mut facts) in edge_facts(block, &copies) {
                facts.retain(|fact| is_of_use(fact, copies.original(fact.value)));
                facts.sort_by_key(
                    |fact| matches!(fact.test, Test::Compare(_, other) if other.is_local()),
                );
                let (from, to, first) = (cfg.node(block), cfg.node(to), splits.len());
                let with_split = |fact: Fact<'ir>| {
                    let value = copies.original(fact.value);
                    let variable = *variables.entry(value).or_insert_with(|| values.push(value));
                    let mut own = (first..splits.len()).map(SplitId::new);
                    let known = own.find(|&id| splits[id].variable == variable);
                    (known.unwrap_or_else(|| splits.push(Split { variable, from, to })), fact)
                };
                if !facts.is_empty() {
                    all_facts.push(facts.into_iter().map(with_split).collect());
                }
            }
        }

        let phis = dominance.preorder().flat_map(Block::phis).map(|phi| phi.value());
        let names = values.iter().copied().chain(phis.filter(|&phi| copies.original(phi) != phi));
        let mut uses = Vec::new();
        for name in names {
            if let Some(&variable) = variables.get(&copies.original(name)) {
                uses.extend(name.uses().map(|operand| (variable, Self::place(dominance, operand))));
            }
        }
        let definitions = values.iter().map(|&value| dominance.node_of_definition(value)).collect();
        let budget = JOIN_INPUTS_PER_ITEM * (cfg.graph().edge_count() + uses.len());
        let splitting = Splitting::new(cfg.graph(), &definitions, &splits, &uses, budget);
        Self { copies, values, variables, splits, edge_facts: all_facts, splitting }
    }

    /// Where an operand is read. Even a sigma of the IR reads on its edge, after the planned one.
    pub fn place(dominance: &Dominance<'ir>, operand: Use<'ir>) -> Place {
        let node = |block| dominance.cfg().node(block);
        match Edge::of_use(operand) {
            Some(edge) => Place::On(node(edge.from), node(edge.to)),
            None => Place::In(node(operand.user().block())),
        }
    }

    /// The name of a tested value, at a place where it is used or split.
    pub fn name_at(&self, original: Value<'ir>, place: Place) -> Option<Name> {
        self.splitting.name_at(*self.variables.get(&original)?, place)
    }
}

fn is_of_use<'ir>(fact: &Fact<'ir>, original: Value<'ir>) -> bool {
    original.is_local()
        && !dies_in_its_block(original)
        && width_of(original).is_some()
        && fact.casts.iter().all(|cast| width_of(cast.value()).is_some())
}
