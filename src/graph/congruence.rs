//! Congruence of nodes in a cyclic graph of operations, in O(m log n).
//!
//! Two nodes are congruent if they have one label and their operands are congruent in turn. The
//! coarsest such partition is found by Hopcroft's refinement, as in Alpern, Wegman and Zadeck,
//! "Detecting Equality of Variables in Programs" (1988).

use index_vec::{IndexSlice, IndexVec, index_vec};

use super::{Lists, Node, index_type};

index_type! {
    /// A set of nodes that nothing has told apart.
    pub struct Class
}

/// Refines `labels`, which are numbered densely from 0. `operands` has the operands of each node in
/// order; nodes with one label must have equally many.
pub fn congruence_classes(
    labels: &IndexSlice<Node, [Class]>,
    operands: &Lists<Node, Node>,
) -> IndexVec<Node, Class> {
    let all_uses = operands.iter().flat_map(|(user, own)| {
        own.iter().zip(0u32..).map(move |(&operand, position)| (operand, (position, user)))
    });
    let uses = Lists::<Node, _>::grouped(labels.len(), all_uses);
    let mut partition = Partition::new(labels);
    let mut touched = Vec::new();
    // A class is made of the smaller half of a split, so it is enough that each splits others once.
    let mut splitter = Class::new(0);
    while splitter < partition.ranges.next_idx() {
        touched.extend(partition.members(splitter).iter().flat_map(|&member| &uses[member]));
        touched.sort_unstable();
        for same_position in touched.chunk_by(|a: &(u32, Node), b| a.0 == b.0) {
            partition.split_off(same_position.iter().map(|&(_, user)| user));
        }
        touched.clear();
        splitter += 1;
    }
    partition.classes
}

struct Partition {
    /// Each class is a range of this, with its marked members first.
    order: Vec<Node>,
    positions: IndexVec<Node, usize>,
    classes: IndexVec<Node, Class>,
    ranges: IndexVec<Class, Range>,
    marked_classes: Vec<Class>,
}

#[derive(Clone, Copy)]
struct Range {
    start: usize,
    first_unmarked: usize,
    end: usize,
}

impl Range {
    fn new(start: usize, end: usize) -> Self {
        Self { start, first_unmarked: start, end }
    }
}

impl Partition {
    fn new(labels: &IndexSlice<Node, [Class]>) -> Self {
        let count = labels.iter().max().map_or(0, |last| last.index() + 1);
        let members = Lists::grouped(count, labels.iter().copied().zip((0..).map(Node::new)));
        let mut positions = index_vec![0; labels.len()];
        members.items().iter().enumerate().for_each(|(position, &node)| positions[node] = position);
        let range =
            |(class, _): (Class, _)| Range::new(members.span(class).start, members.span(class).end);
        Self {
            order: members.items().to_vec(),
            positions,
            classes: labels.to_vec(),
            ranges: members.iter().map(range).collect(),
            marked_classes: Vec::new(),
        }
    }

    fn members(&self, class: Class) -> &[Node] {
        &self.order[self.ranges[class].start..self.ranges[class].end]
    }

    /// Separates these nodes, none of which repeats, from the rest of their classes.
    fn split_off(&mut self, nodes: impl Iterator<Item = Node>) {
        for node in nodes {
            let range = &mut self.ranges[self.classes[node]];
            if range.first_unmarked == range.start {
                self.marked_classes.push(self.classes[node]);
            }
            let other = self.order[range.first_unmarked];
            self.order.swap(self.positions[node], range.first_unmarked);
            self.positions.swap(node, other);
            range.first_unmarked += 1;
        }
        while let Some(class) = self.marked_classes.pop() {
            let Range { start, first_unmarked: middle, end } = self.ranges[class];
            let mut halves = [Range::new(start, middle), Range::new(middle, end)];
            halves.sort_by_key(|half| half.end - half.start);
            let [smaller, larger] = halves;
            self.ranges[class] = larger;
            if smaller.start < smaller.end {
                let new = self.ranges.push(smaller);
                self.order[smaller.start..smaller.end]
                    .iter()
                    .for_each(|&node| self.classes[node] = new);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::graph::random;

    proptest! {
        #![proptest_config(random::config())]

        #[test]
        fn matches_the_greatest_fixpoint(nodes in vec((0..8usize, [0..99usize, 0..99]), 1..24)) {
            let count = nodes.len();
            let labels: IndexVec<Node, _> =
                nodes.iter().map(|&(label, _)| Class::new([0, 1, 1, 1, 1, 1, 2, 2][label])).collect();
            let mut operands = Lists::<Node, _>::default();
            for (label, (_, own)) in labels.iter().zip(&nodes) {
                operands.push(own[..label.index()].iter().map(|number| Node::new(number % count)));
            }

            let pairs = (0..count * count).map(|pair| (Node::new(pair / count), Node::new(pair % count)));
            let mut equal: Vec<bool> = pairs.clone().map(|(a, b)| labels[a] == labels[b]).collect();
            for _ in 0..count {
                for (index, (a, b)) in pairs.clone().enumerate() {
                    let mut both = operands[a].iter().zip(&operands[b]);
                    equal[index] &= both.all(|(x, y)| equal[x.index() * count + y.index()]);
                }
            }
            let classes = congruence_classes(&labels, &operands);
            prop_assert_eq!(Vec::from_iter(pairs.map(|(a, b)| classes[a] == classes[b])), equal);
        }
    }
}
