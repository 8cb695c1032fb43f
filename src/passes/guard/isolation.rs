//! Hides the counters of the loops around a fast copy from it.
//!
//! LLVM would give those loops more counters, for the addresses and tests of the vector code. Short
//! runs, which never enter the copy, would pay for them.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::loops::Nest;
use crate::llvm::{Block, Builder, Instruction, Opcode, Value};

/// Arithmetic on a counter is followed so deep.
const MAX_DEPTH: u32 = 4;

struct Isolation<'ir> {
    outer_headers: Vec<Block<'ir>>,
    builder: Builder<'ir>,
    copies: FxHashMap<Value<'ir>, Value<'ir>>,
}

/// `fast` is the block through which the nest is entered.
pub fn hide_outer_counters<'ir>(nest: &Nest<'_, 'ir>, fast: Block<'ir>) {
    let parent = |&id: &_| nest.forest.parent(id);
    let outer = std::iter::successors(parent(&nest.root), parent);
    let mut isolation = Isolation {
        outer_headers: outer.map(|id| nest.header(id)).collect(),
        builder: Builder { before: fast.terminator() },
        copies: FxHashMap::default(),
    };
    let before =
        FxHashSet::from_iter(std::iter::successors(Some(nest.entry(nest.root).from), |&block| {
            nest.dominance.immediate_dominator(block)
        }));
    let users = nest.blocks.iter().flat_map(|block| block.instructions());
    for operand in users.flat_map(Instruction::operand_uses) {
        let source = operand.value().as_instruction();
        if source.is_some_and(|source| before.contains(&source.block())) {
            operand.set(isolation.copy(operand.value(), MAX_DEPTH));
        }
    }
}

impl<'ir> Isolation<'ir> {
    /// The same value, computed again from hidden counters so that values stay related.
    fn copy(&mut self, value: Value<'ir>, depth: u32) -> Value<'ir> {
        use Opcode::*;
        let Some(source) = value.as_instruction() else { return value };
        if let Some(&known) = self.copies.get(&value) {
            return known;
        }
        let copy = match source.opcode() {
            Phi if self.outer_headers.contains(&source.block()) => self.builder.opaque_copy(value),
            Add | Sub | Mul | Shl | ZExt | SExt | Trunc if depth > 0 => {
                let operands =
                    Vec::from_iter(source.operands().map(|operand| self.copy(operand, depth - 1)));
                match source.operands().eq(operands.iter().copied()) {
                    true => value,
                    false => source.speculate_with(&operands, self.builder.before).value(),
                }
            }
            _ => value,
        };
        self.copies.insert(value, copy);
        copy
    }
}
