//! `ssa-essa` and `ssa-ssi`: forms in which a value gets a new name, a sigma, after a branch.
//!
//! ```text
//!        %small = icmp slt i32 %x, 10             %small = icmp slt i32 %x, 10
//!        br i1 %small, label %then, ...     =>    br i1 %small, label %then, ...
//! then:  ret i32 %x                               %x.sigma = phi i32 [ %x, %entry ]
//!                                                 ret i32 %x.sigma
//! ```
//!
//! e-SSA (Bodik, Gupta and Sarkar, "ABCD", 2000) splits the values that a branch tests. SSI splits
//! every value whose uses the branch separates; see [`crate::graph::Separations`].
//!
//! [`selection`] picks the sigmas, [`check`] verifies the result, and [`print`] shows it.

mod check;
mod print;
mod selection;

use check::{check_essa, check_ssi};
use selection::{Scope, keep_live, keep_with_room, separated_values, tested_values};

use super::declare::{Outcome, Pass, Passes, options, spares_coroutine};
use crate::analysis::Dominance;
use crate::llvm::{Changed, Function, Host};
use crate::transform::sigmas;

pub const PASSES: Passes = &[
    &Pass::transform(
        c"ssa-essa",
        "Gives each integer that a branch tests a new name on its edges.",
        essa,
    )
    .modes(&["", "lean;check", "pointers;check"]),
    &Pass::transform(
        c"ssa-ssi",
        "Gives each value a new name after each branch that separates its uses.",
        ssi,
    ),
    &print::PASS,
];

options! {
    struct Check {
        /// verify the form's defining property
        check: bool,
    }
}

options! {
    struct EssaOptions {
        scope: Scope,
        check: Check,
    }
}

fn essa<'ir>(
    host: Host<'ir>,
    function: Function<'ir>,
    &EssaOptions { scope, check: Check { check } }: &EssaOptions,
) -> Outcome {
    if spares_coroutine(host, function) {
        return Ok(Changed::Nothing);
    }
    let dominance = Dominance::new(function);
    let tested = keep_with_room(host, &dominance, tested_values(&dominance, scope));
    let live = keep_live(&dominance, tested);
    let changed = sigmas::insert(dominance, &live);
    if check { check_essa(function, scope).and(Ok(changed)) } else { Ok(changed) }
}

fn ssi<'ir>(host: Host<'ir>, function: Function<'ir>, &Check { check }: &Check) -> Outcome {
    if function.blocks().all(|block| block.successors().len() < 2)
        || spares_coroutine(host, function)
    {
        return Ok(Changed::Nothing);
    }
    let dominance = Dominance::new(function);
    let separated = keep_with_room(host, &dominance, separated_values(function, &dominance));
    let changed = sigmas::insert(dominance, &separated);
    if check { check_ssi(function).and(Ok(changed)) } else { Ok(changed) }
}
