//! Runs the first trips of a loop in a copy that still computes everything.
//!
//! ```text
//! warm-up:  trip;  count = is_clean ? count + 1 : 0;  if (count < trips) goto warm-up;
//! loop:     trip;  if (is_clean) goto loop;  else goto warm-up;
//! ```
//!
//! Nothing runs earlier or more often than it did, so this serves where a prologue would trap or
//! set `errno`. After a call that may have failed, the copy takes over until no phi holds its result.

use super::body::Body;
use crate::analysis::Edge;
use crate::analysis::maths::Errors;
use crate::llvm::{Binary, Block, Builder, FloatTest, Instruction, Phi, Value};
use crate::transform::region_copy::{self, BlockCopies};
use crate::transform::split_edge;

/// How much likelier a trip is to be clean than not.
const ODDS: u64 = 2000;

/// `is_clean` stands in the latch, if a trip can fail at all. Returns the blocks of the copy.
pub fn insert<'ir>(
    body: &Body<'_, 'ir>,
    preheader: Block<'ir>,
    trips: u32,
    is_clean: Option<Instruction<'ir>>,
) -> Vec<Block<'ir>> {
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
        let entry = warmed.create_forwarder(header, false);
        entry.value().name_after(header.value(), ".entry");
        for &(phi, twin) in &phis {
            phi.add_incoming(input(twin, warmed), entry);
        }

        let mut starts = vec![preheader];
        if let Some(is_clean) = is_clean {
            let latch = split_edge(Edge { from: body.latch, to: header }, true);
            body.latch.terminator().take_metadata("llvm.loop");
            let failed = latch.create_forwarder(copy, false);
            failed.value().name_after(header.value(), ".failed");
            latch.set_branch(is_clean.value(), header, failed);
            latch.set_branch_weights(ODDS, 1);
            phis.iter().for_each(|&(phi, twin)| twin.add_incoming(input(phi, latch), failed));
            starts.push(failed);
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
    body.nest.blocks.iter().map(|block| copies[block]).collect()
}

fn input<'ir>(phi: Phi<'ir>, from: Block<'ir>) -> Value<'ir> {
    phi.incoming_from(from).expect("the edge exists")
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
