//! The promoted locations of a nest: those that a loop accesses at one address on every trip.

use std::ops::Deref;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use crate::analysis::loops::nest::Nest;
use crate::graph::{Loop, index_type};
use crate::llvm::{Instruction, Opcode, Type, Value};

index_type! {
    pub struct LocationId
}

#[derive(Clone, PartialEq)]
pub struct Location<'ir> {
    /// The loop across which it is kept in a register.
    pub scope: Loop,
    /// Its loads and stores in that loop.
    pub accesses: Vec<Instruction<'ir>>,
    /// A value that it is known to hold as the loop is entered.
    pub known_value: Option<Value<'ir>>,
}

impl<'ir> Location<'ir> {
    pub fn ty(&self) -> Type<'ir> {
        accessed_type(self.accesses[0])
    }

    pub fn address(&self) -> Value<'ir> {
        self.accesses[0].address().expect("it is a load or a store")
    }

    /// Whether its address is computed before the loop, and so is the same after a slow path.
    pub fn is_addressed_before(&self, nest: &Nest<'_, 'ir>) -> bool {
        self.address().as_instruction().is_none_or(|source| !nest.whole().holds(source))
    }

    pub fn loads(&self) -> impl Iterator<Item = Instruction<'ir>> {
        self.accesses.iter().copied().filter(|access| access.opcode() == Opcode::Load)
    }

    pub fn stores(&self) -> impl Iterator<Item = Instruction<'ir>> {
        self.accesses.iter().copied().filter(|access| access.opcode() == Opcode::Store)
    }

    pub fn is_written(&self) -> bool {
        self.stores().next().is_some()
    }

    /// Whether some loop stores it on all its trips.
    pub fn is_written_on_each_trip(&self, nest: &Nest<'_, 'ir>) -> bool {
        let mut blocks = self.stores().map(|store| store.block());
        blocks.any(|block| nest.dominance.block_dominates(block, nest.latch(nest.loop_of(block))))
    }

    /// Whether it is an integer on whose first value the loop is sure to branch. That is not poison.
    pub fn is_compared_first(&self, nest: &Nest<'_, 'ir>) -> bool {
        let (first, header) = (self.accesses[0], nest.header(self.scope));
        let compare = header.terminator().condition().and_then(Value::as_instruction);
        let mut compared = compare
            .filter(|test| test.relation().is_some())
            .into_iter()
            .flat_map(Instruction::operands);
        first.block() == header
            && self.ty().is_integer()
            && compared.any(|operand| operand == first.value())
    }

    /// Whether its value has to be loaded before its loop.
    pub fn needs_load(&self) -> bool {
        self.known_value.is_none() && self.loads().next().is_some()
    }
}

#[derive(Default)]
pub struct Locations<'ir> {
    all: IndexVec<LocationId, Location<'ir>>,
    by_access: FxHashMap<Instruction<'ir>, LocationId>,
}

impl<'ir> Deref for Locations<'ir> {
    type Target = IndexVec<LocationId, Location<'ir>>;

    fn deref(&self) -> &Self::Target {
        &self.all
    }
}

impl<'ir> Locations<'ir> {
    pub fn new(all: IndexVec<LocationId, Location<'ir>>) -> Self {
        let members = all
            .iter_enumerated()
            .flat_map(|(id, location)| location.accesses.iter().map(move |&access| (access, id)));
        Self { by_access: members.collect(), all }
    }

    pub fn accessed_by(&self, access: Instruction<'ir>) -> Option<LocationId> {
        self.by_access.get(&access).copied()
    }
}

pub fn accessed_type(access: Instruction<'_>) -> Type<'_> {
    if access.opcode() == Opcode::Store { access.operand(0).ty() } else { access.ty() }
}
