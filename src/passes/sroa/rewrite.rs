//! Plays the events through the SSA form of the slices, and replaces them by what is asked for.

use std::mem::take;
use std::ops::Range;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::pieces::{Piece, Source, window};
use super::slices::{Home, Slice, Slices};
use super::stack::{Event, EventId, MAX_PARTS, Place, Stack, Usage};
use super::values::{Order, Values};
use super::workspace::Spare;
use crate::graph::ssa::{Access, AccessId, Definition};
use crate::llvm::{
    Action, Builder, Class, End, Host, Instruction, Leaf, Opcode, Phi, Site, Type, Use, Value,
};
use crate::transform::planned_phis::connect_phi;

/// What a slice holds after a write. A read has an empty one.
#[derive(Clone)]
pub struct Content<'ir> {
    pub event: EventId,
    pieces: Range<u32>,
    /// All of it in the slice's type, once a phi has asked.
    value: Option<Value<'ir>>,
}

pub struct Rewrite<'a, 'ir> {
    pub values: Values<'a, 'ir>,
    pub contents: IndexVec<AccessId, Content<'ir>>,
    pieces: Vec<Piece<'ir>>,
    /// The loads that are only stored again, and so need no value.
    passing: FxHashMap<Value<'ir>, Vec<Piece<'ir>>>,
    non_null: Vec<(Instruction<'ir>, Value<'ir>)>,
    /// The events that are replaced, and the stores of passing loads to other memory.
    dead: Vec<Instruction<'ir>>,
    passed_stores: Vec<Instruction<'ir>>,
    /// The allocas whose address one of those events has stored.
    released: Vec<Instruction<'ir>>,
}

#[derive(Default)]
pub struct Spares {
    pub accesses: Spare<Access>,
    contents: Spare<Content<'static>>,
    pieces: Spare<Piece<'static>>,
    dead: Spare<Instruction<'static>>,
}

/// The reads and writes of the promoted slices, in the order in which [`Rewrite`] takes them.
pub fn accesses(
    stack: &Stack<'_>,
    slices: &Slices<'_>,
    spares: &mut Spares,
) -> IndexVec<AccessId, Access> {
    let mut accesses = spares.accesses.take_indexed();
    let is_promoted = |&id: &_| matches!(slices[id], Slice { home: Home::Register(_), .. });
    for event in &stack.events {
        let access = |variable, is_write| Access { variable, block: event.block, is_write };
        if let Some(from) = event.from {
            from.slices().filter(is_promoted).for_each(|id| _ = accesses.push(access(id, false)));
        }
        let Some(to) = event.to else { continue };
        for id in to.slices().filter(is_promoted) {
            if is_partly_written(&slices[id], to, event) {
                accesses.push(access(id, false));
            }
            accesses.push(access(id, true));
        }
    }
    accesses
}

fn is_partly_written(slice: &Slice<'_>, to: Place, event: &Event<'_>) -> bool {
    slice.start < to.offset || slice.end > to.offset + event.length
}

/// The bytes of a slice that an event touches, counted from the slice's start, and where they start
/// among the event's.
fn shared(slice: &Slice<'_>, place: Place, event: &Event<'_>) -> ((u32, u32), u32) {
    let (low, high) = (slice.start.max(place.offset), slice.end.min(place.offset + event.length));
    ((low - slice.start, high - slice.start), low - place.offset)
}

impl<'a, 'ir> Rewrite<'a, 'ir> {
    /// Erases nothing yet.
    pub fn run(host: Host<'ir>, values: Values<'a, 'ir>, spares: &mut Spares) -> Self {
        let (contents, pieces, dead) =
            (spares.contents.take_indexed(), spares.pieces.take(), spares.dead.take());
        let (stack, (passing, non_null, passed_stores, released)) =
            (values.stack, Default::default());
        let mut rewrite =
            Self { values, contents, pieces, passing, non_null, dead, passed_stores, released };
        let mut moved = Vec::new();
        for (id, event) in stack.events.iter_enumerated() {
            moved.clear();
            rewrite.play(id, event, &mut moved);
        }
        rewrite.connect_phis();
        rewrite.values.arrange_phis();
        for (load, pointer) in take(&mut rewrite.non_null) {
            if !pointer.is_known_non_zero(load) {
                host.assume_non_null(pointer, load);
            }
        }
        rewrite
    }

