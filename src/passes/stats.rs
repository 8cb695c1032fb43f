//! `print<ssa-stats>`: counts blocks, instructions, allocas and phis.
//!
//! ```text
//! @gcd: blocks=4 instructions=8 allocas=0 phis=2
//! total: functions=1 blocks=4 instructions=8 allocas=0 phis=2
//! ```

use std::fmt;

use super::declare::{Pass, Passes, Printout, Verdict};
use crate::llvm::{Function, Host, Opcode, Unit};

pub const PASSES: Passes = &[&Pass::unit_printer(
    c"print<ssa-stats>",
    "Counts blocks, instructions, allocas and phis.",
    print,
)];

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

fn print<'ir>(host: Host<'ir>, unit: Unit<'ir>, (): &(), out: &mut Printout) -> Verdict {
    let line =
        |function| format!("{}: {}\n", host.names(function).function(), Counts::of([function]));
    match unit {
        Unit::Function(function) => out.write(&line(function)),
        Unit::Module(module) => {
            module.functions().for_each(|function| out.write(&line(function)));
            let functions = module.functions().count();
            out.write(&format!(
                "total: functions={functions} {}\n",
                Counts::of(module.functions())
            ));
        }
    }
    Ok(())
}
