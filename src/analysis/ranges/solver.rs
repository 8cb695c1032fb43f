//! Solves the constraints one strongly connected component at a time, operands first.
//!
//! Within a cycle, ranges grow from nothing with widening until they hold, and are then narrowed.
//! The bound of a sigma is an operand like any other, so it is either solved before the sigma's
//! component or together with it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};

use super::Range;
use super::constraints::{Constraints, Rule, Term};
use crate::graph::{Component, Components, Digraph, Lists};

/// A phi that still grows after this many visits widens to the bounds that its cycle is compared with.
const VISITS_BEFORE_WIDENING: u8 = 2;
/// After this many it widens to the ends of its type.
const VISITS_WITH_STOPS: u8 = 12;
/// A term that is visited more often than this gives up, so the work is linear in the graph.
const MAX_VISITS: u8 = 48;
const MAX_NARROWING_VISITS: u8 = 6;

pub(super) fn solve(constraints: &Constraints) -> IndexVec<Term, Range> {
    let mut operands = Lists::with_capacity(constraints.len(), 2 * constraints.len());
    constraints.iter().for_each(|constraint| _ = operands.push(constraint.operands()));
    let graph = Digraph::new(operands);
    let components = Components::new(graph.successor_lists());
    let mut solver = Solver {
        constraints,
        graph: &graph,
        components: &components,
        ranges: constraints
            .iter()
            .map(|constraint| Range::empty(constraint.limit.width()))
            .collect(),
        visits: index_vec![0; constraints.len()],
        is_pending: FixedBitSet::with_capacity(constraints.len()),
    };
    for (component, terms) in components.iter() {
        match *terms {
            [term] if !graph.successors(term).contains(&term) => {
                solver.ranges[term] = constraints[term].evaluate(&solver.ranges);
            }
            _ => solver.solve_cycle(component, terms),
        }
    }
    solver.ranges
}

struct Solver<'a> {
    constraints: &'a Constraints,
    /// Edges lead from terms to their operands.
    graph: &'a Digraph,
    components: &'a Components,
    ranges: IndexVec<Term, Range>,
    visits: IndexVec<Term, u8>,
    is_pending: FixedBitSet,
}

impl Solver<'_> {
    fn solve_cycle(&mut self, component: Component, terms: &[Term]) {
        let (constraints, graph) = (self.constraints, self.graph);
        let stops = self.stops(terms);
        self.iterate(component, terms, MAX_VISITS, |term, visit, old, new| {
            let limit = constraints[term].limit;
            // A cycle that computes anything has a phi that is no mere copy.
            let closes_cycle = || {
                constraints[term].original == term
                    && graph.successors(term).iter().any(|&input| input >= term)
            };
            match visit {
                MAX_VISITS => limit,
                _ if visit <= VISITS_BEFORE_WIDENING || !closes_cycle() => old.join(new),
                _ if visit <= VISITS_WITH_STOPS => old.widen(new, &stops).meet(limit),
                _ => old.widen(new, &[]).meet(limit),
            }
        });
        self.iterate(component, terms, MAX_NARROWING_VISITS, |_, _, old, new| old.meet(new));
    }

    /// The known bounds of the component's sigmas, and their neighbours.
    fn stops(&self, terms: &[Term]) -> Vec<u128> {
        let mut stops = Vec::new();
        for &term in terms {
            if let Rule::Sigma(_, _, bound) = self.constraints[term].rule {
                let (range, mask) = (self.ranges[bound], self.ranges[bound].mask());
                let ends = range.spans().flat_map(|(first, last)| [first, last]);
                stops.extend(
                    ends.flat_map(|end| {
                        [end.wrapping_sub(1) & mask, end, end.wrapping_add(1) & mask]
                    }),
                );
            }
        }
        stops.sort_unstable();
        stops.dedup();
        stops
    }

    /// Sweeps the terms in order, again and again, visiting those whose operands have changed.
    /// `update` gets a term, the count of its visits, its range, and what its rule now gives.
    fn iterate(
        &mut self,
        component: Component,
        terms: &[Term],
        max_visits: u8,
        update: impl Fn(Term, u8, Range, Range) -> Range,
    ) {
        for &term in terms {
            self.visits[term] = 0;
            self.is_pending.insert(term.index());
        }
        let mut pending: BinaryHeap<_> = terms.iter().map(|&term| Reverse((0u32, term))).collect();
        while let Some(Reverse((sweep, term))) = pending.pop() {
            self.is_pending.remove(term.index());
            self.visits[term] += 1;
            let (old, new) = (self.ranges[term], self.constraints[term].evaluate(&self.ranges));
            self.ranges[term] = update(term, self.visits[term], old, new);
            if self.ranges[term] == old {
                continue;
            }
            for &user in self.graph.predecessors(term) {
                if self.components.of(user) == component
                    && self.visits[user] < max_visits
                    && !self.is_pending.put(user.index())
                {
                    pending.push(Reverse((sweep + u32::from(user <= term), user)));
                }
            }
        }
    }
}
