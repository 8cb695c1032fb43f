//! Proves compares between two variables, after Bodik, Gupta and Sarkar, "ABCD: Eliminating Array
//! Bounds Checks on Demand" (2000).
//!
//! To show that one term lies below another, the search climbs from the first through whatever
//! bounds it from above, until it meets the second, or the ranges settle the rest. It reasons about
//! exact numbers, and so passes only operations that are known not to wrap the wrong way.

use index_vec::IndexVec;

use super::Range;
use super::constraints::{Constraints, Rule, Term};
use super::transfer::{Binary, Unary};
use crate::analysis::Dominance;
use crate::llvm::{Intrinsic, NoWrapFlags, Opcode, Relation, Sign};

/// How many terms one search may visit. This also bounds its depth.
const MAX_STEPS: u32 = 200;
/// Sums of wider numbers could overflow the search's own.
const MAX_WIDTH: u32 = 64;

pub(super) struct AbcdProver<'a, 'ir> {
    pub constraints: &'a Constraints,
    pub ranges: &'a IndexVec<Term, Range>,
    pub dominance: &'a Dominance<'ir>,
}

/// A term under one reading.
#[derive(Clone, Copy, PartialEq)]
struct Number(Term, Sign);

impl AbcdProver<'_, '_> {
    /// Whether the relation holds wherever both terms are operands of one instruction.
    pub fn proves(&self, a: Term, relation: Relation, b: Term) -> bool {
        let below = |a, b, sign, slack| {
            let (a, b) = (Number(a, sign), Number(b, sign));
            self.search(a, b, 1, slack) || self.search(b, a, -1, slack)
        };
        let differ = |sign| below(a, b, sign, -1) || below(b, a, sign, -1);
        match relation {
            Relation::Equal => self.constraints[a].original == self.constraints[b].original,
            Relation::NotEqual => differ(Sign::Signed) || differ(Sign::Unsigned),
            Relation::Less(sign) => below(a, b, sign, -1),
            Relation::AtMost(sign) => below(a, b, sign, 0),
            Relation::Greater(_) | Relation::AtLeast(_) => self.proves(b, relation.swapped(), a),
        }
    }

    fn search(&self, from: Number, goal: Number, direction: i128, slack: i128) -> bool {
        let Some((least, greatest)) = self.bounds(goal) else { return false };
        let goal_bound = if direction > 0 { least } else { greatest };
        let (anchor, offset) = self.anchor(goal);
        let (steps, assumed) = (MAX_STEPS, Vec::new());
        Search { prover: self, anchor, offset, goal_bound, direction, steps, assumed }
            .reaches(from, slack)
    }

    fn bounds(&self, Number(term, sign): Number) -> Option<(i128, i128)> {
        let range = Some(self.ranges[term]).filter(|range| range.width() <= MAX_WIDTH)?;
        match sign {
            Sign::Signed => range.signed(),
            Sign::Unsigned => range.unsigned().map(|(first, last)| (first as i128, last as i128)),
        }
    }

    /// One spelling for a number, whatever it has been renamed or extended to, with a constant that
    /// has been added to it.
    fn anchor(&self, mut number: Number) -> (Anchor, i128) {
        let mut offset = 0;
        for _ in 0..8 {
            let is_either = self.ranges[number.0].is_never_negative();
            let original = Number(self.constraints[number.0].original, number.1);
            let exact_step = [1, -1].map(|direction| self.step(original, is_either, direction));
            match exact_step {
                [Some(up), Some(down)] if up == down => (number, offset) = (up.0, offset + up.1),
                _ => return (Anchor { number: original, is_either }, offset),
            }
        }
        (Anchor { number, is_either: false }, offset)
    }

