//! Carries out a [`Rerouting`].
//!
//! An edge that is sent through new blocks takes its destination along, and the inputs that it had
//! for the phis there. No code of the program runs on the way, so all edges can share the phis that
//! carry these: one for the destination, and as many of each type as any one destination needs.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Dominance;
use crate::graph::Node;
use crate::graph::structure::{Junction, Rerouting, Role};
use crate::llvm::{Binary, Block, Builder, Phi, Type, Value};

/// Something that an edge carries.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cargo<'ir> {
    /// The number of its destination.
    Label,
    /// Whether it is bound for this block.
    IsFor(Node),
    /// The input of the destination's phi that has this place among those of its type.
    Input(Type<'ir>, u32),
}

/// How edges with different destinations share phis.
#[derive(Clone, Copy, PartialEq)]
pub enum Packing {
    /// Any inputs of one type do, which takes the fewest.
    Tight,
    /// Only those of one variable do, since mixing two takes a copy on every edge. No flag is made
    /// either: to merge one takes three operations on masks, and to set a number one.
    ForLanes,
}

impl Packing {
    /// Variables that share nothing may each need an input on every edge, so this is
    /// [`Self::Tight`] where that could be too many.
    pub fn for_lanes(dominance: &Dominance<'_>) -> Self {
        const MAX_INPUTS: usize = 1 << 21;
        let phis = dominance.preorder().flat_map(Block::phis).count();
        if phis * dominance.graph().edge_count() <= MAX_INPUTS {
            Self::ForLanes
        } else {
            Self::Tight
        }
    }
}

struct Router<'a, 'ir> {
    dominance: &'a Dominance<'ir>,
    plan: &'a Rerouting,
    packing: Packing,
    old_count: usize,
    blocks: Vec<Block<'ir>>,
    /// For each edge from an old node to a new one, where it led before.
    destinations: FxHashMap<(Node, Node), Node>,
    /// By source and destination.
    inputs: FxHashMap<(Node, Node, Cargo<'ir>), Value<'ir>>,
    labels: FxHashMap<Node, u32>,
    carriers: FxHashMap<(Node, Cargo<'ir>), Phi<'ir>>,
    /// The carriers that have no inputs yet.
    unfilled: Vec<(Node, Cargo<'ir>, Phi<'ir>)>,
}

/// Adds the phis that it makes or changes to `phis`. Returns the block of each node of the plan.
/// `dominance` is out of date afterwards.
pub fn apply<'ir>(
    dominance: &Dominance<'ir>,
    plan: &Rerouting,
    packing: Packing,
    phis: &mut Vec<Phi<'ir>>,
) -> Vec<Block<'ir>> {
    let mut router = Router::new(dominance, plan, packing);
    let readers = router.redirect_old_edges();
    let selectors: Vec<_> = router.new_nodes().map(|node| router.selector(node)).collect();
    for (node, cargo, phi) in readers {
        let sources =
            plan.graph.predecessors(node).iter().filter(|from| from.index() >= router.old_count);
        for from in Vec::from_iter(sources.copied()) {
            phi.add_incoming(router.on_edge(from, node, cargo), router.block(from));
        }
        phis.push(phi);
    }
    while let Some((node, cargo, phi)) = router.unfilled.pop() {
        for &from in plan.graph.predecessors(node) {
            phi.add_incoming(router.on_edge(from, node, cargo), router.block(from));
        }
        phis.push(phi);
    }
    for (node, selector) in router.new_nodes().zip(selectors) {
        router.terminate(node, selector);
    }
    router.move_loop_metadata();
    router.blocks
}

/// Takes phis for one variable if they share an input, or one is the input of the other.
#[derive(Default)]
struct Variables<'ir> {
    places: FxHashMap<Value<'ir>, u32>,
    taken: FxHashSet<(Block<'ir>, u32)>,
}

impl<'ir> Variables<'ir> {
    fn place(&mut self, phi: Phi<'ir>, inputs: &[Value<'ir>]) -> u32 {
        let mut known = inputs.iter().filter_map(|input| self.places.get(input).copied());
        let free = known.find(|&other| !self.taken.contains(&(phi.block(), other)));
        let place = free.unwrap_or(self.taken.len() as u32);
        self.taken.insert((phi.block(), place));
        inputs.iter().for_each(|&input| _ = self.places.entry(input).or_insert(place));
        self.places.insert(phi.value(), place);
        place
    }
}

