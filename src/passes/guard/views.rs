//! Plans the runs of a loop on a view of its function that lacks the slow paths.

use rustc_hash::FxHashMap;
use typed_arena::Arena;

use super::options::Options;
use super::plan::Plan;
use super::slow_paths::{self, Refused};
use crate::analysis::loops::{LoopInfo, Nest};
use crate::analysis::{Check, Dominance};
use crate::llvm::Opcode;

/// A view takes time linear in its function. Past so many, no more slow paths are split off in it.
const MAX_VIEWS: usize = 64;
/// How often the guess of a loop's slow paths is mended.
const MAX_GUESSES: usize = 4;

#[derive(Default)]
pub struct Views<'a, 'ir> {
    dominances: Arena<Dominance<'ir>>,
    loops: Arena<LoopInfo<'a, 'ir>>,
    nests: Arena<Nest<'a, 'ir>>,
}

impl<'a, 'ir> Views<'a, 'ir> {
    /// Without a slow path, a run is planned only if `has_other_use`.
    pub fn plan_run(
        &'a self,
        nest: &'a Nest<'a, 'ir>,
        has_other_use: impl Fn() -> bool,
        refused: &mut Vec<Refused<'ir>>,
        options: &Options,
    ) -> Option<Plan<'a, 'ir>> {
        let latch = nest.latch(nest.root);
        let back_edges = latch.successors().filter(|&to| nest.contains(nest.root, to)).count();
        let has_plain_phis = nest.blocks[0].phis().all(|phi| phi.ty().fits_in_memory());
        (latch.terminator().opcode() == Opcode::Br && back_edges == 1 && has_plain_phis)
            .then_some(())?;
        for _ in 0..MAX_GUESSES {
            let branches = Vec::from_iter(refused.iter().map(|(check, _)| check.branch));
            let slow_paths = slow_paths::guess(nest, &branches)?;
            let loops = match slow_paths.is_empty() {
                true => has_other_use().then_some(&**nest)?,
                false => self.without(nest, &slow_paths)?,
            };
            let run = &*self.nests.alloc(nest.run(loops, &slow_paths)?);
            let plan = Plan::derive(run, options)?;
            let count = refused.len();
            refused.extend(plan.kept.iter().filter(|(check, _)| slow_paths.contains(check)));
            if refused.len() == count {
                return Some(plan);
            }
        }
        None
    }

    fn without(
        &'a self,
        nest: &Nest<'a, 'ir>,
        slow_paths: &[Check<'ir>],
    ) -> Option<&'a LoopInfo<'a, 'ir>> {
        (self.dominances.len() < MAX_VIEWS).then_some(())?;
        let usual_edge = |check: &Check<'ir>| (check.branch.block(), check.usual_way());
        let jumps = FxHashMap::from_iter(slow_paths.iter().map(usual_edge));
        let dominance =
            self.dominances.alloc(Dominance::with_jumps(nest.dominance.function(), &jumps));
        Some(self.loops.alloc(LoopInfo::new(dominance)))
    }
}