    /// Erases the slots with their events. Returns the new phis, and the allocas that were released.
    pub fn finish(self, spares: &mut Spares) -> (Vec<Phi<'ir>>, Vec<Instruction<'ir>>) {
        let stack = self.values.stack;
        Instruction::erase_backwards(&self.passed_stores);
        Instruction::erase_backwards(&self.dead);
        let phis = self.values.name_phis();
        let addresses =
            stack.addresses.iter().filter(|address| stack.slots[address.slot].is_active);
        addresses.rev().for_each(|address| address.instruction.erase());
        spares.contents.keep(self.contents.raw);
        spares.pieces.keep(self.pieces);
        spares.dead.keep(self.dead);
        (phis, self.released)
    }

    pub fn pieces(&self, write: AccessId) -> &[Piece<'ir>] {
        let Range { start, end } = self.contents[write].pieces;
        &self.pieces[start as usize..end as usize]
    }

    /// `moved` is scratch space for the bytes that the event moves.
    #[inline]
    fn play(&mut self, id: EventId, event: &Event<'ir>, moved: &mut Vec<Piece<'ir>>) {
        let (instruction, memory) = (event.instruction, self.values.memory);
        let stored = (event.action == Action::Store).then(|| instruction.operand(0));
        let passing = stored.and_then(|value| self.passing.get(&value));
        let is_in_memory = |place: Place| {
            place
                .slices()
                .all(|variable| matches!(self.values.slices[variable].home, Home::Memory(_)))
        };
        if event.places().all(is_in_memory)
            && event.length > 0
            && !event.is_marker()
            && passing.is_none()
        {
            for (end, place) in [(End::Source, event.from), (End::Target, event.to)] {
                if place.is_some() {
                    instruction.redirect(end, memory.site(instruction, end, place, 0));
                }
            }
            return;
        }
        match (stored, passing) {
            (_, Some(pieces)) => moved.extend(pieces),
            (Some(value), None) => self.take_apart(id, event, value, moved),
            _ if event.action == Action::LifetimeEnd => {
                moved.push(Piece::whole(Source::Poison, event.length, None))
            }
            _ if event.action == Action::LifetimeStart => {}
            _ => self.read(id, event, moved),
        }
        match event.to {
            Some(to) => self.write(id, event, to, moved),
            None if event.action == Action::Load => self.deliver(event, moved),
            None => self.spill((instruction, Some(id)), None, moved, (0, event.length)),
        }
        self.released.extend(event.stored_base);
        let marked = event.to.filter(|_| event.is_marker() && event.length > 0);
        match marked.and_then(|place| memory.remainder(place.slot)) {
            Some(remainder) => instruction.redirect(End::Target, Site::of_alloca(remainder.alloca)),
            None => self.dead.push(instruction),
        }
    }

    #[inline]
    fn take_apart(
        &self,
        id: EventId,
        event: &Event<'ir>,
        value: Value<'ir>,
        moved: &mut Vec<Piece<'ir>>,
    ) {
        let module = self.values.module;
        if value.is_undef_or_poison() {
            moved.extend(
                value.is_poison().then(|| Piece::whole(Source::Poison, event.length, event.ty)),
            );
        } else if event.form.class == Class::Aggregate {
            let leaves = module.leaves(value.ty(), MAX_PARTS).into_iter().flatten();
            moved.extend(leaves.map(|it| Piece {
                at: it.offset,
                ..Piece::whole(Source::Leaf(id, it.offset), module.form(it.ty).bytes, Some(it.ty))
            }));
        } else {
            moved.push(Piece::whole(Source::Value(value), event.length, event.ty));
        }
    }

    /// Takes the next access, which is a read of `slice`, and adds some of the bytes that it sees.
    #[inline]
    fn see(
        &self,
        slice: &Slice<'ir>,
        ty: Type<'ir>,
        (bytes, at): ((u32, u32), u32),
        into: &mut Vec<Piece<'ir>>,
    ) {
        match self.values.ssa.reaching[self.contents.next_idx()] {
            Definition::Write(write) => into.extend(window(self.pieces(write), bytes, at)),
            Definition::Join(join) => {
                let whole = Piece::whole(Source::Join(join), slice.end - slice.start, Some(ty));
                into.extend(window(&[whole], bytes, at));
            }
            Definition::Unwritten | Definition::Unreachable => {}
        }
    }

