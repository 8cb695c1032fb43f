//! Removes phis that carry only one value.

use std::cell::Cell;
use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use crate::analysis::{Dominance, carried_values};
use crate::llvm::{Host, Phi, Remark, Value};

/// Removing a group can expose a `phi(x, undef)`, and the other way round. Past this many turns of
/// that, the rest stays.
const MAX_ROUNDS: usize = 32;

/// How many dominators and phi inputs, over all queries, LLVM may search for proof that a value is not poison.
const POISON_SEARCH_BUDGET: u32 = 1 << 25;

/// Removes the redundant ones among `phis`, which must be reachable. Returns whether there were any.
pub fn remove<'ir>(host: Host<'ir>, dominance: &Dominance<'ir>, mut phis: Vec<Phi<'ir>>) -> bool {
    let mut web = Web { host, dominance, phis: Vec::new(), search_budget: POISON_SEARCH_BUDGET };
    phis.retain(|&phi| !web.plainly_merges(phi));
    let candidates = phis.len();
    web.phis = phis;
    let mut rounds = 0..MAX_ROUNDS;
    while rounds.next().is_some() {
        if web.phis.is_empty() || !web.remove_groups(Undef::IsAValue) {
            break;
        }
        let before = web.phis.len();
        web.remove_groups(Undef::IsNoInput);
        web.remove_partly_undefined();
        if web.phis.len() == before {
            break;
        }
    }
    if let Some(left) = web.phis.first()
        && (rounds.is_empty() || web.search_budget == 0)
    {
        let message = "some phis with undefined inputs may be left: the budget is spent".to_owned();
        host.remark(Remark::missed("Budget", **left, message));
    }
    web.phis.len() < candidates
}

#[derive(Clone, Copy, PartialEq)]
enum Undef {
    IsAValue,
    /// A phi may then stand for an earlier execution of an instruction, so only groups that carry
    /// a constant or an argument can go.
    IsNoInput,
}

struct Web<'a, 'ir> {
    host: Host<'ir>,
    dominance: &'a Dominance<'ir>,
    phis: Vec<Phi<'ir>>,
    search_budget: u32,
}

impl<'ir> Web<'_, 'ir> {
    /// The inputs on edges that can be taken.
    fn inputs(&self, phi: Phi<'ir>) -> impl Iterator<Item = Value<'ir>> {
        let all_reachable =
            self.dominance.tree().preorder().len() == self.dominance.graph().node_count();
        let is_taken = move |index| self.dominance.is_reachable(phi.incoming_block(index));
        let inputs = phi.operands().enumerate();
        inputs.filter(move |&(index, _)| all_reachable || is_taken(index)).map(|(_, input)| input)
    }

    /// A quick test that clears most phis. If an input is no phi, or is a phi with such an input of
    /// its own, then that value reaches `phi` whatever else is removed. Two of them settle it.
    fn plainly_merges(&self, phi: Phi<'ir>) -> bool {
        let is_plain = |value: &Value<'ir>| value.as_phi().is_none() && !value.is_undef_or_poison();
        let mut sources = self.inputs(phi).filter_map(|input| match input.as_phi() {
            Some(inner) => self.inputs(inner).take(2).find(is_plain),
            None => Some(input).filter(|value| !value.is_undef_or_poison()),
        });
        sources.next().is_some_and(|first| sources.any(|other| other != first))
    }

    /// Returns whether some input was `undef` or `poison`.
    fn remove_groups(&mut self, undef: Undef) -> bool {
        let has_undefined_input = Cell::new(false);
        let counts = |input: &Value<'ir>| {
            let is_undefined = input.is_undef_or_poison();
            has_undefined_input.set(has_undefined_input.get() | is_undefined);
            !is_undefined || undef == Undef::IsAValue
        };
        let mut carried =
            carried_values(&self.phis, |phi| self.inputs(phi).filter(counts)).into_iter();
        self.phis.retain(|&phi| {
            let replacement = carried.next().flatten().filter(|value| {
                undef == Undef::IsAValue
                    || value.as_instruction().is_none() && value.is_never_poison()
            });
            replacement.inspect(|&value| replace(phi, value)).is_none()
        });
        has_undefined_input.get()
    }

    /// Folds `phi(x, undef)` and the like, one phi at a time.
    fn remove_partly_undefined(&mut self) {
        let mut order = self.phis.clone();
        order.sort_by_cached_key(|phi| self.dominance.rank(phi.block()));
        let mut pending = VecDeque::from(order);
        let mut kept = FxHashSet::default();
        while let Some(phi) = pending.pop_front() {
            let Some(value) = self.only_defined_input(phi) else {
                kept.insert(phi);
                continue;
            };
            let users = phi.uses().filter_map(|operand| operand.user().as_phi());
            pending.extend(users.filter(|user| kept.remove(user)));
            replace(phi, value);
        }
        self.phis.retain(|phi| kept.contains(phi));
    }

    fn only_defined_input(&mut self, phi: Phi<'ir>) -> Option<Value<'ir>> {
        let (mut only, mut has_undef) = (None, false);
        for input in self.inputs(phi).filter(|&input| input != phi.value()) {
            if input.is_undef_or_poison() {
                has_undef |= !input.is_poison();
            } else if *only.get_or_insert(input) != input {
                return None;
            }
        }
        let Some(only) = only else {
            return Some(if has_undef { phi.ty().undef() } else { phi.ty().poison() });
        };
        // Undef may become any value but poison.
        let stands_in = self.dominance.is_available_in(only, phi.block())
            && (!has_undef || self.is_never_poison(only, phi));
        stands_in.then_some(only)
    }

    fn is_never_poison(&mut self, value: Value<'ir>, at: Phi<'ir>) -> bool {
        // LLVM looks at every input of a phi, each time that it is asked.
        let width = value.as_phi().map_or(0, |phi| phi.incoming_count() as u32);
        self.search_budget = self.search_budget.saturating_sub(width);
        if self.search_budget == 0 && width > 0 {
            return false;
        }
        value.is_never_poison() || {
            let tree = self.dominance.tree();
            let depth = self.dominance.rank(at.block()).map_or(0, |rank| tree.level(rank));
            self.search_budget = self.search_budget.saturating_sub(depth);
            self.search_budget > 0 && self.host.is_never_poison_at(value, *at)
        }
    }
}

fn replace<'ir>(phi: Phi<'ir>, value: Value<'ir>) {
    phi.replace_uses_with(value);
    phi.erase();
}
