//! A function's region tree, and why a function has none.

use super::Dominance;
use crate::graph::structure::Shape;
use crate::graph::{Construct, Loops, Node, RegionTree};
use crate::llvm::{Block, Function, Names, Opcode};

/// The regions of a function. They hold until an edge changes.
pub struct Structure<'ir> {
    dominance: Dominance<'ir>,
    regions: RegionTree,
}

/// What may be asked beyond structure itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct Demands {
    /// The shape of all loops.
    pub shape: Option<Shape>,
    /// Two-way branches only.
    pub no_switch: bool,
}

/// Whether a block holds nothing but phis, its terminator, and a compare for that to test.
pub fn only_tests(block: Block<'_>) -> bool {
    let end = block.terminator();
    block.instructions().all(|instruction| match instruction.opcode() {
        Opcode::ICmp | Opcode::FCmp => {
            end.opcode() == Opcode::Br && end.condition() == Some(instruction.value())
        }
        opcode => opcode == Opcode::Phi || instruction == end,
    })
}

/// Whether a block's terminator can be the test of a loop, which a call cannot.
pub fn can_test(block: Block<'_>) -> bool {
    !matches!(block.terminator().opcode(), Opcode::Invoke | Opcode::CallBr)
}

fn resumes(block: Block<'_>) -> bool {
    block.terminator().opcode() == Opcode::Resume
}

/// A function that resumes and has one other exit, as if each `resume` were a jump to that. No block
/// can both return and resume, so this is how the two count as one exit.
pub fn with_resumes_joined<'ir>(dominance: &Dominance<'ir>) -> Option<Dominance<'ir>> {
    let (graph, nodes) = (dominance.graph(), dominance.tree().preorder().map(|(_, node)| node));
    let ends = nodes
        .filter(|&last| graph.successors(last).is_empty())
        .map(|node| dominance.cfg().block(node));
    let (resuming, others): (Vec<_>, Vec<_>) = ends.partition(|&end| resumes(end));
    let (&[exit], false) = (&others[..], resuming.is_empty()) else { return None };
    let jumps = resuming.into_iter().map(|block| (block, exit)).collect();
    Some(Dominance::with_jumps(dominance.function(), &jumps))
}

impl<'ir> Structure<'ir> {
    /// Analyses `function`.
    pub fn new(function: Function<'ir>) -> Self {
        let dominance = Dominance::new(function);
        let joined = with_resumes_joined(&dominance);
        let view = joined.as_ref().unwrap_or(&dominance);
        Self { regions: RegionTree::new(view.graph(), view.tree()), dominance }
    }

    /// The control flow.
    pub fn dominance(&self) -> &Dominance<'ir> {
        &self.dominance
    }

    /// The tree.
    pub fn regions(&self) -> &RegionTree {
        &self.regions
    }

    /// The block of a node.
    pub fn block(&self, node: Node) -> Block<'ir> {
        self.dominance.cfg().block(node)
    }

    /// The one block from which a loop is entered, if it has no other edge.
    pub fn preheader(&self, header: Node) -> Option<Node> {
        let (graph, tree) = (self.dominance.graph(), self.dominance.tree());
        let mut sources =
            graph.predecessors(header).iter().filter(|&&from| !tree.dominates(header, from));
        sources
            .next()
            .copied()
            .filter(|&node| sources.next().is_none() && graph.successors(node).len() == 1)
    }

    /// Fails with the place and the cause, unless the function is structured as demanded.
    pub(crate) fn check(&self, demands: Demands) -> Result<(), String> {
        let fault =
            self.wrong_terminator(demands.no_switch).or_else(|| match self.regions.obstacles() {
                [] => self.wrong_shape(demands.shape),
                [.., last] => Some(self.diagnose(*last)),
            });
        fault.map_or(Ok(()), |(node, cause)| {
            Err(format!(
                "not structured: {} {cause}",
                Names::new(self.dominance.function()).of(self.block(node).value())
            ))
        })
    }

    fn wrong_terminator(&self, no_switch: bool) -> Option<(Node, String)> {
        self.dominance.tree().preorder().find_map(|(_, node)| {
            let end = self.block(node).terminator();
            let is_allowed = match end.opcode() {
                Opcode::Br | Opcode::Ret | Opcode::Unreachable => true,
                Opcode::Invoke | Opcode::CallBr | Opcode::Resume => true,
                opcode => opcode == Opcode::Switch && !no_switch,
            };
            (!is_allowed).then(|| (node, format!("ends in {}", end.mnemonic())))
        })
    }

    fn wrong_shape(&self, shape: Option<Shape>) -> Option<(Node, String)> {
        self.regions.constructs().iter().find_map(|construct| {
            let Construct::Loop { header, latch, exiting, .. } = *construct else { return None };
            let cause = match shape {
                _ if !can_test(self.block(exiting)) => "heads a loop that is left by a call",
                Some(Shape::DoWhile) if exiting != latch => {
                    "heads a loop that is not left from its latch"
                }
                Some(Shape::While) if exiting != header => {
                    "heads a loop that is not left from its header"
                }
                Some(Shape::While) if !only_tests(self.block(header)) => {
                    "heads a loop, and does more than test"
                }
                _ => return None,
            };
            Some((header, cause.to_owned()))
        })
    }

    /// The plainest cause, which need not lie at `obstacle`.
    fn diagnose(&self, obstacle: Node) -> (Node, String) {
        let (graph, tree) = (self.dominance.graph(), self.dominance.tree());
        let loops = Loops::new(graph, tree);
        let nodes = || tree.preorder().map(|(_, node)| node);
        let edges_from = |from: Node| graph.successors(from).iter().map(move |&to| (from, to));
        let retreats = |&(from, to): &(Node, Node)| {
            tree.rank(to) < tree.rank(from) && !tree.dominates(to, from)
        };
        if let Some((_, entry)) = nodes().flat_map(edges_from).find(retreats) {
            return (entry, "is one of several entries of a cycle".to_owned());
        }
        let exit = nodes().filter(|&node| graph.successors(node).is_empty()).nth(1);
        if let Some(exit) = exit.filter(|_| with_resumes_joined(&self.dominance).is_none()) {
            return (exit, "is one of several exits of the function".to_owned());
        }
        if let Some(id) = loops.innermost(obstacle) {
            let header = loops.header(id);
            let edges = || loops.nodes(id).iter().copied().flat_map(edges_from);
            let latches: Vec<_> =
                edges().filter(|&(_, to)| to == header).map(|(from, _)| from).collect();
            let exiting: Vec<_> =
                edges().filter(|&(_, to)| !loops.contains(id, to)).map(|(from, _)| from).collect();
            match (&latches[..], &exiting[..]) {
                (&[latch], &[only]) if only == header || only == latch => {}
                (&[_], &[only]) => {
                    return (
                        only,
                        "leaves a loop, but is neither its header nor its latch".to_owned(),
                    );
                }
                (&[_], _) => {
                    return (header, format!("heads a loop with {} exit edges", exiting.len()));
                }
                _ => return (header, format!("heads a loop with {} back edges", latches.len())),
            }
        }
        let is_branch = |node: &Node| graph.is_branch(*node);
        let branch = self.regions.obstacles().iter().copied().rfind(is_branch).unwrap_or(obstacle);
        (
            branch,
            "branches to arms that are entered from elsewhere, or do not meet in one block"
                .to_owned(),
        )
    }
}
