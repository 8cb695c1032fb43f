//! Runs one [`Program`] from one event to the next.
//!
//! An event is a step that the pass has to keep, and at which the two functions are compared.

use std::iter::zip;
use std::rc::Rc;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::bits::{self, Bit, Id, NO_ID, State, mix};
use super::formulas::{self, PAGE};
use super::layout::MAX_BYTES;
use super::memory::{Background, Object};
use super::program::{Action, Formula, Program, Step};
use crate::llvm::semantics::Effect;

/// A copy of this many bytes has an arbitrary length, and is opaque.
const ARBITRARY_LENGTH: u64 = 1 << 24;

/// What both functions tell of each value.
pub struct Facts {
    /// Those that both have.
    pub kept: FixedBitSet,
    pub never_poison: FixedBitSet,
}

/// Why a run cannot go on.
pub enum Stop {
    Undefined(Id),
    TooLarge,
}

/// The first byte of an access. Memory outside the allocas is the object [`NO_ID`].
#[derive(Clone, Copy)]
struct Place {
    object: Id,
    start: u64,
    /// Addresses wrap at the width of the pointer.
    mask: u64,
}

impl Place {
    fn addresses(self) -> impl Iterator<Item = u64> {
        (0..).map(move |offset| self.start.wrapping_add(offset) & self.mask)
    }
}

pub struct Machine<'a> {
    program: &'a Program,
    facts: &'a Facts,
    is_original: bool,
    values: Vec<Rc<[Bit]>>,
    objects: FxHashMap<Id, Object>,
    block: usize,
    next_step: usize,
    /// Changes at each event, and so is the same for both functions.
    seed: u64,
    /// The arguments and opaque steps that yield poison in this run.
    poisoned: FixedBitSet,
    /// Those of them whose poison came to where it may be undefined behaviour.
    pub blamed: Vec<Id>,
    /// The kept steps that have gone through a pointer without provenance.
    pub bare_accesses: Vec<Id>,
    /// Steps taken and bytes moved, in all runs.
    pub work: u64,
}

impl<'a> Machine<'a> {
    pub fn new(program: &'a Program, facts: &'a Facts, is_original: bool) -> Self {
        let mut machine = Self {
            program,
            facts,
            is_original,
            values: vec![Rc::default(); program.layouts.len()],
            objects: FxHashMap::default(),
            block: 0,
            next_step: 0,
            seed: 0,
            poisoned: FixedBitSet::new(),
            blamed: Vec::new(),
            bare_accesses: Vec::new(),
            work: 0,
        };
        for step in &program.constants {
            if let Action::Compute(formula) = &step.action {
                machine.values[step.id as usize] = machine.compute(step, formula).into();
            }
        }
        machine
    }

    pub fn start(&mut self, seed: u64, poisoned: &FixedBitSet) {
        (self.seed, self.block, self.next_step) = (seed, 0, 0);
        self.poisoned.clone_from(poisoned);
        self.blamed.clear();
        self.bare_accesses.clear();
        self.objects.clear();
        self.object(NO_ID).reset(Background::Arbitrary(seed));
        self.program.arguments.iter().for_each(|&argument| self.invent(argument));
        // The entry block may have phis, without inputs.
        for phi in &self.program.blocks[0].phis {
            self.values[phi.id as usize] =
                vec![Bit::POISON; self.program.layout(phi.id).width].into();
        }
    }

    pub fn value(&self, id: Id) -> &Rc<[Bit]> {
        &self.values[id as usize]
    }

    pub fn object(&mut self, id: Id) -> &mut Object {
        self.objects.entry(id).or_default()
    }

    /// Fills an object as a callee might.
    pub fn overwrite(&mut self, object: Id) {
        let background = Background::Arbitrary(mix(!self.seed, object.into()));
        self.object(object).reset(background);
    }

