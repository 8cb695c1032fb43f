//! The parameters of the pass.

use crate::passes::declare::options;

options! {
    pub struct Options {
        /// guard all that can be, whatever it costs
        force: bool,
        /// test no overlap
        no_overlap: bool,
        /// drop no check
        no_bounds: bool,
        /// ask each guard once, about all trips
        no_runs: bool,
        /// leave a nest that needs more tests (default: 32)
        max_tests: u32 = 32,
        /// make every guard pick the original
        fail: bool,
        /// call ssa_guard_trace(function, guard, has_passed) after each guard
        trace: bool,
        /// have the program count its guards and the trips of its loops, for ssa-report
        count: bool,
        /// run none of LLVM's passes on a function that has changed
        no_cleanup: bool,
        /// keep each loop's own work, and trap if something that the pass believes is false
        check: bool,
    }
}
