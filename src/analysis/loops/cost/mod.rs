//! The one cost model of the loop passes.
//!
//! [`prices`] has the target's cost of an instruction, scalar or widened. [`lanes`] foresees whether
//! LLVM will vectorise a loop, and [`packs`] what it merges within a trip. [`registers`] counts those that it
//! leaves free, and [`trips`] guesses how often each block runs. What a pass adds in code comes out of a [`budget`].

mod budget;
mod lanes;
mod packs;
mod prices;
mod registers;
mod trips;

pub use budget::{Bid, Budget, OVER_BUDGET};
pub use lanes::{Recurrence, expected_lanes, mixes_strides, scatters};
pub use packs::merged_lanes;
pub use prices::{UNIT, access_time, size, time};
pub use registers::{class_of, free_registers};
pub use trips::{Runs, block_before, is_ended_by_data};
