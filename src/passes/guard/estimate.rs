//! Estimates the time of one loop, as LLVM would compile the original or the fast copy.

use rustc_hash::FxHashSet;

use super::plan::Plan;
use crate::analysis::loops::cost::{self, Recurrence, Runs, UNIT, class_of, free_registers};
use crate::analysis::loops::memory::AddRec;
use crate::analysis::loops::values::{Carrier, Location, Term, TermId};
use crate::graph::Loop;
use crate::llvm::{Block, Instruction, Opcode, Value};

/// What a load takes more if it has to wait for a store of the trip before, and that store.
const RELOAD: f64 = 2.0;
const STORE: f64 = 1.0;
/// The same for a cursor that only some trips move. Later loads wait for the address of its store.
const CURSOR: f64 = 6.0;
/// A load of what never changes waits for nothing, and is often folded into its user.
const INVARIANT_LOAD: f64 = 0.5;
/// What a check takes beyond its compare and branch: its index needs a register, and no trips are merged.
const CHECK: f64 = 1.0;
/// What it takes to enter a vector loop, and to leave it for its scalar remainder.
const VECTOR_ENTRY: f64 = 12.0;
/// The share of its scalar time that a loop takes if LLVM vectorises it under masks.
const MASKED_SHARE: f64 = 0.45;
/// How often LLVM repeats a widened body, by interleaving it and in an epilogue.
const VECTOR_COPIES: f64 = 3.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Version {
    Original,
    Fast,
}

pub struct Estimate {
    pub time: f64,
    /// The same if it is too short for its vector code.
    pub scalar_time: f64,
    pub vector_size: f64,
}

/// That of a loop without those inside it.
pub fn estimate<'ir>(
    plan: &mut Plan<'_, 'ir>,
    runs: &Runs<'ir>,
    id: Loop,
    version: Version,
) -> Estimate {
    let nest = plan.algebra.nest;
    let gone = if version == Version::Fast { gone(plan, id) } else { FxHashSet::default() };
    let left = Vec::from_iter(
        own_instructions(plan, id).filter(|instruction| !gone.contains(instruction)),
    );
    let scalar = left
        .iter()
        .map(|&instruction| runs[instruction.block()] * scalar_time(plan, instruction))
        .sum::<f64>();
    let lanes = lanes(plan, id, version);
    let is_masked = version == Version::Original && is_masked(plan);
    let scalar = if is_masked { MASKED_SHARE * scalar } else { scalar };
    let narrow = Estimate { time: scalar, scalar_time: scalar, vector_size: 0.0 };
    // The loop vectoriser spends on shuffles what it gains on a loop that could be packed.
    if lanes == 1 || plan.packed.contains_key(&id) {
        return narrow;
    }
    let widened =
        left.iter().map(|&instruction| vector_time(plan, instruction, id, lanes)).sum::<u32>();
    let trip = f64::from(widened) / f64::from(UNIT * lanes);
    let (trips, entries) = (runs[nest.header(id)], runs[cost::block_before(nest, id)]);
    // A loop with checks always ends in scalar trips.
    let has_checks = nest.checks.iter().any(|check| left.contains(&check.branch));
    let last_trips = if has_checks { f64::from(lanes) * scalar / trips } else { 0.0 };
    let vector = trips * trip + entries * (VECTOR_ENTRY + last_trips);
    let size =
        VECTOR_COPIES * f64::from((widened / UNIT).min(lanes * left.len() as u32)) + VECTOR_ENTRY;
    if vector < scalar { Estimate { time: vector, vector_size: size, ..narrow } } else { narrow }
}

pub fn own_instructions<'ir>(
    plan: &Plan<'_, 'ir>,
    id: Loop,
) -> impl Iterator<Item = Instruction<'ir>> {
    let nest = plan.algebra.nest;
    nest.blocks_of(id).filter(move |&block| nest.loop_of(block) == id).flat_map(Block::instructions)
}

