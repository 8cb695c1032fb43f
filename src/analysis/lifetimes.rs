//! Whether a load may run where the program would not have run it. LLVM forgets that objects are freed.

use rustc_hash::FxHashSet;

use super::Dominance;
use crate::llvm::{Host, Instruction, Opcode, Value};

/// How many instructions are searched for one that frees an object. Past that, there is taken to be one.
const MAX_SEARCHED: usize = 2048;

/// Whether so many bytes can be loaded through a pointer at some place, whatever has run.
pub fn is_safe_to_load<'ir>(
    host: Host<'ir>,
    dominance: &Dominance<'ir>,
    pointer: Value<'ir>,
    bytes: u32,
    at: Instruction<'ir>,
) -> bool {
    let is_freed = |object| may_be_freed(host, dominance, object, at, |_| false);
    host.seems_dereferenceable(pointer, bytes, at)
        && !pointer.freeable_object().is_some_and(is_freed)
}

/// `dereferenceable` speaks of the moment at which a pointer is passed, returned or loaded. This
/// searches the ways to `at` from there, or from an instruction that shows the object to be alive.
pub fn may_be_freed<'ir>(
    host: Host<'ir>,
    dominance: &Dominance<'ir>,
    object: Value<'ir>,
    at: Instruction<'ir>,
    shows_life: impl Fn(Instruction<'ir>) -> bool,
) -> bool {
    // A phi or a select passes on pointers that are older than itself.
    let origin = object.as_instruction().filter(|source| {
        matches!(source.opcode(), Opcode::Call | Opcode::Invoke | Opcode::Load | Opcode::IntToPtr)
    });
    let (mut pending, mut seen, mut searched) = (vec![at], FxHashSet::default(), 0);
    'ways: while let Some(last) = pending.pop() {
        for instruction in last.and_those_before() {
            if Some(instruction) == origin || shows_life(instruction) {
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
