//! Finds what LLVM's own passes would wrongly speculate, once a loop has been made simpler.

use std::iter::successors;

use rustc_hash::FxHashSet;

use super::info::LoopInfo;
use crate::analysis::Dominance;
use crate::analysis::lifetimes::{may_be_freed, may_be_skipped};
use crate::analysis::maths::Maths;
use crate::graph::Loop;
use crate::llvm::{Block, Host, Instruction, Opcode, Value, semantics};

/// How many branches above a call, and how many operations behind them, are searched for a test of
/// its argument. Past either, there is taken to be one.
const MAX_DOMINATORS: usize = 64;
const MAX_TERMS: usize = 256;

/// An instruction of a loop that is safe only under its condition, but that LLVM takes to be safe
/// anywhere. It is often just an overlap or a check that keeps LLVM from hoisting or vectorising it.
///
/// The later kinds are the harder to keep in place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hazard {
    /// Where a test shows that `log` or `fmod` cannot fail, LLVM makes a pure operation of the call.
    /// The back end still calls the library.
    MathsUnderBranch,
    /// The call has been moved out of its branch already. The back end moves it back, but only if
    /// the select is still its one user, and it has not been vectorised.
    MathsUnderSelect,
    /// A load from a `dereferenceable` object that may have been freed, under a branch or a select.
    FreedObject,
    /// A call under strict floating point that is said to touch no memory, and so can be hoisted
    /// over a change of the rounding mode. It counts for all loops of its function.
    RoundingMode,
}

impl Hazard {
    /// Why a pass leaves the loop alone.
    pub fn reason(self) -> &'static str {
        match self {
            Self::FreedObject => "it may read an object that has been freed",
            Self::RoundingMode => "a call in its function may depend on the rounding mode",
            _ => "a maths call in it might run without its condition, and set errno",
        }
    }

    /// The worst in a loop, without those inside it.
    pub fn of<'ir>(host: Host<'ir>, loops: &LoopInfo<'_, 'ir>, id: Loop) -> Option<Self> {
        if loops.depends_on_rounding_mode() {
            return Some(Self::RoundingMode);
        }
        let (dominance, latches) = (loops.dominance, Vec::from_iter(loops.latches(id)));
        let is_conditional = |instruction: Instruction<'ir>| {
            !latches.iter().all(|&latch| dominance.block_dominates(instruction.block(), latch))
        };
        let own = loops.blocks(id).take_while(|&block| loops.innermost(block) == Some(id));
        let instructions = || own.clone().flat_map(Block::instructions);

        let loads = instructions().filter(|load| load.opcode() == Opcode::Load);
        let guarded = loads.filter(|&load| is_conditional(load) || may_be_skipped(load));
        let mut seen = FxHashSet::default();
        let objects = guarded.filter_map(object_of).filter(|&object| seen.insert(object));
        let mut ends = objects.flat_map(|object| latches.iter().map(move |&latch| (object, latch)));
        if ends.any(|(object, latch)| may_dangle(host, dominance, object, latch.terminator())) {
            return Some(Self::FreedObject);
        }

        let outermost = loops.forest.outermost_within(None, id);
        let is_in_nest = |block: &Block<'ir>| loops.contains(outermost, *block);
        let of_call = |call: Instruction<'ir>| {
            if call.is_pure() && tests_argument(call, Vec::from_iter(select_over(call))) {
                return Some(Self::MathsUnderSelect);
            }
            let parent = |&block: &Block<'ir>| dominance.immediate_dominator(block);
            let above = successors(parent(&call.block()), parent).take_while(is_in_nest);
            let above = Vec::from_iter(above.take(MAX_DOMINATORS));
            let conditions = above.iter().filter_map(|block| block.terminator().condition());
            let is_guarded = is_conditional(call)
                || above.len() == MAX_DOMINATORS
                || tests_argument(call, conditions.collect());
            is_guarded.then_some(Self::MathsUnderBranch)
        };
        instructions().filter(|&call| may_hide_errno(host, call)).filter_map(of_call).max()
    }
}

/// The condition of a select, if one of its two choices is the only use of an instruction, or of
/// a cast of it.
fn select_over<'ir>(instruction: Instruction<'ir>) -> Option<Value<'ir>> {
    let only_use = |used: Instruction<'ir>| used.uses().next().filter(|_| used.has_use_count(1));
    let operand = only_use(instruction)?;
    let is_cast = operand.user().is_pure() && operand.user().operand_count() == 1;
    let operand = if is_cast { only_use(operand.user())? } else { operand };
    operand.user().condition().filter(|_| operand.index() > 0)
}

fn object_of(access: Instruction<'_>) -> Option<Value<'_>> {
    access.address()?.freeable_object()
}

/// Whether LLVM believes in an object that may be gone.
fn may_dangle<'ir>(
    host: Host<'ir>,
    dominance: &Dominance<'ir>,
    object: Value<'ir>,
    at: Instruction<'ir>,
) -> bool {
    let shows_life = |access| object_of(access) == Some(object) && !may_be_skipped(access);
    host.seems_dereferenceable(object, 1, at)
        && may_be_freed(host, dominance, object, at, shows_life)
}

fn may_hide_errno<'ir>(host: Host<'ir>, call: Instruction<'ir>) -> bool {
    let is_pure = call.opcode() == Opcode::FRem
        || matches!(semantics::intrinsic_name(call), Some(b"log" | b"log2" | b"log10"));
    // A call of the library becomes pure once the test and the call are seen to read one value.
    let may_become_pure = |maths: Maths| matches!(maths.name, "log" | "log2" | "log10" | "fmod");
    // A vector library is used only under `-fno-math-errno`.
    (is_pure || Maths::of(host, call).is_some_and(may_become_pure))
        && !host.has_vector_variant(call)
}

/// Whether one of some conditions may be about what a call's arguments are computed from.
fn tests_argument<'ir>(call: Instruction<'ir>, conditions: Vec<Value<'ir>>) -> bool {
    if conditions.is_empty() {
        return false;
    }
    let both = computed_from(conditions).zip(computed_from(call.operands().collect()));
    // A phi of conditions may carry a test from another trip.
    let is_carried =
        |term: &Value<'ir>| term.as_phi().is_some() && term.ty().integer_width() == Some(1);
    both.is_none_or(|(tested, used)| !tested.is_disjoint(&used) || tested.iter().any(is_carried))
}

/// Some values and all that goes into them by pure operations, but for constants.
fn computed_from(mut pending: Vec<Value<'_>>) -> Option<FxHashSet<Value<'_>>> {
    let mut terms = FxHashSet::default();
    while let Some(term) = pending.pop() {
        if term.is_local() && terms.insert(term) {
            let source = term.as_instruction();
            let source = source
                .filter(|operation| operation.is_pure() || operation.opcode() == Opcode::Freeze);
            pending.extend(source.into_iter().flat_map(Instruction::operands));
        }
        (terms.len() <= MAX_TERMS).then_some(())?;
    }
    Some(terms)
}
