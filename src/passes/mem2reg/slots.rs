//! Finds the allocas that can be promoted, and their accesses.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use crate::analysis::Dominance;
use crate::graph::ssa::{Access, AccessId, Form, Ssa, Variable};
use crate::llvm::{Function, Instruction, Opcode, Operation, StackAccess, Type, Use};

/// An alloca of the entry block.
#[derive(Clone, Copy)]
pub struct Slot<'ir> {
    pub alloca: Instruction<'ir>,
    pub ty: Type<'ir>,
    /// How many of its uses are listed as accesses.
    access_count: u32,
}

/// The promotable allocas of a function.
#[derive(Default)]
pub struct Slots<'ir> {
    pub variables: IndexVec<Variable, Slot<'ir>>,
    pub accesses: IndexVec<AccessId, Access>,
    pub instructions: IndexVec<AccessId, Instruction<'ir>>,
    pub operations: IndexVec<AccessId, Operation>,
    /// Whether some access has metadata besides a location.
    pub has_metadata: bool,
    /// The variables that have other uses too: hints, and accesses that cannot be reached.
    pub with_stray_uses: Vec<Variable>,
    /// The other allocas of the entry block.
    pub refused: Vec<Instruction<'ir>>,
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
        slots.variables.reserve(16);
        slots.variables.extend(function.entry().instructions().filter_map(|alloca| {
            Some(Slot { alloca, ty: alloca.allocated_type()?, access_count: 0 })
        }));
        let by_alloca: FxHashMap<Instruction<'ir>, Variable> =
            slots.variables.iter_enumerated().map(|(id, slot)| (slot.alloca, id)).collect();

        let expected = 4 * (slots.variables.len() + dominance.graph().node_count());
        slots.accesses.reserve(expected);
        slots.instructions.reserve(expected);
        slots.operations.reserve(expected);
        for (block, node) in dominance.tree().preorder() {
            dominance.cfg().block(node).visit_stack_accesses(|access| {
                if let Some(&variable) = by_alloca.get(&access.alloca)
                    && access_obstacle(access).is_none()
                {
                    slots.variables[variable].access_count += 1;
                    let is_write = access.operation != Operation::Load;
                    slots.accesses.push(Access { variable, block, is_write });
                    slots.instructions.push(access.instruction);
                    slots.operations.push(access.operation);
                    slots.has_metadata |= access.has_metadata;
                }
            });
        }
        slots.drop_unpromotable();
        slots
    }

    pub fn plan(&self, dominance: &Dominance<'ir>, form: Form) -> Ssa {
        Ssa::new(dominance.graph(), dominance.tree(), self.variables.len(), &self.accesses, form)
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
                self.instructions[kept] = self.instructions[id];
                self.operations[kept] = self.operations[id];
                kept += 1;
            }
        }
        self.accesses.truncate(kept.index());
        self.instructions.truncate(kept.index());
        self.operations.truncate(kept.index());
    }
}

fn access_obstacle(access: StackAccess<'_>) -> Option<Obstacle> {
    match access {
        StackAccess { is_volatile: true, .. } => Some(Obstacle::Volatile),
        StackAccess { has_allocated_type: false, .. } => Some(Obstacle::OtherType),
        _ => None,
    }
}

/// A user that keeps `alloca` in memory, and why.
pub fn find_obstacle(alloca: Instruction<'_>) -> Option<(Instruction<'_>, Obstacle)> {
    alloca.uses().find_map(|operand| Some((operand.user(), obstacle(operand)?)))
}

/// `operand` is a use of an alloca.
fn obstacle(operand: Use<'_>) -> Option<Obstacle> {
    let user = operand.user();
    let opcode = user.opcode();
    let address_operand = usize::from(opcode == Opcode::Store);
    match (user.as_stack_access(), opcode) {
        (Some(access), _) if operand.index() == address_operand => access_obstacle(access),
        (_, Opcode::Store) => Some(Obstacle::AddressStored),
        _ if is_hint(user) => None,
        _ if user.keeps_address() && user.uses().all(|further| is_hint(further.user())) => None,
        (_, Opcode::Call | Opcode::Invoke | Opcode::CallBr) => Some(Obstacle::AddressPassed),
        _ => Some(Obstacle::AddressUsed),
    }
}

/// Whether an instruction can do without an address that it mentions.
fn is_hint(user: Instruction<'_>) -> bool {
    user.is_droppable() || user.is_fake_use()
}
