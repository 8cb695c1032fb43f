//! Finds the allocas that can be promoted, and their accesses.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use crate::analysis::Dominance;
use crate::graph::ssa::{Access, AccessId, Form, Planner, Ssa, Variable};
use crate::graph::{Rank, recycle};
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
    /// The allocas whose address an access stores. Without that, they may be promotable too.
    pub held: Vec<Instruction<'ir>>,
    /// The stores of an alloca's address, each with the slot that it goes to.
    stores_of_addresses: Vec<(Variable, Instruction<'ir>)>,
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
    /// Replaces the contents by the promotable allocas of `function`. If there are any, returns its
    /// control flow.
    pub fn collect(&mut self, function: Function<'ir>) -> Option<Dominance<'ir>> {
        self.clear();
        let by_alloca = self.add_slots(function.entry().instructions());
        let dominance = (!by_alloca.is_empty()).then(|| Dominance::new(function))?;
        for (rank, node) in dominance.tree().preorder() {
            dominance.cfg().block(node).visit_stack_accesses(|access| {
                by_alloca
                    .get(&access.alloca)
                    .inspect(|&&variable| self.add_access(variable, rank, access));
            });
        }
        self.keep_promotable();
        (!self.variables.is_empty()).then_some(dominance)
    }

    /// The same for a few allocas, by their uses alone. Returns how many it has looked at.
    pub fn collect_among(
        &mut self,
        dominance: &Dominance<'ir>,
        mut allocas: Vec<Instruction<'ir>>,
    ) -> usize {
        self.clear();
        let entry = dominance.function().entry();
        allocas.retain(|alloca| alloca.block() == entry);
        let mut visited = dominance.sort(&mut allocas);
        visited += allocas.iter().map(|alloca| alloca.uses().count()).sum::<usize>();
        allocas.retain(|&alloca| find_obstacle(alloca).is_none());
        let by_alloca = self.add_slots(allocas.iter().copied());
        let mut users =
            Vec::from_iter(allocas.iter().flat_map(|alloca| alloca.uses().map(Use::user)));
        visited += dominance.sort(&mut users);
        for access in users.into_iter().filter_map(Instruction::as_stack_access) {
            let rank = dominance.rank(access.instruction.block()).expect("it was sorted");
            self.add_access(by_alloca[&access.alloca], rank, access);
        }
        self.keep_promotable();
        visited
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
            held: recycle(self.held),
            stores_of_addresses: recycle(self.stores_of_addresses),
            accesses: self.accesses,
            operations: self.operations,
            has_metadata: false,
            with_stray_uses: self.with_stray_uses,
        }
    }

    fn clear(&mut self) {
        self.variables.clear();
        self.accesses.clear();
        self.instructions.clear();
        self.operations.clear();
        self.with_stray_uses.clear();
        self.held.clear();
        self.has_metadata = false;
    }

    /// Adds the allocas among some instructions.
    fn add_slots(
        &mut self,
        instructions: impl Iterator<Item = Instruction<'ir>>,
    ) -> FxHashMap<Instruction<'ir>, Variable> {
        let slot = |alloca: Instruction<'ir>| {
            Some(Slot { alloca, ty: alloca.allocated_type()?, access_count: 0, renumbered: None })
        };
        self.variables.extend(instructions.filter_map(slot));
        self.variables.iter_enumerated().map(|(variable, slot)| (slot.alloca, variable)).collect()
    }

    #[inline]
    fn add_access(&mut self, variable: Variable, block: Rank, access: StackAccess<'ir>) {
        if access_obstacle(access).is_none() {
            self.variables[variable].access_count += 1;
            self.accesses.push(Access {
                variable,
                block,
                is_write: access.operation != Operation::Load,
            });
            self.instructions.push(access.instruction);
            self.operations.push(access.operation);
            self.has_metadata |= access.has_metadata;
            if access.stores_alloca {
                self.stores_of_addresses.push((variable, access.instruction));
            }
        }
    }

    /// Drops the slots that have to stay in memory, with their accesses.
    fn keep_promotable(&mut self) {
        let mut next = Variable::new(0);
        for slot in &mut self.variables {
            if !slot.alloca.has_use_count(slot.access_count) {
                if find_obstacle(slot.alloca).is_some() {
                    continue;
                }
                self.with_stray_uses.push(next);
            }
            slot.renumbered = Some(next);
            next += 1;
        }
        let promoted = self
            .stores_of_addresses
            .drain(..)
            .filter(|&(holder, _)| self.variables[holder].renumbered.is_some());
        self.held.extend(promoted.filter_map(|(_, store)| store.stored_alloca()));
        if next == self.variables.next_idx() {
            return;
        }
        let mut kept = AccessId::new(0);
        for id in self.accesses.indices() {
            if let Some(variable) = self.variables[self.accesses[id].variable].renumbered {
                self.accesses[kept] = Access { variable, ..self.accesses[id] };
                (self.instructions[kept], self.operations[kept]) =
                    (self.instructions[id], self.operations[id]);
                kept += 1;
            }
        }
        self.accesses.truncate(kept.index());
        self.instructions.truncate(kept.index());
        self.operations.truncate(kept.index());
        self.variables.retain(|slot| slot.renumbered.is_some());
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
        _ if user.is_hint() => None,
        _ if user.keeps_address() && user.uses().all(|further| further.user().is_hint()) => None,
        (_, Opcode::Call | Opcode::Invoke | Opcode::CallBr) => Some(Obstacle::AddressPassed),
        _ => Some(Obstacle::AddressUsed),
    }
}
