//! The budget of a promotion whose every round may free more allocas for the next.

use crate::analysis::Dominance;
use crate::graph::ssa::Planner;

/// All rounds together may visit so many instructions, or be [`FREE_ROUNDS`] if that is more. Past
/// that, the allocas that are left stay.
const VISITS: usize = 1 << 24;
const FREE_ROUNDS: usize = 16;

/// A round mostly costs what the uses of its own allocas do, so a chain of pointers is linear.
#[derive(Default)]
pub struct Rounds {
    count: usize,
    visits: usize,
}

impl Rounds {
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn is_spent(&self) -> bool {
        self.count > FREE_ROUNDS && self.visits > VISITS
    }

    /// Ends a round that has visited so many instructions, beside the search for its phis.
    pub fn charge(&mut self, visits: usize, planner: &Planner, dominance: &Dominance<'_>) {
        self.count += 1;
        self.visits +=
            visits + usize::from(planner.has_searched()) * dominance.graph().edge_count();
    }
}
