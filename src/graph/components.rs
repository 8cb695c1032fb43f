//! Strongly connected components, by Tarjan, "Depth-First Search and Linear Graph Algorithms" (1972).

use index_vec::{IndexVec, index_vec};

use super::{Digraph, Lists, Node, index_type};

index_type! {
    /// A strongly connected component. Edges never lead to a higher one.
    pub struct Component
}

/// The components of a whole graph, unreachable nodes included.
pub struct Components {
    of_node: IndexVec<Node, Component>,
    members: Lists<Component, Node>,
}

const OPEN: Component = Component::from_raw_unchecked(u32::MAX);

impl Components {
    /// Finds the components of the graph with these successors.
    pub fn new(successors: &Lists<Node, Node>) -> Self {
        let count = successors.len();
        let mut of_node = index_vec![OPEN; count];
        let mut members = Lists::with_capacity(count, count);
        // The lowest place in `open`, counted from 1, to which a visited node is known to lead.
        let mut lowest: IndexVec<Node, u32> = index_vec![0; count];
        let (mut open, mut path) = (Vec::new(), Vec::new());
        for root in (0..count).map(Node::new) {
            let mut entering = (lowest[root] == 0).then_some(root);
            loop {
                if let Some(node) = entering.take() {
                    path.push((node, open.len(), successors[node].iter()));
                    open.push(node);
                    lowest[node] = open.len() as u32;
                }
                let Some(&mut (node, place, ref mut rest)) = path.last_mut() else { break };
                match rest.as_slice().first() {
                    Some(&next) if lowest[next] == 0 => entering = Some(next),
                    Some(&next) => {
                        if of_node[next] == OPEN {
                            lowest[node] = lowest[node].min(lowest[next]);
                        }
                        rest.next();
                    }
                    None => {
                        if lowest[node] as usize == place + 1 {
                            open[place..].sort_unstable();
                            let component = members.push(open.drain(place..));
                            members[component].iter().for_each(|&node| of_node[node] = component);
                        }
                        path.pop();
                    }
                }
            }
        }
        Self { of_node, members }
    }

    /// The component that holds `node`.
    pub fn of(&self, node: Node) -> Component {
        self.of_node[node]
    }

    /// Each component with its nodes in ascending order, after all those to which it leads.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Component, &[Node])> {
        self.members.iter()
    }
}

impl Digraph {
    /// One node of each place that cannot be left: the nodes without successors, and the first
    /// node of each endless cycle. Every node leads to one of them.
    pub fn ends(&self) -> Vec<Node> {
        let components = Components::new(self.successor_lists());
        let is_closed = |&(component, nodes): &(Component, &[Node])| {
            let mut targets = nodes.iter().flat_map(|&node| self.successors(node));
            targets.all(|&to| components.of(to) == component)
        };
        components.iter().filter(is_closed).map(|(_, nodes)| nodes[0]).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::random;
    use super::*;

    proptest! {
        #![proptest_config(random::config())]

        #[test]
        fn nodes_share_a_component_if_they_reach_each_other(graph in random::graph()) {
            let components = Components::new(graph.successor_lists());
            let reached = Vec::from_iter(graph.nodes().map(|it| random::reached(&graph, it, |_| true)));
            let ends = graph.ends();
            for from in graph.nodes() {
                prop_assert!(ends.iter().any(|end| reached[from.index()].contains(end)));
                for to in graph.nodes().filter(|to| reached[from.index()].contains(to)) {
                    prop_assert!(components.of(to) <= components.of(from));
                    let returns = reached[to.index()].contains(&from);
                    prop_assert_eq!(components.of(to) == components.of(from), returns);
                }
            }
        }
    }
}
