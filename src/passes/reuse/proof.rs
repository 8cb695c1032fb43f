//! Proves that one value repeats another.
//!
//! A *consumer* repeats its *source* at distance `d` if on each trip `i`, but for the first few, it
//! equals the source on trip `i - d`. The proof goes down both expressions, and round the back edge
//! wherever one of them meets a phi of the header.

use rustc_hash::FxHashMap;

use super::body::{Body, Id, Runs};
use super::memory::{Memory, Preconditions};
use super::numbering::{Delays, Numbers};
use super::paths::Path;
use crate::analysis::Condition;
use crate::analysis::loops::runtime_checks::RuntimeCheckId;
use crate::llvm::{Opcode, Value};

#[derive(Clone, Default)]
pub struct Proof {
    /// Each instruction under the source, with the one under the consumer for which it stands in.
    pub stand_ins: Vec<(Id, Id)>,
    /// The phis of the header under the source that have no counterpart.
    pub passed_phis: Vec<Id>,
    /// The loads under the consumer that read what a store left, with the value and its age.
    pub forwarded: Vec<(Id, Id, u32)>,
    pub checks: Vec<RuntimeCheckId>,
    /// The writers that those keep from a stream.
    pub apart: Vec<(Id, Id)>,
    /// The conditions that have to repeat, for the source to have run when the consumer does.
    pub gates: Vec<Gate>,
    /// The first trip on which it holds.
    pub first_trip: u32,
    /// Whether the values of the trips before that can be had only by running them.
    pub needs_warm_up: bool,
}

#[derive(Clone, Copy)]
pub struct Gate {
    pub consumer: Id,
    pub source: Id,
    pub distance: u32,
    /// How many trips before the link's own consumer this one runs.
    pub age: u32,
}

impl Proof {
    /// The instructions under the consumer, of which first values are needed.
    pub fn copied(&self) -> impl Iterator<Item = Id> {
        self.stand_ins.iter().map(|&(_, id)| id).chain(self.forwarded.iter().map(|&(id, _, _)| id))
    }
}

/// All that is known of a loop before its values are matched.
#[derive(Clone, Copy)]
pub struct Facts<'a, 'n, 'ir> {
    pub body: &'a Body<'a, 'ir>,
    pub memory: &'a Memory<'n, 'ir>,
    pub delays: &'a Delays,
    pub numbers: &'a Numbers,
}

pub fn prove(facts: Facts, consumer: Id, source: Id, distance: u32) -> Result<Proof, &'static str> {
    let body = facts.body;
    let mut matcher = Matcher { facts, proof: Proof::default(), known: FxHashMap::default() };
    let lag = Lag { age: 0, distance };
    let [ours, theirs] =
        [consumer, source].map(|id| body.paths.of(body.nodes[id].instruction.block()));
    matcher.repeats(body.value(consumer), body.value(source), lag)?;
    matcher.follows(ours, theirs, lag)?;

    let proof = matcher.proof;
    if proof.needs_warm_up && !facts.memory.may_copy {
        return Err("its first trips would have to be peeled, and the loop may not be copied");
    }
    Ok(proof)
}

type Verdict = Result<(), &'static str>;

const DIFFERENT: Verdict = Err("the two may differ");
const SKIPPED: &str = "the newer value may not have been computed";

/// Of two values that are compared on trip `i`, one is taken from trip `i - age`, and the other
/// from `distance` trips before that.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Lag {
    age: u32,
    distance: u32,
}

struct Matcher<'a, 'n, 'ir> {
    facts: Facts<'a, 'n, 'ir>,
    /// A branch of the search that fails may leave more here than is needed, but never less.
    proof: Proof,
    known: FxHashMap<(Id, Id, Lag), Verdict>,
}

impl<'ir> Matcher<'_, '_, 'ir> {
    /// Both values are known to be computed on their trips.
    fn repeats(&mut self, consumer: Value<'ir>, source: Value<'ir>, lag: Lag) -> Verdict {
        self.proof.first_trip = self.proof.first_trip.max(lag.age + lag.distance);
        match (self.facts.body.id(consumer), self.facts.body.id(source)) {
            (None, None) if consumer == source => Ok(()),
            (Some(consumer), Some(source)) if lag.distance == 0 && consumer == source => Ok(()),
            // Numbers are free of cycles, so the search ends.
            (Some(consumer), Some(source)) if self.seems_to_repeat(consumer, source, lag) => {
                let key = (consumer, source, lag);
                if let Some(&verdict) = self.known.get(&key) {
                    return verdict;
                }
                let verdict = self.compare(consumer, source, lag);
                self.known.insert(key, verdict);
                verdict
            }
            _ => DIFFERENT,
        }
    }

    fn seems_to_repeat(&self, consumer: Id, source: Id, lag: Lag) -> bool {
        self.facts.numbers[consumer] == self.facts.numbers[source].delayed(lag.distance.into())
    }

