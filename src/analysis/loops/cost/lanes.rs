//! Foresees what the vectoriser will do with a loop.

use std::iter::successors;

use rustc_hash::FxHashSet;

use crate::analysis::loops::memory::AddRec;
use crate::analysis::loops::nest::Nest;
use crate::analysis::loops::values::Algebra;
use crate::graph::Loop;
use crate::llvm::{Block, Instruction, Opcode, Phi, Value};

const REDUCING: [Opcode; 9] = {
    use Opcode::*;
    [Add, Sub, Mul, And, Or, Xor, ICmp, Select, Phi]
};

/// A variable that a loop hands from trip to trip: a phi of its header, or a location that will be one.
pub struct Recurrence<'ir> {
    /// What gives its old value.
    pub reads: Vec<Value<'ir>>,
    /// What takes its new one: the phi itself, or stores.
    pub writes: Vec<Instruction<'ir>>,
}

/// How many lanes it can give an innermost loop with countable exits and no dependence through memory.
/// A pass will have removed the instructions that are `gone`, and added some recurrences.
pub fn expected_lanes<'ir>(
    nest: &Nest<'_, 'ir>,
    id: Loop,
    is_gone: impl Fn(Instruction<'ir>) -> bool,
    added: Vec<Recurrence<'ir>>,
) -> u32 {
    let (function, latch) = (nest.dominance.function(), nest.latch(id));
    let (target, tag) = (nest.host.target(function), |name| latch.loop_tag(name));
    let is_forbidden = tag("llvm.loop.vectorize.enable") == Some(0)
        || tag("llvm.loop.vectorize.width") == Some(1)
        || tag("llvm.loop.isvectorized") == Some(1);
    let of_phi = |phi: Phi<'ir>| Recurrence { reads: vec![phi.value()], writes: vec![*phi] };
    let mut recurrences =
        nest.header(id).phis().filter(|phi| !is_gone(**phi)).map(of_phi).chain(added);
    if is_forbidden || !recurrences.all(|recurrence| recurrence.can_be_widened(nest, id, &is_gone))
    {
        return 1;
    }
    let mut widest = 0;
    for instruction in nest.blocks_of(id).flat_map(Block::instructions).filter(|&it| !is_gone(it)) {
        let (ty, effects) = (instruction.ty(), instruction.effects());
        let is_opaque = match instruction.opcode() {
            Opcode::Call => {
                !instruction.is_pure() && (!ty.is_void() || instruction.intrinsic().is_none())
            }
            opcode => opcode == Opcode::Invoke || instruction.synchronizes(),
        };
        let is_conditional = || !nest.dominance.block_dominates(instruction.block(), latch);
        let lacks_mask = effects.is_plain_load() && is_conditional() && !target.has_masked_load(ty);
        if ty.is_vector() || is_opaque || lacks_mask {
            return 1;
        }
        let is_sum = ty.is_float() && instruction.as_phi().is_some();
        widest = widest.max(if is_sum {
            function.allocation_bits(ty) as u32
        } else {
            8 * effects.plain_bytes
        });
    }
    target.vector_bits().checked_div(widest).unwrap_or(1).max(1)
}

/// Whether it stores to an address that takes no fixed step, other than a promoted one.
pub fn scatters<'ir>(
    algebra: &mut Algebra<'_, 'ir>,
    id: Loop,
    is_promoted: impl Fn(Instruction<'ir>) -> bool,
) -> bool {
    algebra.nest.accesses_of(id).any(|access| {
        access.effects.may_write
            && access.plain_address().is_some()
            && !is_promoted(access.instruction)
            && AddRec::of(algebra, access.instruction, id).is_none()
    })
}

/// Whether a store and another access start side by side and move at different speeds, as in
/// `a[i] = a[2 * i]`. LLVM finds no safe distance for those.
pub fn mixes_strides(algebra: &mut Algebra<'_, '_>, id: Loop) -> bool {
    let accesses = algebra.nest.accesses_of(id);
    let streams = accesses.filter_map(|access| AddRec::of(algebra, access.instruction, id));
    let moving = Vec::from_iter(streams.filter(|stream| !stream.is_fixed()));
    moving.iter().filter(|stream| stream.access.opcode() == Opcode::Store).any(|store| {
        let starts_beside = |other: &AddRec<'_>| other.start.excess_over(&store.start).is_some();
        moving.iter().any(|other| other.step != store.step && starts_beside(other))
    })
}

impl<'ir> Recurrence<'ir> {
    /// Whether it only delays another value, or is a counter, or a reduction that nothing else reads.
    fn can_be_widened(
        &self,
        nest: &Nest<'_, 'ir>,
        id: Loop,
        is_gone: impl Fn(Instruction<'ir>) -> bool,
    ) -> bool {
        let is_inside = |instruction: &Instruction<'ir>| nest.contains(id, instruction.block());
        let is_header_phi =
            |user: Instruction<'ir>| user.as_phi().is_some() && user.block() == nest.header(id);
        let (mut pending, mut readers, mut is_cycle) =
            (self.reads.clone(), FxHashSet::default(), false);
        while let Some(value) = pending.pop() {
            for user in value.users().filter_map(Value::as_instruction).filter(is_inside) {
                is_cycle |= self.writes.contains(&user);
                if !self.writes.contains(&user) && readers.insert(user) && !is_header_phi(user) {
                    pending.push(user.value());
                }
            }
        }
        let is_fixed = |operand: Value<'ir>| {
            operand.as_instruction().is_none_or(|source| !is_inside(&source) || is_gone(source))
        };
        // Whether it adds fixed values to the old one.
        let is_step = |step: Instruction<'ir>| {
            let earlier = |step: &Instruction<'ir>| {
                let is_sum =
                    matches!(step.opcode(), Opcode::Add | Opcode::Sub | Opcode::GetElementPtr);
                let moving = Vec::from_iter(
                    step.operands()
                        .filter(|&operand| self.reads.contains(&operand) || !is_fixed(operand)),
                );
                moving.first().filter(|_| is_sum && moving.len() == 1)?.as_instruction()
            };
            successors(Some(step), earlier).any(|value| self.reads.contains(&value.value()))
        };
        let written = self.writes.iter().flat_map(|write| {
            write.operands().take(if write.as_phi().is_some() { usize::MAX } else { 1 })
        });
        let mut written = written.filter_map(Value::as_instruction).filter(is_inside);
        let is_counter = written.all(|next| {
            is_step(next) && nest.dominance.block_dominates(next.block(), nest.latch(id))
        });
        let reduces = |reader: &Instruction<'ir>| match reader.opcode() {
            Opcode::FAdd | Opcode::FSub | Opcode::FMul => reader.allows_reassociation(),
            Opcode::Call => {
                reader.is_pure() && (!reader.ty().is_float() || reader.allows_reassociation())
            }
            // Only the last of the sums is stored.
            Opcode::Store => reader.address().is_some_and(is_fixed),
            Opcode::Br => reader.block().successors().all(|to| nest.contains(id, to)),
            opcode => REDUCING.contains(&opcode),
        };
        !is_cycle || is_counter || readers.iter().all(reduces)
    }
}
