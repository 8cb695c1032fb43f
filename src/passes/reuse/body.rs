//! The instructions of an innermost loop, in an order that every trip follows.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::maths::{Errors, Maths};
use super::paths::Paths;
use crate::analysis::speculation::Hazard;
use crate::analysis::{Dominance, Edge};
use crate::graph::{Loop, Loops, index_type};
use crate::llvm::{Block, Effects, Host, Instruction, Opcode, Phi, Value};
use crate::transform::{guard, region_copy};

/// The analysis is quadratic in the size of a loop, and recurses on its expressions.
pub const MAX_INSTRUCTIONS: usize = 768;

index_type! {
    /// An instruction's place in the body.
    pub struct Id
}

/// On which trips an instruction surely runs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Runs {
    Sometimes,
    /// On those that take the back edge.
    OnFullTrips,
    /// On all that start.
    Always,
}

pub struct Node<'ir> {
    pub instruction: Instruction<'ir>,
    pub effects: Effects,
    /// The function of the maths library that it computes.
    pub maths: Option<&'static str>,
    /// How it can fail, if it may set `errno`.
    pub errors: Option<Errors>,
    pub runs: Runs,
    /// For a phi of the header, its first value and the value that it takes round the back edge.
    pub carried: Option<(Value<'ir>, Value<'ir>)>,
}

pub struct Body<'ir> {
    pub entry: Edge<'ir>,
    pub latch: Block<'ir>,
    pub blocks: Vec<Block<'ir>>,
    pub paths: Paths<'ir>,
    pub nodes: IndexVec<Id, Node<'ir>>,
    ids: FxHashMap<Value<'ir>, Id>,
    /// Whether a trip can end other than by a branch.
    pub may_stop: bool,
    pub can_copy: bool,
    /// Whether the vectoriser will be kept from it, lest it make a maths call set `errno`.
    pub stays_scalar: bool,
}

pub fn is_preheader(block: Block<'_>) -> bool {
    block.successors().len() == 1 && block.terminator().operand_count() == 1
}

