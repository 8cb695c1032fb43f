//! Places and connects the phis of one variable after another, on demand.
//!
//! A phi is live if a read sees it, or a live phi does. So each read asks for its closest dominating
//! definition among the writes and their iterated frontier, and a phi comes to be when it is first
//! asked for. No live range is ever walked.
//!
//! Only the frontier below some level `top` of the dominator tree is computed. An answer at that
//! level or deeper is final, since any definition that could hide it is deeper still and so is
//! known. If a question climbs above `top`, the variable is tried again with a region several times
//! as tall. Blocks that lie past the last read with no way back are left out too. A variable thus
//! costs what its own region does. Where even that frontier is large, [`LiveJoins`] may prune it.

use super::live_joins::LiveJoins;
use super::scopes::{Point, Scopes, Site};
use super::{Access, AccessId, Accesses, Definition, Form, Join, JoinId, Ssa, Variable};
use crate::graph::{Digraph, DominatorTree, Frontiers, Region, frontier};

/// A write that dominates all reads from at most this many levels up bounds the first region.
const NEARBY_LEVELS: u32 = 32;
/// How much taller each further region is.
const GROWTH: u32 = 8;
/// A frontier with no more nodes than this for each access is taken as it is.
const SMALL_FRONTIER: usize = if cfg!(test) { 0 } else { 16 };

pub struct Construction<'a> {
    graph: &'a Digraph,
    tree: &'a DominatorTree,
    accesses: &'a Accesses,
    form: Form,
    ssa: &'a mut Ssa,
    frontiers: Frontiers<'a>,
    /// Made for the first large frontier.
    live_joins: Option<LiveJoins<'a>>,
    /// The variable's last write in each block.
    writes: Vec<Site>,
    /// Its reads that no write in their block precedes.
    exposed: Vec<(Point, AccessId)>,
    scopes: Scopes,
    inputs: Vec<Definition>,
}

/// The memory of a [`Construction`], for the next one to use.
#[derive(Default)]
pub struct Buffers {
    frontiers: frontier::Buffers,
    writes: Vec<Site>,
    exposed: Vec<(Point, AccessId)>,
    scopes: Scopes,
    inputs: Vec<Definition>,
}

impl<'a> Construction<'a> {
    pub fn new(
        graph: &'a Digraph,
        tree: &'a DominatorTree,
        accesses: &'a Accesses,
        form: Form,
        ssa: &'a mut Ssa,
        buffers: Buffers,
    ) -> Self {
        let Buffers { frontiers, writes, exposed, scopes, inputs } = buffers;
        let frontiers = Frontiers::reusing(frontiers, graph, tree);
        Self {
            graph,
            tree,
            accesses,
            form,
            ssa,
            frontiers,
            live_joins: None,
            writes,
            exposed,
            scopes,
            inputs,
        }
    }

    pub fn into_buffers(self) -> Buffers {
        let Self { frontiers, writes, exposed, scopes, inputs, .. } = self;
        Buffers { frontiers: frontiers.into_buffers(), writes, exposed, scopes, inputs }
    }

    /// Takes the variable's accesses from last to first.
    pub fn add_variable(
        &mut self,
        variable: Variable,
        accesses: impl Iterator<Item = AccessId>,
        input_budget: Option<usize>,
    ) {
        self.summarize(accesses);
        match self.form {
            _ if input_budget.is_some_and(|budget| self.ssa.inputs.items().len() > budget) => {
                self.scopes.reset(self.tree, self.writes.iter().copied());
                self.connect(variable, 0);
            }
            Form::Pruned => self.resolve_in_own_region(variable),
            Form::SemiPruned | Form::Minimal => {
                self.resolve_in(variable, Region::ALL);
            }
        }
    }

    /// A read that follows a write in its block is already resolved.
    fn summarize(&mut self, accesses: impl Iterator<Item = AccessId>) {
        self.writes.clear();
        self.exposed.clear();
        for id in accesses {
            let Access { block, is_write, .. } = self.accesses[id];
            let (start, end) = (Point::start_of(block), Point::end_of(block));
            if !is_write {
                self.exposed.push((start, id));
                continue;
            }
            while self.exposed.pop_if(|(point, _)| *point == start).is_some() {}
            if self.writes.last().is_none_or(|later| later.point != end) {
                self.writes.push(Site { point: end, definition: Some(Definition::Write(id)) });
            }
        }
        self.writes.reverse();
        self.exposed.reverse();
    }