    /// An operand and a constant whose sum bounds a cast or a sum, from above if `direction` is 1
    /// and from below if it is -1. `is_either` says that the result is not negative.
    fn step(
        &self,
        Number(term, sign): Number,
        is_either: bool,
        direction: i128,
    ) -> Option<(Number, i128)> {
        let is_either = is_either || self.ranges[term].is_never_negative();
        let mut readings = [sign, other(sign)].into_iter().take(1 + usize::from(is_either));
        match self.constraints[term].rule {
            Rule::Unary(Unary::Resize(by, no_wrap), source) => {
                let (from, to) = (self.ranges[source], self.ranges[term].width());
                let is_exact = |&sign: &Sign| {
                    let fits = |(least, greatest)| {
                        let (floor, ceiling) = type_bounds(to, sign);
                        floor <= least && greatest <= ceiling
                    };
                    let extends = from.width() < to;
                    let keeps_sign = !extends || by == sign || from.is_never_negative();
                    no_wrap.holds(sign)
                        || keeps_sign && self.bounds(Number(source, sign)).is_some_and(fits)
                };
                let zero_extends = by == Sign::Unsigned && from.width() < to;
                let sign = readings.find(is_exact).or(zero_extends.then_some(Sign::Unsigned))?;
                Some((Number(source, sign), 0))
            }
            Rule::Binary(Binary::Operator(opcode @ (Opcode::Add | Opcode::Sub), no_wrap), a, b) => {
                let is_swapped = opcode == Opcode::Add && self.ranges[a].as_constant().is_some();
                let (a, b) = if is_swapped { (b, a) } else { (a, b) };
                readings.find_map(|sign| {
                    self.step_of_sum(opcode, no_wrap, Number(a, sign), b, direction)
                })
            }
            _ => None,
        }
    }

    fn step_of_sum(
        &self,
        opcode: Opcode,
        no_wrap: NoWrapFlags,
        a: Number,
        b: Term,
        direction: i128,
    ) -> Option<(Number, i128)> {
        // Without a promise either reading of `b` gives the same bits, and the signed one is smaller.
        let (first, last) =
            self.bounds(Number(b, if no_wrap.holds(a.1) { a.1 } else { Sign::Signed }))?;
        let (least, greatest) = if opcode == Opcode::Add { (first, last) } else { (-last, -first) };
        let ((low, high), (floor, ceiling)) =
            (self.bounds(a)?, type_bounds(self.ranges[b].width(), a.1));
        // Wrapping past the top only makes a sum smaller, and past the bottom larger.
        let (is_safe, added) = match direction {
            1 => (low + least >= floor, greatest),
            _ => (high + greatest <= ceiling, least),
        };
        (is_safe || no_wrap.holds(a.1)).then_some((a, added))
    }
}

#[derive(Clone, Copy)]
struct Anchor {
    number: Number,
    /// Whether both readings agree.
    is_either: bool,
}

/// A search for proof that `direction * (number - goal) <= slack`, where the goal is the sum of
/// `anchor` and `offset`.
struct Search<'a, 'ir> {
    prover: &'a AbcdProver<'a, 'ir>,
    anchor: Anchor,
    offset: i128,
    /// The end of the goal's range that lies towards the start.
    goal_bound: i128,
    direction: i128,
    steps: u32,
    /// The merges on the path, each with the claim that an earlier trip is taken to have kept.
    assumed: Vec<(Number, i128)>,
}

