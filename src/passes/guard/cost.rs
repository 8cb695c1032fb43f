//! Weighs a fast copy against what LLVM would make of the original, in simple operations for each entry.

use rustc_hash::FxHashSet;

use super::estimate::{Version, estimate, own_instructions};
use super::plan::Plan;
use crate::analysis::loops::Nest;
use crate::analysis::loops::cost::{self, Bid, Runs};
use crate::analysis::loops::runtime_checks::RuntimeCheck;
use crate::analysis::loops::values::SymbolKind;
use crate::analysis::symbolic::Polynomial;
use crate::llvm::{Block, Host};

/// The least share of a nest's work that has to go, and of its function's.
const MIN_SHARE: f64 = 0.12;
const MIN_SHARE_OF_FUNCTION: f64 = 0.006;
/// The same for runs, which take more copies of a loop. An inner loop with much of its function's
/// work needs the least. Otherwise each call pays for the registers of the copies, however short it is.
const MIN_SHARE_OF_INNER_RUN: f64 = 0.18;
const MIN_SHARE_OF_MAIN_RUN: f64 = 0.35;
const MIN_SHARE_OF_SIDE_RUN: f64 = 0.6;
const MIN_SHARE_OF_FUNCTION_OF_RUN: f64 = 0.05;
/// A saving on each trip for which half that share will do.
const LARGE_SAVING: f64 = 10.0;
/// How many times the guard has to be repaid. An inner loop is more often short, unless it has
/// the main share of its function's work.
const MIN_RETURN: f64 = 2.5;
const MIN_RETURN_INSIDE: f64 = 5.5;
const MAIN_WORK: f64 = 0.8;
const MUCH_WORK: f64 = 0.25;
/// A nest in other loops repays its size more often, but is not credited with more entries than this.
const MAX_ENTRIES: f64 = 8.0;

/// The fewest trips that a guard asks for, and the most.
const REQUIRED_TRIPS: (f64, f64) = (8.0, 24.0);
/// A copy in which each trip is one vector gains from the first.
const REQUIRED_PACKED_TRIPS: f64 = 3.0;

/// What a round takes beside its guard: to count the waits and misses, and to move the state.
const ROUND: f64 = 10.0;
/// The stepper, and the loop that goes on once the runs are given up.
const MORE_COPIES_OF_RUN: f64 = 2.0;
/// What a trip pays for a counter.
pub const COUNTER: f64 = 2.0;

#[derive(Default)]
pub struct Cost<'ir> {
    pub runs: Runs<'ir>,
    /// How often the nest is entered for each call of its function.
    entries: f64,
    share_of_function: f64,
    pub work: f64,
    pub saving: f64,
    /// The saving if the fast copy is too short for its vector code.
    scalar_saving: f64,
    pub guard: f64,
    /// The instructions of the fast copy, as it will be.
    pub size: f64,
}

impl<'ir> Cost<'ir> {
    pub fn new(plan: &mut Plan<'_, 'ir>, time_in_function: f64) -> Self {
        let (nest, runs) = (plan.algebra.nest, Runs::new(&mut plan.algebra));
        let [from, entry] =
            [cost::block_before(nest, nest.root), nest.dominance.function().entry()]
                .map(|block| nest.host.frequency(block));
        let mut cost = Self {
            runs,
            entries: from / entry,
            share_of_function: time_in(nest.host, nest.whole().blocks.iter().copied())
                / time_in_function,
            guard: guard_size(plan),
            ..Self::default()
        };
        for id in nest.all_loops() {
            let [original, fast] = [Version::Original, Version::Fast]
                .map(|version| estimate(plan, &cost.runs, id, version));
            let size = f64::from(own_instructions(plan, id).map(cost::size).sum::<u32>());
            cost.size += size + fast.vector_size;
            cost.work += original.time;
            cost.saving += original.time - fast.time;
            cost.scalar_saving += original.time - fast.scalar_time;
        }
        if let Some(run) = &plan.run {
            let instructions = nest.whole().blocks.iter().flat_map(|block| block.instructions());
            cost.size += MORE_COPIES_OF_RUN * f64::from(instructions.map(cost::size).sum::<u32>());
            cost.guard += ROUND;
            if run.latch_exit.is_none() {
                cost.saving -= COUNTER * cost.most_runs(nest);
                cost.scalar_saving -= COUNTER * cost.most_runs(nest);
            }
        }
        for location in plan.locations.iter() {
            let moves = u8::from(location.needs_load()) + u8::from(location.is_written());
            cost.saving -= cost.runs[cost::block_before(nest, location.scope)] * f64::from(moves);
        }
        cost
    }

