//! Decides where each node of a reducible graph goes in the nest, and which shape each loop takes.
//!
//! The nest follows the dominator tree, as in Ramsey, "Beyond Relooper" (2022). A node that one
//! other leads to is an arm of that one. Any other follows its dominator, once that has run its
//! arms. What lies outside a loop follows the loop, but for side exits, which stay arms.

use index_vec::{IndexVec, index_vec};

use super::Port;
use crate::graph::{Digraph, DominatorTree, Loop, Loops, Node, Rank};

/// Where a loop is left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// At its header.
    While,
    /// At its latch.
    DoWhile,
}

/// Something that nodes can follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Leader {
    Node(Node),
    Loop(Loop),
}

#[derive(Clone, Copy)]
pub(super) enum Treatment {
    /// The one exit edge, which is this one, stays where it is.
    Keep(Port),
    /// All exits go through a new node.
    Rebuild(Shape),
}

pub(super) struct Outline {
    /// Arms have none.
    pub leaders: IndexVec<Node, Option<Leader>>,
    /// How many edges enter each node, back edges aside.
    pub entries: IndexVec<Node, u32>,
    pub back_edges: IndexVec<Loop, u32>,
    pub treatments: IndexVec<Loop, Treatment>,
}

/// What is asked of loops, and what the nodes allow.
pub struct Wishes<'a> {
    /// The shape that all loops must have.
    pub shape: Option<Shape>,
    /// Whether a header does so little that it can stay that of a `while` loop on request.
    pub only_tests: &'a dyn Fn(Node) -> bool,
    /// Whether a node's way of branching can be the test of a loop.
    pub can_test: &'a dyn Fn(Node) -> bool,
    /// Whether a node must not move into a loop.
    pub is_pinned: &'a dyn Fn(Node) -> bool,
}

impl Outline {
    pub fn new(graph: &Digraph, tree: &DominatorTree, loops: &Loops, wishes: &Wishes<'_>) -> Self {
        let count = loops.iter().count();
        let mut entries = index_vec![0; graph.node_count()];
        let mut back_edges = index_vec![0; count];
        let mut latches = index_vec![Digraph::ENTRY; count];
        // An edge counts for its source's loop and against the first that it stays in.
        let mut exits: IndexVec<Loop, i32> = index_vec![0; count];
        // How many nodes before each rank keep their dominators from moving into a loop.
        let mut anchors: IndexVec<Rank, u32> = index_vec![0];
        for (rank, from) in tree.preorder() {
            let mut is_anchor =
                graph.successors(from).is_empty() || count > 0 && (wishes.is_pinned)(from);
            for &to in graph.successors(from) {
                let closed = loops.headed_by(to).filter(|_| tree.dominates(to, from));
                match closed {
                    Some(id) => {
                        (back_edges[id], latches[id], is_anchor) = (back_edges[id] + 1, from, true)
                    }
                    None => entries[to] += 1,
                }
                loops.innermost(from).inspect(|&id| exits[id] += 1);
                closed.or(loops.around(to)).inspect(|&id| exits[id] -= 1);
            }
            anchors.push(anchors[rank] + u32::from(is_anchor));
        }
        for id in loops.iter().rev() {
            loops.parent(id).inspect(|&parent| exits[parent] += exits[id]);
        }

        let treat = |id: Loop| {
            let exit_of = |node: Node| {
                let index =
                    graph.successors(node).iter().position(|&to| !loops.contains(id, to))?;
                let is_test = graph.successors(node).len() == 2 && (wishes.can_test)(node);
                (exits[id] == 1 && is_test).then_some((node, index))
            };
            let header = loops.header(id);
            let at_header = exit_of(header).map(Treatment::Keep);
            let at_latch = exit_of(latches[id]).filter(|_| back_edges[id] == 1);
            let at_latch = at_latch.map(Treatment::Keep);
            let kept = match wishes.shape {
                None => at_latch.or(at_header),
                Some(Shape::DoWhile) => at_latch,
                Some(Shape::While) => at_header.filter(|_| (wishes.only_tests)(header)),
            };
            kept.unwrap_or(Treatment::Rebuild(wishes.shape.unwrap_or(Shape::DoWhile)))
        };
        let treatments = loops.iter().map(treat).collect();

        let mut leaders = index_vec![None; graph.node_count()];
        for (rank, node) in tree.preorder() {
            let Some(parent) = tree.immediate_dominator(node) else { continue };
            let mut sources =
                graph.predecessors(node).iter().filter(|&&from| !tree.dominates(node, from));
            let is_arm = sources.all(|&source| source == parent);
            let is_side_exit = |id: Loop| {
                let below = tree.subtree(rank);
                is_arm
                    && exits[id] > 1
                    && parent != loops.header(id)
                    && anchors[below.start] == anchors[below.end]
            };
            leaders[node] = match loops.innermost(parent).filter(|&id| !loops.contains(id, node)) {
                Some(id) if !is_side_exit(id) => {
                    Some(Leader::Loop(loops.outermost_within(loops.around(node), id)))
                }
                _ => (!is_arm).then_some(Leader::Node(parent)),
            };
        }
        Self { leaders, entries, back_edges, treatments }
    }
}
