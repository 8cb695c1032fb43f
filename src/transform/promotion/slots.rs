//! Finds the allocas that can be promoted, and their accesses.

use std::mem::take;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use crate::analysis::Dominance;
use crate::graph::ssa::{Access, AccessId, Form, Planner, Ssa, Variable};
use crate::graph::{Lists, Node, Rank, recycle};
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

/// An access of a slot that may yet be refused.
#[derive(Clone, Copy)]
struct Found<'ir> {
    instruction: Instruction<'ir>,
    variable: Variable,
    operation: Operation,
    stores_alloca: bool,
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
    /// The accesses of each block, as the blocks are laid out.
    found: Lists<Node, Found<'ir>>,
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
        // The walk follows the layout, as memory mostly does, and so warms the cache for all else.
        let (mut by_alloca, mut found) = (FxHashMap::default(), take(&mut self.found));
        for (index, block) in function.blocks().enumerate() {
            block.visit_stack_accesses(|access| match access.operation {
                Operation::Allocate if index == 0 => _ = self.add_slot(access.alloca),
                Operation::Allocate => {}
                _ => {
                    let new = self.variables.iter_enumerated().skip(by_alloca.len());
                    if new.len() > 0 {
                        by_alloca.extend(new.map(|(id, slot)| (slot.alloca, id)));
                    }
                    found.extend_next(
                        by_alloca
                            .get(&access.alloca)
                            .and_then(|&variable| self.count(variable, access)),
                    );
                }
            });
            if self.variables.is_empty() {
                break;
            }
            found.push([]);
        }
        self.found = found;
        if self.number_promotable() == 0 {
            self.variables.clear();
            return None;
        }

        let (dominance, found) = (Dominance::new(function), take(&mut self.found));
        for (block, node) in dominance.tree().preorder() {
            found[node].iter().for_each(|&found| self.add_access(block, found));
        }
        if dominance.tree().preorder().len() < found.len() {
            let unreachable =
                found.iter().filter(|&(node, _)| !dominance.tree().is_reachable(node));
            let strays = unreachable.flat_map(|it| it.1);
            self.with_stray_uses
                .extend(strays.filter_map(|found| self.variables[found.variable].renumbered));
        }
        self.found = found;
        self.variables.retain(|slot| slot.renumbered.is_some());
        Some(dominance)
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
        let by_alloca = FxHashMap::from_iter(allocas.iter().map(|&it| (it, self.add_slot(it))));
        let mut users = Vec::from_iter(allocas.iter().flat_map(|it| it.uses().map(Use::user)));
        visited += dominance.sort(&mut users);
        let accesses = users.into_iter().filter_map(Instruction::as_stack_access);
        let found = Vec::from_iter(accesses.filter_map(|it| self.count(by_alloca[&it.alloca], it)));
        self.number_promotable();
        for found in found {
            self.add_access(
                dominance.rank(found.instruction.block()).expect("it was sorted"),
                found,
            );
        }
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
            found: self.found.recycle(),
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
        self.found.truncate(0);
        self.has_metadata = false;
    }

    fn add_slot(&mut self, alloca: Instruction<'ir>) -> Variable {
        let ty = alloca.allocated_type().expect("it is an alloca");
        self.variables.push(Slot { alloca, ty, access_count: 0, renumbered: None })
    }

    #[inline]
    fn count(&mut self, variable: Variable, access: StackAccess<'ir>) -> Option<Found<'ir>> {
        let StackAccess { instruction, operation, stores_alloca, .. } = access;
        access_obstacle(access).is_none().then_some(())?;
        self.variables[variable].access_count += 1;
        self.has_metadata |= access.has_metadata;
        Some(Found { instruction, variable, operation, stores_alloca })
    }

    /// Returns how many there are.
    fn number_promotable(&mut self) -> usize {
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
        next.index()
    }

    #[inline]
    fn add_access(&mut self, block: Rank, found: Found<'ir>) {
        let Some(variable) = self.variables[found.variable].renumbered else { return };
        self.accesses.push(Access {
            variable,
            block,
            is_write: found.operation != Operation::Load,
        });
        self.instructions.push(found.instruction);
        self.operations.push(found.operation);
        if found.stores_alloca {
            self.held.extend(found.instruction.stored_alloca());
        }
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
