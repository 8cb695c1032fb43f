//! Guesses which branches of a loop lead to a slow path: one that few trips take.
//!
//! A wrong guess makes a run that is never started. The plan tests each of them.

use rustc_hash::FxHashSet;

use super::motion::{Motion, motion};
use super::remarks;
use crate::analysis::loops::{Access, Nest};
use crate::analysis::symbolic::Instructions;
use crate::analysis::{Check, Condition, Edge, two_ways};
use crate::llvm::{Block, Instruction, Opcode, Relation, Sign, Value};

/// A counter that is compared with at most this is near the start of its range when it is below.
const MAX_BORDER: i128 = 16;

/// A branch that seemed to lead to a slow path, and why no run can be kept from that.
pub type Refused<'ir> = (Check<'ir>, &'static str);

/// How sure one way of a branch is to make a call.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Calls {
    Never,
    Maybe,
    Always,
}

/// The outermost such branches, but for the `refused`. Nothing if the other trips would still make
/// a call, or enter a loop.
pub fn guess<'ir>(nest: &Nest<'_, 'ir>, refused: &[Instruction<'ir>]) -> Option<Vec<Check<'ir>>> {
    let sides = Sides::new(nest);
    let (mut usual, mut found) = (FxHashSet::from_iter([nest.blocks[0]]), Vec::new());
    (!sides.always_calling.contains(&nest.blocks[0])).then_some(())?;
    for &block in &nest.blocks {
        if !usual.contains(&block) {
            continue;
        }
        (nest.loop_of(block) == nest.root).then_some(())?;
        let branch = block.terminator();
        match sides.usual_outcome(block).filter(|_| !refused.contains(&branch)) {
            Some(passes_if) => {
                let check = Check { branch, passes_if };
                found.push(check);
                usual.insert(check.usual_way());
            }
            None => usual.extend(block.successors()),
        }
    }
    Some(found)
}

/// The call on the other way of a branch.
pub fn call_behind<'ir>(nest: &Nest<'_, 'ir>, check: Check<'ir>) -> Option<Instruction<'ir>> {
    let (from, to) = (check.branch.block(), check.other_way());
    let mut calls =
        nest.accesses.iter().filter(|access| is_slow_call(access)).map(|call| call.instruction);
    calls.find(|call| {
        call.block() == to || nest.dominance.edge_dominates(Edge { from, to }, call.block())
    })
}

/// Says why a run cannot be kept from a call, for the first that some trips skip.
pub fn remark<'ir>(nest: &Nest<'_, 'ir>, refused: &[Refused<'ir>]) {
    let sides = Sides::new(nest);
    let by_data = |&block: &Block<'ir>| {
        let (condition, _) = two_ways(block).filter(|_| nest.loop_of(block) == nest.root)?;
        let checks = [true, false].map(|passes_if| Check { branch: block.terminator(), passes_if });
        let check = checks.into_iter().find(|&check| call_behind(nest, check).is_some())?;
        (sides.motion(condition) == Motion::FollowsData)
            .then_some((check, "the data decide when it is made"))
    };
    let mut all = refused.iter().rev().copied().chain(nest.blocks.iter().filter_map(by_data));
    let first = all.find(|&(check, _)| call_behind(nest, check).is_some());
    if let Some((check, why)) = first.filter(|_| !sides.always_calling.contains(&nest.blocks[0])) {
        remarks::on_slow_path(nest, check, why);
    }
}

/// Whether it calls a function that may write, such as one that grows or flushes a buffer.
pub fn is_slow_call(access: &Access<'_>) -> bool {
    let instruction = access.instruction;
    access.effects.may_write
        && matches!(instruction.opcode(), Opcode::Call | Opcode::Invoke)
        && instruction.intrinsic().is_none()
        && !instruction.is_compiler_barrier()
}

/// What lies on either side of the branches of a loop.
struct Sides<'n, 'a, 'ir> {
    nest: &'n Nest<'a, 'ir>,
    calling: Vec<Block<'ir>>,
    /// Those from which no trip gets to its end without a call.
    always_calling: FxHashSet<Block<'ir>>,
}

