//! The constraint graph: a term for each name that an integer has in e-SSA.

use index_vec::IndexVec;
use smallvec::{SmallVec, smallvec};

use super::Range;
use super::transfer::{Binary, Unary, preimage};
use crate::graph::Node;
use crate::llvm::{Relation, Sign, Value};

/// A node of the constraint graph. Apart from the inputs of merges, operands have lower numbers.
pub(super) type Term = Node;

#[derive(Clone, Debug)]
pub(super) enum Rule {
    /// Anything within the term's limit.
    Given,
    /// Some number in the range of a term, as a call gives one of those that its callee returns.
    Within(Term),
    Unary(Unary, Term),
    Binary(Binary, Term, Term),
    Select([Term; 3]),
    /// Any of these: a phi, or what flows in from other functions.
    Merge(Vec<Term>),
    /// The first term, where it is known to stand in a relation to the second.
    Sigma(Term, Relation, Term),
    /// The first term, where it is known to be outside the span of the second.
    Outside(Term, Term),
    /// The first term, where resizing it is known to give the second.
    Preimage(Term, Sign, Term),
}

#[derive(Clone, Debug)]
pub(super) struct Constraint {
    pub rule: Rule,
    /// What is known whatever the operands are.
    pub limit: Range,
    /// The term that this is only another name for, or else itself.
    pub original: Term,
}

pub(super) type Constraints = IndexVec<Term, Constraint>;

impl Constraint {
    pub fn operands(&self) -> SmallVec<[Term; 3]> {
        match self.rule {
            Rule::Given => smallvec![],
            Rule::Within(a) | Rule::Unary(_, a) => smallvec![a],
            Rule::Binary(_, a, b)
            | Rule::Sigma(a, _, b)
            | Rule::Outside(a, b)
            | Rule::Preimage(a, _, b) => smallvec![a, b],
            Rule::Select(operands) => operands.into(),
            Rule::Merge(ref inputs) => inputs[..].into(),
        }
    }

    pub fn evaluate(&self, ranges: &IndexVec<Term, Range>) -> Range {
        let width = self.limit.width();
        let join = |all: Range, input: Term| all.join(ranges[input]);
        self.limit.meet(match self.rule {
            Rule::Given => self.limit,
            Rule::Within(a) => ranges[a],
            Rule::Unary(operation, a) => operation.apply(ranges[a], width),
            Rule::Binary(operation, a, b) => operation.apply(ranges[a], ranges[b]),
            Rule::Select([test, then, otherwise]) => {
                let taken = [(1, then), (0, otherwise)].into_iter();
                let taken = taken.filter(|&(truth, _)| ranges[test].contains(truth));
                taken.map(|(_, arm)| arm).fold(Range::empty(width), join)
            }
            Rule::Merge(ref inputs) => inputs.iter().copied().fold(Range::empty(width), join),
            Rule::Sigma(a, relation, b) => ranges[a].such_that(relation, ranges[b]),
            Rule::Outside(a, b) => {
                ranges[b].spans().fold(ranges[a], |rest, (first, last)| rest.without(first, last))
            }
            Rule::Preimage(a, sign, b) => preimage(ranges[a], sign, ranges[b]),
        })
    }
}

/// Its number of bits, if it is an integer that has a range.
pub(super) fn width_of(value: Value<'_>) -> Option<u32> {
    value.ty().integer_width().filter(|&width| width <= Range::MAX_WIDTH)
}
