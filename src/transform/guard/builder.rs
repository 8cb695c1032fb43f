//! Builds the test before a loop that picks its fast copy or its original form.
//!
//! Its arithmetic is on [`Number`]s, which know what they lie within. Where a result might not fit
//! in 64 bits, the guard first requires the operands to be small, so that no wrap goes unnoticed.

use std::ops::{Add, Mul, RangeInclusive};

use rustc_hash::FxHashMap;

use crate::analysis::symbolic::Interval;
use crate::llvm::{Binary, Block, Builder, Sign, Value};
use crate::transform::region_copy::{self, BlockCopies};

/// The tag of both copies of a loop. `ssa-guard` copies neither again.
pub const COPIED: &str = "ssa.guard.done";
/// The tag of the copy that runs if a test fails. No pass copies that again.
pub const SLOW: &str = "ssa.guard.slow";
/// How much likelier the fast copy is said to be. More would leave the other with the worse registers
/// and no alignment, although short runs take it.
const ODDS: u64 = 2;
/// How much likelier an inner loop is said to be short. The long way then gets the spills, which it can afford.
const SHORT_ODDS: u64 = 32;
/// Operands are confined so that a result has at most so many bits, and can be added to freely.
const ROOMY_BITS: u32 = 58;

/// A signed 64-bit value. It is exact and within its interval unless the guard fails.
#[derive(Clone, Copy)]
pub struct Number<'ir> {
    pub value: Value<'ir>,
    interval: Interval,
}

/// A chain of blocks, each of which runs only if the tests of those before it have passed.
pub struct Guard<'ir> {
    /// Each block with what it requires. Until the loop is copied, each only jumps on.
    stages: Vec<(Block<'ir>, Value<'ir>)>,
    confined: FxHashMap<Value<'ir>, Interval>,
    /// The stage that turns away short runs.
    gate: Option<Block<'ir>>,
    /// Whether that stage, or one of an earlier guard, has been passed.
    pub is_gated: bool,
    /// The stage that asks whether the loop is long, inner or not.
    pub asks_for_trips: Option<Block<'ir>>,
}

/// The two ways out of a guard.
pub struct Versions<'ir> {
    /// The blocks through which the given loops are entered, and their copy.
    pub fast: Block<'ir>,
    pub slow: Block<'ir>,
    pub copies: BlockCopies<'ir>,
}

impl<'ir> Guard<'ir> {
    /// Starts at the end of a loop's preheader.
    pub fn new(preheader: Block<'ir>) -> Self {
        let always = preheader.function().integer_type(1).integer(1u8);
        Self {
            stages: vec![(preheader, always)],
            confined: FxHashMap::default(),
            gate: None,
            is_gated: false,
            asks_for_trips: None,
        }
    }

