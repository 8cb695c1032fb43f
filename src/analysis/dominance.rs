//! Dominance among blocks, edges, values and uses.

use std::cell::OnceCell;
use std::cmp::Ordering;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::graph::{Digraph, DominatorTree, Node, Rank};
use crate::llvm::{Block, Cfg, Function, Instruction, Opcode, Use, Value};

/// The way from one block to another. A `switch` or a branch may take it by several edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Edge<'ir> {
    /// The predecessor.
    pub from: Block<'ir>,
    /// The successor.
    pub to: Block<'ir>,
}

impl<'ir> Edge<'ir> {
    /// The edge on which an operand is read, if its user is a phi.
    pub fn of_use(operand: Use<'ir>) -> Option<Self> {
        let phi = operand.user().as_phi()?;
        Some(Self { from: phi.incoming_block(operand.index()), to: phi.block() })
    }

    /// The edge on which alone the result of an instruction exists, if it is an `invoke`. The result
    /// of a `callbr` exists on all its edges.
    pub fn of_result(definition: Instruction<'ir>) -> Option<Self> {
        let from = (definition.opcode() == Opcode::Invoke).then(|| definition.block())?;
        Some(Self { from, to: from.successors().next()? })
    }
}

/// A function's control flow with its dominator tree. It holds until an edge changes.
///
/// As in LLVM, everything dominates a place that cannot be reached.
pub struct Dominance<'ir> {
    cfg: Cfg<'ir>,
    tree: DominatorTree,
    /// The blocks that only one edge enters, apart from those that they dominate.
    entered_once: OnceCell<FixedBitSet>,
}

impl<'ir> Dominance<'ir> {
    /// Analyses `function`.
    pub fn new(function: Function<'ir>) -> Self {
        Self::of(Cfg::new(function))
    }

    /// Analyses `function` as if some of its blocks jumped to others.
    pub(crate) fn with_jumps(
        function: Function<'ir>,
        jumps: &FxHashMap<Block<'ir>, Block<'ir>>,
    ) -> Self {
        let cfg = Cfg::new(function);
        Self::of(if jumps.is_empty() { cfg } else { cfg.with_jumps(jumps) })
    }

    fn of(cfg: Cfg<'ir>) -> Self {
        Self { tree: DominatorTree::new(cfg.graph()), cfg, entered_once: OnceCell::new() }
    }

