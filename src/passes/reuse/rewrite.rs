//! Carries the chosen values in phis, and computes their first values before the loop.

use rustc_hash::{FxHashMap, FxHashSet};

use super::body::{Body, Id};
use super::guards::Guards;
use super::matching::Link;
use super::{DONE, Study};
use crate::llvm::{Binary, Block, Builder, Changed, Instruction, Phi, Value};
use crate::transform::dead_code;

pub fn apply(studies: &[Study<'_>]) -> Changed {
    let guards: Vec<_> = studies.iter().map(Guards::emit).collect();
    let is_copied = guards.iter().any(|guards| guards.guard.is_some());
    // A loop may use the values of those above it, so they must be as they were studied.
    let mut touched = Vec::new();
    for (study, guards) in studies.iter().zip(guards).rev() {
        touched.extend([study.body.entry.from, rewrite_loop(study, guards)]);
        touched.extend(&study.body.blocks);
    }
    dead_code::erase_with_unused(&[], touched.into_iter().flat_map(Block::instructions).collect());
    match is_copied {
        true => Changed::ControlFlow,
        false => Changed::instructions_if(!studies.is_empty()),
    }
}

/// Returns the block that holds the first values.
fn rewrite_loop<'ir>(study: &Study<'ir>, mut guards: Guards<'ir>) -> Block<'ir> {
    let body = &study.body;
    body.latch.add_loop_tag(DONE);
    let versions = guards.guard.take().map(|guard| guard.version(&body.blocks, &[body.latch]));
    let preheader = versions.map_or(body.entry.from, |[fast, _]| fast);

    // First values stand in for older consumers too, so they are copied from weakened instructions.
    weaken_sources(study);
    let builder = Builder { before: preheader.terminator() };
    let mut prologue = Prologue { body, guards: &guards, builder, values: FxHashMap::default() };
    let chains: Vec<_> = study.chosen().map(|link| (link, carry(link, &mut prologue))).collect();
    for (link, phis) in &chains {
        body.value(link.consumer).replace_uses_with(phis[phis.len() - 1].value());
    }
    for (_, phis) in &chains {
        hoist_source(study, phis);
    }
    preheader
}

/// A phi for each trip of the distance, the newest value first.
fn carry<'ir>(link: &Link, prologue: &mut Prologue<'_, 'ir>) -> Vec<Phi<'ir>> {
    let (body, preheader) = (prologue.body, prologue.builder.before.block());
    let consumer = body.nodes[link.consumer].instruction;
    let mut newer = body.value(link.source);
    let phis = (0..link.distance).rev().map(|trip| {
        let phi = Phi::prepend(body.entry.to, consumer.ty(), 2);
        phi.name_after(consumer.value(), ".carried");
        phi.set_location(consumer.location());
        phi.add_incoming(prologue.value(link, consumer.value(), trip), preheader);
        let back_edges = body.latch.successors().filter(|&to| to == body.entry.to);
        back_edges.for_each(|_| phi.add_incoming(newer, body.latch));
        newer = phi.value();
        phi
    });
    phis.collect()
}

/// A value may stand in for one that itself stands in for a third, so this runs until nothing is left.
fn weaken_sources(study: &Study<'_>) {
    let pairs = study.chosen().flat_map(|link| &link.proof.stand_ins);
    let pairs: Vec<_> =
        pairs.map(|&(a, b)| [a, b].map(|id| study.body.nodes[id].instruction)).collect();
    for _ in 0..study.chosen().count() {
        let stronger =
            pairs.iter().filter(|[source, consumer]| !source.promises_no_more_than(*consumer));
        stronger.for_each(|[source, consumer]| source.intersect_promises(*consumer));
    }
}

/// The vectoriser takes a carried value only if the new one can be had before the old one is used.
fn hoist_source<'ir>(study: &Study<'ir>, phis: &[Phi<'ir>]) -> Option<()> {
    let (body, source) = (&study.body, phis[0].operand(1).as_instruction()?);
    let is_user = |it: &Instruction<'ir>| {
        it.operands().any(|operand| phis.iter().any(|phi| phi.value() == operand))
    };
    let above = source.block().instructions().take_while(|&it| it != source);
    let passed: Vec<_> = above.skip_while(|it| it.as_phi().is_some() || !is_user(it)).collect();

    let mut needed: FxHashSet<_> = source.operands().collect();
    let mut moved = vec![source];
    for &instruction in passed.iter().rev() {
        if needed.contains(&instruction.value()) {
            needed.extend(instruction.operands());
            moved.push(instruction);
        }
    }
    let may_move = |instruction: &Instruction<'ir>| {
        let Some(id) = body.id(instruction.value()) else { return false };
        let mut crossed =
            passed.iter().filter_map(|it| body.id(it.value())).filter(|&other| other < id);
        let is_harmless = |other: Id| {
            let effects = body.nodes[other].effects;
            let is_load = body.nodes[id].is_plain_load();
            !effects.may_stop && (!is_load || !effects.may_write || study.is_apart(other, id))
        };
        (body.nodes[id].is_operation() || body.nodes[id].is_plain_load())
            && !is_user(instruction)
            && crossed.all(is_harmless)
    };
    let first_user = *passed.first().filter(|it| !it.block().is_exception_pad())?;
    moved.iter().all(may_move).then(|| moved.iter().rev().for_each(|it| it.move_before(first_user)))
}