impl Search<'_, '_> {
    fn reaches(&mut self, number: Number, slack: i128) -> bool {
        let AbcdProver { constraints, ranges, .. } = *self.prover;
        let (Number(term, sign), direction) = (number, self.direction);
        let Some((least, greatest)) = self.prover.bounds(number) else {
            return ranges[term].is_empty();
        };
        let is_either = ranges[term].is_never_negative();
        let is_goal = constraints[term].original == self.anchor.number.0
            && (sign == self.anchor.number.1 || is_either || self.anchor.is_either);
        let own_bound = if direction > 0 { greatest } else { least };
        if direction * (own_bound - self.goal_bound) <= slack
            || is_goal && -direction * self.offset <= slack
        {
            return true;
        }
        if is_goal || self.steps == 0 {
            return false;
        }
        self.steps -= 1;

        let same = |term| Number(term, sign);
        // The bounds on one reading carry over to the other, unless they pass through negatives.
        let carries_over = |by: Sign, bound: Term| {
            let is_below_in_both = (by == Sign::Signed) == (direction > 0);
            by == sign
                || if is_below_in_both { is_either } else { ranges[bound].is_never_negative() }
        };
        match constraints[term].rule {
            Rule::Sigma(source, relation, bound) => {
                let gap = match if direction > 0 { relation } else { relation.swapped() } {
                    Relation::Equal => Some(0),
                    Relation::AtMost(by) if carries_over(by, bound) => Some(0),
                    Relation::Less(by) if carries_over(by, bound) => Some(1),
                    _ => None,
                };
                let is_not_goal = relation == Relation::NotEqual
                    && constraints[bound].original == self.anchor.number.0
                    && (sign == self.anchor.number.1 || self.anchor.is_either)
                    && slack + 1 == -direction * self.offset;
                gap.is_some_and(|gap| self.reaches(same(bound), slack + gap))
                    || self.reaches(same(source), slack + i128::from(is_not_goal))
            }
            Rule::Outside(source, _) => self.reaches(same(source), slack),
            Rule::Preimage(source, by, image) => {
                let extends = ranges[source].width() < ranges[image].width();
                extends && (by == sign || is_either) && self.reaches(Number(image, by), slack)
                    || self.reaches(same(source), slack)
            }
            Rule::Select([_, a, b]) => self.reaches(same(a), slack) && self.reaches(same(b), slack),
            Rule::Merge(ref inputs) => {
                let original = constraints[term].original;
                self.all_reach(number, inputs, slack)
                    || original != term && self.reaches(same(original), slack)
            }
            Rule::Binary(operation, a, b)
                if !matches!(operation, Binary::Operator(Opcode::Add | Opcode::Sub, _)) =>
            {
                let mut bounds = [a, b]
                    .into_iter()
                    .zip(self.operand_gaps(operation, a, b, sign).unwrap_or_default());
                bounds.any(|(bound, gap)| {
                    gap.is_some_and(|gap| self.reaches(same(bound), slack + gap))
                })
            }
            _ => {
                let step = self.prover.step(number, false, direction);
                step.is_some_and(|(operand, added)| {
                    self.reaches(operand, slack - direction * added)
                })
            }
        }
    }

    /// How far at least each operand lies beyond the result, for the operations that only shrink or
    /// only grow a number.
    fn operand_gaps(
        &self,
        operation: Binary,
        a: Term,
        b: Term,
        sign: Sign,
    ) -> Option<[Option<i128>; 2]> {
        let is_plain =
            |term: Term| sign == Sign::Unsigned || self.prover.ranges[term].is_never_negative();
        let are_natural = [a, b].iter().all(|&node| self.prover.ranges[node].is_never_negative());
        let gap = |term, gap| is_plain(term).then_some(gap);
        match (operation, self.direction) {
            (Binary::Intrinsic(Intrinsic::Min(by)), 1)
            | (Binary::Intrinsic(Intrinsic::Max(by)), -1) => {
                (by == sign || are_natural).then_some([Some(0); 2])
            }
            (Binary::Operator(opcode, _), 1) => match opcode {
                Opcode::And => Some([gap(a, 0), gap(b, 0)]),
                Opcode::UDiv | Opcode::LShr => Some([gap(a, 0), None]),
                Opcode::URem => Some([gap(a, 0), gap(b, 1)]),
                Opcode::SDiv | Opcode::AShr if are_natural => Some([Some(0), None]),
                Opcode::SRem if are_natural => Some([Some(0), Some(1)]),
                _ => None,
            },
            _ => None,
        }
    }

    /// A merge's inputs date from before its block, so the goal must be the same value back there.
    fn all_reach(&mut self, merge: Number, inputs: &[Term], slack: i128) -> bool {
        let AbcdProver { constraints, dominance, .. } = *self.prover;
        let Some(block) = constraints[merge.0].block else { return false };
        let home = constraints[self.anchor.number.0].block;
        if home.is_some_and(|home| home == block || !dominance.tree().dominates(home, block)) {
            return false;
        }
        if let Some(&(_, assumed)) = self.assumed.iter().find(|(it, _)| *it == merge) {
            return assumed <= slack;
        }
        if inputs.len() > self.steps as usize {
            return false;
        }
        self.assumed.push((merge, slack));
        let holds = inputs.iter().all(|&input| self.reaches(Number(input, merge.1), slack));
        self.assumed.pop();
        holds
    }
}

fn other(sign: Sign) -> Sign {
    if sign == Sign::Signed { Sign::Unsigned } else { Sign::Signed }
}

fn type_bounds(width: u32, sign: Sign) -> (i128, i128) {
    let count = 1 << width.min(126);
    if sign == Sign::Signed { (-count / 2, count / 2 - 1) } else { (0, count - 1) }
}
