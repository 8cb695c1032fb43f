//! The allocas for what stays in memory: at most one for each that is split.

use rustc_hash::FxHashMap;

use super::slices::{Home, Slice, Slices};
use super::stack::{Pin, Place, SlotId, Stack};
use crate::llvm::{End, Instruction, Site};

/// An alloca for a slot's bytes from its first slice in memory to its last.
#[derive(Clone, Copy)]
pub struct Remainder<'ir> {
    pub alloca: Instruction<'ir>,
    pub start: u32,
}

pub struct Memory<'ir>(FxHashMap<SlotId, Remainder<'ir>>);

impl<'ir> Memory<'ir> {
    pub fn allocate(stack: &Stack<'ir>, slices: &Slices<'ir>) -> Self {
        let remainder = |own: &[Slice<'ir>]| {
            let slot = Some(&stack.slots[own[0].slot]).filter(|slot| slot.is_active)?;
            let mut kept = own.iter().filter(|slice| matches!(slice.home, Home::Memory(_)));
            let first = kept.clone().next()?;
            let end = kept.clone().next_back()?.end;
            // An access that stays as it is keeps its alignment.
            let is_free = kept.all(|slice| slice.home == Home::Memory(Pin::OnlyCopied));
            let grain = if is_free { 1 } else { Site::of_alloca(slot.alloca).alignment() };
            let start = first.start - first.start % grain;
            Some((
                first.slot,
                Remainder { alloca: slot.alloca.allocate_part(start, end - start), start },
            ))
        };
        Self(slices.raw.chunk_by(|a, b| a.slot == b.slot).filter_map(remainder).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn remainder(&self, slot: SlotId) -> Option<Remainder<'ir>> {
        self.0.get(&slot).copied()
    }

    /// Where the byte at an offset in one end of an access now lies. The end has a place if it is a slot.
    pub fn site(
        &self,
        access: Instruction<'ir>,
        end: End,
        place: Option<Place>,
        offset: u32,
    ) -> Site<'ir> {
        let Some(place) = place else { return Site::of_access(access, end).plus(offset) };
        let Remainder { alloca, start } = self.0[&place.slot];
        Site::of_alloca(alloca).plus(place.offset + offset - start)
    }
}
