//! A loop with those inside it, and what their instructions do to memory.

use std::ops::Deref;

use rustc_hash::FxHashMap;

use crate::analysis::loops::{Aliases, LoopInfo, Shape};
use crate::analysis::{Check, Edge};
use crate::graph::Loop;
use crate::llvm::{Block, Effects, Host, Instruction, Intrinsic, Opcode, Value};
use crate::transform::{check_splittable, guard, region_copy};

/// The analysis is quadratic in the size of a nest. A larger one is guarded further in.
const MAX_INSTRUCTIONS: usize = 1000;
/// How many instructions may lose their flags for the sake of one `freeze`.
const MAX_FREEZE_SOURCES: usize = 16;

/// A place in the nest. What dominates another comes before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ProgramPoint(usize, Phase);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// Before a loop is entered.
    Entry,
    /// As a trip is counted.
    Trip,
    Phis,
    Body,
}

impl ProgramPoint {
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
    loops: &'a LoopInfo<'a, 'ir>,
    pub root: Loop,
    /// Only back edges go to an earlier one.
    pub blocks: Vec<Block<'ir>>,
    pub accesses: Vec<Access<'ir>>,
    /// What may unwind or never return.
    pub stops: Vec<Instruction<'ir>>,
    pub checks: Vec<Check<'ir>>,
    pub removable_freezes: Vec<RemovableFreeze<'ir>>,
    pub aliases: Aliases<'ir>,
    places: FxHashMap<Block<'ir>, usize>,
    shapes: FxHashMap<Loop, Shape<'ir>>,
}

/// A `freeze` that does nothing once its sources have lost their flags.
pub struct RemovableFreeze<'ir> {
    pub freeze: Instruction<'ir>,
    pub sources: Vec<Instruction<'ir>>,
}

impl<'a, 'ir> Deref for Nest<'a, 'ir> {
    type Target = LoopInfo<'a, 'ir>;

    fn deref(&self) -> &Self::Target {
        self.loops
    }
}

impl<'a, 'ir> Nest<'a, 'ir> {
    pub fn new(
        host: Host<'ir>,
        loops: &'a LoopInfo<'a, 'ir>,
        root: Loop,
    ) -> Result<Self, &'static str> {
        let blocks = loops.blocks_in_order(root, MAX_INSTRUCTIONS)?;
        let shapes = loops.subtree(root).map(|id| Ok((id, open_shape(loops, id)?)));
        let shapes = shapes.collect::<Result<_, &str>>()?;
        let is_copyable = |block: &Block<'ir>| {
            matches!(block.terminator().opcode(), Opcode::Br | Opcode::Switch | Opcode::Invoke)
        };
        if !blocks.iter().all(is_copyable) {
            return Err("it has a kind of jump that is not copied");
        }
        let mut nest = Self {
            host,
            loops,
            root,
            accesses: Vec::new(),
            stops: Vec::new(),
            checks: blocks.iter().copied().filter_map(Check::of).collect(),
            removable_freezes: Vec::new(),
            aliases: Aliases::new(host, &blocks),
            places: blocks.iter().copied().zip(0..).collect(),
            shapes,
            blocks,
        };
        nest.read_instructions();
        Ok(nest)
    }

    fn read_instructions(&mut self) {
        for instruction in self.blocks.iter().flat_map(|block| block.instructions()) {
            let effects = self.host.effects(instruction);
            if !effects.declares_scope && (effects.may_read || effects.may_write) {
                self.accesses.push(Access { instruction, effects });
            }
            if instruction.opcode() == Opcode::Freeze
                && let Some(sources) = self.sources_of_poison(instruction)
            {
                self.removable_freezes.push(RemovableFreeze { freeze: instruction, sources });
            }
            if effects.may_stop || instruction.opcode() == Opcode::Invoke {
                self.stops.push(instruction);
            }
        }
    }

    /// What goes into a `freeze`, if nothing there is poison but by its flags. Unswitching leaves such.
    /// An argument may be, since the guard can freeze it first.
    fn sources_of_poison(&self, freeze: Instruction<'ir>) -> Option<Vec<Instruction<'ir>>> {
        use Opcode::*;
        let (mut pending, mut found) = (vec![freeze.operand(0)], Vec::new());
        while let Some(value) = pending.pop() {
            let is_total = |instruction: &Instruction<'ir>| match instruction.opcode() {
                Shl | LShr | AShr => instruction
                    .operand(1)
                    .as_integer()
                    .zip(instruction.ty().integer_width())
                    .is_some_and(|(a, b)| a < b.into()),
                Or => !instruction.is_disjoint(),
                Call => is_extreme(*instruction),
                opcode => matches!(
                    opcode,
                    Phi | Add | Sub | Mul | And | Xor | ICmp | Select | ZExt | SExt | Trunc
                ),
            };
            match value
                .as_instruction()
                .filter(|instruction| self.places.contains_key(&instruction.block()))
                .filter(is_total)
            {
                Some(source) if found.contains(&source) => {}
                Some(source) if found.len() < MAX_FREEZE_SOURCES => {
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
        self.subtree(self.root)
    }

    /// The loops that hold a block, from the root inwards.
    pub fn loops_around(&self, block: Block<'ir>) -> Vec<Loop> {
        let parent = |&id: &Loop| self.forest.parent(id).filter(|_| id != self.root);
        let mut around = Vec::from_iter(std::iter::successors(Some(self.loop_of(block)), parent));
        around.reverse();
        around
    }

    pub fn loop_of(&self, block: Block<'ir>) -> Loop {
        self.innermost(block).expect("the block is in the nest")
    }

    pub fn entry(&self, id: Loop) -> Edge<'ir> {
        self.shapes[&id].entry
    }

    pub fn latch(&self, id: Loop) -> Block<'ir> {
        self.shapes[&id].latch
    }

    pub fn blocks_of(&self, id: Loop) -> impl DoubleEndedIterator<Item = Block<'ir>> {
        self.blocks.iter().copied().filter(move |&block| self.contains(id, block))
    }

    pub fn accesses_of(&self, id: Loop) -> impl Iterator<Item = Access<'ir>> + Clone {
        self.accesses.iter().copied().filter(move |it| self.contains(id, it.instruction.block()))
    }

    pub fn point(&self, block: Block<'ir>, phase: Phase) -> ProgramPoint {
        ProgramPoint(self.places[&block], phase)
    }

    /// What is known by this point, and used in the loop, is the same on all its trips.
    pub fn start(&self, id: Loop) -> ProgramPoint {
        self.point(self.header(id), Phase::Entry)
    }

    pub fn check_at(&self, block: Block<'ir>) -> Option<Check<'ir>> {
        self.checks.iter().copied().find(|check| check.branch.block() == block)
    }
}

/// The shape of a loop that a guard can be put before, and that has none yet.
fn open_shape<'ir>(loops: &LoopInfo<'_, 'ir>, id: Loop) -> Result<Shape<'ir>, &'static str> {
    let shape = loops.shape(id)?;
    check_splittable(loops.dominance, shape.entry).map_err(|_| "no block fits before it")?;
    match shape.latch.loop_tag(guard::COPIED) {
        Some(_) => Err("it is behind a guard already"),
        None => Ok(shape),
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
