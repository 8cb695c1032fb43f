//! Runs the first trips of a loop in a copy that still computes everything.
//!
//! ```text
//! warm-up:  trip;  count = is_clean ? count + 1 : 0;  if (count < trips) goto warm-up;
//! loop:     trip;  if (is_clean) goto loop;  else goto warm-up;
//! ```
//!
//! Nothing runs earlier or more often than it did, so this serves where a prologue would trap or
//! set `errno`. After a call that may have failed, the copy takes over until no phi holds its result.
//! Work under a condition may be rare, so the copy also runs until that work is done, and after a
//! pause in it.

use rustc_hash::FxHashSet;

use super::body::Body;
use crate::analysis::Edge;
use crate::analysis::maths::Errors;
use crate::llvm::{Binary, Block, Builder, FloatTest, Instruction, Phi, Use, Value};
use crate::transform::region_copy::{self, BlockCopies};
use crate::transform::split_edge;

/// How much likelier a trip is to be clean than not.
const ODDS: u64 = 2000;

/// The block under a condition that has most of the repeated work.
#[derive(Clone, Copy)]
pub struct Gate<'ir> {
    pub block: Block<'ir>,
    /// Where `is_clean` reads whether the trip has passed through it.
    pub has_passed: Use<'ir>,
    /// After so many trips in a row that skip it, the copy takes over.
    pub patience: u32,
}

/// `is_clean` stands in the latch, if a trip can fail at all. Returns the blocks of the copy.
pub fn insert<'ir>(
    body: &Body<'_, 'ir>,
    preheader: Block<'ir>,
    trips: u32,
    is_clean: Option<Instruction<'ir>>,
    gate: Option<Gate<'ir>>,
) -> Vec<Block<'ir>> {
    let (sides, mut new_latch) = (gate.map(|gate| around(body, gate.block)), None);
    let connect = |copies: &BlockCopies<'ir>| {
        let mut twins = body.latch.instructions().zip(copies[&body.latch].instructions());
        let is_copy_clean = twins
            .find(|&(instruction, _)| Some(instruction) == is_clean)
            .map(|(_, instruction)| instruction.value());
        let (header, copy) = (body.entry.to, copies[&body.entry.to]);
        let phis = Vec::from_iter(header.phis().zip(copy.phis()));

        preheader.set_jump(copy);
        let warmed = split_edge(Edge { from: copies[&body.latch], to: copy }, true);
        copies[&body.latch].terminator().take_metadata("llvm.loop");
        warmed.value().name_after(header.value(), ".warmed");
        new_latch = Some(warmed);
        let entry = warmed.create_forwarder(header, false);
        entry.value().name_after(header.value(), ".entry");
        for &(phi, twin) in &phis {
            phi.add_incoming(twin.input(warmed), entry);
        }

        let mut starts = vec![preheader];
        if let Some(is_clean) = is_clean {
            let latch = split_edge(Edge { from: body.latch, to: header }, true);
            body.latch.terminator().take_metadata("llvm.loop");
            let failed = latch.create_forwarder(copy, false);
            failed.value().name_after(header.value(), ".failed");
            latch.set_branch(is_clean.value(), header, failed);
            latch.set_branch_weights(ODDS, 1);
            phis.iter().for_each(|&(phi, twin)| twin.add_incoming(phi.input(latch), failed));
            starts.push(failed);
            gate.inspect(|&gate| allow_pauses(gate, header, [entry, latch]));
        }
        let is_warm = match trips {
            1 => is_copy_clean,
            _ => Some(count_clean_trips(warmed, &starts, is_copy_clean, trips)),
        };
        match is_warm {
            Some(is_warm) => {
                warmed.set_branch(is_warm, entry, copy);
                warmed.add_loop_tag("llvm.loop.unroll.disable");
            }
            None => {
                warmed.set_jump(entry);
                warmed.terminator().take_metadata("llvm.loop");
            }
        }
    };
    let (copies, _) = region_copy::copy(std::slice::from_ref(&body.nest.blocks), connect);
    let in_copy = |blocks: &[Block<'ir>]| Vec::from_iter(blocks.iter().map(|block| copies[block]));
    let tail = sides.map(|[behind, tail]| {
        duplicate_tail(&in_copy(&behind), in_copy(&tail).into_iter().chain(new_latch).collect())
    });
    in_copy(&body.nest.blocks).into_iter().chain(tail.into_iter().flatten()).collect()
}