impl<'a, 'ir> Router<'a, 'ir> {
    fn new(dominance: &'a Dominance<'ir>, plan: &'a Rerouting, packing: Packing) -> Self {
        let (cfg, old_count) = (dominance.cfg(), dominance.graph().node_count());
        let mut blocks: Vec<_> = dominance.graph().nodes().map(|node| cfg.block(node)).collect();
        blocks.resize(plan.graph.node_count(), blocks[0]);
        let mut order: Vec<_> = plan.junctions.iter().enumerate().collect();
        order.sort_by_key(|(_, junction)| {
            (junction.role != Role::Detour, junction.role == Role::Header)
        });
        for (index, &Junction { role, after, .. }) in order {
            let (name, like) = match role {
                Role::Detour => ("via", after),
                Role::Join => ("join", after),
                Role::Dispatch => ("dispatch", after),
                Role::Header => ("header", after + 1),
                Role::Latch(_) => ("latch", after),
            };
            let before = blocks[..old_count].get(after.index() + 1).copied();
            blocks[old_count + index] = Block::create(name, cfg.block(like).terminator(), before);
        }
        let mut labels = FxHashMap::default();
        for &case in plan.junctions.iter().flat_map(|junction| &junction.cases) {
            let next = labels.len() as u32;
            labels.entry(case).or_insert(next);
        }
        let (destinations, inputs, carriers) = Default::default();
        Self {
            dominance,
            plan,
            packing,
            old_count,
            blocks,
            destinations,
            inputs,
            labels,
            carriers,
            unfilled: Vec::new(),
        }
    }

