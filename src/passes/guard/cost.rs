//! Weighs what a plan saves against its guard and its copy, in instructions for each entry.

use rustc_hash::{FxHashMap, FxHashSet};

use super::algebra::Polynomial;
use super::demands::Demand;
use super::plan::Plan;
use crate::graph::Loop;
use crate::llvm::{Block, Instruction, Opcode};

/// The least share of a nest's work that has to go.
const MIN_SHARE: f64 = 0.1;
/// How many times the guard has to be repaid.
const MIN_RETURN: f64 = 2.0;
/// What it costs to have one more instruction in the program.
const PRICE_OF_GROWTH: f64 = 0.5;
/// A compare, and a branch that ends what the scheduler may overlap.
const CHECK: f64 = 2.0;
/// A load that has to wait for a store of the trip before.
const RELOAD: f64 = 3.0;
const CALL: f64 = 12.0;
/// The share of its work that a loop is taken to lose once it can be vectorised.
const VECTOR_SHARE: f64 = 0.5;

#[derive(Default)]
pub struct Cost<'ir> {
    /// How often each block runs.
    runs: FxHashMap<Block<'ir>, f64>,
    pub work: f64,
    pub saving: f64,
    pub guard: f64,
    pub size: f64,
}

impl<'ir> Cost<'ir> {
    pub fn new(plan: &mut Plan<'_, '_, 'ir>) -> Self {
        let (nest, runs) = (plan.algebra.nest, count_runs(plan));
        let size_of = |block: Block<'ir>| block.instructions().map(price).sum::<f64>();
        let work_of =
            |id| nest.blocks_of(id).map(|block| runs[&block] * size_of(block)).sum::<f64>();
        let mut saving: f64 = plan.dropped.iter().map(|it| CHECK * runs[&it.branch.block()]).sum();
        for cell in plan.cells.iter() {
            let is_reload = |it: Instruction<'ir>| cell.is_written() && it.opcode() == Opcode::Load;
            let gone = cell.accesses.iter().filter(|&&it| plan.removes(it));
            saving += gone
                .map(|&it| runs[&it.block()] * if is_reload(it) { RELOAD } else { 1.0 })
                .sum::<f64>();
            let entries = runs.get(&nest.entry(cell.scope).from).unwrap_or(&1.0);
            saving -=
                entries * f64::from(u8::from(cell.needs_load()) + u8::from(cell.is_written()));
        }
        for id in nest.all_loops().filter(|&id| frees_vectoriser(plan, id)) {
            saving += VECTOR_SHARE * work_of(id);
        }
        let size = nest.blocks.iter().map(|&block| size_of(block)).sum();
        Self { work: work_of(nest.root), saving, guard: guard_size(plan), size, runs }
    }

    pub fn runs(&self, block: Block<'ir>) -> f64 {
        self.runs[&block]
    }

    pub fn gain(&self) -> f64 {
        self.saving - self.guard - PRICE_OF_GROWTH * (self.size + self.guard)
    }

    pub fn pays(&self) -> bool {
        self.saving >= MIN_SHARE * self.work
            && self.saving >= MIN_RETURN * self.guard
            && self.gain() > 0.0
    }

    /// For a single loop, that it runs long enough to repay the guard.
    pub fn enough_trips(&self, plan: &mut Plan<'_, '_, 'ir>) -> Option<Demand> {
        let nest = plan.algebra.nest;
        let last =
            plan.algebra.fixed_last_trip(nest.root).filter(|_| nest.is_innermost(nest.root))?;
        let trips = (self.guard * self.runs(nest.blocks[0]) / self.saving).clamp(2.0, 16.0);
        Some(Demand::NotNegative(last.plus(1 - trips as i128)))
            .filter(|_| last.as_constant().is_none())
    }
}

/// By LLVM's frequencies, which follow a profile, but for trip counts that are known.
fn count_runs<'ir>(plan: &mut Plan<'_, '_, 'ir>) -> FxHashMap<Block<'ir>, f64> {
    let (nest, mut runs) = (plan.algebra.nest, FxHashMap::default());
    let ratio = |block, to| nest.host.frequency(block) / nest.host.frequency(to);
    for &block in &nest.blocks {
        let id = nest.loop_of(block);
        let (header, before) = (nest.header(id), nest.entry(id).from);
        let count = if block == header {
            let known = plan.algebra.fixed_last_trip(id).and_then(|it| it.as_constant());
            let trips = known
                .map_or(f64::INFINITY, |last| last as f64 + 1.0)
                .min(ratio(block, before).max(1.0));
            runs.get(&before).unwrap_or(&1.0) * trips
        } else {
            runs[&header] * ratio(block, header)
        };
        runs.insert(block, count);
    }
    runs
}

fn price(instruction: Instruction<'_>) -> f64 {
    match instruction.opcode() {
        Opcode::Phi
        | Opcode::GetElementPtr
        | Opcode::Trunc
        | Opcode::ZExt
        | Opcode::SExt
        | Opcode::ExtractValue => 0.0,
        Opcode::Br if instruction.condition().is_none() => 0.0,
        Opcode::Call | Opcode::Invoke if instruction.intrinsic().is_none() => CALL,
        _ => 1.0,
    }
}

/// Whether the plan takes from a simple loop all the exits but one, or a load that steers it.
fn frees_vectoriser(plan: &Plan<'_, '_, '_>, id: Loop) -> bool {
    let nest = plan.algebra.nest;
    let is_dropped = |block| plan.dropped.iter().any(|it| it.branch.block() == block);
    let exits =
        nest.blocks_of(id).filter(|&block| block.successors().any(|to| !nest.contains(id, to)));
    let steers = |access: Instruction<'_>| access.ty().is_pointer() || access.ty().is_integer();
    let is_call = |it: Instruction<'_>| price(it) == CALL;
    nest.is_innermost(id)
        && exits.filter(|&block| !is_dropped(block)).count() == 1
        && !nest.blocks_of(id).flat_map(Block::instructions).any(is_call)
        && (nest.blocks_of(id).any(is_dropped)
            || nest
                .accesses_of(id)
                .any(|it| plan.removes(it.instruction) && steers(it.instruction)))
}

fn guard_size(plan: &Plan<'_, '_, '_>) -> f64 {
    let polynomials = plan.demands.0.iter().flat_map(|demand| match demand {
        Demand::Holds(..) => Vec::new(),
        Demand::NotNegative(value) => vec![value],
        Demand::Apart(low, high) => vec![low, high],
    });
    let monomials = FxHashSet::from_iter(polynomials.flat_map(Polynomial::parts).map(|it| it.0));
    (4 * plan.demands.0.len() + 2 * monomials.len()) as f64
}
