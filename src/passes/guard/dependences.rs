//! Finds the accesses that may touch a location, and has each of them tested.

use rustc_hash::FxHashMap;

use super::discovery::Reason;
use crate::analysis::loops::claims::MemoryOperand;
use crate::analysis::loops::memory::{AccessRange, Separation, odds, separate};
use crate::analysis::loops::values::{Algebra, Location};
use crate::analysis::loops::{Access, is_bulk};
use crate::graph::Loop;
use crate::llvm::{Instruction, Intrinsic};

/// An instruction that cannot be kept apart from a location, and why.
pub type Conflict<'ir> = (Instruction<'ir>, Reason);

/// What another access may do to a location.
#[derive(Clone, Copy, PartialEq)]
pub enum Dependence {
    Write,
    Read,
    /// A write that its type sets apart. C lets it put the memory to a new use, so a store to the
    /// location must not move past it.
    Reuse,
}

/// The range of each access in each loop, as far as it has been asked for.
#[derive(Default)]
pub struct Ranges<'ir>(FxHashMap<(MemoryOperand<'ir>, Loop), Option<AccessRange<'ir>>>);

impl<'ir> Ranges<'ir> {
    /// Separates a location from all that may do one thing to it.
    pub fn protect(
        &mut self,
        algebra: &mut Algebra<'_, 'ir>,
        location: &Location<'ir>,
        dependence: Dependence,
    ) -> Result<Vec<Separation<'ir>>, Conflict<'ir>> {
        let (nest, mut separations) = (algebra.nest, Vec::new());
        let from_writers = dependence != Dependence::Read;
        for Access { instruction: other, effects } in nest.accesses_of(location.scope) {
            let mut touches = location.accesses.iter().map(|&own| nest.aliases.touch(other, own));
            let matters = !location.accesses.contains(&other)
                && match dependence {
                    Dependence::Write => effects.may_write && touches.any(|touch| touch.writes),
                    Dependence::Read => effects.may_read && touches.any(|touch| touch.reads),
                    Dependence::Reuse => {
                        effects.may_write
                            && !touches.any(|touch| touch.writes)
                            && location.stores().any(|own| nest.aliases.may_overwrite(other, own))
                    }
                };
            let index = match effects.plain_bytes {
                _ if !matters => continue,
                0 if !is_bulk(other) => return Err((other, Reason::MayRead)),
                0 if !from_writers && other.intrinsic() == Some(Intrinsic::SetMemory) => continue,
                0 => usize::from(!from_writers),
                _ => usize::from(effects.may_write),
            };
            let operands = [
                MemoryOperand::of(location.accesses[0]),
                MemoryOperand { instruction: other, index },
            ];
            separations.push(
                self.separate(algebra, operands, location.scope).map_err(|why| (other, why))?,
            );
        }
        Ok(separations)
    }

    /// Fails also where the test is not likely to pass.
    pub fn separate(
        &mut self,
        algebra: &mut Algebra<'_, 'ir>,
        operands: [MemoryOperand<'ir>; 2],
        id: Loop,
    ) -> Result<Separation<'ir>, Reason> {
        // The rules for early loads know the pages of one address space.
        if operands.iter().any(|operand| operand.pointer().ty().is_in_other_address_space()) {
            return Err(Reason::OtherAddressSpace);
        }
        for operand in operands {
            self.0.entry((operand, id)).or_insert_with(|| AccessRange::of(algebra, operand, id));
        }
        let [own, other] =
            operands.map(|operand| self.0[&(operand, id)].as_ref().ok_or(Reason::UnknownRange));
        let ranges = [own?, other?];
        let separation = separate(algebra, ranges[0], ranges[1], id).ok_or(Reason::UnknownRange)?;
        if odds::is_too_wide(algebra, ranges, &separation) {
            Err(Reason::UnknownRange)
        } else if odds::is_sure_to_fail(algebra, &separation)
            || odds::share_elements(algebra, ranges, &separation)
        {
            Err(Reason::LikelyToTouch)
        } else {
            Ok(separation)
        }
    }
}