    /// Builds the vector that the next access reads where it was written. Later lanes then go into
    /// that one, and no load has to insert them all again.
    fn consolidate(&mut self, ty: Type<'ir>, length: u32) {
        if let Definition::Write(write) = self.values.ssa.reaching[self.contents.next_idx()]
            && self.pieces(write).len() > 1
        {
            let (vector, index) = (self.written(write, ty), self.pieces.len() as u32);
            self.pieces.push(Piece::whole(Source::Value(vector), length, Some(ty)));
            self.contents[write].pieces = index..index + 1;
        }
    }

    #[inline]
    fn read(&mut self, id: EventId, event: &Event<'ir>, moved: &mut Vec<Piece<'ir>>) {
        let Some(from) = event.from else {
            return moved.push(Piece::whole(Source::Event(id), event.length, None));
        };
        for slice in from.slices().map(|variable| &self.values.slices[variable]) {
            let part @ ((low, high), at) = shared(slice, from, event);
            match slice.home {
                Home::Register(ty) => {
                    if event.ty == Some(ty) && event.form.lanes > 1 {
                        self.consolidate(ty, event.length);
                    }
                    self.see(slice, ty, part, moved);
                    self.contents.push(Content { event: id, pieces: 0..0, value: None });
                }
                Home::Memory(_) => moved.push(Piece {
                    from: at,
                    at,
                    ..Piece::whole(Source::Event(id), high - low, None)
                }),
                Home::Nowhere => {}
            }
        }
        // An earlier event's pieces stay apart, since each has the type of a slice.
        moved.dedup_by(|next, kept| {
            !matches!(kept.source, Source::Event(other) if other != id) && kept.absorb(next)
        });
    }

