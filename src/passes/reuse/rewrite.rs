//! Carries the chosen values in phis.

use std::collections::{BTreeMap, BTreeSet};

use super::body::{Body, Id, Runs};
use super::history::{History, record};
use super::matching::Link;
use super::prologue::Prologue;
use super::study::{DONE, Study};
use super::warm_up::Gate;
use super::{claims, hoisting, warm_up};
use crate::analysis::Dominance;
use crate::analysis::maths::Errors;
use crate::llvm::{Binary, Block, Builder, Changed, Host, Instruction, Phi, Value};
use crate::transform::guard::{Expander, Guard};
use crate::transform::{Repair, barriers, checker, dead_code, split_edges};

/// First values need a block that runs only if the loop does. Returns whether one had to be added.
pub fn add_preheaders<'ir>(dominance: &Dominance<'ir>, studies: &mut [Study<'_, 'ir>]) -> bool {
    let only_jumps = |block: Block<'ir>| {
        block.successors().len() == 1 && block.terminator().operand_count() == 1
    };
    let entries = studies.iter_mut().map(|study| &mut study.body.entry);
    let shared = Vec::from_iter(entries.filter(|entry| !only_jumps(entry.from)));
    let edges = Vec::from_iter(shared.iter().map(|entry| **entry));
    let preheaders =
        split_edges(dominance, &edges).expect("the study has only edges that can be split");
    shared.into_iter().zip(preheaders).for_each(|(entry, preheader)| entry.from = preheader);
    !edges.is_empty()
}

/// Each loop has a preheader. If `is_checked`, the consumers stay, and are compared with what would take
/// their place.
pub fn apply<'ir>(host: Host<'ir>, studies: &[Study<'_, 'ir>], is_checked: bool) -> Changed {
    let guards = Vec::from_iter(studies.iter().map(build_guard));
    // A loop may use the values of those above it, so they must be as they were studied.
    let mut touched = Vec::new();
    for (study, guard) in studies.iter().zip(guards).rev() {
        if is_checked {
            claims::make_comparable(study);
        }
        let (histories, new_blocks) = carry(study, guard);
        if is_checked {
            checker::assert_all(
                host,
                study.body.latch.terminator(),
                &claims::of(study, &histories),
            );
            continue;
        }
        histories.iter().for_each(|history| {
            study.body.value(history.consumer).replace_uses_with(history.oldest())
        });
        hoisting::prepare_for_vectors(study, &histories);
        touched.extend(new_blocks);
        touched.push(study.body.entry.from);
        touched.extend(&study.body.nest.blocks);
    }
    if is_checked {
        return if studies.is_empty() { Changed::Nothing } else { Changed::ControlFlow };
    }
    let dropped = studies.iter().flat_map(|study| {
        study.chosen_calls().map(|link| study.body.nodes[link.consumer].instruction)
    });
    let suspects = touched.into_iter().flat_map(Block::instructions).collect();
    dead_code::erase_with_unused(&Vec::from_iter(dropped), suspects);
    match studies.iter().any(|study| study.choice.copies_loop()) {
        true => Changed::ControlFlow,
        false => Changed::instructions_if(!studies.is_empty()),
    }
}

fn build_guard<'ir>(study: &Study<'_, 'ir>) -> Option<Guard<'ir>> {
    let needed = BTreeSet::from_iter(study.chosen().flat_map(|link| &link.proof.checks));
    let tests = study.memory.tests.borrow();
    let mut expander = Expander::new(&tests.algebra, Guard::new(study.body.entry.from));
    needed.iter().for_each(|&&id| expander.require(&tests.runtime_checks[id]));
    (!needed.is_empty()).then_some(expander.guard)
}

/// Adds the phis, which nothing uses yet. Also returns the new blocks that may hold dead code.
fn carry<'ir>(
    study: &Study<'_, 'ir>,
    guard: Option<Guard<'ir>>,
) -> (Vec<History<'ir>>, Vec<Block<'ir>>) {
    let body = &study.body;
    body.latch.add_loop_tag(DONE);
    if body.stays_scalar {
        barriers::keep_scalar(body.latch);
    }
    let versions = guard.map(|guard| guard.version(&body.nest.blocks, &[body.latch]));
    let preheader = versions.map_or(body.entry.from, |versions| versions.fast);

    // First values stand in for older consumers too, so they are copied from weakened instructions.
    weaken_sources(study);
    let (histories, mut touched) = match study.choice.warm_up {
        Some(trips) => carry_after_warm_up(study, preheader, trips),
        None => {
            let mut prologue = Prologue::new(body, &study.memory, preheader);
            let first = |link: &Link, trip| prologue.value(link, body.value(link.consumer), trip);
            (record(study, preheader, first), Vec::new())
        }
    };
    touched.push(preheader);
    (histories, touched)
}

