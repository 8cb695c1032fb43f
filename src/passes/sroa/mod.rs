//! `ssa-sroa`: splits allocas into slices, and promotes those to SSA values.
//!
//! ```text
//! store i32 %x, ptr %a
//! store i32 %y, ptr %a.4
//! call void @llvm.memcpy(ptr %b, ptr %a, i64 8)    =>    ret i32 %y
//! %v = load i32, ptr %b.4
//! ret i32 %v
//! ```
//!
//! [`stack`] lists the accesses as ranges of bytes, [`marks`] spreads those across copies, and
//! [`slices`] and [`homes`] cut all allocas at once. [`crate::graph::ssa`] plans their phis.
//! [`rewrite`] moves [`pieces`] through that plan, so a copy makes no instruction, and [`values`]
//! makes only those that a remaining user asks for.
//!
//! An alloca whose address was held in a promoted one gets a later round, as does one that
//! [`choices`] frees. Such a round looks at its uses alone.

pub mod check;
mod choices;
mod debug_info;
mod homes;
mod indices;
mod marks;
mod memory;
mod pieces;
mod remarks;
mod rewrite;
mod slices;
mod spelling;
mod stack;
mod uses;
mod values;
mod webs;
mod workspace;

use std::mem::take;

use index_vec::index_vec;
use memory::Memory;
use remarks::Remarks;
use rewrite::Rewrite;
use rustc_hash::FxHashSet;
use slices::{Slice, Slices};
use stack::{Stack, Usage};
use uses::Obstacle;
use values::Values;
use workspace::Spare;

use super::declare::{Outcome, Pass, Passes, modes, options};
use crate::analysis::Dominance;
use crate::graph::UnionFind;
use crate::graph::ssa::{Form, Planner};
use crate::llvm::{Changed, Function, Host, Instruction, Opcode};
use crate::transform::redundant_phis;
use crate::transform::rounds::Rounds;

pub const PASSES: Passes = &[&Pass::transform(
    c"ssa-sroa",
    "Splits allocas into slices, and promotes those to SSA values. Replaces sroa.",
    run,
)
.after("no-op-function")
.aimed_at_by(&["aggregates"])
.modes(&["", "preserve-cfg;check", "modify-cfg;check"])];

