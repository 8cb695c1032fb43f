//! Finds the allocas that can be promoted, and their accesses.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use crate::analysis::Dominance;
use crate::graph::Rank;
use crate::graph::ssa::{Access, AccessId, Form, Ssa, Variable};
use crate::llvm::{Block, Function, Instruction, Marker, Opcode, Type, Use, Value};

/// An alloca of the entry block.
#[derive(Clone, Copy)]
pub struct Slot<'ir> {
    pub alloca: Instruction<'ir>,
    pub ty: Type<'ir>,
    /// How many of its uses are listed as accesses.
    access_count: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Load,
    Store,
    /// Leaves `undef` in the slot.
    LifetimeStart,
    /// Leaves `poison` in the slot.
    LifetimeEnd,
}

/// The promotable allocas of a function.
#[derive(Default)]
pub struct Slots<'ir> {
    pub variables: IndexVec<Variable, Slot<'ir>>,
    pub accesses: IndexVec<AccessId, Access>,
    pub operations: IndexVec<AccessId, (Instruction<'ir>, Operation)>,
    /// The variables that have other uses too: hints, and accesses that cannot be reached.
    pub with_stray_uses: Vec<Variable>,
    /// The other allocas of the entry block.
    pub refused: Vec<Instruction<'ir>>,
    /// How many instructions were visited.
    pub walked: usize,
}

/// Why a use keeps an alloca in memory.
#[derive(Clone, Copy, PartialEq)]
pub enum Obstacle {
    Volatile,
    OtherType,
    AddressStored,
    AddressPassed,
    AddressUsed,
}

impl<'ir> Slots<'ir> {
    pub fn collect(function: Function<'ir>, dominance: &Dominance<'ir>) -> Self {
        let mut slots = Self::default();
        let allocas = function.entry().instructions().filter_map(|alloca| {
            Some(Slot { alloca, ty: alloca.allocated_type()?, access_count: 0 })
        });
        slots.variables.extend(allocas);
        let by_address: FxHashMap<Value<'ir>, Variable> =
            slots.variables.iter_enumerated().map(|(id, slot)| (slot.alloca.value(), id)).collect();

        let expected = 4 * (slots.variables.len() + dominance.graph().node_count());
        slots.accesses.reserve(expected);
        slots.operations.reserve(expected);
        for (rank, node) in dominance.tree().preorder() {
            slots.add_accesses(dominance.cfg().block(node), rank, &by_address);
        }
        slots.drop_unpromotable();
        slots
    }

    pub fn plan(&self, dominance: &Dominance<'ir>, form: Form) -> Ssa {
        Ssa::new(dominance.graph(), dominance.tree(), self.variables.len(), &self.accesses, form)
    }

    fn add_accesses(
        &mut self,
        block: Block<'ir>,
        rank: Rank,
        by_address: &FxHashMap<Value<'ir>, Variable>,
    ) {
        for instruction in block.instructions() {
            self.walked += 1;
            let Some((operation, address)) = operation_of(instruction) else { continue };
            let Some(&variable) = by_address.get(&instruction.operand(address)) else { continue };
            let slot = &mut self.variables[variable];
            if operation.obstacle(instruction, slot.ty).is_none() {
                slot.access_count += 1;
                let is_write = operation != Operation::Load;
                self.accesses.push(Access { variable, block: rank, is_write });
                self.operations.push((instruction, operation));
            }
        }
    }

    fn drop_unpromotable(&mut self) {
        let mut renumbered: IndexVec<Variable, Option<Variable>> =
            IndexVec::with_capacity(self.variables.len());
        let mut count = 0;
        self.variables.retain(|slot| {
            let is_plain = slot.alloca.has_use_count(slot.access_count);
            let is_promotable = is_plain || find_obstacle(slot.alloca).is_none();
            renumbered.push(is_promotable.then_some(Variable::new(count)));
            if !is_promotable {
                self.refused.push(slot.alloca);
            } else if !is_plain {
                self.with_stray_uses.push(Variable::new(count));
            }
            count += usize::from(is_promotable);
            is_promotable
        });
        if self.refused.is_empty() {
            return;
        }

        let mut kept = AccessId::new(0);
        for id in self.accesses.indices() {
            if let Some(variable) = renumbered[self.accesses[id].variable] {
                self.accesses[kept] = Access { variable, ..self.accesses[id] };
                self.operations[kept] = self.operations[id];
                kept += 1;
            }
        }
        self.accesses.truncate(kept.index());
        self.operations.truncate(kept.index());
    }
}

/// What an instruction does to a slot, and which operand is the slot.
pub fn operation_of(instruction: Instruction<'_>) -> Option<(Operation, usize)> {
    match instruction.opcode() {
        Opcode::Load => Some((Operation::Load, 0)),
        Opcode::Store => Some((Operation::Store, 1)),
        Opcode::Call => match instruction.marker()? {
            Marker::LifetimeStart => Some((Operation::LifetimeStart, 0)),
            Marker::LifetimeEnd => Some((Operation::LifetimeEnd, 0)),
            Marker::FakeUse => None,
        },
        _ => None,
    }
}

impl Operation {
    fn obstacle<'ir>(self, instruction: Instruction<'ir>, ty: Type<'ir>) -> Option<Obstacle> {
        let moved = match self {
            Self::Load => instruction.value(),
            Self::Store => instruction.operand(0),
            Self::LifetimeStart | Self::LifetimeEnd => return None,
        };
        if instruction.is_volatile() {
            return Some(Obstacle::Volatile);
        }
        (moved.ty() != ty).then_some(Obstacle::OtherType)
    }
}

/// A user that keeps `alloca` in memory, and why.
pub fn find_obstacle(alloca: Instruction<'_>) -> Option<(Instruction<'_>, Obstacle)> {
    alloca.uses().find_map(|operand| Some((operand.user(), obstacle(operand)?)))
}

/// `operand` is a use of an alloca.
fn obstacle(operand: Use<'_>) -> Option<Obstacle> {
    let user = operand.user();
    match operation_of(user) {
        Some((operation, address)) if address == operand.index() => {
            operation.obstacle(user, operand.value().as_instruction()?.allocated_type()?)
        }
        Some((Operation::Store, _)) => Some(Obstacle::AddressStored),
        _ if is_hint(user) => None,
        _ if user.keeps_address() && user.uses().all(|further| is_hint(further.user())) => None,
        _ if matches!(user.opcode(), Opcode::Call | Opcode::Invoke | Opcode::CallBr) => {
            Some(Obstacle::AddressPassed)
        }
        _ => Some(Obstacle::AddressUsed),
    }
}

/// Whether an instruction can do without an address that it mentions.
fn is_hint(user: Instruction<'_>) -> bool {
    user.is_droppable() || user.marker() == Some(Marker::FakeUse)
}
