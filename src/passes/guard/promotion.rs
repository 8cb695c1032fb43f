//! Loads the locations of a fast copy before their loops, and stores them on the ways out.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::expander::Values;
use super::locations::LocationId;
use super::plan::Plan;
use super::registers::{self, Register};
use super::terms::{Term, TermId};
use crate::analysis::{Dominance, Edge};
use crate::graph::Loop;
use crate::llvm::{Block, Builder, Instruction, Value};
use crate::transform::split_edges;

/// Makes the loads of locations that come before their loops.
pub struct Loader<'ir> {
    addresses: IndexVec<LocationId, TermId>,
    initials: IndexVec<LocationId, Option<TermId>>,
    made: Vec<Instruction<'ir>>,
}

/// What stands for a location in the fast copy.
pub struct Promoted<'ir> {
    /// As its loop is entered, if something needs it there.
    pub address: Option<Value<'ir>>,
    pub first: Value<'ir>,
    is_comparable: bool,
    /// The store on each way out, and the jump that follows it.
    pub write_backs: Vec<(Instruction<'ir>, Instruction<'ir>)>,
}

/// The locations in SSA form, beside the accesses that they are to replace.
pub struct Promotion<'ir> {
    /// The block through which each loop with a location or an alias scope is entered.
    pub entries: FxHashMap<Loop, Block<'ir>>,
    pub early_loads: Vec<Instruction<'ir>>,
    pub all: IndexVec<LocationId, Promoted<'ir>>,
    /// Each load of a location with the value that it gives, which may be one that follows in the list.
    pub loaded: Vec<(Instruction<'ir>, Value<'ir>)>,
}

/// The blocks on the edges into and out of each loop of the fast copy that needs them.
struct Borders<'ir> {
    entries: FxHashMap<Loop, Block<'ir>>,
    exits: Vec<(Loop, Block<'ir>)>,
}

impl<'ir> Loader<'ir> {
    pub fn new(plan: &mut Plan<'_, 'ir>) -> Self {
        let Plan { algebra, locations, .. } = plan;
        Self {
            addresses: locations
                .iter()
                .map(|location| algebra.terms.of(location.address()))
                .collect(),
            initials: locations
                .indices()
                .map(|id| algebra.terms.find(&Term::Initial(id)))
                .collect(),
            made: Vec::new(),
        }
    }

    pub fn load(
        &mut self,
        plan: &Plan<'_, 'ir>,
        id: LocationId,
        values: &mut Values<'ir>,
        builder: Builder<'ir>,
    ) {
        let (location, address) =
            (&plan.locations[id], values.get(&plan.algebra.terms, self.addresses[id], builder));
        let alignment = if plan.treatments[id].speculation.is_certain {
            least_alignment(&location.accesses)
        } else {
            1
        };
        let load = builder.load(location.ty(), address, alignment);
        location.loads().take(1).for_each(|model| load.name_after(model.value(), ".first"));
        values.0.extend(self.initials[id].map(|term| (term, load.value())));
        self.made.push(load);
    }
}

impl<'ir> Promotion<'ir> {
    /// `values` are those of the guard, and `fast` is the block that it leads to.
    pub fn new(
        plan: &Plan<'_, 'ir>,
        mut loader: Loader<'ir>,
        values: &mut Values<'ir>,
        fast: Block<'ir>,
        is_checked: bool,
    ) -> Self {
        let (nest, borders) = (plan.algebra.nest, Borders::new(plan, fast));
        if is_checked {
            // An undefined value would differ between the register and memory.
            for store in plan.locations.iter().flat_map(|location| location.stores()) {
                let frozen = Builder { before: store }.freeze(store.operand(0));
                store.operand_uses().take(1).for_each(|stored| stored.set(frozen));
            }
        }
        let mut order = Vec::from_iter(plan.locations.indices());
        order.sort_by_key(|&id| nest.start(plan.locations[id].scope));
        let mut locate = |id| (id, borders.locate(plan, id, &mut loader, values, is_checked));
        let mut all = Vec::from_iter(order.into_iter().map(&mut locate));

        let register = |(id, promoted): &(LocationId, Promoted<'ir>)| Register {
            accesses: &plan.locations[*id].accesses,
            entry: borders.entries[&plan.locations[*id].scope],
            first: promoted.first,
            write_backs: promoted.write_backs.iter().map(|&(store, _)| store).collect(),
            is_comparable: promoted.is_comparable,
        };
        let registers = Vec::from_iter(all.iter().map(register));
        let loaded = registers::promote(&Dominance::new(fast.function()), &registers);
        all.sort_by_key(|&(id, _)| id);
        Self {
            entries: borders.entries,
            early_loads: loader.made,
            all: all.into_iter().map(|(_, promoted)| promoted).collect(),
            loaded,
        }
    }

