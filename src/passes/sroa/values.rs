//! Makes instructions for pieces, only when something that stays asks for them.
//!
//! Memory holds poison byte by byte, and a scalar or a lane as a whole. A load is poison if any of
//! its bytes is, so its pieces are merged as they are. Those of a phi or a store may be read apart
//! later, so they are frozen before they are merged. For the same reason, what is copied in from other
//! memory and may be read apart is loaded as a vector of bytes.

use std::cmp::Reverse;

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::memory::Memory;
use super::pieces::{Piece, Source, window};
use super::slices::{Home, Slice, Slices};
use super::stack::{EventId, MAX_PARTS, Slot, Stack, Usage};
use crate::graph::ssa::{Join, JoinId, Ssa};
use crate::llvm::{
    Action, Binary, Builder, Cfg, Class, End, Form, Function, Module, Phi, Type, Value,
};

type Pieces<'ir> = SmallVec<[Piece<'ir>; 4]>;

/// Where a value is made, and what for.
#[derive(Clone, Copy)]
pub struct Order<'ir> {
    pub builder: Builder<'ir>,
    /// Whether its bytes may be read apart again.
    pub is_carried: bool,
}

pub struct Values<'a, 'ir> {
    pub function: Function<'ir>,
    pub module: Module<'ir>,
    pub cfg: &'a Cfg<'ir>,
    pub stack: &'a Stack<'ir>,
    pub slices: &'a Slices<'ir>,
    pub memory: &'a Memory<'ir>,
    pub ssa: &'a Ssa,
    pub phis: IndexVec<JoinId, Option<Phi<'ir>>>,
    /// The joins that have a phi.
    pub joins: Vec<JoinId>,
    /// The loads and leaves that stand at an event, by their offset and length.
    made: FxHashMap<(EventId, u32, u32), Value<'ir>>,
}

impl<'a, 'ir> Values<'a, 'ir> {
    pub fn new(
        function: Function<'ir>,
        cfg: &'a Cfg<'ir>,
        (stack, slices, memory): (&'a Stack<'ir>, &'a Slices<'ir>, &'a Memory<'ir>),
        ssa: &'a Ssa,
    ) -> Self {
        let (module, phis) = (function.module(), index_vec![None; ssa.joins.len()]);
        let (joins, made) = Default::default();
        Self { function, module, cfg, stack, slices, memory, ssa, phis, joins, made }
    }

