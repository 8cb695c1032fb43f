//! Runs the two functions side by side, and compares them at each event.

use std::collections::BTreeSet;
use std::iter::zip;
use std::mem::take;

use fixedbitset::FixedBitSet;

use super::bits::{self, Bit, Id, NO_ID, mix};
use super::machine::{Facts, Machine, Stop, pointee};
use super::program::{Action, Program, Step};
use super::routes::Routes;
use crate::llvm::Opcode;
use crate::llvm::semantics::Effect;

/// No run starts once the original has done this much work for each of its steps, and
/// [`FREE_WORK`] besides. Edges that have not been taken by then stay unchecked.
const WORK_PER_STEP: u64 = 200;
const FREE_WORK: u64 = 100_000;

/// After this many searches for harmless poison, a run goes without any.
const MAX_REHEARSALS: usize = 4;

/// How the new function departs from the original.
pub enum Fault {
    Undefined(Id),
    /// It comes to another event.
    Order {
        expected: Id,
        opcode: Opcode,
        found: Id,
    },
    Operand {
        event: Id,
        index: usize,
        old: String,
        new: String,
    },
    OperandProvenance {
        event: Id,
        index: usize,
    },
    AccessProvenance(Id),
    Memory {
        event: Id,
        object: Id,
        address: u64,
        old: String,
        new: String,
    },
}

pub fn compare(before: &Program, after: &Program, facts: &Facts) -> Result<(), Fault> {
    let (old, new) = (Machine::new(before, facts, true), Machine::new(after, facts, false));
    let mut pair = Pair { old, new, exposed: BTreeSet::new(), bare_accesses: BTreeSet::new() };
    let opaque = before.steps().filter(|step| matches!(step.action, Action::Opaque(_)));
    let mut sources =
        Vec::from_iter(opaque.map(|step| step.id).chain(before.arguments.iter().copied()));
    sources.retain(|&id| !facts.never_poison.contains(id as usize));

    let budget = FREE_WORK + WORK_PER_STEP * before.steps().count() as u64;
    let mut routes = Routes::new(before);
    for run in 0.. {
        let seed = mix(0, run);
        let Some(route) = routes.plan(seed).filter(|_| pair.old.work < budget) else { break };
        let mut poisoned = FixedBitSet::new();
        if run % 2 == 1 {
            let is_chosen = |&&id: &&Id| mix(seed, id.into()) & 3 != 0;
            poisoned.extend(sources.iter().filter(is_chosen).map(|&id| id as usize));
            keep_harmless(&mut pair.old, seed, &route, &mut poisoned);
        }
        let finished_blocks = pair.run(seed, &route, &poisoned)?;
        routes.record(&route[..finished_blocks.saturating_sub(1)]);
    }
    Ok(())
}

/// Takes back the poison that the original would use on this route. From such a use LLVM may infer
/// that a value is not poison. What is left is only moved about, and must spoil nothing.
fn keep_harmless(
    machine: &mut Machine<'_>,
    seed: u64,
    route: &[usize],
    poisoned: &mut FixedBitSet,
) {
    for _ in 0..MAX_REHEARSALS {
        machine.start(seed, poisoned);
        let mut edges = route.iter().copied();
        while let Ok(event) = machine.advance() {
            let edge = machine.successors().map(|_| edges.next());
            if event.effect == Effect::Writes {
                overwritten(machine, event)
                    .into_iter()
                    .for_each(|object| machine.overwrite(object));
            }
            if edge == Some(None) || machine.finish(event, edge.flatten()).is_err() {
                break;
            }
        }
        if machine.blamed.is_empty() {
            return;
        }
        machine.blamed.iter().for_each(|&id| poisoned.remove(id as usize));
    }
    poisoned.clear();
}

/// The objects that get new contents from an event that writes.
fn overwritten(machine: &Machine<'_>, event: &Step) -> Vec<Id> {
    let pointers = if let Action::Opaque(written) = &event.action { &written[..] } else { &[] };
    pointers.iter().map(|&pointer| pointee(machine.value(pointer))).chain([NO_ID]).collect()
}

