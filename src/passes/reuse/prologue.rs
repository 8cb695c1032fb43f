//! Computes in the preheader what the loop would on its first trips.

use rustc_hash::FxHashMap;

use super::body::{Body, Id};
use super::matching::Link;
use super::memory::Memory;
use crate::llvm::{Binary, Block, Builder, Value};

pub struct Prologue<'a, 'n, 'ir> {
    body: &'a Body<'a, 'ir>,
    memory: &'a Memory<'n, 'ir>,
    builder: Builder<'ir>,
    values: FxHashMap<(Id, u32), Value<'ir>>,
    /// Whether the loop gets to each of its first trips.
    is_reached: Vec<Value<'ir>>,
}

impl<'a, 'n, 'ir> Prologue<'a, 'n, 'ir> {
    pub fn new(
        body: &'a Body<'a, 'ir>,
        memory: &'a Memory<'n, 'ir>,
        preheader: Block<'ir>,
    ) -> Self {
        let builder = Builder { before: preheader.terminator() };
        let is_reached = vec![builder.integer_type(1).integer(true)];
        Self { body, memory, builder, values: FxHashMap::default(), is_reached }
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

    /// The address of a load that may not run could be poison, so a load takes that of one which does.
    fn operands(&mut self, link: &Link, id: Id, trip: u32) -> Vec<Value<'ir>> {
        let sure =
            self.body.nodes[id].is_plain_load().then(|| self.memory.sure_load(self.body, id));
        let model = self.body.nodes[sure.flatten().unwrap_or(id)].instruction;
        model.operands().map(|operand| self.value(link, operand, trip)).collect()
    }

    fn copy(&mut self, link: &Link, id: Id, trip: u32) -> Value<'ir> {
        let (model, before) = (self.body.nodes[id].instruction, self.builder.before);
        let mut operands = self.operands(link, id, trip);
        let is_index = self.body.is_foreseeable(model.value())
            && (model.ty().is_integer() || model.ty().is_pointer());
        if let Some(known) = is_index.then(|| model.simplify_with(&operands, before)).flatten() {
            return known;
        }
        // If the loop ends before this trip, what could trap does the first trip's work once more.
        if trip > 0 && !model.is_speculatable() {
            let is_reached = self.is_reached(link, trip);
            for (operand, first) in operands.iter_mut().zip(self.operands(link, id, 0)) {
                if *operand != first {
                    *operand = self.builder.select(is_reached, *operand, first);
                }
            }
        }
        let copy = model.speculate_with(&operands, before);
        copy.name_after(model.value(), ".first");
        copy.value()
    }

    /// A condition that the loop does not get to may be poison, which a `select` does not pass on.
    fn is_reached(&mut self, link: &Link, trip: u32) -> Value<'ir> {
        let (body, no) = (self.body, self.builder.integer_type(1).integer(false));
        for earlier in self.is_reached.len() as u32 - 1..trip {
            let mut goes_on = self.is_reached[earlier as usize];
            for condition in body.goes_on_if.as_ref().expect("the proof has asked for them") {
                let value = self.value(link, condition.value, earlier);
                let holds =
                    self.builder.with_number(Binary::Equal, value, condition.is_true.into());
                goes_on = self.builder.select(goes_on, holds, no);
            }
            self.is_reached.push(goes_on);
        }
        self.is_reached[trip as usize]
    }
}
