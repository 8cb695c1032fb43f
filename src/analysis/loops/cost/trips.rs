//! Guesses how often each block of a nest runs.

use std::iter::successors;
use std::ops::Index;

use rustc_hash::FxHashMap;

use crate::analysis::loops::memory::AddRec;
use crate::analysis::loops::nest::Nest;
use crate::analysis::loops::values::{Algebra, SymbolKind};
use crate::analysis::symbolic::Polynomial;
use crate::graph::Loop;
use crate::llvm::Block;

/// Without a profile, the trips of a counted loop, of one that the data end, and of one that drains
/// a bit buffer.
const COUNTED_TRIPS: f64 = 32.0;
const UNCOUNTED_TRIPS: f64 = 4.0;
const DRAINING_TRIPS: f64 = 2.0;
/// A constant count is believed up to this, so that one long loop does not take the whole budget.
const MAX_KNOWN_TRIPS: f64 = 128.0;
/// Those of a run, which is not started if it is short.
const RUN_TRIPS: f64 = 48.0;

/// For each time that the nest is entered.
#[derive(Default)]
pub struct Runs<'ir>(FxHashMap<Block<'ir>, f64>);

impl<'ir> Index<Block<'ir>> for Runs<'ir> {
    type Output = f64;

    /// A block before the nest runs once.
    fn index(&self, block: Block<'ir>) -> &f64 {
        self.0.get(&block).unwrap_or(&1.0)
    }
}

impl<'ir> Runs<'ir> {
    pub fn new(algebra: &mut Algebra<'_, 'ir>) -> Self {
        let (nest, mut runs) = (algebra.nest, Self::default());
        for &block in &nest.blocks {
            let id = nest.loop_of(block);
            let count = match nest.header(id) {
                header if header == block => runs[block_before(nest, id)] * trips(algebra, id),
                // The slow paths are rarer than LLVM guesses.
                header
                    if nest.is_run() && nest.dominance.block_dominates(block, nest.latch(id)) =>
                {
                    runs[header]
                }
                header => runs[header] * nest.host.frequency(block) / nest.host.frequency(header),
            };
            runs.0.insert(block, count);
        }
        runs
    }
}

/// One that runs about once each time that a loop is entered. Its predecessor may end another loop.
pub fn block_before<'ir>(nest: &Nest<'_, 'ir>, id: Loop) -> Block<'ir> {
    let (whole, header) = (nest.whole(), nest.header(id));
    let above_its_loop = |&block: &Block<'ir>| {
        let other = whole.innermost(block).filter(|&other| !whole.contains(other, header))?;
        whole.dominance.immediate_dominator(whole.header(other))
    };
    let from = whole.entry(nest.loop_in_whole(id)).from;
    successors(Some(from), above_its_loop).last().unwrap_or(from)
}

/// Whether what it loads or computes may end a loop on any trip, other than by a failed check.
pub fn is_ended_by_data(algebra: &mut Algebra<'_, '_>, id: Loop) -> bool {
    let (nest, meeting) = (algebra.nest, algebra.meeting_exit(id));
    let exiting = nest.blocks_of(id).filter(|&block| Some(block) != meeting).filter(|&block| {
        block.successors().any(|to| !nest.contains(id, to)) && nest.check_at(block).is_none()
    });
    let mut conditions = exiting.filter_map(|block| block.terminator().condition());
    conditions.any(|condition| {
        let condition = algebra.terms.of(condition);
        algebra.varies_with_data(condition, id)
    }) || algebra.counted_last_trip(id).is_none()
}

/// By profile or by guess, unless the loop itself allows fewer.
fn trips(algebra: &mut Algebra<'_, '_>, id: Loop) -> f64 {
    let (nest, header, last) =
        (algebra.nest, algebra.nest.header(id), algebra.counted_last_trip(id));
    let guess = match &last {
        _ if header.function().has_profile() => {
            nest.host.frequency(header) / nest.host.frequency(block_before(nest, id))
        }
        _ if nest.is_run() => RUN_TRIPS,
        _ if is_ended_by_data(algebra, id) => UNCOUNTED_TRIPS,
        Some(last) if last.as_constant().is_some() => MAX_KNOWN_TRIPS,
        Some(last) if drains_bits(algebra, id, last) => DRAINING_TRIPS,
        _ => COUNTED_TRIPS,
    };
    let limits = [
        nest.whole().max_trip_count(nest.host, nest.loop_in_whole(id)).map(f64::from),
        last.map(|last| algebra.interval(&last).high as f64 + 1.0),
        trips_through_object(algebra, id),
    ];
    limits.into_iter().flatten().fold(guess, f64::min).max(1.0)
}

/// Whether the counter takes large steps that no address follows, as one of bits does.
fn drains_bits(algebra: &mut Algebra<'_, '_>, id: Loop, last: &Polynomial) -> bool {
    let divisor = |symbol| match algebra.kind(symbol) {
        SymbolKind::Quotient(_, divisor) => divisor.as_constant().filter(|&step| step >= 7),
        _ => None,
    };
    let Some(divisor) = last.symbols().find_map(divisor) else { return false };
    algebra.nest.accesses_of(id).all(|access| {
        let step = AddRec::of(algebra, access.instruction, id)
            .and_then(|address| address.step.as_constant());
        step.is_some_and(|bytes| bytes.abs() < divisor)
    })
}

/// How many steps fit in the smallest object of known size that each trip accesses.
fn trips_through_object(algebra: &mut Algebra<'_, '_>, id: Loop) -> Option<f64> {
    let nest = algebra.nest;
    let always = nest.accesses_of(id).filter(|access| {
        nest.dominance.block_dominates(access.instruction.block(), nest.latch(id))
    });
    let limits = always.filter_map(|access| {
        let bytes = access.instruction.object_bytes()?;
        let step = AddRec::of(algebra, access.instruction, id)?.step.as_constant()?;
        u128::from(bytes).checked_div(step.unsigned_abs())
    });
    limits.min().map(|trips| trips as f64)
}
