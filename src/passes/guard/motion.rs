//! Tells counters from data by the look of the instructions, which spares most loops a plan for runs.

use rustc_hash::FxHashSet;

use crate::analysis::loops::Nest;
use crate::llvm::{Block, Instruction, Opcode, Value};

/// How many instructions may go into a value.
const MAX_SOURCES: usize = 48;

/// How a value changes from trip to trip.
#[derive(Clone, Copy, PartialEq)]
pub enum Motion {
    Fixed,
    Counts,
    FollowsData,
}

/// The values of skipped blocks count as fixed.
pub fn motion<'ir>(
    nest: &Nest<'_, 'ir>,
    value: Value<'ir>,
    is_skipped: impl Fn(Block<'ir>) -> bool,
) -> Motion {
    let (mut pending, mut seen, mut motion) =
        (vec![(value, false)], FxHashSet::default(), Motion::Fixed);
    while let Some((value, is_address)) = pending.pop() {
        let is_usual =
            |source: &Instruction<'ir>| nest.holds(*source) && !is_skipped(source.block());
        let Some(source) = value.as_instruction().filter(is_usual) else { continue };
        if !seen.insert((source, is_address)) {
            continue;
        }
        let is_load = source.opcode() == Opcode::Load;
        let counts = source.as_phi().is_some() && source.block() == nest.blocks[0]
            || is_load && nest.stores_to(source.operand(0)).next().is_some();
        if counts && is_address || source.ty().is_float() || seen.len() > MAX_SOURCES {
            return Motion::FollowsData;
        }
        motion = if counts { Motion::Counts } else { motion };
        // A cursor's steps may depend on the data, if they are small.
        if !counts {
            pending.extend(source.operands().map(|operand| (operand, is_address || is_load)));
        }
    }
    motion
}
