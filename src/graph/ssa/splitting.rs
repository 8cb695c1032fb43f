//! Plans new names for SSA values on chosen edges, without touching the program.

use fixedbitset::FixedBitSet;
use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::planner::Planner;
use super::{Access, AccessId, Definition, Form, JoinId, Ssa, Variable};
use crate::graph::{Digraph, DominatorTree, Node, Place, Subdivision, index_type};

index_type! {
    /// The index of a [`Split`].
    pub struct SplitId
}

/// A new name for a value on an edge that its definition dominates.
#[derive(Clone, Copy, Debug)]
pub struct Split {
    /// The value.
    pub variable: Variable,
    /// The source of the edge.
    pub from: Node,
    /// Its target.
    pub to: Node,
}

/// One of the names of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Name {
    /// The one that it had.
    Original,
    /// The one that it gets on an edge.
    Sigma(SplitId),
    /// The one that it gets where others meet.
    Join(JoinId),
}

/// The names that values would have after some splits.
pub struct Splitting {
    places: Subdivision,
    tree: DominatorTree,
    ssa: Ssa,
    /// The name that each write gives.
    written: IndexVec<AccessId, Name>,
    /// In each node the writes come first, so all reads of a variable there agree.
    reads: FxHashMap<(Variable, Node), AccessId>,
    budget: usize,
}

impl Splitting {
    /// `definitions` holds the node that defines each variable. No split may be listed twice.
    ///
    /// Once the joins have more than `budget` inputs, the remaining variables get none. A use then
    /// reads the closest name that dominates it, which is the same value.
    pub fn new(
        graph: &Digraph,
        definitions: &IndexVec<Variable, Node>,
        splits: &IndexVec<SplitId, Split>,
        uses: &[(Variable, Place)],
        budget: usize,
    ) -> Self {
        let places = Subdivision::new(graph, splits.iter().map(|split| (split.from, split.to)));
        let tree = DominatorTree::new(places.graph());
        let mut events = Vec::with_capacity(definitions.len() + 2 * splits.len() + uses.len());
        let mut add = |variable, place, written: Option<Name>| {
            if let Some(block) = tree.rank(places.node(place)) {
                events.push((Access { variable, block, is_write: written.is_some() }, written));
            }
        };
        for (variable, &node) in definitions.iter_enumerated() {
            add(variable, Place::In(node), Some(Name::Original));
        }
        for (id, &Split { variable, from, to }) in splits.iter_enumerated() {
            add(variable, Place::In(from), None);
            add(variable, Place::On(from, to), Some(Name::Sigma(id)));
        }
        uses.iter().for_each(|&(variable, place)| add(variable, place, None));
        events
            .sort_unstable_by_key(|(access, _)| (access.block, !access.is_write, access.variable));
        events.dedup_by_key(|(access, _)| (access.block, access.is_write, access.variable));

        let accesses: IndexVec<AccessId, _> = events.iter().map(|&(access, _)| access).collect();
        let written = events.iter().map(|(_, name)| name.unwrap_or(Name::Original)).collect();
        let reads = accesses.iter_enumerated().filter(|(_, access)| !access.is_write);
        let reads = reads.map(|(id, read)| ((read.variable, tree.node(read.block)), id)).collect();
        let mut planner = Planner::default();
        planner.input_budget = Some(budget);
        planner.plan(places.graph(), &tree, definitions.len(), &accesses, Form::Pruned);
        Self { places, tree, ssa: planner.ssa, written, reads, budget }
    }

    /// Whether some joins may be missing.
    pub fn is_over_budget(&self) -> bool {
        self.ssa.inputs.items().len() > self.budget
    }

    /// The dominator tree of the graph with a node on each edge that has a split.
    pub fn tree(&self) -> &DominatorTree {
        &self.tree
    }

    /// The joins, whose blocks are nodes of the original graph.
    pub fn joins(&self) -> &IndexVec<JoinId, super::Join> {
        &self.ssa.joins
    }

    /// The name of a variable at one of its uses, or at the source of one of its splits.
    pub fn name_at(&self, variable: Variable, place: Place) -> Option<Name> {
        self.name(self.ssa.reaching[*self.reads.get(&(variable, self.places.node(place)))?])
    }

    /// The names that meet in a join.
    pub fn inputs(&self, join: JoinId) -> impl Iterator<Item = Name> {
        self.ssa.inputs[join].iter().filter_map(|&input| self.name(input))
    }

    fn name(&self, definition: Definition) -> Option<Name> {
        match definition {
            Definition::Write(write) => Some(self.written[write]),
            Definition::Join(join) => Some(Name::Join(join)),
            Definition::Unwritten => Some(Name::Original),
            Definition::Unreachable => None,
        }
    }

    /// The indices of the splits whose names reach a use. The arguments are those of `new`.
    pub fn live(
        &self,
        splits: &IndexVec<SplitId, Split>,
        uses: &[(Variable, Place)],
    ) -> FixedBitSet {
        let mut live = FixedBitSet::with_capacity(splits.len());
        let mut live_joins = FixedBitSet::with_capacity(self.ssa.joins.len());
        let mut pending: Vec<_> =
            uses.iter().filter_map(|&(variable, at)| self.name_at(variable, at)).collect();
        while let Some(name) = pending.pop() {
            match name {
                Name::Sigma(id) if !live.put(id.index()) => {
                    pending.extend(self.name_at(splits[id].variable, Place::In(splits[id].from)));
                }
                Name::Join(id) if !live_joins.put(id.index()) => pending.extend(self.inputs(id)),
                _ => {}
            }
        }
        live
    }
}
