//! Whether a load may run where the program would not have run it. LLVM forgets that objects are freed.

use rustc_hash::FxHashSet;

use super::Dominance;
use crate::llvm::{Host, Instruction, Opcode, Use, Value};

/// How many instructions are searched for one that frees an object. Past that, there is taken to be one.
const MAX_SEARCHED: usize = 2048;
/// A load with more operations behind it is taken to have been moved with them.
const MAX_MOVED: usize = 32;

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
    let is_alive = |instruction| Some(instruction) == origin || shows_life(instruction);
    meets_first(dominance, at, is_alive, |instruction| host.may_free(instruction))
}

/// Whether every way to `at` has accessed so many bytes through a pointer, and freed nothing since.
pub fn has_been_accessed<'ir>(
    host: Host<'ir>,
    dominance: &Dominance<'ir>,
    pointer: Value<'ir>,
    bytes: u32,
    at: Instruction<'ir>,
) -> bool {
    let is_access = |access: Instruction<'ir>| {
        access.address() == Some(pointer)
            && access.effects().plain_bytes >= bytes
            && !may_be_skipped(access)
    };
    let first = dominance.function().entry().instructions().next();
    let ends_search = |instruction: Instruction<'ir>| {
        instruction.value() == pointer || Some(instruction) == first || host.may_free(instruction)
    };
    !meets_first(dominance, at, is_access, ends_search)
}

/// Whether LLVM may have moved a load out of its branch. Its result then goes only into one side of
/// a `select` or of a logical operation, and the back end may move it back.
pub fn may_be_skipped(load: Instruction<'_>) -> bool {
    let is_one_side = |operand: &Use<'_>| match operand.user().opcode() {
        Opcode::Select => operand.index() > 0,
        Opcode::And | Opcode::Or => operand.user().ty().integer_width() == Some(1),
        _ => false,
    };
    let (mut found, mut next) = (vec![load], 0);
    while let Some(used) = found.get(next).filter(|_| found.len() <= MAX_MOVED) {
        next += 1;
        for user in used.uses().filter(|operand| !is_one_side(operand)).map(Use::user) {
            if !user.is_pure() && user.opcode() != Opcode::Freeze {
                return false;
            } else if !found.contains(&user) {
                found.push(user);
            }
        }
    }
    load.opcode() == Opcode::Load
}

/// Whether some way back from `at` meets a bad instruction before a good one.
fn meets_first<'ir>(
    dominance: &Dominance<'ir>,
    at: Instruction<'ir>,
    is_good: impl Fn(Instruction<'ir>) -> bool,
    is_bad: impl Fn(Instruction<'ir>) -> bool,
) -> bool {
    let (mut pending, mut seen, mut searched) = (vec![at], FxHashSet::default(), 0);
    'ways: while let Some(last) = pending.pop() {
        for instruction in last.and_those_before() {
            if is_good(instruction) {
                continue 'ways;
            }
            searched += 1;
            if searched > MAX_SEARCHED || is_bad(instruction) {
                return true;
            }
        }
        let sources = dominance.edges_into(last.block()).map(|edge| edge.from);
        pending.extend(sources.filter(|&from| seen.insert(from)).map(|from| from.terminator()));
    }
    false
}
