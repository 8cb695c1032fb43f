//! The tree of structured regions, found by collapsing the graph (Sharir, "Structural Analysis", 1980).
//!
//! Each node is tried once, after all that it dominates: as the head of a conditional, of a sequence,
//! of a loop, and of a sequence again. Nested conditionals may share the node where their arms meet.

use index_vec::{IndexVec, index_vec};
use smallvec::{SmallVec, smallvec};

use super::{Digraph, DominatorTree, Node, index_type};

index_type! {
    /// The index of a [`Construct`]. Parts come before the whole.
    pub struct RegionId
}

/// A region: some nodes that are entered only at the first.
#[derive(Clone, Debug)]
pub enum Construct {
    /// One node.
    Block(Node),
    /// Regions that run in turn. None is a sequence.
    Sequence(Vec<RegionId>),
    /// A branch whose edges meet again.
    Conditional {
        /// The node that branches.
        head: Node,
        /// What runs on the way, for each successor but the join.
        arms: Vec<RegionId>,
        /// Where they meet, which lies outside the region.
        join: Node,
    },
    /// A loop with one back edge and one exit edge.
    Loop {
        /// The node where it is entered.
        header: Node,
        /// The source of the back edge.
        latch: Node,
        /// The source of the exit edge, which is the header or the latch.
        exiting: Node,
        /// The target of the exit edge.
        exit: Node,
        /// What runs in a trip. In a `while` loop the first is the header, as a block.
        body: Vec<RegionId>,
    },
}

/// The regions of the reachable part of a graph.
pub struct RegionTree {
    constructs: IndexVec<RegionId, Construct>,
    entries: IndexVec<RegionId, Node>,
    roots: Vec<RegionId>,
    obstacles: Vec<Node>,
}

/// A step of a walk over a [`RegionTree`].
#[derive(Clone, Copy, Debug)]
pub enum Visit {
    /// Before the region's parts.
    Enter(RegionId),
    /// After them.
    Leave(RegionId),
}

impl RegionTree {
    /// Collapses `graph` as far as it goes.
    pub fn new(graph: &Digraph, tree: &DominatorTree) -> Self {
        let regions = Self {
            constructs: IndexVec::new(),
            entries: IndexVec::new(),
            roots: Vec::new(),
            obstacles: Vec::new(),
        };
        let mut collapse = Collapse::new(graph, tree, regions);
        for (_, node) in tree.preorder().rev() {
            collapse.start(node);
            collapse.absorb_next(node);
            if collapse.close_loop(node) {
                collapse.absorb_next(node);
            }
        }
        collapse.finish()
    }

    /// Whether the graph is one region, with one exit.
    pub fn is_structured(&self) -> bool {
        self.obstacles.is_empty()
    }

    /// The outermost regions, with the entry's first.
    pub fn roots(&self) -> &[RegionId] {
        &self.roots
    }

    /// The nodes whose edges fit no construct, and the exits if there are several.
    pub fn obstacles(&self) -> &[Node] {
        &self.obstacles
    }

    /// All regions.
    pub fn constructs(&self) -> &IndexVec<RegionId, Construct> {
        &self.constructs
    }

    /// The node where a region is entered.
    pub fn entry(&self, region: RegionId) -> Node {
        self.entries[region]
    }

    /// The regions that lie directly in this one.
    pub fn parts(&self, region: RegionId) -> &[RegionId] {
        match &self.constructs[region] {
            Construct::Block(_) => &[],
            Construct::Sequence(parts)
            | Construct::Conditional { arms: parts, .. }
            | Construct::Loop { body: parts, .. } => parts,
        }
    }

    /// Walks these regions and all inside them, depth first.
    pub fn walk(&self, roots: &[RegionId]) -> impl Iterator<Item = Visit> {
        let mut pending: Vec<_> = roots.iter().rev().map(|&root| Visit::Enter(root)).collect();
        std::iter::from_fn(move || {
            let visit = pending.pop()?;
            if let Visit::Enter(region) = visit {
                pending.push(Visit::Leave(region));
                pending.extend(self.parts(region).iter().rev().map(|&part| Visit::Enter(part)));
            }
            Some(visit)
        })
    }

    /// The node that a region holds itself, and not through a part.
    pub fn own_node(&self, region: RegionId) -> Option<Node> {
        match self.constructs[region] {
            Construct::Block(node) | Construct::Conditional { head: node, .. } => Some(node),
            Construct::Sequence(_) | Construct::Loop { .. } => None,
        }
    }

    fn add(&mut self, entry: Node, construct: Construct) -> RegionId {
        self.entries.push(entry);
        self.constructs.push(construct)
    }

    fn add_sequence(&mut self, entry: Node, mut backwards: Vec<RegionId>) -> RegionId {
        backwards.reverse();
        if let [only] = backwards[..] {
            only
        } else {
            self.add(entry, Construct::Sequence(backwards))
        }
    }
}

