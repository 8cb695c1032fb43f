//! The cost of a web or of a draft: its instructions, and its latency round a loop.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Dominance;
use crate::analysis::loops::cost::class_of;
use crate::graph::{Loop, Loops};
use crate::llvm::{Block, Function, Instruction, Opcode, Phi, Target, Value, semantics};

/// How many times as often a loop is taken to run as the code around it.
const TRIPS: u64 = 16;
const MAX_WEIGHED_DEPTH: u32 = 6;
/// Moving a value between lanes or register files takes several cycles, where targets count one.
const LANE_MOVE_LATENCY: u32 = 3;
/// A division or a square root that fits a register. Targets price one of half the width at half,
/// but many dividers take as long for either.
const DIVISION: u32 = 16;
/// The latency of a recurrence is followed this deep, and over this many instructions.
const MAX_DEPTH: u32 = 128;
const MAX_VISITS: usize = 2048;

/// Each part is weighed by how often it runs.
#[derive(Clone, Copy)]
pub struct Cost {
    work: u64,
    spills: u64,
    latency: u64,
}

impl Cost {
    pub fn total(self) -> u64 {
        self.work + self.spills + self.latency
    }

    /// Latency alone decides nothing, since other work of the loop may hide it.
    pub fn is_no_worse_than(self, other: Self) -> bool {
        self.work <= other.work && self.spills <= other.spills
    }
}

pub struct Model<'a, 'ir> {
    pub target: Target<'ir>,
    dominance: &'a Dominance<'ir>,
    loops: &'a Loops,
    is_for_size: bool,
}

impl<'a, 'ir> Model<'a, 'ir> {
    pub fn new(
        target: Target<'ir>,
        function: Function<'ir>,
        dominance: &'a Dominance<'ir>,
        loops: &'a Loops,
    ) -> Self {
        Self { target, dominance, loops, is_for_size: function.optimizes_for_size() }
    }

    fn loop_of(&self, block: Block<'ir>) -> Option<Loop> {
        self.loops.innermost(self.dominance.cfg().node(block))
    }

    fn weight(&self, id: Option<Loop>) -> u64 {
        let depth = id.filter(|_| !self.is_for_size).map_or(0, |id| self.loops.depth(id));
        TRIPS.pow(depth.min(MAX_WEIGHED_DEPTH))
    }

    fn throughput_cost(&self, instruction: Instruction<'ir>) -> u32 {
        let divides = instruction.opcode() == Opcode::FDiv
            || semantics::intrinsic_name(instruction).is_some_and(|name| name == b"sqrt");
        match divides && self.target.is_legal(instruction.ty()) {
            true => DIVISION,
            false => self.target.throughput_cost(instruction, 1),
        }
    }

    /// `replaced` maps the values that other instructions name to those that they will use.
    pub fn cost(
        &self,
        instructions: &[Instruction<'ir>],
        phis: &[Phi<'ir>],
        replaced: &FxHashMap<Value<'ir>, Value<'ir>>,
    ) -> Cost {
        let work =
            instructions.iter().filter(|other| other.as_phi().is_none()).map(|&instruction| {
                u64::from(self.throughput_cost(instruction))
                    * self.weight(self.loop_of(instruction.block()))
            });

        let mut paths = Paths {
            model: self,
            starts: phis.iter().copied().collect(),
            replaced,
            known: FxHashMap::default(),
        };
        let mut longest: FxHashMap<Loop, u32> = FxHashMap::default();
        let mut registers: FxHashMap<Loop, [u32; 2]> = FxHashMap::default();
        for &phi in phis.iter().filter(|_| !self.is_for_size) {
            let Some(id) = self.headed_by(phi.block()) else { continue };
            let latency =
                phi.operands().filter_map(|input| paths.latency(input, id, MAX_DEPTH)).max();
            let entry = longest.entry(id).or_default();
            *entry = latency.unwrap_or(0).max(*entry);
            registers.entry(id).or_default()[class_of(phi.ty())] += 1;
        }
        // A phi without a register is stored and loaded on each trip.
        let spills = registers.iter().map(|(&id, counts)| {
            let excess = |is_vector: bool| {
                counts[usize::from(is_vector)].saturating_sub(self.target.register_count(is_vector))
            };
            (id, 2 * (excess(false) + excess(true)))
        });
        let weigh = |(id, cost): (Loop, u32)| u64::from(cost) * self.weight(Some(id));
        Cost {
            work: work.sum(),
            spills: spills.map(weigh).sum(),
            latency: longest.into_iter().map(weigh).sum(),
        }
    }

    fn headed_by(&self, block: Block<'ir>) -> Option<Loop> {
        self.loops.headed_by(self.dominance.cfg().node(block))
    }
}

struct Paths<'a, 'ir> {
    model: &'a Model<'a, 'ir>,
    starts: FxHashSet<Phi<'ir>>,
    replaced: &'a FxHashMap<Value<'ir>, Value<'ir>>,
    known: FxHashMap<(Value<'ir>, Loop), Option<u32>>,
}

impl<'ir> Paths<'_, 'ir> {
    /// The longest way within one trip from a phi of the web to `value`, if there is any.
    fn latency(&mut self, value: Value<'ir>, id: Loop, depth: u32) -> Option<u32> {
        let (model, value) = (self.model, self.replaced.get(&value).copied().unwrap_or(value));
        let instruction =
            value.as_instruction().filter(|source| model.loop_of(source.block()) == Some(id))?;
        if let Some(phi) = instruction.as_phi().filter(|phi| model.headed_by(phi.block()).is_some())
        {
            return self.starts.contains(&phi).then_some(0);
        } else if let Some(&known) = self.known.get(&(value, id)) {
            return known;
        } else if depth == 0 || self.known.len() > MAX_VISITS {
            return None;
        }
        self.known.insert((value, id), None);
        let own = match instruction.opcode() {
            Opcode::InsertElement | Opcode::ExtractElement => {
                LANE_MOVE_LATENCY * model.target.throughput_cost(instruction, 1).min(1)
            }
            Opcode::Phi => 0,
            _ => model.target.latency(instruction),
        };
        let before =
            instruction.operands().filter_map(|operand| self.latency(operand, id, depth - 1)).max();
        let latency = before.map(|before| before + own);
        self.known.insert((value, id), latency);
        latency
    }
}
