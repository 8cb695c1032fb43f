//! The parameters of the pass.

use crate::passes::declare::options;

options! {
    #[derive(Clone, Copy)]
    pub struct Options {
        /// carry nothing for more trips (default: 8, at most 64)
        max_distance: u32 = 8,
        /// carry all that can be, whatever it costs
        force: bool,
        /// never copy a loop: no run-time check, no peeling and no unrolling
        no_versioning: bool,
        /// keep each loop's own work, and trap if a carried value differs from it
        check: bool,
    }
}
