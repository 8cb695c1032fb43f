//! Proves that one value repeats another, and that its first values can be had before the loop.
//!
//! A *consumer* repeats its *source* at distance `d` if on each trip `i >= d` it equals the source
//! on trip `i - d`. The proof translates the consumer round the back edge, one operand at a time.

use rustc_hash::FxHashMap;

use super::Options;
use super::body::{Body, Id, Runs};
use super::memory::{Check, Memory};
use super::numbering::{Delays, number};
use crate::llvm::Value;

/// A consumer tries this many of the next newer values as its source.
const MAX_SOURCES: usize = 8;

pub struct Link {
    pub consumer: Id,
    pub source: Id,
    pub distance: u32,
    pub proof: Proof,
}

#[derive(Clone, Default)]
pub struct Proof {
    /// Each instruction under the source, with the one under the consumer for which it stands in.
    pub stand_ins: Vec<(Id, Id)>,
    /// The loads under the consumer that read what a store left, with the value and its age.
    pub forwarded: Vec<(Id, Id, u32)>,
    pub checks: Vec<Check>,
    /// The first values are safe to compute only if the back edge is taken this often.
    pub min_back_edges: u32,
}

impl Proof {
    /// Whether an instruction is under the source or the consumer.
    pub fn involves(&self, id: Id) -> bool {
        self.copied().any(|it| it == id) || self.stand_ins.iter().any(|it| it.0 == id)
    }

    /// The instructions under the consumer whose first values are computed before the loop.
    pub fn copied(&self) -> impl Iterator<Item = Id> {
        self.stand_ins.iter().map(|it| it.1).chain(self.forwarded.iter().map(|it| it.0))
    }
}

impl Link {
    pub fn needs_versioning(&self) -> bool {
        !self.proof.checks.is_empty() || self.proof.min_back_edges > 0
    }
}

