//! Finds the branches that separate a value's uses, which is where static single information form
//! splits it (Ananian, "The Static Single Information Form", 1999).
//!
//! Blocks and edges that lie on the same cycles, once the ends are tied back to the entry, always
//! run equally often. They form a chain, with a single-entry, single-exit region between each and
//! the next (Johnson, Pearson and Pingali, "The Program Structure Tree", 1994). A value is split at
//! every branch of its live range, except inside regions that do not mention it. So we walk back
//! from the uses, and pass any run of such regions in one binary search.

use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use super::{Digraph, DominatorTree, Lists, Node, Place, Rank, Subdivision, index_type};

index_type! {
    struct Chain
}

/// Answers for one value after another, each in time near-linear in its uses and its splits.
pub struct Separations<'graph> {
    graph: &'graph Digraph,
    /// Has a node for each block and each edge.
    places: Subdivision,
    tree: DominatorTree,
    chain_of: IndexVec<Rank, Chain>,
    chains: Lists<Chain, Rank>,
    is_visited: FixedBitSet,
}

impl<'graph> Separations<'graph> {
    /// Prepares for queries on `graph`, whose entry must have no predecessor.
    pub fn new(graph: &'graph Digraph) -> Self {
        let places = Subdivision::of_all_edges(graph);
        let tree = DominatorTree::new(places.graph());
        let flow = random_flow(places.graph(), &graph.ends());
        let mut ids = FxHashMap::default();
        let chain = |(_, node): (Rank, Node)| {
            let next = Chain::new(ids.len());
            *ids.entry(flow[node]).or_insert(next)
        };
        let chain_of: IndexVec<Rank, Chain> = tree.preorder().map(chain).collect();
        let chains = Lists::grouped(ids.len(), chain_of.iter().copied().zip((0..).map(Rank::new)));
        let is_visited = FixedBitSet::with_capacity(chain_of.len());
        Self { graph, places, tree, chain_of, chains, is_visited }
    }

    /// The edges on which a value needs a new name. Its definition must dominate its uses.
    pub fn edges(&mut self, definition: Place, uses: &[Place]) -> Vec<(Node, Node)> {
        let rank = |&place| self.tree.rank(self.places.node(place));
        let Some(definition) = rank(&definition) else { return Vec::new() };
        let mut pending: Vec<_> = uses.iter().filter_map(rank).collect();
        let mut mentions = [&pending[..], &[definition]].concat();
        mentions.sort_unstable();

        let (mut edges, mut visited) = (Vec::new(), Vec::new());
        while let Some(start) = pending.pop() {
            let stop = (start != definition).then(|| self.slide_back(start, &mentions)).flatten();
            let Some(stop) = stop.filter(|stop| !self.is_visited.put(stop.index())) else {
                continue;
            };
            visited.push(stop);
            let node = self.tree.node(stop);
            let sources = self.places.graph().predecessors(node);
            if node.index() >= self.graph.node_count() && self.graph.is_branch(sources[0]) {
                edges.push((sources[0], self.places.graph().successors(node)[0]));
            }
            pending.extend(sources.iter().filter_map(|&source| self.tree.rank(source)));
        }
        visited.iter().for_each(|stop| self.is_visited.remove(stop.index()));
        edges.sort_unstable();
        edges
    }

    /// Goes back along the chain of `start`, to where it begins or to the exit of a region that
    /// holds a mention. There is no such place if the chain itself holds a mention before that.
    fn slide_back(&self, start: Rank, mentions: &[Rank]) -> Option<Rank> {
        let chain = &self.chains[self.chain_of[start]];
        let earlier = &chain[..chain.partition_point(|&link| link < start)];
        let below = self.tree.subtree(start);
        let before = mentions[..mentions.partition_point(|&rank| rank < below.start)].last();
        let after = mentions.get(mentions.partition_point(|&rank| rank < below.end));
        let locate = |mention: &Rank| {
            let above = earlier.partition_point(|&link| self.tree.subtree(link).contains(mention));
            (above, earlier[..above].last() != Some(mention))
        };
        let (link, is_in_region) = before.into_iter().chain(after).map(locate).max()?;
        is_in_region.then_some(chain[link])
    }
}

/// How much of a pseudo-random circulation passes through each node. Nodes on the same cycles carry
/// the same amount, and two others do so with a chance of about 2⁻⁶⁴.
fn random_flow(graph: &Digraph, ends: &[Node]) -> IndexVec<Node, u64> {
    let mut amounts = (1..).map(scramble);
    let mut through = index_vec![0u64; graph.node_count()];
    let mut received = through.clone();
    ends.iter().zip(&mut amounts).for_each(|(&end, amount)| through[end] = amount);

    // Edges outside a spanning tree carry any amount. Those inside make up the balance.
    let mut spanning = vec![(Digraph::ENTRY, Digraph::ENTRY)];
    let mut is_spanned = FixedBitSet::with_capacity(graph.node_count());
    let mut next = 0;
    while let Some(&(_, from)) = spanning.get(next) {
        next += 1;
        for (&to, amount) in graph.successors(from).iter().zip(&mut amounts) {
            if is_spanned.put(to.index()) {
                through[from] = through[from].wrapping_add(amount);
                received[to] = received[to].wrapping_add(amount);
            } else {
                spanning.push((from, to));
            }
        }
    }
    for &(from, to) in spanning[1..].iter().rev() {
        through[from] = through[from].wrapping_add(through[to]).wrapping_sub(received[to]);
    }
    through
}

/// SplitMix64 (Steele, Lea and Flood 2014).
fn scramble(index: u64) -> u64 {
    let mix = |bits: u64, (shift, factor): (u32, u64)| (bits ^ bits >> shift).wrapping_mul(factor);
    let rounds = [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb), (31, 1)];
    rounds.into_iter().fold(index.wrapping_mul(0x9e37_79b9_7f4a_7c15), mix)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::random;
    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 300, ..random::config() })]

        #[test]
        fn equal_flow_means_the_same_cycles(graph in random::graph()) {
            let ends = graph.ends();
            let flow = random_flow(&graph, &ends);
            let mut edges = Vec::from_iter(ends.iter().map(|&end| (end, Digraph::ENTRY)));
            edges.extend(graph.nodes().flat_map(|a| graph.successors(a).iter().map(move |&b| (a, b))));
            let closed = Digraph::from_edges(graph.node_count(), &edges);
            let cycles_without = |a, b| closed.successors(a).iter().any(|&next| {
                random::reached(&closed, next, |it| it != b).contains(&a)
            });
            let nodes = random::reached(&graph, Digraph::ENTRY, |_| true);
            for &a in &nodes {
                for &b in nodes.range(..a).rev().take(6) {
                    prop_assert_eq!(flow[a] == flow[b], !cycles_without(a, b) && !cycles_without(b, a));
                }
            }
        }
    }
}
