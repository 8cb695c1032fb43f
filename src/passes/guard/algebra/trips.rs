//! How values move from trip to trip, and how many trips there are.

use super::assumptions::{Assumptions, Fact, Statement};
use super::bounds::Goal;
use super::limits::{Extent, Limit, Side};
use super::symbols::{Algebra, SymbolKind};
use crate::analysis::{Polynomial, Symbol, two_ways};
use crate::graph::Loop;
use crate::llvm::Block;
use crate::passes::guard::terms::Carrier;

impl<'ir> Algebra<'_, 'ir> {
    /// The extent of a join in a loop's header.
    pub(super) fn of_recurrence(
        &mut self,
        own: Symbol,
        id: Loop,
        carrier: Carrier<'ir>,
    ) -> Option<Extent<'ir>> {
        let (nest, trip, mut assumed) =
            (self.nest, self.symbol(SymbolKind::Trip(id)), Assumptions::default());
        let (start, latch) = (nest.start(id), nest.latch(id));
        let [first, next] =
            [nest.entry(id).from, latch].map(|from| self.terms.input(nest, carrier, from));
        let (first, next) = (self.form(first)?, self.form(next)?);
        let next = self.both(&next, (start, &[own, trip]), Some(latch), &mut assumed)?;

        if next.iter().all(|value| value.symbols().all(|symbol| symbol != own)) {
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
            let (_, step) = next.split(own).filter(|(factor, _)| *factor == 1.into())?;
            let goal = Goal { known_by: start, kept: &[], at: Some(latch), uses_facts: false };
            limits.push(
                &first + &self.eliminate(&step, side, goal, &mut assumed)?.times(&trip.into())?,
            );
        }
        let (most, least) = limits.pop().zip(limits.pop())?;
        Some(Extent::between(least, most, assumed))
    }

    /// How often a loop takes its back edge, at most.
    pub(super) fn last_trip(&mut self, id: Loop) -> Option<Limit<'ir>> {
        let (nest, mut found) = (self.nest, Vec::new());
        for block in nest
            .blocks_of(id)
            .rev()
            .filter(|&block| nest.dominance.block_dominates(block, nest.latch(id)))
        {
            let Some((_, targets)) = two_ways(block) else { continue };
            let inside = Vec::from_iter(targets.into_iter().filter(|&it| nest.contains(id, it)));
            let [stay] = inside[..] else { continue };
            for fact in self.edge_facts(block, stay) {
                let is_from_check = fact.is_from_check;
                if is_from_check && !found.is_empty() {
                    continue;
                }
                found.extend(self.last_trip_by(fact, id, block).map(|mut limit| {
                    limit.assumed.is_loose |= is_from_check;
                    limit
                }));
            }
        }
        found.sort_by_key(|limit| limit.assumed.is_loose);
        let mut found = found.into_iter();
        let mut best = found.next()?;
        for other in found.filter(|limit| !limit.assumed.is_loose) {
            if self.is_fixed(&(&best.value - &other.value)) {
                best.value = self.extreme(Side::Least, &best.value, &other.value);
                best.assumed.include(&other.assumed, None);
            }
        }
        Some(best)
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
                    .filter(|value| self.is_fixed(value) && self.interval(value).high > 0)?;
                // A step that is mostly subtracted is not likely to be positive.
                step.parts().any(|(_, coefficient)| coefficient > 0).then_some(())?;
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

    /// How often a loop takes its back edge, if no data decide that.
    pub fn counted_last_trip(&mut self, id: Loop) -> Option<Polynomial> {
        let trip = self.symbol(SymbolKind::Trip(id));
        Some(
            self.extent(trip)
                .side(Side::Most)
                .filter(|limit| !limit.assumed.is_loose)?
                .value
                .clone(),
        )
    }
}
