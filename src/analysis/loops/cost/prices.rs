//! What an instruction costs, in size and in time.

use crate::analysis::loops::memory::AddRec;
use crate::analysis::maths::Maths;
use crate::llvm::{Host, Instruction, Opcode, semantics};

/// Times count in quarters of a simple operation.
pub const UNIT: u32 = 4;
/// A call of the maths library, or of a function that is not inlined. The target says 1 or 10.
const CALL_TIME: u32 = 40 * UNIT;
/// A division of integers by a variable, for which x86 says 1.
const DIVISION_TIME: u32 = 20 * UNIT;
/// The vectoriser does well on accesses that skip at most so many elements.
const MAX_INTERLEAVING: u128 = 4;
/// A call, with the moves and spills around it.
const CALL_SIZE: u32 = 12;

/// About how many machine instructions it becomes.
pub fn size(instruction: Instruction<'_>) -> u32 {
    use Opcode::*;
    match instruction.opcode() {
        Phi | GetElementPtr | Trunc | ZExt | SExt | ExtractValue => 0,
        Br if instruction.condition().is_none() => 0,
        Call if instruction.is_compiler_barrier() => 0,
        _ if calls_function(instruction) => CALL_SIZE,
        _ => 1,
    }
}

/// Its reciprocal throughput, by its kind alone, if it is widened to so many lanes.
pub fn time<'ir>(host: Host<'ir>, instruction: Instruction<'ir>, lanes: u32) -> u32 {
    let target = host.target(instruction.block().function());
    let time = UNIT * target.throughput_cost(instruction, lanes);
    match instruction.opcode() {
        Opcode::Phi | Opcode::GetElementPtr => 0,
        Opcode::Call if instruction.is_compiler_barrier() => 0,
        _ if becomes_call(instruction) && host.has_vector_variant(instruction) => CALL_TIME,
        _ if becomes_call(instruction) => CALL_TIME * lanes,
        _ if instruction.is_pure() && !instruction.is_speculatable() => {
            time.max(DIVISION_TIME * lanes)
        }
        _ => time,
    }
}

/// The time of a widened load or store. `address` is nothing if it has no fixed step.
pub fn access_time(address: Option<&AddRec<'_>>, lanes: u32) -> u32 {
    let stride = |address: &AddRec<'_>| {
        Some(address.step.as_constant()?.unsigned_abs() / u128::from(address.bytes))
    };
    match address.and_then(stride) {
        Some(0..=1) => UNIT,
        // The accesses of a group share their wide loads, and each takes some shuffles.
        Some(stride @ 2..=MAX_INTERLEAVING) => stride as u32 * UNIT,
        _ => 2 * lanes * UNIT,
    }
}

/// Whether it calls something other than an intrinsic.
fn calls_function(instruction: Instruction<'_>) -> bool {
    matches!(instruction.opcode(), Opcode::Call | Opcode::Invoke)
        && instruction.intrinsic().is_none()
}

/// Whether the machine code has a call for it, as it has for `llvm.sin`.
pub fn becomes_call(instruction: Instruction<'_>) -> bool {
    match semantics::intrinsic_name(instruction) {
        Some(name) => name != b"sqrt" && Maths::named(name).is_some(),
        None => instruction.opcode() == Opcode::Call,
    }
}