/// A node of the collapsed graph.
#[derive(Clone, Default)]
struct Lump {
    /// The regions that it runs, last first. Empty once it has been absorbed.
    backwards: Vec<RegionId>,
    /// Without duplicates.
    successors: SmallVec<[Node; 2]>,
    /// How many lumps lead to it.
    sources: u32,
}

struct Collapse<'graph> {
    graph: &'graph Digraph,
    tree: &'graph DominatorTree,
    lumps: IndexVec<Node, Lump>,
    regions: RegionTree,
}

impl<'graph> Collapse<'graph> {
    fn new(graph: &'graph Digraph, tree: &'graph DominatorTree, regions: RegionTree) -> Self {
        let mut lumps = index_vec![Lump::default(); graph.node_count()];
        let mut last_source = index_vec![None; graph.node_count()];
        for (_, from) in tree.preorder() {
            for &to in graph.successors(from) {
                let last: &mut Option<Node> = &mut last_source[to];
                if last.replace(from) != Some(from) {
                    lumps[from].successors.push(to);
                    lumps[to].sources += 1;
                }
            }
        }
        Self { graph, tree, lumps, regions }
    }

    /// Where a lump leads, if it has one way in and one way out.
    fn passage(&self, node: Node) -> Option<Node> {
        let Lump { successors, sources, .. } = &self.lumps[node];
        (*sources == 1 && successors.len() == 1).then(|| successors[0])
    }

    fn take(&mut self, node: Node) -> RegionId {
        self.regions.add_sequence(node, std::mem::take(&mut self.lumps[node].backwards))
    }

    fn start(&mut self, head: Node) {
        let successors = self.lumps[head].successors.clone();
        let mut ends = successors.iter().map(|&next| self.passage(next).unwrap_or(next));
        let join = ends.next().filter(|&first| ends.all(|end| end == first));
        let construct = match join.filter(|_| self.graph.successors(head).len() > 1) {
            Some(join) => {
                // Duplicate edges meet at once, whatever lies beyond.
                let join = if successors.len() == 1 { successors[0] } else { join };
                let arms = successors
                    .iter()
                    .filter(|&&next| next != join)
                    .map(|&arm| self.take(arm))
                    .collect();
                self.lumps[join].sources -= successors.len() as u32 - 1;
                self.lumps[head].successors = smallvec![join];
                Construct::Conditional { head, arms, join }
            }
            None => Construct::Block(head),
        };
        self.lumps[head].backwards.push(self.regions.add(head, construct));
    }

    fn absorb_next(&mut self, node: Node) {
        if let [next] = self.lumps[node].successors[..]
            && self.lumps[next].sources == 1
        {
            let Lump { mut backwards, successors, .. } = std::mem::take(&mut self.lumps[next]);
            let lump = &mut self.lumps[node];
            backwards.append(&mut lump.backwards);
            (lump.backwards, lump.successors) = (backwards, successors);
        }
    }

    fn close_loop(&mut self, header: Node) -> bool {
        let closes =
            |&&from: &&Node| self.tree.is_reachable(from) && self.tree.dominates(header, from);
        let latches: SmallVec<[_; 2]> =
            self.graph.predecessors(header).iter().filter(closes).take(2).collect();
        let (&[&latch], &[a, b]) = (&latches[..], &self.lumps[header].successors[..]) else {
            return false;
        };
        let returns =
            |&(next, _): &(Node, Node)| next == header || self.passage(next) == Some(header);
        let Some((next, exit)) = [(a, b), (b, a)].into_iter().find(returns) else { return false };
        let exiting = if next == header { latch } else { header };
        let is_bare = matches!(self.lumps[header].backwards[..], [_]);
        if self.graph.successors(exiting).len() != 2 || next != header && !is_bare {
            return false;
        }

        let mut body = if next == header {
            Vec::new()
        } else {
            std::mem::take(&mut self.lumps[next].backwards)
        };
        body.append(&mut self.lumps[header].backwards);
        body.reverse();
        let region =
            self.regions.add(header, Construct::Loop { header, latch, exiting, exit, body });
        let sources = self.lumps[header].sources - 1;
        self.lumps[header] = Lump { backwards: vec![region], successors: smallvec![exit], sources };
        true
    }

    fn finish(mut self) -> RegionTree {
        let is_left = |node: &Node| !self.lumps[*node].backwards.is_empty();
        let left: Vec<_> = self.tree.preorder().map(|(_, node)| node).filter(is_left).collect();
        let exit_count =
            left.iter().filter(|&&node| self.lumps[node].successors.is_empty()).count();
        for node in left {
            let Lump { backwards, successors, .. } = &self.lumps[node];
            let is_obstacle = match successors[..] {
                [] => exit_count > 1,
                [next] => self.tree.rank(next) <= self.tree.rank(node),
                _ => true,
            };
            if is_obstacle {
                self.regions.obstacles.push(self.regions.entries[backwards[0]]);
            }
            let root = self.take(node);
            self.regions.roots.push(root);
        }
        self.regions
    }
}
