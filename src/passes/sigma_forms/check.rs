//! Verifies the two forms by their definitions, with live ranges and post-dominance frontiers, which
//! building them never computes. This can take quadratic time.

use rustc_hash::{FxHashMap, FxHashSet};

use super::selection::{Scope, splittable_values, tested_values};
use crate::analysis::{Dominance, Edge};
use crate::graph::{Digraph, DominatorTree, Frontiers, Liveness, Node, Place, Region, Subdivision};
use crate::llvm::{Function, Names, Value};
use crate::transform::sigmas::has_room;

/// No value keeps its name along an edge that teaches something about it.
pub fn check_essa(function: Function<'_>, scope: Scope) -> Result<(), String> {
    let dominance = Dominance::new(function);
    let mut tested: FxHashMap<_, FxHashSet<_>> = FxHashMap::default();
    for (value, edge) in tested_values(&dominance, scope) {
        tested.entry(value).or_default().insert(edge);
    }
    check(function, &dominance, "e-SSA", |value, live| {
        live.iter()
            .copied()
            .find(|edge| tested.get(&value).is_some_and(|edges| edges.contains(edge)))
    })
}

/// No value keeps its name past a branch that decides whether one of its uses runs.
pub fn check_ssi(function: Function<'_>) -> Result<(), String> {
    let dominance = Dominance::new(function);
    let cfg = dominance.cfg();
    let places = Subdivision::of_all_edges(cfg.graph());
    let graph = places.graph();
    // In the reversed graph node 0 is the exit, and the others move up by one.
    let reversed = |from| graph.successors(from).iter().map(move |&to: &Node| (to + 1, from + 1));
    let ends = cfg.graph().ends().into_iter().map(|end| (Digraph::ENTRY, end + 1));
    let edges: Vec<_> = ends.chain(graph.nodes().flat_map(reversed)).collect();
    let backward = Digraph::from_edges(graph.node_count() + 1, &edges);
    let tree = DominatorTree::new(&backward);
    let mut frontiers = Frontiers::new(&backward, &tree);

    check(function, &dominance, "SSI", |value, live| {
        let is_reached =
            |(Place::In(node) | Place::On(node, _)): &Place| dominance.tree().is_reachable(*node);
        let uses = value.uses().map(|operand| dominance.place_of_use(operand)).filter(is_reached);
        let mut users: Vec<_> =
            uses.filter_map(|place| tree.rank(places.node(place) + 1)).collect();
        users.sort_unstable();
        users.dedup();
        let deciding = frontiers.iterated(users, Region::ALL).iter();
        let deciding: FxHashSet<_> = deciding.map(|&rank| tree.node(rank) - 1).collect();
        live.iter().copied().find(|edge| deciding.contains(&cfg.node(edge.from)))
    })
}

/// `find_fault` gets each value, with the edges of branches on which it is live and could be split.
fn check<'ir>(
    function: Function<'ir>,
    dominance: &Dominance<'ir>,
    form: &str,
    mut find_fault: impl FnMut(Value<'ir>, &[Edge<'ir>]) -> Option<Edge<'ir>>,
) -> Result<(), String> {
    let (cfg, names) = (dominance.cfg(), Names::new(function));
    if let Some(operand) = dominance.find_undominated_use() {
        return Err(format!("{} does not dominate a use", names.of(operand.value())));
    }
    let mut liveness = Liveness::new(dominance.graph(), dominance.tree());
    for value in splittable_values(function) {
        let definition = dominance.node_of_definition(value);
        let (mut exposed, mut live) = (Vec::new(), Vec::new());
        for place in value.uses().map(|operand| dominance.place_of_use(operand)) {
            let (Place::In(node) | Place::On(node, _)) = place;
            exposed.extend(Some(node).filter(|&node| node != definition));
            if let Place::On(from, to) = place {
                live.push(Edge { from: cfg.block(from), to: cfg.block(to) });
            }
        }
        let live_in = liveness.live_in(exposed, |node| node == definition);
        live.extend(live_in.iter().flat_map(|&to| dominance.edges_into(cfg.block(to))));
        let birth = value.as_instruction().and_then(Edge::of_result);
        live.retain(|&edge| {
            let is_taken = dominance.is_reachable(edge.from) && Some(edge) != birth;
            is_taken && dominance.is_branch(edge.from) && has_room(dominance, edge)
        });
        if let Some(Edge { from, to }) = find_fault(value, &live) {
            let [value, from, to] = [value, from.value(), to.value()].map(|value| names.of(value));
            return Err(format!("not in {form}: {value} has no sigma from {from} to {to}"));
        }
    }
    Ok(())
}