    pub fn remove_accesses(self, plan: &Plan<'_, 'ir>) {
        self.loaded.iter().for_each(|&(load, value)| load.replace_uses_with(value));
        let accesses = plan.locations.iter().flat_map(|location| location.accesses.iter().copied());
        accesses.filter(|&access| plan.removes(access)).for_each(Instruction::erase);
    }
}

impl<'ir> Borders<'ir> {
    fn new(plan: &Plan<'_, 'ir>, fast: Block<'ir>) -> Self {
        let (nest, dominance) = (plan.algebra.nest, Dominance::new(fast.function()));
        let is_used = |&id: &Loop| {
            plan.locations.iter().any(|location| location.scope == id)
                || plan.scopes.iter().any(|scope| scope.scope == id)
        };
        let inner = Vec::from_iter(nest.all_loops().skip(1).filter(is_used));
        let defers = |&id: &Loop| {
            plan.locations
                .iter()
                .zip(&plan.treatments)
                .any(|(location, it)| location.scope == id && it.is_deferred)
        };
        let mut exits = Vec::new();
        for id in nest.all_loops().filter(defers) {
            let blocks = Vec::from_iter(nest.blocks_of(id));
            let live = blocks
                .iter()
                .filter(|&&block| plan.dropped.iter().all(|check| check.branch.block() != block));
            let edges = live.flat_map(|&block| dominance.edges_from(block));
            exits.extend(edges.filter(|edge| !blocks.contains(&edge.to)).map(|edge| (id, edge)));
        }
        let edges =
            inner.iter().map(|&id| nest.entry(id)).chain(exits.iter().map(|&(_, edge)| edge));
        let mut middles = split(&dominance, &Vec::from_iter(edges)).into_iter();
        let entries = inner.into_iter().zip(&mut middles).chain([(nest.root, fast)]).collect();
        Self { entries, exits: exits.into_iter().map(|(id, _)| id).zip(middles).collect() }
    }

    /// Loads a location of an inner loop, and adds the write-backs of any. Those still lack their values.
    fn locate(
        &self,
        plan: &Plan<'_, 'ir>,
        id: LocationId,
        loader: &mut Loader<'ir>,
        values: &mut Values<'ir>,
        needs_address: bool,
    ) -> Promoted<'ir> {
        let (nest, location, is_deferred) =
            (plan.algebra.nest, &plan.locations[id], plan.treatments[id].is_deferred);
        let (builder, mut own) =
            (Builder { before: self.entries[&location.scope].terminator() }, values.clone());
        let initial = loader.initials[id];
        if location.needs_load() && location.scope != nest.root {
            loader.load(plan, id, &mut own, builder);
            values.0.extend(initial.map(|term| (term, own.0[&term])));
        }
        let address = (is_deferred || needs_address)
            .then(|| own.get(&plan.algebra.terms, loader.addresses[id], builder));
        let alignment = least_alignment(&Vec::from_iter(location.stores()));
        let write_back = |&(_, exit): &(Loop, Block<'ir>)| {
            let before = exit.first_insertion_point().expect("the block is new");
            Some((
                Builder { before }.store(location.ty().poison(), address?, alignment),
                exit.terminator(),
            ))
        };
        let exits = self.exits.iter().filter(|(scope, _)| is_deferred && *scope == location.scope);
        let write_backs = exits.filter_map(write_back).collect();

        let loaded = initial.and_then(|term| values.0.get(&term)).copied();
        let first = location.known_value.or(loaded).unwrap_or(location.ty().poison());
        let is_comparable = is_deferred && location.is_compared_first(nest);
        let first = if is_comparable { builder.freeze(first) } else { first };
        Promoted { address, first, is_comparable, write_backs }
    }
}

pub fn split<'ir>(dominance: &Dominance<'ir>, edges: &[Edge<'ir>]) -> Vec<Block<'ir>> {
    split_edges(dominance, edges).expect("the plan has only edges that can be split")
}

fn least_alignment(accesses: &[Instruction<'_>]) -> u32 {
    accesses.iter().map(|access| access.alignment()).min().unwrap_or(1)
}
