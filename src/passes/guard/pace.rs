//! Decides when the guard of a run is asked, so that a loop in which it fails loses little.

use super::cost::{COUNTER, Cost};
use super::estimate::is_masked;
use super::plan::Plan;
use super::runs::Pace;
use super::slow_paths::is_slow_call;
use crate::analysis::loops::cost;
use crate::analysis::loops::runtime_checks::RuntimeCheck;

/// How many times a run has to repay its guard, and the fewest and the most trips that this asks for.
const MIN_RETURN: f64 = 3.0;
const REQUIRED_TRIPS: (f64, f64) = (8.0, 48.0);
/// With a slow path the first guard may well fail. An outermost loop has to be long enough to lose
/// at most this share by that, within these trips. An inner one, such as that of a row, needs the fewest.
const LOSS_BY_MISS: f64 = 0.05;
const TRIPS_FOR_MISS: (f64, f64) = (48.0, 256.0);
/// What each call pays to save the registers of the copies.
const SAVED_REGISTERS: f64 = 16.0;
/// Most borders are past after so many trips, so a guard before then would fail.
const BORDER: u32 = 2;
/// What a trip of the stepper takes more than one of the original, with the moves of its state.
const STEP: f64 = 6.0;
/// The share by which the waits and the guards that fail may slow a loop.
const MAX_LOSS: f64 = 0.03;

/// Whether a short loop would hardly notice that its trips are counted.
pub fn affords_warm_up<'ir>(plan: &Plan<'_, 'ir>, cost: &Cost<'ir>) -> bool {
    plan.run.is_some() && COUNTER <= MAX_LOSS * cost.of_trip(plan.algebra.nest).0
}

/// Returns the test of the gate: that the loop is long enough for a run.
pub fn set<'ir>(
    plan: &mut Plan<'_, 'ir>,
    cost: &Cost<'ir>,
    is_ended_by_data: bool,
    is_forced: bool,
) -> Option<RuntimeCheck> {
    let ((fewest, most), (trip, saving)) = (REQUIRED_TRIPS, cost.of_trip(plan.algebra.nest));
    let repaying_trips = (cost.guard / (MAX_LOSS * trip)).clamp(1.0, 1000.0) as u32;
    // A division is slow, but the credit is not to add many instructions to it either.
    let instructions = plan.algebra.nest.blocks.iter().flat_map(|block| block.instructions());
    let size = f64::from(instructions.map(cost::size).sum::<u32>().max(1));
    let waits = plan.runtime_checks.iter().any(|test| matches!(test, RuntimeCheck::HasRun(_)));
    let whole = plan.algebra.nest.whole();
    let has_border = plan.run.as_ref()?.needs_step && !whole.accesses.iter().any(is_slow_call);
    // A masked original takes many trips in the time of one of the stepper.
    let warm_up = if has_border && !is_masked(plan) { BORDER } else { waits.into() };
    let pace = match is_forced {
        true => {
            Pace { least_trips: 2, warm_up: waits.into(), trips_for_credit: 1, price_of_miss: 1 }
        }
        false => Pace {
            least_trips: (MIN_RETURN * cost.guard / saving.max(1.0)).clamp(fewest, most) as u32,
            warm_up: if is_ended_by_data { repaying_trips } else { warm_up },
            trips_for_credit: (STEP / (MAX_LOSS * trip.min(size))).max(1.0) as u32,
            price_of_miss: 1 + (cost.guard / STEP) as u32,
        },
    };
    let lasts = plan.run.as_ref()?.lasts.clone();
    let lasts = lasts.filter(|lasts| !is_ended_by_data && !plan.waits_for_trip(lasts));
    let room_and_use = lasts.as_ref().and_then(|lasts| lasts.room_and_use(&plan.algebra));
    let mut trips = pace.least_trips;
    if !is_forced && plan.rare_events().next().is_some() {
        let is_outermost = whole.forest.parent(whole.root).is_none();
        let repaying = (cost.guard + SAVED_REGISTERS) / (LOSS_BY_MISS * trip.min(size));
        let (fewest, most) = TRIPS_FOR_MISS;
        trips = trips.max(if is_outermost { repaying.clamp(fewest, most) } else { fewest } as u32);
    }
    let run = plan.run.as_mut()?;
    (run.pace, run.lasts) = (pace, lasts);
    let (room, used) = room_and_use?;
    Some(RuntimeCheck::IsLong(&room - &used.scaled(trips.into())?))
}