fn allow_pauses<'ir>(gate: Gate<'ir>, header: Block<'ir>, [entry, latch]: [Block<'ir>; 2]) {
    let (builder, has_passed) = (Builder { before: gate.has_passed.user() }, gate.has_passed);
    let [zero, one, most] =
        [0, 1, gate.patience].map(|number| builder.integer_type(32).integer(number));
    let left = Phi::prepend(header, most.ty(), 2);
    left.set_name(b"patience");
    let next = builder.plain_select(
        has_passed.value(),
        most,
        builder.plain(Binary::Subtract, left.value(), one),
    );
    left.add_incoming(most, entry);
    left.add_incoming(next, latch);
    has_passed.set(builder.plain(Binary::NotEqual, next, zero));
}

/// The blocks that a trip reaches only through `gate`, and those that it reaches either way.
fn around<'ir>(body: &Body<'_, 'ir>, gate: Block<'ir>) -> [Vec<Block<'ir>>; 2] {
    let mut reached = FxHashSet::from_iter([gate]);
    let mut sides = [Vec::new(), Vec::new()];
    for &block in &body.nest.blocks {
        if reached.contains(&block) {
            reached.extend(block.successors());
            sides[usize::from(!body.nest.dominance.block_dominates(gate, block))].push(block);
        }
    }
    sides
}

/// Gives some blocks their own copy of the rest of the trip. What only they set is then constant in
/// the original, so that a trip which skips them pays nothing for the hand-over.
fn duplicate_tail<'ir>(blocks: &[Block<'ir>], tail: Vec<Block<'ir>>) -> Vec<Block<'ir>> {
    let connect = |copies: &BlockCopies<'ir>| {
        for block in blocks {
            for (index, to) in Vec::from_iter(block.successors().enumerate()) {
                block.set_successor(index, copies.get(&to).copied().unwrap_or(to));
            }
        }
    };
    let (copies, _) = region_copy::copy(std::slice::from_ref(&tail), connect);
    tail.iter().map(|block| copies[block]).collect()
}

/// Whether so many trips in a row have been clean, at the end of the copy's latch.
fn count_clean_trips<'ir>(
    latch: Block<'ir>,
    starts: &[Block<'ir>],
    is_clean: Option<Value<'ir>>,
    trips: u32,
) -> Value<'ir> {
    let builder = Builder { before: latch.terminator() };
    let [zero, one, enough] = [0, 1, trips].map(|number| builder.integer_type(32).integer(number));
    let count = Phi::prepend(latch.successors().next().expect("it jumps"), zero.ty(), 3);
    count.set_name(b"warm");
    starts.iter().for_each(|&start| count.add_incoming(zero, start));
    let next = builder.plain(Binary::Add, count.value(), one);
    let next = is_clean.map_or(next, |is_clean| builder.plain_select(is_clean, next, zero));
    count.add_incoming(next, latch);
    builder.plain(Binary::Equal, next, enough)
}

/// Adds the test that a call cannot have set `errno`.
pub fn test_for_success<'ir>(
    errors: Errors,
    call: Instruction<'ir>,
    builder: Builder<'ir>,
) -> Value<'ir> {
    // With `nnan` or `ninf` an error would give poison.
    call.drop_poison_annotations();
    let result = builder.freeze(call.value());
    let is = |test, value| builder.test_float(test, value);
    match errors {
        Errors::Domain => is(FloatTest::Number, result),
        Errors::Overflow => is(FloatTest::BelowLargest, builder.magnitude(result)),
        Errors::Underflow => is(FloatTest::Ordinary, result),
        // With the `or` outermost, the code generator tests for zeros off the hot path.
        Errors::UnderflowOffZero => {
            let is_ordinary = is(FloatTest::Ordinary, builder.magnitude(result));
            let [a, b] =
                [builder.freeze(call.operand(0)), result].map(|value| is(FloatTest::Zero, value));
            builder.plain(Binary::Or, is_ordinary, builder.plain(Binary::And, a, b))
        }
    }
}
