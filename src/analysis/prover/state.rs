//! The variables of a search, what is known of them, and what is left of its budget.

use std::rc::Rc;

use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::symbolic::{Definition, Instructions, Interval, Polynomial, Symbol};
use crate::analysis::{Dominance, Edge};
use crate::llvm::{Block, Phi, Sign, Value};

/// The depth of one search. Past it, a goal is undecided.
pub const MAX_DEPTH: u32 = 14;
/// How many blocks above a place are looked at.
pub const MAX_DOMINATORS: usize = 48;
/// A phi with more inputs is not taken apart.
pub const MAX_INPUTS: usize = 4;

/// An integer under one reading.
#[derive(Clone, Copy)]
pub struct Variable<'ir> {
    pub value: Value<'ir>,
    pub sign: Sign,
    pub interval: Interval,
}

/// What is known at one place.
#[derive(Clone, Default)]
pub struct Context<'ir> {
    pub not_negative: Vec<Polynomial>,
    pub not_zero: Vec<Polynomial>,
    /// Values that are not poison.
    pub defined: FxHashSet<Value<'ir>>,
}

/// All of it may rest on the hypotheses of the inductions that are under way.
#[derive(Clone, Default)]
pub struct Known<'ir> {
    pub contexts: FxHashMap<Edge<'ir>, Rc<Context<'ir>>>,
    pub invariants: FxHashMap<Block<'ir>, Vec<Polynomial>>,
    /// The loops, and the sides of phis, that have been guessed at.
    pub headers: FxHashSet<Block<'ir>>,
    pub tried: FxHashSet<(Phi<'ir>, Sign, bool)>,
    pub hypotheses: u32,
}

pub struct LinearProver<'a, 'ir> {
    pub(super) dominance: &'a Dominance<'ir>,
    pub(super) variables: IndexVec<Symbol, Variable<'ir>>,
    pub(super) symbols: FxHashMap<(Value<'ir>, Sign), Symbol>,
    pub(super) known: Known<'ir>,
    /// The facts on the path of the search, which are not used twice.
    pub(super) used: Vec<Polynomial>,
    /// The reading of the goal, under which compares for equality are taken too.
    pub(super) sign: Sign,
    pub(super) steps: u32,
    pub(super) depth: u32,
}

impl<'a, 'ir> LinearProver<'a, 'ir> {
    pub fn new(dominance: &'a Dominance<'ir>) -> Self {
        let (variables, symbols, known, used, steps, depth) = Default::default();
        Self { dominance, variables, symbols, known, used, sign: Sign::Unsigned, steps, depth }
    }

    /// A constant, or the symbol of a value. Where its readings agree, they share one.
    pub(super) fn variable(&mut self, value: Value<'ir>, sign: Sign) -> Option<Polynomial> {
        let bits = value.ty().integer_width().filter(|&bits| bits <= 64)?;
        if !value.is_local() {
            return Some(sign.read(value.as_integer()?, bits).into());
        }
        if let Some(&known) = self.symbols.get(&(value, sign)) {
            return Some(known.into());
        }
        let interval = plain_interval(value, bits, sign);
        let shared = if interval.low >= 0 { Sign::Unsigned } else { sign };
        let add = || self.variables.push(Variable { value, sign: shared, interval });
        let symbol = *self.symbols.entry((value, shared)).or_insert_with(add);
        self.symbols.insert((value, sign), symbol);
        Some(symbol.into())
    }

    pub(super) fn edges_into(&self, block: Block<'ir>) -> Vec<Edge<'ir>> {
        let edges = self.dominance.edges_into(block);
        edges.filter(|edge| self.dominance.is_reachable(edge.from)).take(MAX_INPUTS + 1).collect()
    }
}

/// The bounds that need no search.
fn plain_interval(value: Value<'_>, bits: u32, sign: Sign) -> Interval {
    let all = Interval::of_type(bits, sign);
    let most = match Definition::of(&mut Instructions, value) {
        Some(Definition::Quotient { divisor, sign: Sign::Unsigned, .. }) => {
            Some(((1 << bits) - 1) / divisor)
        }
        Some(Definition::And(_, mask)) => mask.as_integer().map(i128::from),
        Some(Definition::Extension(_, bits, Sign::Unsigned)) => Some((1 << bits) - 1),
        _ => None,
    };
    let masked = most.map(|high| Interval { low: 0, high }).filter(|&part| all.contains(part));
    let declared =
        || Some(all.declared_for(value)).filter(|&part| part != all && value.is_never_poison());
    masked.or_else(declared).unwrap_or(all)
}