    fn block(&self, node: Node) -> Block<'ir> {
        self.blocks[node.index()]
    }

    fn junction(&self, node: Node) -> Option<&'a Junction> {
        node.index().checked_sub(self.old_count).map(|index| &self.plan.junctions[index])
    }

    fn new_nodes(&self) -> impl Iterator<Item = Node> + use<> {
        self.plan.graph.nodes().skip(self.old_count)
    }

    /// Takes the inputs of those edges out of their destinations' phis, and returns the phis.
    fn redirect_old_edges(&mut self) -> Vec<(Node, Cargo<'ir>, Phi<'ir>)> {
        let (cfg, old) = (self.dominance.cfg(), self.dominance.graph());
        let packing = self.packing;
        let (mut moved, mut deserted) = (FxHashSet::default(), Vec::new());
        for from in old.nodes() {
            let edges = old.successors(from).iter().zip(self.plan.graph.successors(from));
            for (index, (&destination, &to)) in
                edges.enumerate().filter(|(_, (old, new))| old != new)
            {
                self.block(from).set_successor(index, self.block(to));
                self.destinations.insert((from, to), destination);
                moved.insert((from, destination));
                deserted.push(destination);
            }
        }
        deserted.sort_unstable_by_key(|&node| {
            (self.dominance.tree().rank(node).filter(|_| packing == Packing::ForLanes), node)
        });
        deserted.dedup();

        let (mut readers, mut variables) = (Vec::new(), Variables::default());
        for destination in deserted {
            let mut counts = FxHashMap::default();
            for phi in self.block(destination).phis() {
                let count = counts.entry(phi.ty()).and_modify(|count| *count += 1).or_insert(0);
                let place = match packing {
                    Packing::Tight => *count,
                    Packing::ForLanes => {
                        let inputs = phi
                            .incoming()
                            .filter(|&(_, block)| moved.contains(&(cfg.node(block), destination)));
                        variables.place(
                            phi,
                            &Vec::from_iter(
                                inputs.map(|(value, _)| value).filter(|value| value.is_local()),
                            ),
                        )
                    }
                };
                let cargo = Cargo::Input(phi.ty(), place);
                for index in (0..phi.incoming_count()).rev() {
                    let from = cfg.node(phi.incoming_block(index));
                    if moved.contains(&(from, destination)) {
                        self.inputs.insert((from, destination, cargo), phi.operand(index));
                        phi.remove_incoming(index);
                    }
                }
                readers.push((destination, cargo, phi));
            }
        }
        readers
    }

    /// The destination of all that takes an edge to or from a new node, if that is known.
    fn destination(&self, from: Node, to: Node) -> Option<Node> {
        let Some(junction) = self.junction(from) else {
            return Some(self.destinations[&(from, to)]);
        };
        let successors = self.plan.graph.successors(from);
        let is_worth_a_search = successors.len() <= 2;
        let index =
            is_worth_a_search.then(|| successors.iter().position(|&target| target == to))??;
        junction.cases.get(index).copied()
    }

    /// What a new block tests. A flag takes no compare, but a phi of its own in each block that it
    /// passes, so it is used only where it passes no other test.
    fn selector(&mut self, node: Node) -> Option<Value<'ir>> {
        let cargo = match self.plan.graph.successors(node).len() {
            1 => return None,
            2 if self.packing == Packing::Tight && self.knows_destinations(node) => {
                Cargo::IsFor(self.junction(node)?.cases[0])
            }
            _ => Cargo::Label,
        };
        Some(self.in_block(node, cargo))
    }

    fn knows_destinations(&self, node: Node) -> bool {
        let graph = &self.plan.graph;
        // Blocks without a test come at most two in a row.
        graph.predecessors(node).iter().all(|&from| {
            self.destination(from, node).is_some()
                || graph.successors(from).len() == 1 && self.knows_destinations(from)
        })
    }

    fn on_edge(&mut self, from: Node, to: Node, cargo: Cargo<'ir>) -> Value<'ir> {
        let integer =
            |bits, number: u32| self.dominance.function().integer_type(bits).integer(number);
        match (cargo, self.destination(from, to)) {
            (Cargo::Label, Some(destination)) => {
                // Blocks that nothing tests for share the last number.
                integer(
                    32,
                    self.labels.get(&destination).copied().unwrap_or(self.labels.len() as u32),
                )
            }
            (Cargo::IsFor(block), Some(destination)) => integer(1, (block == destination).into()),
            (Cargo::Input(ty, _), Some(destination)) if self.junction(from).is_none() => {
                self.inputs.get(&(from, destination, cargo)).copied().unwrap_or(ty.poison())
            }
            _ => self.in_block(from, cargo),
        }
    }

    /// Phis that turn out to carry one value are removed later, all at once.
    fn in_block(&mut self, node: Node, cargo: Cargo<'ir>) -> Value<'ir> {
        let sources = self.plan.graph.predecessors(node);
        if let [from] = *sources
            && self.junction(from).is_none()
        {
            return self.on_edge(from, node, cargo);
        }
        let block = self.block(node);
        let is_loop =
            !matches!(self.junction(node).map(|junction| junction.role), Some(Role::Dispatch));
        let phi = self.carriers.entry((node, cargo)).or_insert_with(|| {
            let integer = |bits| block.function().integer_type(bits);
            let (ty, name) = match cargo {
                Cargo::Label => (integer(32), "next"),
                Cargo::IsFor(_) => (integer(1), if is_loop { "stay" } else { "take" }),
                Cargo::Input(ty, _) => (ty, "carried"),
            };
            let phi = Phi::prepend(block, ty, sources.len());
            phi.set_name(name.as_bytes());
            self.unfilled.push((node, cargo, phi));
            phi
        });
        phi.value()
    }

    fn terminate(&self, node: Node, selector: Option<Value<'ir>>) {
        let (block, cases) =
            (self.block(node), self.junction(node).map_or(&[][..], |junction| &junction.cases));
        let (&last, others) = self.plan.graph.successors(node).split_last().expect("it leads on");
        let mut tested =
            cases.iter().zip(others).map(|(case, &to)| (self.labels[case], self.block(to)));
        match selector {
            None => block.set_jump(self.block(last)),
            Some(label) if others.len() > 1 => block.set_switch(label, tested, self.block(last)),
            Some(mut test) => {
                let (number, then) = tested.next().expect("it has two successors");
                if test.ty().integer_width() != Some(1) {
                    test = Builder { before: block.terminator() }.plain(
                        Binary::Equal,
                        test,
                        test.ty().integer(number),
                    );
                }
                block.set_branch(test, then, self.block(last));
            }
        }
    }

    fn move_loop_metadata(&self) {
        let (old, tree) = (self.dominance.graph(), self.dominance.tree());
        let is_still_latch = |node: Node| {
            let mut targets = self.plan.graph.successors(node).iter();
            targets.len() <= 2
                && targets.any(|&to| self.junction(to).is_none() && tree.dominates(to, node))
        };
        for (node, junction) in self.new_nodes().zip(&self.plan.junctions) {
            let Role::Latch(header) = junction.role else { continue };
            let is_old_latch =
                |&&from: &&Node| tree.is_reachable(from) && tree.dominates(header, from);
            for &from in old.predecessors(header).iter().filter(is_old_latch) {
                if !is_still_latch(from) {
                    self.block(from).move_loop_metadata_to(self.block(node));
                }
            }
        }
    }
}
