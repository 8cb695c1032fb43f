//! Finds the allocas that can be promoted, and their accesses.

use index_vec::IndexVec;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::analysis::Dominance;
use crate::graph::ssa::{Access, AccessId, Form, Planner, Ssa, Variable};
use crate::llvm::{Function, Instruction, Opcode, Operation, StackAccess, Type, Use};

/// An alloca of the entry block.
#[derive(Clone, Copy)]
pub struct Slot<'ir> {
    pub alloca: Instruction<'ir>,
    pub ty: Type<'ir>,
    /// How many of its uses are listed as accesses.
    access_count: u32,
    /// Its number once the allocas that cannot be promoted are dropped.
    renumbered: Option<Variable>,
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
    /// Replaces the contents by the promotable allocas of `function`.
    pub fn collect(&mut self, function: Function<'ir>, dominance: &Dominance<'ir>) {
        let Self { variables, accesses, instructions, operations, .. } = self;
        variables.clear();
        variables.extend(function.entry().instructions().filter_map(|alloca| {
            Some(Slot { alloca, ty: alloca.allocated_type()?, access_count: 0, renumbered: None })
        }));
        let mut by_alloca = FxHashMap::with_capacity_and_hasher(variables.len(), FxBuildHasher);
        by_alloca.extend(variables.iter_enumerated().map(|(id, slot)| (slot.alloca, id)));

        let expected = 4 * (variables.len() + dominance.graph().node_count());
        accesses.clear();
        accesses.reserve(expected);
        instructions.clear();
        instructions.reserve(expected);
        operations.clear();
        operations.reserve(expected);
        let mut has_metadata = false;
        for (block, node) in dominance.tree().preorder() {
            dominance.cfg().block(node).visit_stack_accesses(|access| {
                if let Some(&variable) = by_alloca.get(&access.alloca)
                    && access_obstacle(access).is_none()
                {
                    variables[variable].access_count += 1;
                    let is_write = access.operation != Operation::Load;
                    accesses.push(Access { variable, block, is_write });
                    instructions.push(access.instruction);
                    operations.push(access.operation);
                    has_metadata |= access.has_metadata;
                }
            });
        }
        self.has_metadata = has_metadata;
        self.drop_unpromotable();
    }

    pub fn plan<'p>(
        &self,
        planner: &'p mut Planner,
        dominance: &Dominance<'ir>,
        form: Form,
    ) -> &'p Ssa {
        planner.plan(
            dominance.graph(),
            dominance.tree(),
            self.variables.len(),
            &self.accesses,
            form,
        )
    }

    /// The same memory without any handle in it, so that it can outlive the function.
    pub fn recycle(self) -> Slots<'static> {
        Slots {
            variables: recycle(self.variables.raw).into(),
            instructions: recycle(self.instructions.raw).into(),
            refused: recycle(self.refused),
            accesses: self.accesses,
            operations: self.operations,
            has_metadata: false,
            with_stray_uses: self.with_stray_uses,
        }
    }

    fn drop_unpromotable(&mut self) {
        self.refused.clear();
        self.with_stray_uses.clear();
        let mut next = Variable::new(0);
        for slot in &mut self.variables {
            if !slot.alloca.has_use_count(slot.access_count) {
                if find_obstacle(slot.alloca).is_some() {
                    self.refused.push(slot.alloca);
                    continue;
                }
                self.with_stray_uses.push(next);
            }
            slot.renumbered = Some(next);
            next += 1;
        }
        if self.refused.is_empty() {
            return;
        }

        let count = self.accesses.len();
        let (accesses, instructions) =
            (&mut self.accesses.raw[..], &mut self.instructions.raw[..count]);
        let (operations, variables) = (&mut self.operations.raw[..count], &self.variables.raw[..]);
        let mut kept = 0;
        for id in 0..count {
            if let Some(variable) = variables[accesses[id].variable.index()].renumbered {
                accesses[kept] = Access { variable, ..accesses[id] };
                instructions[kept] = instructions[id];
                operations[kept] = operations[id];
                kept += 1;
            }
        }
        self.accesses.truncate(kept);
        self.instructions.truncate(kept);
        self.operations.truncate(kept);
        self.variables.retain(|slot| slot.renumbered.is_some());
    }
}

/// An empty vector. The standard library gives it the old one's memory if the layouts agree.
pub fn recycle<T, U>(old: Vec<T>) -> Vec<U> {
    old.into_iter().filter_map(|_| None).collect()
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
