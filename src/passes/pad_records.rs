//! `ssa-pad-records`: keeps debug records from changing the code of a landing pad.
//!
//! ```text
//! pad:  %n = phi i32 [ 1, %first ], [ 2, %second ]         %n = phi i32 [ 1, %first ], [ 2, %second ]
//!       %thrown = landingpad { ptr, i32 } cleanup     =>   %thrown = landingpad { ptr, i32 } cleanup
//!         #dbg_value(i32 %n, ...)                          call void @destroy()
//!       call void @destroy()                                 #dbg_value(i32 %n, ...)
//! ```
//!
//! LLVM's instruction selection puts a record that no machine instruction precedes ahead of the
//! pad's label. The copies for the pad's phis then go there too, and the unwinder jumps past them.
//! Whether that shows depends on the order of the phis, which our passes change.

use std::iter::successors;

use super::declare::{Outcome, Pass, Passes};
use crate::llvm::{Block, Changed, Function, Host, Instruction, Opcode, Record, RecordKind};

pub const PASSES: Passes = &[&Pass::transform(
    c"ssa-pad-records",
    "Moves debug records past the first call of a landing pad with phis, where LLVM mishandles them.",
    run,
)
.aimed_at_by(&["pads"])];

fn run<'ir>(_: Host<'ir>, function: Function<'ir>, (): &()) -> Outcome {
    if !function.has_debug_info() {
        return Ok(Changed::Nothing);
    }
    let is_exposed = |block: &Block<'ir>| {
        block.exception_pad().is_some_and(|pad| pad.opcode() == Opcode::LandingPad)
            && block.phis().next().is_some()
    };
    let moved = function.blocks().filter(is_exposed).filter(|&block| clear_top(block)).count();
    Ok(Changed::instructions_if(moved > 0))
}

/// Returns whether there was a record to move. Without a call to move it past, it is dropped.
fn clear_top<'ir>(pad: Block<'ir>) -> bool {
    // The code generator first joins a block to the only one that jumps to it.
    let follower = |block: &Block<'ir>| {
        let only_jumps = block.terminator().opcode() == Opcode::Br && block.successors().len() == 1;
        block.successors().next().filter(|to| only_jumps && to.value().has_use_count(1))
    };
    let (mut records, mut place) = (Vec::new(), None);
    for block in successors(Some(pad), follower) {
        records.extend(block.records());
        let is_call =
            |call: &Instruction<'_>| call.opcode() == Opcode::Call && call.intrinsic().is_none();
        place = block.instructions().find(is_call).and_then(Instruction::next);
        if place.is_some() {
            break;
        }
    }
    let is_early = |record: &Record<'ir>| {
        place.is_none_or(|instruction| {
            record.place().block() != instruction.block()
                || record.place().comes_before(instruction)
        })
    };
    records.retain(|record| record.kind() != RecordKind::Declare);
    if !records.first().is_some_and(is_early) {
        return false;
    }
    // Those that are in the place already go round too, so that the order is kept.
    records.retain(|record| is_early(record) || Some(record.place()) == place);
    for record in records {
        place.inspect(|&place| _ = record.repeat_before(place));
        record.erase();
    }
    true
}