    fn resolve_in_own_region(&mut self, variable: Variable) {
        let tree = self.tree;
        let (first, last) = (self.exposed[0].0, self.exposed[self.exposed.len() - 1].0);

        // Nothing from outside gets past a write that dominates all reads.
        let covers =
            |write: &&Site| write.point.dominates(first, tree) && write.point.dominates(last, tree);
        let level = tree.level(first.block());
        let (mut limit, mut height) = (0, 1);
        if let Some(&cover) = self.writes.iter().rfind(covers) {
            // Nor does a write matter that has no way back to a read, as most ends of lifetimes.
            let region = self.frontiers.region(0, last.block());
            self.writes.retain(|write| {
                cover.point.dominates(write.point, tree) && region.spans(write.point.block())
            });
            if let [Site { definition: Some(only), .. }] = self.writes[..] {
                self.exposed.iter().for_each(|&(_, read)| self.ssa.reaching[read] = only);
                return;
            }
            limit = tree.level(cover.point.block());
            if level - limit <= NEARBY_LEVELS {
                height = NEARBY_LEVELS;
            }
        }
        loop {
            let top = level.saturating_sub(height).max(limit);
            if self.resolve_in(variable, self.frontiers.region(top, last.block())).is_some() {
                return;
            }
            height = height.saturating_mul(GROWTH);
        }
    }

    /// Connects all exposed reads, unless one of them depends on something above the region.
    fn resolve_in(&mut self, variable: Variable, region: Region) -> Option<()> {
        let accesses = self.writes.len() + self.exposed.len();
        let mut limit =
            if self.form == Form::Pruned { SMALL_FRONTIER * accesses + 1 } else { usize::MAX };
        // The two searches take turns with a growing limit, and so cost what the cheaper one does.
        let live;
        let (frontier, top) = loop {
            let roots = self.writes.iter().map(|write| write.point.block());
            if let Some(frontier) = self.frontiers.iterated_up_to(roots, region, limit) {
                break (frontier, region.top);
            }
            let joins =
                self.live_joins.get_or_insert_with(|| LiveJoins::new(self.graph, self.tree));
            let reads = self.exposed.iter().map(|&(point, _)| point);
            if let Some(found) = joins.on_frontier(&self.writes, reads, limit) {
                live = found;
                break (&live[..], 0);
            }
            limit = limit.saturating_mul(GROWTH as usize);
        };
        let first_join = self.ssa.joins.len();
        let candidates = frontier.iter().map(|&block| {
            let join = Join { variable, block: self.tree.node(block) };
            let unasked = (self.form != Form::Pruned).then(|| self.ssa.joins.push(join));
            Site { point: Point::start_of(block), definition: unasked.map(Definition::Join) }
        });
        self.scopes.reset(self.tree, self.writes.iter().copied().chain(candidates));

        let outcome = self.connect(variable, top);
        if outcome.is_none() {
            self.ssa.joins.truncate(first_join);
            self.ssa.inputs.truncate(first_join);
        }
        outcome
    }

    fn connect(&mut self, variable: Variable, top: u32) -> Option<()> {
        for index in 0..self.exposed.len() {
            let (point, read) = self.exposed[index];
            self.ssa.reaching[read] = self.definition_at(variable, point, top)?;
        }
        while let Some(&join) = self.ssa.joins.get(JoinId::new(self.ssa.inputs.len())) {
            self.inputs.clear();
            for &predecessor in self.graph.predecessors(join.block) {
                let input = match self.tree.rank(predecessor) {
                    Some(block) => self.definition_at(variable, Point::end_of(block), top)?,
                    None => Definition::Unreachable,
                };
                self.inputs.push(input);
            }
            self.ssa.inputs.push(self.inputs.iter().copied());
        }
        Some(())
    }

    fn definition_at(&mut self, variable: Variable, point: Point, top: u32) -> Option<Definition> {
        let site = self.scopes.closest(point);
        let block = site.point.block();
        let place_phi = || {
            Definition::Join(self.ssa.joins.push(Join { variable, block: self.tree.node(block) }))
        };
        (self.tree.level(block) >= top).then(|| *site.definition.get_or_insert_with(place_phi))
    }
}