impl<'n, 'a, 'ir> Sides<'n, 'a, 'ir> {
    fn new(nest: &'n Nest<'a, 'ir>) -> Self {
        let calls = nest.accesses.iter().filter(|access| is_slow_call(access));
        let calling = Vec::from_iter(calls.map(|call| call.instruction.block()));
        let (latch, mut always_calling) = (nest.latch(nest.root), FxHashSet::default());
        for &block in nest.blocks.iter().rev().filter(|_| !calling.is_empty()) {
            let is_ahead = |&to: &Block<'ir>| {
                nest.contains(nest.root, to) && !nest.dominance.block_dominates(to, block)
            };
            let mut ahead = block.successors().filter(is_ahead);
            if calling.contains(&block)
                || block != latch && ahead.all(|to| always_calling.contains(&to))
            {
                always_calling.insert(block);
            }
        }
        Self { nest, calling, always_calling }
    }

    /// The value that a block's condition has on most trips, if a count of the trips may show that.
    fn usual_outcome(&self, from: Block<'ir>) -> Option<bool> {
        let (nest, (condition, targets)) = (self.nest, two_ways(from)?);
        targets.iter().all(|&to| nest.contains(nest.root, to)).then_some(())?;
        let motion =
            Some(self.motion(condition)).filter(|&motion| motion != Motion::FollowsData)?;
        let edges = targets.map(|to| Edge { from, to });
        let [then, otherwise] = edges.map(|edge| self.calls(edge));
        let [loads_if_true, loads_if_false] = edges.map(|edge| {
            let mut loads = nest.accesses.iter().filter(|access| access.effects.is_plain_load());
            loads.any(|load| nest.dominance.edge_dominates(edge, load.instruction.block()))
        });
        let by_loads = (loads_if_true != loads_if_false).then_some(loads_if_true);
        if motion == Motion::Fixed {
            return self.within_rows(condition, by_loads);
        }
        if then != otherwise {
            return Some(then < otherwise);
        }
        let has_parts = |&is_true: &bool| {
            Condition { value: condition, is_true }.conjuncts(&mut Instructions).len() > 1
        };
        let Some((a, relation, b)) =
            Condition { value: condition, is_true: true }.as_compare(&mut Instructions)
        else {
            return [true, false].into_iter().find(has_parts);
        };
        match relation.as_order(a, b) {
            None => Some(relation == Relation::NotEqual),
            Some((lower, upper, ..)) => by_loads.or_else(|| {
                let is_lower = self.motion(lower) == Motion::Counts;
                let limit = if is_lower { upper } else { lower };
                let number =
                    limit.as_integer().zip(limit.ty().integer_width().filter(|&bits| bits <= 64));
                let is_start = number
                    .is_some_and(|(number, bits)| Sign::Signed.read(number, bits) <= MAX_BORDER);
                Some(is_lower != is_start)
            }),
        }
    }

    fn calls(&self, edge: Edge<'ir>) -> Calls {
        let is_behind = |&block: &Block<'ir>| self.nest.dominance.edge_dominates(edge, block);
        if self.always_calling.contains(&edge.to) {
            Calls::Always
        } else if self.calling.iter().any(is_behind) {
            Calls::Maybe
        } else {
            Calls::Never
        }
    }

    /// The usual value of a condition that asks, as at the top and the bottom of an image, whether
    /// the row of an outer loop is within its bounds.
    fn within_rows(&self, condition: Value<'ir>, by_loads: Option<bool>) -> Option<bool> {
        let (nest, parent) = (self.nest, self.nest.forest.parent(self.nest.root)?);
        let source =
            condition.as_instruction().filter(|source| nest.contains(parent, source.block()))?;
        match source.relation() {
            Some(relation @ (Relation::Equal | Relation::NotEqual)) => {
                let counter =
                    source.operand(0).as_phi().filter(|phi| phi.block() == nest.header(parent));
                counter.map(|_| relation == Relation::NotEqual)
            }
            _ => by_loads,
        }
    }

    /// What the slow paths compute, such as a new capacity, is taken to be fixed.
    fn motion(&self, value: Value<'ir>) -> Motion {
        motion(self.nest, value, |block| self.always_calling.contains(&block))
    }
}
