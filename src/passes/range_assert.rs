//! `ssa-range-assert`: adds a trap wherever an integer leaves its computed range.
//!
//! ```text
//! %low = and i32 %x, 7    =>    %low = and i32 %x, 7
//!                               %frozen = freeze i32 %low
//!                               %inside = icmp uge i32 7, %frozen
//!                               br i1 %inside, label %checked, label %trap
//! ```
//!
//! The machine does not know poison, so a broken `nsw`, `nuw` or declared range may trap too.

use super::Outcome;
use crate::analysis::Edge;
use crate::analysis::ranges::{Range, Ranges};
use crate::llvm::{
    Binary, Block, Builder, Changed, Function, Instruction, Intrinsic, Opcode, Value,
};

pub fn run(ranges: &Ranges<'_>, tighten: bool) -> Outcome {
    let mut checks = Vec::new();
    for &function in ranges.functions().iter().filter(|it| !it.has_optnone() && !it.is_naked()) {
        for (value, before) in places(function) {
            let range = ranges.of(value).filter(|&it| it != Range::full(it.width()));
            checks.extend(range.map(|range| (value, range, before)));
        }
    }
    // Splitting a block moves what comes after the split, so the last goes first.
    for &(value, range, before) in checks.iter().rev() {
        let builder = Builder { before };
        builder.trap_unless(is_inside(builder, value, range, tighten));
    }
    Ok(if checks.is_empty() { Changed::Nothing } else { Changed::ControlFlow })
}

/// Each value that can be checked, with the first place after it where its block may be split.
fn places(function: Function<'_>) -> Vec<(Value<'_>, Instruction<'_>)> {
    let mut places = Vec::new();
    let mut waiting: Vec<_> = function.arguments().collect();
    for block in function.blocks() {
        let (first_free, mut is_free) = (first_free_place(block), false);
        for instruction in block.instructions() {
            is_free |= Some(instruction) == first_free;
            if is_free {
                places.extend(waiting.drain(..).map(|value| (value, instruction)));
            }
            if instruction.is_must_tail_call() {
                break;
            }
            waiting.push(instruction.value());
        }
        waiting.clear();
        if let Some(Edge { to, .. }) = Edge::of_result(block.terminator())
            && to.value().has_use_count(1)
        {
            places.extend(first_free_place(to).map(|it| (block.terminator().value(), it)));
        }
    }
    places
}

/// Phis and pads open their block, and static allocas and a few intrinsics have to stay in it.
fn first_free_place(block: Block<'_>) -> Option<Instruction<'_>> {
    let is_entry = block == block.function().entry();
    let stays = |it: &Instruction<'_>| {
        is_entry && it.opcode() == Opcode::Alloca || it.intrinsic() == Some(Intrinsic::BoundToBlock)
    };
    let last_fixed = block.instructions().filter(stays).last();
    last_fixed.map_or(block.first_insertion_point(), Instruction::next)
}

fn is_inside<'ir>(
    builder: Builder<'ir>,
    value: Value<'ir>,
    range: Range,
    tighten: bool,
) -> Value<'ir> {
    let (frozen, ty) = (builder.freeze(value), value.ty());
    let in_span = |(first, last): (u128, u128)| {
        let steps = (last - first).saturating_sub(tighten.into());
        let offset = builder.binary(Binary::Subtract, frozen, ty.integer(first));
        builder.binary(Binary::AtLeast, ty.integer(steps), offset)
    };
    let never = builder.integer_type(1).integer(false);
    range.spans().map(in_span).fold(never, |a, b| builder.binary(Binary::Or, a, b))
}
