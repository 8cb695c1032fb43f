//! Where each demoted value needs a slot to itself.
//!
//! A *live interval* is a set of block starts and ends, each with the value that must be in the slot
//! there. A phi has one for its *arrival*, from the ends of its predecessors to the start of its
//! block. A value has one for its *stay*, from the end of its block to the last block that reads it.

use index_vec::IndexVec;

use super::plan::{Demoted, Plan, ValueId};
use crate::analysis::Dominance;
use crate::graph::{Lists, Occupancy, Rank, Segment, index_type};
use crate::llvm::Value;

/// Live ranges can add up to the square of a function's size. Finding them may take this many steps
/// for each value, and as many again for each block and edge. A range that is not found in time is
/// taken to be all that the value dominates.
const STEPS_PER_ITEM: usize = 64;

index_type! {
    /// The index of a live interval.
    pub struct IntervalId
}

pub fn start_of(block: Rank) -> u32 {
    2 * block.raw()
}

pub fn end_of(block: Rank) -> u32 {
    2 * block.raw() + 1
}

/// The live intervals of one value. They are the same one unless they interfere.
#[derive(Clone, Copy)]
pub struct ValueIntervals {
    pub arrival: Option<IntervalId>,
    pub stay: Option<IntervalId>,
}

pub struct LiveRanges<'ir> {
    pub of_value: IndexVec<ValueId, ValueIntervals>,
    /// Each with the value that it is for.
    pub intervals: IndexVec<IntervalId, (ValueId, Occupancy<Value<'ir>>)>,
    pub is_approximate: bool,
}

impl<'ir> LiveRanges<'ir> {
    /// With `isolates`, a store for an edge that is then not taken never touches a phi's stay.
    pub fn new(dominance: &Dominance<'ir>, plan: &Plan<'ir>, isolates: bool) -> Self {
        let transfers =
            plan.transfers.items().iter().filter(|transfer| !transfer.is_passed_through);
        let copied_in =
            transfers.filter_map(|transfer| Some((transfer.source_id?, transfer.block)));
        let copied_in = Lists::<ValueId, Rank>::grouped(plan.values.len(), copied_in);
        let mut finder = StayFinder::new(dominance);

        let mut intervals = IndexVec::with_capacity(plan.values.len());
        let of_value = plan.values.iter_enumerated().map(|(id, value)| {
            let reads = plan.reads[id].iter().filter(|_| value.is_reloaded).map(|read| read.block);
            let copies = copied_in[id].iter().filter(|_| value.is_reloaded || plan.keeps_sources);
            let mut stay = finder.find(value, reads.chain(copies.copied()));
            let mut arrival = arrival(plan, id);

            let may_join = !isolates || value.instruction.block().is_catchswitch();
            let is_joined =
                may_join && arrival.as_mut().zip(stay.as_mut()).is_some_and(|(a, b)| a.absorb(b));
            let mut add = |occupancy| intervals.push((id, occupancy));
            let arrival = arrival.map(&mut add);
            let stay =
                if is_joined { arrival } else { stay.filter(|_| value.is_reloaded).map(add) };
            ValueIntervals { arrival, stay }
        });
        Self { of_value: of_value.collect(), intervals, is_approximate: finder.is_approximate }
    }
}

fn arrival<'ir>(plan: &Plan<'ir>, id: ValueId) -> Option<Occupancy<Value<'ir>>> {
    let Demoted { instruction, block, origin, .. } = plan.values[id];
    instruction.as_phi()?.uses().next()?;
    let transfers = plan.transfers[id].iter().map(|transfer| {
        let start = end_of(transfer.block) - u32::from(transfer.is_passed_through);
        Segment { start, end: end_of(transfer.block) + 1, value: plan.moved(transfer) }
    });
    let arrived = Segment { start: start_of(block), end: end_of(block), value: origin };
    Some(Occupancy::from_disjoint(transfers.chain([arrived])))
}

/// Walks back from the readers of a value, marking points as it goes. Unlike
/// [`Liveness`](crate::graph::Liveness) it marks the ends of blocks too, and keeps to a budget.
struct StayFinder<'a, 'ir> {
    dominance: &'a Dominance<'ir>,
    /// The reachable predecessors of each block.
    predecessors: Lists<Rank, Rank>,
    budget: usize,
    is_approximate: bool,
    points: Vec<u32>,
    is_marked: Vec<bool>,
}

impl<'a, 'ir> StayFinder<'a, 'ir> {
    fn new(dominance: &'a Dominance<'ir>) -> Self {
        let (graph, tree) = (dominance.graph(), dominance.tree());
        let mut predecessors = Lists::with_capacity(graph.node_count(), graph.edge_count());
        for (_, node) in tree.preorder() {
            predecessors.push(graph.predecessors(node).iter().filter_map(|&from| tree.rank(from)));
        }
        Self {
            dominance,
            predecessors,
            budget: STEPS_PER_ITEM * (graph.node_count() + graph.edge_count()),
            is_approximate: false,
            points: Vec::new(),
            is_marked: vec![false; 2 * graph.node_count() + 1],
        }
    }

    fn find(
        &mut self,
        value: &Demoted<'ir>,
        readers: impl Iterator<Item = Rank>,
    ) -> Option<Occupancy<Value<'ir>>> {
        self.budget += STEPS_PER_ITEM;
        let occupancy = if self.walk(value, readers).is_some() {
            (!self.points.is_empty()).then(|| self.marked_runs(value.origin))
        } else {
            self.is_approximate = true;
            let start = end_of(value.block) + u32::from(value.is_terminator);
            let end = start_of(self.dominance.tree().subtree(value.block).end);
            Some(Occupancy::from_disjoint([Segment { start, end, value: value.origin }]))
        };
        self.points.drain(..).for_each(|point| self.is_marked[point as usize] = false);
        occupancy
    }

    /// Gives up when the budget is spent.
    fn walk(&mut self, value: &Demoted<'ir>, readers: impl Iterator<Item = Rank>) -> Option<()> {
        let Self { dominance, predecessors, budget, points, is_marked, .. } = self;
        let mut mark = |point: u32, points: &mut Vec<u32>| {
            if !std::mem::replace(&mut is_marked[point as usize], true) {
                points.push(point);
            }
        };
        for block in readers.filter(|&block| !value.is_defined_in(dominance, block)) {
            mark(start_of(block), points);
        }
        let mut next = 0;
        while let Some(&point) = points.get(next) {
            next += 1;
            let block = Rank::from_raw(point / 2);
            if point == start_of(block) {
                *budget = budget.checked_sub(predecessors[block].len())?;
                predecessors[block].iter().for_each(|&from| mark(end_of(from), points));
            } else if !value.is_defined_in(dominance, block) {
                mark(start_of(block), points);
            }
        }
        Some(())
    }

    fn marked_runs(&self, value: Value<'ir>) -> Occupancy<Value<'ir>> {
        let is_marked = |point: u32| self.is_marked.get(point as usize) == Some(&true);
        let starts = self.points.iter().filter(|point| !is_marked(point.wrapping_sub(1)));
        Occupancy::from_disjoint(starts.map(|&start| {
            let length = self.is_marked[start as usize..].iter().take_while(|&&is| is).count();
            Segment { start, end: start + length as u32, value }
        }))
    }
}
