//! Chooses the links to carry, by the cost of one trip.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};

use super::body::{Body, Id};
use super::matching::Link;
use super::memory::Memory;
use super::prices::Prices;
use crate::analysis::loops::cost::{Bid, UNIT, class_of, size};

/// Shuffles for a distance above one form a chain, which each later link lengthens.
const LONG_SHUFFLE: u32 = 3 * UNIT;
/// A phi for which no register is left is stored and loaded.
const SPILL: u32 = 2 * UNIT;
/// The test that a call has not set `errno`.
const ERROR_TEST: u32 = 3 * UNIT;
/// What the second level of cache delivers in the time of one simple operation.
const BYTES_PER_UNIT: u32 = 4;
/// The least saving, in percent of a trip, without and with a second copy of the loop.
const MIN_SAVING: u32 = 8;
const MIN_SAVING_COPIED: u32 = 15;
/// A saving that is worth a second copy, however much else the loop does.
const LARGE_SAVING: u32 = 24 * UNIT;
/// A loop that repeats its work walks a signal or a grid, and so is taken to be long.
const TRIPS: f64 = 256.0;
/// What carrying costs a trip that skips the work, by half, as conditional work is priced.
const IDLE_TRIP: u32 = 8 * UNIT;
const MAX_PATIENCE: u32 = 16;
/// More checks before a loop than this are not worth their code.
const MAX_CHECKS: usize = 12;

#[derive(Default)]
pub struct Choice {
    /// Indices of links, in order.
    pub links: Vec<usize>,
    pub before: u32,
    pub after: u32,
    pub lanes: u32,
    pub check_count: usize,
    pub phi_count: u32,
    /// How many trips run in a copy of the loop before values are carried, if any do.
    pub warm_up: Option<u32>,
    /// The instructions that are still computed.
    pub left: FixedBitSet,
}

impl Choice {
    pub fn saves(&self, percent: u32) -> bool {
        let saving = self.before.saturating_sub(self.after);
        saving >= UNIT && 100 * saving >= percent * self.before
    }

    pub fn copies_loop(&self) -> bool {
        self.check_count > 0 || self.warm_up.is_some()
    }

    /// How many trips that skip the repeated work are paid for by one that does it. It is at least as
    /// many as a new start would take.
    pub fn patience(&self) -> u32 {
        (self.before.saturating_sub(self.after) / IDLE_TRIP)
            .clamp(1, MAX_PATIENCE)
            .max(self.warm_up.unwrap_or(1))
    }

    pub fn bid(&self, body: &Body<'_, '_>) -> Bid {
        let copies = u32::from(self.check_count > 0) + u32::from(self.warm_up.is_some());
        let size = body.nodes.iter().map(|node| size(node.instruction)).sum::<u32>();
        let saving = f64::from(self.before - self.after) / f64::from(UNIT * self.lanes);
        Bid { growth: f64::from(copies * size), gain: TRIPS * saving }
    }

    pub fn pays(&self) -> bool {
        let is_large = self.before >= self.after + LARGE_SAVING;
        self.saves(if self.copies_loop() && !is_large { MIN_SAVING_COPIED } else { MIN_SAVING })
            && self.check_count <= MAX_CHECKS
    }
}

pub fn choose(body: &Body<'_, '_>, prices: &Prices, links: &[Link], force: bool) -> Choice {
    let mut model = Model::new(body, prices, links);
    let before = model.evaluate().map_or(0, |trip| trip.cost);
    let in_place = model.search(|link| !link.needs_copy(), force, before);
    if !links.iter().any(Link::needs_copy) {
        return in_place;
    }
    let copied = model.search(|_| true, force, before);
    let gain =
        Choice { before: in_place.after, links: Vec::new(), left: FixedBitSet::new(), ..copied };
    if force || gain.pays() || !in_place.pays() { copied } else { in_place }
}

/// Whether a trip would wait for its memory as long as it does now. Arithmetic overlaps with that
/// wait, so to save some gains nothing, and the other order of the loads may well lose.
pub fn is_bound_by_memory(memory: &Memory<'_, '_>, choice: &Choice) -> bool {
    let accesses =
        memory.accesses.indices().filter_map(|id| Some((id, &memory.access(id)?.address)));
    let moving = Vec::from_iter(accesses.filter(|(_, address)| !address.is_fixed()));
    let bytes = choice.lanes * moving.iter().map(|(_, address)| address.bytes).sum::<u32>();
    moving.iter().all(|(id, _)| choice.left[id.index()])
        && bytes * UNIT >= choice.before * BYTES_PER_UNIT
}

struct Model<'a, 'ir> {
    body: &'a Body<'a, 'ir>,
    prices: &'a Prices,
    links: &'a [Link],
    operands: IndexVec<Id, Vec<Id>>,
    /// The instructions with an effect or a user after the loop, but for `maths_calls`.
    roots: Vec<Id>,
    /// These stay unless they are carried, even if their results are not used.
    maths_calls: Vec<Id>,
    carried: IndexVec<Id, Option<usize>>,
}

/// One trip under some choice.
struct Trip {
    cost: u32,
    phi_count: u32,
    computed: FixedBitSet,
    links: FixedBitSet,
}