    pub fn builder(&self) -> Builder<'ir> {
        Builder { before: self.stages[self.stages.len() - 1].0.terminator() }
    }

    /// The condition must not be poison.
    pub fn require(&mut self, condition: Value<'ir>) {
        let (builder, last) = (self.builder(), self.stages.len() - 1);
        self.stages[last].1 = builder.binary(Binary::And, self.stages[last].1, condition);
    }

    /// Whether all holds that this stage has required.
    pub fn has_passed(&self) -> Value<'ir> {
        self.stages[self.stages.len() - 1].1
    }

    /// What is built from now on runs only if all that was required so far holds.
    pub fn next_stage(&mut self) {
        let (block, test) = self.stages[self.stages.len() - 1];
        if test.as_integer() != Some(1) {
            let next = region_copy::enter_through_new_block(
                block,
                block.successors().next().expect("it jumps"),
            );
            next.value().name_after(block.value(), ".guard");
            block.set_jump(next);
            self.stages.push((next, test.ty().integer(1u8)));
        }
    }

    /// Ends the stage that asks whether an inner loop is long. Short runs pay for no later stage, since
    /// those compute on [opaque copies](Builder::opaque_copy), where the target has them.
    pub fn end_gate(&mut self) {
        (self.gate, self.is_gated) = (Some(self.builder().before.block()), true);
        self.next_stage();
    }

    /// Copies the loops, whose header comes first, for the case that a test fails.
    pub fn version(&self, blocks: &[Block<'ir>], latches: &[Block<'ir>]) -> Versions<'ir> {
        let untagged = latches.iter().filter(|latch| latch.loop_tag(COPIED).is_none());
        untagged.for_each(|latch| latch.add_loop_tag(COPIED));
        let last = self.builder().before.block();
        let mut entries = [last; 2];
        let copies = region_copy::version(&[last], &[blocks.to_vec()], |_, fast, slow| {
            let followers = self.stages[1..].iter().map(|stage| stage.0).chain([fast]);
            for (&(block, test), next) in self.stages.iter().zip(followers) {
                block.set_branch(test, next, slow);
                block.set_branch_weights(ODDS * self.stages.len() as u64, 1);
            }
            self.gate.inspect(|gate| gate.set_branch_weights(1, SHORT_ODDS));
            entries = [fast, slow];
        });
        latches.iter().for_each(|latch| copies[latch].add_loop_tag(SLOW));
        Versions { fast: entries[0], slow: entries[1], copies }
    }

    /// Reads an integer or an address, which may be poison. An unsigned one of 64 bits has to be
    /// below 2^63.
    pub fn read(&mut self, value: Value<'ir>, sign: Sign, interval: Interval) -> Number<'ir> {
        let builder = self.builder();
        let value = if value.is_well_defined() { value } else { builder.freeze(value) };
        let value = builder.convert(value, builder.integer_type(64), sign);
        let value = if self.is_gated { builder.opaque_copy(value) } else { value };
        if interval.high > i64::MAX.into() {
            self.require(builder.with_number(Binary::AtLeastSigned, value, 0));
        }
        Number {
            value,
            interval: Interval { high: interval.high.min(i64::MAX.into()), ..interval },
        }
    }

    /// One that does not fit makes the guard fail.
    pub fn constant(&mut self, number: i128) -> Number<'ir> {
        let number = i64::try_from(number).unwrap_or_else(|_| {
            self.require(self.builder().integer_type(1).integer(0u8));
            0
        });
        let value = self.builder().integer_type(64).integer(number as u64);
        Number { value, interval: Interval::point(number.into()) }
    }

    pub fn add(&mut self, a: Number<'ir>, b: Number<'ir>) -> Number<'ir> {
        self.compute(Binary::Add, [a, b], [ROOMY_BITS; 2], Add::add)
    }

    pub fn subtract(&mut self, a: Number<'ir>, b: Number<'ir>) -> Number<'ir> {
        self.compute(Binary::Subtract, [a, b], [ROOMY_BITS; 2], |a, b| a + b * Interval::point(-1))
    }

    pub fn multiply(&mut self, a: Number<'ir>, b: Number<'ir>) -> Number<'ir> {
        let [left, right] = [a, b].map(|number| self.interval(number).bits());
        let share = |own: u32, other: u32| {
            if own > other {
                ROOMY_BITS - other.min(ROOMY_BITS / 2)
            } else {
                own.min(ROOMY_BITS / 2)
            }
        };
        let first = share(left, right);
        self.compute(Binary::Multiply, [a, b], [first, ROOMY_BITS - first], Mul::mul)
    }

    /// The greater of a number and a constant.
    pub fn at_least(&mut self, number: Number<'ir>, floor: u32) -> Number<'ir> {
        let (builder, Interval { low, high }) = (self.builder(), self.interval(number));
        let is_above = builder.with_number(Binary::AtLeastSigned, number.value, floor.into());
        let value = builder.select(is_above, number.value, number.value.ty().integer(floor));
        Number {
            value,
            interval: Interval { low: low.max(floor.into()), high: high.max(floor.into()) },
        }
    }

    /// Takes a negative dividend for zero, and a divisor below one for one.
    pub fn divide(&mut self, dividend: Number<'ir>, divisor: Number<'ir>) -> Number<'ir> {
        let (dividend, divisor) = (self.at_least(dividend, 0), self.at_least(divisor, 1));
        let value = self.builder().binary(Binary::Divide, dividend.value, divisor.value);
        Number {
            value,
            interval: Interval { low: 0, high: dividend.interval.high / divisor.interval.low },
        }
    }

    /// What that division leaves.
    pub fn remainder(&mut self, dividend: Number<'ir>, divisor: Number<'ir>) -> Number<'ir> {
        let (dividend, divisor) = (self.at_least(dividend, 0), self.at_least(divisor, 1));
        let value = self.builder().binary(Binary::Remainder, dividend.value, divisor.value);
        Number { value, interval: Interval { low: 0, high: divisor.interval.high - 1 } }
    }

    /// Some bits of a 64-bit value. Takes a negative mask for zero.
    pub fn mask(&mut self, value: Value<'ir>, mask: Number<'ir>) -> Number<'ir> {
        let mask = self.at_least(mask, 0);
        let value = self.builder().binary(Binary::And, value, mask.value);
        Number { value, interval: Interval { low: 0, ..mask.interval } }
    }

    /// At most how often a step fits between two ends and `extra` more, as an unsigned value. Takes a
    /// step below one for one.
    pub fn times_in(
        &mut self,
        step: Number<'ir>,
        [from, to]: [Number<'ir>; 2],
        extra: i64,
    ) -> Value<'ir> {
        let (builder, step) = (self.builder(), self.at_least(step, 1));
        self.require_at_least(to, from);
        let distance = builder.binary(Binary::Subtract, to.value, from.value);
        self.require(builder.with_number(Binary::AtLeast, distance, extra.min(0).unsigned_abs()));
        // Should this wrap, it only gets less.
        let distance = builder.with_number(Binary::Add, distance, extra as u64);
        builder.binary(Binary::Divide, distance, step.value)
    }

    /// The least of some unsigned values and the end of a range. Leaves if that is below its start.
    pub fn least_of(&mut self, values: &[Value<'ir>], range: RangeInclusive<u32>) -> Number<'ir> {
        let (builder, (low, high)) = (self.builder(), range.into_inner());
        let lesser = |a, b| builder.select(builder.binary(Binary::Above, a, b), b, a);
        let value = values.iter().copied().fold(builder.integer_type(64).integer(high), lesser);
        self.require(builder.with_number(Binary::AtLeast, value, low.into()));
        self.next_stage();
        Number { value, interval: Interval { low: low.into(), high: high.into() } }
    }

    pub fn require_at_least(&mut self, a: Number<'ir>, b: Number<'ir>) {
        self.require(self.builder().binary(Binary::AtLeastSigned, a.value, b.value));
    }

    /// Requires that none of `first` and the `more` numbers after it is zero, round its type. With
    /// the distances between the bytes of two accesses, that says that they are apart.
    pub fn require_none_zero(&mut self, first: Value<'ir>, more: Number<'ir>) {
        let builder = self.builder();
        let room = builder.binary(Binary::Subtract, first.ty().integer(0u8), first);
        self.require(builder.binary(
            Binary::Above,
            builder.resize(room, more.value.ty()),
            more.value,
        ));
    }

    fn interval(&self, number: Number<'ir>) -> Interval {
        let (own, known) =
            (number.interval, self.confined.get(&number.value).unwrap_or(&Interval::ALL));
        Interval { low: own.low.max(known.low), high: own.high.min(known.high) }
    }

    /// If the result might not fit, first confines each operand to so many bits.
    fn compute(
        &mut self,
        operation: Binary,
        [a, b]: [Number<'ir>; 2],
        bits: [u32; 2],
        result: fn(Interval, Interval) -> Interval,
    ) -> Number<'ir> {
        if !Interval::of_type(64, Sign::Signed).contains(result(self.interval(a), self.interval(b)))
        {
            self.confine(a, bits[0]);
            self.confine(b, bits[1]);
        }
        let value = self.builder().binary(operation, a.value, b.value);
        Number { value, interval: result(self.interval(a), self.interval(b)) }
    }

    fn confine(&mut self, number: Number<'ir>, bits: u32) {
        let (builder, known) = (self.builder(), self.interval(number));
        if known.bits() > bits {
            let wanted = Interval::of_type(
                bits + u32::from(known.low < 0),
                if known.low < 0 { Sign::Signed } else { Sign::Unsigned },
            );
            let shifted = builder.with_number(Binary::Add, number.value, -wanted.low as u64);
            self.require(builder.binary(
                Binary::AtLeast,
                shifted.ty().integer((wanted.high - wanted.low) as u64),
                shifted,
            ));
            self.confined.insert(
                number.value,
                Interval { low: wanted.low.max(known.low), high: wanted.high.min(known.high) },
            );
        }
    }
}
