//! Splits many edges at once, in time linear in the terminators and phis that they touch.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Dominance, Edge};
use crate::llvm::{Block, Opcode};

/// Why no block can be put on an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unsplittable {
    /// The first block does not lead to the second.
    NoSuchEdge,
    /// An `indirectbr` goes to an address that was taken elsewhere.
    IndirectBranch,
    /// Unwinding has to land on the pad itself.
    ExceptionPad,
}

impl fmt::Display for Unsplittable {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::NoSuchEdge => "there is no such edge",
            Self::IndirectBranch => "it leaves an indirectbr",
            Self::ExceptionPad => "it enters an exception pad",
        })
    }
}

impl std::error::Error for Unsplittable {}

/// Whether [`split_edges`] would accept `edge`.
pub fn check_splittable<'ir>(
    dominance: &Dominance<'ir>,
    edge: Edge<'ir>,
) -> Result<(), Unsplittable> {
    let is_known = |block| dominance.cfg().find(block).is_some();
    if !is_known(edge.from) || !is_known(edge.to) || dominance.edge_count(edge) == 0 {
        Err(Unsplittable::NoSuchEdge)
    } else if edge.from.terminator().opcode() == Opcode::IndirectBr {
        Err(Unsplittable::IndirectBranch)
    } else if edge.to.is_exception_pad() {
        Err(Unsplittable::ExceptionPad)
    } else {
        Ok(())
    }
}

/// Puts a new block on each edge, and returns those in the same order. Duplicates of an edge all go
/// through its one block. If any edge is refused, nothing changes.
///
/// `dominance` is out of date afterwards.
pub fn split_edges<'ir>(
    dominance: &Dominance<'ir>,
    edges: &[Edge<'ir>],
) -> Result<Vec<Block<'ir>>, (Edge<'ir>, Unsplittable)> {
    for &edge in edges {
        check_splittable(dominance, edge).map_err(|reason| (edge, reason))?;
    }

    let mut middles = FxHashMap::default();
    let middle_of = |&edge: &Edge<'ir>| {
        let is_back_edge = dominance.block_dominates(edge.to, edge.from);
        *middles.entry(edge).or_insert_with(|| create_middle(edge, is_back_edge))
    };
    let blocks = edges.iter().map(middle_of).collect();
    let (mut redirected, mut rewritten) = (FxHashSet::default(), FxHashSet::default());
    for &Edge { from, to } in edges {
        if redirected.insert(from) {
            for (index, to) in from.successors().enumerate() {
                if let Some(&middle) = middles.get(&Edge { from, to }) {
                    from.set_successor(index, middle);
                }
            }
        }
        if rewritten.insert(to) {
            move_phi_inputs(to, &middles);
        }
    }
    Ok(blocks)
}

/// Splits one edge of a branch or a switch, in the midst of other edits.
pub(crate) fn split_edge<'ir>(edge: Edge<'ir>, is_back_edge: bool) -> Block<'ir> {
    let middle = create_middle(edge, is_back_edge);
    let indices = edge.from.successors().enumerate().filter(|&(_, block)| block == edge.to);
    indices.for_each(|(index, _)| edge.from.set_successor(index, middle));
    move_phi_inputs(edge.to, &FxHashMap::from_iter([(edge, middle)]));
    middle
}

fn create_middle<'ir>(Edge { from, to }: Edge<'ir>, is_back_edge: bool) -> Block<'ir> {
    let middle = from.create_forwarder(to, is_back_edge);
    if from.value().has_name() && to.value().has_name() {
        middle.value().set_name(&[from.value().name(), to.value().name()].join(&b".to."[..]));
    }
    middle
}

/// Makes the phis of `to` take what came by each edge in `middles` from that block instead, once.
pub(crate) fn move_phi_inputs<'ir>(to: Block<'ir>, middles: &FxHashMap<Edge<'ir>, Block<'ir>>) {
    let mut seen = FxHashSet::default();
    for phi in to.phis() {
        seen.clear();
        for index in (0..phi.incoming_count()).rev() {
            match middles.get(&Edge { from: phi.incoming_block(index), to }) {
                Some(&middle) if seen.insert(middle) => phi.set_incoming_block(index, middle),
                Some(_) => phi.remove_incoming(index),
                None => {}
            }
        }
    }
}
