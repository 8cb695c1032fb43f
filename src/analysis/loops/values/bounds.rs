//! Bounds a polynomial by putting in the extents of its symbols, the latest first.

use rustc_hash::FxHashSet;

use super::assumptions::{Assumptions, Inequality, Statement};
use super::limits::Limit;
use super::symbols::{Algebra, SymbolKind};
use crate::analysis::loops::nest::ProgramPoint;
use crate::analysis::symbolic::{Polynomial, Side, Symbol};
use crate::llvm::Block;

/// Past either of these there is no bound.
const MAX_STEPS: usize = 64;
const MAX_ASSUMPTIONS: usize = 128;

/// Which symbols are to go, and what may be used for that.
#[derive(Clone, Copy)]
pub(super) struct Goal<'k, 'ir> {
    /// Those that are known by then stay, and so do `kept`.
    pub known_by: ProgramPoint,
    pub kept: &'k [Symbol],
    /// Where the bound is to hold, unless wherever its symbols exist.
    pub at: Option<Block<'ir>>,
    pub uses_facts: bool,
}

impl<'ir> Algebra<'_, 'ir> {
    /// A bound that holds whenever a block runs, in symbols that are known by some point.
    pub fn bound(
        &mut self,
        value: &Polynomial,
        side: Side,
        (at, known_by): (Block<'ir>, ProgramPoint),
        assumed: &mut Assumptions<'ir>,
    ) -> Option<Polynomial> {
        self.eliminate(
            value,
            side,
            Goal { known_by, kept: &[], at: Some(at), uses_facts: true },
            assumed,
        )
    }

    /// Replaces the symbols that equal a polynomial of earlier ones.
    pub fn expand(
        &mut self,
        value: Polynomial,
        at: Block<'ir>,
        assumed: &mut Assumptions<'ir>,
    ) -> Polynomial {
        let goal =
            Goal { known_by: ProgramPoint::OUTSIDE, kept: &[], at: Some(at), uses_facts: false };
        self.expand_for(value, goal, assumed)
    }

    fn open_symbols(&self, value: &Polynomial, goal: Goal<'_, 'ir>) -> Vec<Symbol> {
        let is_open = |symbol: &Symbol| {
            self.defined_at(*symbol) > goal.known_by && !goal.kept.contains(symbol)
        };
        let mut open = Vec::from_iter(value.symbols().filter(is_open));
        open.sort_by_key(|&symbol| std::cmp::Reverse((self.entries[symbol].order, symbol)));
        open.dedup();
        open
    }

    fn expand_for(
        &mut self,
        mut value: Polynomial,
        goal: Goal<'_, 'ir>,
        assumed: &mut Assumptions<'ir>,
    ) -> Polynomial {
        for _ in 0..MAX_STEPS {
            let open = self.open_symbols(&value, goal);
            let replace = |symbol| {
                let extent = self.extent(symbol);
                let (least, most) = extent.exact()?;
                let expanded = value.substitute(symbol, &least.value)?;
                [least, most].iter().for_each(|limit| assumed.include(&limit.assumed, goal.at));
                Some(expanded)
            };
            match open.into_iter().find_map(replace) {
                Some(expanded) => value = expanded,
                None => break,
            }
        }
        value
    }

    pub(super) fn eliminate(
        &mut self,
        value: &Polynomial,
        side: Side,
        goal: Goal<'_, 'ir>,
        assumed: &mut Assumptions<'ir>,
    ) -> Option<Polynomial> {
        let mut value = value.towards(side);
        for _ in 0..MAX_STEPS {
            value = self.expand_for(value, goal, assumed);
            let open = self.open_symbols(&value, goal);
            let Some(&symbol) = open.first() else { return Some(value.towards(side)) };
            if let Some(shorter) = self.with_sum(&value, &open) {
                value = shorter;
                continue;
            }
            let (factor, mut rest) = value.split(symbol)?;
            // A stride whose sign is not known is the sum of two whose signs are.
            let rising = match self.interval(&factor) {
                range if range.low >= 0 => factor.clone(),
                range if range.high <= 0 => 0.into(),
                _ if self.is_fixed(&factor) => self.rising_part(&factor),
                _ => return None,
            };
            for (part, side) in [(&factor - &rising, Side::Most), (rising, Side::Least)] {
                if part != 0.into() {
                    rest =
                        &rest + &self.least_product(&part, symbol, side, &rest, goal, assumed)?;
                }
            }
            value = Some(rest).filter(Polynomial::is_small)?;
        }
        None
    }

    /// The greater of a fixed polynomial and zero, in one symbol for all its multiples.
    fn rising_part(&mut self, factor: &Polynomial) -> Polynomial {
        let scale = factor.parts().last().map_or(1, |(_, coefficient)| coefficient);
        let Some(unit) = factor.divided_by(scale) else { return self.positive(factor.clone()) };
        let positive = self.positive(unit.clone());
        let part = if scale > 0 { positive } else { &unit - &positive };
        part.times(&scale.into()).unwrap_or_else(|| self.positive(factor.clone()))
    }

    /// A lower bound of `factor * symbol`, which is least where the symbol is at `side`.
    fn least_product(
        &mut self,
        factor: &Polynomial,
        symbol: Symbol,
        side: Side,
        rest: &Polynomial,
        goal: Goal<'_, 'ir>,
        assumed: &mut Assumptions<'ir>,
    ) -> Option<Polynomial> {
        // Multiplying a quotient back keeps what the dividend shares with the rest.
        if let (SymbolKind::Quotient(dividend, divisor), Side::Most) =
            (self.kind(symbol).clone(), side)
            && let Some(divisor) = divisor.as_constant()
            && let Some(multiple) = factor.divided_by(divisor)
        {
            assumed.assume(dividend.clone(), goal.at);
            return multiple.times(&dividend);
        }
        let mut limit = self.extent(symbol).side(side).cloned();
        // A run is as long as its tests allow, so no branch has a tighter limit for its trips.
        let is_run_trip = self.nest.is_run() && matches!(self.kind(symbol), SymbolKind::Trip(_));
        let facts = goal.at.filter(|_| goal.uses_facts && !is_run_trip).map(|at| self.facts(at));
        for fact in facts.unwrap_or_default().iter() {
            let (Statement::NotNegative(known) | Statement::NotZero(known, _)) = &fact.statement;
            // A check names the length of an array, which is far more than the loop may need.
            if fact.is_from_check || self.last_symbol(known) != Some(symbol) {
                continue;
            }
            let varying = |this: &Self, limit: &Polynomial| {
                let all = factor.times(limit).map(|value| &value + rest);
                all.map_or(usize::MAX, |all| this.open_symbols(&all, goal).len())
            };
            let Some(mut tighter) = self.limit_by(&fact.statement, symbol, side, limit.as_ref())
            else {
                continue;
            };
            match &limit {
                Some(old) if self.is_fixed(&(&old.value - &tighter.value)) => {
                    tighter.value = self.extreme(side.opposite(), &old.value, &tighter.value);
                    tighter.assumed.include(&old.assumed, None);
                }
                Some(old) if varying(self, &old.value) <= varying(self, &tighter.value) => continue,
                _ => {}
            }
            tighter.assumed.include(&fact.assumed, None);
            limit = Some(tighter);
        }
        let limit = limit?;
        assumed.include(&limit.assumed, goal.at);
        factor.times(&limit.value)
    }

    /// What a statement says about one side of its last symbol.
    fn limit_by(
        &mut self,
        statement: &Statement,
        symbol: Symbol,
        side: Side,
        old: Option<&Limit<'ir>>,
    ) -> Option<Limit<'ir>> {
        let (Statement::NotNegative(known) | Statement::NotZero(known, _)) = statement;
        let (factor, rest) = known.split(symbol)?;
        let value = match (statement, side, factor.as_constant()?) {
            (Statement::NotNegative(_), Side::Least, 1) => -&rest,
            (Statement::NotNegative(_), Side::Most, step @ ..0) => {
                self.quotient(rest, (-step).into())
            }
            (Statement::NotZero(..), ..) if &factor.times(&old?.value)? + &rest == 0.into() => {
                old?.value.plus(if side == Side::Least { 1 } else { -1 })
            }
            _ => return None,
        };
        Some(Limit::from(value))
    }

    /// Fixed polynomials such that the assumptions hold if none of them is negative. Nothing if an
    /// assumption is false, or has no bound.
    pub fn settle(&mut self, assumed: &Assumptions<'ir>) -> Option<Vec<Polynomial>> {
        let (mut pending, mut seen) = (assumed.list.clone(), FxHashSet::default());
        let mut tests = Vec::new();
        while let Some(assumption) = pending.pop() {
            if self.interval(&assumption.value).low >= 0 || !seen.insert(assumption.clone()) {
                continue;
            }
            let mut assumed = Assumptions::default();
            let least = self.least_of(&assumption, &mut assumed)?;
            match self.interval(&least) {
                range if range.low >= 0 => {}
                range if range.high >= 0 && self.is_computable(&least) => tests.push(least),
                _ => return None,
            }
            pending.extend(assumed.list);
            (seen.len() <= MAX_ASSUMPTIONS).then_some(())?;
        }
        Some(tests)
    }

    /// Whether it follows from the types, the branches and the assumptions behind its bounds.
    pub fn needs_no_test(&mut self, assumption: &Inequality<'ir>) -> bool {
        self.interval(&assumption.value).low >= 0 || {
            let least = self.least_of(assumption, &mut Assumptions::default());
            least.is_some_and(|least| self.interval(&least).low >= 0)
        }
    }

    /// A fixed polynomial that what is assumed never falls below.
    fn least_of(
        &mut self,
        assumption: &Inequality<'ir>,
        assumed: &mut Assumptions<'ir>,
    ) -> Option<Polynomial> {
        let at = assumption.at.expect("each assumption has a place by now");
        let (value, facts) = (self.expand(assumption.value.clone(), at, assumed), self.facts(at));
        let known = facts.iter().find(|fact| match &fact.statement {
            Statement::NotNegative(known) => value.excess_over(known) >= Some(0),
            Statement::NotZero(..) => false,
        });
        let Some(fact) = known else {
            return self.bound(&value, Side::Least, (at, ProgramPoint::OUTSIDE), assumed);
        };
        assumed.include(&fact.assumed, None);
        Some(0.into())
    }
}