/// Computes in the preheader what the loop would on its first trips.
struct Prologue<'a, 'ir> {
    body: &'a Body<'ir>,
    guards: &'a Guards<'ir>,
    builder: Builder<'ir>,
    values: FxHashMap<(Id, u32), Value<'ir>>,
}

impl<'ir> Prologue<'_, 'ir> {
    fn value(&mut self, link: &Link, value: Value<'ir>, trip: u32) -> Value<'ir> {
        let Some(id) = self.body.id(value) else { return value };
        if let Some(&known) = self.values.get(&(id, trip)) {
            return known;
        }
        let stored = link.proof.forwarded.iter().find(|&&(load, _, age)| load == id && age <= trip);
        let result = match (self.body.nodes[id].carried, stored) {
            (Some((first, _)), _) if trip == 0 => first,
            (Some((_, next)), _) => self.value(link, next, trip - 1),
            (None, Some(&(_, stored, age))) => {
                self.value(link, self.body.value(stored), trip - age)
            }
            (None, None) => self.copy(link, id, trip),
        };
        self.values.insert((id, trip), result);
        result
    }

    fn operands(&mut self, link: &Link, id: Id, trip: u32) -> Vec<Value<'ir>> {
        let node = &self.body.nodes[id];
        if !node.is_plain_load() {
            return node
                .instruction
                .operands()
                .map(|operand| self.value(link, operand, trip))
                .collect();
        }
        let (start, step) = self.guards.addresses[&id];
        let offset = self.builder.with_number(Binary::Multiply, step, trip.into());
        vec![self.builder.binary(Binary::Offset, start, offset)]
    }

    fn copy(&mut self, link: &Link, id: Id, trip: u32) -> Value<'ir> {
        let node = &self.body.nodes[id];
        let mut operands = self.operands(link, id, trip);
        // If the loop ends before this trip, what could trap does the first trip's work once more.
        if trip > 0 && !node.instruction.is_speculatable() {
            let back_edges = self.guards.back_edges.expect("the loop is counted");
            let is_reached = self.builder.with_number(Binary::AtLeast, back_edges, trip.into());
            for (operand, first) in operands.iter_mut().zip(self.operands(link, id, 0)) {
                if *operand != first {
                    *operand = self.builder.select(is_reached, *operand, first);
                }
            }
        }
        let copy = node.instruction.speculate_with(&operands, self.builder.before);
        copy.name_after(node.instruction.value(), ".first");
        copy.value()
    }
}
