//! Plans that give parts of a graph one edge in and one edge out.

use std::ops::Range;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::{Draft, Port, Rerouting, Role};
use crate::graph::{Digraph, Node};

/// The nodes whose homes lie in a range, which are entered only at one and left only for another.
pub struct Fence {
    pub homes: Range<u32>,
    pub entry: Node,
    pub exit: Node,
}

/// Each part comes before those inside it. Returns the new first and last node of each.
pub fn fence(
    graph: &Digraph,
    mut homes: IndexVec<Node, u32>,
    parts: &[Fence],
) -> (Vec<[Node; 2]>, Option<Rerouting>) {
    let mut draft = Draft::new(graph);
    let mut ports: FxHashMap<Node, Vec<Port>> = FxHashMap::default();
    for from in graph.nodes() {
        let targets = graph.successors(from).iter().enumerate();
        targets.for_each(|(index, &to)| ports.entry(to).or_default().push((from, index)));
    }
    // The new node counts as one of the part, and so takes the place of its edges in any other.
    let mut funnel = |part: &Fence, to: Node, from_inside: bool| {
        let all = ports.get_mut(&to).expect("it is not the entry");
        let is_taken = |port: &mut Port| part.homes.contains(&homes[port.0]) == from_inside;
        let node =
            draft.funnel(&Vec::from_iter(all.extract_if(.., is_taken)), Role::Join, &[], &[to]);
        all.push((node, 0));
        homes.push(part.homes.start)
    };
    let lasts = Vec::from_iter(parts.iter().rev().map(|part| funnel(part, part.exit, true)));
    let firsts = parts.iter().map(|part| funnel(part, part.entry, false));
    let gates = firsts.zip(lasts.into_iter().rev()).map(Into::into).collect();
    (gates, draft.finish())
}
