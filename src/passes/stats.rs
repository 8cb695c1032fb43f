//! `print<ssa-stats>`: counts blocks, instructions, allocas and phis.
//!
//! ```text
//! @gcd: blocks=4 instructions=8 allocas=0 phis=2
//! total: functions=1 blocks=4 instructions=8 allocas=0 phis=2
//! ```

use std::fmt;

use super::Outcome;
use crate::llvm::{self, Changed, Function, Module, Names, Opcode};

#[derive(Default)]
struct Counts {
    blocks: usize,
    instructions: usize,
    allocas: usize,
    phis: usize,
}

impl Counts {
    fn of<'ir>(functions: impl IntoIterator<Item = Function<'ir>>) -> Self {
        let mut counts = Self::default();
        for block in functions.into_iter().flat_map(Function::blocks) {
            counts.blocks += 1;
            for opcode in block.instructions().map(|instruction| instruction.opcode()) {
                counts.instructions += 1;
                counts.allocas += usize::from(opcode == Opcode::Alloca);
                counts.phis += usize::from(opcode == Opcode::Phi);
            }
        }
        counts
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { blocks, instructions, allocas, phis } = self;
        write!(out, "blocks={blocks} instructions={instructions} allocas={allocas} phis={phis}")
    }
}

pub fn print_function(function: Function<'_>) -> Outcome {
    llvm::print(&format!("{}: {}\n", Names::new(function).function(), Counts::of([function])));
    Ok(Changed::Nothing)
}

pub fn print_module(module: Module<'_>) -> Outcome {
    for function in module.functions() {
        print_function(function)?;
    }
    let functions = module.functions().count();
    llvm::print(&format!("total: functions={functions} {}\n", Counts::of(module.functions())));
    Ok(Changed::Nothing)
}
