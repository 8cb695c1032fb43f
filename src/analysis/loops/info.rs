//! The loops of a function in terms of its blocks, and the shape that the loop passes need.

use std::cell::OnceCell;

use super::evolution::suits_scalar_evolution;
use super::pragmas::Pragmas;
use crate::analysis::{Dominance, Edge};
use crate::graph::{Loop, Loops};
use crate::llvm::{Block, Host, Instruction};

pub struct LoopInfo<'a, 'ir> {
    pub dominance: &'a Dominance<'ir>,
    pub forest: Loops,
    pragmas: OnceCell<Pragmas>,
    suits_scalar_evolution: OnceCell<bool>,
    depends_on_rounding_mode: OnceCell<bool>,
}

/// A loop with one way in and one back edge.
#[derive(Clone, Copy)]
pub struct Shape<'ir> {
    pub entry: Edge<'ir>,
    pub latch: Block<'ir>,
}

impl<'a, 'ir> LoopInfo<'a, 'ir> {
    pub fn new(dominance: &'a Dominance<'ir>) -> Self {
        let forest = Loops::new(dominance.graph(), dominance.tree());
        let (pragmas, suits_scalar_evolution, depends_on_rounding_mode) = Default::default();
        Self { dominance, forest, pragmas, suits_scalar_evolution, depends_on_rounding_mode }
    }

    /// A loop and all inside it, each before those that it holds.
    pub fn subtree(&self, id: Loop) -> impl Iterator<Item = Loop> + use<> {
        let range = self.forest.subtree(id);
        (range.start.index()..range.end.index()).map(Loop::new)
    }

    pub fn is_innermost(&self, id: Loop) -> bool {
        self.forest.is_innermost(id)
    }

    pub fn header(&self, id: Loop) -> Block<'ir> {
        self.dominance.cfg().block(self.forest.header(id))
    }

    pub fn headed_by(&self, block: Block<'ir>) -> Option<Loop> {
        self.forest.headed_by(self.dominance.cfg().node(block))
    }

    /// The smallest loop that holds a block.
    pub fn innermost(&self, block: Block<'ir>) -> Option<Loop> {
        self.forest.innermost(self.dominance.cfg().node(block))
    }

    pub fn contains(&self, id: Loop, block: Block<'ir>) -> bool {
        self.forest.contains(id, self.dominance.cfg().node(block))
    }

    /// The loop's own, from its header on, and then those of the loops inside it.
    pub fn blocks(&self, id: Loop) -> impl Iterator<Item = Block<'ir>> + Clone {
        self.forest.nodes(id).iter().map(|&node| self.dominance.cfg().block(node))
    }

    pub fn latches(&self, id: Loop) -> impl Iterator<Item = Block<'ir>> {
        let sources = self.dominance.edges_into(self.header(id)).map(|edge| edge.from);
        sources.filter(move |&source| self.contains(id, source))
    }

    pub fn shape(&self, id: Loop) -> Result<Shape<'ir>, &'static str> {
        let edges = self.dominance.edges_into(self.header(id)).take(3);
        let (back, entries): (Vec<_>, Vec<_>) =
            edges.partition(|edge| self.contains(id, edge.from));
        match (&entries[..], &back[..]) {
            (&[entry], &[back]) => Ok(Shape { entry, latch: back.from }),
            _ => Err("it has several entries or back edges"),
        }
    }

    /// The blocks in an order that every trip follows: only back edges lead to an earlier one.
    pub fn blocks_in_order(
        &self,
        id: Loop,
        max_instructions: usize,
    ) -> Result<Vec<Block<'ir>>, &'static str> {
        let (dominance, blocks) = (self.dominance, self.blocks(id));
        if blocks.clone().flat_map(Block::instructions).nth(max_instructions).is_some()
            || blocks.clone().any(|block| block.successors().len() > max_instructions)
        {
            return Err("it is too large");
        }
        let enters_cycle = |Edge { from, to }| {
            self.contains(id, to)
                && dominance.rank(to) <= dominance.rank(from)
                && !dominance.block_dominates(to, from)
        };
        if blocks.clone().flat_map(|block| dominance.edges_from(block)).any(enters_cycle) {
            return Err("it holds an irreducible cycle");
        }
        let mut blocks = Vec::from_iter(blocks);
        blocks.sort_by_key(|&block| dominance.rank(block));
        Ok(blocks)
    }

    /// Fails if a pragma or the user's wish to skip binds this loop, one inside it or one around it.
    pub fn check_pragmas(&self, id: Loop) -> Result<(), &'static str> {
        let pragmas = self.pragmas.get_or_init(|| Pragmas::new(self.dominance, &self.forest));
        pragmas.bond(id).map_or(Ok(()), Err)
    }

    pub fn suits_scalar_evolution(&self) -> bool {
        let find = || suits_scalar_evolution(self.dominance, &self.forest);
        *self.suits_scalar_evolution.get_or_init(find)
    }

    /// Whether some loop has a `strictfp` call that LLVM takes to depend on its arguments alone.
    pub(super) fn depends_on_rounding_mode(&self) -> bool {
        let seems_pure = |call: Instruction<'ir>| {
            call.is_strict_fp() && call.intrinsic().is_none() && !call.effects().may_read
        };
        let in_loops = self.dominance.preorder().filter(|&block| self.innermost(block).is_some());
        let find = || in_loops.flat_map(Block::instructions).any(seems_pure);
        *self.depends_on_rounding_mode.get_or_init(find)
    }

    /// Whether LLVM knows, as the loop is entered, how often it will run.
    pub fn has_trip_count(&self, host: Host<'ir>, id: Loop) -> bool {
        self.suits_scalar_evolution() && host.has_trip_count(self.header(id))
    }

    /// How often the header runs at most, each time that the loop is entered.
    pub fn max_trip_count(&self, host: Host<'ir>, id: Loop) -> Option<u32> {
        self.suits_scalar_evolution().then(|| host.max_trip_count(self.header(id)))?
    }
}
