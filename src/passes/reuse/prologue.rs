//! Computes in the preheader what the loop would on its first trips.

use rustc_hash::FxHashMap;

use super::body::{Body, Id};
use super::guards::Guards;
use super::matching::Link;
use crate::llvm::{Binary, Block, Builder, Value};

pub struct Prologue<'a, 'ir> {
    body: &'a Body<'ir>,
    guards: &'a Guards<'ir>,
    builder: Builder<'ir>,
    values: FxHashMap<(Id, u32), Value<'ir>>,
}

impl<'a, 'ir> Prologue<'a, 'ir> {
    pub fn new(body: &'a Body<'ir>, guards: &'a Guards<'ir>, preheader: Block<'ir>) -> Self {
        let builder = Builder { before: preheader.terminator() };
        Self { body, guards, builder, values: FxHashMap::default() }
    }

    pub fn value(&mut self, link: &Link, value: Value<'ir>, trip: u32) -> Value<'ir> {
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
