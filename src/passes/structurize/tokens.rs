//! Keeps in its loop whatever uses a convergence token of that loop.
//!
//! Such a call, on a way out of the loop, is made together by the lanes that leave on one trip. No
//! phi can carry the token out, so the loop grows instead: for a while, an edge leads back from the call.

use rustc_hash::FxHashSet;

use super::uniform::Screen;
use crate::analysis::Dominance;
use crate::graph::{Loops, Node};
use crate::llvm::{Block, Instruction, Use};

pub fn is_convergence_token(instruction: Instruction<'_>) -> bool {
    instruction.ty().is_token() && instruction.is_convergent()
}

/// The token within whose lanes a `loop` intrinsic counts trips.
pub fn parent(token: Instruction<'_>) -> Option<Instruction<'_>> {
    token.operands().find(|operand| operand.ty().is_token())?.as_instruction()
}

/// Replaces by its parent each token whose loop is gone. As long as its users must come before
/// the parent's, no two arms that have both could run in turn. Returns whether there were any.
pub fn remove_idle<'ir>(dominance: &Dominance<'ir>, bound: &mut Vec<Instruction<'ir>>) -> bool {
    if !bound.iter().any(|&instruction| is_convergence_token(instruction)) {
        return false;
    }
    let (cfg, loops) = (dominance.cfg(), Loops::new(dominance.graph(), dominance.tree()));
    let old_count = bound.len();
    bound.retain(|&token| {
        let is_idle = |outer: &Instruction<'ir>| {
            let own_loop = loops.innermost(cfg.node(token.block()));
            is_convergence_token(token)
                && own_loop.is_none_or(|id| loops.contains(id, cfg.node(outer.block())))
        };
        let Some(outer) = parent(token).filter(is_idle) else { return true };
        token.replace_uses_with(outer.value());
        token.erase();
        false
    });
    bound.len() < old_count
}

/// What follows a user of a token, in two new blocks.
pub struct Tether<'ir> {
    /// Its first edge leads back, and is never taken.
    own: Block<'ir>,
    rest: Block<'ir>,
}

pub fn tether<'ir>(dominance: &Dominance<'ir>, tokens: &[Instruction<'ir>]) -> Vec<Tether<'ir>> {
    if tokens.is_empty() {
        return Vec::new();
    }
    let (cfg, loops) = (dominance.cfg(), Loops::new(dominance.graph(), dominance.tree()));
    let mut strays = Vec::new();
    for token in tokens {
        let Some(id) = loops.innermost(cfg.node(token.block())) else { continue };
        let is_outside = |block: Block<'ir>| {
            dominance.is_reachable(block) && !loops.contains(id, cfg.node(block))
        };
        let users =
            token.uses().map(Use::user).filter(|instruction| is_outside(instruction.block()));
        strays.extend(users.map(|user| (user, loops.header(id))));
    }
    // What follows the last user in a block may use an outer token, and must stay outside.
    strays.sort_by(|a, b| dominance.order(b.0, a.0));
    let mut seen = FxHashSet::default();
    strays.retain(|&(user, header)| seen.insert((user.block(), header)));
    let tether = |(user, header): (Instruction<'ir>, Node)| {
        let (next, header) = (user.next().expect("it is no terminator"), cfg.block(header));
        let (own, rest) = (next.start_block(), next.start_block());
        own.set_branch(own.function().integer_type(1).integer(false), header, rest);
        header.phis().for_each(|phi| phi.add_incoming(phi.ty().poison(), own));
        Tether { own, rest }
    };
    strays.into_iter().map(tether).collect()
}

/// Erases phis, and so comes after all that holds one.
pub fn release<'ir>(tethers: Vec<Tether<'ir>>, screen: &Screen<'ir>) {
    for Tether { own, rest } in tethers {
        own.fold_branch();
        own.merge_into_predecessor();
        if !screen.needs(rest) {
            rest.merge_into_predecessor();
        }
    }
}
