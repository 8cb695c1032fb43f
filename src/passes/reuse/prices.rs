//! What each instruction of a loop costs, and what it would cost to carry.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::body::{Body, Id, Runs};
use super::memory::{Access, Memory};
use super::numbering::{delays, depends_on};
use crate::analysis::loops::cost::{UNIT, free_registers, time};
use crate::llvm::{Host, Opcode};

/// A load from the next address is nearly free beside the shuffle that would replace it.
const CONTIGUOUS_VECTOR_LOAD: u32 = UNIT / 2;
/// In scalar code a phi is a move, while a load is mostly folded into its user.
const SCALAR_PHI: u32 = UNIT;
/// A value that goes through memory into a later trip holds that up. For the very next trip, LLVM
/// forwards the store itself where that pays.
const STORE_TO_LOAD: u32 = 4 * UNIT;
/// A loop of more instructions has other work to do in that time.
const MAX_WAITING_SIZE: usize = 28;

pub struct Prices {
    pub lanes: u32,
    pub to_compute: IndexVec<Id, u32>,
    /// For one trip.
    pub to_carry: IndexVec<Id, u32>,
    /// How many more phis fit in general registers, and in vector registers.
    pub free_registers: [u32; 2],
}

impl Prices {
    pub fn new<'ir>(
        host: Host<'ir>,
        body: &Body<'_, 'ir>,
        memory: &Memory<'_, 'ir>,
        lanes: u32,
    ) -> Self {
        let target = host.target(body.latch.function());
        let mut splices = FxHashMap::default();
        let to_carry = body.nodes.indices().map(|id| match body.value(id).ty() {
            ty if lanes > 1 && !ty.is_void() => {
                *splices.entry(ty).or_insert_with(|| UNIT * target.splice_cost(ty, lanes).max(1))
            }
            _ => SCALAR_PHI,
        });
        let to_carry: IndexVec<Id, u32> = to_carry.collect();
        let phis = delays(body, memory, false);
        let to_compute = body.nodes.iter_enumerated().map(|(id, node)| {
            let is_contiguous = |Access { address, .. }: &Access<'ir>| {
                address.step.as_constant().is_some_and(|step| step.abs() <= address.bytes.into())
            };
            // A counter or a sum is widened without a shuffle.
            let shifts =
                phis[id].as_ref().is_some_and(|delay| !depends_on(body, &phis, delay.source, id));
            let cost = match node.instruction.opcode() {
                Opcode::Phi if shifts => to_carry[id],
                Opcode::Load if lanes > 1 && memory.access(id).is_some_and(is_contiguous) => {
                    CONTIGUOUS_VECTOR_LOAD
                }
                Opcode::Load if lanes > 1 => UNIT * lanes.min(4),
                Opcode::Load
                    if body.nodes.len() <= MAX_WAITING_SIZE
                        && memory.stores_read_by(id).any(|(_, trips)| (2..4).contains(&trips)) =>
                {
                    STORE_TO_LOAD
                }
                _ => time(host, node.instruction, lanes),
            };
            if node.runs == Runs::Sometimes && lanes == 1 { cost / 2 } else { cost }
        });
        let free_registers = free_registers(body.nest, body.nest.root);
        Self { lanes, to_compute: to_compute.collect(), to_carry, free_registers }
    }

    /// So far each conditional block counts for half. A profile or a hint may know better.
    pub fn weigh<'ir>(&mut self, host: Host<'ir>, body: &Body<'_, 'ir>) -> &Self {
        let costs = self.to_compute.iter_mut().zip(&body.nodes);
        for (cost, node) in
            costs.filter(|(_, node)| self.lanes == 1 && node.runs == Runs::Sometimes)
        {
            let share = host.frequency(node.instruction.block()) / host.frequency(body.entry.to);
            *cost = (f64::from(2 * *cost) * share.min(1.0)).round() as u32;
        }
        self
    }

    /// The cost of a trip as it is.
    pub fn total(&self) -> u32 {
        self.to_compute.iter().sum()
    }
}
