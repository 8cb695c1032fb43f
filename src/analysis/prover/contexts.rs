//! Collects what the branches above a place show.

use std::iter::successors;
use std::rc::Rc;

use super::state::{Context, LinearProver, MAX_DOMINATORS};
use crate::analysis::symbolic::{Instructions, Polynomial};
use crate::analysis::{Compare, Condition, Edge};
use crate::llvm::{Block, Instruction, Opcode, Relation, Value};

/// How many compares above a place are read.
const MAX_COMPARES: usize = 24;
/// How many operations behind a value that is not poison are marked so too.
const MAX_DEFINED: usize = 12;

impl<'ir> Context<'ir> {
    /// Marks a value, and those whose poison would have spread to it.
    pub fn mark_defined(&mut self, value: Value<'ir>) {
        use Opcode::*;
        const SPREADING: [Opcode; 14] =
            [Add, Sub, Mul, Shl, LShr, AShr, UDiv, SDiv, And, Or, ZExt, SExt, Trunc, ICmp];
        let mut pending = vec![value];
        for _ in 0..MAX_DEFINED {
            let Some(value) = pending.pop() else { return };
            let source = value.as_instruction().filter(|_| self.defined.insert(value));
            let source = source.filter(|source| SPREADING.contains(&source.opcode()));
            let operands = source.into_iter().flat_map(Instruction::operands);
            pending.extend(operands.filter(|operand| operand.is_local()));
        }
    }
}

/// The compares of integers that hold if control takes an edge.
pub fn compares_on(edge: Edge<'_>) -> impl Iterator<Item = Compare<Value<'_>>> {
    let taken = Condition::on_edge(edge.from, edge.to).into_iter();
    let parts = taken.flat_map(|condition| condition.conjuncts(&mut Instructions));
    let compares = parts.filter_map(|part| part.as_compare(&mut Instructions));
    compares.filter(|(operand, ..)| operand.ty().integer_width() > Some(1))
}

impl<'ir> LinearProver<'_, 'ir> {
    /// Adds to a context what the branches above a block show.
    pub(super) fn context_in(
        &mut self,
        block: Block<'ir>,
        mut context: Context<'ir>,
    ) -> Context<'ir> {
        let dominators =
            successors(Some(block), |&block| self.dominance.immediate_dominator(block));
        let dominators = Vec::from_iter(dominators.take(MAX_DOMINATORS));
        let edges = dominators.windows(2).map(|pair| Edge { from: pair[1], to: pair[0] });
        let edges = edges.filter(|&edge| self.dominance.edge_dominates(edge, edge.to));
        let compares = Vec::from_iter(edges.flat_map(compares_on).take(MAX_COMPARES));
        compares.into_iter().rev().for_each(|compare| self.learn(compare, &mut context));
        context
    }

    pub(super) fn context_on(&mut self, edge: Edge<'ir>) -> Rc<Context<'ir>> {
        if let Some(known) = self.known.contexts.get(&edge) {
            return known.clone();
        }
        let used = std::mem::take(&mut self.used);
        let mut context = self.context_in(edge.from, Context::default());
        compares_on(edge).for_each(|compare| self.learn(compare, &mut context));
        self.used = used;
        self.known.contexts.entry(edge).or_insert(Rc::new(context)).clone()
    }

    /// Neither operand may be poison.
    fn learn(&mut self, (a, relation, b): Compare<Value<'ir>>, context: &mut Context<'ir>) {
        [a, b].into_iter().for_each(|value| context.mark_defined(value));
        self.assume((a, relation, b), context);
    }

    pub(super) fn assume(
        &mut self,
        (a, relation, b): Compare<Value<'ir>>,
        context: &mut Context<'ir>,
    ) {
        if !matches!(relation, Relation::Equal | Relation::NotEqual) {
            let margin = self.margin((a, relation, b), context);
            context.not_negative.extend(margin);
        } else if let Some(gap) = self.margin((a, Relation::AtMost(self.sign), b), context) {
            let is_equal = relation == Relation::Equal;
            let facts = if is_equal { &mut context.not_negative } else { &mut context.not_zero };
            facts.extend([-&gap, gap]);
        }
    }

    /// What is not negative just if an order holds.
    pub(super) fn margin(
        &mut self,
        (a, relation, b): Compare<Value<'ir>>,
        context: &Context<'ir>,
    ) -> Option<Polynomial> {
        let (lower, upper, sign, gap) = relation.as_order(a, b)?;
        Some((&self.exact(upper, sign, context)? - &self.exact(lower, sign, context)?).plus(-gap))
    }
}
