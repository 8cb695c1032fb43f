//! Chooses the ways through the original function, so as to take every edge.
//!
//! Branches do not follow their conditions. The pass cannot tell which paths are feasible, so it
//! has to be right on all. Many end in undefined behaviour, so each route starts as one that got
//! far enough, and turns off it.

use std::collections::VecDeque;
use std::mem::replace;
use std::rc::Rc;

use super::bits::mix;
use super::program::Program;

/// The runs that every function gets, however few would take all its edges.
const FREE_RUNS: u32 = 16;

/// A route goes on for at most this many edges past the one that it aims at.
const MAX_TAIL: usize = 100;

/// An edge is aimed at again when a run comes to it within this many edges of one that is new.
const NEAR: usize = 8;

/// After this many tries an edge is left to chance.
const MAX_TRIES: u8 = 8;

#[derive(Clone, Copy, Default)]
struct Edge {
    /// Whether a run has taken it, and got to the end of the block that it leads to.
    is_covered: bool,
    tries: u8,
    /// How many tails it has been part of.
    uses: u32,
}

/// Follows the first `length` edges of `route` to `block`, and leaves that by `edge`.
struct Turn {
    route: Rc<[usize]>,
    length: usize,
    block: usize,
    edge: usize,
}

pub struct Routes<'a> {
    program: &'a Program,
    /// Those that leave each block.
    edges: Vec<Vec<Edge>>,
    turns: VecDeque<Turn>,
    count: u32,
}

impl<'a> Routes<'a> {
    pub fn new(program: &'a Program) -> Self {
        let edges =
            program.blocks.iter().map(|block| vec![Edge::default(); block.successors.len()]);
        Self { program, edges: edges.collect(), turns: VecDeque::new(), count: 0 }
    }

    /// The edge by which to leave each block in turn, unless there have been enough runs.
    pub fn plan(&mut self, seed: u64) -> Option<Vec<usize>> {
        self.count += 1;
        let (mut route, mut block) = (Vec::new(), 0);
        while self.count > FREE_RUNS && route.is_empty() {
            let turn = self.turns.pop_front()?;
            if !self.edges[turn.block][turn.edge].is_covered {
                route = [&turn.route[..turn.length], &[turn.edge]].concat();
                block = self.program.blocks[turn.block].successors[turn.edge];
            }
        }
        for index in 0..MAX_TAIL.min(8 * self.edges.len()) {
            let (edges, dice) = (&mut self.edges[block], mix(seed, index as u64));
            // Half of the time it prefers what has been used least.
            let rank =
                |&edge: &usize| (edges[edge].uses * (dice & 1) as u32, mix(dice, edge as u64));
            let Some(edge) = (0..edges.len()).min_by_key(rank) else { break };
            edges[edge].uses += 1;
            route.push(edge);
            block = self.program.blocks[block].successors[edge];
        }
        Some(route)
    }

    /// Notes the edges that a run has covered, and the turns that it has missed.
    pub fn record(&mut self, route: &[usize]) {
        let route = Rc::<[usize]>::from(route);
        let (mut block, mut near_until) = (0, 0);
        for length in 0..=route.len() {
            for (edge, it) in self.edges[block].iter_mut().enumerate() {
                if !it.is_covered && (it.tries == 0 || length < near_until && it.tries < MAX_TRIES)
                {
                    it.tries += 1;
                    self.turns.push_back(Turn { route: route.clone(), length, block, edge });
                }
            }
            let Some(&edge) = route.get(length) else { break };
            if !replace(&mut self.edges[block][edge].is_covered, true) {
                near_until = length + 1 + NEAR;
            }
            block = self.program.blocks[block].successors[edge];
        }
    }
}
