//! Plans for random graphs, against the region tree and a walk along every edge.

use proptest::prelude::*;

use super::*;
use crate::graph::{DominatorTree, Loops, RegionTree, random};

fn apply(graph: Digraph, plan: Option<Rerouting>) -> Digraph {
    let Some(Rerouting { graph: new, junctions }) = plan else { return graph };
    for from in graph.nodes() {
        for (&destination, mut at) in
            graph.successors(from).iter().zip(new.successors(from).iter().copied())
        {
            while let Some(index) = at.index().checked_sub(graph.node_count()) {
                let case = junctions[index].cases.iter().position(|&case| case == destination);
                assert!(case.is_some() || junctions[index].cases.len() < new.successors(at).len());
                at = new.successors(at)[case.unwrap_or(new.successors(at).len() - 1)];
            }
            assert_eq!(at, destination);
        }
    }
    new
}

fn plan_nest(graph: &Digraph, shape: Option<Shape>) -> Option<Rerouting> {
    let tree = DominatorTree::new(graph);
    let wishes = Wishes {
        shape,
        only_tests: &|_| true,
        can_test: &|_| true,
        is_pinned: &|node| node.index() % 7 == 0,
    };
    nest(graph, &tree, &Loops::new(graph, &tree), &wishes)
}

proptest! {
    #![proptest_config(random::config())]

    #[test]
    fn any_graph_gets_structure_and_keeps_its_ways(graph in random::graph()) {
        let graph = with_exit(&graph);
        let plan = single_headers(&graph, &DominatorTree::new(&graph));
        let reducible = apply(graph, plan);
        prop_assert!(single_headers(&reducible, &DominatorTree::new(&reducible)).is_none());
        let is_structured = |graph: &Digraph| RegionTree::new(graph, &DominatorTree::new(graph)).is_structured();
        prop_assert_eq!(plan_nest(&reducible, None).is_none(), is_structured(&reducible));

        for shape in [None, Some(Shape::While), Some(Shape::DoWhile)] {
            let nested = apply(reducible.clone(), plan_nest(&reducible, shape));
            prop_assert!(is_structured(&nested));
            prop_assert!(plan_nest(&nested, shape).is_none());
        }
    }
}
