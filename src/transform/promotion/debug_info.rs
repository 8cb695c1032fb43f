//! Moves what debug records say of an alloca over to the values that replace it.

use std::cell::LazyCell;

use index_vec::{IndexSlice, IndexVec, index_vec};
use rustc_hash::FxHashSet;

use super::slots::{Slot, Slots};
use crate::graph::Lists;
use crate::graph::ssa::{AccessId, JoinId, Ssa, Variable};
use crate::llvm::{Binding, Cfg, Function, Location, Operation, Phi, Record, RecordKind, Value};
use crate::transform::planned_phis::{describe_joins, locate_phis};

/// One source variable that lives in a slot.
#[derive(Clone, Copy)]
struct DebugVariable<'ir> {
    /// How it derives from the slot's contents.
    binding: Binding<'ir>,
    /// Whether the contents are all of it. If not, a store only makes its old value stale.
    is_whole: bool,
    /// The kind of record that placed it in the slot.
    kind: RecordKind,
}

pub struct DebugInfo<'ir> {
    /// Each list is empty if the function has no debug info.
    debug_variables: Lists<Variable, DebugVariable<'ir>>,
    /// The `#dbg_assign` records of the slots.
    assignments: Vec<Record<'ir>>,
    /// Those of the stores so far. Empty until one has a location.
    locations: IndexVec<AccessId, Option<Location<'ir>>>,
}

impl<'ir> DebugInfo<'ir> {
    /// Reads the records that place a variable in a slot, and erases them.
    pub fn take(function: Function<'ir>, slots: &Slots<'ir>) -> Self {
        let mut debug_variables = Lists::with_capacity(slots.variables.len(), 0);
        let mut assignments = Vec::new();
        let mut own: Vec<DebugVariable<'ir>> = Vec::new();
        let mut seen = FxHashSet::default();
        let store_counts = LazyCell::new(|| count_stores(slots));
        for (variable, slot) in slots.variables.iter_enumerated() {
            seen.clear();
            for record in slot.alloca.debug_users() {
                let previous = debug_variables.items().last();
                let Some(debug_variable) = DebugVariable::of(function, slot, record, previous)
                else {
                    continue;
                };
                // A `#dbg_value` holds from its own place on, and says nothing of other stores.
                if debug_variable.kind == RecordKind::Value && store_counts[variable] != 1 {
                    continue;
                }
                if own.is_empty()
                    || seen.insert(debug_variable.binding)
                        && debug_variable.binding != own[0].binding
                {
                    own.push(debug_variable);
                }
                if debug_variable.is_tracked() {
                    assignments.push(record);
                } else {
                    record.erase();
                }
            }
            if own.iter().any(|debug_variable| debug_variable.is_tracked()) {
                // The record linked to the alloca itself only says that nothing is stored yet.
                for record in slot.alloca.assignment_markers() {
                    if let Some(index) = assignments.iter().rposition(|&other| other == record) {
                        assignments.swap_remove(index).erase();
                    }
                }
            }
            debug_variables.push(own.iter().copied());
            own.clear();
        }
        Self { debug_variables, assignments, locations: IndexVec::new() }
    }

    #[inline]
    pub fn describe_store(&mut self, slots: &Slots<'ir>, id: AccessId, value: Value<'ir>) {
        let store = slots.instructions[id];
        if let Some(location) = store.location() {
            self.locations.resize(slots.accesses.len(), None);
            self.locations[id] = Some(location);
        }
        for debug_variable in &self.debug_variables[slots.accesses[id].variable] {
            let describes =
                |record: &Record<'ir>| record.binding().describes_same(debug_variable.binding);
            if !(debug_variable.is_tracked() && store.assignment_markers().iter().any(describes)) {
                let shown = if debug_variable.is_whole { value } else { value.ty().poison() };
                debug_variable.binding.insert_value(shown, store);
            }
        }
        if !self.assignments.is_empty() {
            // One that had lost its address was not found through the slot.
            let has_no_address =
                |record: &Record<'ir>| record.address().is_none_or(Value::is_undef_or_poison);
            store
                .assignment_markers()
                .into_iter()
                .filter(has_no_address)
                .for_each(Record::forget_address);
        }
    }

    /// Describes the phis.
    pub fn finish(self, cfg: &Cfg<'ir>, ssa: &Ssa, phis: &IndexSlice<JoinId, [Phi<'ir>]>) {
        self.assignments.iter().for_each(|record| record.forget_address());
        if !self.locations.is_empty() {
            locate_phis(ssa, |write| self.locations[write], |join| Some(phis[join]));
        }
        if self.debug_variables.items().is_empty() {
            return;
        }
        let mut order: Vec<JoinId> = phis.indices().rev().collect();
        order.sort_by_key(|&id| ssa.joins[id].block);
        describe_joins(cfg, ssa, &order, |id, place| {
            let shown = self.debug_variables[ssa.joins[id].variable].iter();
            for debug_variable in shown.filter(|debug_variable| debug_variable.is_whole) {
                debug_variable.binding.insert_value_first(phis[id].value(), place);
            }
        });
    }
}

fn count_stores(slots: &Slots<'_>) -> IndexVec<Variable, u32> {
    let mut counts = index_vec![0; slots.variables.len()];
    for (access, &operation) in slots.accesses.iter().zip(&slots.operations) {
        counts[access.variable] += u32::from(operation == Operation::Store);
    }
    counts
}

impl<'ir> DebugVariable<'ir> {
    /// Whether stores may come with a `#dbg_assign` for it.
    fn is_tracked(&self) -> bool {
        self.kind == RecordKind::Assign
    }

    fn of(
        function: Function<'ir>,
        slot: &Slot<'ir>,
        record: Record<'ir>,
        previous: Option<&Self>,
    ) -> Option<Self> {
        if record.address() != Some(slot.alloca.value()) {
            return None;
        }
        let (kind, binding) = (record.kind(), record.binding());
        let (binding, is_whole) = match (kind, binding.without_leading_deref()) {
            (RecordKind::Value, contents) => (contents?, true),
            (_, Some(_)) => (binding, binding.is_deref()),
            (_, None) => {
                let fits = |bits| bits <= function.allocation_bits(slot.ty);
                (binding, binding.described_bits().is_none_or(fits))
            }
        };
        let binding = match previous {
            Some(previous) => binding.without_line_like(previous.binding),
            None => binding.without_line(),
        };
        Some(Self { binding, is_whole, kind })
    }
}
