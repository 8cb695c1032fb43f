//! Marks the ranges that each slot is accessed in, and spreads them across the copies between slots.
//!
//! All slots that copy to each other then fall into the same slices, in one go.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::stack::{MAX_PARTS, Pin, Place, SlotId, Stack, Usage};
use crate::llvm::{Action, Class, Form, Module, Type};

/// Bytes that are loaded or stored together, or if there are none, a bound of a copy or a fill.
#[derive(Clone, Copy)]
pub struct Mark<'ir> {
    pub slot: SlotId,
    pub start: u32,
    pub end: u32,
    /// Absent for a bound, and for what a copy has cut from a longer mark.
    pub ty: Option<Type<'ir>>,
    pub form: Form,
}

/// A copy, as one of its two slots sees it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Link {
    slot: SlotId,
    start: u32,
    end: u32,
    other: SlotId,
    other_start: u32,
    /// The greatest end among the links of the slot up to this one.
    reach: u32,
}

/// The marks of all mixed slots, sorted by slot and start with the longer first. Pins the events
/// that cannot be taken apart. Gives up when the budget is spent.
pub fn find<'ir>(
    module: Module<'ir>,
    stack: &mut Stack<'ir>,
    budget: &mut usize,
) -> Option<Vec<Mark<'ir>>> {
    let (mut marks, mut links) = (Vec::new(), Vec::new());
    for event in &mut stack.events {
        let is_mixed = |place: &Place| stack.slots[place.slot].usage == Usage::Mixed;
        let Some(place) = event.places().next().filter(is_mixed) else { continue };
        if event.length == 0 || event.is_marker() {
            continue;
        }
        let typed = |ty, offset: u32, form: Form| {
            let start = place.offset + offset;
            Mark { slot: place.slot, start, end: start + form.bytes, ty: Some(ty), form }
        };
        match event.ty.filter(|_| event.pin.is_none()) {
            Some(ty) if event.form.class != Class::Aggregate => {
                marks.push(typed(ty, 0, event.form));
                continue;
            }
            Some(ty) => {
                let mut leaves = module.leaves(ty, MAX_PARTS);
                leaves.take_if(|leaf| {
                    leaf.iter().any(|leaf| module.form(leaf.ty).class == Class::Opaque)
                });
                event.pin = leaves.is_none().then_some(Pin::TooManyParts);
                let leaves = leaves.into_iter().flatten();
                marks.extend(leaves.map(|leaf| typed(leaf.ty, leaf.offset, module.form(leaf.ty))));
            }
            None => {}
        }
        for Place { slot, offset, .. } in event.places() {
            marks.extend([offset, offset + event.length].map(|at| Mark::plain(slot, at, at)));
        }
        if let (Some(from), Some(to), None) = (event.from, event.to, event.pin) {
            links.extend([Link::new(from, to, event.length), Link::new(to, from, event.length)]);
        }
    }
    if marks.iter().any(|mark| mark.form.class == Class::Sealed) {
        // Zero is the only byte that makes such a pointer.
        for event in
            stack.events.iter_mut().filter(|fill| fill.action == Action::Fill && fill.length > 0)
        {
            let is_zero = event.instruction.operand(1).as_integer() == Some(0);
            event.pin = event.pin.or((!is_zero).then_some(Pin::TornPointer));
        }
    }
    if !links.is_empty() {
        spread(&mut marks, links, budget)?;
    }
    marks.sort_unstable_by_key(|mark| (mark.slot, mark.start, Reverse(mark.end)));
    Some(marks)
}

fn spread(marks: &mut Vec<Mark<'_>>, mut links: Vec<Link>, budget: &mut usize) -> Option<()> {
    links.sort_unstable();
    links.dedup();
    for index in 1..links.len() {
        if links[index - 1].slot == links[index].slot {
            links[index].reach = links[index].end.max(links[index - 1].reach);
        }
    }
    let mut seen = FxHashSet::with_capacity_and_hasher(2 * marks.len(), Default::default());
    marks.retain(|mark| seen.insert((mark.slot, mark.start, mark.end, mark.ty)));
    let mut next = 0;
    while let Some(&mark) = marks.get(next) {
        next += 1;
        let before = links.partition_point(|link| (link.slot, link.start) < (mark.slot, mark.end));
        let near = links[..before].iter().rev();
        for link in near.take_while(|link| link.slot == mark.slot && link.reach > mark.start) {
            *budget = budget.checked_sub(1)?;
            let carried = (link.end > mark.start).then(|| link.carry(mark));
            marks.extend(
                carried.filter(|mark| seen.insert((mark.slot, mark.start, mark.end, mark.ty))),
            );
        }
    }
    Some(())
}

impl Mark<'_> {
    fn plain(slot: SlotId, start: u32, end: u32) -> Self {
        Self { slot, start, end, ty: None, form: Form::default() }
    }
}

impl Link {
    fn new(own: Place, other: Place, length: u32) -> Self {
        let (start, end) = (own.offset, own.offset + length);
        Self {
            slot: own.slot,
            start,
            end,
            other: other.slot,
            other_start: other.offset,
            reach: end,
        }
    }

    fn carry<'ir>(&self, mark: Mark<'ir>) -> Mark<'ir> {
        let [start, end] = [mark.start, mark.end]
            .map(|end| end.clamp(self.start, self.end) - self.start + self.other_start);
        if end - start == mark.end - mark.start {
            Mark { slot: self.other, start, end, ..mark }
        } else {
            Mark::plain(self.other, start, end)
        }
    }
}