struct Pair<'a> {
    old: Machine<'a>,
    new: Machine<'a>,
    /// The objects that others can read.
    exposed: BTreeSet<Id>,
    /// The steps of the original that have gone through a pointer without provenance.
    bare_accesses: BTreeSet<Id>,
}

impl Pair<'_> {
    /// Returns the number of blocks that it ran to their ends.
    fn run(&mut self, seed: u64, route: &[usize], poisoned: &FixedBitSet) -> Result<usize, Fault> {
        self.old.start(seed, poisoned);
        self.new.start(seed, poisoned);
        self.exposed = BTreeSet::from([NO_ID]);
        self.bare_accesses.clear();
        let mut finished = 0;
        while let Ok(expected) = self.old.advance() {
            let found = match self.new.advance() {
                Ok(found) => found,
                Err(Stop::Undefined(id)) => return Err(Fault::Undefined(id)),
                Err(Stop::TooLarge) => break,
            };
            self.compare_events(expected, found)?;
            let is_exit = self.old.successors().is_some_and(<[_]>::is_empty);
            if expected.effect != Effect::None || is_exit {
                self.compare_memory(expected.id)?;
            }
            if expected.effect == Effect::Writes {
                for object in overwritten(&self.old, expected) {
                    self.old.overwrite(object);
                    self.new.overwrite(object);
                }
            }

            let edge = self.old.successors().map(|_| route.get(finished).copied());
            finished += usize::from(edge.is_some());
            let is_test = matches!(expected.opcode, Opcode::Br | Opcode::Switch);
            let tests_poison =
                is_test && bits::find_poison(&**self.old.value(expected.operands[0])).is_some();
            if edge == Some(None)
                || tests_poison
                || self.old.finish(expected, edge.flatten()).is_err()
            {
                break;
            }
            self.new.finish(found, edge.flatten()).ok();
        }
        Ok(finished)
    }

    fn compare_events(&mut self, expected: &Step, found: &Step) -> Result<(), Fault> {
        let event = expected.id;
        if found.id != event {
            return Err(Fault::Order { expected: event, opcode: expected.opcode, found: found.id });
        }
        self.bare_accesses.extend(self.old.bare_accesses.drain(..));
        if let Some(id) =
            self.new.bare_accesses.drain(..).find(|access| !self.bare_accesses.contains(access))
        {
            return Err(Fault::AccessProvenance(id));
        }
        for (index, (&old, &new)) in zip(&expected.operands, &found.operands).enumerate() {
            let (old, new) = (&**self.old.value(old), &**self.new.value(new));
            if !allows(old, new) {
                return Err(Fault::Operand {
                    event,
                    index,
                    old: bits::spell(old),
                    new: bits::spell(new),
                });
            }
            let keeps_provenance = zip(old, new).all(|(old, &new)| old.allows_provenance(new));
            if !keeps_provenance && expected.opcode != Opcode::ICmp {
                return Err(Fault::OperandProvenance { event, index });
            }
            self.exposed.extend(allocas_in(old));
        }
        Ok(())
    }

    fn compare_memory(&mut self, event: Id) -> Result<(), Fault> {
        let mut pending = Vec::from_iter(self.exposed.iter().copied());
        while let Some(object) = pending.pop() {
            let (old, new) = (self.old.object(object), self.new.object(object));
            for address in take(&mut old.changed).into_iter().chain(take(&mut new.changed)) {
                let (old, new) = (old.read(address), new.read(address));
                if !allows(&old, &new) {
                    let (old, new) = (bits::spell(&old), bits::spell(&new));
                    return Err(Fault::Memory { event, object, address, old, new });
                }
                pending.extend(allocas_in(&old).filter(|&alloca| self.exposed.insert(alloca)));
            }
        }
        Ok(())
    }
}

fn allows(old: &[Bit], new: &[Bit]) -> bool {
    zip(old, new).all(|(old, &new)| old.allows(new))
}

/// The allocas of whose addresses it holds a part.
fn allocas_in(value: &[Bit]) -> impl Iterator<Item = Id> {
    value
        .iter()
        .step_by(8)
        .filter(|bit| bit.is_known() && bit.source != NO_ID)
        .map(|bit| bit.source)
}
