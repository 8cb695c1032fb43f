//! `print<ssa-ranges>`.
//!
//! ```text
//! Ranges of @f:
//!   %i: i32 [0, 100], 7 bits
//! @f: 7 of 32 bits needed
//! ```

use serde::Serialize;

use crate::analysis::ranges::{Range, Ranges};
use crate::llvm::{Host, Instruction, Unit};
use crate::passes::declare::{Pass, Printout, Verdict, modes};

pub const PASS: Pass<Format> = Pass::unit_printer(
    c"print<ssa-ranges>",
    "Prints the range of each integer, and the bits that it needs.",
    print,
);

#[derive(Default)]
pub enum Format {
    #[default]
    Text,
    Summary,
    Json,
}

modes!(Format {
    /// one JSON object on a line for each function
    "json" => Format::Json,
    /// only each function's total of bits
    "summary" => Format::Summary,
});

#[derive(Serialize)]
struct FunctionReport {
    function: String,
    values: Vec<ValueReport>,
    bits: u64,
    needed_bits: u64,
}

#[derive(Serialize)]
struct ValueReport {
    name: String,
    width: u32,
    signed: Option<(i128, i128)>,
    unsigned: Option<(u128, u128)>,
    bits: u32,
}

fn print<'ir>(host: Host<'ir>, unit: Unit<'ir>, format: &Format, out: &mut Printout) -> Verdict {
    let ranges = &Ranges::of_unit(unit);
    for &function in ranges.functions() {
        let names = host.names(function);
        let values = function.arguments().chain(function.instructions().map(Instruction::value));
        let values: Vec<_> = values.filter_map(|value| Some((value, ranges.of(value)?))).collect();
        let total =
            |of: fn(Range) -> u32| values.iter().map(|&(_, range)| u64::from(of(range))).sum();
        let (function, bits, needed_bits) =
            (names.function(), total(Range::width), total(Range::needed_bits));
        let summary = format!("{function}: {needed_bits} of {bits} bits needed\n");
        let named = values.iter().map(|&(value, range)| (names.of(value), range));
        match format {
            Format::Summary => out.write(&summary),
            Format::Text => {
                let line = |(name, range): (String, Range)| {
                    format!("  {name}: i{} {range}, {} bits\n", range.width(), range.needed_bits())
                };
                let lines = String::from_iter(named.map(line));
                out.write(&format!("Ranges of {function}:\n{lines}{summary}"));
            }
            Format::Json => {
                let report = |(name, range): (String, Range)| ValueReport {
                    name,
                    width: range.width(),
                    signed: range.signed(),
                    unsigned: range.unsigned(),
                    bits: range.needed_bits(),
                };
                let values = named.map(report).collect();
                out.json(&FunctionReport { function, values, bits, needed_bits })?;
            }
        }
    }
    Ok(())
}
