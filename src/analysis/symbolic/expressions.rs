//! Whatever has operands: the values of the IR, or numbers that each stand for several.

use smallvec::SmallVec;

use crate::llvm::{Instruction, Value};

pub type Operands<Node> = SmallVec<[Node; 3]>;

pub trait Expressions<'ir> {
    type Node: Copy + PartialEq;

    /// The instruction that gives a node, and the nodes of its operands, if it only computes.
    fn operands(&mut self, node: Self::Node) -> Option<(Instruction<'ir>, Operands<Self::Node>)>;

    /// Its bits, if it is an integer constant.
    fn number(&self, node: Self::Node) -> Option<u64>;
}

/// The IR as it is.
pub struct Instructions;

impl<'ir> Expressions<'ir> for Instructions {
    type Node = Value<'ir>;

    fn operands(&mut self, value: Value<'ir>) -> Option<(Instruction<'ir>, Operands<Value<'ir>>)> {
        let source = value.as_instruction().filter(|source| source.is_pure())?;
        Some((source, source.operands().collect()))
    }

    fn number(&self, value: Value<'ir>) -> Option<u64> {
        value.as_integer()
    }
}
