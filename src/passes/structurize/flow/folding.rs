//! Removes the branches that only pick the inputs of phis. A `select` does that without saving and
//! restoring the mask of lanes.

use super::super::uniform::Screen;
use crate::analysis::Dominance;
use crate::llvm::{Binary, Block, Builder, Instruction, Opcode, Phi, RecordKind, Value};

/// An arm with so few simple instructions costs less than the branch around it.
const MAX_INSTRUCTIONS: usize = 3;
/// A `select` takes an instruction for each 32 bits.
const MAX_SELECTED_BITS: u64 = 96;
/// Each fold searches the phis of its join.
const MAX_INPUTS: usize = 256;

/// Returns whether there were any.
pub fn run<'ir>(view: &Dominance<'ir>, screen: &Screen<'ir>) -> bool {
    let (mut changed, mut large_joins) = (false, Vec::new());
    for head in view.preorder().rev().filter(|block| block.terminator().is_conditional_branch()) {
        let is_slight = |arm: Block<'ir>| {
            let mut body =
                arm.instructions().take_while(|instruction| instruction.next().is_some());
            arm.value().has_use_count(1)
                && !screen.needs(arm)
                && arm.terminator().opcode() == Opcode::Br
                && arm.successors().len() == 1
                && body.by_ref().take(MAX_INSTRUCTIONS).all(is_simple)
                && body.next().is_none()
        };
        let ways = head.successors().map(|to| match is_slight(to) {
            true => (to, to.successors().next().expect("it jumps")),
            false => (head, to),
        });
        let [(then, join), (otherwise, other_join)] = Vec::from_iter(ways)[..] else { continue };
        let is_crowded = join.phis().next().is_some_and(|phi| phi.incoming_count() > MAX_INPUTS);
        if join != other_join || is_crowded || view.block_dominates(join, head) {
            continue;
        }
        let differs = |phi: &Phi<'ir>| {
            let mut inputs = phi
                .incoming()
                .filter(|&(value, block)| [then, otherwise].contains(&block) && !value.is_poison());
            inputs.next().zip(inputs.next()).is_some_and(|(a, b)| a.0 != b.0)
        };
        let sizes = join.phis().filter(differs).map(super::registers::bits);
        if sizes.sum::<u64>() > MAX_SELECTED_BITS {
            continue;
        }
        let (end, arms) =
            (head.terminator(), [then, otherwise].into_iter().filter(|&block| block != head));
        let body = arms.clone().flat_map(|arm| {
            arm.instructions().take_while(|instruction| instruction.next().is_some())
        });
        // What an arm assigns is not known to hold on both ways.
        for record in arms.clone().flat_map(Block::records) {
            if record.kind() != RecordKind::Declare {
                record.repeat_before(end).kill();
            }
        }
        for instruction in Vec::from_iter(body) {
            instruction.move_before(end);
            instruction.set_location(end.location());
        }
        for phi in join.phis() {
            let [a, b] = [then, otherwise].map(|from| take_input(phi, from));
            phi.add_incoming(choose(Builder { before: end }, end.operand(0), a, b), head);
        }
        head.set_jump(join);
        arms.for_each(Block::erase);
        changed = true;
        if screen.needs(join) || screen.needs(head) {
            continue;
        }
        // The head may be a slight arm now. If not, merging in this order would take quadratic time.
        if join.instructions().skip(join.phis().count()).nth(MAX_INSTRUCTIONS + 1).is_none() {
            join.merge_into_predecessor();
        } else if join.value().has_use_count(1) {
            large_joins.push(join);
        }
    }
    large_joins.into_iter().rev().for_each(|join| _ = join.merge_into_predecessor());
    changed
}

fn is_simple(instruction: Instruction<'_>) -> bool {
    use Opcode::{Add, And, FCmp, ICmp, Or, Select, Sub, Xor};
    matches!(instruction.opcode(), Add | And | FCmp | ICmp | Or | Select | Sub | Xor)
        && !instruction.ty().is_vector()
}

fn take_input<'ir>(phi: Phi<'ir>, from: Block<'ir>) -> Value<'ir> {
    let index = phi.incoming().position(|(_, block)| block == from).expect("the edge exists");
    let value = phi.operand(index);
    phi.remove_incoming(index);
    value
}

fn choose<'ir>(
    builder: Builder<'ir>,
    test: Value<'ir>,
    a: Value<'ir>,
    b: Value<'ir>,
) -> Value<'ir> {
    match (a.as_integer(), b.as_integer()) {
        (Some(0), Some(1)) if a.ty() == test.ty() => builder.binary(Binary::Xor, test, b),
        _ => builder.select(test, a, b),
    }
}
