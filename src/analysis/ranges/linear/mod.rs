//! Proves linear inequalities among several integers, such as `low + (high - low) / 2 < high`.
//!
//! The search takes the latest variable out of its goal by something that bounds it: a branch above,
//! its own definition, or an invariant of its loop. That is Fourier-Motzkin elimination, on demand.
//!
//! It reasons about the program without its `nsw` and `nuw`, since an invariant may name a value that
//! is poison and never used. A flag counts only where a branch or the goal shows that it has held.

mod definitions;
mod invariants;

use std::cell::RefCell;
use std::rc::Rc;

use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::analysis::{Copies, Dominance, Edge, Test, checked_operation, edge_facts, two_ways};
use crate::analysis::{Interval, Polynomial, Symbol};
use crate::llvm::{Block, Instruction, Opcode, Relation, Sign, Value};

/// The steps of all searches for one condition, and the depth of one. Past them it is undecided.
const MAX_STEPS: u32 = 600;
const MAX_DEPTH: u32 = 14;
/// What falls short by more than this has had the end of a type put in, where that cannot help.
const HOPELESS: i128 = 1 << 40;
/// How many blocks above a place are looked at, and how many compares there.
const MAX_DOMINATORS: usize = 48;
const MAX_COMPARES: usize = 24;
/// A phi with more inputs is not taken apart.
const MAX_INPUTS: usize = 4;

type Compare<'ir> = (Value<'ir>, Relation, Value<'ir>);
type Compares<'ir> = SmallVec<[Compare<'ir>; 2]>;

/// What is known at one place.
#[derive(Clone, Default)]
struct Context<'ir> {
    not_negative: Vec<Polynomial>,
    not_zero: Vec<Polynomial>,
    /// Values that are not poison.
    defined: FxHashSet<Value<'ir>>,
}

