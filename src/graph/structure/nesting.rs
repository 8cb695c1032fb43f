//! Lays the nodes out as their [`Outline`] says, in one walk.
//!
//! An edge that cannot enter its destination at once is left open, and falls out of every construct
//! around it. Where nodes follow a construct, all open edges meet, and a test lets those bound for
//! somewhere else go past. So each node needs at most one test, and the plan is linear in size.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::outline::{Leader, Outline, Treatment, Wishes};
use super::traffic::Traffic;
use super::{Draft, Port, Rerouting, Role, Shape};
use crate::graph::{Digraph, DominatorTree, Loop, Loops, Node};

/// A plan after which the reachable graph is structured, unless it is already. The graph must be
/// reducible, and all its nodes must lead to one that has no successor.
///
/// Old nodes dominate each other as they did, except from inside a loop to outside it.
pub fn nest(
    graph: &Digraph,
    tree: &DominatorTree,
    loops: &Loops,
    wishes: &Wishes<'_>,
) -> Option<Rerouting> {
    let outline = Outline::new(graph, tree, loops, wishes);
    let mut walk = Walk {
        loops,
        unseen: outline.entries.clone(),
        outline: &outline,
        draft: Draft::new(graph),
        tests: index_vec![None; outline.treatments.len()],
        open: Vec::new(),
        ready: FxHashMap::default(),
        steps: vec![Step::Enter(Digraph::ENTRY)],
    };
    while let Some(step) = walk.steps.pop() {
        match step {
            Step::Enter(node) => walk.enter(node),
            Step::Follow(leader, mark) => walk.follow(leader, mark),
            Step::Close(id, mark) => walk.close(id, mark),
        }
    }
    assert!(walk.open.is_empty(), "an edge never met its destination");
    walk.draft.finish()
}

/// The target of an edge of a new node, until that is connected.
const OPEN: Node = Digraph::ENTRY;

/// The numbers are marks: the open edges from there on are those of the construct at hand.
enum Step {
    Enter(Node),
    Follow(Leader, usize),
    Close(Loop, usize),
}

struct OpenEdge {
    port: Port,
    traffic: Traffic,
}

struct Walk<'a> {
    loops: &'a Loops,
    outline: &'a Outline,
    draft: Draft<'a>,
    /// The new header of each loop that gets one.
    tests: IndexVec<Loop, Option<Node>>,
    open: Vec<OpenEdge>,
    /// How many edges into each node the walk has yet to pass.
    unseen: IndexVec<Node, u32>,
    /// The followers for which that is none.
    ready: FxHashMap<Leader, SmallVec<[Node; 2]>>,
    steps: Vec<Step>,
}

impl Walk<'_> {
    /// Where edges bound for `node` go, which is a new node if it heads a new `while` loop.
    fn door(&mut self, node: Node) -> Node {
        let is_rebuilt =
            |&id: &Loop| matches!(self.outline.treatments[id], Treatment::Rebuild(Shape::While));
        let Some(id) = self.loops.headed_by(node).filter(is_rebuilt) else { return node };
        *self.tests[id]
            .get_or_insert_with(|| self.draft.add(Role::Header, &[node], &[node, OPEN], node - 1))
    }

    fn enter(&mut self, node: Node) {
        let mark = self.open.len();
        if let Some(id) = self.loops.headed_by(node) {
            self.steps.extend([Step::Follow(Leader::Loop(id), mark), Step::Close(id, mark)]);
        }
        self.steps.push(Step::Follow(Leader::Node(node), mark));
        for (index, &to) in self.draft.old.successors(node).iter().enumerate() {
            let is_back_edge =
                self.loops.headed_by(to).is_some_and(|id| self.loops.contains(id, node));
            let leader = self.outline.leaders[to];
            if is_back_edge || leader.is_some() {
                self.open.push(OpenEdge { port: (node, index), traffic: Traffic::new(to, 1) });
            } else {
                let door = self.door(to);
                self.draft.connect((node, index), door);
            }
            if !is_back_edge {
                self.unseen[to] -= 1;
                match leader {
                    _ if self.unseen[to] > 0 => {}
                    Some(leader) => self.ready.entry(leader).or_default().push(to),
                    None => self.steps.push(Step::Enter(to)),
                }
            }
        }
    }

    /// Runs the followers whose edges are all open, side by side, and comes back for the rest.
    fn follow(&mut self, leader: Leader, mark: usize) {
        let Some(mut followers) = self.ready.remove(&leader) else { return };
        followers.sort_unstable();
        let arriving =
            followers.iter().map(|&node| Traffic::new(node, self.outline.entries[node])).sum();
        let passing = self.traffic(mark) - arriving;
        let mut doors: Vec<_> = followers.iter().map(|&node| self.door(node)).collect();
        doors.extend((!passing.is_empty()).then_some(OPEN));
        if let [only] = doors[..] {
            self.gather(mark, only);
        } else {
            let dispatch = self.gather_in_new(mark, Role::Dispatch, &followers, &doors);
            if !passing.is_empty() {
                self.leave_open((dispatch, followers.len()), passing);
            }
        }
        self.steps.push(Step::Follow(leader, mark));
        self.steps.extend(followers.into_iter().rev().map(Step::Enter));
    }

    /// Leaves one edge open, which is the loop's exit.
    fn close(&mut self, id: Loop, mark: usize) {
        let header = self.loops.header(id);
        let leaving = self.traffic(mark) - Traffic::new(header, self.outline.back_edges[id]);
        let port = match self.outline.treatments[id] {
            Treatment::Keep(exit) => {
                self.open.extract_if(mark.., |edge| edge.port == exit).for_each(drop);
                match self.open[mark..] {
                    [OpenEdge { port: (from, _), .. }]
                        if from.index() < self.draft.old.node_count() =>
                    {
                        self.gather(mark, header);
                    }
                    _ => _ = self.gather_in_new(mark, Role::Latch(header), &[], &[header]),
                }
                exit
            }
            Treatment::Rebuild(Shape::DoWhile) => {
                (self.gather_in_new(mark, Role::Latch(header), &[header], &[header, OPEN]), 1)
            }
            Treatment::Rebuild(Shape::While) => {
                let test = self.door(header);
                self.gather_in_new(mark, Role::Latch(header), &[], &[test]);
                (test, 1)
            }
        };
        self.leave_open(port, leaving);
    }

    /// `port` is an old edge, or the last of a new node.
    fn leave_open(&mut self, port: Port, traffic: Traffic) {
        if let Some(index) = port.0.index().checked_sub(self.draft.old.node_count()) {
            self.draft.junctions[index].cases.extend(traffic.sole_destination());
        }
        self.open.push(OpenEdge { port, traffic });
    }

    fn traffic(&self, mark: usize) -> Traffic {
        self.open[mark..].iter().map(|edge| edge.traffic).sum()
    }

    fn gather(&mut self, mark: usize, to: Node) {
        self.open.drain(mark..).for_each(|edge| self.draft.connect(edge.port, to));
    }

    fn gather_in_new(&mut self, mark: usize, role: Role, cases: &[Node], targets: &[Node]) -> Node {
        let ports: Vec<_> = self.open.drain(mark..).map(|edge| edge.port).collect();
        self.draft.funnel(&ports, role, cases, targets)
    }
}
