//! Keeps in its loop whatever uses a convergence token of that loop.
//!
//! Such a call, on a way out of the loop, is made together by the lanes that leave on one trip. No
//! phi can carry the token out, so the loop grows instead: for a while, an edge leads back from the call.

use rustc_hash::FxHashSet;

use super::uniform::Screen;
use crate::analysis::Dominance;
use crate::graph::Loops;
use crate::llvm::{Block, Instruction};

pub fn is_convergence_token(instruction: Instruction<'_>) -> bool {
    instruction.ty().is_token() && instruction.is_convergent()
}

/// The end of a block that uses a token, in two new blocks.
pub struct Tether<'ir> {
    /// Its first edge leads back, and is never taken.
    own: Block<'ir>,
    rest: Block<'ir>,
}

/// Returns whether it has added any.
pub fn tether<'ir>(
    dominance: &Dominance<'ir>,
    tokens: &[Instruction<'ir>],
    tethers: &mut Vec<Tether<'ir>>,
) -> bool {
    if tokens.is_empty() {
        return false;
    }
    let (cfg, loops) = (dominance.cfg(), Loops::new(dominance.graph(), dominance.tree()));
    let (mut strays, mut seen) = (Vec::new(), FxHashSet::default());
    for token in tokens {
        let Some(id) = loops.innermost(cfg.node(token.block())) else { continue };
        let users = token.uses().map(|it| it.user().block());
        let outside =
            users.filter(|&it| dominance.is_reachable(it) && !loops.contains(id, cfg.node(it)));
        strays.extend(
            outside.map(|it| (cfg.node(it), loops.header(id))).filter(|&it| seen.insert(it)),
        );
    }
    strays.sort_unstable();
    let tether = |(block, header)| {
        let (block, header): (Block<'ir>, Block<'ir>) = (cfg.block(block), cfg.block(header));
        let own = block.terminator().start_block();
        let rest = own.terminator().start_block();
        own.set_branch(block.function().integer_type(1).integer(false), header, rest);
        header.phis().for_each(|phi| phi.add_incoming(phi.ty().poison(), own));
        Tether { own, rest }
    };
    tethers.extend(strays.iter().copied().map(tether));
    !strays.is_empty()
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
