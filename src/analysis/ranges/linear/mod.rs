//! Proves linear inequalities among several integers, such as `low + (high - low) / 2 < high`.
//!
//! The search takes the latest variable out of its goal by something that bounds it: a branch above,
//! its own definition, or an invariant of its loop. That is Fourier-Motzkin elimination, on demand.
//!
//! It reasons about the program without its `nsw` and `nuw`, since an invariant may name a value that
//! is poison and never used. A flag counts only where a branch or the goal shows that it has held.

mod definitions;
mod invariants;

use std::rc::Rc;

use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Copies, Dominance, Edge, Test, lessons, two_ways};
use crate::analysis::{Interval, Polynomial, Symbol};
use crate::llvm::{Block, Instruction, Intrinsic, Opcode, Relation, Sign, Value};

/// The steps of all searches for one condition, and the depth of one. Past them it is undecided.
const MAX_STEPS: u32 = 1500;
const MAX_DEPTH: u32 = 14;
/// How many blocks above a place are looked at, and how many compares there.
const MAX_DOMINATORS: usize = 48;
const MAX_COMPARES: usize = 24;
/// A phi with more inputs is not taken apart.
const MAX_INPUTS: usize = 4;

type Compare<'ir> = (Value<'ir>, Relation, Value<'ir>);

/// What is known at one place.
#[derive(Clone, Default)]
struct Context<'ir> {
    not_negative: Vec<Polynomial>,
    not_zero: Vec<Polynomial>,
    /// Values that are not poison.
    defined: FxHashSet<Value<'ir>>,
}

