//! Decides when the guard of a run is asked, so that a loop in which it fails loses little.

use super::cost::{COUNTER, Cost};
use super::plan::Plan;
use super::runs::Pace;
use crate::analysis::loops::cost;
use crate::analysis::loops::runtime_checks::RuntimeCheck;

/// How many times a run has to repay its guard, and the fewest and the most trips that this asks for.
const MIN_RETURN: f64 = 3.0;
const REQUIRED_TRIPS: (f64, f64) = (8.0, 48.0);
/// With a slow path the first guard may well fail, which a shorter loop would feel.
const TRIPS_FOR_MISS: u32 = 48;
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
    let pace = match is_forced {
        true => {
            Pace { least_trips: 2, warm_up: waits.into(), trips_for_credit: 1, price_of_miss: 1 }
        }
        false => Pace {
            least_trips: (MIN_RETURN * cost.guard / saving.max(1.0)).clamp(fewest, most) as u32,
            warm_up: if is_ended_by_data { repaying_trips } else { waits.into() },
            trips_for_credit: (STEP / (MAX_LOSS * trip.min(size))).max(1.0) as u32,
            price_of_miss: 1 + (cost.guard / STEP) as u32,
        },
    };
    let lasts = plan.run.as_mut()?.lasts.take().filter(|_| !is_ended_by_data);
    let lasts = lasts.filter(|lasts| !plan.waits_for_trip(lasts));
    let room_and_use = lasts.as_ref().and_then(|lasts| lasts.room_and_use(&plan.algebra));
    let may_miss = !is_forced && plan.rare_events().next().is_some();
    let trips = if may_miss { pace.least_trips.max(TRIPS_FOR_MISS) } else { pace.least_trips };
    let run = plan.run.as_mut()?;
    (run.pace, run.lasts) = (pace, lasts);
    let (room, used) = room_and_use?;
    Some(RuntimeCheck::IsLong(&room - &used.scaled(trips.into())?))
}
