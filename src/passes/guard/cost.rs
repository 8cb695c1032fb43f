//! Weighs what a plan saves against its guard and its copy, in instructions for each entry.

use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::Plan;
use crate::analysis::loops::cost::{self, COUNTED_TRIPS, DRAINING_TRIPS, UNCOUNTED_TRIPS};
use crate::analysis::loops::memory::AddRec;
use crate::analysis::loops::runtime_checks::RuntimeCheck;
use crate::analysis::loops::values::SymbolKind;
use crate::analysis::symbolic::Polynomial;
use crate::graph::Loop;
use crate::llvm::{Block, Instruction, Opcode};

/// The least share of a nest's work that has to go.
const MIN_SHARE: f64 = 0.12;
/// How many times the guard has to be repaid.
const MIN_RETURN: f64 = 2.5;
/// A nest in other loops repays its size more often, but is not credited with more entries than this.
const MAX_ENTRIES: f64 = 4.0;

/// A compare, and a branch that ends what the scheduler may overlap.
const CHECK: f64 = 2.0;
const STORE: f64 = 2.0;
/// A load that has to wait for a store of the trip before.
const RELOAD: f64 = 3.0;
/// A load that only moves out of the loop, where other loops surround the nest. Their values
/// compete with it for a register, and it may well come from the stack instead.
const CROWDED_LOAD: f64 = 0.5;
/// The share of its work that a loop is taken to lose once it can be vectorised.
const VECTOR_SHARE: f64 = 0.5;
/// The share of its work that is left of a loop which is vectorised with or without a guard. The
/// checks round such a loop weigh that much more.
const VECTORISED: f64 = 0.125;
/// A vectoriser does well on accesses that skip at most so many elements.
const MAX_VECTOR_STRIDE: u128 = 4;

/// The fewest trips that a guard asks for, and the most.
const REQUIRED_TRIPS: (f64, f64) = (4.0, 8.0);

#[derive(Default)]
pub struct Cost<'ir> {
    /// How often each block runs.
    runs: FxHashMap<Block<'ir>, f64>,
    /// How often the nest is entered for each call of its function.
    entries: f64,
    pub work: f64,
    pub saving: f64,
    pub guard: f64,
    pub size: f64,
}

impl<'ir> Cost<'ir> {
    pub fn new(plan: &mut Plan<'_, 'ir>) -> Self {
        let (nest, runs) = (plan.algebra.nest, count_runs(plan));
        let size_of =
            |block: Block<'ir>| f64::from(block.instructions().map(cost::size).sum::<u32>());
        let work_of =
            |id| nest.blocks_of(id).map(|block| runs[&block] * size_of(block)).sum::<f64>();
        let mut saving: f64 =
            plan.dropped.iter().map(|check| CHECK * runs[&check.branch.block()]).sum();
        for location in plan.locations.iter() {
            let worth = |access: Instruction<'ir>| match access.opcode() {
                Opcode::Store => STORE,
                _ if location.is_written() => RELOAD,
                _ if nest.forest.parent(nest.root).is_some() => CROWDED_LOAD,
                _ => 1.0,
            };
            let gone = location.accesses.iter().filter(|&&access| plan.removes(access));
            saving += gone
                .map(|&instruction| runs[&instruction.block()] * worth(instruction))
                .sum::<f64>();
            let entries = runs.get(&nest.entry(location.scope).from).unwrap_or(&1.0);
            saving -= entries
                * (f64::from(location.needs_load()) + STORE * f64::from(location.is_written()));
        }
        let mut work = work_of(nest.root);
        for id in nest.all_loops() {
            match suits_vectoriser(plan, id).then(|| is_freed(plan, id)) {
                Some(true) => saving += VECTOR_SHARE * work_of(id),
                Some(false) if !plan.dropped.is_empty() => work -= (1.0 - VECTORISED) * work_of(id),
                _ => {}
            }
        }
        let size = nest.blocks.iter().map(|&block| size_of(block)).sum();
        let entries = ratio(plan, nest.entry(nest.root).from, nest.dominance.function().entry());
        Self { work, saving, guard: guard_size(plan), size, runs, entries }
    }

    pub fn runs(&self, block: Block<'ir>) -> f64 {
        self.runs[&block]
    }

    pub fn gain(&self) -> f64 {
        self.saving - self.guard - (self.size + self.guard) / self.entries.clamp(1.0, MAX_ENTRIES)
    }

    pub fn pays(&self) -> bool {
        self.saving >= MIN_SHARE * self.work
            && self.saving >= MIN_RETURN * self.guard
            && self.gain() > 0.0
    }

    /// That the loops run long enough to repay the guard. A sum of their trips is quick to test.
    pub fn enough_trips(&self, plan: &mut Plan<'_, 'ir>) -> Option<RuntimeCheck> {
        let (nest, mut sum) = (plan.algebra.nest, Polynomial::from(1));
        for id in nest.all_loops() {
            let last =
                plan.algebra.counted_last_trip(id).filter(|value| plan.algebra.is_fixed(value))?;
            sum = &sum + &last;
        }
        let most_runs = nest.blocks.iter().map(|&block| self.runs(block)).fold(1.0, f64::max);
        let trips =
            (self.guard * most_runs / self.saving).clamp(REQUIRED_TRIPS.0, REQUIRED_TRIPS.1);
        let margin = sum.plus(-trips as i128);
        margin.as_constant().is_none().then_some(RuntimeCheck::NotNegative(margin))
    }
}

