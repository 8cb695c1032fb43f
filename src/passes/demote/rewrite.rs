//! Adds the slots with their loads and stores.

use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};

use super::lifetimes::{end_of, start_of};
use super::plan::{Plan, ValueId};
use super::sharing::{SlotId, Slots};
use crate::analysis::Dominance;
use crate::graph::Rank;
use crate::llvm::{Block, Function, Instruction, StackSlot, Value};

/// How far back to look for what a slot holds, before storing `undef` to be safe.
const MAX_SEARCHED_BLOCKS: usize = 256;

/// What was added. The demoted phis still exist, but only each other uses them.
pub struct Rewritten<'ir> {
    pub allocas: IndexVec<SlotId, StackSlot<'ir>>,
    /// The load that stands in for each phi in its own block, if that needs one.
    pub phi_loads: IndexVec<ValueId, Option<Instruction<'ir>>>,
    /// Sorted by block and slot.
    pub stores: Vec<Store<'ir>>,
}

#[derive(Clone, Copy)]
pub struct Store<'ir> {
    pub block: Rank,
    pub slot: SlotId,
    source: Value<'ir>,
    source_id: Option<ValueId>,
}

pub fn apply<'ir>(
    function: Function<'ir>,
    dominance: &Dominance<'ir>,
    plan: &Plan<'ir>,
    slots: &Slots<'ir>,
) -> Rewritten<'ir> {
    let stores = needed_stores(dominance, plan, slots);
    let mut loader = Loader {
        dominance,
        plan,
        slots,
        allocas: create_allocas(function, plan, slots),
        phi_loads: plan.values.iter().map(|_| None).collect(),
        last_phi_load: None,
        reloads: FxHashMap::with_capacity_and_hasher(plan.reads.items().len(), Default::default()),
    };
    loader.load_phis(&stores);
    for (id, reads) in plan.reads.iter() {
        for in_block in reads.chunk_by(|a, b| a.block == b.block) {
            let value = loader.value_in(id, in_block[0].block, in_block[0].place);
            if value != plan.values[id].instruction.value() {
                in_block.iter().for_each(|read| read.operand.set(value));
            }
        }
    }

    let mut sources = Vec::new();
    for together in stores.chunk_by(|a, b| a.block == b.block) {
        let end = block_of(dominance, together[0].block).terminator();
        sources.extend(together.iter().map(|store| match store.source_id {
            Some(id) => loader.value_in(id, store.block, end),
            None => store.source,
        }));
        for (store, source) in together.iter().zip(sources.drain(..)) {
            loader.allocas[store.slot].store_before(source, end);
        }
    }
    Rewritten { allocas: loader.allocas, phi_loads: loader.phi_loads, stores }
}

impl<'ir> Rewritten<'ir> {
    pub fn erase_phis(self, plan: &Plan<'ir>) {
        let phis = plan.values.iter().map(|value| value.instruction).zip(self.phi_loads);
        for (phi, load) in phis.filter(|(instruction, _)| instruction.as_phi().is_some()) {
            let name = phi.name();
            phi.replace_uses_with(load.map_or_else(|| phi.ty().poison(), Instruction::value));
            phi.erase();
            load.filter(|_| !name.is_empty()).inspect(|load| load.set_name(&name));
        }
    }
}

pub fn block_of<'ir>(dominance: &Dominance<'ir>, rank: Rank) -> Block<'ir> {
    dominance.cfg().block(dominance.tree().node(rank))
}

/// One store for each slot and block where a live interval begins, unless the slot has the value already.
fn needed_stores<'ir>(
    dominance: &Dominance<'ir>,
    plan: &Plan<'ir>,
    slots: &Slots<'ir>,
) -> Vec<Store<'ir>> {
    let mut stores = Vec::new();
    let mut add = |store: Store<'ir>, origin: Value<'ir>| {
        // An approximate range claims the result of a terminator from the start of its block.
        let is_fresh = || {
            let id = plan.ids.get(&origin).filter(|_| origin.as_phi().is_none());
            id.is_some_and(|&id| plan.values[id].is_defined_in(dominance, store.block))
        };
        if !slots.holds(store.slot, start_of(store.block), origin) || is_fresh() {
            stores.push(store);
        }
    };
    for (id, value) in plan.values.iter_enumerated() {
        if let Some(slot) = slots.arrival(id) {
            for transfer in plan.transfers[id].iter().filter(|it| !it.is_passed_through) {
                let (block, source, source_id) =
                    (transfer.block, transfer.source, transfer.source_id);
                add(Store { block, slot, source, source_id }, plan.moved(transfer));
            }
        }
        let Some(slot) = slots.stay(id) else { continue };
        let node = dominance.tree().node(value.block);
        let homes = match value.is_terminator {
            false => std::slice::from_ref(&node),
            true => dominance.graph().successors(node),
        };
        for &home in homes {
            if let Some(block) = dominance.tree().rank(home)
                && value.is_defined_in(dominance, block)
                && slots.holds(slot, end_of(block), value.origin)
                && (home == node
                    || dominance
                        .is_available_in(value.instruction.value(), dominance.cfg().block(home)))
            {
                add(
                    Store { block, slot, source: value.instruction.value(), source_id: Some(id) },
                    value.origin,
                );
            }
        }
    }
    stores.sort_by_key(|store| (store.block, store.slot));
    stores.dedup_by_key(|store| (store.block, store.slot));

    let defined: Vec<_> =
        stores.iter().filter(|store| !store.source.is_undef_or_poison()).copied().collect();
    stores.retain(|store| {
        !store.source.is_undef_or_poison() || may_hold_poison(dominance, &defined, store)
    });
    stores
}

