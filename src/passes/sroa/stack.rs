//! Lists what a function does to its allocas, as events on ranges of bytes.

use std::ops::Range;

use index_vec::IndexVec;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::uses::{self, Obstacle, Role};
use super::workspace::Spare;
use crate::analysis::Dominance;
use crate::graph::ssa::Variable;
use crate::graph::{Rank, index_type};
use crate::llvm::{Action, ByteAccess, Class, Form, Instruction, Type, Value};

/// A longer copy within one alloca that overlaps itself moves a window, which is best left in memory.
const MAX_SHIFTED_BYTES: u32 = 64;

/// An aggregate value with more parts, or a copy to or from other memory with more slices, stays
/// as it is.
pub const MAX_PARTS: usize = 1024;

index_type! {
    pub struct SlotId
}

index_type! {
    pub struct EventId
}

/// An alloca of the entry block.
pub struct Slot<'ir> {
    pub alloca: Instruction<'ir>,
    pub size: u32,
    pub usage: Usage<'ir>,
    /// The worst that is known, and the instruction that it is due to.
    pub obstacle: Option<(Obstacle, Instruction<'ir>)>,
    /// Whether this round replaces it.
    pub is_active: bool,
    /// Whether it has users besides its events: hints, and what cannot be reached.
    pub has_needless_uses: bool,
    /// A marker for only part of it is dropped, and so all others have to be.
    ignores_markers: bool,
    /// Whether it has, or is accessed as, a type whose bytes are not known.
    is_opaque: bool,
    /// Whether `size` is only the least that it may have.
    is_scalable: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Usage<'ir> {
    Unused,
    /// Only loaded and stored, at one offset and as one type, as most are.
    Uniform(u32, Type<'ir>),
    Mixed,
}

/// An alloca, or a cast or a GEP that leads into one.
pub struct Address<'ir> {
    pub instruction: Instruction<'ir>,
    pub slot: SlotId,
    pub offset: i64,
    /// How many of its uses are known.
    uses: u32,
    has_one_use: bool,
}

#[derive(Clone, Copy)]
pub struct Place {
    pub slot: SlotId,
    pub offset: u32,
    /// The slices that the event touches, once there are any.
    pub slices: (Variable, Variable),
}

#[derive(Clone, Copy)]
pub struct Event<'ir> {
    pub instruction: Instruction<'ir>,
    pub block: Rank,
    pub action: Action,
    /// Each is absent if it is other memory, or if the action has no such end.
    pub from: Option<Place>,
    pub to: Option<Place>,
    pub length: u32,
    /// What a load or store moves.
    pub ty: Option<Type<'ir>>,
    pub form: Form,
    /// Why it has to stay as it is, if it has to.
    pub pin: Option<Pin>,
    pub is_non_null: bool,
    /// The alloca that a stored value points into.
    pub stored_base: Option<Instruction<'ir>>,
}

/// Why some bytes stay in memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pin {
    Volatile,
    VariableLength,
    TooManyParts,
    Overlap,
    TornPointer,
    OnlyCopied,
}

pub struct Stack<'ir> {
    pub slots: IndexVec<SlotId, Slot<'ir>>,
    /// Each comes after the one that it is computed from, and the allocas first.
    pub addresses: Vec<Address<'ir>>,
    /// In the preorder of the dominator tree.
    pub events: IndexVec<EventId, Event<'ir>>,
    indices: FxHashMap<Value<'ir>, u32>,
}

impl<'ir> Slot<'ir> {
    pub fn block(&mut self, obstacle: Obstacle, culprit: Instruction<'ir>) {
        self.is_active = false;
        if self.obstacle.is_none_or(|(known, _)| known < obstacle) {
            self.obstacle = Some((obstacle, culprit));
        }
    }

    fn is_hopeless(&self) -> bool {
        self.obstacle.is_some_and(|(obstacle, _)| !obstacle.may_pass())
    }
}

impl Place {
    pub fn slices(self) -> impl ExactSizeIterator<Item = Variable> + Clone {
        (self.slices.0.index()..self.slices.1.index()).map(Variable::new)
    }
}

impl Event<'_> {
    pub fn places(&self) -> impl Iterator<Item = Place> + use<> {
        self.from.into_iter().chain(self.to)
    }

    pub fn is_marker(&self) -> bool {
        matches!(self.action, Action::LifetimeStart | Action::LifetimeEnd)
    }

    /// The bytes that it reads or writes, if it is a copy within one slot that overlaps itself.
    pub fn overlap(&self) -> Option<(SlotId, Range<u32>)> {
        let (from, to) = self.from.zip(self.to).filter(|(from, to)| from.slot == to.slot)?;
        let (low, high) = (from.offset.min(to.offset), from.offset.max(to.offset));
        (high - low < self.length).then_some((from.slot, low..high + self.length))
    }
}

