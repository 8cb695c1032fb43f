//! Webs: vector phis with the operations around them that can be done lane by lane.

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Dominance, Edge};
use crate::graph::Loops;
use crate::llvm::{Block, Instruction, Opcode, Phi, Use, Value};

/// Each lane costs instructions, so a longer vector is left whole.
const MAX_LANES: u32 = 1024;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Phi,
    LaneWise,
    Shuffle,
    Insert(u32),
    Extract(u32),
}

impl Kind {
    /// Nothing for an instruction that needs its vectors whole, as one with a run-time index does.
    pub fn of(instruction: Instruction<'_>) -> Option<Self> {
        let lanes = || instruction.operand(0).ty().lanes();
        let lane = |index| {
            u32::try_from(instruction.operand(index).as_integer()?)
                .ok()
                .filter(|&lane| lane < lanes())
        };
        match instruction.opcode() {
            Opcode::Phi => (instruction.ty().lanes() > 0).then_some(Self::Phi),
            Opcode::ShuffleVector => (lanes() > 0).then_some(Self::Shuffle),
            Opcode::InsertElement => lane(2).map(Self::Insert),
            Opcode::ExtractElement => lane(1).map(Self::Extract),
            _ => instruction.is_lane_wise().then_some(Self::LaneWise),
        }
    }
}

pub struct Web<'a, 'ir> {
    pub dominance: &'a Dominance<'ir>,
    /// Each after those that dominate it.
    pub members: Vec<Instruction<'ir>>,
    pub phis: Vec<Phi<'ir>>,
    kinds: FxHashMap<Value<'ir>, Kind>,
    /// The uses that need a member whole, with the place before which to put it together.
    pub whole_uses: Vec<(Instruction<'ir>, Vec<Use<'ir>>)>,
}

