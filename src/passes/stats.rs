//! `print<ssa-stats>`: counts blocks, instructions, allocas and phis.
//!
//! ```text
//! @gcd: blocks=4 instructions=8 allocas=0 phis=2
//! total: functions=1 blocks=4 instructions=8 allocas=0 phis=2
//! ```

use std::fmt;

use super::Outcome;
use crate::llvm::{self, Changed, Function, Host, Module, Opcode};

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

pub fn print_function<'ir>(host: Host<'ir>, function: Function<'ir>) -> Outcome {
    llvm::print(&format!("{}: {}\n", host.names(function).function(), Counts::of([function])));
    Ok(Changed::Nothing)
}

pub fn print_module<'ir>(host: Host<'ir>, module: Module<'ir>) -> Outcome {
    for function in module.functions() {
        print_function(host, function)?;
    }
    let functions = module.functions().count();
    llvm::print(&format!("total: functions={functions} {}\n", Counts::of(module.functions())));
    Ok(Changed::Nothing)
}
