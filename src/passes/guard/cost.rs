//! Weighs a fast copy against what LLVM would make of the original, in simple operations for each entry.

use rustc_hash::FxHashSet;

use super::plan::Plan;
use crate::analysis::loops::Nest;
use crate::analysis::loops::cost::{self, Bid, Recurrence, Runs, UNIT, class_of, free_registers};
use crate::analysis::loops::memory::AddRec;
use crate::analysis::loops::runtime_checks::RuntimeCheck;
use crate::analysis::loops::values::{Location, SymbolKind};
use crate::analysis::symbolic::Polynomial;
use crate::graph::Loop;
use crate::llvm::{Block, Host, Instruction, Opcode};

/// The least share of a nest's work that has to go, and of its function's.
const MIN_SHARE: f64 = 0.12;
const MIN_SHARE_OF_FUNCTION: f64 = 0.006;
/// A saving on each trip for which half that share will do.
const LARGE_SAVING: f64 = 10.0;
/// How many times the guard has to be repaid. An inner loop is more often short, unless it has
/// the main share of its function's work.
const MIN_RETURN: f64 = 2.5;
const MIN_RETURN_INSIDE: f64 = 5.5;
const MAIN_WORK: f64 = 0.8;
/// A nest in other loops repays its size more often, but is not credited with more entries than this.
const MAX_ENTRIES: f64 = 8.0;

/// What a load takes more if it has to wait for a store of the trip before, and that store.
const RELOAD: f64 = 2.0;
const STORE: f64 = 1.0;
/// A load of what never changes waits for nothing, and is often folded into its user.
const INVARIANT_LOAD: f64 = 0.5;
/// What a check takes beyond its compare and branch: its index needs a register, and no trips are merged.
const CHECK: f64 = 1.0;
/// What it takes to enter a vector loop, and to leave it for its scalar remainder.
const VECTOR_ENTRY: f64 = 12.0;
/// How often LLVM repeats a widened body, by interleaving it and in an epilogue.
const VECTOR_COPIES: f64 = 3.0;

/// The fewest trips that a guard asks for, and the most.
const REQUIRED_TRIPS: (f64, f64) = (8.0, 24.0);

#[derive(Default)]
pub struct Cost<'ir> {
    pub runs: Runs<'ir>,
    /// How often the nest is entered for each call of its function.
    entries: f64,
    share_of_function: f64,
    pub work: f64,
    pub saving: f64,
    pub guard: f64,
    /// The instructions of the fast copy, as it will be.
    pub size: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Version {
    Original,
    Fast,
}

impl<'ir> Cost<'ir> {
    pub fn new(plan: &mut Plan<'_, 'ir>, time_in_function: f64) -> Self {
        let (nest, runs) = (plan.algebra.nest, Runs::new(&mut plan.algebra));
        let [from, entry] = [nest.entry(nest.root).from, nest.dominance.function().entry()]
            .map(|block| nest.host.frequency(block));
        let mut cost = Self {
            runs,
            entries: from / entry,
            share_of_function: time_in(nest.host, nest.blocks.iter().copied()) / time_in_function,
            guard: guard_size(plan),
            ..Self::default()
        };
        for id in nest.all_loops() {
            let [(original, _), (fast, vector_size)] =
                [Version::Original, Version::Fast].map(|version| cost.of_loop(plan, id, version));
            let size = f64::from(own_instructions(plan, id).map(cost::size).sum::<u32>());
            cost.size += size + vector_size;
            cost.work += original;
            cost.saving += original - fast;
        }
        for location in plan.locations.iter() {
            let moves = u8::from(location.needs_load()) + u8::from(location.is_written());
            cost.saving -= cost.runs[nest.entry(location.scope).from] * f64::from(moves);
        }
        cost
    }

