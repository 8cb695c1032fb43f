//! `no-undef`: real values for the edges on which a carried value does not matter.

use rustc_hash::FxHashSet;

use crate::analysis::{Dominance, Edge};
use crate::llvm::{Host, Phi, Value};
use crate::transform::redundant_phis;

/// How many values of a phi's web are considered, and how many neighbours of each.
const MAX_RELATIVES: usize = 16;

/// Replaces each undefined input by a value that is related to its phi and exists on its edge, since
/// the two can then share a register. Failing that it takes the type's zero, if it has one.
pub fn fill<'ir>(dominance: &Dominance<'ir>, phis: &[Phi<'ir>]) {
    let mut choices = Vec::new();
    for &phi in phis {
        let mut undefined =
            phi.operand_uses().filter(|input| input.value().is_undef_or_poison()).peekable();
        let relatives = if undefined.peek().is_some() { relatives(phi) } else { continue };
        for input in undefined {
            let edge = Edge { from: phi.incoming_block(input.index()), to: phi.block() };
            let real = real_value(dominance, &relatives, edge);
            // The program's own `undef` may become anything but poison.
            let real = real.filter(|_| input.value().is_poison());
            choices.extend(real.or(phi.ty().zero()).map(|value| (input, value)));
        }
    }
    choices.into_iter().for_each(|(input, value)| input.set(value));
}

pub fn real_value<'ir>(
    dominance: &Dominance<'ir>,
    relatives: &[Value<'ir>],
    edge: Edge<'ir>,
) -> Option<Value<'ir>> {
    relatives.iter().copied().find(|&relative| dominance.is_available_on(relative, edge))
}

/// The values that flow into or out of a phi through other phis, nearest first.
pub fn relatives(phi: Phi<'_>) -> Vec<Value<'_>> {
    let mut found = vec![phi.value()];
    let mut next = 0;
    while let Some(&value) = found.get(next) {
        next += 1;
        let Some(phi) = value.as_phi() else { continue };
        let inputs = phi.operands().filter(|input| input.is_local());
        let users = phi
            .uses()
            .take(MAX_RELATIVES)
            .filter_map(|operand| operand.user().as_phi())
            .map(|found| found.value());
        for relative in inputs.take(MAX_RELATIVES).chain(users) {
            if found.len() < MAX_RELATIVES && !found.contains(&relative) {
                found.push(relative);
            }
        }
    }
    found.rotate_left(1);
    found
}

/// Fills and thins out the phis that a step has made.
pub fn tidy<'ir>(
    host: Host<'ir>,
    dominance: &Dominance<'ir>,
    mut phis: Vec<Phi<'ir>>,
    no_undef: bool,
) {
    let mut seen = FxHashSet::default();
    phis.retain(|&phi| seen.insert(phi));
    if no_undef {
        fill(dominance, &phis);
    }
    host.forget_analyses(dominance.function());
    redundant_phis::remove(host, dominance, phis);
}