pub struct Prover<'a, 'ir> {
    dominance: &'a Dominance<'ir>,
    copies: Copies<'ir>,
    variables: IndexVec<Symbol, (Value<'ir>, Sign, Interval)>,
    symbols: FxHashMap<(Value<'ir>, Sign), Symbol>,
    known: invariants::Known<'ir>,
    /// The facts on the path of the search, which are not used twice.
    used: Vec<Polynomial>,
    steps: u32,
    depth: u32,
}

impl<'a, 'ir> Prover<'a, 'ir> {
    pub fn new(dominance: &'a Dominance<'ir>) -> Self {
        let (variables, symbols, known, used, steps, depth) = Default::default();
        Self {
            dominance,
            copies: Copies::new(dominance),
            variables,
            symbols,
            known,
            used,
            steps,
            depth,
        }
    }

    /// Whether a compare, or the flag of a checked operation, always has this value.
    pub fn proves(&mut self, condition: Instruction<'ir>, value: bool) -> bool {
        (self.known, self.steps) = (Default::default(), MAX_STEPS);
        let mut context = Context::default();
        definitions::mark_defined(condition.value(), &mut context.defined);
        let context = &self.context_in(condition.block(), context);
        match condition.relation() {
            Some(relation) => {
                let relation = if value { relation } else { relation.negated() };
                self.holds((condition.operand(0), relation, condition.operand(1)), context)
            }
            None => !value && self.cannot_overflow(condition, context) == Some(true),
        }
    }

    fn holds(&mut self, (a, relation, b): Compare<'ir>, context: &Context<'ir>) -> bool {
        match relation {
            Relation::Equal => false,
            Relation::NotEqual => [Sign::Unsigned, Sign::Signed].into_iter().any(|sign| {
                self.holds((a, Relation::Less(sign), b), context)
                    || self.holds((b, Relation::Less(sign), a), context)
            }),
            _ => self.margin((a, relation, b), context).is_some_and(|it| self.prove(&it, context)),
        }
    }

    fn cannot_overflow(&mut self, flag: Instruction<'ir>, context: &Context<'ir>) -> Option<bool> {
        let call =
            (flag.extracted_field() == Some(1)).then(|| flag.operand(0))?.as_instruction()?;
        let Intrinsic::WithOverflow(opcode, sign) = call.intrinsic()? else { return None };
        let result = self.ideal(opcode, [call.operand(0), call.operand(1)], sign, context)?;
        Some(self.fits(
            &result,
            Interval::of_type(call.operand(0).ty().integer_width()?, sign),
            context,
        ))
    }

    fn fits(&mut self, value: &Polynomial, range: Interval, context: &Context<'ir>) -> bool {
        self.prove(&value.plus(-range.low), context)
            && self.prove(&(-value).plus(range.high), context)
    }

    /// What is not negative just if an order holds.
    fn margin(
        &mut self,
        (a, relation, b): Compare<'ir>,
        context: &Context<'ir>,
    ) -> Option<Polynomial> {
        let (lower, upper, sign, gap) = relation.as_order(a, b)?;
        Some((&self.exact(upper, sign, context)? - &self.exact(lower, sign, context)?).plus(-gap))
    }

    /// The compares that hold if control takes an edge.
    fn compares_on(&self, edge: Edge<'ir>) -> Vec<Compare<'ir>> {
        let mut compares = Vec::new();
        let lessons =
            two_ways(edge.from).map(|_| lessons(edge.from, &self.copies)).into_iter().flatten();
        for fact in lessons.filter(|it| it.0 == edge.to).flat_map(|it| it.1) {
            if let Test::Compare(relation, other) = fact.test
                && fact.casts.is_empty()
                && other.ty().integer_width() > Some(1)
                && !compares.contains(&(other, relation.swapped(), fact.value))
            {
                compares.push((fact.value, relation, other));
            }
        }
        compares
    }

    /// Adds to a context what the branches above a block show.
    fn context_in(&mut self, block: Block<'ir>, mut context: Context<'ir>) -> Context<'ir> {
        let dominators =
            std::iter::successors(Some(block), |&it| self.dominance.immediate_dominator(it));
        let dominators = Vec::from_iter(dominators.take(MAX_DOMINATORS));
        let edges = dominators.windows(2).map(|it| Edge { from: it[1], to: it[0] });
        let edges = edges.filter(|&it| self.dominance.edge_dominates(it, it.to));
        let compares = Vec::from_iter(edges.flat_map(|it| self.compares_on(it)).take(MAX_COMPARES));
        compares.into_iter().rev().for_each(|compare| self.learn(compare, &mut context));
        context
    }

    fn context_on(&mut self, edge: Edge<'ir>) -> Rc<Context<'ir>> {
        if let Some(known) = self.known.contexts.get(&edge) {
            return known.clone();
        }
        let (used, compares) = (std::mem::take(&mut self.used), self.compares_on(edge));
        let mut context = self.context_in(edge.from, Context::default());
        compares.into_iter().for_each(|compare| self.learn(compare, &mut context));
        self.used = used;
        self.known.contexts.entry(edge).or_insert(Rc::new(context)).clone()
    }

    /// Neither operand may be poison.
    fn learn(&mut self, (a, relation, b): Compare<'ir>, context: &mut Context<'ir>) {
        [a, b].into_iter().for_each(|it| definitions::mark_defined(it, &mut context.defined));
        self.assume((a, relation, b), context);
    }

    fn assume(&mut self, (a, relation, b): Compare<'ir>, context: &mut Context<'ir>) {
        let signs = match relation {
            Relation::Equal | Relation::NotEqual => &[Sign::Unsigned, Sign::Signed][..],
            _ => {
                let margin = self.margin((a, relation, b), context);
                return context.not_negative.extend(margin);
            }
        };
        for &sign in signs {
            let Some(gap) = self.margin((a, Relation::AtMost(sign), b), context) else { continue };
            let list = if relation == Relation::Equal {
                &mut context.not_negative
            } else {
                &mut context.not_zero
            };
            if !list.contains(&gap) {
                list.extend([-&gap, gap]);
            }
        }
    }

    fn interval(&self, value: &Polynomial) -> Interval {
        value.interval(|symbol| self.variables[symbol].2)
    }

    /// Whether a goal is never negative.
    fn prove(&mut self, goal: &Polynomial, context: &Context<'ir>) -> bool {
        match self.interval(goal) {
            Interval { low: 0.., .. } => return true,
            Interval { high: ..0, .. } => return false,
            _ if context.not_negative.iter().any(|it| goal.excess_over(it) >= Some(0)) => {
                return true;
            }
            _ if self.steps == 0 || self.depth == MAX_DEPTH => return false,
            _ => self.steps -= 1,
        }
        self.depth += 1;
        let symbol = goal.symbols().reduce(|a, b| if self.is_later(b, a) { b } else { a });
        let is_proven = symbol.is_some_and(|it| self.eliminate(goal, it, context));
        self.depth -= 1;
        is_proven
    }

    /// Both dominate one place, and so one of them the other.
    fn is_later(&self, a: Symbol, b: Symbol) -> bool {
        match [a, b].map(|it| self.variables[it].0.as_instruction()) {
            [Some(a), Some(b)] if a.block() == b.block() => b.comes_before(a),
            [Some(a), Some(b)] => self.dominance.rank(b.block()) < self.dominance.rank(a.block()),
            [a, _] => a.is_some(),
        }
    }

    fn eliminate(&mut self, goal: &Polynomial, symbol: Symbol, context: &Context<'ir>) -> bool {
        let (value, sign, range) = self.variables[symbol];
        let wants_least = goal.coefficient(symbol) > 0;
        let helps =
            |fact: &&Polynomial| fact.coefficient(symbol) * goal.coefficient(symbol).signum() > 0;
        let own = Polynomial::from(symbol);
        let of_type = if wants_least { own.plus(-range.low) } else { (-&own).plus(range.high) };

        if context
            .not_negative
            .iter()
            .rev()
            .filter(helps)
            .any(|it| self.prove_by(goal, symbol, it, context))
        {
            return true;
        }
        let defining = self.bounds_by_definition(symbol, wants_least, context);
        if defining.iter().chain([&of_type]).any(|it| self.prove_by(goal, symbol, it, context)) {
            return true;
        }
        for gap in context.not_zero.iter().filter(helps) {
            if self.prove_by(goal, symbol, &gap.plus(-1), context)
                && self.without(gap.plus(-1), |it| it.prove(gap, context))
            {
                return true;
            }
        }
        let Some(source) = value.as_instruction() else { return false };
        match source.as_phi() {
            Some(phi) if self.is_header(phi.block()) => {
                let invariants = self.invariants(phi, sign, wants_least);
                invariants.iter().filter(helps).any(|it| self.prove_by(goal, symbol, it, context))
            }
            Some(phi) if phi.incoming_count() <= MAX_INPUTS => {
                self.edges_into(phi.block()).into_iter().all(|edge| self.prove_on(goal, edge))
            }
            None if source.opcode() == Opcode::Select => {
                [true, false].into_iter().all(|is_taken| {
                    let mut context = context.clone();
                    let compare = source.operand(0).as_instruction();
                    if let Some((compare, relation)) =
                        compare.and_then(|it| Some((it, it.relation()?)))
                    {
                        let relation = if is_taken { relation } else { relation.negated() };
                        self.assume(
                            (compare.operand(0), relation, compare.operand(1)),
                            &mut context,
                        );
                    }
                    let arm =
                        self.exact(source.operand(if is_taken { 1 } else { 2 }), sign, &context);
                    arm.and_then(|it| goal.substitute(symbol, &it))
                        .is_some_and(|it| self.prove(&it, &context))
                })
            }
            _ => false,
        }
    }

    /// Cancels a symbol against a fact. A whole number is not negative if `n` times it is above `-n`.
    fn prove_by(
        &mut self,
        goal: &Polynomial,
        symbol: Symbol,
        fact: &Polynomial,
        context: &Context<'ir>,
    ) -> bool {
        let (scale, factor) = (fact.coefficient(symbol).abs(), goal.coefficient(symbol).abs());
        let rest = goal
            .times(&scale.into())
            .zip(fact.times(&factor.into()))
            .map(|(a, b)| (&a - &b).plus(scale - 1));
        rest.is_some_and(|rest| self.without(fact.clone(), |it| it.prove(&rest, context)))
    }

    fn without(&mut self, fact: Polynomial, prove: impl FnOnce(&mut Self) -> bool) -> bool {
        if self.used.contains(&fact) {
            return false;
        }
        self.used.push(fact);
        let is_proven = prove(self);
        self.used.pop();
        is_proven
    }

    /// Proves a goal for one way into a block, which defines nothing in it but phis.
    fn prove_on(&mut self, goal: &Polynomial, edge: Edge<'ir>) -> bool {
        let context = self.context_on(edge);
        let mut translated = Polynomial::from(goal.constant());
        for symbol in goal.symbols() {
            let (value, sign, _) = self.variables[symbol];
            let phi = value.as_phi().filter(|it| it.block() == edge.to);
            let input = match phi.and_then(|phi| phi.incoming().find(|it| it.1 == edge.from)) {
                Some((input, _)) => self.exact(input, sign, &context),
                None => Some(symbol.into()),
            };
            let Some(part) = input.and_then(|it| it.times(&goal.coefficient(symbol).into())) else {
                return false;
            };
            translated = &translated + &part;
        }
        let used = std::mem::take(&mut self.used);
        let is_proven = self.prove(&translated, &context);
        self.used = used;
        is_proven
    }

    fn edges_into(&self, block: Block<'ir>) -> Vec<Edge<'ir>> {
        self.dominance
            .edges_into(block)
            .filter(|it| self.dominance.is_reachable(it.from))
            .take(MAX_INPUTS + 1)
            .collect()
    }

    fn is_header(&self, block: Block<'ir>) -> bool {
        self.edges_into(block).iter().any(|it| self.dominance.block_dominates(block, it.from))
    }
}