#[derive(Default)]
pub struct Spares {
    slots: Spare<Slot<'static>>,
    addresses: Spare<Address<'static>>,
    events: Spare<Event<'static>>,
}

impl<'ir> Stack<'ir> {
    /// Finds the events of all allocas, in one walk of the function.
    pub fn of_function(
        dominance: &Dominance<'ir>,
        allocas: &[Instruction<'ir>],
        spares: &mut Spares,
    ) -> Self {
        let mut stack = Self::new(allocas, spares);
        for (block, node) in dominance.tree().preorder() {
            dominance.cfg().block(node).visit_byte_accesses(|access| stack.add(block, access));
        }
        stack.find_obstacles(dominance);
        stack
    }

    /// The same for a few, in time that depends on their uses alone. Also counts those.
    pub fn of_allocas(
        dominance: &Dominance<'ir>,
        allocas: &[Instruction<'ir>],
        spares: &mut Spares,
    ) -> (Self, usize) {
        let (mut stack, mut users, mut visited) = (Self::new(allocas, spares), Vec::new(), 0);
        for slot in &mut stack.slots {
            let count = users.len();
            uses::walk(dominance, slot.alloca, |operand, _, role| {
                visited += 1;
                match role {
                    Role::Offset(_) | Role::Access => users.push(operand.user()),
                    Role::Blocks(obstacle) => slot.block(obstacle, operand.user()),
                    Role::Hint | Role::Unreachable => {}
                }
                !slot.is_hopeless()
            });
            if slot.is_hopeless() {
                users.truncate(count);
            }
        }
        visited += dominance.sort(&mut users);
        for user in users {
            let access = user.as_byte_access().expect("its role says so");
            stack.add(dominance.rank(user.block()).expect("it is reachable"), &access);
        }
        stack.find_obstacles(dominance);
        (stack, visited)
    }

    /// Whether this round replaces what an address leads into.
    pub fn is_active(&self, address: Value<'ir>) -> bool {
        self.slot_at(address).is_some_and(|slot| self.slots[slot].is_active)
    }

    /// From now on, the slots that are not active count as other memory.
    pub fn forget_inactive(&mut self) {
        let Self { slots, events, .. } = self;
        if slots.iter().all(|slot| slot.is_active && !slot.ignores_markers) {
            return;
        }
        events.raw.retain_mut(|event| {
            event.from = event.from.filter(|place| slots[place.slot].is_active);
            event.to = event.to.filter(|place| slots[place.slot].is_active);
            if event.is_marker() && event.to.is_some_and(|place| slots[place.slot].ignores_markers)
            {
                event.length = 0;
            }
            event.from.is_some() || event.to.is_some()
        });
    }

    pub fn release(self, spares: &mut Spares) {
        spares.slots.keep(self.slots.raw);
        spares.addresses.keep(self.addresses);
        spares.events.keep(self.events.raw);
    }

    fn new(allocas: &[Instruction<'ir>], spares: &mut Spares) -> Self {
        let mut stack = Self {
            slots: spares.slots.take_indexed(),
            addresses: spares.addresses.take(),
            events: spares.events.take_indexed(),
            indices: FxHashMap::with_capacity_and_hasher(2 * allocas.len(), FxBuildHasher),
        };
        for &alloca in allocas {
            let Some((size, is_scalable)) = alloca.static_bytes() else { continue };
            let slot = stack.slots.push(Slot {
                alloca,
                size,
                usage: Usage::Unused,
                obstacle: None,
                is_active: true,
                has_needless_uses: false,
                ignores_markers: false,
                is_opaque: is_scalable,
                is_scalable,
            });
            stack.add_address(alloca, (slot, 0), false);
        }
        stack
    }

    fn slot_at(&self, address: Value<'ir>) -> Option<SlotId> {
        self.indices.get(&address).map(|&index| self.addresses[index as usize].slot)
    }

    fn add_address(
        &mut self,
        instruction: Instruction<'ir>,
        (slot, offset): (SlotId, i64),
        has_one_use: bool,
    ) {
        self.indices.insert(instruction.value(), self.addresses.len() as u32);
        self.addresses.push(Address { instruction, slot, offset, uses: 0, has_one_use });
    }

    #[inline]
    fn count_use(&mut self, address: Option<Value<'ir>>) -> Option<(SlotId, i64)> {
        let address = &mut self.addresses[*self.indices.get(&address?)? as usize];
        address.uses += 1;
        Some((address.slot, address.offset))
    }

    #[inline]
    fn add(&mut self, block: Rank, access: &ByteAccess<'ir>) {
        let &ByteAccess { instruction, action, ty, form, is_non_null, stored_base, .. } = access;
        let (from, to) = (self.count_use(access.from), self.count_use(access.to));
        let Some((slot, offset)) = from.or(to) else { return };
        let room = |(slot, offset): (SlotId, i64)| i64::from(self.slots[slot].size) - offset;
        let (mut length, mut pin) = (access.number, access.is_volatile.then_some(Pin::Volatile));
        match action {
            Action::Offset => {
                return self.add_address(
                    instruction,
                    (slot, offset + access.number),
                    access.has_one_use,
                );
            }
            Action::LifetimeStart | Action::LifetimeEnd => length = room((slot, 0)),
            Action::Copy | Action::Fill if length < 0 => {
                length = from
                    .into_iter()
                    .chain(to)
                    .filter(|&(slot, _)| !self.slots[slot].is_scalable)
                    .map(room)
                    .min()
                    .unwrap_or(0);
                pin = Some(Pin::VariableLength);
            }
            Action::Copy if from == to && pin.is_none() => length = 0,
            _ if form.class == Class::Opaque => length = room((slot, 0)),
            _ => {}
        }
        let mut place = |end: Option<(SlotId, i64)>| self.place(end?, length, pin, access);
        let (from, to, length) = (place(from), place(to), length as u32);
        let mut event = Event {
            instruction,
            block,
            action,
            from,
            to,
            length,
            ty,
            form,
            pin,
            is_non_null,
            stored_base,
        };
        if length > MAX_SHIFTED_BYTES && event.overlap().is_some() {
            event.pin = pin.or(Some(Pin::Overlap));
        }
        self.events.push(event);
    }

    /// Notes one end of an event in its slot.
    #[inline]
    fn place(
        &mut self,
        (id, offset): (SlotId, i64),
        length: i64,
        pin: Option<Pin>,
        access: &ByteAccess<'ir>,
    ) -> Option<Place> {
        let slot = &mut self.slots[id];
        // What has to stay needs a byte to stay with.
        let least = i64::from(pin.is_some());
        if offset < 0 || length < least || length > i64::from(slot.size) - offset {
            slot.block(Obstacle::OutOfBounds, access.instruction);
            return None;
        }
        let is_simple = pin.is_none() && access.form.class != Class::Aggregate;
        let own = access.ty.filter(|_| is_simple).map(|ty| Usage::Uniform(offset as u32, ty));
        if !matches!(access.action, Action::LifetimeStart | Action::LifetimeEnd) {
            let agrees = |&own: &Usage<'ir>| slot.usage == Usage::Unused || slot.usage == own;
            slot.usage = own.filter(agrees).unwrap_or(Usage::Mixed);
        }
        slot.is_opaque |= access.form.class == Class::Opaque;
        if slot.is_opaque && slot.usage == Usage::Mixed {
            slot.block(Obstacle::Opaque, access.instruction);
        }
        Some(Place {
            slot: id,
            offset: offset as u32,
            slices: (Variable::new(0), Variable::new(0)),
        })
    }

    /// Looks at the users of a slot only if some are no events.
    fn find_obstacles(&mut self, dominance: &Dominance<'ir>) {
        for address in &self.addresses {
            let slot = &mut self.slots[address.slot];
            if address.has_one_use && address.uses == 1
                || slot.has_needless_uses
                || slot.is_hopeless()
                || address.instruction.has_use_count(address.uses)
            {
                continue;
            }
            slot.has_needless_uses = true;
            uses::walk(dominance, slot.alloca, |operand, _, role| {
                match role {
                    Role::Blocks(obstacle) => slot.block(obstacle, operand.user()),
                    Role::Hint => slot.ignores_markers = true,
                    _ => {}
                }
                !slot.is_hopeless()
            });
        }
        for event in &self.events {
            if let Some((base, holder)) = event.stored_base.zip(event.to)
                && self.slots[holder.slot].is_hopeless()
                && let Some(held) = self.slot_at(base.value())
            {
                self.slots[held].block(Obstacle::Stored, event.instruction);
            }
        }
    }
}