    /// The function.
    pub fn function(&self) -> Function<'ir> {
        self.cfg.block(Digraph::ENTRY).function()
    }

    /// The blocks and their nodes.
    pub(crate) fn cfg(&self) -> &Cfg<'ir> {
        &self.cfg
    }

    /// The edges.
    pub(crate) fn graph(&self) -> &Digraph {
        self.cfg.graph()
    }

    /// The dominator tree.
    pub(crate) fn tree(&self) -> &DominatorTree {
        &self.tree
    }

    /// The reachable blocks, each after its dominators.
    pub fn preorder(&self) -> impl DoubleEndedIterator<Item = Block<'ir>> {
        self.tree.preorder().map(|(_, node)| self.cfg.block(node))
    }

    /// Compares two reachable instructions by the [`preorder`](Self::preorder) of their blocks, and then by place.
    pub(crate) fn order(&self, a: Instruction<'ir>, b: Instruction<'ir>) -> Ordering {
        match [a, b].map(Instruction::block) {
            [own, other] if own != other => self.rank(own).cmp(&self.rank(other)),
            _ if a.comes_before(b) => Ordering::Less,
            _ if a == b => Ordering::Equal,
            _ => Ordering::Greater,
        }
    }

    /// Puts instructions in that order, each once, and drops those
    /// that cannot be reached. Returns how many LLVM has had to number afresh for that.
    pub(crate) fn sort(&self, instructions: &mut Vec<Instruction<'ir>>) -> usize {
        let numbered =
            instructions.iter().map(|instruction| instruction.block().number_instructions()).sum();
        instructions.retain(|instruction| self.is_reachable(instruction.block()));
        instructions.sort_by(|&a, &b| self.order(a, b));
        instructions.dedup();
        numbered
    }

    /// The edges that leave `from`, with duplicates taken once.
    pub fn edges_from(&self, from: Block<'ir>) -> impl Iterator<Item = Edge<'ir>> {
        let mut targets = SmallVec::<[Node; 4]>::from(self.graph().successors(self.cfg.node(from)));
        targets.sort_unstable();
        targets.dedup();
        targets.into_iter().map(move |to| Edge { from, to: self.cfg.block(to) })
    }

    /// The edges that enter `to`, with duplicates taken once.
    pub fn edges_into(&self, to: Block<'ir>) -> impl Iterator<Item = Edge<'ir>> {
        let sources = self.graph().predecessors(self.cfg.node(to)).chunk_by(|a, b| a == b);
        sources.map(move |same| Edge { from: self.cfg.block(same[0]), to })
    }

    /// Whether `block` leads to more than one other.
    pub fn is_branch(&self, block: Block<'ir>) -> bool {
        self.graph().is_branch(self.cfg.node(block))
    }

    /// Whether all edges into `block` come from one other.
    pub fn has_one_source(&self, block: Block<'ir>) -> bool {
        let sources = self.graph().predecessors(self.cfg.node(block));
        !sources.is_empty() && sources.first() == sources.last()
    }

    /// The block that defines an instruction or an argument.
    pub(crate) fn node_of_definition(&self, value: Value<'ir>) -> Node {
        value.as_instruction().map_or(Digraph::ENTRY, |source| self.cfg.node(source.block()))
    }

    /// The rank of `block` in the dominator tree, if it is reachable.
    pub(crate) fn rank(&self, block: Block<'ir>) -> Option<Rank> {
        self.tree.rank(self.cfg.node(block))
    }

    /// The last other block that every path to `block` passes.
    pub fn immediate_dominator(&self, block: Block<'ir>) -> Option<Block<'ir>> {
        self.tree.immediate_dominator(self.cfg.node(block)).map(|node| self.cfg.block(node))
    }

    /// Whether a path leads from the entry to `block`.
    pub fn is_reachable(&self, block: Block<'ir>) -> bool {
        self.tree.is_reachable(self.cfg.node(block))
    }

    /// Whether every path to `block` passes `dominator`.
    pub fn block_dominates(&self, dominator: Block<'ir>, block: Block<'ir>) -> bool {
        self.tree.dominates(self.cfg.node(dominator), self.cfg.node(block))
    }

    /// Whether every path to `block` takes `edge`. One of several duplicate edges never does.
    pub fn edge_dominates(&self, edge: Edge<'ir>, block: Block<'ir>) -> bool {
        let (from, to) = (self.cfg.node(edge.from), self.cfg.node(edge.to));
        let entered_once = self.entered_once.get_or_init(|| self.find_entered_once());
        let only_way_in =
            entered_once.contains(to.index()) && self.tree.immediate_dominator(to) == Some(from);
        !self.is_reachable(block) || only_way_in && self.block_dominates(edge.to, block)
    }

    fn find_entered_once(&self) -> FixedBitSet {
        let entrances = |node: Node| {
            let predecessors = self.graph().predecessors(node).iter();
            predecessors.filter(|&&from| !self.tree.dominates(node, from)).count()
        };
        self.graph().nodes().filter(|&node| entrances(node) == 1).map(Node::index).collect()
    }

    /// Whether every path to a use takes `edge`. The use in a phi lies on its incoming edge.
    pub fn edge_dominates_use(&self, edge: Edge<'ir>, operand: Use<'ir>) -> bool {
        match Edge::of_use(operand) {
            Some(incoming) => self.edge_dominates_edge(edge, incoming),
            None => self.edge_dominates(edge, operand.user().block()),
        }
    }

    fn edge_dominates_edge(&self, edge: Edge<'ir>, other: Edge<'ir>) -> bool {
        edge == other && self.edge_count(edge) == 1 || self.edge_dominates(edge, other.from)
    }

    /// How many times the terminator of `edge.from` names `edge.to`.
    pub fn edge_count(&self, edge: Edge<'ir>) -> usize {
        let from = self.cfg.node(edge.from);
        let predecessors = self.graph().predecessors(self.cfg.node(edge.to));
        predecessors.partition_point(|&node| node <= from)
            - predecessors.partition_point(|&node| node < from)
    }

    /// Whether `value` exists on entry to `block`, before its phis.
    pub fn is_available_in(&self, value: Value<'ir>, block: Block<'ir>) -> bool {
        value.as_instruction().is_none_or(|definition| match Edge::of_result(definition) {
            Some(edge) => self.edge_dominates(edge, block),
            None if definition.block() == block => !self.is_reachable(block),
            None => self.block_dominates(definition.block(), block),
        })
    }

    /// Whether `value` exists on `edge`, so that a phi could take it from there.
    pub fn is_available_on(&self, value: Value<'ir>, edge: Edge<'ir>) -> bool {
        value.as_instruction().is_none_or(|definition| match Edge::of_result(definition) {
            Some(normal) => self.edge_dominates_edge(normal, edge),
            None => self.block_dominates(definition.block(), edge.from),
        })
    }

    /// Whether `value` exists just before an instruction that is not a phi.
    pub fn is_available_before(&self, value: Value<'ir>, place: Instruction<'ir>) -> bool {
        value.as_instruction().is_some_and(|definition| definition.comes_before(place))
            || self.is_available_in(value, place.block())
    }

    /// Whether `value` exists where `operand` is read.
    pub fn dominates_use(&self, value: Value<'ir>, operand: Use<'ir>) -> bool {
        match Edge::of_use(operand) {
            Some(edge) => self.is_available_on(value, edge),
            None => self.is_available_before(value, operand.user()),
        }
    }

    /// A use that its value does not dominate. Valid IR has none.
    pub fn find_undominated_use(&self) -> Option<Use<'ir>> {
        let instructions = self.preorder().flat_map(Block::instructions);
        let mut operands = instructions.flat_map(Instruction::operand_uses);
        operands.find(|&operand| !self.dominates_use(operand.value(), operand))
    }
}
