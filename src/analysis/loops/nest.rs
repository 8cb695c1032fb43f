//! A loop with those inside it, and what their instructions do to memory.

use std::ops::Deref;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::aliases::Aliases;
use super::info::{LoopInfo, Shape};
use crate::analysis::{Check, Edge, two_ways};
use crate::graph::Loop;
use crate::llvm::{Block, Effects, Host, Instruction, Intrinsic, Opcode, Value};

/// The analyses are quadratic in the size of a nest, and recurse on its expressions.
const MAX_INSTRUCTIONS: usize = 1000;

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
///
/// It may be a *run*: some trips of one loop in a row, which start at any trip and take no slow path.
/// Its graph then lacks the edges to those paths, and says nothing true of what comes before it.
pub struct Nest<'a, 'ir> {
    pub host: Host<'ir>,
    loops: &'a LoopInfo<'a, 'ir>,
    pub root: Loop,
    /// Only back edges go to an earlier one.
    pub blocks: Vec<Block<'ir>>,
    pub accesses: Vec<Access<'ir>>,
    /// What may unwind or never return.
    pub stops: Vec<Instruction<'ir>>,
    /// In a run, the branches to the slow paths are among them.
    pub checks: Vec<Check<'ir>>,
    /// For a run, the loop with its slow paths.
    pub run_of: Option<&'a Self>,
    pub aliases: Rc<Aliases<'ir>>,
    places: FxHashMap<Block<'ir>, usize>,
    shapes: FxHashMap<Loop, Shape<'ir>>,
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
        let shapes = loops.subtree(root).map(|id| Ok((id, loops.shape(id)?)));
        let shapes = shapes.collect::<Result<_, &str>>()?;
        let (mut accesses, mut stops) = (Vec::new(), Vec::new());
        for instruction in blocks.iter().flat_map(|block| block.instructions()) {
            let effects = host.effects(instruction);
            if !effects.declares_scope && (effects.may_read || effects.may_write) {
                accesses.push(Access { instruction, effects });
            }
            if effects.may_stop || matches!(instruction.opcode(), Opcode::Invoke | Opcode::CallBr) {
                stops.push(instruction);
            }
        }
        let checks = blocks.iter().copied().filter_map(Check::of).collect();
        let (aliases, places) =
            (Rc::new(Aliases::new(host, &blocks)), blocks.iter().copied().zip(0..).collect());
        let run_of = None;
        Ok(Self {
            host,
            loops,
            root,
            blocks,
            accesses,
            stops,
            checks,
            run_of,
            aliases,
            places,
            shapes,
        })
    }

    /// A run of this loop. `loops` are those of the function without the edges to the slow paths.
    pub fn run(&'a self, loops: &'a LoopInfo<'a, 'ir>, slow_paths: &[Check<'ir>]) -> Option<Self> {
        let root = loops.headed_by(self.blocks[0]).filter(|&root| loops.is_innermost(root))?;
        let mut run = Self::new(self.host, loops, root).ok()?;
        let latch = run.latch(root);
        run.checks.retain(|check| check.branch.block() != latch && !slow_paths.contains(check));
        run.checks.extend(slow_paths);
        if run.aliases.trusts_as_much_as(&self.aliases) {
            run.aliases = self.aliases.clone();
        }
        Some(Self { run_of: Some(self), ..run })
    }

    pub fn is_run(&self) -> bool {
        self.run_of.is_some()
    }

    /// The nest as the function has it.
    pub fn whole(&self) -> &Self {
        self.run_of.unwrap_or(self)
    }

    /// The loop of [`Self::whole`] that one of this nest stands for.
    pub fn loop_in_whole(&self, id: Loop) -> Loop {
        self.run_of.map_or(id, |whole| whole.root)
    }

    /// Whether a check leads to a slow path, which goes on with the trip.
    pub fn is_slow_path(&self, check: Check<'ir>) -> bool {
        let whole = self.whole();
        check.branch.block().successors().all(|to| whole.contains(whole.root, to))
    }

    /// The branches, other than checks, by which a loop is left, with the way on which it goes on.
    pub fn exits(&self, id: Loop) -> impl Iterator<Item = Check<'ir>> {
        self.blocks_of(id).filter(|&block| self.check_at(block).is_none()).filter_map(
            move |block| {
                let [then, otherwise] = two_ways(block)?.1.map(|to| self.contains(id, to));
                (then != otherwise).then_some(Check { branch: block.terminator(), passes_if: then })
            },
        )
    }

    pub fn holds(&self, instruction: Instruction<'ir>) -> bool {
        self.places.contains_key(&instruction.block())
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
        self.accesses
            .iter()
            .copied()
            .filter(move |access| self.contains(id, access.instruction.block()))
    }

    /// The plain stores through just this pointer.
    pub fn stores_to(&self, address: Value<'ir>) -> impl Iterator<Item = Instruction<'ir>> {
        let writers = self.accesses.iter().filter(|access| access.effects.may_write);
        writers.filter(move |own| own.plain_address() == Some(address)).map(|own| own.instruction)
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

/// Whether it copies or fills some bytes, and does nothing else.
pub fn is_bulk(instruction: Instruction<'_>) -> bool {
    matches!(instruction.intrinsic(), Some(Intrinsic::CopyMemory | Intrinsic::SetMemory))
        && !instruction.synchronizes()
}
