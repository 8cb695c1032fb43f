//! A loop with those inside it, and what their instructions do to memory.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::analysis::{Check, Dominance, Edge};
use crate::graph::{Loop, Loops};
use crate::llvm::{Block, Effects, Host, Instruction, Intrinsic, Opcode, Touch, Trust, Value};
use crate::transform::{check_splittable, guard, region_copy};

/// The analysis is quadratic in the size of a nest. A larger one is guarded further in.
const MAX_INSTRUCTIONS: usize = 1000;
/// How many instructions may lose their flags for the sake of one `freeze`.
const MAX_THAWED: usize = 16;

/// A place in the nest. What dominates another comes before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment(usize, Phase);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// Before a loop is entered.
    Entry,
    /// As a trip is counted.
    Trip,
    Phis,
    Body,
}

impl Moment {
    pub const OUTSIDE: Self = Self(0, Phase::Entry);
}

/// An instruction that reads or writes memory.
#[derive(Clone, Copy)]
pub struct Access<'ir> {
    pub instruction: Instruction<'ir>,
    pub effects: Effects,
}

impl<'ir> Access<'ir> {
    /// Where it reads or writes, if it is a plain load or store.
    pub fn plain_address(&self) -> Option<Value<'ir>> {
        self.instruction.address().filter(|_| self.effects.plain_bytes > 0)
    }
}

/// Every loop in it has one edge in and one back edge, and it has no other cycle.
pub struct Nest<'a, 'ir> {
    pub host: Host<'ir>,
    pub dominance: &'a Dominance<'ir>,
    pub loops: &'a Loops,
    pub root: Loop,
    /// Only back edges go to an earlier one.
    pub blocks: Vec<Block<'ir>>,
    pub accesses: Vec<Access<'ir>>,
    /// What may unwind or never return.
    pub stops: Vec<Instruction<'ir>>,
    pub checks: Vec<Check<'ir>>,
    /// Each `freeze` that does nothing once these instructions have lost their flags.
    pub thawed: Vec<(Instruction<'ir>, Vec<Instruction<'ir>>)>,
    places: FxHashMap<Block<'ir>, usize>,
    /// The edge into each loop, and its back edge.
    edges: FxHashMap<Loop, [Edge<'ir>; 2]>,
    pub trust: Trust,
    touches: RefCell<FxHashMap<[Instruction<'ir>; 2], Touch>>,
}

impl<'a, 'ir> Nest<'a, 'ir> {
    pub fn new(
        host: Host<'ir>,
        dominance: &'a Dominance<'ir>,
        loops: &'a Loops,
        root: Loop,
    ) -> Result<Self, &'static str> {
        let blocks = loops.nodes(root).iter().map(|&node| dominance.cfg().block(node));
        if loops.nodes(root).len() > MAX_INSTRUCTIONS
            || blocks.clone().flat_map(Block::instructions).nth(MAX_INSTRUCTIONS).is_some()
        {
            return Err("it is too large");
        }
        let mut blocks = Vec::from_iter(blocks);
        blocks.sort_by_key(|&block| dominance.rank(block));
        let mut nest = Self {
            host,
            dominance,
            loops,
            root,
            places: blocks.iter().copied().zip(0..).collect(),
            blocks,
            accesses: Vec::new(),
            stops: Vec::new(),
            checks: Vec::new(),
            thawed: Vec::new(),
            edges: FxHashMap::default(),
            trust: Trust::All,
            touches: RefCell::default(),
        };
        nest.read_edges()?;
        nest.read_instructions();
        Ok(nest)
    }

    fn read_edges(&mut self) -> Result<(), &'static str> {
        for id in self.all_loops() {
            let edges = Vec::from_iter(self.dominance.edges_into(self.header(id)).take(3));
            let (back, entries): (Vec<_>, Vec<_>) =
                edges.into_iter().partition(|edge| self.contains(id, edge.from));
            let (&[entry], &[back]) = (&entries[..], &back[..]) else {
                return Err("it has several entries or back edges");
            };
            check_splittable(self.dominance, entry).map_err(|_| "no block fits before it")?;
            if back.from.loop_tag(guard::COPIED).is_some() {
                return Err("it is behind a guard already");
            }
            self.edges.insert(id, [entry, back]);
        }
        for (place, &block) in self.blocks.iter().enumerate() {
            let retreats = |to| self.places.get(&to).is_some_and(|&it| it <= place);
            if block
                .successors()
                .any(|to| retreats(to) && !self.dominance.block_dominates(to, block))
            {
                return Err("it holds an irreducible cycle");
            }
            if !matches!(block.terminator().opcode(), Opcode::Br | Opcode::Switch | Opcode::Invoke)
            {
                return Err("it has a kind of jump that is not copied");
            }
        }
        Ok(())
    }

    fn read_instructions(&mut self) {
        for instruction in self.blocks.iter().flat_map(|block| block.instructions()) {
            let effects = self.host.effects(instruction);
            if effects.declares_scope {
                self.trust = Trust::Types;
            } else if effects.may_read || effects.may_write {
                self.accesses.push(Access { instruction, effects });
            }
            if instruction.opcode() == Opcode::Freeze {
                self.thawed.extend(self.sources_of_poison(instruction).map(|it| (instruction, it)));
            }
            if effects.may_stop || instruction.opcode() == Opcode::Invoke {
                self.stops.push(instruction);
            }
        }
        self.checks = self.blocks.iter().copied().filter_map(Check::of).collect();
    }

