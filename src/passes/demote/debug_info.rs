//! Keeps source variables visible once their values live in slots.
//!
//! A register is dead when its block ends, so from there a variable is described as being in its
//! value's slot. That description is ended at each store that puts something else in the slot.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lifetimes::{end_of, start_of};
use super::plan::{Plan, ValueId};
use super::rewrite::{Rewritten, block_of};
use super::sharing::{SlotId, Slots};
use crate::analysis::Dominance;
use crate::graph::Rank;
use crate::llvm::{Function, Record, Subject};

/// The search for those stores may visit this many blocks for each block and each record. Past that,
/// a variable stays with its register, or is unknown.
const STEPS_PER_ITEM: usize = 256;

pub fn update<'ir>(
    function: Function<'ir>,
    dominance: &Dominance<'ir>,
    plan: &Plan<'ir>,
    slots: &Slots<'ir>,
    rewritten: &Rewritten<'ir>,
) {
    if !function.has_debug_info() {
        return;
    }
    let blocks =
        dominance.tree().preorder().map(|(rank, node)| (rank, dominance.cfg().block(node)));
    let records: Vec<_> = blocks
        .flat_map(|(rank, block)| block.records().into_iter().map(move |record| (rank, record)))
        .collect();
    let mut describer = Describer {
        dominance,
        plan,
        slots,
        rewritten,
        last_records: records
            .iter()
            .map(|&(block, record)| ((block, record.subject()), record))
            .collect(),
        searched: FxHashSet::default(),
        budget: STEPS_PER_ITEM * (records.len() + dominance.graph().node_count()),
    };
    for (block, record) in records {
        if let Some(&id) = record.plain_operand().and_then(|value| plan.ids.get(&value)) {
            describer.describe(block, record, id);
        }
    }
}

struct Describer<'a, 'ir> {
    dominance: &'a Dominance<'ir>,
    plan: &'a Plan<'ir>,
    slots: &'a Slots<'ir>,
    rewritten: &'a Rewritten<'ir>,
    last_records: FxHashMap<(Rank, Subject), Record<'ir>>,
    searched: FxHashSet<(Rank, Subject, SlotId)>,
    budget: usize,
}

impl<'ir> Describer<'_, 'ir> {
    fn describe(&mut self, block: Rank, record: Record<'ir>, id: ValueId) {
        let value = &self.plan.values[id];
        let candidates = [self.slots.stay(id), self.slots.arrival(id)].into_iter().flatten();
        let holder =
            |point| candidates.clone().find(|&slot| self.slots.holds(slot, point, value.origin));
        let is_computed_here =
            value.instruction.as_phi().is_none() && value.is_defined_in(self.dominance, block);
        let at_start = holder(start_of(block)).filter(|_| !is_computed_here);
        let at_end = holder(end_of(block));
        if self.budget == 0 {
            return;
        }

        if self.last_records[&(block, record.subject())] == record {
            let end = block_of(self.dominance, block).terminator();
            match (at_start, at_end) {
                (_, Some(slot)) if at_start != at_end => {
                    let copy = record.repeat_before(end);
                    copy.point_at(self.rewritten.allocas[slot].value());
                    self.end_at_stores(copy, slot, self.successors(block).collect());
                }
                (Some(slot), _) => {
                    let is_overwritten = self.is_stored(block, slot) && at_end.is_none();
                    let first = if is_overwritten {
                        self.end_in(record, block)
                    } else {
                        self.successors(block).collect()
                    };
                    self.end_at_stores(record, slot, first);
                }
                (None, _) => {}
            }
        }
        if let Some(slot) = at_start {
            record.point_at(self.rewritten.allocas[slot].value());
        }
    }

    fn successors(&self, block: Rank) -> impl Iterator<Item = Rank> {
        let tree = self.dominance.tree();
        self.dominance.graph().successors(tree.node(block)).iter().filter_map(|&to| tree.rank(to))
    }

    fn is_stored(&self, block: Rank, slot: SlotId) -> bool {
        let stores = &self.rewritten.stores;
        stores.binary_search_by_key(&(block, slot), |store| (store.block, store.slot)).is_ok()
    }

    fn end_in(&self, record: Record<'ir>, block: Rank) -> Vec<Rank> {
        record.repeat_before(block_of(self.dominance, block).terminator()).kill();
        Vec::new()
    }

    /// Follows the description through blocks that have no record of their own for the variable.
    fn end_at_stores(&mut self, record: Record<'ir>, slot: SlotId, mut pending: Vec<Rank>) {
        let subject = record.subject();
        while let Some(block) = pending.pop() {
            self.budget = self.budget.saturating_sub(1);
            if self.last_records.contains_key(&(block, subject))
                || !self.searched.insert((block, subject, slot))
            {
                continue;
            }
            if self.is_stored(block, slot) {
                self.end_in(record, block);
            } else {
                pending.extend(self.successors(block));
            }
        }
    }
}
