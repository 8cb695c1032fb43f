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

use super::declare::{Outcome, Pass, Passes};
use crate::llvm::{Block, Changed, Function, Host, Opcode, Record, RecordKind};

pub const PASSES: Passes = &[&Pass::transform(
    c"ssa-pad-records",
    "Moves debug records past the first call of a landing pad with phis, where LLVM mishandles them.",
    run,
)];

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
fn clear_top(block: Block<'_>) -> bool {
    let call =
        block.instructions().find(|it| it.opcode() == Opcode::Call && it.intrinsic().is_none());
    let place = call.and_then(|call| call.next());
    let is_early = |record: &Record<'_>| place.is_none_or(|it| record.place().comes_before(it));
    let mut records = block.records();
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
