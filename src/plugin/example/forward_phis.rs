//! `ssa-forward-phis`: replaces each phi that has one input by that input.

use super::declare::{Outcome, Pass, Passes, options};
use crate::llvm::{Changed, Function, Host};

pub const PASSES: Passes =
    &[&Pass::transform(c"ssa-forward-phis", "Removes the phis that have one input.", run)];

options! {
    struct Options {
        /// keep the phis that have a name
        keep_named: bool,
    }
}

fn run<'ir>(_: Host<'ir>, function: Function<'ir>, options: &Options) -> Outcome {
    let mut changed = Changed::Nothing;
    for phi in Vec::from_iter(function.blocks().flat_map(|block| block.phis())) {
        let is_kept = options.keep_named && phi.value().has_name();
        // In unreachable code a phi can be its own input.
        if !is_kept && phi.incoming_count() == 1 && phi.operand(0) != phi.value() {
            phi.value().replace_uses_with(phi.operand(0));
            phi.erase();
            changed = Changed::Instructions;
        }
    }
    Ok(changed)
}
