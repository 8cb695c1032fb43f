//! Plans all steps on the bare graph, to learn what they would do before anything has changed.

use index_vec::{IndexVec, index_vec};

use crate::analysis::Dominance;
use crate::graph::structure::{self, Rerouting, Shape, Wishes};
use crate::graph::{Components, Digraph, DominatorTree, Loops, Node};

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
            .filter(|it| it.index() < self.old_count)
    }

    /// About how many inputs the new phis would have.
    pub fn phi_inputs(&self, dominance: &Dominance<'_>, shape: Option<Shape>) -> u64 {
        let cfg = dominance.cfg();
        let mut phis = IndexVec::from_iter(
            dominance.graph().nodes().map(|it| cfg.block(it).phis().count() as u64),
        );
        phis.push(1);
        let for_headers = self.headers.as_ref().map_or(0, |plan| carriers(plan, &mut phis));

        let wishes =
            Wishes { shape, only_tests: &|_| false, can_test: &|_| true, is_pinned: &|_| false };
        let Some(plan) = structure::nest(&self.graph, &self.tree, &self.loops, &wishes) else {
            return for_headers;
        };
        let nested = Loops::new(&plan.graph, &DominatorTree::new(&plan.graph));
        let leaving = self.values_that_leave(dominance);
        let for_escapes = plan.graph.nodes().skip(self.graph.node_count()).filter_map(|node| {
            // A `while` loop's new header stands for the old one, to which it leads.
            let header = nested.header(nested.innermost(node)?);
            let is_new = header.index() >= self.graph.node_count();
            let header = if is_new { plan.graph.successors(header)[0] } else { header };
            Some(leaving.get(header)? * plan.graph.predecessors(node).len() as u64)
        });
        for_headers + for_escapes.sum::<u64>() + carriers(&plan, &mut phis)
    }

    /// For each header, how many values of its loop's other blocks are used outside the loop.
    fn values_that_leave(&self, dominance: &Dominance<'_>) -> IndexVec<Node, u64> {
        let (cfg, loops) = (dominance.cfg(), &self.loops);
        let mut leaving = index_vec![0; self.graph.node_count()];
        for node in dominance.graph().nodes().filter(|&it| loops.around(it).is_some()) {
            for value in cfg.block(node).instructions() {
                let is_left =
                    |&id: &_| value.uses().any(|it| !loops.contains(id, cfg.node(it.block())));
                let around = std::iter::successors(loops.around(node), |&id| loops.parent(id));
                around.take_while(is_left).for_each(|id| leaving[loops.header(id)] += 1);
            }
        }
        leaving
    }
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
    for &node in components.iter().flat_map(|(_, nodes)| nodes).filter(|it| it.index() >= old_count)
    {
        phis[node] = graph.successors(node).iter().map(|&to| phis[to]).max().unwrap_or(0);
    }
    new().map(|node| phis[node] * graph.predecessors(node).len() as u64).sum()
}
