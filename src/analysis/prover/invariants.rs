//! Guesses what holds of a loop's phis on every trip, and proves it by induction.
//!
//! The guesses are that what an exit tests holds from the start, that a phi moves only one way, and
//! that it moves no faster than another.

use std::mem::take;

use super::contexts::compares_on;
use super::state::{LinearProver, MAX_DOMINATORS, MAX_INPUTS};
use crate::analysis::symbolic::Polynomial;
use crate::analysis::{Check, Edge};
use crate::llvm::{Block, Instruction, Opcode, Phi, Relation, Sign, Value};

/// Only so many phis of a header are related.
const MAX_PHIS: usize = 8;
/// So that a wrong guess leaves steps for the next.
const STEPS_OF_A_GUESS: u32 = 150;
/// How many inductions may be under way at once.
const MAX_HYPOTHESES: u32 = 3;

impl<'ir> LinearProver<'_, 'ir> {
    pub(super) fn known_invariants(&self, header: Block<'ir>) -> Vec<Polynomial> {
        self.known.invariants.get(&header).cloned().unwrap_or_default()
    }

    /// Adds those that may bound a phi on one side.
    pub(super) fn find_invariants(&mut self, phi: Phi<'ir>, sign: Sign, from_below: bool) {
        let (header, edges) = (phi.block(), self.edges_into(phi.block()));
        let (back, entries): (Vec<_>, Vec<_>) =
            edges.iter().partition(|edge| self.dominance.block_dominates(header, edge.from));
        if let ([entry], true) =
            (&entries[..], edges.len() <= MAX_INPUTS && self.known.hypotheses < MAX_HYPOTHESES)
        {
            let (depth, used) = (take(&mut self.depth), take(&mut self.used));
            self.known.hypotheses += 1;
            if self.known.headers.insert(header) {
                self.guess_from_exits(*entry, &back);
            }
            if self.known.tried.insert((phi, sign, from_below)) {
                self.guess_from_movement(phi, sign, from_below, *entry, &back);
            }
            (self.depth, self.used, self.known.hypotheses) =
                (depth, used, self.known.hypotheses - 1);
        }
    }

    fn guess_from_exits(&mut self, entry: Edge<'ir>, back: &[Edge<'ir>]) {
        let (header, latch) = (entry.to, back[0].from);
        let dominator = |&block: &Block<'ir>| {
            self.dominance.immediate_dominator(block).filter(|_| block != header)
        };
        let way = Vec::from_iter(
            [header]
                .into_iter()
                .chain(std::iter::successors(Some(latch), dominator).take(MAX_DOMINATORS)),
        );
        let compares = way
            .windows(2)
            .filter(|pair| Check::of(pair[1]).is_none())
            .flat_map(|pair| compares_on(Edge { from: pair[1], to: pair[0] }));
        for (a, relation, b) in Vec::from_iter(compares.take(MAX_INPUTS)) {
            let at_header = |value: Value<'ir>| {
                let stands_for = |phi: &Phi<'ir>| {
                    phi.value() == value || phi.incoming().any(|input| input == (value, latch))
                };
                let phi = header.phis().take(MAX_PHIS).find(stands_for).map(|phi| phi.value());
                phi.or(Some(value).filter(|&value| self.dominance.is_available_in(value, header)))
            };
            let Some((a, b)) = at_header(a).zip(at_header(b)) else { continue };
            let orders = match relation.as_order(a, b) {
                Some((lower, upper, sign, _)) => vec![(lower, upper, sign)],
                None if relation == Relation::Equal => continue,
                None => vec![(a, b, self.sign), (b, a, self.sign)],
            };
            orders.into_iter().any(|(lower, upper, sign)| {
                let Some(gap) =
                    self.at_header(upper, sign, entry).zip(self.at_header(lower, sign, entry))
                else {
                    return false;
                };
                [1, 0]
                    .into_iter()
                    .any(|least| self.induct((&gap.0 - &gap.1).plus(-least), entry, back))
            });
        }
    }

    fn at_header(&mut self, value: Value<'ir>, sign: Sign, entry: Edge<'ir>) -> Option<Polynomial> {
        let context = self.context_on(entry);
        self.exact(value, sign, &context)
    }

    fn guess_from_movement(
        &mut self,
        phi: Phi<'ir>,
        sign: Sign,
        from_below: bool,
        entry: Edge<'ir>,
        back: &[Edge<'ir>],
    ) {
        let mut moved = |phi: Phi<'ir>| {
            let first = phi.incoming_from(entry.from)?;
            let moved = &self.variable(phi.value(), sign)? - &self.at_header(first, sign, entry)?;
            Some(if from_below { moved } else { -&moved })
        };
        let Some(own) = moved(phi) else { return };
        let counts = |other: Phi<'ir>| {
            let is_step = |instruction: Instruction<'ir>| {
                instruction.opcode() == Opcode::Add
                    && instruction.operand(0) == other.value()
                    && !instruction.operand(1).is_local()
            };
            other.operands().filter_map(Value::as_instruction).any(is_step)
        };
        let others = entry
            .to
            .phis()
            .take(MAX_PHIS)
            .filter(|&other| other != phi && other.ty() == phi.ty() && counts(other));
        let guesses = Vec::from_iter(others.filter_map(moved).map(|other| &own - &other));
        if !self.induct(own, entry, back) {
            guesses.into_iter().for_each(|guess| _ = self.induct(guess, entry, back));
        }
    }

    /// Keeps a guess if it holds on entry, and holds again after a trip that it held on.
    fn induct(&mut self, guess: Polynomial, entry: Edge<'ir>, back: &[Edge<'ir>]) -> bool {
        if guess.as_constant().is_some() || !self.prove_on(&guess, entry) {
            return false;
        }
        let before = self.known.clone();
        self.known.invariants.entry(entry.to).or_default().push(guess.clone());
        // With the hypothesis, more of what the loop's branches test may be known not to wrap.
        self.known.contexts.retain(|edge, _| !self.dominance.block_dominates(entry.to, edge.from));
        let spare = self.steps.saturating_sub(STEPS_OF_A_GUESS);
        self.steps -= spare;
        let holds = back.iter().all(|&edge| self.prove_on(&guess, edge));
        self.steps += spare;
        if !holds {
            self.known = before;
        }
        holds
    }
}