/// The links, with operands before their users, and what stopped the other values that repeat.
pub fn find_links<'ir>(
    body: &Body<'ir>,
    memory: &Memory<'ir>,
    delays: &Delays,
    options: Options,
) -> (Vec<Link>, Vec<(Id, &'static str)>) {
    let numbers = number(body, memory, delays);
    let mut order: Vec<Id> = body.nodes.indices().collect();
    order.sort_by_key(|&id| (numbers[id], std::cmp::Reverse(body.nodes[id].runs)));

    let (mut links, mut obstacles) = (Vec::new(), Vec::new());
    for sequence in order.chunk_by(|&a, &b| numbers[a].sequence == numbers[b].sequence) {
        // Newer values go first, so that it is known which of them every trip has.
        let mut sources: Vec<Id> = Vec::new();
        for (index, &consumer) in sequence.iter().enumerate().rev() {
            let node = &body.nodes[consumer];
            let lead = numbers[consumer].lead;
            let is_wanted = node.is_operation() || node.is_plain_load();
            let mut obstacle = (is_wanted
                && sequence[index..].iter().any(|&it| numbers[it].lead > lead))
            .then_some("the newer value is not computed on every trip");
            let newer =
                sources.iter().rev().filter(|&&source| is_wanted && numbers[source].lead > lead);
            let link = newer.take(MAX_SOURCES).find_map(|&source| {
                let distance = u32::try_from(numbers[source].lead - lead).unwrap_or(u32::MAX);
                let mut prover = Prover {
                    body,
                    memory,
                    delays,
                    proof: Proof::default(),
                    known: FxHashMap::default(),
                };
                let outcome = if distance > options.max_distance {
                    Err("the distance is above max-distance")
                } else {
                    prover.repeats(body.value(consumer), body.value(source), distance)
                };
                obstacle = outcome.err();
                outcome.ok().map(|()| Link { consumer, source, distance, proof: prover.proof })
            });
            if link.is_some() || node.runs != Runs::Sometimes {
                sources.push(consumer);
            }
            links.extend(link);
            obstacles.extend(obstacle.map(|reason| (consumer, reason)));
        }
    }
    links.sort_by_key(|link| link.consumer);
    obstacles.sort_unstable();
    (links, obstacles)
}

type Verdict = Result<(), &'static str>;

const DIFFERENT: Verdict = Err("the first trips may differ");

struct Prover<'a, 'ir> {
    body: &'a Body<'ir>,
    memory: &'a Memory<'ir>,
    delays: &'a Delays,
    /// A branch of the search that fails may leave more here than is needed, but never less.
    proof: Proof,
    known: FxHashMap<(Id, Id, u32), Verdict>,
}

impl<'ir> Prover<'_, 'ir> {
    fn repeats(&mut self, consumer: Value<'ir>, source: Value<'ir>, distance: u32) -> Verdict {
        match (self.body.id(consumer), self.body.id(source)) {
            (None, None) if consumer == source => Ok(()),
            (Some(consumer), Some(source)) if distance == 0 && consumer == source => Ok(()),
            (Some(consumer), Some(source)) => {
                let key = (consumer, source, distance);
                if let Some(&verdict) = self.known.get(&key) {
                    return verdict;
                }
                let verdict = self.compare(consumer, source, distance);
                self.known.insert(key, verdict);
                verdict
            }
            _ => DIFFERENT,
        }
    }

    fn compare(&mut self, consumer: Id, source: Id, distance: u32) -> Verdict {
        let (body, node) = (self.body, &self.body.nodes[consumer]);
        let is_same_load = node.is_plain_load()
            && body.nodes[source].is_plain_load()
            && body.value(consumer).ty() == body.value(source).ty()
            && distance > 0
            && self.memory.distance(source, consumer) == Some(distance.into());
        let delay = self.delays[consumer].as_ref().filter(|delay| delay.trips <= distance);

        if is_same_load {
            let checks = self.memory.checks_between(body, source, consumer, distance.into());
            let checks = checks.ok_or("the memory may be written in between")?;
            self.run_early(consumer, distance)?;
            self.proof.checks.extend(checks);
        } else if let Some(delay) = delay {
            if node.carried.is_none() {
                self.run_early(consumer, delay.trips)?;
                self.proof.checks.extend(&delay.checks);
                self.proof.forwarded.push((consumer, delay.source, delay.trips));
            }
            return self.repeats(
                body.value(delay.source),
                body.value(source),
                distance - delay.trips,
            );
        } else if node.is_operation()
            && node.instruction.is_same_operation(body.nodes[source].instruction)
        {
            self.compare_operands(consumer, source, distance, false).or_else(|reason| {
                let may_swap = node.instruction.is_commutative();
                (may_swap && self.compare_operands(consumer, source, distance, true).is_ok())
                    .then_some(())
                    .ok_or(reason)
            })?;
        } else {
            return DIFFERENT;
        }
        self.proof.stand_ins.push((source, consumer));
        self.run_early(consumer, distance)
    }

    fn compare_operands(
        &mut self,
        consumer: Id,
        source: Id,
        distance: u32,
        swapped: bool,
    ) -> Verdict {
        let [ours, theirs] = [consumer, source].map(|id| self.body.nodes[id].instruction);
        (0..ours.operand_count()).try_for_each(|index| {
            let other = if swapped && index < 2 { 1 - index } else { index };
            self.repeats(ours.operand(index), theirs.operand(other), distance)
        })
    }

    /// Whether the first `trips` executions of an instruction can be moved before the loop.
    fn run_early(&mut self, id: Id, trips: u32) -> Verdict {
        let is_counted = self.memory.back_edges.is_some();
        match early_safety(self.body, self.memory, id) {
            _ if trips == 0 || self.body.nodes[id].instruction.is_speculatable() => Ok(()),
            Runs::Always if trips == 1 || is_counted => Ok(()),
            Runs::OnFullTrips if self.memory.may_version => {
                self.proof.min_back_edges = self.proof.min_back_edges.max(trips);
                Ok(())
            }
            _ => Err("its first values would run code that a short loop does not"),
        }
    }
}

/// On which trips an instruction cannot trap, because it runs or another load of its address does.
fn early_safety<'ir>(body: &Body<'ir>, memory: &Memory<'ir>, id: Id) -> Runs {
    let node = &body.nodes[id];
    let is_twin = |other: &Id| {
        memory.distance(*other, id) == Some(0)
            && body.nodes[*other].instruction.is_same_operation(node.instruction)
    };
    let twins = body.nodes.indices().filter(|_| node.is_plain_load()).filter(is_twin);
    twins.map(|twin| body.nodes[twin].runs).fold(node.runs, Runs::max)
}
