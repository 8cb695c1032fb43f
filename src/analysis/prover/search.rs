//! Takes one variable after another out of a goal, until a constant is left.

use super::state::{Context, LinearProver, MAX_DEPTH, MAX_INPUTS, Variable};
use crate::analysis::symbolic::{Definition, Instructions, Interval, Polynomial, Symbol};
use crate::analysis::{Compare, Condition, Edge, checked_operation};
use crate::llvm::{Block, Instruction, Relation, Sign, Value};

/// The steps of all searches for one condition. Past them it is undecided.
const MAX_STEPS: u32 = 600;
/// What falls short by more than this has had the end of a type put in, where that cannot help.
const HOPELESS: i128 = 1 << 40;

impl<'ir> LinearProver<'_, 'ir> {
    /// Whether a compare, or the flag of a checked operation, always has this value.
    pub fn proves(&mut self, condition: Instruction<'ir>, is_true: bool) -> bool {
        match (Condition { value: condition.value(), is_true }).as_compare(&mut Instructions) {
            None => !is_true && self.cannot_overflow(condition) == Some(true),
            Some((_, Relation::Equal, _)) => false,
            Some((a, Relation::NotEqual, b)) => {
                [Sign::Unsigned, Sign::Signed].into_iter().any(|sign| {
                    let (context, less) = (self.start(condition, sign), Relation::Less(sign));
                    self.holds((a, less, b), &context) || self.holds((b, less, a), &context)
                })
            }
            Some(order @ (_, relation, _)) => {
                let context = self.start(condition, relation.sign().expect("it is an order"));
                self.holds(order, &context)
            }
        }
    }

    /// Forgets the last search, so that no answer depends on those before it.
    fn start(&mut self, condition: Instruction<'ir>, sign: Sign) -> Context<'ir> {
        (self.known, self.steps, self.sign) = (Default::default(), MAX_STEPS, sign);
        let mut context = Context::default();
        context.mark_defined(condition.value());
        self.context_in(condition.block(), context)
    }

    fn holds(&mut self, order: Compare<Value<'ir>>, context: &Context<'ir>) -> bool {
        let Some(goal) = self.margin(order, context) else { return false };
        // With the invariants that a failed search has found, more may be known not to wrap.
        self.prove(&goal, context)
            || !self.known.invariants.is_empty()
                && self
                    .margin(order, context)
                    .is_some_and(|new| new != goal && self.prove(&new, context))
    }

    fn cannot_overflow(&mut self, flag: Instruction<'ir>) -> Option<bool> {
        let (call, opcode, sign) = checked_operation(flag)?;
        // The operation is to lose its check for all its users, so only what holds at it counts.
        let context = &self.start(call, sign);
        let operation = Definition::Arithmetic(opcode, call.operand(0), call.operand(1));
        let result = self.ideal(&operation, sign, true, context)?;
        let range = Interval::of_type(call.operand(0).ty().integer_width()?, sign);
        Some(self.fits(&result, range, context))
    }

    pub(super) fn fits(
        &mut self,
        value: &Polynomial,
        range: Interval,
        context: &Context<'ir>,
    ) -> bool {
        self.prove(&value.plus(-range.low), context)
            && self.prove(&(-value).plus(range.high), context)
    }

    /// Whether a goal is never negative.
    pub(super) fn prove(&mut self, goal: &Polynomial, context: &Context<'ir>) -> bool {
        let implies_goal = |fact| goal.excess_over(fact) >= Some(0);
        match goal.interval(|symbol| self.variables[symbol].interval) {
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
        match [a, b].map(|symbol| self.variables[symbol].value.as_instruction()) {
            [Some(a), Some(b)] if a.block() == b.block() => b.comes_before(a),
            [Some(a), Some(b)] => self.dominance.rank(b.block()) < self.dominance.rank(a.block()),
            [a, _] => a.is_some(),
        }
    }

    fn eliminate(&mut self, goal: &Polynomial, symbol: Symbol, context: &Context<'ir>) -> bool {
        let Variable { value, sign, interval: range } = self.variables[symbol];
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
            facts
                .chain(gaps.iter().rev().map(|gap| (gap, true)))
                .filter(|&(value, _)| helps(&value)),
        );

        // A fact that brings in a later variable may lead anywhere, and so may only be the first step.
        let is_sibling = |symbol: Symbol| {
            header.is_some()
                && self.variables[symbol].value.as_phi().map(|phi| phi.block()) == header
        };
        let leads_back = |fact: &Polynomial| {
            fact.symbols().all(|other| is_sibling(other) || !self.is_later(other, symbol))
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
        match (value.as_phi(), Definition::of(&mut Instructions, value)) {
            (Some(phi), _) if header.is_some() => {
                self.find_invariants(phi, sign, wants_least);
                let new = self.known_invariants(phi.block()).split_off(invariants.len());
                new.iter().filter(helps).any(|value| self.prove_by(goal, symbol, value, context))
            }
            (Some(phi), _) if phi.incoming_count() <= MAX_INPUTS => {
                self.edges_into(phi.block()).into_iter().all(|edge| self.prove_on(goal, edge))
            }
            (_, Some(Definition::Select([test, then, otherwise]))) => {
                [(true, then), (false, otherwise)].into_iter().all(|(is_true, arm)| {
                    let mut context = context.clone();
                    let compare = Condition { value: test, is_true }.as_compare(&mut Instructions);
                    compare.inspect(|&compare| self.assume(compare, &mut context));
                    let arm = self.exact(arm, sign, &context);
                    let goal = arm.and_then(|arm| goal.substitute(symbol, &arm));
                    goal.is_some_and(|goal| self.prove(&goal, &context))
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

    pub(super) fn without(
        &mut self,
        fact: Polynomial,
        prove: impl FnOnce(&mut Self) -> bool,
    ) -> bool {
        if self.used.contains(&fact) {
            return false;
        }
        self.used.push(fact);
        let is_proven = prove(self);
        self.used.pop();
        is_proven
    }

    /// Proves a goal for one way into a block, which defines nothing in it but phis.
    pub(super) fn prove_on(&mut self, goal: &Polynomial, edge: Edge<'ir>) -> bool {
        let context = self.context_on(edge);
        let mut translated = Polynomial::from(goal.constant());
        for symbol in goal.symbols() {
            let Variable { value, sign, .. } = self.variables[symbol];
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

    fn is_header(&self, block: Block<'ir>) -> bool {
        self.edges_into(block).iter().any(|edge| self.dominance.block_dominates(block, edge.from))
    }
}