    /// The phi of a join. A new one has no inputs yet.
    pub fn phi(&mut self, id: JoinId) -> Phi<'ir> {
        *self.phis[id].get_or_insert_with(|| {
            let join = self.ssa.joins[id];
            let Home::Register(ty) = self.slices[join.variable].home else {
                unreachable!("only registers have accesses")
            };
            self.joins.push(id);
            Phi::prepend(self.cfg.block(join.block), ty, self.ssa.inputs[id].len())
        })
    }

    /// Sorts `joins` by block, and puts the phis of each in the order that LLVM's pass gives them.
    /// That order sways register allocation by a percent or two, and a drop-in should not.
    pub fn arrange_phis(&mut self) {
        let Self { ssa, slices, phis, joins, .. } = self;
        joins.sort_unstable_by_key(|&id| {
            let Join { block, variable } = ssa.joins[id];
            (block, slices[variable].slot, Reverse(variable))
        });
        for pair in joins
            .windows(2)
            .rev()
            .filter(|pair| ssa.joins[pair[0]].block == ssa.joins[pair[1]].block)
        {
            let [first, second] = [pair[0], pair[1]].map(|id| *phis[id].expect("it was asked for"));
            first.move_before(second);
        }
    }

    /// Returns the phis, named `%a.0`, `%a.1` and so on down the function, or `%a.at8.0` for a slice.
    pub fn name_phis(&self) -> Vec<Phi<'ir>> {
        let mut versions = FxHashMap::default();
        let name = |&id: &JoinId| {
            let (phi, variable) = (self.phis[id]?, self.ssa.joins[id].variable);
            let Slice { slot, start, .. } = self.slices[variable];
            let Slot { alloca, usage, .. } = self.stack.slots[slot];
            let namesake = self.memory.remainder(slot).map_or(alloca, |remainder| remainder.alloca);
            if namesake.has_name() {
                let version = versions.entry(variable).and_modify(|last| *last += 1).or_insert(0);
                let part =
                    if usage == Usage::Mixed { format!(".at{start}") } else { String::new() };
                phi.name_after(namesake.value(), &format!("{part}.{version}"));
            }
            Some(phi)
        };
        self.joins.iter().filter_map(name).collect()
    }

    /// The value of a type that has these bytes.
    #[inline]
    pub fn build(&mut self, pieces: &[Piece<'ir>], ty: Type<'ir>, order: Order<'ir>) -> Value<'ir> {
        match *pieces {
            [] => ty.undef(),
            [Piece { source: Source::Poison, .. }] => self.poison_or_undef(pieces[0], ty),
            [Piece { source: Source::Value(it), at: 0, ty: Some(own), .. }] if own == ty => it,
            [Piece { source: Source::Join(it), at: 0, ty: Some(own), .. }] if own == ty => {
                self.phi(it).value()
            }
            _ => self.assemble(pieces, ty, order),
        }
    }

    /// A piece as the type that is closest to its source.
    pub fn natural(&mut self, piece: Piece<'ir>, order: Order<'ir>) -> Value<'ir> {
        let lanes = |this: &mut Self| {
            let (source, from) = this.source(piece)?;
            let Form { bytes, lane_bytes, .. } = this.module.form(source.ty());
            let is_lanes =
                lane_bytes > 0 && from % lane_bytes == 0 && piece.length.is_multiple_of(lane_bytes);
            let whole = (piece.length == bytes).then(|| source.ty());
            whole.or_else(|| is_lanes.then(|| source.ty().with_lanes(piece.length / lane_bytes)))
        };
        let is_pointer = piece.ty.is_some_and(|ty| self.module.form(ty).class >= Class::Pointer);
        if self.is_bytewise(piece) && !is_pointer {
            return self.load(piece, self.integer(1).vector_of(piece.length));
        }
        let ty = piece.ty.or_else(|| lanes(self)).unwrap_or_else(|| self.integer(piece.length));
        self.convert(piece, ty, order)
    }

    /// The value that a piece is part of and where it starts there, if that exists anyway.
    pub fn existing(&self, piece: Piece<'ir>) -> Option<(Value<'ir>, u32)> {
        let (id, key) = match piece.source {
            Source::Value(value) => return Some((value, piece.from)),
            Source::Join(join) => return Some((self.phis[join]?.value(), piece.from)),
            Source::Poison => return None,
            Source::Leaf(id, offset) => (id, (id, offset, 0)),
            Source::Event(id) => (id, (id, piece.from, piece.length)),
        };
        let event = &self.stack.events[id];
        let builder = Builder { before: event.instruction };
        match event.action {
            Action::Fill => {
                let byte = Some(event.instruction.operand(1))
                    .filter(|value| value.as_integer().is_some())?;
                Some((builder.splat(byte, piece.length), 0))
            }
            Action::Store => Some((*self.made.get(&key)?, piece.from)),
            _ => Some((*self.made.get(&key)?, 0)),
        }
    }

    fn integer(&self, bytes: u32) -> Type<'ir> {
        self.function.integer_type(8 * bytes)
    }

    fn poison_or_undef(&self, piece: Piece<'ir>, ty: Type<'ir>) -> Value<'ir> {
        let is_whole = piece.ty == Some(ty) || piece.length == self.module.form(ty).bytes;
        if is_whole { ty.poison() } else { ty.undef() }
    }

    /// Recurses into leaves and lanes, which have none of their own.
    fn assemble(&mut self, given: &[Piece<'ir>], ty: Type<'ir>, order: Order<'ir>) -> Value<'ir> {
        let form = self.module.form(ty);
        if form.class == Class::Aggregate {
            let leaves = self.module.leaves(ty, MAX_PARTS).expect("it would be pinned");
            return leaves.into_iter().fold(ty.poison(), |whole, leaf| {
                let bytes = (leaf.offset, leaf.offset + self.module.form(leaf.ty).bytes);
                let part = self.build(&Pieces::from_iter(window(given, bytes, 0)), leaf.ty, order);
                order.builder.with_leaf(whole, part, leaf.offset)
            });
        }
        let mut pieces =
            Pieces::from_iter(given.iter().copied().filter(|piece| piece.source != Source::Poison));
        // Two loads from memory that are carried as one would share their poison.
        pieces.dedup_by(|next, kept| {
            (!order.is_carried || !matches!(kept.source, Source::Event(_))) && kept.absorb(next)
        });
        match pieces[..] {
            [] => ty.undef(),
            [only] if only.length == form.bytes => self.convert(only, ty, order),
            _ if form.lane_bytes > 0 => self.merge_lanes(&pieces, ty, form, order),
            _ => self.merge_bits(&pieces, ty, form, order),
        }
    }

    fn merge_bits(
        &mut self,
        pieces: &[Piece<'ir>],
        ty: Type<'ir>,
        form: Form,
        order: Order<'ir>,
    ) -> Value<'ir> {
        let (builder, wide) = (order.builder, self.integer(form.bytes));
        let mut merged = None;
        for &piece in pieces {
            let mut part = self.convert(piece, self.integer(piece.length), order);
            if order.is_carried || form.lanes > 1 {
                part = freeze(builder, part);
            }
            let part = self.shift(
                Binary::ShiftLeft,
                builder.reinterpret(part, wide),
                (piece.at, piece.length, form.bytes),
                builder,
            );
            merged = Some(merged.map_or(part, |value| builder.plain(Binary::Or, value, part)));
        }
        builder.reinterpret(merged.expect("there are pieces"), ty)
    }

    fn merge_lanes(
        &mut self,
        pieces: &[Piece<'ir>],
        ty: Type<'ir>,
        form: Form,
        order: Order<'ir>,
    ) -> Value<'ir> {
        let (builder, Form { lanes, lane_bytes, .. }) = (order.builder, form);
        // Most often a few lanes of an older vector have been written, and the rest are in place.
        let is_full = pieces.iter().map(|piece| piece.length).sum::<u32>() == form.bytes;
        let in_place = pieces.iter().filter(|piece| is_full && piece.from == piece.at);
        let base = in_place.max_by_key(|piece| piece.length).and_then(|&piece| {
            let (source, _) = self.source(piece)?;
            let whole = Piece::whole(piece.source, form.bytes, None);
            (self.module.form(source.ty()).bytes == form.bytes)
                .then(|| (piece.source, self.convert(whole, ty, order)))
        });
        let (mut vector, mut lane) = (base.map_or(ty.undef(), |(_, value)| value), 0);
        while lane < lanes {
            let start = lane * lane_bytes;
            let first = window(pieces, (start, form.bytes), 0).next().filter(|piece| piece.at == 0);
            let count = first.map_or(0, |piece| piece.length / lane_bytes);
            let is_in_base = |piece: Piece<'ir>| {
                Some(piece.source) == base.map(|(source, _)| source) && piece.from == start
            };
            let run = lane..lane + count.max(1);
            let own = Pieces::from_iter(window(pieces, (start, run.end * lane_bytes), 0));
            if !(own.is_empty() || count > 0 && first.is_some_and(is_in_base)) {
                let part = self.build(&own, ty.with_lanes(run.len() as u32), order);
                vector = if run.len() == 1 {
                    builder.insert(vector, part, lane)
                } else {
                    let spread = Vec::from_iter(
                        (0..lanes).map(|index| run.contains(&index).then(|| index - lane)),
                    );
                    let blend = Vec::from_iter(
                        (0..lanes)
                            .map(|index| Some(index + lanes * u32::from(run.contains(&index)))),
                    );
                    builder.shuffle(
                        vector,
                        builder.shuffle(part, part.ty().poison(), &spread),
                        &blend,
                    )
                };
            }
            lane = run.end;
        }
        vector
    }

    /// One piece, as a type of its length.
    fn convert(&mut self, piece: Piece<'ir>, ty: Type<'ir>, order: Order<'ir>) -> Value<'ir> {
        let builder = order.builder;
        let Some((mut value, mut from)) = self.source(piece) else {
            return self.fetch(piece, ty, order);
        };
        let (mut form, wanted) = (self.module.form(value.ty()), self.module.form(ty));
        if piece.length < form.bytes && form.lane_bytes > 0 {
            let lanes = from / form.lane_bytes..(from + piece.length).div_ceil(form.lane_bytes);
            from -= lanes.start * form.lane_bytes;
            value = match lanes.len() as u32 {
                1 => builder.extract(value, lanes.start),
                count if count == form.lanes => value,
                _ => builder.shuffle(value, value.ty().poison(), &Vec::from_iter(lanes.map(Some))),
            };
            form = self.module.form(value.ty());
        }
        let is_part = piece.length < form.bytes;
        let keeps_lanes = wanted.lane_bytes > 0
            && form.lane_bytes > 0
            && form.lane_bytes % wanted.lane_bytes == 0;
        let may_spoil = match is_part {
            true => order.is_carried || form.lane_bytes == 0 || wanted.lanes > 1,
            false => order.is_carried && !keeps_lanes && value.ty() != ty,
        };
        if form.lanes > 1 && may_spoil {
            value = freeze(builder, value);
        }
        if is_part {
            let bits = builder.reinterpret(value, self.integer(form.bytes));
            value = self.shift(Binary::ShiftRight, bits, (from, piece.length, form.bytes), builder);
        }
        builder.reinterpret(value, ty)
    }

    /// Moves some bytes, given by offset and length, between their place in an integer of `size`
    /// bytes and its low end.
    fn shift(
        &self,
        way: Binary,
        value: Value<'ir>,
        (offset, length, size): (u32, u32, u32),
        builder: Builder<'ir>,
    ) -> Value<'ir> {
        match bits_below(self.module, (offset, length), size) {
            0 => value,
            bits => builder.plain(way, value, value.ty().integer(bits)),
        }
    }

    /// The value that a piece is part of, and where it starts there. An event has none.
    fn source(&mut self, piece: Piece<'ir>) -> Option<(Value<'ir>, u32)> {
        let value = match piece.source {
            Source::Value(value) => value,
            Source::Join(join) => self.phi(join).value(),
            Source::Leaf(id, offset) => {
                let store = self.stack.events[id].instruction;
                let extract = || Builder { before: store }.leaf(store.operand(0), offset);
                *self.made.entry((id, offset, 0)).or_insert_with(extract)
            }
            Source::Event(_) | Source::Poison => return None,
        };
        Some((value, piece.from))
    }

    /// A load stands where the event read the memory.
    fn fetch(&mut self, piece: Piece<'ir>, ty: Type<'ir>, order: Order<'ir>) -> Value<'ir> {
        let Source::Event(id) = piece.source else { return ty.poison() };
        let (event, builder) = (&self.stack.events[id], order.builder);
        if event.action == Action::Fill {
            let byte = event.instruction.operand(1);
            let zero = ty.zero().filter(|_| byte.as_integer() == Some(0));
            return zero
                .unwrap_or_else(|| builder.reinterpret(builder.splat(byte, piece.length), ty));
        }
        // A type that cannot be built so has stayed in memory, if its bytes matter by themselves.
        let form = self.module.form(ty);
        if !(order.is_carried && form.can_be_built_from_bytes() && self.is_bytewise(piece)) {
            return self.load(piece, ty);
        }
        let bytes = builder.freeze(self.load(piece, self.integer(1).vector_of(piece.length)));
        if form.class < Class::Pointer {
            return builder.reinterpret(bytes, ty);
        }
        // Only a load of the whole pointer has its provenance. If no byte is poison, this adds zero.
        let pointer = builder.freeze(self.load(piece, ty));
        let [wanted, own] =
            [bytes, pointer].map(|value| builder.reinterpret(value, self.integer(piece.length)));
        builder.plain(Binary::Offset, pointer, builder.plain(Binary::Subtract, wanted, own))
    }

    /// Whether a piece is copied in from memory, and one poison byte in it must not spoil the others.
    fn is_bytewise(&self, piece: Piece<'ir>) -> bool {
        matches!(piece.source, Source::Event(id) if self.stack.events[id].action == Action::Copy)
            && (piece.is_frayed || piece.ty.is_none())
            && piece.length > 1
    }

    fn load(&mut self, piece: Piece<'ir>, ty: Type<'ir>) -> Value<'ir> {
        let Source::Event(id) = piece.source else { unreachable!("only an event reads memory") };
        let event = &self.stack.events[id];
        let site = self.memory.site(event.instruction, End::Source, event.from, piece.from);
        let load = || event.instruction.load_part(piece.from, ty, site);
        let known = *self.made.entry((id, piece.from, piece.length)).or_insert_with(load);
        if known.ty() == ty { known } else { load() }
    }
}

/// How many bits of an integer of `size` bytes lie below those at an offset and of a length.
pub fn bits_below(module: Module<'_>, (offset, length): (u32, u32), size: u32) -> u32 {
    8 * if module.is_big_endian() { size - offset - length } else { offset }
}

/// Nothing can be asked about an instruction yet, since it may depend on a phi that lacks inputs.
fn freeze<'ir>(builder: Builder<'ir>, value: Value<'ir>) -> Value<'ir> {
    let is_safe = value.as_instruction().is_none() && value.is_never_poison();
    if is_safe { value } else { builder.freeze(value) }
}