impl<'ir> Body<'ir> {
    pub fn new(
        host: Host<'ir>,
        dominance: &Dominance<'ir>,
        loops: &Loops,
        id: Loop,
    ) -> Result<Self, &'static str> {
        let cfg = dominance.cfg();
        let blocks: Vec<_> = loops.nodes(id).iter().map(|&node| cfg.block(node)).collect();
        let header = blocks[0];
        let is_inside = |block| loops.contains(id, cfg.node(block));
        let (back, entries): (Vec<_>, Vec<_>) =
            dominance.edges_into(header).partition(|it| is_inside(it.from));
        let (&[back], &[entry]) = (&back[..], &entries[..]) else {
            return Err("it has several entries or back edges");
        };
        let has_wide_switch =
            blocks.iter().any(|block| block.successors().len() > MAX_INSTRUCTIONS);
        if has_wide_switch
            || blocks.iter().flat_map(|block| block.instructions()).nth(MAX_INSTRUCTIONS).is_some()
        {
            return Err("it is too large");
        }
        let mut edges = blocks.iter().flat_map(|&block| dominance.edges_from(block));
        let retreats = |edge: Edge<'ir>| {
            is_inside(edge.to) && dominance.rank(edge.to) <= dominance.rank(edge.from)
        };
        if edges.any(|edge| edge != back && retreats(edge))
            || back.from.terminator().opcode() == Opcode::Invoke
        {
            return Err("it holds an irreducible cycle, or ends in an invoke");
        }

        let mut nodes = IndexVec::new();
        let (mut may_have_left, mut may_stop) = (false, false);
        for &block in &blocks {
            let dominates_latch = dominance.block_dominates(block, back.from);
            for instruction in block.instructions() {
                let runs = match (dominates_latch, may_have_left || may_stop) {
                    (false, _) => Runs::Sometimes,
                    (true, true) => Runs::OnFullTrips,
                    (true, false) => Runs::Always,
                };
                let phi = instruction.as_phi().filter(|_| block == header);
                let input = |from| Some(phi?.incoming().find(|&(_, block)| block == from)?.0);
                let (mut effects, maths) =
                    (host.effects(instruction), Maths::of(host, instruction));
                let errors = maths.filter(|_| effects.may_write).map(|it| it.errors);
                effects.may_stop &= errors.is_none();
                may_stop |= effects.may_stop
                    || matches!(instruction.opcode(), Opcode::Invoke | Opcode::CallBr);
                nodes.push(Node {
                    instruction,
                    effects,
                    maths: maths.map(|it| it.name),
                    errors,
                    runs,
                    carried: input(entry.from).zip(input(back.from)),
                });
            }
            may_have_left |= !block.successors().all(is_inside);
        }
        let ids =
            nodes.iter_enumerated().map(|(id, node)| (node.instruction.value(), id)).collect();
        let can_copy = blocks.iter().all(|&it| has_plain_edges(it))
            && back.from.loop_tag(guard::SLOW).is_none()
            && region_copy::check_copyable(&blocks).is_ok();
        let paths = Paths::new(dominance, &blocks);
        let stays_scalar = match Hazard::of(host, dominance, loops, id) {
            Some(hazard) if hazard > Hazard::MathsUnderBranch => return Err(hazard.reason()),
            hazard => hazard.is_some(),
        };
        let latch = back.from;
        Ok(Self { entry, latch, blocks, paths, nodes, ids, may_stop, can_copy, stays_scalar })
    }

    /// Nothing for a value from outside the loop.
    pub fn id(&self, value: Value<'ir>) -> Option<Id> {
        self.ids.get(&value).copied()
    }

    pub fn value(&self, id: Id) -> Value<'ir> {
        self.nodes[id].instruction.value()
    }

    /// What decides the value of an instruction: its operands, and for a phi below the header the
    /// conditions on the ways to it.
    pub fn inputs(&self, id: Id) -> Vec<Value<'ir>> {
        let Some(phi) = self.nodes[id].as_join() else {
            return self.nodes[id]
                .instruction
                .operands()
                .take(self.nodes[id].argument_count())
                .collect();
        };
        let shared = self.paths.of(phi.block()).turns.len();
        let ways = self.paths.inputs(phi);
        let turns = ways.iter().flat_map(|(_, path)| path.turns.iter().skip(shared));
        ways.iter().map(|it| it.0).chain(turns.map(|it| it.condition)).collect()
    }

    /// Whether a block ends in a plain branch to others of the loop.
    pub fn stays_after(&self, block: Block<'ir>) -> bool {
        has_plain_edges(block) && block.successors().all(|to| self.paths.contains(to))
    }

    /// The operands that the loop computes.
    pub fn operands(&self, id: Id) -> impl Iterator<Item = Id> {
        self.nodes[id].instruction.operands().filter_map(|operand| self.id(operand))
    }
}

impl<'ir> Node<'ir> {
    /// Itself, if it is a phi below the header.
    pub fn as_join(&self) -> Option<Phi<'ir>> {
        self.instruction.as_phi().filter(|_| self.carried.is_none())
    }

    /// Whether equal operands give an equal result.
    pub fn is_operation(&self) -> bool {
        (self.instruction.is_pure() || self.effects.is_const_call || self.errors.is_some())
            && self.instruction.ty().fits_in_memory()
    }

    /// Whether both are operations that give an equal result for equal arguments.
    pub fn computes_as(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|it| it.instruction);
        match (self.maths, other.maths) {
            (None, None) => {
                self.is_operation() && other.is_operation() && ours.is_same_operation(theirs)
            }
            (name, other) => name == other && ours.ty() == theirs.ty(),
        }
    }

    /// How many operands it has, without the name of a function of the maths library.
    pub fn argument_count(&self) -> usize {
        self.instruction.operand_count() - usize::from(self.maths.is_some())
    }

    pub fn is_plain_load(&self) -> bool {
        self.effects.is_plain_load()
    }
}

fn has_plain_edges(block: Block<'_>) -> bool {
    matches!(block.terminator().opcode(), Opcode::Br | Opcode::Switch) && !block.is_exception_pad()
}