options! {
    struct Options {
        cfg: Branching,
        /// run the function before and after, and compare what it does
        check: bool,
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Branching {
    #[default]
    Allowed,
    Forbidden,
}

modes!(Branching {
    /// branch round an access through a select or a phi, if that frees an alloca (default)
    "modify-cfg" => Branching::Allowed,
    /// leave the blocks and edges as they are
    "preserve-cfg" => Branching::Forbidden,
});

/// A round may carry so many marks across copies and access so many slices, and so many more for each
/// event. Past that it promotes only the allocas that have one type.
const BUDGET: usize = 1 << 22;
const BUDGET_PER_EVENT: usize = 64;
/// After so many rounds, no alloca waits any more for one that it copies to or from.
const PATIENT_ROUNDS: usize = 12;

/// What the pass keeps from one function to the next. Nothing in it bears on the outcome.
#[derive(Default)]
struct Workspace {
    planner: Planner,
    spares: Spares,
}

#[derive(Default)]
struct Spares {
    stack: stack::Spares,
    slices: Spare<Slice<'static>>,
    rewrite: rewrite::Spares,
}

struct Promotion<'a, 'ir> {
    host: Host<'ir>,
    function: Function<'ir>,
    planner: &'a mut Planner,
    spares: &'a mut Spares,
    remarks: Option<Remarks<'ir>>,
    changed: Changed,
    rounds: Rounds,
    /// The allocas that only a choice of addresses keeps in memory.
    chosen: FxHashSet<Instruction<'ir>>,
    /// Those that have waited, and those that they have waited for.
    waiting: Vec<Instruction<'ir>>,
}

fn run<'ir>(host: Host<'ir>, function: Function<'ir>, options: &Options) -> Outcome {
    let allocas = Vec::from_iter(
        function
            .entry()
            .instructions()
            .filter(|instruction| instruction.opcode() == Opcode::Alloca),
    );
    let witness = (options.check && !allocas.is_empty()).then(|| check::Witness::record(function));
    let changed = host.with_workspace(|Workspace { planner, spares }| {
        let remarks = host.wants_remarks(function).then(Remarks::default);
        let (changed, (rounds, chosen, waiting)) = (Changed::Nothing, Default::default());
        let mut promotion = Promotion {
            host,
            function,
            planner,
            spares,
            remarks,
            changed,
            rounds,
            chosen,
            waiting,
        };
        if !allocas.is_empty() {
            promotion.run(&allocas, options.cfg == Branching::Allowed);
        }
        promotion.remarks.into_iter().for_each(|remarks| remarks.finish(host, function));
        promotion.changed
    });
    witness
        .filter(|_| changed != Changed::Nothing)
        .map_or(Ok(()), |original| original.verify(function))?;
    Ok(changed)
}

impl<'ir> Promotion<'_, 'ir> {
    fn run(&mut self, allocas: &[Instruction<'ir>], may_branch: bool) {
        let mut dominance = Dominance::new(self.function);
        let stack = Stack::of_function(&dominance, allocas, &mut self.spares.stack);
        let mut next = self.round(&dominance, stack, true);
        while !self.rounds.is_spent() {
            if next.is_empty() && !self.chosen.is_empty() {
                let mut chosen = Vec::from_iter(take(&mut self.chosen));
                dominance.sort(&mut chosen);
                let changed;
                (next, changed) = choices::unfold(self.host, &dominance, chosen, may_branch);
                self.changed = self.changed.max(changed);
                self.rounds.charge(self.function.instructions().count(), self.planner, &dominance);
                if changed == Changed::ControlFlow {
                    self.host.forget_analyses(self.function);
                    dominance = Dominance::new(self.function);
                }
            }
            let may_wait = !next.is_empty() && self.rounds.count() < PATIENT_ROUNDS;
            next.append(&mut self.waiting);
            if next.is_empty() {
                return;
            }
            let mut seen = FxHashSet::default();
            next.retain(|&instruction| seen.insert(instruction));
            let (stack, uses) = Stack::of_allocas(&dominance, &next, &mut self.spares.stack);
            next = self.round(&dominance, stack, may_wait);
            self.rounds.charge(uses, self.planner, &dominance);
        }
    }

    /// Returns the allocas whose address is now stored in fewer places.
    fn round(
        &mut self,
        dominance: &Dominance<'ir>,
        mut stack: Stack<'ir>,
        may_wait: bool,
    ) -> Vec<Instruction<'ir>> {
        let Self { host, function, .. } = *self;
        for slot in &stack.slots {
            match slot.obstacle {
                Some((Obstacle::Chosen, _)) => _ = self.chosen.insert(slot.alloca),
                _ if self.chosen.is_empty() => {}
                _ => _ = self.chosen.remove(&slot.alloca),
            }
        }
        if may_wait {
            self.wait_for_neighbours(&mut stack);
        }
        let slices = plan(function, &mut stack, &mut self.spares.slices);
        self.remarks.iter_mut().for_each(|log| log.note_round(host, function, &stack, &slices));
        let acts = stack.slots.iter().any(|slot| slot.is_active);
        let released = if acts { self.apply(dominance, &stack, &slices) } else { Vec::new() };
        self.spares.slices.keep(slices.raw);
        stack.release(&mut self.spares.stack);
        released
    }

    fn apply(
        &mut self,
        dominance: &Dominance<'ir>,
        stack: &Stack<'ir>,
        slices: &Slices<'ir>,
    ) -> Vec<Instruction<'ir>> {
        let Self { host, function, .. } = *self;
        self.changed = self.changed.max(Changed::Instructions);
        for slot in stack.slots.iter().filter(|slot| slot.is_active && slot.has_needless_uses) {
            uses::drop_needless(dominance, slot.alloca);
        }
        let memory = Memory::allocate(stack, slices);
        self.remarks.iter_mut().for_each(|remarks| remarks.note_remainders(stack, &memory));

        let accesses = rewrite::accesses(stack, slices, &mut self.spares.rewrite);
        let (graph, tree) = (dominance.graph(), dominance.tree());
        let ssa = self.planner.plan(graph, tree, slices.len(), &accesses, Form::Pruned);
        let values = Values::new(function, dominance.cfg(), (stack, slices, &memory), ssa);
        let rewrite = Rewrite::run(host, values, &mut self.spares.rewrite);
        if function.has_debug_info() {
            debug_info::describe(&rewrite, &accesses);
        }
        let (phis, released) = rewrite.finish(&mut self.spares.rewrite);
        self.spares.rewrite.accesses.keep(accesses.raw);
        redundant_phis::remove(host, dominance, phis);
        released
    }

    /// A copy to an alloca that a later round may free is best split when the uses of both are known.
    fn wait_for_neighbours(&mut self, stack: &mut Stack<'ir>) {
        let Stack { slots, events, .. } = stack;
        let is_hopeful = |slot: &stack::Slot<'ir>| {
            slot.obstacle.is_some_and(|(obstacle, _)| obstacle.may_pass())
        };
        let copies = events.iter().filter_map(|event| Some([event.from?.slot, event.to?.slot]));
        let copies = copies
            .filter(|ends| ends.iter().all(|&end| slots[end].is_active || is_hopeful(&slots[end])));
        if !copies.clone().flatten().any(|slot| is_hopeful(&slots[slot])) {
            return;
        }
        let (mut groups, mut waits) = (UnionFind::new(slots.len()), index_vec![false; slots.len()]);
        for [from, to] in copies.clone() {
            let [from, to] = [from, to].map(|slot| groups.find(slot));
            groups.attach(from, to);
        }
        copies
            .flatten()
            .filter(|&slot| is_hopeful(&slots[slot]))
            .for_each(|slot| waits[groups.find(slot)] = true);
        for (_, slot) in slots.iter_mut_enumerated().filter(|&(id, _)| waits[groups.find(id)]) {
            slot.is_active = false;
            self.waiting.push(slot.alloca);
        }
    }
}

/// Cuts the active slots, and leaves only the events of those that are to be replaced.
fn plan<'ir>(
    function: Function<'ir>,
    stack: &mut Stack<'ir>,
    spare: &mut Spare<Slice<'static>>,
) -> Slices<'ir> {
    stack.forget_inactive();
    if !stack.slots.iter().any(|slot| slot.is_active && slot.usage == Usage::Mixed) {
        return slices::cut(function, stack, &[], spare);
    }
    let mut budget = BUDGET + BUDGET_PER_EVENT * stack.events.len();
    let slices = marks::find(function.module(), stack, &mut budget)
        .map(|marks| slices::cut(function, stack, &marks, spare));
    let touched: usize = stack
        .events
        .iter()
        .flat_map(|event| event.places())
        .map(|place| place.slices().len())
        .sum();
    let Some(mut slices) = slices.filter(|_| touched <= budget) else {
        for slot in
            stack.slots.iter_mut().filter(|other| other.is_active && other.usage == Usage::Mixed)
        {
            slot.block(Obstacle::Budget, slot.alloca);
        }
        stack.forget_inactive();
        return slices::cut(function, stack, &[], spare);
    };
    homes::settle(function, stack, &mut slices);
    stack.forget_inactive();
    slices
}