pub struct LinearProver<'a, 'ir> {
    dominance: &'a Dominance<'ir>,
    copies: Copies<'ir>,
    variables: IndexVec<Symbol, (Value<'ir>, Sign, Interval)>,
    symbols: FxHashMap<(Value<'ir>, Sign), Symbol>,
    compares: RefCell<FxHashMap<Edge<'ir>, Compares<'ir>>>,
    known: invariants::Known<'ir>,
    /// The facts on the path of the search, which are not used twice.
    used: Vec<Polynomial>,
    /// The reading of the goal, under which compares for equality are taken too.
    sign: Sign,
    steps: u32,
    depth: u32,
}

impl<'a, 'ir> LinearProver<'a, 'ir> {
    pub fn new(dominance: &'a Dominance<'ir>) -> Self {
        let (variables, symbols, compares, known, used, steps, depth) = Default::default();
        Self {
            dominance,
            copies: Copies::new(dominance),
            sign: Sign::Unsigned,
            variables,
            symbols,
            compares,
            known,
            used,
            steps,
            depth,
        }
    }

    /// Whether a compare, or the flag of a checked operation, always has this value.
    pub fn proves(&mut self, condition: Instruction<'ir>, value: bool) -> bool {
        let relation = match condition.relation().map(|it| if value { it } else { it.negated() }) {
            Some(Relation::Equal) => return false,
            Some(Relation::NotEqual) => {
                let (a, b) = (condition.operand(0), condition.operand(1));
                let orders = [Sign::Unsigned, Sign::Signed]
                    .map(|sign| [(a, Relation::Less(sign), b), (b, Relation::Less(sign), a)]);
                return orders.iter().any(|both| {
                    let context = self.start(condition, both[0].1.sign());
                    both.iter().any(|&order| self.holds(order, &context))
                });
            }
            other => other,
        };
        let Some(relation) = relation else {
            return !value && self.cannot_overflow(condition) == Some(true);
        };
        let context = self.start(condition, relation.sign());
        self.holds((condition.operand(0), relation, condition.operand(1)), &context)
    }

    /// Forgets the last search, so that no answer depends on those before it.
    fn start(&mut self, condition: Instruction<'ir>, sign: Option<Sign>) -> Context<'ir> {
        (self.known, self.steps, self.sign) =
            (Default::default(), MAX_STEPS, sign.unwrap_or(Sign::Unsigned));
        let mut context = Context::default();
        definitions::mark_defined(condition.value(), &mut context.defined);
        self.context_in(condition.block(), context)
    }

    fn holds(&mut self, order: Compare<'ir>, context: &Context<'ir>) -> bool {
        self.margin(order, context).is_some_and(|value| self.prove(&value, context))
    }

    fn cannot_overflow(&mut self, flag: Instruction<'ir>) -> Option<bool> {
        let (call, opcode, sign) = checked_operation(flag)?;
        // The operation is to lose its check for all its users, so only what holds at it counts.
        let context = &self.start(call, Some(sign));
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
    fn compares_on(&self, edge: Edge<'ir>) -> Compares<'ir> {
        self.compares.borrow_mut().entry(edge).or_insert_with(|| self.find_compares(edge)).clone()
    }

    fn find_compares(&self, edge: Edge<'ir>) -> Compares<'ir> {
        let mut compares = Compares::new();
        let edge_facts =
            two_ways(edge.from).map(|_| edge_facts(edge.from, &self.copies)).into_iter().flatten();
        for fact in edge_facts.filter(|&(block, _)| block == edge.to).flat_map(|(_, facts)| facts) {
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
            std::iter::successors(Some(block), |&block| self.dominance.immediate_dominator(block));
        let dominators = Vec::from_iter(dominators.take(MAX_DOMINATORS));
        let edges = dominators.windows(2).map(|pair| Edge { from: pair[1], to: pair[0] });
        let edges = edges.filter(|&edge| self.dominance.edge_dominates(edge, edge.to));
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
        [a, b].into_iter().for_each(|value| definitions::mark_defined(value, &mut context.defined));
        self.assume((a, relation, b), context);
    }

    fn assume(&mut self, (a, relation, b): Compare<'ir>, context: &mut Context<'ir>) {
        if !matches!(relation, Relation::Equal | Relation::NotEqual) {
            let margin = self.margin((a, relation, b), context);
            context.not_negative.extend(margin);
        } else if let Some(gap) = self.margin((a, Relation::AtMost(self.sign), b), context) {
            let is_equal = relation == Relation::Equal;
            if is_equal { &mut context.not_negative } else { &mut context.not_zero }
                .extend([-&gap, gap]);
        }
    }

    fn interval(&self, value: &Polynomial) -> Interval {
        value.interval(|symbol| self.variables[symbol].2)
    }

    /// Whether a goal is never negative.
    fn prove(&mut self, goal: &Polynomial, context: &Context<'ir>) -> bool {
        let implies_goal = |fact| goal.excess_over(fact) >= Some(0);
        match self.interval(goal) {
            Interval { low: 0.., .. } => return true,
            Interval { high: ..0, .. } => return false,
            _ if context.not_negative.iter().any(implies_goal) => return true,
            _ if goal.constant() < -HOPELESS => return false,
            _ if self.steps == 0 || self.depth == MAX_DEPTH => return false,
            _ => self.steps -= 1,
        }
        self.depth += 1;
        // Arguments tie, and so do the two readings of one value.
        let is_latest =
            |&symbol: &Symbol| goal.symbols().all(|other| !self.is_later(other, symbol));
        let latest = Vec::from_iter(goal.symbols().filter(is_latest));
        let is_proven = latest.into_iter().any(|symbol| self.eliminate(goal, symbol, context));
        self.depth -= 1;
        is_proven
    }

    /// Both dominate one place, and so one of them the other.
    fn is_later(&self, a: Symbol, b: Symbol) -> bool {
        match [a, b].map(|symbol| self.variables[symbol].0.as_instruction()) {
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

        let header = value.as_phi().map(|phi| phi.block()).filter(|&block| self.is_header(block));
        let invariants = header.map_or(Vec::new(), |block| self.known_invariants(block));
        // What is not zero is at least one, once it is shown not to be negative.
        let gaps = Vec::from_iter(context.not_zero.iter().map(|value| value.plus(-1)));
        let facts =
            context.not_negative.iter().rev().chain(&invariants).map(|value| (value, false));
        let mut facts = Vec::from_iter(
            facts.chain(gaps.iter().rev().map(|it| (it, true))).filter(|&(value, _)| helps(&value)),
        );

        // A fact that brings in a later variable may lead anywhere, and so may only be the first step.
        let is_sibling = |symbol: Symbol| {
            header.is_some() && self.variables[symbol].0.as_phi().map(|phi| phi.block()) == header
        };
        let leads_back = |fact: &Polynomial| {
            fact.symbols().all(|it| is_sibling(it) || !self.is_later(it, symbol))
        };
        facts.retain(|&(value, _)| self.used.is_empty() || leads_back(value));
        facts.sort_by_key(|&(value, _)| (goal.excess_over(value) < Some(0), !leads_back(value)));
        for (fact, is_gap) in facts {
            if (goal.excess_over(fact) >= Some(0) || self.prove_by(goal, symbol, fact, context))
                && (!is_gap
                    || self.without(fact.clone(), |prover| prover.prove(&fact.plus(1), context)))
            {
                return true;
            }
        }
        let defining = self.bounds_by_definition(symbol, wants_least, context);
        if defining
            .iter()
            .chain([&of_type])
            .any(|value| self.prove_by(goal, symbol, value, context))
        {
            return true;
        }
        let Some(source) = value.as_instruction() else { return false };
        match source.as_phi() {
            Some(phi) if header.is_some() => {
                self.find_invariants(phi, sign, wants_least);
                let new = self.known_invariants(phi.block()).split_off(invariants.len());
                new.iter().filter(helps).any(|value| self.prove_by(goal, symbol, value, context))
            }
            Some(phi) if phi.incoming_count() <= MAX_INPUTS => {
                self.edges_into(phi.block()).into_iter().all(|edge| self.prove_on(goal, edge))
            }
            None if source.opcode() == Opcode::Select => {
                [true, false].into_iter().all(|is_taken| {
                    let mut context = context.clone();
                    let compare = source.operand(0).as_instruction();
                    if let Some((compare, relation)) =
                        compare.and_then(|instruction| Some((instruction, instruction.relation()?)))
                    {
                        let relation = if is_taken { relation } else { relation.negated() };
                        self.assume(
                            (compare.operand(0), relation, compare.operand(1)),
                            &mut context,
                        );
                    }
                    let arm =
                        self.exact(source.operand(if is_taken { 1 } else { 2 }), sign, &context);
                    arm.and_then(|value| goal.substitute(symbol, &value))
                        .is_some_and(|value| self.prove(&value, &context))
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
        let rest = match (scale, factor) {
            (1, 1) => Some(goal - fact).filter(Polynomial::is_small),
            _ => {
                goal.scaled(scale).zip(fact.scaled(factor)).map(|(a, b)| (&a - &b).plus(scale - 1))
            }
        };
        rest.is_some_and(|rest| self.without(fact.clone(), |prover| prover.prove(&rest, context)))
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
            let phi = value.as_phi().filter(|phi| phi.block() == edge.to);
            let input = match phi.and_then(|phi| phi.incoming_from(edge.from)) {
                Some(input) => self.exact(input, sign, &context),
                None => Some(symbol.into()),
            };
            let Some(part) = input.and_then(|value| value.scaled(goal.coefficient(symbol))) else {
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
            .filter(|edge| self.dominance.is_reachable(edge.from))
            .take(MAX_INPUTS + 1)
            .collect()
    }

    fn is_header(&self, block: Block<'ir>) -> bool {
        self.edges_into(block).iter().any(|edge| self.dominance.block_dominates(block, edge.from))
    }
}