/// The checks of a loop that the fast copy lacks, the lanes that it merges, and the accesses for which it has registers.
fn gone<'ir>(plan: &Plan<'_, 'ir>, id: Loop) -> FxHashSet<Instruction<'ir>> {
    let (nest, mut gone) = (plan.algebra.nest, plan.packed.get(&id).cloned().unwrap_or_default());
    for check in &plan.dropped {
        let compare = check.condition().as_instruction().filter(|compare| compare.has_use_count(1));
        gone.extend(compare.into_iter().chain([check.branch]));
    }
    for clamp in plan.run.iter().flat_map(|run| &run.clamps) {
        let compare = clamp.instruction.condition().and_then(Value::as_instruction);
        gone.extend(compare.into_iter().chain([clamp.instruction]));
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
        Opcode::Load if nest.is_run() && is_cursor(plan, instruction) => time + CURSOR,
        Opcode::Store if is_busy => time + STORE,
        Opcode::Load if location.is_some_and(|location| !location.is_written()) => {
            time * INVARIANT_LOAD
        }
        Opcode::Br if nest.checks.iter().any(|check| check.branch == instruction) => time + CHECK,
        _ => time,
    }
}

/// Whether a load is of a written location that goes into the address of a store.
fn is_cursor<'ir>(plan: &Plan<'_, 'ir>, load: Instruction<'ir>) -> bool {
    let (terms, own) = (&plan.algebra.terms, plan.locations.accessed_by(load));
    let is_own = |term: TermId| matches!(terms[term], Term::Join(_, Carrier::Location(id)) if Some(id) == own);
    let stores = plan.algebra.nest.accesses.iter().filter(|access| access.effects.may_write);
    let mut addresses = stores.filter_map(|store| terms.known(store.plain_address()?));
    addresses.any(|address| terms.leaves(address).into_iter().any(is_own))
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
        if plan.rare_events().next().is_some() {
            return 1;
        }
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
        let is_counted =
            !is_steered && nest.whole().has_trip_count(nest.host, nest.loop_in_whole(id));
        return if is_counted { cost::expected_lanes(nest, id, |_| false, Vec::new()) } else { 1 };
    }
    // In a run, a counter may seem to be none for its clamps and slow paths.
    let mut is_steady = |value: Value<'ir>| {
        let term = plan.algebra.terms.of(value);
        nest.is_run() && plan.algebra.is_affine(term)
    };
    let steady =
        Vec::from_iter(nest.header(id).phis().map(|phi| *phi).filter(|phi| is_steady(phi.value())));
    let mut added = Vec::new();
    for location in plan.locations.iter() {
        let is_written = location.stores().any(|store| nest.contains(id, store.block()));
        if is_written && !location.stores().all(|store| is_steady(store.operand(0))) {
            let reads = location.loads().map(Instruction::value).collect();
            added.push(Recurrence { reads, writes: location.stores().collect() });
        }
    }
    let has_check = plan.kept.iter().any(|(check, _)| nest.contains(id, check.branch.block()));
    let has_exit = if nest.is_run() {
        plan.has_early_exit()
    } else {
        cost::is_ended_by_data(&mut plan.algebra, id)
    };
    if has_check || has_exit || cost::mixes_strides(&mut plan.algebra, id) {
        return 1;
    }
    cost::expected_lanes(
        nest,
        id,
        |instruction| plan.removes(instruction) || steady.contains(&instruction),
        added,
    )
}

/// Whether the slow paths of a run are only borders, which LLVM would turn into masks.
pub fn is_masked(plan: &Plan<'_, '_>) -> bool {
    let whole = plan.algebra.nest.whole();
    plan.run.as_ref().is_some_and(|run| run.clamps.is_empty())
        && plan.rare_events().next().is_some()
        && whole.is_innermost(whole.root)
        && whole.has_trip_count(whole.host, whole.root)
        && cost::expected_lanes(whole, whole.root, |_| false, Vec::new()) > 1
}