    pub fn bid(&self) -> Bid {
        let gain = (self.saving - self.guard) * self.entries.clamp(1.0, MAX_ENTRIES);
        Bid { growth: self.size + self.guard, gain }
    }

    fn most_runs(&self, nest: &Nest<'_, 'ir>) -> f64 {
        nest.blocks.iter().map(|&block| self.runs[block]).fold(1.0, f64::max)
    }

    pub fn pays(&self, nest: &Nest<'_, 'ir>) -> bool {
        let is_inner = nest.whole().forest.parent(nest.whole().root).is_some();
        let is_side_work = is_inner && self.share_of_function < MAIN_WORK;
        let least_return = if is_side_work { MIN_RETURN_INSIDE } else { MIN_RETURN };
        let is_large = self.saving >= LARGE_SAVING * self.most_runs(nest);
        let least_share = match nest.is_run() {
            true if is_inner && self.share_of_function >= MUCH_WORK => MIN_SHARE_OF_INNER_RUN,
            true if self.share_of_function >= MAIN_WORK => MIN_SHARE_OF_MAIN_RUN,
            true => MIN_SHARE_OF_SIDE_RUN,
            false if is_large => MIN_SHARE / 2.0,
            false => MIN_SHARE,
        };
        self.saving >= least_share * self.work
            && self.saving >= least_return * self.guard
            && self.bid().gain > self.bid().growth
    }

    /// Whether it saves less of its function's time than another allocation of registers may cost.
    pub fn is_negligible(&self, nest: &Nest<'_, 'ir>) -> bool {
        let least =
            if nest.is_run() { MIN_SHARE_OF_FUNCTION_OF_RUN } else { MIN_SHARE_OF_FUNCTION };
        self.share_of_function * self.saving < least * self.work
    }

    /// The time of one trip of the original, and what a scalar trip of the fast copy saves.
    pub fn of_trip(&self, nest: &Nest<'_, 'ir>) -> (f64, f64) {
        (self.work / self.most_runs(nest), self.scalar_saving / self.most_runs(nest))
    }

    /// The time of one trip of the original, and of one of the fast copy.
    pub fn per_trip(&self, nest: &Nest<'_, 'ir>) -> (f64, f64) {
        (self.work / self.most_runs(nest), (self.work - self.saving) / self.most_runs(nest))
    }

    /// That the loops run long enough to repay the guard. A sum of their trips is quick to test.
    pub fn enough_trips(&self, plan: &mut Plan<'_, 'ir>) -> Option<RuntimeCheck> {
        let (nest, algebra) = (plan.algebra.nest, &mut plan.algebra);
        let lasts = Vec::from_iter(nest.all_loops().filter_map(|id| algebra.counted_last_trip(id)));
        let lasts = lasts.iter().filter(|last| algebra.is_fixed(last));
        let sum = lasts.fold(Polynomial::from(1), |sum, last| &sum + last);
        let fewest = if plan.packed.is_empty() { REQUIRED_TRIPS.0 } else { REQUIRED_PACKED_TRIPS };
        let trips =
            (2.0 * self.guard * self.most_runs(nest) / self.saving).clamp(fewest, REQUIRED_TRIPS.1);
        let margin = sum.plus(-trips as i128);
        // A test of the dividend needs no division.
        let margin =
            match margin.plus(-margin.constant()).as_symbol().map(|symbol| algebra.kind(symbol)) {
                Some(SymbolKind::Quotient(dividend, divisor)) => {
                    dividend + &divisor.times(&margin.constant().into())?
                }
                _ => margin,
            };
        (margin.as_constant().is_none() && algebra.is_computable(&margin))
            .then_some(RuntimeCheck::IsLong(margin))
    }
}

/// A rough time of some blocks, by LLVM's frequencies.
pub fn time_in<'ir>(host: Host<'ir>, blocks: impl Iterator<Item = Block<'ir>>) -> f64 {
    let size = |block: Block<'ir>| f64::from(block.instructions().map(cost::size).sum::<u32>());
    blocks.map(|block| host.frequency(block) * size(block)).sum()
}

fn guard_size(plan: &Plan<'_, '_>) -> f64 {
    let polynomials = plan.runtime_checks.iter().flat_map(|runtime_check| match runtime_check {
        RuntimeCheck::Holds(..) | RuntimeCheck::OnePage(..) | RuntimeCheck::HasRun(_) => Vec::new(),
        RuntimeCheck::NotNegative(value) | RuntimeCheck::IsLong(value) => vec![value],
        RuntimeCheck::Apart { low, high, .. } => vec![low, high],
    });
    let monomials =
        FxHashSet::from_iter(polynomials.flat_map(Polynomial::parts).map(|(monomial, _)| monomial));
    (3 * plan.runtime_checks.len() + 2 * monomials.len()) as f64
}