fn vector_operands(instruction: Instruction<'_>) -> impl Iterator<Item = Value<'_>> {
    instruction.operands().filter(|operand| operand.ty().lanes() > 0)
}

fn users(instruction: Instruction<'_>) -> impl Iterator<Item = Instruction<'_>> {
    instruction.uses().map(Use::user).filter(move |_| instruction.ty().lanes() > 0)
}

/// The reachable members that vectors connect to `phi`, each after those that dominate it. There
/// are none if an earlier search has `seen` them.
pub fn connected<'ir>(
    dominance: &Dominance<'ir>,
    phi: Phi<'ir>,
    seen: &mut FxHashSet<Instruction<'ir>>,
    is_member: impl Fn(Instruction<'ir>) -> bool,
) -> Vec<Instruction<'ir>> {
    let mut members = Vec::from_iter(seen.insert(*phi).then_some(*phi));
    let mut next = 0;
    while let Some(&member) = members.get(next) {
        next += 1;
        let neighbours =
            vector_operands(member).filter_map(Value::as_instruction).chain(users(member));
        members.extend(neighbours.filter(|&instruction| {
            is_member(instruction)
                && dominance.is_reachable(instruction.block())
                && seen.insert(instruction)
        }));
    }
    members.sort_by(|&a, &b| {
        let in_block = || b.comes_before(a).cmp(&a.comes_before(b));
        dominance.rank(a.block()).cmp(&dominance.rank(b.block())).then_with(in_block)
    });
    members
}

impl<'a, 'ir> Web<'a, 'ir> {
    pub fn find_all(dominance: &'a Dominance<'ir>, loops: &Loops, phis: &[Phi<'ir>]) -> Vec<Self> {
        let mut seen = FxHashSet::default();
        let is_member = |instruction| Kind::of(instruction).is_some();
        let groups = phis.iter().map(|&phi| connected(dominance, phi, &mut seen, is_member));
        groups
            .filter(|group| !group.is_empty())
            .map(|group| Self::new(dominance, loops, group))
            .collect()
    }

    fn new(dominance: &'a Dominance<'ir>, loops: &Loops, members: Vec<Instruction<'ir>>) -> Self {
        let kinds = members
            .iter()
            .filter_map(|&member| Some((member.value(), Kind::of(member)?)))
            .collect();
        let phis = members.iter().filter_map(|member| member.as_phi()).collect();
        let mut web = Self { dominance, members, phis, kinds, whole_uses: Vec::new() };
        web.drop_fringe();
        web.whole_uses =
            web.members.iter().flat_map(|&member| web.whole_uses_of(member, loops)).collect();
        web
    }

    pub fn kind(&self, value: Value<'ir>) -> Option<Kind> {
        self.kinds.get(&value).copied()
    }

    fn is_outside(&self, user: Instruction<'ir>) -> bool {
        self.kind(user.value()).is_none() && self.dominance.is_reachable(user.block())
    }

    /// Leaves whole what does not lie between phis and gains nothing from being split: operations
    /// after them whose result is needed whole, and operations before them on whole vectors.
    fn drop_fringe(&mut self) {
        let mut feeds_a_phi: FxHashSet<_> =
            self.phis.iter().flat_map(|phi| phi.operands()).collect();
        for &member in self.members.iter().rev().filter(|member| member.as_phi().is_none()) {
            if feeds_a_phi.contains(&member.value()) {
                feeds_a_phi.extend(vector_operands(member));
            } else if users(member).any(|user| self.is_outside(user)) {
                self.kinds.remove(&member.value());
            }
        }
        self.members.retain(|member| self.kinds.contains_key(&member.value()));
        if self.has_too_many_lanes() {
            return;
        }
        let live = self.live_lanes(1);
        for &member in &self.members {
            let has_split_operand =
                vector_operands(member).any(|operand| self.kind(operand).is_some());
            let is_needed_whole = users(member).any(|user| self.is_outside(user));
            let is_dropped = match self.kind(member.value()) {
                Some(Kind::LaneWise) => is_needed_whole || live[&member.value()].is_full(),
                Some(Kind::Shuffle | Kind::Insert(_)) => is_needed_whole,
                Some(Kind::Extract(_)) => true,
                Some(Kind::Phi) | None => false,
            };
            if is_dropped && !has_split_operand {
                self.kinds.remove(&member.value());
            }
        }
        self.members.retain(|member| self.kinds.contains_key(&member.value()));
    }

    /// One vector serves a block's users. Those in a deeper loop get it from where it is defined.
    fn whole_uses_of(
        &self,
        member: Instruction<'ir>,
        loops: &Loops,
    ) -> Vec<(Instruction<'ir>, Vec<Use<'ir>>)> {
        let depth = |block: Block<'ir>| {
            loops.innermost(self.dominance.cfg().node(block)).map_or(0, |id| loops.depth(id))
        };
        let uses = member
            .uses()
            .filter(|operand| member.ty().lanes() > 0 && self.is_outside(operand.user()));
        let place = |operand: Use<'ir>| {
            let user = operand.user();
            let is_deeper = depth(user.block()) > depth(member.block());
            is_deeper.then(|| member.first_place_after()).flatten().unwrap_or(user)
        };
        let mut uses: Vec<_> = uses.map(|operand| (place(operand), operand)).collect();
        uses.sort_by_key(|(place, _)| self.dominance.rank(place.block()));
        let groups = uses.chunk_by(|a, b| a.0.block() == b.0.block()).map(|group| {
            let first = group.iter().fold(group[0].0, |first, &(member, _)| {
                if member.comes_before(first) { member } else { first }
            });
            (first, group.iter().map(|&(_, operand)| operand).collect())
        });
        groups.collect()
    }

    fn has_too_many_lanes(&self) -> bool {
        let is_long = |value: Value<'ir>| value.ty().lanes() > MAX_LANES;
        self.members.iter().any(|&member| is_long(member.value()) || member.operands().any(is_long))
    }

    pub fn obstacle(&self) -> Option<&'static str> {
        let lacks_room = |operand: Use<'ir>| {
            let result = operand.value().as_instruction().filter(|source| source.next().is_none());
            let from = Edge::of_use(operand)
                .map(|edge| edge.from)
                .filter(|&block| self.dominance.is_reachable(block));
            result
                .zip(from)
                .is_some_and(|(result, from)| from == result.block() || from.is_catchswitch())
        };
        if self.has_too_many_lanes() {
            Some("it has too many lanes")
        } else if self.phis.iter().flat_map(|phi| phi.operand_uses()).any(lacks_room) {
            Some("an edge has no room to take a terminator's result apart")
        } else if self.whole_uses.iter().any(|(place, _)| place.is_exception_pad()) {
            Some("an exception pad needs it whole")
        } else {
            None
        }
    }

    /// The lanes that matter in each member, if one live lane makes its whole fragment live. That
    /// keeps poison out of the lanes beside it, where a division would trap on it.
    pub fn live_lanes(&self, width: u32) -> FxHashMap<Value<'ir>, FixedBitSet> {
        let mut live = FxHashMap::default();
        let mut pending = Vec::new();
        for &member in &self.members {
            let lanes = member.ty().lanes();
            match self.kind(member.value()) {
                Some(Kind::Extract(lane)) if member.uses().next().is_some() => {
                    pending.push((member.operand(0), lane))
                }
                Some(_) if users(member).any(|user| self.is_outside(user)) => {
                    pending.extend((0..lanes).map(|lane| (member.value(), lane)));
                }
                _ => {}
            }
            live.insert(member.value(), FixedBitSet::with_capacity(lanes as usize));
        }
        while let Some((value, lane)) = pending.pop() {
            let (Some(lanes), Some(member)) = (live.get_mut(&value), value.as_instruction()) else {
                continue;
            };
            for lane in fragment_of(lane, width, value).filter(|&lane| !lanes.put(lane as usize)) {
                match self.kind(value) {
                    Some(Kind::Insert(inserted)) => {
                        pending.extend((lane != inserted).then(|| (member.operand(0), lane)))
                    }
                    Some(Kind::Shuffle) => pending.extend(shuffled(member, lane)),
                    _ => pending.extend(vector_operands(member).map(|operand| (operand, lane))),
                }
            }
        }
        live
    }

    pub fn has_dead_lanes(&self) -> bool {
        let live = self.live_lanes(1);
        self.phis.iter().any(|phi| !live[&phi.value()].is_full())
    }

    pub fn is_used_by_lane(&self) -> bool {
        self.kinds.values().any(|kind| matches!(kind, Kind::Insert(_) | Kind::Extract(_)))
    }
}

/// The lanes that share a fragment with `lane`.
pub fn fragment_of(lane: u32, width: u32, vector: Value<'_>) -> std::ops::Range<u32> {
    let first = lane - lane % width;
    first..vector.ty().lanes().min(first + width)
}

/// The operand and its lane that a shuffle puts in `lane`.
pub fn shuffled(shuffle: Instruction<'_>, lane: u32) -> Option<(Value<'_>, u32)> {
    let (source, lanes) = (shuffle.shuffled_lane(lane)?, shuffle.operand(0).ty().lanes());
    Some((shuffle.operand((source / lanes) as usize), source % lanes))
}