    /// The time of a loop without those inside it, and the size of its vector code.
    fn of_loop(&self, plan: &mut Plan<'_, 'ir>, id: Loop, version: Version) -> (f64, f64) {
        let nest = plan.algebra.nest;
        let gone = if version == Version::Fast { gone(plan, id) } else { FxHashSet::default() };
        let left = Vec::from_iter(
            own_instructions(plan, id).filter(|instruction| !gone.contains(instruction)),
        );
        let scalar = left
            .iter()
            .map(|&instruction| self.runs[instruction.block()] * scalar_time(plan, instruction))
            .sum::<f64>();
        let lanes = lanes(plan, id, version);
        if lanes == 1 {
            return (scalar, 0.0);
        }
        let widened =
            left.iter().map(|&instruction| vector_time(plan, instruction, id, lanes)).sum::<u32>();
        let trip = f64::from(widened) / f64::from(UNIT * lanes);
        let (trips, entries) = (self.runs[nest.header(id)], self.runs[nest.entry(id).from]);
        // A loop with checks always ends in scalar trips.
        let has_checks = nest.checks.iter().any(|check| left.contains(&check.branch));
        let last_trips = if has_checks { f64::from(lanes) * scalar / trips } else { 0.0 };
        let vector = trips * trip + entries * (VECTOR_ENTRY + last_trips);
        let size = VECTOR_COPIES * f64::from((widened / UNIT).min(lanes * left.len() as u32))
            + VECTOR_ENTRY;
        if vector < scalar { (vector, size) } else { (scalar, 0.0) }
    }

    pub fn bid(&self) -> Bid {
        let gain = (self.saving - self.guard) * self.entries.clamp(1.0, MAX_ENTRIES);
        Bid { growth: self.size + self.guard, gain }
    }

    fn most_runs(&self, nest: &Nest<'_, 'ir>) -> f64 {
        nest.blocks.iter().map(|&block| self.runs[block]).fold(1.0, f64::max)
    }

    pub fn pays(&self, nest: &Nest<'_, 'ir>) -> bool {
        let is_side_work =
            nest.forest.parent(nest.root).is_some() && self.share_of_function < MAIN_WORK;
        let least_return = if is_side_work { MIN_RETURN_INSIDE } else { MIN_RETURN };
        let is_large = self.saving >= LARGE_SAVING * self.most_runs(nest);
        let least_share = if is_large { MIN_SHARE / 2.0 } else { MIN_SHARE };
        self.saving >= least_share * self.work
            && self.saving >= least_return * self.guard
            && self.bid().gain > self.bid().growth
    }

    /// Whether it saves less of its function's time than another allocation of registers may cost.
    pub fn is_negligible(&self) -> bool {
        self.share_of_function * self.saving < MIN_SHARE_OF_FUNCTION * self.work
    }

    /// That the loops run long enough to repay the guard. A sum of their trips is quick to test.
    pub fn enough_trips(&self, plan: &mut Plan<'_, 'ir>) -> Option<RuntimeCheck> {
        let (nest, algebra) = (plan.algebra.nest, &mut plan.algebra);
        let lasts = Vec::from_iter(nest.all_loops().filter_map(|id| algebra.counted_last_trip(id)));
        let lasts = lasts.iter().filter(|last| algebra.is_fixed(last));
        let sum = lasts.fold(Polynomial::from(1), |sum, last| &sum + last);
        let trips = (2.0 * self.guard * self.most_runs(nest) / self.saving)
            .clamp(REQUIRED_TRIPS.0, REQUIRED_TRIPS.1);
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

fn own_instructions<'ir>(plan: &Plan<'_, 'ir>, id: Loop) -> impl Iterator<Item = Instruction<'ir>> {
    let nest = plan.algebra.nest;
    nest.blocks_of(id).filter(move |&block| nest.loop_of(block) == id).flat_map(Block::instructions)
}

/// The checks of a loop that the fast copy lacks, and the accesses for which it has registers.
fn gone<'ir>(plan: &Plan<'_, 'ir>, id: Loop) -> FxHashSet<Instruction<'ir>> {
    let (nest, mut gone) = (plan.algebra.nest, FxHashSet::default());
    for check in &plan.dropped {
        let compare = check.condition().as_instruction().filter(|compare| compare.has_use_count(1));
        gone.extend(compare.into_iter().chain([check.branch]));
    }
    let mut free = free_registers(nest, id);
    let is_here = |location: &&Location<'ir>| {
        location.accesses.iter().any(|access| nest.contains(id, access.block()))
    };
    let mut locations = Vec::from_iter(plan.locations.iter().filter(is_here));
    locations.sort_by_key(|location| !location.is_written());
    for location in locations {
        // A length that only a dropped check reads needs none.
        let is_needed = location
            .loads()
            .flat_map(|load| load.uses())
            .any(|operand| !gone.contains(&operand.user()));
        let free = &mut free[class_of(location.ty())];
        if let Some(left) = free.checked_sub(is_needed.into()) {
            *free = left;
            gone.extend(location.accesses.iter().filter(|&&access| plan.removes(access)));
        }
    }
    gone
}

fn scalar_time<'ir>(plan: &Plan<'_, 'ir>, instruction: Instruction<'ir>) -> f64 {
    let nest = plan.algebra.nest;
    let time =
        f64::from((cost::time(nest.host, instruction, 1) / UNIT).max(cost::size(instruction)));
    let location = plan.locations.accessed_by(instruction).map(|id| &plan.locations[id]);
    let is_busy = location.is_some_and(|location| location.is_written_on_each_trip(nest));
    match instruction.opcode() {
        Opcode::Load if is_busy => time + RELOAD,
        Opcode::Store if is_busy => time + STORE,
        Opcode::Load if location.is_some_and(|location| !location.is_written()) => {
            time * INVARIANT_LOAD
        }
        Opcode::Br if nest.checks.iter().any(|check| check.branch == instruction) => time + CHECK,
        _ => time,
    }
}

