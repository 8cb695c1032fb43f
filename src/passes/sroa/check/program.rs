//! A function as plain data, which outlives the instructions that it was read from.

use std::rc::Rc;

use super::bits::{Bit, Id};
use super::layout::Layout;
use crate::llvm::semantics::Effect;
use crate::llvm::{Opcode, Relation};

/// An operation whose result follows from its operands alone.
pub enum Formula {
    Literal(Vec<Bit>),
    /// The address of a global.
    Global,
    /// A constant that is not understood.
    Unknown,
    Concatenate,
    Cast(Opcode),
    /// `and`, `or`, `shl`, `lshr`, `mul` or `sub`.
    Binary(Opcode),
    Compare(Relation),
    Select,
    Freeze,
    /// A GEP, with a scale for each operand after the first.
    Offset {
        constant: i64,
        scales: Vec<i64>,
        width: usize,
    },
    /// Takes a lane or a field, from the bit at which it starts.
    Extract(usize),
    Insert(usize),
    Shuffle(Vec<Option<usize>>),
}

pub enum Action {
    Compute(Formula),
    Allocate {
        element_size: u64,
    },
    Load {
        is_noundef: bool,
        is_nonnull: bool,
    },
    Store,
    Copy,
    Fill,
    StartLifetime,
    EndLifetime,
    Assume,
    Nothing,
    /// A branch that the pass has added, with the value that leads to each successor but the first.
    Branch(Vec<u64>),
    /// Is not understood, so both functions must reach it with the same operands. It has the
    /// operands through which it may write.
    Opaque(Vec<Id>),
    /// Works on a value that is too large.
    GiveUp,
}

pub struct Step {
    pub id: Id,
    pub action: Action,
    pub operands: Vec<Id>,
    pub opcode: Opcode,
    pub effect: Effect,
}

pub struct Phi {
    pub id: Id,
    /// Sorted by block.
    pub inputs: Vec<(usize, Id)>,
}

#[derive(Default)]
pub struct Block {
    pub phis: Vec<Phi>,
    pub steps: Vec<Step>,
    pub successors: Vec<usize>,
}

#[derive(Default)]
pub struct Program {
    pub arguments: Vec<Id>,
    /// Each comes after its operands.
    pub constants: Vec<Step>,
    pub blocks: Vec<Block>,
    /// For each id.
    pub layouts: Vec<Rc<Layout>>,
    /// The values that LLVM can prove not to be poison. The pass may rely on that.
    pub never_poison: Vec<Id>,
}

impl Program {
    pub fn layout(&self, id: Id) -> &Layout {
        &self.layouts[id as usize]
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.blocks.iter().flat_map(|block| &block.steps)
    }
}