fn carry_after_warm_up<'ir>(
    study: &Study<'_, 'ir>,
    preheader: Block<'ir>,
    trips: u32,
) -> (Vec<History<'ir>>, Vec<Block<'ir>>) {
    let body = &study.body;
    let histories = record(study, preheader, |link, _| body.value(link.consumer).ty().poison());
    let builder = Builder { before: body.latch.terminator() };
    let yes = builder.integer_type(1).integer(1u8);

    let watched = study
        .chosen_calls()
        .filter_map(|link| Some((link.source, body.nodes[link.consumer].errors?)));
    let test = |(id, errors): (Id, Errors)| {
        // Only in the block of its branch can a test become a chain of jumps.
        let call = body.nodes[id].instruction;
        let after_call = Builder { before: call.next().expect("a call ends no block") };
        let place = if body.nodes[id].runs == Runs::Sometimes { after_call } else { builder };
        (id, warm_up::test_for_success(errors, call, place))
    };
    let tests = Vec::from_iter(BTreeMap::from_iter(watched).into_iter().map(test));
    let gate = study.gate().map(|id| (id, body.nodes[id].instruction.block()));
    let has_passed = gate.map(|(id, block)| {
        let phi = Phi::prepend(block, yes.ty(), 1);
        body.nest.dominance.edges_into(block).for_each(|edge| phi.add_incoming(yes, edge.from));
        (id, phi.value(), yes.ty().integer(0u8))
    });
    let flags = Vec::from_iter(tests.iter().map(|&(id, test)| (id, test, yes)).chain(has_passed));
    let all_pass =
        flags.iter().fold(yes, |all, &(_, flag, _)| builder.plain(Binary::And, all, flag));
    let sources = BTreeSet::from_iter(histories.iter().map(|history| history.source));
    let sources = sources.into_iter().map(|id| (id, body.value(id), body.value(id).ty().poison()));
    fill_gaps(body, sources.chain(flags));

    let is_clean = all_pass.as_instruction();
    let gate = gate.zip(is_clean).map(|((_, block), is_clean)| Gate {
        block,
        // Its flag is the last.
        has_passed: is_clean.operand_uses().last().expect("it is an `and`"),
        patience: study.choice.patience(),
    });
    let copy = warm_up::insert(body, preheader, trips, is_clean, gate);
    // A call that is carried itself was tested on an earlier trip.
    for (_, test) in
        tests.iter().filter(|&&(id, _)| study.chosen_calls().any(|call| call.consumer == id))
    {
        test.replace_uses_with(yes);
    }
    (histories, copy)
}

/// Lets values reach the latch from where a node stands, with a default for the trips that skip it.
fn fill_gaps<'ir>(
    body: &Body<'_, 'ir>,
    values: impl Iterator<Item = (Id, Value<'ir>, Value<'ir>)>,
) {
    let mut repair = None;
    for (_, value, default) in values.filter(|&(id, _, _)| body.nodes[id].runs == Runs::Sometimes) {
        let repair = repair.get_or_insert_with(Repair::of_copies);
        let variable = repair.add_variable(value);
        repair.define_at_end(variable, body.entry.to, default);
    }
    repair.map(|repair| repair.apply(&Dominance::new(body.latch.function())));
}

/// A value may stand in for one that itself stands in for a third, so this runs until nothing is left.
fn weaken_sources(study: &Study<'_, '_>) {
    let instruction = |id: Id| -> Instruction<'_> { study.body.nodes[id].instruction };
    let phis = study.chosen().flat_map(|link| &link.proof.passed_phis);
    phis.for_each(|&phi| instruction(phi).drop_poison_annotations());
    let pairs = study.chosen().flat_map(|link| &link.proof.stand_ins);
    let pairs: Vec<_> = pairs.map(|&(a, b)| [a, b].map(instruction)).collect();
    for _ in 0..study.chosen().count() {
        let stronger =
            pairs.iter().filter(|[source, consumer]| !source.promises_no_more_than(*consumer));
        stronger.for_each(|[source, consumer]| source.intersect_annotations(*consumer));
    }
}