    #[inline]
    fn write(&mut self, id: EventId, event: &Event<'ir>, to: Place, moved: &[Piece<'ir>]) {
        let mut runs = Vec::<(u32, u32)>::new();
        for slice in to.slices().map(|variable| &self.values.slices[variable]) {
            let ((low, high), at) = shared(slice, to, event);
            let own = |to| window(moved, (at, at + high - low), to);
            let ty = match slice.home {
                Home::Register(ty) => ty,
                Home::Memory(_) if !event.is_marker() => {
                    let start =
                        runs.pop_if(|&mut (_, end)| end == at).map_or(at, |(start, _)| start);
                    runs.push((start, at + high - low));
                    continue;
                }
                _ => continue,
            };
            let (first, size) = (self.pieces.len(), slice.end - slice.start);
            if is_partly_written(slice, to, event) {
                let mut merged = Vec::new();
                self.see(slice, ty, ((0, low), 0), &mut merged);
                merged.extend(own(low));
                self.see(slice, ty, ((high, size), high), &mut merged);
                self.pieces.extend(merged);
                self.contents.push(Content { event: id, pieces: 0..0, value: None });
            } else {
                self.pieces.extend(own(0));
                if let [piece @ Piece { source: Source::Event(_), ty: None, .. }] =
                    &mut self.pieces[first..]
                {
                    (piece.ty, piece.is_frayed) =
                        ((piece.length == size).then_some(ty), slice.is_frayed);
                }
            }
            let pieces = first as u32..self.pieces.len() as u32;
            self.contents.push(Content { event: id, pieces, value: None });
        }
        for run in runs {
            self.spill((event.instruction, Some(id)), Some(to), moved, run);
        }
    }

    /// Writes some bytes to memory, piece by piece, in place of a store, a copy or a fill.
    fn spill(
        &mut self,
        (writer, id): (Instruction<'ir>, Option<EventId>),
        to: Option<Place>,
        pieces: &[Piece<'ir>],
        (mut start, end): (u32, u32),
    ) {
        let Values { memory, stack, .. } = self.values;
        let target = |at| memory.site(writer, End::Target, to, at);
        // What was there may be poison, which is worse than `undef`. No code comes of this.
        let blank =
            |start, end| (start < end).then(|| writer.blank_part(end - start, target(start)));
        for piece in window(pieces, (start, end), start) {
            blank(start, piece.at);
            start = piece.end();
            match id.filter(|&id| piece.source == Source::Event(id)).map(|id| &stack.events[id]) {
                Some(event) => {
                    let part = writer.repeat_part(piece.at, piece.length);
                    part.redirect(End::Target, target(piece.at));
                    if event.action == Action::Copy {
                        part.redirect(
                            End::Source,
                            memory.site(writer, End::Source, event.from, piece.at),
                        );
                    }
                }
                None if piece.source == Source::Poison => {}
                None => {
                    let order = Order { builder: Builder { before: writer }, is_carried: true };
                    writer.store_part(
                        piece.at,
                        self.values.natural(piece, order),
                        target(piece.at),
                    );
                }
            }
        }
        blank(start, end);
    }

    /// Gives the users of a load its value.
    #[inline]
    fn deliver(&mut self, event: &Event<'ir>, pieces: &[Piece<'ir>]) {
        let (load, ty) = (event.instruction, event.ty.expect("a load has one"));
        let is_at_hand =
            matches!(pieces, [it] if it.ty == event.ty && !matches!(it.source, Source::Event(_)));
        if !is_at_hand && !pieces.is_empty() && self.pass_on(event, pieces) {
            return;
        }
        let order = Order { builder: Builder { before: load }, is_carried: false };
        let value = self.values.build(pieces, ty, order);
        if pieces.is_empty() && event.length > 0 && load.has_noundef_metadata() {
            load.precede_with_undefined_behaviour();
        } else if event.is_non_null && load.has_noundef_metadata() {
            self.non_null.push((load, value));
        }
        load.replace_uses_with(value);
    }

    /// If a load is only stored again, that is a copy, and its pieces go to the stores as they are.
    fn pass_on(&mut self, event: &Event<'ir>, pieces: &[Piece<'ir>]) -> bool {
        let (load, stack) = (event.instruction, self.values.stack);
        let is_copy = |operand: Use<'ir>| {
            let store = operand.user();
            store.opcode() == Opcode::Store
                && operand.index() == 0
                && !store.synchronizes()
                && (event.form.lanes == 1 || stack.is_active(store.operand(1)))
        };
        if !load.uses().all(is_copy) {
            return false;
        }
        // An aggregate value has no padding.
        let module = self.values.module;
        let leaves =
            (event.form.class == Class::Aggregate).then(|| module.leaves(load.ty(), MAX_PARTS));
        let of_leaf = |leaf: Leaf<'ir>| {
            window(pieces, (leaf.offset, leaf.offset + module.form(leaf.ty).bytes), leaf.offset)
        };
        let pieces = leaves.flatten().map_or_else(
            || pieces.to_vec(),
            |leaves| leaves.into_iter().flat_map(of_leaf).collect(),
        );
        for store in load
            .uses()
            .map(Use::user)
            .filter(|instruction| !stack.is_active(instruction.operand(1)))
        {
            self.spill((store, None), None, &pieces, (0, event.length));
            self.passed_stores.push(store);
        }
        self.passing.insert(load.value(), pieces);
        true
    }

    /// The inputs of one phi may ask for more.
    fn connect_phis(&mut self) {
        let Values { cfg, ssa, stack, slices, function, .. } = self.values;
        let mut next = 0;
        while let Some(&id) = self.values.joins.get(next) {
            next += 1;
            let (phi, join) = (self.values.phi(id), ssa.joins[id]);
            let ty = phi.ty();
            connect_phi(cfg, ssa, id, phi, |input| match input {
                Definition::Write(write) => self.written(write, ty),
                Definition::Join(join) => self.values.phi(join).value(),
                Definition::Unwritten => ty.undef(),
                Definition::Unreachable => ty.poison(),
            });
            // Only a float that is never taken for other bytes may lose the sign of a zero.
            let slot = &stack.slots[slices[join.variable].slot];
            if slot.usage != Usage::Mixed && ty.is_float() && function.ignores_signed_zeros() {
                phi.set_no_signed_zeros();
            }
        }
    }

    /// It is made where the write stands, since an edge may have no room for it.
    fn written(&mut self, write: AccessId, ty: Type<'ir>) -> Value<'ir> {
        let Content { event, pieces, value } = &mut self.contents[write];
        *value.get_or_insert_with(|| {
            let builder = Builder { before: self.values.stack.events[*event].instruction };
            let pieces = &self.pieces[pieces.start as usize..pieces.end as usize];
            self.values.build(pieces, ty, Order { builder, is_carried: true })
        })
    }
}
