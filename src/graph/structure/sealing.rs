//! Plans that give constructs nodes of their own, for code that must run just as they open or close.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::{Draft, Port, Rerouting, Role};
use crate::graph::{Construct, Digraph, Loop, Loops, Node, RegionId, RegionTree, Visit};

/// Where a construct's paths meet.
#[derive(Clone, Copy, Debug)]
pub struct Seal {
    /// A conditional or a loop.
    pub region: RegionId,
    /// In an `if`-`else`, the new node between the arms. Its first successor is the second arm.
    pub middle: Option<Node>,
    /// The node that only the construct's own exits enter.
    pub end: Node,
}

/// Gives each chosen construct of a structured graph an end of its own. `in_turn` makes an
/// `if`-`else` pass its arms in turn, as lanes that disagree must. Inner constructs come first.
pub fn seal(
    graph: &Digraph,
    regions: &RegionTree,
    in_turn: bool,
    is_chosen: impl Fn(RegionId) -> bool,
) -> (Vec<Seal>, Option<Rerouting>) {
    let (mut draft, mut seals) = (Draft::new(graph), Vec::new());
    // The edges that leave the regions left last, and where those of each open region begin.
    let (mut exits, mut marks): (Vec<Port>, Vec<(usize, bool)>) = Default::default();
    let mut part_ends = FxHashMap::default();
    let mut entries: IndexVec<Node, _> =
        graph.nodes().map(|node| graph.predecessors(node).len()).collect();
    let ports_to = |from: Node, to: Node| {
        let indices =
            graph.successors(from).iter().enumerate().filter(move |(_, target)| **target == to);
        indices.map(move |(index, _)| (from, index))
    };
    for visit in regions.walk(regions.roots()) {
        let region = match visit {
            Visit::Enter(region) => {
                // In a sequence or a loop, the exits of one part only lead to the next.
                if let Some(&(mark, false)) = marks.last() {
                    exits.truncate(mark);
                }
                let has_arms =
                    matches!(regions.constructs()[region], Construct::Conditional { .. });
                marks.push((exits.len(), has_arms));
                continue;
            }
            Visit::Leave(region) => region,
        };
        let (mark, _) = marks.pop().expect("it was entered");
        let (mut middle, mut target) = (None, None);
        match regions.constructs()[region] {
            Construct::Block(node) => {
                exits.extend((0..graph.successors(node).len()).map(|index| (node, index)))
            }
            Construct::Sequence(_) => {}
            Construct::Loop { exiting, exit, .. } => {
                exits.truncate(mark);
                exits.extend(ports_to(exiting, exit));
                target = Some(exit);
            }
            Construct::Conditional { head, ref arms, join } => {
                exits.extend(ports_to(head, join));
                target = Some(join);
                if let [first, second] = arms[..]
                    && in_turn
                    && is_chosen(region)
                {
                    let second = regions.entry(second);
                    let mut ports: Vec<_> = exits.drain(mark..part_ends[&first]).collect();
                    entries[join] -= ports.len() - 1;
                    ports.extend(ports_to(head, second));
                    let node =
                        draft.funnel(&ports, Role::Dispatch, &[second, join], &[second, join]);
                    exits.push((node, 1));
                    middle = Some(node);
                }
            }
        }
        if let Some(mut end) = target.filter(|_| is_chosen(region)) {
            if entries[end] > exits.len() - mark {
                entries[end] -= exits.len() - mark - 1;
                end = draft.funnel(&exits.split_off(mark), Role::Join, &[], &[end]);
                exits.push((end, 0));
            }
            seals.push(Seal { region, middle, end });
        }
        part_ends.insert(region, exits.len());
    }
    (seals, draft.finish())
}

/// Gives each of these loops a new node through which alone it is entered. Those are numbered in
/// the same order, ahead of any other new node.
pub fn preheaders(graph: &Digraph, loops: &Loops, chosen: &[Loop]) -> Option<Rerouting> {
    let mut ports: FxHashMap<_, _> =
        chosen.iter().map(|&id| (loops.header(id), (id, Vec::new()))).collect();
    for from in graph.nodes() {
        for (index, to) in graph.successors(from).iter().enumerate() {
            if let Some((_, ports)) = ports.get_mut(to).filter(|(id, _)| !loops.contains(*id, from))
            {
                ports.push((from, index));
            }
        }
    }
    let mut draft = Draft::new(graph);
    for header in chosen.iter().map(|&id| loops.header(id)) {
        draft.funnel(&ports[&header].1, Role::Join, &[], &[header]);
    }
    draft.finish()
}