/// An `undef` input takes whatever the slot holds and needs no store, unless that may be poison.
fn may_hold_poison<'ir>(
    dominance: &Dominance<'ir>,
    stores: &[Store<'ir>],
    at: &Store<'ir>,
) -> bool {
    let (graph, tree) = (dominance.graph(), dominance.tree());
    let predecessors =
        |block| graph.predecessors(tree.node(block)).iter().filter_map(|&node| tree.rank(node));
    let mut pending = vec![at.block];
    let mut seen = FxHashSet::default();
    while let Some(block) = pending.pop() {
        match stores.binary_search_by_key(&(block, at.slot), |store| (store.block, store.slot)) {
            Ok(index)
                if stores[index].source.is_local() || !stores[index].source.is_never_poison() =>
            {
                return true;
            }
            Ok(_) => {}
            Err(_) => pending.extend(
                predecessors(block).take(MAX_SEARCHED_BLOCKS + 1).filter(|&rank| seen.insert(rank)),
            ),
        }
        if seen.len() > MAX_SEARCHED_BLOCKS {
            return true;
        }
    }
    false
}

fn create_allocas<'ir>(
    function: Function<'ir>,
    plan: &Plan<'ir>,
    slots: &Slots<'ir>,
) -> IndexVec<SlotId, StackSlot<'ir>> {
    let create = |&(first, _): &(ValueId, _)| {
        let namesake = plan.values[first].instruction;
        let alloca = StackSlot::prepend(function, namesake.ty());
        alloca.name_after(namesake.value(), ".slot");
        alloca
    };
    let mut allocas: IndexVec<_, _> = slots.contents.iter().rev().map(create).collect();
    allocas.reverse();
    allocas
}

struct Loader<'a, 'ir> {
    dominance: &'a Dominance<'ir>,
    plan: &'a Plan<'ir>,
    slots: &'a Slots<'ir>,
    allocas: IndexVec<SlotId, StackSlot<'ir>>,
    phi_loads: IndexVec<ValueId, Option<Instruction<'ir>>>,
    last_phi_load: Option<Instruction<'ir>>,
    reloads: FxHashMap<(ValueId, Rank), Value<'ir>>,
}

impl<'ir> Loader<'_, 'ir> {
    fn is_in_register(&self, id: ValueId, block: Rank) -> bool {
        let value = &self.plan.values[id];
        !value.is_reloaded || value.is_defined_in(self.dominance, block)
    }

    /// Loads the phis that something reads from a register, in their order.
    fn load_phis(&mut self, stores: &[Store<'ir>]) {
        let reads = self
            .plan
            .reads
            .iter()
            .flat_map(|(id, own)| own.iter().map(move |read| (id, read.block)));
        let copies = stores.iter().filter_map(|store| Some((store.source_id?, store.block)));
        let wanted = reads.chain(copies).filter(|&(id, block)| self.is_in_register(id, block));
        let wanted: fixedbitset::FixedBitSet = wanted.map(|(id, _)| id.index()).collect();
        for id in wanted.ones().map(ValueId::new) {
            let Some(slot) = self.slots.arrival(id) else { continue };
            let phi = self.plan.values[id].instruction;
            let previous = self.last_phi_load.filter(|load| load.block() == phi.block());
            let place =
                previous.map_or_else(|| phi.block().first_insertion_point(), Instruction::next);
            let load = self.allocas[slot].load_ahead_of_records(place.expect("the block has room"));
            load.set_location(phi.location());
            self.phi_loads[id] = Some(load);
            self.last_phi_load = Some(load);
        }
    }

    /// The value as `block` has it. If that takes a load and there is none, it goes before `place`.
    fn value_in(&mut self, id: ValueId, block: Rank, place: Instruction<'ir>) -> Value<'ir> {
        let original = self.plan.values[id].instruction;
        if self.is_in_register(id, block) {
            return self.phi_loads[id].unwrap_or(original).value();
        }
        *self.reloads.entry((id, block)).or_insert_with(|| {
            let slot = self.slots.stay(id).expect("a value that other blocks read has a slot");
            let load = self.allocas[slot].load_before(place);
            load.name_after(original.value(), ".reload");
            load.value()
        })
    }
}
