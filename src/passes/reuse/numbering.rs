//! Value numbering across trips: finds the values that seem to be one sequence, shifted in time.
//!
//! It ignores writes to memory and the first values of phis, so what it finds is only a guess.

use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::body::{Body, Id, Runs};
use super::memory::{Memory, Preconditions};
use crate::llvm::{Opcode, Type, Value};

/// A value that is what `source` was some trips ago: a header phi, or a load of what was stored.
#[derive(Clone)]
pub struct Delay {
    pub source: Id,
    pub trips: u32,
    pub preconditions: Preconditions,
}

pub type Delays = IndexVec<Id, Option<Delay>>;

pub fn delays<'ir>(
    body: &Body<'_, 'ir>,
    memory: &Memory<'_, 'ir>,
    forwards_stores: bool,
) -> Delays {
    let delay = |id: Id| {
        let node = &body.nodes[id];
        if let Some((_, next)) = node.carried {
            return Some(Delay {
                source: body.id(next)?,
                trips: 1,
                preconditions: Preconditions::default(),
            });
        }
        (forwards_stores && node.is_plain_load()).then_some(())?;
        let (store, trips) =
            memory.stores_read_by(id).min_by_key(|&(store, trips)| (trips, !store.raw()))?;
        let stored = body.nodes[store].instruction.operand(0);
        let is_exact =
            body.nodes[store].runs != Runs::Sometimes && stored.ty() == node.instruction.ty();
        let trips = u16::try_from(trips).ok().filter(|_| is_exact)?;
        let preconditions = memory.checks_between(body, store, id, trips.into()).ok()?;
        Some(Delay { source: body.id(stored)?, trips: trips.into(), preconditions })
    };
    body.nodes.indices().map(delay).collect()
}

/// On trip `i`, a value is element `i + lead` of a sequence, which one of its values names.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Number {
    pub sequence: Id,
    pub lead: i64,
    /// Whether all elements are equal, as the loads of one address are. The lead is then 0.
    pub is_steady: bool,
}

impl Number {
    fn first_of(sequence: Id) -> Self {
        Self { sequence, lead: 0, is_steady: false }
    }

    /// That of a value which is what this one was some trips ago.
    pub fn delayed(self, trips: i64) -> Self {
        Self { lead: if self.is_steady { 0 } else { self.lead - trips }, ..self }
    }
}

pub type Numbers = IndexVec<Id, Number>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operand<'ir> {
    Invariant(Value<'ir>),
    Varying(Number),
    Maths(&'static str),
}

/// The newest operand has a lead of 0. That of a load is the first access of its stream.
#[derive(PartialEq, Eq, Hash)]
struct Key<'ir>(Opcode, Type<'ir>, SmallVec<[Operand<'ir>; 4]>);

pub fn number<'ir>(body: &Body<'_, 'ir>, memory: &Memory<'_, 'ir>, delays: &Delays) -> Numbers {
    let mut numbering = Numbering {
        body,
        memory,
        delays,
        numbers: index_vec![None; body.nodes.len()],
        sequences: FxHashMap::default(),
    };
    // A value that depends on its own past is a sequence of its own, which cuts the cycle.
    for (id, delay) in delays.iter_enumerated() {
        if let Some(Delay { source, .. }) = *delay
            && depends_on(body, delays, source, id)
        {
            numbering.numbers[source] = Some(Number::first_of(source));
        }
    }
    body.nodes.indices().map(|id| numbering.of(id)).collect()
}

/// Whether `value` is computed from `on`, on this trip or an earlier one.
pub fn depends_on(body: &Body<'_, '_>, delays: &Delays, value: Id, on: Id) -> bool {
    let mut seen = FixedBitSet::with_capacity(body.nodes.len());
    let mut pending = vec![value];
    while let Some(id) = pending.pop() {
        if !seen.put(id.index()) {
            let inputs = body.inputs(id).into_iter().filter_map(|input| body.id(input));
            pending.extend(inputs.chain(delays[id].as_ref().map(|delay| delay.source)));
        }
    }
    seen.contains(on.index())
}

struct Numbering<'a, 'n, 'ir> {
    body: &'a Body<'a, 'ir>,
    memory: &'a Memory<'n, 'ir>,
    delays: &'a Delays,
    numbers: IndexVec<Id, Option<Number>>,
    sequences: FxHashMap<Key<'ir>, Id>,
}

impl<'ir> Numbering<'_, '_, 'ir> {
    fn of(&mut self, id: Id) -> Number {
        if let Some(number) = self.numbers[id] {
            return number;
        }
        let number = if let Some(delay) = &self.delays[id] {
            self.of(delay.source).delayed(delay.trips.into())
        } else if let Some((key, lead)) = self.key(id) {
            let sequence = *self.sequences.entry(key).or_insert(id);
            Number { sequence, lead: lead.unwrap_or(0), is_steady: lead.is_none() }
        } else {
            Number::first_of(id)
        };
        *self.numbers[id].insert(number)
    }

    /// With the lead, unless the value is steady.
    fn key(&mut self, id: Id) -> Option<(Key<'ir>, Option<i64>)> {
        let (body, node) = (self.body, &self.body.nodes[id]);
        let instruction = node.instruction;
        if node.is_plain_load() {
            let access = self.memory.access(id)?;
            let stream = Operand::Varying(Number::first_of(access.stream));
            let lead = (!access.address.is_fixed()).then_some(access.lead);
            return Some((Key(Opcode::Load, instruction.ty(), smallvec![stream]), lead));
        }
        // A call of which nothing is known gets a number only so that a remark can name it.
        let is_call = instruction.opcode() == Opcode::Call && !instruction.ty().is_void();
        (node.is_operation() || node.as_join().is_some() || is_call).then_some(())?;
        let inputs =
            body.inputs(id).into_iter().map(|input| (input, body.id(input).map(|id| self.of(id))));
        let inputs: SmallVec<[_; 4]> = inputs.collect();
        let lead = inputs
            .iter()
            .filter_map(|&(_, number)| number)
            .filter(|number| !number.is_steady)
            .map(|number| number.lead)
            .max();
        (lead.is_some() || node.is_operation()).then_some(())?;
        let operands = inputs.into_iter().map(|(value, number)| match number {
            Some(number) => Operand::Varying(number.delayed(lead.unwrap_or(0))),
            None => Operand::Invariant(value),
        });
        let mut operands: SmallVec<[_; 4]> =
            operands.chain(node.maths.map(Operand::Maths)).collect();
        if instruction.is_commutative() {
            operands[..2].sort_by_key(|operand| match *operand {
                Operand::Varying(number) => Some(number),
                _ => None,
            });
        }
        Some((Key(instruction.opcode(), instruction.ty(), operands), lead))
    }
}
