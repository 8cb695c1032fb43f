//! Where each demoted value needs a slot to itself.
//!
//! A *tenancy* is a set of block starts and ends, each with the value that must be in the slot
//! there. A phi has one for its *arrival*, from the ends of its predecessors to the start of its
//! block. A value has one for its *stay*, from the end of its block to the last block that reads it.

use index_vec::IndexVec;

use super::plan::{Demoted, Plan, ValueId};
use crate::analysis::Dominance;
use crate::graph::{Lists, Liveness, Occupancy, Rank, Segment, index_type};
use crate::llvm::Value;

/// Live ranges can add up to the square of a function's size. Finding them may take this many steps
/// for each value, and as many again for each block and edge. A range that is not found in time is
/// taken to be all that the value dominates.
const STEPS_PER_ITEM: usize = 64;

index_type! {
    /// The index of a tenancy.
    pub struct Tenancy
}

pub fn start_of(block: Rank) -> u32 {
    2 * block.raw()
}

pub fn end_of(block: Rank) -> u32 {
    2 * block.raw() + 1
}

/// The tenancies of one value. They are the same one unless they interfere.
#[derive(Clone, Copy)]
pub struct Tenancies {
    pub arrival: Option<Tenancy>,
    pub stay: Option<Tenancy>,
}

pub struct Ranges<'ir> {
    pub of_value: IndexVec<ValueId, Tenancies>,
    /// Each with the value that it is for.
    pub tenancies: IndexVec<Tenancy, (ValueId, Occupancy<Value<'ir>>)>,
    pub is_approximate: bool,
}

impl<'ir> Ranges<'ir> {
    /// With `isolates`, a store for an edge that is then not taken never touches a phi's stay.
    pub fn new(dominance: &Dominance<'ir>, plan: &Plan<'ir>, isolates: bool) -> Self {
        let transfers = plan.transfers.items().iter().filter(|it| !it.is_passed_through);
        let copied_in =
            transfers.filter_map(|transfer| Some((transfer.source_id?, transfer.block)));
        let copied_in = Lists::<ValueId, Rank>::grouped(plan.values.len(), copied_in);
        let graph = dominance.graph();
        let mut finder = StayFinder {
            dominance,
            liveness: Liveness::new(graph, dominance.tree()),
            budget: STEPS_PER_ITEM * (graph.node_count() + graph.edge_count()),
            points: Vec::new(),
            is_approximate: false,
        };

        let mut tenancies = IndexVec::with_capacity(plan.values.len());
        let of_value = plan.values.iter_enumerated().map(|(id, value)| {
            let reads = plan.reads[id].iter().filter(|_| value.is_reloaded).map(|read| read.block);
            let copies = copied_in[id].iter().filter(|_| value.is_reloaded || plan.keeps_sources);
            let mut stay = finder.find(value, reads.chain(copies.copied()));
            let mut arrival = arrival(plan, id);

            let may_join = !isolates || value.instruction.block().is_catchswitch();
            let is_joined =
                may_join && arrival.as_mut().zip(stay.as_mut()).is_some_and(|(a, b)| a.absorb(b));
            let mut add = |occupancy| tenancies.push((id, occupancy));
            let arrival = arrival.map(&mut add);
            let stay =
                if is_joined { arrival } else { stay.filter(|_| value.is_reloaded).map(add) };
            Tenancies { arrival, stay }
        });
        Self { of_value: of_value.collect(), tenancies, is_approximate: finder.is_approximate }
    }
}

fn arrival<'ir>(plan: &Plan<'ir>, id: ValueId) -> Option<Occupancy<Value<'ir>>> {
    let Demoted { instruction, block, origin, .. } = plan.values[id];
    instruction.as_phi()?.uses().next()?;
    let mut occupancy = Occupancy::default();
    occupancy.insert(Segment { start: start_of(block), end: end_of(block), value: origin });
    for transfer in &plan.transfers[id] {
        let start = end_of(transfer.block) - u32::from(transfer.is_passed_through);
        occupancy.insert(Segment {
            start,
            end: end_of(transfer.block) + 1,
            value: plan.moved(transfer),
        });
    }
    Some(occupancy)
}

struct StayFinder<'a, 'ir> {
    dominance: &'a Dominance<'ir>,
    liveness: Liveness<'a>,
    budget: usize,
    points: Vec<u32>,
    is_approximate: bool,
}

impl<'ir> StayFinder<'_, 'ir> {
    fn find(
        &mut self,
        value: &Demoted<'ir>,
        readers: impl Iterator<Item = Rank>,
    ) -> Option<Occupancy<Value<'ir>>> {
        let (dominance, tree) = (self.dominance, self.dominance.tree());
        let exposed = readers.filter(|&block| !value.is_defined_in(dominance, block));
        let defines =
            |node| tree.rank(node).is_some_and(|block| value.is_defined_in(dominance, block));
        self.budget += STEPS_PER_ITEM;
        let exposed = exposed.map(|block| tree.node(block));
        let live_in = self.liveness.live_in_within(exposed, defines, &mut self.budget);

        let mut occupancy = Occupancy::default();
        let Some(live_in) = live_in else {
            self.is_approximate = true;
            let end = start_of(tree.subtree(value.block).end);
            let start = end_of(value.block) + u32::from(value.instruction.next().is_none());
            occupancy.insert(Segment { start, end, value: value.origin });
            return Some(occupancy);
        };
        self.points.clear();
        for &node in live_in {
            let predecessors = dominance.graph().predecessors(node).iter();
            self.points.extend(predecessors.filter_map(|&from| tree.rank(from)).map(end_of));
            self.points.extend(tree.rank(node).map(start_of));
        }
        self.points.sort_unstable();
        for run in self.points.chunk_by(|a, b| b - a <= 1) {
            occupancy.insert(Segment {
                start: run[0],
                end: run[run.len() - 1] + 1,
                value: value.origin,
            });
        }
        (!live_in.is_empty()).then_some(occupancy)
    }
}
