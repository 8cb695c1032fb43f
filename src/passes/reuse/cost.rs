//! Chooses the links to carry, by the cost of one trip.

use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};

use super::body::{Body, Id, Runs};
use super::matching::Link;
use super::memory::Memory;
use super::numbering::{delays, depends_on};
use crate::llvm::{Function, Opcode, Target};

/// Costs count in quarters of a simple operation.
pub const UNIT: u32 = 4;
/// A load from the next address is nearly free beside the shuffle that would replace it.
const CONTIGUOUS_VECTOR_LOAD: u32 = UNIT / 2;
/// In scalar code a phi is a move, which renaming or unrolling mostly hides.
const SCALAR_PHI: u32 = UNIT / 2;
/// Shuffles for a distance above one form a chain, which each later link lengthens.
const LONG_SHUFFLE: u32 = 3 * UNIT;
/// A value that goes through memory into a later trip holds that up. For the very next trip, LLVM
/// forwards the store itself where that pays.
const STORE_TO_LOAD: u32 = 4 * UNIT;
/// A call that the target knows nothing about.
const CALL: u32 = 10 * UNIT;
/// A phi for which no register is left is stored and loaded.
const SPILL: u32 = 3 * UNIT;
/// Registers that a loop needs for its passing values.
const SCRATCH_REGISTERS: u32 = 4;
/// The least saving, in percent of a trip, without and with a second copy of the loop.
const MIN_SAVING: u32 = 8;
const MIN_SAVING_VERSIONED: u32 = 15;
/// More checks before a loop than this are not worth their code.
const MAX_CHECKS: usize = 12;

#[derive(Default)]
pub struct Choice {
    /// Indices of links.
    pub links: Vec<usize>,
    pub before: u32,
    pub after: u32,
    pub lanes: u32,
    pub check_count: usize,
    pub is_versioned: bool,
}

impl Choice {
    pub fn pays(&self) -> bool {
        let saving = self.before.saturating_sub(self.after);
        let percent = if self.is_versioned { MIN_SAVING_VERSIONED } else { MIN_SAVING };
        saving >= UNIT && 100 * saving >= percent * self.before && self.check_count <= MAX_CHECKS
    }
}

/// How many lanes the vectoriser will probably give the loop.
pub fn expected_lanes<'ir>(
    function: Function<'ir>,
    target: Target<'ir>,
    body: &Body<'ir>,
    memory: &Memory<'ir>,
) -> u32 {
    let tag = |name| body.latch.loop_tag(name);
    let is_forbidden = tag("llvm.loop.vectorize.enable") == Some(0)
        || tag("llvm.loop.vectorize.width") == Some(1)
        || tag("llvm.loop.isvectorized") == Some(1);
    if is_forbidden || memory.back_edges.is_none() {
        return 1;
    }
    let phis = delays(body, memory, false);
    let mut widest = 0;
    for (id, node) in body.nodes.iter_enumerated() {
        let (instruction, ty) = (node.instruction, node.instruction.ty());
        let is_opaque_call =
            instruction.opcode() == Opcode::Call && !ty.is_void() && !instruction.is_pure();
        // Even distances leave room for vectors of two or more.
        let is_reloaded_soon = node.is_plain_load()
            && memory.stores_read_by(id).any(|(store, it)| store > id && it % 2 == 1 && it < 8);
        let is_ordered_sum = phis[id].as_ref().is_some_and(|delay| {
            ty.is_float()
                && !body.nodes[delay.source].instruction.allows_reassociation()
                && depends_on(body, &phis, delay.source, id)
        });
        if ty.is_vector() || is_opaque_call || is_reloaded_soon || is_ordered_sum {
            return 1;
        }
        let is_reduction = node.carried.is_some() && ty.is_float();
        widest = widest.max(if is_reduction {
            function.allocation_bits(ty) as u32
        } else {
            8 * node.effects.plain_bytes
        });
    }
    target.vector_bits().checked_div(widest).unwrap_or(1).max(1)
}

pub fn choose<'ir>(
    target: Target<'ir>,
    body: &Body<'ir>,
    memory: &Memory<'ir>,
    links: &[Link],
    lanes: u32,
    force: bool,
) -> Choice {
    if links.is_empty() {
        return Choice::default();
    }
    let mut model = Model::new(target, body, memory, links, lanes);
    let before = model.evaluate().map_or(0, |(cost, _)| cost);
    let unchecked = model.search(|link| !link.needs_versioning(), force, before);
    if !links.iter().any(Link::needs_versioning) {
        return unchecked;
    }
    let checked = model.search(|_| true, force, before);
    let gain = Choice { before: unchecked.after, links: Vec::new(), ..checked };
    if force || gain.pays() || !unchecked.pays() { checked } else { unchecked }
}

struct Model<'a, 'ir> {
    body: &'a Body<'ir>,
    links: &'a [Link],
    lanes: u32,
    costs: IndexVec<Id, u32>,
    /// What it costs to carry each value for one trip.
    phi_costs: IndexVec<Id, u32>,
    operands: IndexVec<Id, Vec<Id>>,
    /// The instructions with an effect, or a user after the loop.
    roots: Vec<Id>,
    /// How many phis fit in general registers, and in vector registers.
    free_registers: [u32; 2],
    carried: IndexVec<Id, Option<usize>>,
}

