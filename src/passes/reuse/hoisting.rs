//! Moves sources to where the vectoriser wants them.
//!
//! It takes a carried value only if every trip computes the new one, and before the old one is used.

use rustc_hash::{FxHashMap, FxHashSet};

use super::body::{Body, Runs};
use super::history::History;
use super::study::Study;
use crate::llvm::{Builder, Instruction, Phi, Value, semantics};

/// The consumers have been replaced by the phis in `histories`.
pub fn prepare_for_vectors<'ir>(study: &Study<'_, 'ir>, histories: &[History<'ir>]) {
    if study.choice.lanes > 1 {
        flatten(study, histories);
    }
    if study.may_be_vectorised {
        histories.iter().for_each(|history| _ = hoist_source(study, &history.phis));
    }
    if study.choice.lanes > 1 {
        histories.iter().for_each(|history| _ = shield_root(&study.body, history.phis[0]));
    }
}

/// For SSE2 the vectoriser takes a square root lane by lane, and leaves it to the SLP vectoriser to
/// join those again. That fails if the shuffle of a carried value picks some lanes out of the chain
/// that packs them, which it cannot do through a `freeze`.
fn shield_root<'ir>(body: &Body<'_, 'ir>, phi: Phi<'ir>) -> Option<()> {
    let input = phi.operand_uses().find(|operand| operand.block() == body.latch)?;
    let root = input.value().as_instruction()?;
    (semantics::intrinsic_name(root)? == b"sqrt").then_some(())?;
    let frozen = Builder { before: root.next()? }.freeze(root.value());
    phi.operand_uses()
        .filter(|input| input.block() == body.latch)
        .for_each(|input| input.set(frozen));
    Some(())
}

/// Makes every trip compute the sources, as the vectoriser would.
fn flatten<'ir>(study: &Study<'_, 'ir>, histories: &[History<'ir>]) {
    let body = &study.body;
    let carried = histories.iter().map(|history| (body.value(history.consumer), history.oldest()));
    let mut replaced: FxHashMap<Value<'ir>, Value<'ir>> = carried.collect();
    let sources = histories.iter().map(|history| history.source).filter(|&id| body.can_flatten(id));
    for id in body.under(sources, |id| study.carries(id)) {
        let node = &body.nodes[id];
        let trunk = body.paths.trunk(node.instruction.block());
        let flat = match node.as_join() {
            Some(phi) => {
                let top = trunk.first_insertion_point().filter(|_| trunk == phi.block());
                let builder = Builder { before: top.unwrap_or(trunk.terminator()) };
                let [test, then, otherwise] =
                    body.paths.as_select(phi).expect("it can be flattened");
                builder.plain_select(*replaced.get(&test).unwrap_or(&test), then, otherwise)
            }
            None if node.runs == Runs::Sometimes => {
                let operands = Vec::from_iter(node.instruction.operands());
                node.instruction.speculate_with(&operands, trunk.terminator()).value()
            }
            None => continue,
        };
        node.instruction.replace_uses_with(flat);
        replaced.insert(node.instruction.value(), flat);
    }
    // This passes by the phis that took a source from under its condition to the latch.
    for History { source, phis, .. } in histories {
        let Some(&flat) = replaced.get(&body.value(*source)) else { continue };
        phis[0]
            .operand_uses()
            .filter(|input| input.block() == body.latch)
            .for_each(|input| input.set(flat));
    }
}

/// Moves a source, with what it is computed from, above the first user of its past values. A loop
/// that tests for errors has a new latch, and is left alone: it cannot be vectorised.
fn hoist_source<'ir>(study: &Study<'_, 'ir>, phis: &[Phi<'ir>]) -> Option<()> {
    let body = &study.body;
    let source = phis[0].incoming_from(body.latch)?.as_instruction()?;
    let is_user = |instruction: &Instruction<'ir>| {
        instruction.operands().any(|operand| phis.iter().any(|phi| phi.value() == operand))
    };
    let above =
        body.nest.blocks.iter().flat_map(|it| it.instructions()).take_while(|&it| it != source);
    let above = above.skip_while(|instruction| instruction.as_phi().is_some());
    let above = Vec::from_iter(above.filter(|_| source.as_phi().is_none()));
    let is_place = |instruction: &Instruction<'ir>| {
        instruction.as_phi().is_none()
            && !instruction.is_exception_pad()
            && body.paths.trunk(instruction.block()) == instruction.block()
    };
    let passed = &above[above[..=above.iter().position(is_user)?].iter().rposition(is_place)?..];

    let mut needed: FxHashSet<_> = source.operands().collect();
    let mut moved = vec![source];
    for &instruction in passed.iter().rev() {
        if needed.contains(&instruction.value()) {
            needed.extend(instruction.operands());
            moved.push(instruction);
        }
    }
    let may_move = |&instruction: &Instruction<'ir>| {
        let effects = instruction.effects();
        let is_harmless = |&other: &Instruction<'ir>| {
            let is_apart = || {
                let ids = body.id(other.value()).zip(body.id(instruction.value()));
                ids.is_some_and(|(writer, load)| study.is_apart(writer, load))
            };
            let may_leave = other.next().is_none() && !body.stays_after(other.block());
            let known = body.id(other.value()).map(|id| body.nodes[id].effects);
            let may_write = known.unwrap_or_else(|| other.effects()).may_write;
            let may_clobber = effects.may_read && may_write && !is_apart();
            !(may_leave || other.effects().may_stop || may_clobber)
        };
        (instruction.is_pure() || effects.is_const_call || effects.is_plain_load())
            && !is_user(&instruction)
            && passed.iter().take_while(|&&other| other != instruction).all(is_harmless)
    };
    moved
        .iter()
        .all(may_move)
        .then(|| moved.iter().rev().for_each(|instruction| instruction.move_before(passed[0])))
}
