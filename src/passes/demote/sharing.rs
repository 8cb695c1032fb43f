//! Puts live intervals together in slots.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

use super::lifetimes::{IntervalId, LiveRanges, ValueIntervals};
use super::options::Share;
use super::plan::{Plan, ValueId};
use crate::graph::{Occupancy, UnionFind, index_type};
use crate::llvm::{Type, Value};

/// A web tries this many slots that are free where it starts, before it takes a new one.
const MAX_PROBES: usize = 32;

index_type! {
    /// The index of a slot.
    pub struct SlotId
}

pub struct Slots<'ir> {
    of_value: IndexVec<ValueId, ValueIntervals>,
    of_interval: IndexVec<IntervalId, SlotId>,
    /// Each with its first value.
    pub contents: IndexVec<SlotId, (ValueId, Occupancy<Value<'ir>>)>,
}

impl<'ir> Slots<'ir> {
    pub fn len(&self) -> usize {
        self.contents.len()
    }

    /// The slot in which a phi's predecessors leave its value.
    pub fn arrival(&self, value: ValueId) -> Option<SlotId> {
        self.of_value[value].arrival.map(|interval| self.of_interval[interval])
    }

    /// The slot in which later blocks find a value.
    pub fn stay(&self, value: ValueId) -> Option<SlotId> {
        self.of_value[value].stay.map(|interval| self.of_interval[interval])
    }

    pub fn holds(&self, slot: SlotId, point: u32, origin: Value<'ir>) -> bool {
        self.contents[slot].1.at(point).is_some_and(|segment| segment.value == origin)
    }
}

pub fn assign<'ir>(plan: &Plan<'ir>, ranges: LiveRanges<'ir>, share: Share) -> Slots<'ir> {
    let sets = UnionFind::new(ranges.intervals.len());
    let mut groups = Groups { plan, ranges, sets, refused: FxHashSet::default() };
    if share >= Share::Trivial {
        groups.share_trivial_phis();
    }
    if share >= Share::Webs {
        groups.share_webs();
    }
    if share >= Share::All {
        groups.colour();
    }
    groups.into_slots()
}

struct Groups<'a, 'ir> {
    plan: &'a Plan<'ir>,
    /// A group's occupancy is with its representative.
    ranges: LiveRanges<'ir>,
    sets: UnionFind<IntervalId>,
    refused: FxHashSet<[IntervalId; 2]>,
}

impl<'ir> Groups<'_, 'ir> {
    /// Merges two groups into the earlier one, unless they interfere.
    fn merge(&mut self, a: IntervalId, b: IntervalId) -> bool {
        let (a, b) = (self.sets.find(a), self.sets.find(b));
        let (first, second) = (a.min(b), a.max(b));
        let Ok([kept, gone]) =
            self.ranges.intervals.raw.get_disjoint_mut([first.index(), second.index()])
        else {
            return true;
        };
        let merged = !self.refused.contains(&[first, second]) && kept.1.absorb(&mut gone.1);
        if merged {
            self.sets.attach(second, first);
        } else {
            self.refused.insert([first, second]);
        }
        merged
    }

    fn interval_of_source(&self, source: Option<ValueId>) -> Option<IntervalId> {
        let ValueIntervals { arrival, stay } = self.ranges.of_value[source?];
        stay.or(arrival)
    }

    /// A phi of one input joins the input's own slot, or one to which another phi has it stored.
    fn share_trivial_phis(&mut self) {
        let plan = self.plan;
        let is_copy =
            |id: &ValueId| plan.values[*id].origin != plan.values[*id].instruction.value();
        let copies: Vec<_> = plan.values.indices().filter(is_copy).collect();
        if copies.is_empty() {
            return;
        }
        let mut holders = FxHashMap::default();
        for id in plan.values.indices().filter(|id| !is_copy(id)).chain(copies) {
            let Some(arrival) = self.ranges.of_value[id].arrival else { continue };
            for transfer in &plan.transfers[id] {
                let holder =
                    *holders.entry((transfer.block, plan.moved(transfer))).or_insert(arrival);
                let own = self.interval_of_source(transfer.source_id);
                if is_copy(&id) && !own.is_some_and(|own| self.merge(own, arrival)) {
                    self.merge(holder, arrival);
                }
            }
        }
    }

    /// Back edges go first, since a copy that stays there runs on every trip.
    fn share_webs(&mut self) {
        let plan = self.plan;
        for back_edges in [true, false] {
            for (id, transfers) in plan.transfers.iter() {
                let Some(arrival) = self.ranges.of_value[id].arrival else { continue };
                for transfer in transfers {
                    if (transfer.block >= plan.values[id].block) == back_edges
                        && let Some(source) = self.interval_of_source(transfer.source_id)
                    {
                        self.merge(source, arrival);
                    }
                }
            }
        }
    }

    /// Takes the groups in the order in which they start, which for SSA values is the order in
    /// which greedy colouring needs the fewest colours.
    fn colour(&mut self) {
        let starts = self.ranges.intervals.iter_enumerated();
        let mut order: Vec<_> =
            starts.filter_map(|(id, (_, intervals))| Some((intervals.start()?, id))).collect();
        order.sort_unstable();
        let mut palettes: FxHashMap<Type<'ir>, Palette> = FxHashMap::default();
        for (start, group) in order {
            let ty = self.plan.values[self.ranges.intervals[group].0].instruction.ty();
            let palette = palettes.entry(ty).or_default();
            while let Some(&Reverse((_, colour))) =
                palette.busy.peek().filter(|Reverse((end, _))| *end <= start)
            {
                palette.busy.pop();
                palette.idle.push(colour);
            }
            if !self.join_idle_colour(palette, start, group) {
                palette.idle.push(group);
            }
        }
    }

    fn join_idle_colour(&mut self, palette: &mut Palette, start: u32, group: IntervalId) -> bool {
        let mut probes = 0;
        while probes < palette.idle.len().min(MAX_PROBES) {
            let index = palette.idle.len() - 1 - probes;
            let colour = self.sets.find(palette.idle[index]);
            if let Some(segment) = self.ranges.intervals[colour].1.at(start) {
                palette.busy.push(Reverse((segment.end, palette.idle.remove(index))));
            } else if self.merge(colour, group) {
                return true;
            } else {
                probes += 1;
            }
        }
        false
    }

    fn into_slots(mut self) -> Slots<'ir> {
        let mut of_interval = index_vec![SlotId::new(0); self.ranges.intervals.len()];
        let mut contents = IndexVec::new();
        for (interval, own) in self.ranges.intervals.into_iter_enumerated() {
            let first = self.sets.find(interval);
            of_interval[interval] =
                if first == interval { contents.push(own) } else { of_interval[first] };
        }
        Slots { of_value: self.ranges.of_value, of_interval, contents }
    }
}

/// The slots of one type, as the sweep finds them.
#[derive(Default)]
struct Palette {
    idle: Vec<IntervalId>,
    /// Each with the point up to which it is known to be taken.
    busy: BinaryHeap<Reverse<(u32, IntervalId)>>,
}
