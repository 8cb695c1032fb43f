//! Says what was promoted, and why the rest was not.

use rustc_hash::FxHashMap;

use super::memory::Memory;
use super::slices::{Home, Slice, Slices};
use super::stack::{Pin, Stack};
use super::uses::Obstacle;
use crate::llvm::{Function, Host, Instruction, Location, Opcode, Remark};

/// The last word on each alloca that stays. A later round may still promote it.
#[derive(Default)]
pub struct Remarks<'ir>(FxHashMap<Instruction<'ir>, (String, Option<Location<'ir>>)>);

impl<'ir> Remarks<'ir> {
    /// The slots must still have their names and records.
    pub fn note_round(
        &mut self,
        host: Host<'ir>,
        function: Function<'ir>,
        stack: &Stack<'ir>,
        slices: &Slices<'ir>,
    ) {
        let names = host.names(function);
        let mut slices = slices.raw.chunk_by(|a, b| a.slot == b.slot).peekable();
        for (id, slot) in stack.slots.iter_enumerated() {
            let own = slices.next_if(|group| group[0].slot == id).unwrap_or_default();
            let (name, location) = names.of_variable(slot.alloca);
            let pinned = |slice: &Slice<'ir>| match slice.home {
                Home::Memory(pin) => Some((slice.end - slice.start, pin)),
                _ => None,
            };
            let (bytes, pin) = (
                own.iter().filter_map(pinned).map(|(bytes, _)| bytes).sum::<u32>(),
                own.iter().find_map(pinned),
            );
            self.0.remove(&slot.alloca);
            let reason = match (slot.obstacle, pin) {
                (Some((obstacle, culprit)), _) => Some((
                    format!("{name} is not promoted: {}", obstacle.explain()),
                    culprit.location().or(location),
                )),
                (_, Some((_, pin))) if slot.is_active => Some((
                    format!("{bytes} bytes of {name} stay in memory: {}", pin.explain()),
                    location,
                )),
                (_, Some((_, pin))) => {
                    Some((format!("{name} is not promoted: {}", pin.explain()), location))
                }
                (None, None) => None,
            };
            self.0.extend(reason.map(|why| (slot.alloca, why)));
            if slot.is_active {
                let count =
                    own.iter().filter(|slice| matches!(slice.home, Home::Register(_))).count();
                let plural = if count == 1 { "" } else { "s" };
                let message = format!("promoted {name}, as {count} slice{plural}");
                host.remark(Remark::passed("Promoted", slot.alloca, message).or_at(location));
            }
        }
    }

    pub fn note_remainders(&mut self, stack: &Stack<'ir>, memory: &Memory<'ir>) {
        for (id, slot) in stack.slots.iter_enumerated() {
            if let Some(remainder) = memory.remainder(id) {
                let reason = self.0.remove(&slot.alloca);
                self.0.extend(reason.map(|why| (remainder.alloca, why)));
            }
        }
    }

    pub fn finish(mut self, host: Host<'ir>, function: Function<'ir>) {
        let names = host.names(function);
        for alloca in
            function.instructions().filter(|instruction| instruction.opcode() == Opcode::Alloca)
        {
            let (message, location) = self.0.remove(&alloca).unwrap_or_else(|| {
                let (name, location) = names.of_variable(alloca);
                let reason = "it is not in the entry block, or its size varies or is over 1 GiB";
                (format!("{name} is not promoted: {reason}"), location)
            });
            host.remark(Remark::missed("NotPromoted", alloca, message).or_at(location));
        }
    }
}

impl Obstacle {
    fn explain(self) -> &'static str {
        match self {
            Self::Chosen => "a phi or a select of its address cannot be unfolded",
            Self::Held | Self::Stored => "its address is stored",
            Self::Passed => "its address is passed to a call",
            Self::Indexed => "it is indexed by a variable",
            Self::Used => "its address is used for more than accesses",
            Self::OutOfBounds => "an access is out of its bounds, or is volatile and empty",
            Self::Opaque => "its layout is not known, and it is accessed in several ways",
            Self::Budget => "the budget for splitting is spent",
        }
    }
}

impl Pin {
    fn explain(self) -> &'static str {
        match self {
            Self::Volatile => "an access is volatile",
            Self::VariableLength => "the length of a copy or a fill varies",
            Self::TooManyParts => "an access would fall into too many parts",
            Self::Overlap => "a copy overlaps itself",
            Self::TornPointer => "a pointer would have to become an integer",
            Self::OnlyCopied => "they are only copied from one memory to another",
        }
    }
}
