//! Plans all steps on the bare graph, to learn what they would do before anything has changed.

use index_vec::{IndexVec, index_vec};

use crate::analysis::Dominance;
use crate::graph::structure::{self, Rerouting, Shape, Wishes};
use crate::graph::{Components, Digraph, DominatorTree, Loop, Loops, Node};

pub struct Forecast {
    /// With one exit, and one header for each cycle. The old nodes come first.
    graph: Digraph,
    tree: DominatorTree,
    pub loops: Loops,
    /// The number of nodes before any header was added.
    old_count: usize,
    headers: Option<Rerouting>,
}

impl Forecast {
    pub fn new(dominance: &Dominance<'_>) -> Self {
        let graph = structure::with_exit(dominance.graph());
        let (old_count, headers) =
            (graph.node_count(), structure::single_headers(&graph, &DominatorTree::new(&graph)));
        let graph = headers.as_ref().map_or(graph, |plan| plan.graph.clone());
        let tree = DominatorTree::new(&graph);
        Self { loops: Loops::new(&graph, &tree), graph, tree, old_count, headers }
    }

    /// The nodes of the cycles that have several entries.
    pub fn in_irreducible_cycles(&self) -> impl Iterator<Item = Node> {
        let mut end = self.loops.iter().next();
        let is_new = |&id: &_| self.loops.header(id).index() >= self.old_count;
        let outermost = self.loops.iter().filter(is_new).filter(move |&id| {
            let is_outermost = Some(id) >= end;
            end = end.max(Some(self.loops.subtree(id).end));
            is_outermost
        });
        outermost
            .flat_map(|id| self.loops.nodes(id))
            .copied()
            .filter(|node| node.index() < self.old_count)
    }

    /// About how many inputs the new phis would have.
    pub fn phi_inputs(&self, dominance: &Dominance<'_>, shape: Option<Shape>) -> u64 {
        let cfg = dominance.cfg();
        let mut phis = IndexVec::from_iter(
            dominance.graph().nodes().map(|node| cfg.block(node).phis().count() as u64),
        );
        phis.push(1);
        let for_headers = self.headers.as_ref().map_or(0, |plan| carriers(plan, &mut phis));

        let wishes =
            Wishes { shape, only_tests: &|_| false, can_test: &|_| true, is_pinned: &|_| false };
        let Some(plan) = structure::nest(&self.graph, &self.tree, &self.loops, &wishes) else {
            return for_headers;
        };
        let tree = DominatorTree::new(&plan.graph);
        let loops = Loops::new(&plan.graph, &tree);
        let leaving = values_to_carry_out(dominance, &tree, &loops);
        let for_escapes = plan.graph.nodes().skip(self.graph.node_count()).filter_map(|node| {
            Some(leaving[loops.innermost(node)?] * plan.graph.predecessors(node).len() as u64)
        });
        for_headers + for_escapes.sum::<u64>() + carriers(&plan, &mut phis)
    }
}

/// For each loop of a plan, how many of its values no longer dominate a use outside it.
fn values_to_carry_out(
    dominance: &Dominance<'_>,
    tree: &DominatorTree,
    loops: &Loops,
) -> IndexVec<Loop, u64> {
    let (cfg, mut leaving) = (dominance.cfg(), index_vec![0; loops.iter().count()]);
    for node in dominance.graph().nodes().filter(|&node| loops.innermost(node).is_some()) {
        for value in cfg.block(node).instructions() {
            let users = value.uses().map(|operand| cfg.node(operand.block()));
            let lost = Vec::from_iter(users.filter(|&user| !tree.dominates(node, user)));
            let is_left = |&id: &Loop| lost.iter().any(|&node| !loops.contains(id, node));
            let around = std::iter::successors(loops.innermost(node), |&id| loops.parent(id));
            around.take_while(is_left).for_each(|id| leaving[id] += 1);
        }
    }
    leaving
}

/// Adds the number of phis in each new node of a plan, and returns that of their inputs. A new node
/// carries as many values as the most demanding node to which it leads.
fn carriers(plan: &Rerouting, phis: &mut IndexVec<Node, u64>) -> u64 {
    let (graph, old_count) = (&plan.graph, phis.len());
    let new = || graph.nodes().skip(old_count);
    let edges = Vec::from_iter(
        new().flat_map(|from| graph.successors(from).iter().map(move |&to| (from, to))),
    );
    let components =
        Components::new(Digraph::from_edges(graph.node_count(), &edges).successor_lists());
    phis.resize(graph.node_count(), 0);
    for &node in
        components.iter().flat_map(|(_, nodes)| nodes).filter(|member| member.index() >= old_count)
    {
        phis[node] = graph.successors(node).iter().map(|&to| phis[to]).max().unwrap_or(0);
    }
    new().map(|node| phis[node] * graph.predecessors(node).len() as u64).sum()
}
