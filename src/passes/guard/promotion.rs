//! Keeps the locations of a fast copy in SSA values: loads them before their loops, and stores them
//! on the ways out.
//!
//! Each gets a stack slot, which is promoted at once. A second slot says whether it has been written,
//! since memory that the original leaves alone may be read-only, or another thread's.

use index_vec::IndexVec;

use super::assumption::FastCopy;
use super::borders::Borders;
use super::plan::Plan;
use crate::analysis::Dominance;
use crate::analysis::loops::claims::{Claim, Deferral, MemoryOperand};
use crate::analysis::loops::values::{Location, LocationId, Term, TermId};
use crate::analysis::loops::{Access, Nest, is_bulk};
use crate::llvm::{Binary, Block, Builder, Instruction, Intrinsic, StackSlot, Value};
use crate::transform::guard::Values;
use crate::transform::{dead_code, promotion};

pub struct Promotion<'p, 'a, 'ir> {
    plan: &'p Plan<'a, 'ir>,
    addresses: IndexVec<LocationId, TermId>,
    early_loads: Vec<Instruction<'ir>>,
    slots: Vec<StackSlot<'ir>>,
    write_backs: Vec<WriteBack<'ir>>,
    /// Under `check`, the accesses stay, and these are asserted of them.
    claims: Option<Vec<Claim<'ir>>>,
}

/// A store on a way out, which so far runs always.
struct WriteBack<'ir> {
    store: Instruction<'ir>,
    /// A `freeze` of the flag, which shows the flag's value once that is promoted.
    is_written: Instruction<'ir>,
    /// What may be tested in its place. A running maximum vectorises, but not with a flag beside it.
    has_changed: Option<Value<'ir>>,
}

impl<'p, 'a, 'ir> Promotion<'p, 'a, 'ir> {
    pub fn new(plan: &'p mut Plan<'a, 'ir>, is_checked: bool) -> (Self, &'p Plan<'a, 'ir>) {
        let Plan { algebra, locations, .. } = plan;
        let addresses =
            locations.iter().map(|location| algebra.terms.of(location.address())).collect();
        let (early_loads, slots, write_backs) = Default::default();
        (
            Self {
                plan,
                addresses,
                early_loads,
                slots,
                write_backs,
                claims: is_checked.then(Vec::new),
            },
            plan,
        )
    }

