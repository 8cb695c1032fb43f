//! Carries out of each loop the values that no longer dominate their uses after it.

use crate::analysis::Dominance;
use crate::graph::{Loop, Loops};
use crate::llvm::{Instruction, Phi, Use};
use crate::transform::Repair;

/// `before` and `loops` describe the function as it was. Returns the new phis.
pub fn carry_out<'ir>(
    before: &Dominance<'ir>,
    loops: &Loops,
    after: &Dominance<'ir>,
) -> Vec<Phi<'ir>> {
    let (mut repair, mut is_needed) = (Repair::default(), false);
    for (_, node) in before.tree().preorder() {
        let (Some(own_loop), block) = (loops.innermost(node), before.cfg().block(node)) else {
            continue;
        };
        for definition in block.instructions() {
            let Some(outermost) = reach(definition, own_loop, before, loops, after) else {
                continue;
            };
            let variable = repair.add_variable(definition.value());
            is_needed = true;
            repair.define_at_end(variable, before.function().entry(), definition.ty().poison());
            // A value from an earlier trip was never used, so no header needs a phi for it.
            let enclosing = std::iter::successors(Some(own_loop), |&id| {
                loops.parent(id).filter(|_| id != outermost)
            });
            for header in enclosing.map(|id| loops.header(id)).filter(|&header| header != node) {
                repair.define_at_end(
                    variable,
                    before.cfg().block(header),
                    definition.ty().poison(),
                );
            }
        }
    }
    if is_needed { repair.apply(after) } else { Vec::new() }
}

/// If a value needs repair, the smallest loop that holds its lost uses, or else its outermost.
fn reach<'ir>(
    definition: Instruction<'ir>,
    own_loop: Loop,
    before: &Dominance<'ir>,
    loops: &Loops,
    after: &Dominance<'ir>,
) -> Option<Loop> {
    let home = definition.block();
    let users = definition.uses().map(Use::block);
    let mut lost = users.filter(|&block| !after.block_dominates(home, block)).peekable();
    if lost.peek().is_none() {
        let mut records = definition.debug_users().into_iter();
        return records
            .any(|it| !after.block_dominates(home, it.place().block()))
            .then_some(own_loop);
    }
    Some(lost.fold(own_loop, |mut id, block| {
        let node = before.cfg().find(block);
        while let Some(parent) =
            loops.parent(id).filter(|_| !node.is_some_and(|it| loops.contains(id, it)))
        {
            id = parent;
        }
        id
    }))
}