    /// The successors of the block, if the event at which it waits ends that.
    pub fn successors(&self) -> Option<&'a [usize]> {
        let block = &self.program.blocks[self.block];
        (self.next_step == block.steps.len()).then_some(&block.successors)
    }

    pub fn advance(&mut self) -> Result<&'a Step, Stop> {
        let mut branches = 0;
        loop {
            let step = &self.program.blocks[self.block].steps[self.next_step];
            self.next_step += 1;
            self.work += 1;
            if self.execute(step)? {
                return Ok(step);
            }
            // A cycle of nothing but new branches would never end.
            branches += usize::from(matches!(step.action, Action::Branch(_)));
            if branches > self.program.blocks.len() {
                return Err(Stop::Undefined(step.id));
            }
        }
    }

    /// Gives an event its result, and leaves the block by `edge` if it is a terminator.
    pub fn finish(&mut self, event: &Step, edge: Option<usize>) -> Result<(), Stop> {
        self.seed = mix(self.seed, 0);
        self.invent(event.id);
        edge.map_or(Ok(()), |edge| self.jump(edge))
    }

    fn jump(&mut self, edge: usize) -> Result<(), Stop> {
        let from = self.block;
        (self.block, self.next_step) = (self.program.blocks[from].successors[edge], 0);
        let phis = &self.program.blocks[self.block].phis;
        let inputs = Vec::from_iter(phis.iter().map(|phi| {
            let (_, input) = phi.inputs[phi.inputs.partition_point(|&(source, _)| source < from)];
            self.value(input).clone()
        }));
        self.work += phis.len() as u64;
        zip(phis, inputs).try_for_each(|(phi, input)| self.define(phi.id, input))
    }

    fn is_kept(&self, id: Id) -> bool {
        self.facts.kept.contains(id as usize)
    }

    fn invent(&mut self, id: Id) {
        let mut value = formulas::arbitrary(mix(self.seed, id.into()), self.program.layout(id));
        if self.poisoned.contains(id as usize) {
            value.fill(Bit { source: id, ..Bit::POISON });
        }
        self.values[id as usize] = value.into();
    }

    fn define(&mut self, id: Id, value: impl Into<Rc<[Bit]>>) -> Result<(), Stop> {
        self.values[id as usize] = value.into();
        let is_proven = self.is_original && self.facts.never_poison.contains(id as usize);
        if is_proven && self.blame(id) { Err(Stop::Undefined(id)) } else { Ok(()) }
    }

    /// Notes the values that made this one poison. Returns whether some of its poison is the
    /// function's own.
    fn blame(&mut self, id: Id) -> bool {
        let mut is_own = false;
        for bit in self.values[id as usize].iter().filter(|bit| bit.is_poison()) {
            is_own |= bit.source == NO_ID;
            if bit.source != NO_ID && self.blamed.last() != Some(&bit.source) {
                self.blamed.push(bit.source);
            }
        }
        is_own
    }

    fn blame_operands(&mut self, step: &Step) {
        step.operands.iter().for_each(|&operand| _ = self.blame(operand));
    }

    fn number(&mut self, id: Id) -> Option<u64> {
        bits::number(self.value(id)).or_else(|| {
            self.blame(id);
            None
        })
    }

    fn compute(&self, step: &Step, formula: &Formula) -> Vec<Bit> {
        let operands = SmallVec::<[_; 3]>::from_iter(
            step.operands.iter().map(|&operand| &**self.value(operand)),
        );
        let from = self.program.layout(step.operands.first().copied().unwrap_or(NO_ID));
        let seed = mix(self.seed, step.id.into());
        formulas::evaluate(formula, &operands, from, self.program.layout(step.id), seed)
    }

    /// Returns whether the step is an event.
    fn execute(&mut self, step: &'a Step) -> Result<bool, Stop> {
        let (id, operands) = (step.id, &step.operands[..]);
        let undefined = || Stop::Undefined(id);
        match step.action {
            Action::Compute(ref formula) => self.define(id, self.compute(step, formula))?,
            Action::Allocate { element_size } => {
                let count = self.number(operands[0]).ok_or_else(undefined)?;
                *self.object(id) = Object::new(element_size.saturating_mul(count));
                let bit = Bit { state: State::Zero, has_provenance: true, source: id };
                let mut address = vec![bit; self.program.layout(id).width];
                bits::set_number(&mut address, PAGE);
                self.define(id, address)?;
            }
            Action::Load { is_noundef, is_nonnull } => {
                let value = self.load(step).ok_or_else(undefined)?;
                self.define(id, value)?;
                if is_noundef {
                    self.number(id).ok_or_else(undefined)?;
                    if is_nonnull && self.value(id).iter().all(|bit| bit.state == State::Zero) {
                        return Err(undefined());
                    }
                }
            }
            Action::Store => {
                let layout = self.program.layout(operands[0]);
                let place = self.place(step, 1, layout.size as u64).ok_or_else(undefined)?;
                self.write(place, &layout.encode(self.value(operands[0])));
                // Other memory may overlap in any way, so no load of it may cross this store.
                return Ok(place.object == NO_ID && self.is_kept(id));
            }
            Action::Copy | Action::Fill => return self.transfer(step),
            Action::StartLifetime | Action::EndLifetime => self.mark_lifetime(step),
            Action::Assume if !self.is_original && !self.is_kept(id) => {
                self.number(operands[0]).filter(|&truth| truth == 1).ok_or_else(undefined)?;
            }
            Action::Assume | Action::Nothing => self.blame_operands(step),
            Action::Branch(ref cases) => {
                let condition =
                    operands.first().map(|&operand| self.number(operand).ok_or_else(undefined));
                let condition = condition.transpose()?;
                self.jump(
                    cases
                        .iter()
                        .position(|&case| Some(case) == condition)
                        .map_or(0, |case| case + 1),
                )?;
            }
            Action::Opaque(_) => {
                self.blame_operands(step);
                let is_needed = step.effect == Effect::Writes || self.successors().is_some();
                if self.is_kept(id) || is_needed || !self.is_original {
                    return Ok(true);
                }
                self.invent(id);
            }
            Action::GiveUp => return Err(Stop::TooLarge),
        }
        Ok(false)
    }

    /// Fails if the access is undefined behaviour.
    fn place(&mut self, step: &Step, operand: usize, size: u64) -> Option<Place> {
        let address = self.number(step.operands[operand])?;
        let pointer = self.value(step.operands[operand]).clone();
        if self.is_kept(step.id) && !pointer.iter().all(|bit| bit.has_provenance) {
            self.bare_accesses.push(step.id);
        }
        let (object, mask) = (pointee(&pointer), u64::MAX >> (64 - pointer.len().min(64)));
        if object == NO_ID {
            return (address >= PAGE).then_some(Place { object, start: address, mask });
        }
        // An arbitrary index is out of range. That does no harm where the pass has changed nothing.
        let start = address.wrapping_sub(PAGE) & mask;
        let fits = start.saturating_add(size) <= self.object(object).size;
        let is_untouched = self.is_kept(object) && (self.is_kept(step.id) || !self.is_original);
        (fits || is_untouched).then_some(Place { object, start, mask })
    }

    fn read(&mut self, place: Place, size: usize) -> Vec<Bit> {
        let object = self.object(place.object);
        Vec::from_iter(place.addresses().take(size).map(|address| object.read(address)))
            .into_flattened()
    }

    fn write(&mut self, place: Place, image: &[Bit]) {
        let write = if self.is_original { Object::write_loosely } else { Object::write };
        let object = self.object(place.object);
        zip(place.addresses(), image.as_chunks().0).for_each(|(at, &byte)| write(object, at, byte));
    }

    fn load(&mut self, step: &Step) -> Option<Vec<Bit>> {
        let layout = self.program.layout(step.id);
        let is_new = !self.is_original && !self.is_kept(step.id);
        let Some(place) = self.place(step, 0, layout.size as u64) else {
            // It may have been moved ahead of the point where the original fails.
            return is_new.then(|| vec![Bit::POISON; layout.width]);
        };
        let mut value = layout.decode(self.read(place, layout.size));
        for leaf in layout.leaves.iter().filter(|_| self.is_original) {
            // A pointer that is made of parts of several has the provenance of none.
            for lane in value[leaf.bits.clone()].chunks_mut(leaf.lane) {
                let is_whole =
                    lane.iter().all(|bit| bit.has_provenance && bit.source == lane[0].source);
                lane.iter_mut().for_each(|bit| bit.has_provenance = leaf.is_pointer && is_whole);
            }
        }
        Some(value)
    }

    /// Copies or fills memory. Returns whether that is an event.
    fn transfer(&mut self, step: &Step) -> Result<bool, Stop> {
        let undefined = || Stop::Undefined(step.id);
        let size = self.number(step.operands[2]).ok_or_else(undefined)?;
        if size == 0 {
            return Ok(false);
        }
        let target = self.place(step, 0, size).ok_or_else(undefined)?;
        let source = matches!(step.action, Action::Copy).then(|| self.place(step, 1, size));
        let source = source.map(|place| place.ok_or_else(undefined)).transpose()?;
        if size > MAX_BYTES {
            let is_opaque = size >= ARBITRARY_LENGTH && self.is_kept(step.id);
            return if is_opaque { Ok(true) } else { Err(Stop::TooLarge) };
        }
        let mut image = match source {
            Some(source) => self.read(source, size as usize),
            None => self.value(step.operands[1]).repeat(size as usize),
        };
        // So few bytes may end up at another place in the pointer that they are from.
        if self.is_original && size < 8 {
            image.iter_mut().for_each(|bit| bit.has_provenance = false);
        }
        self.write(target, &image);
        self.work += size / 8;
        Ok(false)
    }

    fn mark_lifetime(&mut self, step: &Step) {
        // Before LLVM 22 a size comes first. The callee comes last.
        let object = pointee(self.value(step.operands[step.operands.len() - 2]));
        match step.action {
            _ if object == NO_ID => {}
            Action::EndLifetime => self.object(object).reset(Background::Poison),
            _ if self.is_original => self.object(object).clear_loosely(),
            _ => self.object(object).reset(Background::Undef),
        }
    }
}

/// The alloca that a pointer leads into, if any.
pub fn pointee(pointer: &[Bit]) -> Id {
    let source = pointer.first().map_or(NO_ID, |bit| bit.source);
    if pointer.iter().all(|bit| bit.is_known() && bit.source == source) { source } else { NO_ID }
}