    /// Loads a location ahead of its loop.
    pub fn load(
        &mut self,
        id: LocationId,
        values: &mut Values<'ir>,
        builder: Builder<'ir>,
    ) -> Value<'ir> {
        let (terms, location) = (&self.plan.algebra.terms, &self.plan.locations[id]);
        let is_certain = self.plan.treatments[id].speculation.is_certain;
        let alignment =
            if is_certain { least_alignment(location.accesses.iter().copied()) } else { 1 };
        let load =
            builder.load(location.ty(), values.get(terms, self.addresses[id], builder), alignment);
        if self.plan.treatments[id].speculation.must_be_pinned {
            load.set_volatile();
        }
        location.loads().take(1).for_each(|model| load.name_after(model.value(), ".first"));
        values.0.extend(terms.find(&Term::Initial(id)).map(|term| (term, load.value())));
        self.early_loads.push(load);
        load.value()
    }

    /// `values` are those of the guard. Returns the claims under `check`, and else removes the accesses.
    pub fn finish(mut self, borders: &Borders<'ir>, values: &mut Values<'ir>) -> Vec<Claim<'ir>> {
        let (plan, nest) = (self.plan, self.plan.algebra.nest);
        let mut order = Vec::from_iter(plan.locations.indices());
        order.sort_by_key(|&id| nest.start(plan.locations[id].scope));
        let reloads =
            Vec::from_iter(order.into_iter().flat_map(|id| self.add_slots(id, borders, values)));
        for (load, reload) in reloads {
            match &mut self.claims {
                Some(claims) => claims
                    .push(Claim::Holds { load, value: Builder { before: load }.freeze(reload) }),
                None => load.replace_uses_with(reload),
            }
        }
        promotion::promote(nest.host, &Dominance::new(nest.dominance.function()), &self.slots);
        self.write_backs.into_iter().for_each(WriteBack::put_under_condition);
        let Some(claims) = self.claims else {
            let accesses =
                plan.locations.iter().flat_map(|location| location.accesses.iter().copied());
            accesses.filter(|&access| plan.removes(access)).for_each(Instruction::erase);
            return Vec::new();
        };
        self.early_loads.into_iter().map(Claim::SafeToLoad).chain(claims).collect()
    }

    /// Makes each access of a location go to a slot too. Returns each load with that of the slot.
    fn add_slots(
        &mut self,
        id: LocationId,
        borders: &Borders<'ir>,
        values: &mut Values<'ir>,
    ) -> Vec<(Instruction<'ir>, Value<'ir>)> {
        let (plan, nest, location) = (self.plan, self.plan.algebra.nest, &self.plan.locations[id]);
        let (terms, is_deferred) = (&plan.algebra.terms, plan.treatments[id].is_deferred);
        // What is computed before one inner loop is not at hand before the next.
        let (builder, mut own) =
            (Builder { before: borders.entries[&location.scope].terminator() }, values.clone());
        let initial = terms.find(&Term::Initial(id));
        if location.needs_load() && location.scope != nest.root {
            let loaded = self.load(id, &mut own, builder);
            values.0.extend(initial.map(|term| (term, loaded)));
        }
        let loaded = initial.and_then(|term| values.0.get(&term)).copied();
        // For a run, it is what a phi of the header starts with.
        let known = location.known_value.and_then(|value| match nest.is_run() {
            true => value.as_phi()?.incoming_from(builder.before.block()),
            false => Some(value),
        });
        let first = known.or(loaded).unwrap_or(location.ty().poison());
        let is_comparable = is_deferred && location.is_compared_first(nest);
        let first = if is_comparable { builder.freeze(first) } else { first };

        let value = self.add_slot(first, builder);
        location.loads().take(1).for_each(|model| value.name_after(model.value(), ".kept"));
        for store in location.stores() {
            // An undefined value would differ between the register and memory.
            if self.claims.is_some() {
                let frozen = Builder { before: store }.freeze(store.operand(0));
                store.operand_uses().take(1).for_each(|stored| stored.set(frozen));
            }
            value.store_before(store.operand(0), store);
        }
        if is_deferred || self.claims.is_some() {
            let address = own.get(terms, self.addresses[id], builder);
            let write_backs = is_deferred.then(|| {
                self.write_back(location, borders, (value, address), is_comparable.then_some(first))
            });
            if let Some(claims) = &mut self.claims {
                claims.extend(
                    location.accesses.iter().map(|&access| Claim::Address { access, address }),
                );
                claims.extend(write_backs.map(|write_backs| {
                    let (stores, readers) =
                        (location.stores().collect(), other_readers(nest, location));
                    Claim::Deferred(Deferral {
                        entry: builder.before,
                        first,
                        address,
                        stores,
                        readers,
                        write_backs,
                    })
                }));
            }
        }
        location.loads().map(|load| (load, value.load_before(load).value())).collect()
    }

    fn add_slot(&mut self, first: Value<'ir>, builder: Builder<'ir>) -> StackSlot<'ir> {
        let slot = StackSlot::prepend(builder.before.block().function(), first.ty());
        slot.store_before(first, builder.before);
        self.slots.push(slot);
        slot
    }

    /// Returns the store on each way out, and the jump that follows it. `first` is the location's first
    /// value, if that has no undefined bit, so that a change of it shows a write.
    fn write_back(
        &mut self,
        location: &Location<'ir>,
        borders: &Borders<'ir>,
        (value, address): (StackSlot<'ir>, Value<'ir>),
        first: Option<Value<'ir>>,
    ) -> Vec<(Instruction<'ir>, Instruction<'ir>)> {
        let entry = Builder { before: borders.entries[&location.scope].terminator() };
        let flag = self.add_slot(entry.integer_type(1).integer(false), entry);
        location
            .stores()
            .for_each(|store| flag.store_before(entry.integer_type(1).integer(true), store));
        let write_back = |exit: Block<'ir>| {
            let builder =
                Builder { before: exit.first_insertion_point().expect("the block is new") };
            let [last, flag] = [value, flag].map(|slot| slot.load_before(builder.before).value());
            let is_written = builder.freeze(flag).as_instruction().expect("a load may be poison");
            let has_changed =
                first.map(|first| builder.freeze(builder.plain(Binary::NotEqual, last, first)));
            let store = builder.store(last, address, least_alignment(location.stores()));
            self.write_backs.push(WriteBack { store, is_written, has_changed });
            (store, exit.terminator())
        };
        borders.exits_of(location.scope).map(write_back).collect()
    }
}

impl WriteBack<'_> {
    fn put_under_condition(self) {
        let flag = self.is_written.operand(0);
        let has_changed = self.has_changed.and_then(Value::as_instruction);
        if flag.as_integer() == Some(1) {
            dead_code::erase(&Vec::from_iter(has_changed));
        } else {
            self.store.run_only_if(self.has_changed.unwrap_or(flag));
        }
        self.is_written.erase();
    }
}

/// That nothing else touches the locations.
pub fn separations<'ir>(plan: &Plan<'_, 'ir>, copy: &mut FastCopy<'_, '_, 'ir>) -> Vec<Claim<'ir>> {
    let all = plan.locations.iter().zip(&plan.treatments);
    let pairs = all.flat_map(|(location, treatment)| {
        treatment.separations.iter().map(move |(other, _)| (location, other))
    });
    pairs
        .map(|(location, other)| copy.claim_apart(location.scope, &location.accesses, other))
        .collect()
}

/// What the plain loads and the copies of a location's loop read, but for its own.
fn other_readers<'ir>(nest: &Nest<'_, 'ir>, location: &Location<'ir>) -> Vec<MemoryOperand<'ir>> {
    let others = nest
        .accesses_of(location.scope)
        .filter(|other| !location.accesses.contains(&other.instruction));
    let source = |Access { instruction, effects }| {
        let is_copy =
            is_bulk(instruction) && instruction.intrinsic() == Some(Intrinsic::CopyMemory);
        (is_copy || effects.is_plain_load())
            .then_some(MemoryOperand { instruction, index: is_copy.into() })
    };
    others.filter_map(source).collect()
}

fn least_alignment<'ir>(accesses: impl Iterator<Item = Instruction<'ir>>) -> u32 {
    accesses.map(Instruction::alignment).min().unwrap_or(1)
}