impl<'a, 'ir> Model<'a, 'ir> {
    fn new(body: &'a Body<'a, 'ir>, prices: &'a Prices, links: &'a [Link]) -> Self {
        let is_root = |&id: &Id| {
            let node = &body.nodes[id];
            let is_optional =
                node.is_operation() || node.is_plain_load() || node.instruction.as_phi().is_some();
            !is_optional
                || node.instruction.uses().any(|operand| body.id(operand.user().value()).is_none())
        };
        Self {
            body,
            prices,
            links,
            operands: body.nodes.indices().map(|id| body.operands(id).collect()).collect(),
            roots: body.nodes.indices().filter(is_root).collect(),
            maths_calls: body
                .nodes
                .indices()
                .filter(|&id| body.nodes[id].errors.is_some())
                .collect(),
            carried: index_vec![None; body.nodes.len()],
        }
    }

    /// A trip with the present choice. Nothing if a link lacks a condition that it needs.
    fn evaluate(&self) -> Option<Trip> {
        let mut computed = FixedBitSet::with_capacity(self.body.nodes.len());
        let mut links = FixedBitSet::with_capacity(self.links.len());
        // For how many trips each value is kept.
        let mut ages = index_vec![0; self.body.nodes.len()];
        let (mut cost, mut pending) = (0, self.roots.clone());
        pending.extend(self.maths_calls.iter().filter(|&&call| self.carried[call].is_none()));
        let dropped = self.maths_calls.iter().filter_map(|&call| self.carried[call]);
        for source in dropped.clone().map(|index| self.links[index].source) {
            if self.carried[source].is_none() || self.body.nodes[source].errors.is_none() {
                cost += ERROR_TEST;
                pending.push(source);
            }
        }
        while let Some(id) = pending.pop() {
            match self.carried[id] {
                Some(index) if !links.put(index) => {
                    let Link { source, distance, .. } = self.links[index];
                    ages[source] = distance.max(ages[source]);
                    pending.push(source);
                }
                None if !computed.put(id.index()) => {
                    cost += self.prices.to_compute[id];
                    pending.extend(&self.operands[id]);
                }
                _ => {}
            }
        }
        dropped.for_each(|index| links.insert(index));
        let mut needed = links.ones().flat_map(|index| &self.links[index].needs);
        needed.all(|&id| self.carried[id].is_some()).then_some(())?;
        let cost = cost + self.cost_of_phis(&ages, &computed);
        Some(Trip { cost, phi_count: ages.iter().sum(), computed, links })
    }

    fn cost_of_phis(&self, ages: &IndexVec<Id, u32>, computed: &FixedBitSet) -> u32 {
        let Prices { lanes, to_carry, free_registers, .. } = self.prices;
        let (mut cost, mut free) = (0, free_registers.map(i64::from));
        for (id, node) in self.body.nodes.iter_enumerated() {
            let class = if *lanes > 1 { 1 } else { class_of(node.instruction.ty()) };
            // A phi of the loop's own that is no longer needed gives its register back.
            free[class] +=
                i64::from(node.carried.is_some() && !computed[id.index()]) - i64::from(ages[id]);
            cost += ages[id] * to_carry[id]
                + u32::from(*lanes > 1) * ages[id].saturating_sub(1) * LONG_SHUFFLE;
        }
        cost + SPILL * free.iter().map(|&left| (-left).max(0) as u32).sum::<u32>()
    }

    /// Starts with all links, then drops or adds one at a time while that costs no more. Operands go
    /// first, so that only the largest expressions are left when their own turn comes.
    fn search(&mut self, is_allowed: impl Fn(&Link) -> bool, force: bool, before: u32) -> Choice {
        let links = self.links;
        self.carried.iter_mut().for_each(|link| *link = None);
        let allowed: Vec<_> = (0..links.len()).filter(|&index| is_allowed(&links[index])).collect();
        allowed.iter().for_each(|&index| self.carried[links[index].consumer] = Some(index));

        let mut best = self.evaluate().expect("a link with needs is allowed only if all are");
        for _ in 0..if force { 0 } else { 2 } {
            for &index in &allowed {
                let consumer = links[index].consumer;
                let was = self.carried[consumer];
                self.carried[consumer] = was.xor(Some(index));
                match self.evaluate() {
                    Some(tried) if tried.cost < best.cost + u32::from(was.is_some()) => {
                        best = tried
                    }
                    _ => self.carried[consumer] = was,
                }
            }
        }

        let proofs = best.links.ones().map(|index| &links[index].proof).collect::<Vec<_>>();
        let first_trip = proofs.iter().map(|proof| proof.first_trip).max();
        Choice {
            links: best.links.ones().collect(),
            before,
            after: best.cost,
            phi_count: best.phi_count,
            lanes: self.prices.lanes,
            check_count: BTreeSet::from_iter(proofs.iter().flat_map(|proof| &proof.checks)).len(),
            warm_up: first_trip.filter(|_| proofs.iter().any(|proof| proof.needs_warm_up)),
            left: best.computed,
        }
    }
}
