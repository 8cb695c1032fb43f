//! A web in fragments of one width, built beside the original.

use rustc_hash::FxHashMap;

use super::web::{Kind, Web, fragment_of, shuffled};
use crate::llvm::{Block, Builder, Function, Instruction, Phi, Type, Value};

/// Fragments of vectors, by the vector, the first lane and the width. The result of a terminator is
/// taken apart in each block that needs it, which is then part of the key.
pub type Pieces<'ir> = FxHashMap<(Value<'ir>, u32, u32, Option<Block<'ir>>), Value<'ir>>;

/// Where one lane is: in a scalar, or in some lane of a fragment.
type Lane<'ir> = (Value<'ir>, u32);

pub struct Draft<'a, 'ir> {
    web: &'a Web<'a, 'ir>,
    width: u32,
    /// What earlier webs have taken apart.
    shared: Option<&'a Pieces<'ir>>,
    pieces: Pieces<'ir>,
    pub created: Vec<Instruction<'ir>>,
    pub phis: Vec<Phi<'ir>>,
    /// What replaces each extract.
    pub scalars: FxHashMap<Value<'ir>, Value<'ir>>,
    /// What serves each group of the web's whole uses.
    wholes: Vec<Value<'ir>>,
    /// The new instructions that are a fragment of some vector, and which.
    origins: Vec<(Value<'ir>, Value<'ir>, u32)>,
}

