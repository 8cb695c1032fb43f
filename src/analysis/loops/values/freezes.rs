//! Finds each `freeze` that would do nothing, had its sources no flags. Unswitching leaves such.

use crate::analysis::loops::nest::Nest;
use crate::llvm::{Instruction, Intrinsic, Opcode};

/// How many instructions may lose their flags for the sake of one `freeze`.
const MAX_SOURCES: usize = 16;

pub struct RemovableFreeze<'ir> {
    pub freeze: Instruction<'ir>,
    /// All in the nest that goes into it. They may read arguments, which a guard can freeze first.
    pub sources: Vec<Instruction<'ir>>,
}

impl<'ir> RemovableFreeze<'ir> {
    pub fn find_all(nest: &Nest<'_, 'ir>) -> Vec<Self> {
        let instructions = nest.blocks.iter().flat_map(|block| block.instructions());
        let freezes = instructions.filter(|instruction| instruction.opcode() == Opcode::Freeze);
        freezes.filter_map(|freeze| Self::of(nest, freeze)).collect()
    }

    fn of(nest: &Nest<'_, 'ir>, freeze: Instruction<'ir>) -> Option<Self> {
        let (mut pending, mut sources) = (vec![freeze.operand(0)], Vec::new());
        while let Some(value) = pending.pop() {
            match value.as_instruction().filter(|&source| nest.holds(source) && is_total(source)) {
                Some(source) if sources.contains(&source) => {}
                Some(source) if sources.len() < MAX_SOURCES => {
                    let callee = usize::from(source.opcode() == Opcode::Call);
                    pending.extend(source.operands().take(source.operand_count() - callee));
                    sources.push(source);
                }
                _ => (value.is_argument() || value.is_well_defined()).then_some(())?,
            }
        }
        Some(Self { freeze, sources })
    }
}

/// Whether only its flags can make it poison.
fn is_total(instruction: Instruction<'_>) -> bool {
    use Opcode::*;
    let bits = instruction.ty().integer_width();
    match instruction.opcode() {
        Shl | LShr | AShr => instruction
            .operand(1)
            .as_integer()
            .is_some_and(|places| Some(places) < bits.map(u64::from)),
        Or => !instruction.is_disjoint(),
        Call => {
            matches!(instruction.intrinsic(), Some(Intrinsic::Min(_) | Intrinsic::Max(_)))
                && bits.is_some_and(|bits| bits <= 64)
                && instruction.declared_ranges().next().is_none()
        }
        opcode => {
            matches!(
                opcode,
                Phi | Add | Sub | Mul | And | Xor | ICmp | Select | ZExt | SExt | Trunc
            )
        }
    }
}
