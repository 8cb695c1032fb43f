//! The instructions of an innermost loop, in an order that every trip follows.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;
use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::paths::Paths;
use crate::analysis::loops::{Hazard, Nest};
use crate::analysis::maths::{Errors, Maths};
use crate::analysis::{Condition, Edge};
use crate::graph::index_type;
use crate::llvm::{Block, Effects, Instruction, Opcode, Phi, Value};
use crate::transform::{guard, region_copy};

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

pub struct Body<'a, 'ir> {
    pub nest: &'a Nest<'a, 'ir>,
    pub entry: Edge<'ir>,
    pub latch: Block<'ir>,
    pub paths: Paths<'ir>,
    pub nodes: IndexVec<Id, Node<'ir>>,
    ids: FxHashMap<Value<'ir>, Id>,
    /// The values that can be computed before the loop for any trip, as counters and addresses can.
    foreseeable: FixedBitSet,
    /// What a trip has to meet to take the back edge, in order, if all of that is foreseeable.
    pub goes_on_if: Option<Vec<Condition<Value<'ir>>>>,
    pub can_copy: bool,
    /// Whether the vectoriser will be kept from it, lest it make a maths call set `errno`.
    pub stays_scalar: bool,
}

impl<'a, 'ir> Body<'a, 'ir> {
    pub fn new(nest: &'a Nest<'a, 'ir>) -> Result<Self, &'static str> {
        let (host, dominance, id, blocks) = (nest.host, nest.dominance, nest.root, &nest.blocks);
        let (entry, latch) = (nest.entry(id), nest.latch(id));
        if latch.terminator().opcode() == Opcode::Invoke {
            return Err("it ends in an invoke");
        }

        let mut nodes = IndexVec::new();
        let (mut may_have_left, mut may_stop) = (false, false);
        for &block in blocks {
            let dominates_latch = dominance.block_dominates(block, latch);
            for instruction in block.instructions() {
                let runs = match (dominates_latch, may_have_left || may_stop) {
                    (false, _) => Runs::Sometimes,
                    (true, true) => Runs::OnFullTrips,
                    (true, false) => Runs::Always,
                };
                let phi = instruction.as_phi().filter(|_| block == entry.to);
                let input = |from| phi?.incoming_from(from);
                let (mut effects, maths) =
                    (host.effects(instruction), Maths::of(host, instruction));
                let errors = maths.filter(|_| effects.may_write).map(|maths| maths.errors);
                effects.may_stop &= errors.is_none();
                may_stop |= effects.may_stop
                    || matches!(instruction.opcode(), Opcode::Invoke | Opcode::CallBr);
                nodes.push(Node {
                    instruction,
                    effects,
                    maths: maths.map(|maths| maths.name),
                    errors,
                    runs,
                    carried: input(entry.from).zip(input(latch)),
                });
            }
            may_have_left |= !block.successors().all(|to| nest.contains(id, to));
        }
        let ids =
            nodes.iter_enumerated().map(|(id, node)| (node.instruction.value(), id)).collect();
        let can_copy = blocks.iter().all(|&block| has_plain_edges(block))
            && latch.loop_tag(guard::SLOW).is_none()
            && region_copy::check_copyable(blocks).is_ok();
        let paths = Paths::new(dominance, blocks);
        let stays_scalar = match Hazard::of(host, nest, id) {
            Some(hazard) if hazard > Hazard::MathsUnderBranch => return Err(hazard.reason()),
            hazard => hazard.is_some(),
        };
        let (foreseeable, goes_on_if) = Default::default();
        let mut body = Self {
            nest,
            entry,
            latch,
            paths,
            nodes,
            ids,
            foreseeable,
            goes_on_if,
            can_copy,
            stays_scalar,
        };
        body.find_foreseeable();
        body.goes_on_if = body.exit_conditions().filter(|_| !may_stop);
        Ok(body)
    }

    fn find_foreseeable(&mut self) {
        self.foreseeable.grow(self.nodes.len());
        self.foreseeable.insert_range(..);
        let is_unknown =
            |node: &Node<'ir>| node.carried.is_none() && !node.instruction.is_speculatable();
        let mut pending =
            Vec::from_iter(self.nodes.indices().filter(|&id| is_unknown(&self.nodes[id])));
        while let Some(id) = pending.pop() {
            if self.foreseeable[id.index()] {
                self.foreseeable.remove(id.index());
                pending.extend(self.value(id).users().filter_map(|user| self.id(user)));
            }
        }
    }

    pub fn is_foreseeable(&self, value: Value<'ir>) -> bool {
        self.id(value).is_none_or(|id| self.foreseeable[id.index()])
    }

    fn exit_conditions(&self) -> Option<Vec<Condition<Value<'ir>>>> {
        let exiting = self.nest.blocks.iter().copied().filter(|&block| !self.stays_after(block));
        let condition = |block: Block<'ir>| {
            let stay = block.successors().find(|&to| self.paths.contains(to))?;
            let condition = Condition::on_edge(block, stay)?;
            (self.paths.trunk(block) == block && self.is_foreseeable(condition.value))
                .then_some(condition)
        };
        exiting.map(condition).collect()
    }

    /// Whether `writer` may change anything in the object that a load reads. A load's value is carried
    /// to no trip on which it would not run, so its alias tags hold.
    pub fn may_clobber(&self, writer: Id, load: Id) -> bool {
        self.nest.aliases.may_clobber(self.nodes[writer].instruction, self.nodes[load].instruction)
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
        let shared = self.paths.of(phi.block()).conditions.len();
        let ways = self.paths.inputs(phi);
        let conditions = ways.iter().flat_map(|(_, path)| path.conditions.iter().skip(shared));
        ways.iter()
            .map(|&(value, _)| value)
            .chain(conditions.map(|condition| condition.value))
            .collect()
    }

    /// Whether a block ends in a plain branch to others of the loop.
    pub fn stays_after(&self, block: Block<'ir>) -> bool {
        has_plain_edges(block) && block.successors().all(|to| self.paths.contains(to))
    }

    /// Whether a source can be computed on every trip, without a branch.
    pub fn can_flatten(&self, source: Id) -> bool {
        self.under([source], |_| false).into_iter().all(|id| {
            let node = &self.nodes[id];
            match node.as_join() {
                Some(phi) => self.paths.as_select(phi).is_some(),
                None => node.runs != Runs::Sometimes || node.instruction.is_speculatable(),
            }
        })
    }

    /// The values and all that they are computed from on the same trip, without the `is_carried` ones.
    pub fn under(
        &self,
        values: impl IntoIterator<Item = Id>,
        is_carried: impl Fn(Id) -> bool,
    ) -> BTreeSet<Id> {
        let (mut pending, mut found) = (Vec::from_iter(values), BTreeSet::new());
        while let Some(id) = pending.pop() {
            if self.nodes[id].carried.is_none() && !is_carried(id) && found.insert(id) {
                pending.extend(self.inputs(id).into_iter().filter_map(|input| self.id(input)));
            }
        }
        found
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
        let [ours, theirs] = [self, other].map(|node| node.instruction);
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
