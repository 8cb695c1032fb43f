//! Lets a variable stay in one register while lanes wait for each other.
//!
//! Lanes that wait hold on to the old value of a variable that others have changed. If they take it
//! from the phi that has the new one, where their input was poison, the old register is free.

use crate::analysis::{Dominance, Edge};
use crate::llvm::{Block, Opcode, Phi, Relation, Use, Value};

/// The most phis that one search visits, and the most uses of a value.
const MAX_STEPS: usize = 64;

/// The phis of `dispatches` are new, and so have no fast-math flags. Adds the phis that it changes.
pub fn share<'ir>(view: &Dominance<'ir>, dispatches: &[Block<'ir>], changed: &mut Vec<Phi<'ir>>) {
    for gate in dispatches.iter().filter_map(|&block| Gate::of(view, block)) {
        gate.edge.from.phis().for_each(|phi| gate.pass_through(phi, changed));
    }
}

/// An edge that is taken if a phi of its block is a number.
struct Gate<'a, 'ir> {
    view: &'a Dominance<'ir>,
    edge: Edge<'ir>,
    label: Phi<'ir>,
    number: Value<'ir>,
}

impl<'a, 'ir> Gate<'a, 'ir> {
    fn of(view: &'a Dominance<'ir>, from: Block<'ir>) -> Option<Self> {
        let branch =
            Some(from.terminator()).filter(|instruction| instruction.is_conditional_branch())?;
        let (label, number) = match branch.operand(0).as_instruction()? {
            test if test.relation() == Some(Relation::Equal) => (test.operand(0), test.operand(1)),
            flag => (flag.value(), flag.ty().integer(true)),
        };
        let label =
            label.as_phi().filter(|phi| phi.block() == from && number.as_integer().is_some())?;
        let to = from.successors().next().filter(|_| view.is_branch(from))?;
        Some(Self { view, edge: Edge { from, to }, label, number })
    }

    /// Behind the edge, lets `phi` stand for an older value of its variable.
    fn pass_through(&self, phi: Phi<'ir>, changed: &mut Vec<Phi<'ir>>) {
        for old in Vec::from_iter(self.candidates(phi)) {
            let is_behind = |operand: &Use<'ir>| {
                self.view.is_reachable(operand.block())
                    && self.view.edge_dominates_use(self.edge, *operand)
                    && operand.user().opcode() == Opcode::Phi
            };
            let uses = Vec::from_iter(old.uses().filter(is_behind));
            let Some(gaps) = (!uses.is_empty()).then(|| self.gaps(phi, old)).flatten() else {
                continue;
            };
            gaps.iter().for_each(|gap| gap.set(old));
            uses.iter().for_each(|operand| operand.set(phi.value()));
            changed.extend(
                uses.iter().chain(&gaps).filter_map(|operand| operand.user().value().as_phi()),
            );
            changed.push(phi);
            return;
        }
    }

    /// Its own inputs: to keep any other value in it may take a copy.
    fn candidates(&self, phi: Phi<'ir>) -> impl Iterator<Item = Value<'ir>> {
        let inputs = phi.operands().take(MAX_STEPS).filter(|operand| operand.is_local());
        inputs.filter(move |&input| {
            input.uses().nth(MAX_STEPS).is_none() && self.is_older(input, phi)
        })
    }

    fn is_older(&self, value: Value<'ir>, phi: Phi<'ir>) -> bool {
        let above = self.view.immediate_dominator(phi.block());
        above.is_some_and(|block| self.view.is_available_before(value, block.terminator()))
    }

    /// Whether `phi` is `old` or poison wherever the edge is taken, and if so the poison inputs.
    fn gaps(&self, phi: Phi<'ir>, old: Value<'ir>) -> Option<Vec<Use<'ir>>> {
        let (mut gaps, mut pending) = (Vec::new(), vec![(phi, self.label)]);
        for _ in 0..MAX_STEPS {
            let Some((phi, label)) = pending.pop() else { return Some(gaps) };
            let labels = label.uses_by_block();
            for input in phi.operand_uses().filter(|operand| operand.value() != old) {
                let label = labels[&input.block()].value();
                if label.as_integer().is_some() && label != self.number {
                    continue;
                }
                if input.value().is_poison() {
                    gaps.push(input);
                    continue;
                }
                let (inner, label) = input.value().as_phi().zip(label.as_phi())?;
                let is_pair = inner.block() == input.block() && label.block() == input.block();
                pending
                    .push(Some((inner, label)).filter(|_| is_pair && self.is_older(old, inner))?);
            }
        }
        None
    }
}

/// What a phi takes in registers. A type without a fixed size counts as a large one.
pub fn bits(phi: Phi<'_>) -> u64 {
    phi.block().function().module().store_size(phi.ty()).map_or(u32::MAX.into(), |bytes| 8 * bytes)
}
