//! Gives a plain step to a counter that stands still on its last trip, as that of `a..=b` does in Rust.
//!
//! ```text
//! %done = icmp uge i64 %i, %n                           %done = icmp uge i64 %i, %n
//! %next = add i64 %i, (zext (not %done))          =>    %next = add i64 %i, 1
//! br i1 (%done or %next > %n), %exit, %loop             br i1 %done, %exit, %loop
//! ```
//!
//! The back edge is taken only where the compare is known, and so is the step. As it stood, nothing
//! could count the loop's trips.

use crate::analysis::symbolic::Instructions;
use crate::analysis::{Condition, Dominance, implied_operands, two_ways};
use crate::llvm::{Binary, Block, Builder, Instruction, Opcode, Phi, Sign, Use, Value};
use crate::transform::dead_code;

/// How many operations may lie between the compare and the step.
const MAX_DEPTH: u32 = 3;

pub struct Counter<'ir> {
    phi: Phi<'ir>,
    pub latch: Block<'ir>,
    step: u64,
    /// A compare of the phi, and the value that it has on the back edge.
    known: (Instruction<'ir>, bool),
    /// The operand for the other compare that the latch tests, if there is one.
    other: Option<Use<'ir>>,
}

/// Whether a block could be the latch of such a loop.
pub fn may_be_latch(block: Block<'_>) -> bool {
    let is_join = |whole| [true, false].iter().any(|&is| implied_operands(whole, is).len() == 2);
    two_ways(block).and_then(|(condition, _)| condition.as_instruction()).is_some_and(is_join)
}

pub fn find<'ir>(dominance: &Dominance<'ir>, latch: Block<'ir>) -> Option<Counter<'ir>> {
    let (condition, targets) = two_ways(latch)?;
    let stays_if = dominance.block_dominates(targets[0], latch);
    let header = targets[usize::from(!stays_if)];
    let join = condition.as_instruction().filter(|instruction| {
        instruction.has_use_count(1) && dominance.block_dominates(header, latch)
    })?;
    let [(first, first_value), (second, second_value)] = implied_operands(join, stays_if)[..]
    else {
        return None;
    };
    (first_value == stays_if && second_value == stays_if).then_some(())?;
    [[first, second], [second, first]].into_iter().find_map(|[own, other]| {
        let compare =
            join.operand(own).as_instruction().filter(|test| test.relation().is_some())?;
        let phi = compare.operands().filter_map(Value::as_phi).find(|phi| phi.block() == header)?;
        let next = phi.incoming_from(latch)?.as_instruction()?;
        let step = step(phi, next, (compare, stays_if))?;
        let is_only_here = |it: &Use<'ir>| {
            let compare = it.value().as_instruction().filter(|instruction| {
                instruction.relation().is_some() && instruction.has_use_count(1)
            });
            compare.is_some_and(|instruction| {
                instruction.operands().any(|operand| operand == next.value())
            })
        };
        let other = join.operand_uses().nth(other).filter(is_only_here);
        Some(Counter { phi, latch, step, known: (compare, stays_if), other })
    })
}

/// What `next` adds to the phi where a compare has some value, unless it adds that anyway.
fn step<'ir>(
    phi: Phi<'ir>,
    next: Instruction<'ir>,
    known: (Instruction<'ir>, bool),
) -> Option<u64> {
    let sum = match next.opcode() {
        Opcode::Select => next
            .operand(if evaluate(next.operand(0), known, 0)?.as_integer()? == 1 { 1 } else { 2 }),
        _ if next.operands().all(Value::is_local) => next.value(),
        _ => return None,
    };
    let sum = sum.as_instruction().filter(|instruction| instruction.opcode() == Opcode::Add)?;
    let own = sum.operands().position(|operand| operand == phi.value())?;
    evaluate(sum.operand(1 - own), known, 0)?.as_integer()
}

fn evaluate<'ir>(
    value: Value<'ir>,
    known: (Instruction<'ir>, bool),
    depth: u32,
) -> Option<Value<'ir>> {
    match value.as_instruction() {
        Some(source) if source == known.0 => Some(value.ty().integer(known.1)),
        Some(source)
            if depth < MAX_DEPTH && source.is_pure() && source.opcode() != Opcode::Call =>
        {
            let operands = source
                .operands()
                .map(|operand| evaluate(operand, known, depth + 1))
                .collect::<Option<Vec<_>>>()?;
            source.simplify_with(&operands, source).filter(|value| value.as_integer().is_some())
        }
        Some(_) => None,
        None => value.as_integer().map(|_| value),
    }
}

impl<'ir> Counter<'ir> {
    /// Returns what may have lost its last use.
    fn straighten(&self) -> Vec<Instruction<'ir>> {
        let Self { phi, latch, step, other, .. } = *self;
        let input =
            phi.operand_uses().find(|input| input.block() == latch).expect("the latch leads there");
        let old = input.value();
        let before = old.as_instruction().expect("it is a sum or a select");
        // It may wrap on the last trip, where it is not used.
        let next = Builder { before }.plain(Binary::Add, phi.value(), phi.ty().integer(step));
        next.name_after(phi.value(), ".next");
        input.set(next);

        let compare = other.and_then(|operand| operand.value().as_instruction());
        if let Some((other, compare)) = other.zip(compare) {
            compare
                .operand_uses()
                .filter(|operand| operand.value() == old)
                .for_each(|operand| operand.set(next));
            compare.drop_poison_annotations();
            if self.implies(compare, next) {
                let join = other.user();
                join.replace_uses_with(self.known.0.value());
                return vec![before, join];
            }
        }
        vec![before]
    }

    /// Whether `phi < bound` is known and `phi + 1 <= bound` is asked, or the same downwards.
    fn implies(&self, compare: Instruction<'ir>, next: Value<'ir>) -> bool {
        let order = |compare: Instruction<'ir>| {
            let condition = Condition { value: compare.value(), is_true: self.known.1 };
            let (a, relation, b) = condition.as_compare(&mut Instructions)?;
            relation.as_order(a, b)
        };
        let step = Sign::Signed.read(self.step, self.phi.ty().integer_width().unwrap_or(64));
        let Some(((lower, upper, sign, 1), asked)) = order(self.known.0).zip(order(compare)) else {
            return false;
        };
        match step {
            1 => lower == self.phi.value() && asked == (next, upper, sign, 0),
            -1 => upper == self.phi.value() && asked == (lower, next, sign, 0),
            _ => false,
        }
    }
}

pub fn straighten_all(counters: &[Counter<'_>]) {
    dead_code::erase_with_unused(&[], counters.iter().flat_map(Counter::straighten).collect());
}
