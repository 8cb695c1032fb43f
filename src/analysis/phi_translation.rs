//! Phi translation: what a value of a block will be, told in the values of a predecessor.
//!
//! ```text
//! join:  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
//!        %p = getelementptr i8, ptr %base, i64 %i
//! ```
//!
//! From `%entry`, `%p` is `%base`. From `%latch` it is `getelementptr(%base, %next)`.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Dominance, Edge};
use crate::llvm::{Block, Instruction, Names, Phi, Value};

/// A translation gives up on an expression of more operations than this.
const MAX_OPERATIONS: u32 = 64;
/// An equal instruction is found only if one of its operands has at most this many uses.
const MAX_USES: usize = 256;
/// The inputs of a phi with more are looked up in a table.
const NARROW_PHI: usize = 16;

/// The result of a translation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Term<'ir> {
    /// A value that exists on the edge.
    Value(Value<'ir>),
    /// The operation of an instruction on other operands, which nothing computes yet.
    /// [`materialize`](crate::transform::materialize) can add it.
    Operation(Instruction<'ir>, Vec<Term<'ir>>),
}

impl<'ir> Term<'ir> {
    /// The value, if it exists.
    pub fn as_value(&self) -> Option<Value<'ir>> {
        match self {
            Self::Value(value) => Some(*value),
            Self::Operation(..) => None,
        }
    }

    /// Spells it as in `add(%a, mul(%b, 2))`.
    pub fn spell(&self, names: &Names<'ir>) -> String {
        match self {
            Self::Value(value) => names.of(*value),
            Self::Operation(model, operands) => {
                let operands: Vec<_> = operands.iter().map(|each| each.spell(names)).collect();
                format!("{}({})", model.mnemonic(), operands.join(", "))
            }
        }
    }
}

/// Translates values of one function. It stays valid while instructions change, but not edges.
pub struct Translator<'a, 'ir> {
    dominance: &'a Dominance<'ir>,
    /// Where wide phis had their inputs when last looked at.
    input_indices: RefCell<FxHashMap<(Phi<'ir>, Block<'ir>), usize>>,
}

impl<'a, 'ir> Translator<'a, 'ir> {
    /// A translator for the function of `dominance`.
    pub fn new(dominance: &'a Dominance<'ir>) -> Self {
        Self { dominance, input_indices: RefCell::default() }
    }

    /// What `value` will be in `edge.to` when that is entered by `edge`.
    ///
    /// A phi of `edge.to` gives its input, a pure operation there is applied to its translated
    /// operands, and anything defined elsewhere is itself. There is no answer if the value depends
    /// on something else in `edge.to`, such as a load, or if `edge.from` cannot be reached.
    pub fn translate(&self, value: Value<'ir>, edge: Edge<'ir>) -> Option<Term<'ir>> {
        self.translate_along(value, &[edge.from, edge.to])
    }

    /// What `value` will be in the last block of `path`, told as control leaves the first one. The
    /// path may go round a loop. There is no answer if it is not a path.
    pub fn translate_along(&self, value: Value<'ir>, path: &[Block<'ir>]) -> Option<Term<'ir>> {
        let mut edges = path.windows(2).rev().map(|pair| Edge { from: pair[0], to: pair[1] });
        edges.try_fold(Term::Value(value), |term, edge| {
            let is_taken =
                self.dominance.is_reachable(edge.from) && self.dominance.edge_count(edge) > 0;
            is_taken.then(|| self.step(&term, edge, &mut { MAX_OPERATIONS }))?
        })
    }

    /// Recurses at most `budget` deep.
    fn step(&self, term: &Term<'ir>, edge: Edge<'ir>, budget: &mut u32) -> Option<Term<'ir>> {
        let own_operands;
        let (model, operands) = match term {
            Term::Operation(model, operands) => (*model, &operands[..]),
            Term::Value(value) => {
                let Some(model) = value.as_instruction().filter(|source| source.block() == edge.to)
                else {
                    return Some(term.clone());
                };
                // The input is not translated again, even if it is another phi of this block.
                if let Some(phi) = model.as_phi() {
                    return self.input(phi, edge.from).map(Term::Value);
                }
                own_operands =
                    model.is_pure().then(|| Vec::from_iter(model.operands().map(Term::Value)))?;
                (model, &own_operands[..])
            }
        };
        *budget = budget.checked_sub(1)?;
        let operands: Vec<_> = operands
            .iter()
            .map(|operand| self.step(operand, edge, budget))
            .collect::<Option<_>>()?;

        let values: Option<SmallVec<[_; 4]>> = operands.iter().map(Term::as_value).collect();
        let existing = values.and_then(|values| {
            self.simplify(model, &values, edge).or_else(|| {
                let equal = self.find_equal(model, &values, edge)?;
                equal.promises_no_more_than(model).then_some(equal.value())
            })
        });
        Some(existing.map_or(Term::Operation(model, operands), Term::Value))
    }

    /// The input of `phi` from a block, in constant time.
    pub(crate) fn input(&self, phi: Phi<'ir>, from: Block<'ir>) -> Option<Value<'ir>> {
        let count = phi.incoming_count();
        if count <= NARROW_PHI {
            return phi.incoming_from(from);
        }
        let mut indices = self.input_indices.borrow_mut();
        let is_current = |&index: &usize| index < count && phi.incoming_block(index) == from;
        if !indices.get(&(phi, from)).is_some_and(is_current) {
            indices.extend((0..count).map(|index| ((phi, phi.incoming_block(index)), index)));
        }
        indices.get(&(phi, from)).copied().filter(is_current).map(|index| phi.operand(index))
    }

    /// A value on `edge` to which the pure operation `model` simplifies on these operands.
    pub(crate) fn simplify(
        &self,
        model: Instruction<'ir>,
        operands: &[Value<'ir>],
        edge: Edge<'ir>,
    ) -> Option<Value<'ir>> {
        // What holds where the model stands may be about another trip round a loop.
        let simpler = model.simplify_with(operands, edge.from.terminator());
        simpler.filter(|&value| self.dominance.is_available_on(value, edge))
    }

    /// An instruction on `edge` that applies the operation of `model` to these operands. It has
    /// flags or metadata that `model` lacks only if every such instruction does.
    pub(crate) fn find_equal(
        &self,
        model: Instruction<'ir>,
        operands: &[Value<'ir>],
        edge: Edge<'ir>,
    ) -> Option<Instruction<'ir>> {
        let mut swapped = SmallVec::<[_; 4]>::from(operands);
        if model.is_commutative() {
            swapped.swap(0, 1);
        }
        let is_equal = |other: &Instruction<'ir>| {
            other.is_same_operation(model)
                && [operands, &swapped]
                    .iter()
                    .any(|&order| other.operands().eq(order.iter().copied()))
                && self.dominance.is_available_on(other.value(), edge)
        };
        let is_searchable =
            |value: &&Value<'ir>| value.is_local() && value.uses().nth(MAX_USES).is_none();
        let users = operands.iter().find(is_searchable)?.uses().map(|operand| operand.user());
        users.filter(is_equal).min_by_key(|equal| !equal.promises_no_more_than(model))
    }
}