    /// What goes into a `freeze`, if nothing there is poison but by its flags. Unswitching leaves such.
    /// An argument may be, since the guard can freeze it first.
    fn sources_of_poison(&self, freeze: Instruction<'ir>) -> Option<Vec<Instruction<'ir>>> {
        use Opcode::*;
        let (mut pending, mut found) = (vec![freeze.operand(0)], Vec::new());
        while let Some(value) = pending.pop() {
            let is_total = |it: &Instruction<'ir>| match it.opcode() {
                Shl | LShr | AShr => it
                    .operand(1)
                    .as_integer()
                    .zip(it.ty().integer_width())
                    .is_some_and(|(a, b)| a < b.into()),
                Or => !it.is_disjoint(),
                Call => is_extreme(*it),
                opcode => matches!(
                    opcode,
                    Phi | Add | Sub | Mul | And | Xor | ICmp | Select | ZExt | SExt | Trunc
                ),
            };
            match value
                .as_instruction()
                .filter(|it| self.places.contains_key(&it.block()))
                .filter(is_total)
            {
                Some(source) if found.contains(&source) => {}
                Some(source) if found.len() < MAX_THAWED => {
                    pending.extend(source.operands().take(if is_extreme(source) {
                        2
                    } else {
                        usize::MAX
                    }));
                    found.push(source);
                }
                _ => (value.is_argument() || value.is_well_defined()).then_some(())?,
            }
        }
        Some(found)
    }

    pub fn can_be_copied(&self) -> Result<(), (Instruction<'ir>, &'static str)> {
        region_copy::check_copyable(&self.blocks)
    }

    /// Each before those inside it.
    pub fn all_loops(&self) -> impl Iterator<Item = Loop> + use<> {
        let all = self.loops.subtree(self.root);
        (all.start.index()..all.end.index()).map(Loop::new)
    }

    /// The loops that hold a block, from the root inwards.
    pub fn loops_around(&self, block: Block<'ir>) -> Vec<Loop> {
        let parent = |&id: &Loop| self.loops.parent(id).filter(|_| id != self.root);
        let mut around = Vec::from_iter(std::iter::successors(Some(self.loop_of(block)), parent));
        around.reverse();
        around
    }

    pub fn loop_of(&self, block: Block<'ir>) -> Loop {
        self.loops.innermost(self.dominance.cfg().node(block)).expect("the block is in the nest")
    }

    pub fn headed_by(&self, block: Block<'ir>) -> Option<Loop> {
        self.loops.headed_by(self.dominance.cfg().node(block))
    }

    pub fn is_innermost(&self, id: Loop) -> bool {
        self.loops.subtree(id).end == id + 1
    }

    pub fn header(&self, id: Loop) -> Block<'ir> {
        self.dominance.cfg().block(self.loops.header(id))
    }

    pub fn entry(&self, id: Loop) -> Edge<'ir> {
        self.edges[&id][0]
    }

    pub fn latch(&self, id: Loop) -> Block<'ir> {
        self.edges[&id][1].from
    }

    pub fn contains(&self, id: Loop, block: Block<'ir>) -> bool {
        self.loops.contains(id, self.dominance.cfg().node(block))
    }

    pub fn blocks_of(&self, id: Loop) -> impl DoubleEndedIterator<Item = Block<'ir>> {
        self.blocks.iter().copied().filter(move |&block| self.contains(id, block))
    }

    pub fn accesses_of(&self, id: Loop) -> impl Iterator<Item = Access<'ir>> + Clone {
        self.accesses.iter().copied().filter(move |it| self.contains(id, it.instruction.block()))
    }

    pub fn moment(&self, block: Block<'ir>, phase: Phase) -> Moment {
        Moment(self.places[&block], phase)
    }

    /// What is known by this moment, and used in the loop, is the same on all its trips.
    pub fn start(&self, id: Loop) -> Moment {
        self.moment(self.header(id), Phase::Entry)
    }

    pub fn check_at(&self, block: Block<'ir>) -> Option<Check<'ir>> {
        self.checks.iter().copied().find(|check| check.branch.block() == block)
    }

    /// What `other`, on any trip, may do to the location of a plain load or store on any.
    pub fn touch(&self, other: Instruction<'ir>, access: Instruction<'ir>) -> Touch {
        let ask = || self.host.touch(other, access, self.trust);
        *self.touches.borrow_mut().entry([other, access]).or_insert_with(ask)
    }
}

/// Whether it copies or fills some bytes, and does nothing else.
pub fn is_bulk(instruction: Instruction<'_>) -> bool {
    matches!(instruction.intrinsic(), Some(Intrinsic::CopyMemory | Intrinsic::SetMemory))
        && !instruction.synchronizes()
}

/// Whether it is a minimum or a maximum of plain integers that promises no range.
fn is_extreme(instruction: Instruction<'_>) -> bool {
    matches!(instruction.intrinsic(), Some(Intrinsic::Min(_) | Intrinsic::Max(_)))
        && instruction.ty().integer_width().is_some_and(|it| it <= 64)
        && instruction.declared_ranges().next().is_none()
}
