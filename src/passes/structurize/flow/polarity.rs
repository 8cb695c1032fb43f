//! Puts each arm, and each exit of a loop, on a true edge.

use crate::analysis::Dominance;
use crate::graph::{Construct, Node, RegionTree};
use crate::llvm::{Binary, Block, Builder, Instruction, Opcode};

/// Returns whether any was on a false one.
pub fn run(view: &Dominance<'_>) -> bool {
    let regions = RegionTree::new(view.graph(), view.tree());
    let forks = regions.constructs().iter().filter_map(|construct| fork_of(view, construct));
    let turned = forks.filter(|&(node, on_false)| view.graph().successors(node)[1] != on_false);
    turned.map(|(node, _)| invert(view.cfg().block(node))).count() > 0
}

/// The node of a construct that branches on a condition, and where it is to go if that is false.
fn fork_of(view: &Dominance<'_>, construct: &Construct) -> Option<(Node, Node)> {
    let fork = match *construct {
        Construct::Conditional { head, join, .. } => (head, join),
        Construct::Loop { latch, header, .. } => (latch, header),
        _ => return None,
    };
    view.cfg().block(fork.0).terminator().is_conditional_branch().then_some(fork)
}

/// Swaps the edges of a branch. The opposite condition costs nothing if it is made of constants,
/// compares and phis that have no other user.
fn invert(block: Block<'_>) {
    block.swap_successors();
    let mut pending = Vec::from_iter(block.terminator().operand_uses().take(1));
    while let Some(operand) = pending.pop() {
        let (value, yes) = (operand.value(), operand.value().ty().integer(true));
        let own = value.as_instruction().filter(|source| source.serves_one_use());
        match own.map(|instruction| (instruction, instruction.opcode())) {
            Some((compare, _)) if compare.is_compare() => compare.invert_compare(),
            Some((phi, Opcode::Phi)) if has_plain_inputs(phi) => pending.extend(phi.operand_uses()),
            Some((not, Opcode::Xor)) if not.operand(1) == yes => {
                operand.set(not.operand(0));
                not.erase();
            }
            _ => {
                let builder = Builder { before: operand.block().terminator() };
                operand.set(builder.plain(Binary::Xor, value, yes));
            }
        }
    }
}

/// Whether each input of a phi can be changed alone, at the end of its block.
fn has_plain_inputs(phi: Instruction<'_>) -> bool {
    phi.operand_uses().all(|operand| {
        operand.block().terminator().opcode() == Opcode::Br && {
            let mut targets = operand.block().successors();
            targets.next() != targets.next()
        }
    })
}
