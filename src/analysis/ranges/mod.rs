//! A sparse interval analysis over e-SSA, after Rodrigues, Campos and Pereira, "A Fast and
//! Low-Overhead Technique to Secure Programs Against Integer Overflows" (2013).
//!
//! Each time that an integer is computed, it is in its range or it is poison. `undef` may be any
//! number, and may be another at each use.
//!
//! The `reader` turns a function and its `planned` form into `constraints`. The `solver` then finds
//! a `range` for each, by the rules of `transfer`.

mod constraints;
mod planned;
mod range;
mod reader;
mod solver;
#[cfg(test)]
mod tests;
mod transfer;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use constraints::{Rule, Term};
pub use range::Range;
use reader::Program;
use transfer::Binary;

use super::Dominance;
use super::prover::LinearProver;
use crate::llvm::{Function, Instruction, Module, Relation, Unit, Value};

/// The ranges of the integers in some functions. They hold until an edge or an operand changes.
pub struct Ranges<'ir> {
    functions: Vec<Function<'ir>>,
    dominance: FxHashMap<Function<'ir>, Dominance<'ir>>,
    program: Program<'ir>,
    ranges: IndexVec<Term, Range>,
}

impl<'ir> Ranges<'ir> {
    /// Analyses one function, whose arguments and calls may give anything.
    pub fn of_function(function: Function<'ir>) -> Self {
        Self::new(vec![function], |_| false)
    }

    /// Also follows the arguments and results of internal functions whose address is not taken.
    pub fn of_module(module: Module<'ir>) -> Self {
        Self::new(module.functions().collect(), Function::has_only_direct_calls)
    }

    pub(crate) fn of_unit(unit: Unit<'ir>) -> Self {
        match unit {
            Unit::Function(function) => Self::of_function(function),
            Unit::Module(module) => Self::of_module(module),
        }
    }

    fn new(functions: Vec<Function<'ir>>, is_closed: fn(Function<'ir>) -> bool) -> Self {
        let mut program = Program::default();
        functions.iter().for_each(|&function| program.declare(function, is_closed(function)));
        let read = |&function| {
            let dominance = Dominance::new(function);
            program.read(function, &dominance);
            (function, dominance)
        };
        let dominance = functions.iter().map(read).collect();
        Self { ranges: solver::solve(&program.constraints), functions, dominance, program }
    }

    /// The functions that were analysed.
    pub fn functions(&self) -> &[Function<'ir>] {
        &self.functions
    }

    pub(crate) fn dominance(&self, function: Function<'ir>) -> &Dominance<'ir> {
        &self.dominance[&function]
    }

    /// The functions whose e-SSA would be far larger than they are. There, some values keep only
    /// the facts of the edges that dominate their uses.
    pub fn over_budget(&self) -> &[Function<'ir>] {
        &self.program.over_budget
    }

    /// The range of an argument or a reachable instruction, if it is an integer of up to 128 bits.
    pub fn of(&self, value: Value<'ir>) -> Option<Range> {
        self.program.terms.get(&value).map(|&term| self.ranges[term])
    }

    /// The truth of a condition, if its range decides it, or if it compares two variables and
    /// follows from the branches above it.
    pub fn decide(&self, condition: Instruction<'ir>) -> Option<bool> {
        let term = *self.program.terms.get(&condition.value())?;
        let range = Some(self.ranges[term]).filter(|own| own.width() == 1 && !own.is_empty())?;
        if let Some(truth) = range.as_constant() {
            return Some(truth == 1);
        }
        let constraints = &self.program.constraints;
        let Rule::Binary(Binary::Compare(relation), a, b) = constraints[term].rule else {
            return None;
        };
        if constraints[a].original == constraints[b].original {
            return Some(matches!(
                relation,
                Relation::Equal | Relation::AtMost(_) | Relation::AtLeast(_)
            ));
        }
        let mut prover = LinearProver::new(&self.dominance[&condition.block().function()]);
        let has_variables = condition.operands().all(Value::is_local);
        [true, false].into_iter().find(|&truth| has_variables && prover.proves(condition, truth))
    }
}