fn ratio<'ir>(plan: &Plan<'_, 'ir>, block: Block<'ir>, to: Block<'ir>) -> f64 {
    let host = plan.algebra.nest.host;
    host.frequency(block) / host.frequency(to)
}

fn count_runs<'ir>(plan: &mut Plan<'_, 'ir>) -> FxHashMap<Block<'ir>, f64> {
    let (nest, mut runs) = (plan.algebra.nest, FxHashMap::default());
    for &block in &nest.blocks {
        let id = nest.loop_of(block);
        let count = match nest.header(id) {
            header if header == block => {
                runs.get(&nest.entry(id).from).unwrap_or(&1.0) * trips(plan, id)
            }
            header => runs[&header] * ratio(plan, block, header),
        };
        runs.insert(block, count);
    }
    runs
}

/// By profile or by guess, unless the loop itself allows fewer.
fn trips(plan: &mut Plan<'_, '_>, id: Loop) -> f64 {
    let (nest, header) = (plan.algebra.nest, plan.algebra.nest.header(id));
    let last = plan.algebra.counted_last_trip(id);
    let guess = match &last {
        _ if header.function().has_profile() => ratio(plan, header, nest.entry(id).from),
        Some(last) if drains_bits(plan, id, last) => DRAINING_TRIPS,
        Some(_) => COUNTED_TRIPS,
        None => UNCOUNTED_TRIPS,
    };
    let limits = [
        nest.max_trip_count(nest.host, id).map(f64::from),
        last.map(|value| plan.algebra.interval(&value).high as f64 + 1.0),
    ];
    limits.into_iter().flatten().fold(guess, f64::min).max(1.0)
}

/// Whether the counter takes large steps that no address follows, as one of bits does.
fn drains_bits(plan: &mut Plan<'_, '_>, id: Loop, last: &Polynomial) -> bool {
    let divisor = |symbol| match plan.algebra.kind(symbol) {
        SymbolKind::Quotient(_, divisor) => divisor.as_constant().filter(|&step| step >= 7),
        _ => None,
    };
    let Some(divisor) = last.symbols().find_map(divisor) else { return false };
    strides(plan, id).into_iter().all(|(step, _)| step.is_some_and(|bytes| bytes.abs() < divisor))
}

/// For each access of a loop that is in no location, its constant step if it has one, and its size.
fn strides(plan: &mut Plan<'_, '_>, id: Loop) -> Vec<(Option<i128>, u32)> {
    let Plan { algebra, locations, .. } = plan;
    let left = algebra
        .nest
        .accesses_of(id)
        .filter(|access| locations.accessed_by(access.instruction).is_none());
    let mut step = |access| AddRec::of(algebra, access, id)?.step.as_constant();
    left.map(|access| (step(access.instruction), access.effects.plain_bytes)).collect()
}

/// Whether the plan takes from a loop a check, or a load that steers it.
fn is_freed(plan: &Plan<'_, '_>, id: Loop) -> bool {
    let nest = plan.algebra.nest;
    let steers = |access: Instruction<'_>| access.ty().is_pointer() || access.ty().is_integer();
    plan.dropped.iter().any(|check| nest.contains(id, check.branch.block()))
        || nest
            .accesses_of(id)
            .any(|access| plan.removes(access.instruction) && steers(access.instruction))
}

/// Whether a loop is simple, counted and dense, and has one exit once the plan has been applied.
fn suits_vectoriser(plan: &mut Plan<'_, '_>, id: Loop) -> bool {
    let nest = plan.algebra.nest;
    let is_dropped = |block| plan.dropped.iter().any(|check| check.branch.block() == block);
    let exits =
        nest.blocks_of(id).filter(|&block| block.successors().any(|to| !nest.contains(id, to)));
    let is_dense = |(step, bytes): (Option<i128>, u32)| {
        step.is_some_and(|step| step.unsigned_abs() <= MAX_VECTOR_STRIDE * u128::from(bytes))
    };
    nest.is_innermost(id)
        && exits.filter(|&block| !is_dropped(block)).count() == 1
        && !nest.blocks_of(id).flat_map(Block::instructions).any(cost::calls_function)
        && plan.algebra.counted_last_trip(id).is_some()
        && strides(plan, id).into_iter().all(is_dense)
}

fn guard_size(plan: &Plan<'_, '_>) -> f64 {
    let polynomials = plan.runtime_checks.iter().flat_map(|runtime_check| match runtime_check {
        RuntimeCheck::Holds(..) | RuntimeCheck::OnePage(..) => Vec::new(),
        RuntimeCheck::NotNegative(value) => vec![value],
        RuntimeCheck::Apart { low, high, .. } => vec![low, high],
    });
    let monomials =
        FxHashSet::from_iter(polynomials.flat_map(Polynomial::parts).map(|(monomial, _)| monomial));
    (3 * plan.runtime_checks.len() + 2 * monomials.len()) as f64
}
