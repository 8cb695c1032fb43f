//! Runs a loop on what is known at compile time, one trip after another.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::analysis::{Dominance, Edge};
use crate::graph::{Loop, Loops};
use crate::llvm::{Block, Host, Instruction, Opcode, Phi, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Stop {
    UnknownTripCount,
    TooManyTrips,
    OutOfBudget,
}

pub struct Simulation<'a, 'ir> {
    host: Host<'ir>,
    dominance: &'a Dominance<'ir>,
    loops: &'a Loops,
    id: Loop,
    /// In the order of their ranks, so the header is first.
    blocks: Vec<Block<'ir>>,
    /// The instructions of this trip that are a constant, or a value from outside the loop.
    known: FxHashMap<Value<'ir>, Value<'ir>>,
    /// The edges that this trip may take.
    taken: FxHashSet<Edge<'ir>>,
    fold_counts: FxHashMap<Instruction<'ir>, u32>,
    pub trips: u32,
    /// The cost of all trips through the loop as it is.
    pub rolled_cost: u64,
    /// The cost of what is left of them once they are laid end to end.
    pub unrolled_cost: u64,
}

impl<'a, 'ir> Simulation<'a, 'ir> {
    /// Without `trips`, each trip must show for itself whether another follows.
    pub fn run(
        host: Host<'ir>,
        dominance: &'a Dominance<'ir>,
        loops: &'a Loops,
        id: Loop,
        trips: Option<u32>,
        max_trips: u32,
        budget: &mut usize,
    ) -> Result<Self, Stop> {
        if trips.is_some_and(|trips| trips > max_trips) {
            return Err(Stop::TooManyTrips);
        }
        spend(budget, loops.nodes(id).len())?;
        let mut blocks: Vec<_> =
            loops.nodes(id).iter().map(|&node| dominance.cfg().block(node)).collect();
        blocks.sort_by_key(|&block| dominance.rank(block));
        let header = blocks[0];
        let mut this = Self {
            host,
            dominance,
            loops,
            id,
            blocks,
            known: FxHashMap::default(),
            taken: FxHashSet::default(),
            fold_counts: FxHashMap::default(),
            trips: 0,
            rolled_cost: 0,
            unrolled_cost: 0,
        };
        let entrances = dominance.edges_into(header).filter(|edge| !this.contains(edge.from));
        this.taken = entrances.collect();

        while this.trips < max_trips {
            this.trip(trips.is_some(), budget)?;
            let repeats = this.taken.iter().any(|edge| edge.to == header);
            let may_leave = this.taken.iter().any(|edge| !this.contains(edge.to));
            if !repeats || trips == Some(this.trips) {
                return Ok(this);
            } else if may_leave && trips.is_none() {
                return Err(Stop::UnknownTripCount);
            }
        }
        Err(Stop::TooManyTrips)
    }

    /// What folded in some trip, and in how many.
    pub fn folded(&self) -> impl Iterator<Item = (Instruction<'ir>, u32)> {
        let instructions = self.blocks.iter().flat_map(|block| block.instructions());
        instructions
            .filter_map(|instruction| Some((instruction, *self.fold_counts.get(&instruction)?)))
    }

    fn contains(&self, block: Block<'ir>) -> bool {
        self.loops.contains(self.id, self.dominance.cfg().node(block))
    }

    fn lookup(&self, value: Value<'ir>) -> Option<Value<'ir>> {
        let is_outside = value.as_instruction().is_none_or(|source| !self.contains(source.block()));
        if is_outside { Some(value) } else { self.known.get(&value).copied() }
    }

    fn trip(&mut self, is_counted: bool, budget: &mut usize) -> Result<(), Stop> {
        // All phis of the header are translated round the back edge before any is set.
        let header = self.blocks[0];
        let carried = header.phis().filter_map(|phi| Some((phi.value(), self.merge(phi)?)));
        self.known = carried.collect();
        self.taken.clear();
        self.trips += 1;

        for index in 0..self.blocks.len() {
            let block = self.blocks[index];
            spend(budget, 1 + self.dominance.edges_into(block).count())?;
            let is_entered = |edge| self.taken.contains(&edge) || self.is_irreducible(edge);
            if block != header && !self.dominance.edges_into(block).any(is_entered) {
                continue;
            }
            for instruction in block.instructions() {
                spend(budget, 1 + instruction.operand_count())?;
                if block == header && instruction.opcode() == Opcode::Phi {
                    continue;
                }
                let cost = u64::from(self.host.cost(instruction));
                self.rolled_cost += cost;
                let folds = match instruction.next() {
                    Some(_) => self.evaluate(instruction),
                    None => self.branch(block, is_counted),
                };
                if folds {
                    *self.fold_counts.entry(instruction).or_default() += 1;
                } else {
                    self.unrolled_cost += cost;
                }
            }
        }
        Ok(())
    }

    /// Whether an edge comes from a block that this trip has not simulated yet.
    fn is_retreating(&self, edge: Edge<'ir>) -> bool {
        edge.to != self.blocks[0] && self.dominance.rank(edge.from) >= self.dominance.rank(edge.to)
    }

    fn is_irreducible(&self, edge: Edge<'ir>) -> bool {
        self.is_retreating(edge) && !self.dominance.block_dominates(edge.to, edge.from)
    }

    /// The known value on which all edges that may be taken agree.
    fn merge(&self, phi: Phi<'ir>) -> Option<Value<'ir>> {
        let mut inputs =
            phi.incoming().filter_map(|(value, from)| match (Edge { from, to: phi.block() }) {
                edge if self.is_retreating(edge) => Some(None),
                edge => self.taken.contains(&edge).then(|| self.lookup(value)),
            });
        let first = inputs.next()?;
        first.filter(|_| inputs.all(|other| other == first))
    }

    /// Returns whether the instruction folds away.
    fn evaluate(&mut self, instruction: Instruction<'ir>) -> bool {
        let result = if let Some(phi) = instruction.as_phi() {
            self.merge(phi)
        } else if instruction.opcode() == Opcode::Load {
            self.lookup(instruction.operand(0))
                .and_then(|address| instruction.fold_load_from(address))
        } else if instruction.is_pure() {
            let operands =
                instruction.operands().map(|operand| self.lookup(operand).unwrap_or(operand));
            instruction.simplify_with(&SmallVec::<[_; 4]>::from_iter(operands), instruction)
        } else {
            None
        };
        let result = result.filter(|value| !value.is_computed_constant());
        if let Some(known) = result.and_then(|value| self.lookup(value)) {
            self.known.insert(instruction.value(), known);
        }
        result.is_some()
    }

    /// Notes the edges that may be taken, and returns whether the terminator folds away.
    fn branch(&mut self, from: Block<'ir>, is_counted: bool) -> bool {
        let condition = from.terminator().condition();
        if let Some(to) = condition.and_then(|value| from.successor_for(self.lookup(value)?)) {
            self.taken.insert(Edge { from, to });
            return true;
        }
        self.taken.extend(self.dominance.edges_from(from));
        // With the trip count known, so is the outcome of a test that leaves the loop.
        let inside = from.successors().filter(|&to| self.contains(to)).count();
        inside == 1 && (from.successors().len() == 1 || is_counted && condition.is_some())
    }
}

fn spend(budget: &mut usize, amount: usize) -> Result<(), Stop> {
    *budget = budget.saturating_sub(amount);
    if *budget == 0 { Err(Stop::OutOfBudget) } else { Ok(()) }
}
