//! `print<ssa-unroll-cost>`: what would fold if a loop with a constant trip count were unrolled.
//!
//! ```text
//! Unroll cost for @dot:
//!   loop %head: trips=4 rolled=28 unrolled=8
//!     %weight folds in 4 of 4 trips
//!     the branch in %head folds in 4 of 4 trips
//! ```

mod simulation;

use simulation::{Simulation, Stop};

use super::declare::{Pass, Passes, Printout, Verdict, options};
use crate::analysis::Dominance;
use crate::analysis::loops::suits_scalar_evolution;
use crate::graph::{Loop, Loops};
use crate::llvm::{Function, Host, Names};

pub const PASSES: Passes = &[&Pass::printer(
    c"print<ssa-unroll-cost>",
    "Prints what unrolling each loop with a constant trip count would fold and cost.",
    print,
)];

options! {
    struct Options {
        /// simulate no longer loop (default: 1024)
        max_trips: u32 = 1024,
    }
}

/// How many instructions may be simulated in one function.
const BUDGET: usize = 1 << 22;

fn print<'ir>(
    host: Host<'ir>,
    function: Function<'ir>,
    &Options { max_trips }: &Options,
    out: &mut Printout,
) -> Verdict {
    let (dominance, names) = (Dominance::new(function), host.names(function));
    let loops = Loops::new(dominance.graph(), dominance.tree());
    let asks_evolution = suits_scalar_evolution(&dominance, &loops);
    let mut budget = BUDGET;

    // Inner loops are the ones that get unrolled, so they have first call on the budget.
    let mut report = |id: Loop| {
        let header = dominance.cfg().block(loops.header(id));
        let mut simulate =
            |trips| Simulation::run(host, &dominance, &loops, id, trips, max_trips, &mut budget);
        let outcome = simulate(None).or_else(|stop| {
            let may_ask = stop == Stop::UnknownTripCount && asks_evolution;
            simulate(Some(may_ask.then(|| host.constant_trip_count(header)).flatten().ok_or(stop)?))
        });
        let verdict = match outcome {
            Ok(simulation) => describe(&simulation, &names),
            Err(Stop::UnknownTripCount) => "no constant trip count\n".to_owned(),
            Err(Stop::TooManyTrips) => format!("more trips than max-trips={max_trips}\n"),
            Err(Stop::OutOfBudget) => "not simulated: the function's budget is spent\n".to_owned(),
        };
        format!("  loop {}: {verdict}", names.of(header.value()))
    };
    let mut reports: Vec<_> = loops.iter().rev().map(&mut report).collect();
    reports.reverse();
    out.write(&format!("Unroll cost for {}:\n{}", names.function(), reports.concat()));
    Ok(())
}

fn describe<'ir>(simulation: &Simulation<'_, 'ir>, names: &Names<'ir>) -> String {
    let Simulation { trips, rolled_cost, unrolled_cost, .. } = simulation;
    let mut text = format!("trips={trips} rolled={rolled_cost} unrolled={unrolled_cost}\n");
    for (instruction, count) in simulation.folded() {
        let subject = if instruction.ty().is_void() {
            format!("the branch in {}", names.of(instruction.block().value()))
        } else {
            names.of(instruction.value())
        };
        text += &format!("    {subject} folds in {count} of {trips} trips\n");
    }
    text
}