impl<'a, 'ir> Draft<'a, 'ir> {
    pub fn build<'s>(web: &'a Web<'a, 'ir>, width: u32, shared: &'s Pieces<'ir>) -> Self {
        let mut draft = Draft {
            web,
            width,
            shared: Some(shared),
            pieces: Pieces::default(),
            created: Vec::new(),
            phis: Vec::new(),
            scalars: FxHashMap::default(),
            wholes: Vec::new(),
            origins: Vec::new(),
        };
        draft.fill();
        let Draft { pieces, created, phis, scalars, wholes, origins, .. } = draft;
        Self { web, width, shared: None, pieces, created, phis, scalars, wholes, origins }
    }

    fn fill(&mut self) {
        let (web, width) = (self.web, self.width);
        let live = web.live_lanes(width);
        let starts = |vector: Value<'ir>| {
            live[&vector].ones().map(|lane| lane as u32).filter(move |lane| lane % width == 0)
        };

        let mut open = Vec::new();
        for &phi in web.phis.iter().rev() {
            for first in Vec::from_iter(starts(phi.value())).into_iter().rev() {
                let ty = phi.ty().with_lanes(fragment_of(first, width, phi.value()).len() as u32);
                let fragment = Phi::prepend(phi.block(), ty, phi.incoming_count());
                fragment.copy_flags_from(*phi);
                self.define(phi.value(), first, fragment.value());
                open.push((fragment, phi, first));
            }
        }
        for &member in &web.members {
            match web.kind(member.value()) {
                Some(Kind::Phi) | None => {}
                Some(Kind::Extract(_)) if member.uses().next().is_none() => {}
                Some(Kind::Extract(lane)) => {
                    let lane = self.lane(member.operand(0), lane, member);
                    let scalar = self.scalar(lane, member);
                    self.scalars.insert(member.value(), scalar);
                }
                Some(kind) => {
                    starts(member.value()).for_each(|first| self.split(member, kind, first))
                }
            }
        }
        for (fragment, phi, first) in open {
            for (input, from) in phi.incoming() {
                let is_taken = web.dominance.is_reachable(from);
                let input = if is_taken {
                    self.piece(input, first, from.terminator())
                } else {
                    fragment.ty().poison()
                };
                fragment.add_incoming(input, from);
            }
            self.phis.push(fragment);
        }
        for (place, uses) in &web.whole_uses {
            let whole = self.put_together(uses[0].value(), *place);
            self.wholes.push(whole);
        }
    }

    /// Notes a value that a builder has returned.
    fn add(&mut self, value: Value<'ir>) -> Value<'ir> {
        self.created.extend(value.as_instruction());
        value
    }

    fn define(&mut self, vector: Value<'ir>, first: u32, new: Value<'ir>) {
        self.origins.push((new, vector, first / self.width));
        let fragment = self.add(new);
        self.pieces.insert((vector, first, self.width, None), fragment);
    }

    fn split(&mut self, member: Instruction<'ir>, kind: Kind, first: u32) {
        let lanes = fragment_of(first, self.width, member.value());
        let ty = member.ty().with_lanes(lanes.len() as u32);
        let builder = Builder { before: member };
        let fragment = match kind {
            Kind::Insert(lane) if lanes.contains(&lane) => {
                let scalar = self.resolve(member.operand(1));
                if lanes.len() == 1 {
                    scalar
                } else {
                    let others = self.piece(member.operand(0), first, member);
                    self.add(builder.insert(others, scalar, lane - first))
                }
            }
            Kind::Insert(_) => self.piece(member.operand(0), first, member),
            Kind::Shuffle => {
                let source = |lane| {
                    shuffled(member, lane).map(|(vector, lane)| self.lane(vector, lane, member))
                };
                let sources: Vec<_> = lanes.map(source).collect();
                self.assemble(ty, &sources, member)
            }
            _ => {
                let operand = |value: Value<'ir>| {
                    if value.ty().lanes() > 0 {
                        self.piece(value, first, member)
                    } else {
                        self.resolve(value)
                    }
                };
                let operands: Vec<_> = member.operands().map(operand).collect();
                return self.define(
                    member.value(),
                    first,
                    builder.reshaped(member, ty, &operands).value(),
                );
            }
        };
        self.pieces.insert((member.value(), first, self.width, None), fragment);
    }

    fn resolve(&self, scalar: Value<'ir>) -> Value<'ir> {
        self.scalars.get(&scalar).copied().unwrap_or(scalar)
    }

    /// The fragment of any vector that starts at lane `first`, for use before `user`.
    fn piece(&mut self, vector: Value<'ir>, first: u32, user: Instruction<'ir>) -> Value<'ir> {
        let lanes = fragment_of(first, self.width, vector);
        let entry = || user.block().function().entry().first_insertion_point();
        let is_member = self.web.kind(vector).is_some();
        let home = (!is_member)
            .then(|| vector.as_instruction().map_or_else(entry, Instruction::first_place_after))
            .flatten();
        let key = (vector, first, self.width, (home.is_none() && !is_member).then(|| user.block()));
        let shared = self.shared.filter(|_| key.3.is_none()).and_then(|shared| shared.get(&key));
        if let Some(&known) = self.pieces.get(&key).or(shared) {
            return known;
        }

        let builder = Builder { before: home.unwrap_or(user) };
        let piece = match lanes.len() as u32 {
            count if is_member => return vector.ty().with_lanes(count).poison(),
            1 => builder.extract(vector, first),
            count if count == vector.ty().lanes() => return vector,
            _ => builder.shuffle(vector, vector.ty().poison(), &Vec::from_iter(lanes.map(Some))),
        };
        self.origins.extend(piece.as_instruction().map(|_| (piece, vector, first / self.width)));
        self.pieces.insert(key, piece);
        self.add(piece)
    }

    fn lane(&mut self, vector: Value<'ir>, lane: u32, user: Instruction<'ir>) -> Lane<'ir> {
        (self.piece(vector, lane - lane % self.width, user), lane % self.width)
    }

    fn scalar(&mut self, (fragment, lane): Lane<'ir>, before: Instruction<'ir>) -> Value<'ir> {
        match fragment.ty().lanes() {
            0 => fragment,
            _ => self.add(Builder { before }.extract(fragment, lane)),
        }
    }

    /// A scalar or vector of type `ty` with these lanes, by one shuffle if that can do it.
    fn assemble(
        &mut self,
        ty: Type<'ir>,
        lanes: &[Option<Lane<'ir>>],
        before: Instruction<'ir>,
    ) -> Value<'ir> {
        let builder = Builder { before };
        let Some(&(first, lane)) = lanes.iter().flatten().next() else { return ty.poison() };
        if ty.lanes() == 0 {
            return self.scalar((first, lane), before);
        }
        let in_place = |(index, it): (usize, &Option<Lane<'ir>>)| {
            it.is_none_or(|it| it == (first, index as u32))
        };
        if first.ty() == ty && lanes.iter().enumerate().all(in_place) {
            return first;
        }
        let mut fragments =
            lanes.iter().flatten().map(|&(fragment, _)| fragment).filter(|&value| value != first);
        let second = fragments.next().unwrap_or(first.ty().poison());
        if first.ty().lanes() > 0
            && second.ty() == first.ty()
            && fragments.all(|value| value == second)
        {
            let index = |(fragment, lane): Lane<'ir>| {
                lane + u32::from(fragment != first) * first.ty().lanes()
            };
            let mask: Vec<_> = lanes.iter().map(|lane| lane.map(index)).collect();
            return self.add(builder.shuffle(first, second, &mask));
        }
        let present = lanes.iter().zip(0..).filter_map(|(lane, index)| Some(((*lane)?, index)));
        present.fold(ty.poison(), |vector, (lane, index)| {
            let scalar = self.scalar(lane, before);
            if scalar.is_poison() {
                vector
            } else {
                self.add(builder.insert(vector, scalar, index))
            }
        })
    }

    fn put_together(&mut self, member: Value<'ir>, before: Instruction<'ir>) -> Value<'ir> {
        let lanes: Vec<_> =
            (0..member.ty().lanes()).map(|lane| Some(self.lane(member, lane, before))).collect();
        self.assemble(member.ty(), &lanes, before)
    }

    /// Leaves the function as it was.
    pub fn discard(self) {
        self.created
            .iter()
            .for_each(|instruction| instruction.replace_uses_with(instruction.ty().poison()));
        self.created.into_iter().rev().for_each(Instruction::erase);
    }

    /// Makes the rest of the function use the draft, and returns its instructions. The web's members
    /// are left for the caller to erase.
    pub fn commit(
        self,
        function: Function<'ir>,
        shared: &mut Pieces<'ir>,
    ) -> Vec<Instruction<'ir>> {
        for &(fragment, vector, index) in &self.origins {
            fragment.name_after(vector, &format!(".i{index}"));
        }
        self.web
            .members
            .iter()
            .filter(|member| member.ty().lanes() > 0)
            .for_each(|instruction| self.split_records(function, instruction.value()));
        for ((_, uses), &whole) in self.web.whole_uses.iter().zip(&self.wholes) {
            uses.iter().for_each(|operand| operand.set(whole));
        }
        for member in &self.web.members {
            self.scalars.get(&member.value()).inspect(|&&scalar| member.replace_uses_with(scalar));
        }
        shared.extend(self.pieces.iter().filter(|(key, _)| self.web.kind(key.0).is_none()));
        self.created
    }

    /// Each record becomes one for every live fragment, after one that forgets the whole variable.
    fn split_records(&self, function: Function<'ir>, vector: Value<'ir>) {
        let bits = function.lane_bits(vector.ty());
        for record in vector
            .debug_users()
            .into_iter()
            .filter(|user| user.plain_operand().is_some() && bits.is_multiple_of(8))
        {
            for first in (0..vector.ty().lanes()).step_by(self.width as usize).rev() {
                if let Some(&fragment) = self.pieces.get(&(vector, first, self.width, None)) {
                    record.add_fragment(
                        fragment,
                        first * bits,
                        fragment.ty().lanes().max(1) * bits,
                    );
                }
            }
            record.kill();
        }
    }
}