/// Counters and addresses stay scalar.
fn vector_time<'ir>(
    plan: &mut Plan<'_, 'ir>,
    instruction: Instruction<'ir>,
    id: Loop,
    lanes: u32,
) -> u32 {
    let (host, algebra) = (plan.algebra.nest.host, &mut plan.algebra);
    if instruction.effects().plain_bytes > 0 {
        return cost::access_time(AddRec::of(algebra, instruction, id).as_ref(), lanes);
    }
    let term = (!instruction.ty().is_void()).then(|| algebra.terms.of(instruction.value()));
    let is_widened = term.is_some_and(|term| algebra.varies_with_data(term, id));
    cost::time(host, instruction, if is_widened { lanes } else { 1 })
}

fn lanes<'ir>(plan: &mut Plan<'_, 'ir>, id: Loop, version: Version) -> u32 {
    let nest = plan.algebra.nest;
    let is_kept = |access| plan.locations.accessed_by(access).is_some();
    if !nest.is_innermost(id) || cost::scatters(&mut plan.algebra, id, is_kept) {
        return 1;
    }
    let is_promoted = |instruction: Instruction<'ir>| plan.locations.accessed_by(instruction);
    if version == Version::Original {
        // LLVM tests for overlap itself, but only if no access that it would have to hoist steers the loop.
        // It also does as well as we do with one sum that is only stored. With several, the copy is faster.
        let is_one_sum =
            plan.locations.iter().filter(|location| location.is_written()).count() == 1;
        let steers = |id| {
            let location: &Location<'ir> = &plan.locations[id];
            let is_only_stored = is_one_sum && location.loads().next().is_none();
            (location.is_written() && !is_only_stored) || location.ty().is_pointer()
        };
        let is_steered =
            nest.accesses_of(id).filter_map(|access| is_promoted(access.instruction)).any(steers);
        let is_counted = !is_steered && nest.has_trip_count(nest.host, id);
        return if is_counted { cost::expected_lanes(nest, id, |_| false, Vec::new()) } else { 1 };
    }
    let written = plan
        .locations
        .iter()
        .filter(|location| location.stores().any(|store| nest.contains(id, store.block())));
    let recurrence = |location: &Location<'ir>| Recurrence {
        reads: location.loads().map(Instruction::value).collect(),
        writes: location.stores().collect(),
    };
    let added = written.map(recurrence).collect();
    let has_check = plan.kept.iter().any(|(check, _)| nest.contains(id, check.branch.block()));
    let algebra = &mut plan.algebra;
    match has_check || cost::mixes_strides(algebra, id) || cost::is_ended_by_data(algebra, id) {
        true => 1,
        false => cost::expected_lanes(nest, id, |instruction| plan.removes(instruction), added),
    }
}

fn guard_size(plan: &Plan<'_, '_>) -> f64 {
    let polynomials = plan.runtime_checks.iter().flat_map(|runtime_check| match runtime_check {
        RuntimeCheck::Holds(..) | RuntimeCheck::OnePage(..) => Vec::new(),
        RuntimeCheck::NotNegative(value) | RuntimeCheck::IsLong(value) => vec![value],
        RuntimeCheck::Apart { low, high, .. } => vec![low, high],
    });
    let monomials =
        FxHashSet::from_iter(polynomials.flat_map(Polynomial::parts).map(|(monomial, _)| monomial));
    (3 * plan.runtime_checks.len() + 2 * monomials.len()) as f64
}
