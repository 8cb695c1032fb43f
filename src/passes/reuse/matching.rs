//! Finds a source for each value that repeats.

use std::cmp::Reverse;

use index_vec::{IndexVec, index_vec};

use super::body::{Body, Id, Runs};
use super::memory::Memory;
use super::numbering::{Delays, number};
use super::options::Options;
use super::proof::{Facts, Gate, Proof, prove};
use crate::llvm::{Instruction, Opcode};

/// A consumer tries this many of the next newer values as its source.
const MAX_SOURCES: usize = 8;

pub struct Link {
    pub consumer: Id,
    pub source: Id,
    pub distance: u32,
    pub proof: Proof,
    /// The conditions that must be carried with it. Computed twice, one might round otherwise, and
    /// the consumer would run where the source has not.
    pub needs: Vec<Id>,
}

impl Link {
    pub fn needs_copy(&self) -> bool {
        !self.proof.checks.is_empty() || self.proof.needs_warm_up
    }
}

/// A value that repeats, and why it cannot be carried.
pub type Obstacle = (Id, &'static str);

/// The links, with operands before their users, and what stopped the other values that repeat.
pub fn find_links<'ir>(
    body: &Body<'_, 'ir>,
    memory: &Memory<'_, 'ir>,
    delays: &Delays,
    lanes: u32,
    options: Options,
) -> (Vec<Link>, Vec<Obstacle>) {
    let numbers = number(body, memory, delays);
    let facts = Facts { body, memory, delays, numbers: &numbers };
    let mut order: Vec<Id> = body.nodes.indices().collect();
    order.sort_by_key(|&id| (numbers[id], Reverse(body.nodes[id].runs)));

    let (mut links, mut obstacles) = (Vec::new(), Vec::new());
    for sequence in order.chunk_by(|&a, &b| numbers[a].sequence == numbers[b].sequence) {
        for &consumer in sequence.iter().filter(|&&id| body.nodes[id].carried.is_none()) {
            let newer = sequence.partition_point(|&id| numbers[id].lead <= numbers[consumer].lead);
            match best_link(facts, consumer, &sequence[newer..], options) {
                Some(Ok(link)) => links.push(link),
                Some(Err(reason)) => obstacles.push((consumer, reason)),
                None => {}
            }
        }
    }
    links.sort_by_key(|link| link.consumer);
    links.retain(|link| {
        let is_fit = lanes == 1 || options.force || body.can_flatten(link.source);
        obstacles
            .extend((!is_fit).then_some((link.consumer, "the loop could no longer be vectorised")));
        is_fit
    });
    carry_gates(body, &mut links, &mut obstacles);
    obstacles.sort_unstable();
    (links, obstacles)
}

/// Takes the nearest source that needs no warm-up, or else the nearest that always runs.
fn best_link(
    facts: Facts,
    consumer: Id,
    newer: &[Id],
    options: Options,
) -> Option<Result<Link, &'static str>> {
    let Facts { body, numbers, .. } = facts;
    // Only a call itself can be asked whether it has failed.
    let is_fit = |&id: &Id| {
        (body.nodes[consumer].errors.is_none() || body.nodes[id].maths.is_some())
            && !is_computed_address(body.nodes[id].instruction)
    };
    let attempt = |source: Id| {
        let distance = u32::try_from(numbers[source].lead - numbers[consumer].lead).ok();
        let distance = distance.filter(|&trips| trips <= options.max_distance);
        let distance = distance.ok_or("the distance is above max-distance")?;
        let proof = prove(facts, consumer, source, distance)?;
        Ok(Link { consumer, source, distance, proof, needs: Vec::new() })
    };
    let mut attempts = Vec::new();
    for source in newer.iter().copied().filter(is_fit).take(MAX_SOURCES) {
        match attempt(source) {
            Ok(link) if !link.proof.needs_warm_up => return Some(Ok(link)),
            other => attempts.push(other),
        }
    }
    attempts.into_iter().min_by_key(|attempt| match attempt {
        Ok(link) => u8::from(body.nodes[link.source].runs == Runs::Sometimes),
        Err(_) => 2,
    })
}

/// LLVM's vectoriser gets a phi of such an address wrong, if the address has a stride and is loaded
/// from: see `workloads/hunt/llvm-faults/carried-address.ll`. Strength reduction makes it cheap anyway.
fn is_computed_address(source: Instruction<'_>) -> bool {
    source.ty().is_pointer() && !matches!(source.opcode(), Opcode::Load | Opcode::Call)
}

/// Ties each link to those of the conditions on which it rests, and drops it if there are none.
fn carry_gates(body: &Body<'_, '_>, links: &mut Vec<Link>, obstacles: &mut Vec<Obstacle>) {
    let mut settled = links.iter().all(|link| link.proof.gates.is_empty());
    while !settled {
        let mut steps = index_vec![None; body.nodes.len()];
        links.iter().for_each(|link| {
            steps[link.consumer] = Some((link.source, link.distance, link.proof.first_trip))
        });
        let count = links.len();
        links.retain_mut(|link| {
            link.needs.clear();
            let gates = link.proof.gates.clone();
            let is_tied = gates.into_iter().all(|gate| tie(body, &steps, link, gate).is_some());
            obstacles
                .extend((!is_tied).then_some((link.consumer, "its condition cannot be carried")));
            is_tied
        });
        settled = links.len() == count;
    }
}

/// Follows phis and links from the consumer's condition to the source's. A step has the source, the
/// distance and the first trip of a link.
fn tie(
    body: &Body<'_, '_>,
    steps: &IndexVec<Id, Option<(Id, u32, u32)>>,
    link: &mut Link,
    gate: Gate,
) -> Option<()> {
    let (mut condition, mut trips) = (gate.consumer, 0);
    while trips < gate.distance {
        let (next, distance, first_trip) = match body.nodes[condition].carried {
            Some((_, next)) => (body.id(next)?, 1, 1),
            None => steps[condition].inspect(|_| link.needs.push(condition))?,
        };
        link.proof.first_trip = link.proof.first_trip.max(gate.age + trips + first_trip);
        (condition, trips) = (next, trips + distance);
    }
    (condition == gate.source && trips == gate.distance).then_some(())
}