impl<'a, 'ir> Model<'a, 'ir> {
    fn new(
        target: Target<'ir>,
        body: &'a Body<'ir>,
        memory: &Memory<'ir>,
        links: &'a [Link],
        lanes: u32,
    ) -> Self {
        let cost = |id: Id| {
            let node = &body.nodes[id];
            let is_contiguous = |it: super::memory::Access<'ir>| {
                it.address.step.as_constant().is_some_and(|step| step.abs() <= it.bytes.into())
            };
            let cost = match node.instruction.opcode() {
                Opcode::Phi | Opcode::GetElementPtr => 0,
                Opcode::Load if lanes > 1 && memory.accesses[id].is_some_and(is_contiguous) => {
                    CONTIGUOUS_VECTOR_LOAD
                }
                Opcode::Load if lanes > 1 => UNIT * lanes.min(4),
                Opcode::Load if memory.stores_read_by(id).any(|(_, it)| (2..4).contains(&it)) => {
                    STORE_TO_LOAD
                }
                _ if node.effects.is_const_call => CALL * lanes,
                _ => UNIT * target.throughput_cost(node.instruction, lanes),
            };
            if node.runs == Runs::Sometimes && lanes == 1 { cost / 2 } else { cost }
        };
        let phi_cost = |id: Id| match body.value(id).ty() {
            ty if lanes > 1 && !ty.is_void() => UNIT * target.splice_cost(ty, lanes).max(1),
            _ => SCALAR_PHI,
        };
        let is_root = |&id: &Id| {
            let node = &body.nodes[id];
            let is_optional =
                node.is_operation() || node.is_plain_load() || node.instruction.as_phi().is_some();
            !is_optional || node.instruction.uses().any(|it| body.id(it.user().value()).is_none())
        };

        let mut model = Self {
            body,
            links,
            lanes,
            costs: body.nodes.indices().map(cost).collect(),
            phi_costs: body.nodes.indices().map(phi_cost).collect(),
            operands: body.nodes.indices().map(|id| body.operands(id).collect()).collect(),
            roots: body.nodes.indices().filter(is_root).collect(),
            free_registers: [false, true]
                .map(|it| target.register_count(it).saturating_sub(SCRATCH_REGISTERS)),
            carried: index_vec![None; body.nodes.len()],
        };
        // A counter or a sum is widened without a shuffle.
        let phis = delays(body, memory, false);
        for (id, node) in body.nodes.iter_enumerated().filter(|(_, node)| node.carried.is_some()) {
            let shifts =
                phis[id].as_ref().is_some_and(|it| !depends_on(body, &phis, it.source, id));
            model.costs[id] =
                if shifts && !node.instruction.ty().is_void() { model.phi_costs[id] } else { 0 };
        }
        model
    }

    /// The cost of a trip with the present choice, and the instructions that then matter. Nothing if
    /// a value is carried from one that some trips lack.
    fn evaluate(&self) -> Option<(u32, FixedBitSet)> {
        let mut live = FixedBitSet::with_capacity(self.costs.len());
        let mut pending = self.roots.clone();
        let (mut cost, mut phis) = (0, [0, 0]);
        while let Some(id) = pending.pop() {
            if live.put(id.index()) {
                continue;
            }
            let registers = if let Some(index) = self.carried[id] {
                let Link { source, distance, .. } = self.links[index];
                if self.body.nodes[source].runs == Runs::Sometimes && self.carried[source].is_none()
                {
                    return None;
                }
                cost += distance * self.phi_costs[id]
                    + u32::from(self.lanes > 1) * (distance - 1) * LONG_SHUFFLE;
                pending.push(source);
                distance
            } else {
                cost += self.costs[id];
                pending.extend(&self.operands[id]);
                u32::from(self.body.nodes[id].carried.is_some())
            };
            if registers > 0 {
                let ty = self.body.value(id).ty();
                phis[usize::from(self.lanes > 1 || ty.is_float() || ty.is_vector())] += registers;
            }
        }
        let spills =
            (0..2).map(|class| u32::saturating_sub(phis[class], self.free_registers[class]));
        Some((cost + SPILL * spills.sum::<u32>(), live))
    }

    /// Starts with all links, then drops or adds one at a time while that costs no more. Operands go
    /// first, so that only the largest expressions are left when their own turn comes.
    fn search(&mut self, is_allowed: impl Fn(&Link) -> bool, force: bool, before: u32) -> Choice {
        let links = self.links;
        self.carried.iter_mut().for_each(|link| *link = None);
        let mut allowed: Vec<_> =
            (0..links.len()).filter(|&index| is_allowed(&links[index])).collect();
        allowed.iter().for_each(|&index| self.carried[links[index].consumer] = Some(index));
        let is_stranded = |carried: &IndexVec<Id, Option<usize>>, index: usize| {
            let source = links[index].source;
            self.body.nodes[source].runs == Runs::Sometimes && carried[source].is_none()
        };
        while let Some(position) =
            allowed.iter().position(|&index| is_stranded(&self.carried, index))
        {
            self.carried[links[allowed.remove(position)].consumer] = None;
        }

        let mut best = self.evaluate().expect("every source exists");
        for _ in 0..if force { 0 } else { 2 } {
            for &index in &allowed {
                let consumer = links[index].consumer;
                let was = self.carried[consumer];
                self.carried[consumer] = was.xor(Some(index));
                match self.evaluate() {
                    Some(tried) if tried.0 < best.0 + u32::from(was.is_some()) => best = tried,
                    _ => self.carried[consumer] = was,
                }
            }
        }

        let (after, live) = best;
        let chosen: Vec<_> = live.ones().filter_map(|id| self.carried[id]).collect();
        let checks = chosen.iter().flat_map(|&index| &links[index].proof.checks);
        Choice {
            before,
            after,
            lanes: self.lanes,
            check_count: std::collections::BTreeSet::from_iter(checks).len(),
            is_versioned: chosen.iter().any(|&index| links[index].needs_versioning()),
            links: chosen,
        }
    }
}
