//! How values move from trip to trip, and how many trips there are.

use super::assumptions::{Assumptions, Fact, Statement};
use super::bounds::Goal;
use super::limits::{Extent, Limit};
use super::symbols::{Algebra, SymbolKind};
use super::terms::Carrier;
use crate::analysis::symbolic::{Polynomial, Side, Symbol};
use crate::analysis::two_ways;
use crate::graph::Loop;
use crate::llvm::{Block, Sign};

impl<'ir> Algebra<'_, 'ir> {
    /// The extent of joins in a loop's header.
    pub(super) fn of_recurrence(&mut self, sum: &Polynomial, id: Loop) -> Option<Extent<'ir>> {
        let (nest, trip, mut assumed) =
            (self.nest, self.symbol(SymbolKind::Trip(id)), Assumptions::default());
        let (start, latch) = (nest.start(id), nest.latch(id));
        let (first, next) =
            (self.input_form(sum, nest.entry(id).from)?, self.input_form(sum, latch)?);
        let kept = Vec::from_iter(sum.symbols().chain([trip]));
        let next = self.both(&next, (start, &kept), Some(latch), &mut assumed)?;
        let names_own =
            |value: &Polynomial| value.symbols().any(|symbol| sum.coefficient(symbol) != 0);

        if !next.iter().any(names_own) {
            // It lags a trip behind something else, which must fit its first value.
            let (step, rest) = next[0].split(trip).filter(|_| next[0] == next[1])?;
            let gap = &(&rest - &step) - &first;
            gap.as_constant().is_none_or(|gap| gap == 0).then_some(())?;
            [-&gap, gap].into_iter().for_each(|value| assumed.assume(value, Some(nest.header(id))));
            let value = &first + &step.times(&trip.into())?;
            return Some(Extent::between(value.clone(), value, assumed));
        }
        let mut limits = Vec::new();
        for (side, next) in Side::BOTH.into_iter().zip(next) {
            let step = Some(&next - sum).filter(|step| !names_own(step))?;
            let goal = Goal { known_by: start, kept: &[], at: Some(latch), uses_facts: false };
            limits.push(
                &first + &self.eliminate(&step, side, goal, &mut assumed)?.times(&trip.into())?,
            );
        }
        let (most, least) = limits.pop().zip(limits.pop())?;
        Some(Extent::between(least, most, assumed))
    }

    /// The very value of a join in a loop's header, if its steps would be poison had they wrapped.
    /// `own` is that value's symbol.
    pub(super) fn promised_counter(
        &mut self,
        own: Symbol,
        header: Block<'ir>,
        carrier: Carrier<'ir>,
        sign: Sign,
    ) -> Option<Polynomial> {
        let (nest, id) = (self.nest, self.nest.headed_by(header)?);
        let [first, next] =
            [nest.entry(id).from, nest.latch(id)].map(|from| self.terms.input(nest, carrier, from));
        let step = &self.promised(next, sign)? - &own.into();
        self.is_known_by(&step, nest.start(id)).then_some(())?;
        let moved = step.times(&self.symbol(SymbolKind::Trip(id)).into())?;
        Some(&self.low_bits(first, self.width(first)?, sign)? + &moved)
    }

    /// How often a loop takes its back edge, at most. Each exit that all trips pass gives a limit.
    pub(super) fn last_trip(&mut self, id: Loop) -> Option<Limit<'ir>> {
        let (nest, mut facts) = (self.nest, Vec::new());
        if nest.is_run() {
            return Some(Polynomial::from(self.symbol(SymbolKind::RunLength)).plus(-1).into());
        }
        let is_passed = |&block: &Block<'ir>| nest.dominance.block_dominates(block, nest.latch(id));
        for block in nest.blocks_of(id).rev().filter(is_passed) {
            let targets = two_ways(block).into_iter().flat_map(|(_, targets)| targets);
            if let [stay] = Vec::from_iter(targets.filter(|&to| nest.contains(id, to)))[..] {
                facts.extend(self.edge_facts(block, stay).into_iter().map(|fact| (block, fact)));
            }
        }
        let (likely, others): (Vec<_>, Vec<_>) =
            facts.into_iter().partition(|(_, fact)| self.is_likely_exit(fact, id));
        let (count, mut least) = (likely.len(), None::<Limit<'ir>>);
        for (index, (block, fact)) in likely.into_iter().chain(others).enumerate() {
            if least.is_some() && index >= count {
                break;
            }
            match (self.last_trip_by(fact.clone(), id, block), &mut least) {
                (Some(limit), None) => {
                    self.exits.insert(id, (block, fact));
                    least = Some(limit);
                }
                (Some(other), Some(least)) if self.is_fixed(&(&least.value - &other.value)) => {
                    least.value = self.extreme(Side::Least, &least.value, &other.value);
                    least.assumed.include(&other.assumed, None);
                }
                _ => {}
            }
        }
        least
    }

    /// The first trip on which a fact, which every full trip shows at a block, no longer holds.
    fn last_trip_by(&mut self, fact: Fact<'ir>, id: Loop, at: Block<'ir>) -> Option<Limit<'ir>> {
        let (trip, mut assumed) = (self.symbol(SymbolKind::Trip(id)), fact.assumed);
        let (start, header) = (self.nest.start(id), Some(self.nest.header(id)));
        let (distance, step) = match fact.statement {
            Statement::NotNegative(margin) => {
                let goal = Goal { known_by: start, kept: &[trip], at: Some(at), uses_facts: false };
                let (factor, rest) =
                    self.eliminate(&margin, Side::Most, goal, &mut assumed)?.split(trip)?;
                let step = Some(-&factor)
                    .filter(|step| self.is_fixed(step) && self.seems_positive(step))?;
                assumed.assume(step.plus(-1), header);
                (&rest + &step, step)
            }
            Statement::NotZero(difference, bits) => {
                let [least, most] =
                    self.both(&difference, (start, &[trip]), Some(at), &mut assumed)?;
                let (factor, rest) = least.split(trip).filter(|_| least == most)?;
                let step = factor.as_constant().filter(|&step| step != 0)?;
                let mut distance = if step > 0 { -&rest } else { rest };
                if let Some(number) = distance.as_constant() {
                    distance = number.rem_euclid(1 << bits).into();
                } else if self.is_fixed(&distance)
                    && distance.symbols().any(|symbol| self.is_address(symbol))
                {
                    distance = self.symbol(SymbolKind::Wrapped(distance, bits)).into();
                }
                // It must not step over the end.
                let step = Polynomial::from(step.abs());
                let reached = self.quotient(distance.clone(), step.clone()).times(&step)?;
                assumed.assume(&reached - &distance, header);
                (distance, step)
            }
        };
        assumed.assume(distance.clone(), header);
        Some(Limit { value: self.quotient(distance, step), assumed })
    }
}
