//! What may run where the program would not have run it, in the cases that LLVM gets wrong.

use std::iter::successors;

use rustc_hash::FxHashSet;

use super::Dominance;
use crate::llvm::{Host, Instruction, Opcode, Use, Value, semantics};

/// How many instructions are searched for one that frees an object. Past that, there is taken to be one.
const MAX_SEARCHED: usize = 2048;
/// How many branches above a call, and how many operations behind them, are searched for a test of
/// its argument. Past either, there is taken to be one.
const MAX_DOMINATORS: usize = 64;
const MAX_TERMS: usize = 256;

/// Whether so many bytes can be loaded through a pointer at some place, whatever has run.
pub fn is_safe_to_load<'ir>(
    host: Host<'ir>,
    dominance: &Dominance<'ir>,
    pointer: Value<'ir>,
    bytes: u32,
    at: Instruction<'ir>,
) -> bool {
    host.seems_dereferenceable(pointer, bytes, at) && !may_be_freed(host, dominance, pointer, at)
}

/// `dereferenceable` speaks of the moment at which a pointer is passed, returned or loaded. This
/// searches the ways from there to `at`.
fn may_be_freed<'ir>(
    host: Host<'ir>,
    dominance: &Dominance<'ir>,
    pointer: Value<'ir>,
    at: Instruction<'ir>,
) -> bool {
    let Some(object) = pointer.freeable_object() else { return false };
    // A phi or a select passes on pointers that are older than itself.
    let origin = object.as_instruction().filter(|source| {
        matches!(source.opcode(), Opcode::Call | Opcode::Invoke | Opcode::Load | Opcode::IntToPtr)
    });
    let (mut pending, mut seen, mut searched) = (vec![at], FxHashSet::default(), 0);
    'ways: while let Some(last) = pending.pop() {
        for instruction in last.and_those_before() {
            if Some(instruction) == origin {
                continue 'ways;
            }
            searched += 1;
            if searched > MAX_SEARCHED || host.may_free(instruction) {
                return true;
            }
        }
        let sources = dominance.edges_into(last.block()).map(|edge| edge.from);
        pending.extend(sources.filter(|&from| seen.insert(from)).map(|from| from.terminator()));
    }
    false
}

/// What keeps a call of the maths library from setting `errno`.
#[derive(Clone, Copy, PartialEq)]
pub enum MathsGuard {
    Branch,
    /// The call has been moved out of its branch already. The back end moves it back, but only if
    /// the select is still its one user, and it has not been vectorised.
    Select,
}

impl MathsGuard {
    /// Why a pass leaves the loop of such a call alone.
    pub const REASON: &str = "a maths call in it might run without its condition, and set errno";

    /// Where a test shows that `log` or `fmod` cannot fail, LLVM makes a pure operation of the call.
    /// Its passes then take that to be safe anywhere, but the back end still calls the library.
    pub fn of<'ir>(
        host: Host<'ir>,
        dominance: &Dominance<'ir>,
        call: Instruction<'ir>,
    ) -> Option<Self> {
        let is_logarithm =
            matches!(semantics::intrinsic_name(call), Some(b"log" | b"log2" | b"log10"));
        (is_logarithm || call.opcode() == Opcode::FRem).then_some(())?;
        // A vector library is used only under `-fno-math-errno`.
        (!host.has_vector_variant(call)).then_some(())?;
        let user = call.uses().next().filter(|_| call.has_use_count(1)).map(Use::user);
        if tests_float(Vec::from_iter(user.and_then(Instruction::condition))) {
            return Some(Self::Select);
        }
        let above = successors(Some(call.block()), |&block| dominance.immediate_dominator(block));
        let above = Vec::from_iter(above.skip(1).take(MAX_DOMINATORS + 1));
        let conditions = above.iter().filter_map(|block| block.terminator().condition());
        (above.len() > MAX_DOMINATORS || tests_float(conditions.collect())).then_some(Self::Branch)
    }
}

/// Whether one of some conditions is about a floating-point value, or about its bits.
fn tests_float(mut terms: Vec<Value<'_>>) -> bool {
    for _ in 0..MAX_TERMS {
        let Some(term) = terms.pop() else { return false };
        let Some(source) = term.as_instruction().filter(|source| source.is_pure()) else {
            continue;
        };
        if source.operands().any(|operand| operand.ty().is_float()) {
            return true;
        }
        terms.extend(source.operands().filter(|operand| {
            operand.ty().integer_width() == Some(1)
                || operand.as_instruction().is_some_and(|cast| cast.opcode() == Opcode::BitCast)
        }));
    }
    true
}
