//! What a loop pass believes of a program's runs, as data.
//!
//! An edit is right if the claims of its plan are true. Under the parameter `check`, a pass leaves
//! the loop's own work in place and hands these to [`crate::transform::checker`].

use crate::llvm::{Instruction, Value};

pub enum Claim<'ir> {
    /// A condition has this value whenever the branch runs, if `premise` has the value beside it.
    Condition {
        branch: Instruction<'ir>,
        condition: Value<'ir>,
        value: bool,
        premise: Option<(Value<'ir>, bool)>,
    },
    /// A load that is made ahead of the loop cannot fault.
    SafeToLoad(Instruction<'ir>),
    /// A load or store has this address on every trip.
    Address { access: Instruction<'ir>, address: Value<'ir> },
    /// The location that a load reads holds this value.
    Holds { load: Instruction<'ir>, value: Value<'ir> },
    /// The stores to a location can wait until the loop is left.
    Deferred(Deferral<'ir>),
    /// Some accesses stay in their ranges, and so keep away from each other.
    Apart(Separation<'ir>),
    /// An instruction gives what another has given so many trips ago, which a phi has carried.
    Repeats { consumer: Instruction<'ir>, carried: Value<'ir>, distance: u32 },
    /// A clamp or a wrap gives this value, as if it were not there.
    Usual { instruction: Instruction<'ir>, value: Value<'ir> },
    /// What a store writes is written over on the next trip. `entry` runs as the loop is entered.
    Overwritten { entry: Instruction<'ir>, store: Instruction<'ir>, overwriter: Instruction<'ir> },
    /// A call leaves `errno` alone.
    KeepsErrno(Instruction<'ir>),
}

/// The bytes that an instruction accesses through one operand. It is a plain load or store, or a
/// `memcpy`, `memmove` or `memset`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MemoryOperand<'ir> {
    pub instruction: Instruction<'ir>,
    pub index: usize,
}

/// Nothing else reads the location once it is written, and each way out stores just what the
/// loop would have left there.
pub struct Deferral<'ir> {
    /// It runs each time that the loop is entered, when the location holds `first`.
    pub entry: Instruction<'ir>,
    pub first: Value<'ir>,
    pub address: Value<'ir>,
    pub stores: Vec<Instruction<'ir>>,
    /// The loop's loads and copies, but for the location's own.
    pub readers: Vec<MemoryOperand<'ir>>,
    /// The store on each way out, and an instruction that follows it whether it runs or not.
    pub write_backs: Vec<(Instruction<'ir>, Instruction<'ir>)>,
}

/// It speaks of all trips between one entry of a loop and the next.
pub struct Separation<'ir> {
    /// It runs each time that the loop is entered.
    pub entry: Instruction<'ir>,
    pub own: Vec<MemoryOperand<'ir>>,
    pub other: MemoryOperand<'ir>,
    /// The least and the most by which a byte of `other` lies above one of `own`, modulo the width
    /// of an address. They mean nothing unless `has_distances` is true.
    pub distances: [Value<'ir>; 2],
    pub has_distances: Value<'ir>,
}

impl<'ir> MemoryOperand<'ir> {
    /// That of a plain load or store.
    pub fn of(access: Instruction<'ir>) -> Self {
        Self { instruction: access, index: access.operand_count() - 1 }
    }

    pub fn pointer(self) -> Value<'ir> {
        self.instruction.operand(self.index)
    }
}