    fn compare(&mut self, consumer: Id, source: Id, lag: Lag) -> Verdict {
        let Facts { body, memory, delays, .. } = self.facts;
        let (node, newer, Lag { age, distance }) =
            (&body.nodes[consumer], &body.nodes[source], lag);
        let is_same_load = node.is_plain_load()
            && newer.is_plain_load()
            && body.value(consumer).ty() == body.value(source).ty()
            && distance > 0
            && memory.distance(source, consumer).is_some_and(|trips| {
                trips == i64::from(distance)
                    || memory.access(source).is_some_and(|access| access.address.is_fixed())
            });
        let delay = delays[consumer].as_ref().filter(|delay| delay.trips <= distance);

        if is_same_load {
            self.require(&memory.checks_between(body, source, consumer, distance.into())?);
        } else if let Some(delay) = delay {
            if node.carried.is_none() {
                self.run_early(consumer, delay.trips);
                self.require(&delay.preconditions);
                self.proof.forwarded.push((consumer, delay.source, delay.trips));
            }
            let lag = Lag { age: age + delay.trips, distance: distance - delay.trips };
            return self.repeats(body.value(delay.source), body.value(source), lag);
        } else if let Some((_, next)) = newer.carried.filter(|_| delays[source].is_some()) {
            // GVN leaves this. The first value of such a phi is whatever the loop is given.
            self.proof.passed_phis.push(source);
            self.proof.needs_warm_up = true;
            return self.repeats(body.value(consumer), next, Lag { age, distance: distance + 1 });
        } else if let (Some(ours), Some(theirs)) = (node.as_join(), newer.as_join()) {
            let [ours, theirs] = [ours, theirs].map(|phi| body.paths.inputs(phi));
            for ((value, path), (other, other_path)) in ours.iter().zip(&theirs) {
                self.follows(path, other_path, lag)?;
                self.repeats(*value, *other, lag)?;
            }
            (ours.len() == theirs.len()).then_some(()).ok_or(SKIPPED)?;
        } else if node.computes_as(newer) {
            self.compare_operands(consumer, source, lag, false).or_else(|reason| {
                let may_swap = node.instruction.is_commutative();
                (may_swap && self.compare_operands(consumer, source, lag, true).is_ok())
                    .then_some(())
                    .ok_or(reason)
            })?;
        } else if node.instruction.opcode() == Opcode::Call && !node.is_operation() {
            return Err("the call may do more than compute");
        } else {
            return DIFFERENT;
        }
        self.proof.stand_ins.push((source, consumer));
        self.run_early(consumer, distance);
        Ok(())
    }

    fn require(&mut self, preconditions: &Preconditions) {
        self.proof.checks.extend(&preconditions.checks);
        self.proof.apart.extend(&preconditions.apart);
        self.proof.first_trip = self.proof.first_trip.max(preconditions.trips);
        self.proof.needs_warm_up |= preconditions.trips > 0;
    }

    fn compare_operands(&mut self, consumer: Id, source: Id, lag: Lag, swapped: bool) -> Verdict {
        let [ours, theirs] = [consumer, source].map(|id| self.facts.body.nodes[id].instruction);
        (0..self.facts.body.nodes[consumer].argument_count()).try_for_each(|index| {
            let other = if swapped && index < 2 { 1 - index } else { index };
            self.repeats(ours.operand(index), theirs.operand(other), lag)
        })
    }

    /// Whether a trip takes one path only if the source's trip has taken the other.
    fn follows(&mut self, ours: &Path<'ir>, theirs: &Path<'ir>, lag: Lag) -> Verdict {
        let (body, Lag { age, distance }) = (self.facts.body, lag);
        theirs.is_exact.then_some(()).ok_or(SKIPPED)?;
        for &Condition { value: condition, is_true } in &theirs.conditions {
            self.proof.needs_warm_up = true;
            let mut alike = ours
                .conditions
                .iter()
                .filter(|condition| condition.is_true == is_true)
                .map(|own| own.value);
            let Some(source) = body.id(condition) else {
                alike.find(|&value| value == condition).ok_or(SKIPPED)?;
                continue;
            };
            let consumer = alike
                .filter_map(|value| body.id(value))
                .find(|&id| self.seems_to_repeat(id, source, lag));
            self.proof.gates.push(Gate {
                consumer: consumer.ok_or(SKIPPED)?,
                source,
                distance,
                age,
            });
        }
        Ok(())
    }

    /// Asks for a warm-up unless the first `trips` runs of an instruction can move before the loop.
    fn run_early(&mut self, id: Id, trips: u32) {
        let Facts { body, memory, .. } = self.facts;
        let node = &body.nodes[id];
        let is_sure = || match node.is_plain_load() {
            true => memory
                .sure_load(body, id)
                .is_some_and(|load| body.is_foreseeable(body.nodes[load].instruction.operand(0))),
            false => node.runs == Runs::Always,
        };
        let is_safe =
            || node.errors.is_none() && (trips == 1 || body.goes_on_if.is_some()) && is_sure();
        let can_move = trips == 0 || node.instruction.is_speculatable() || is_safe();
        self.proof.needs_warm_up |= node.as_join().is_some() || !can_move;
    }
}
