//! `print<ssa-ranges>`.
//!
//! ```text
//! Ranges of @f:
//!   %i: i32 [0, 100], 7 bits
//! @f: 7 of 32 bits needed
//! ```

use serde::Serialize;

use super::Outcome;
use crate::analysis::ranges::{Range, Ranges};
use crate::llvm::{self, Changed, Host, Instruction};

#[derive(Clone, Copy)]
pub enum Format {
    Text,
    Summary,
    Json,
}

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

pub fn print<'ir>(host: Host<'ir>, ranges: &Ranges<'ir>, format: Format) -> Outcome {
    for &function in ranges.functions() {
        let names = host.names(function);
        let values = function.arguments().chain(function.instructions().map(Instruction::value));
        let values: Vec<_> = values.filter_map(|it| Some((it, ranges.of(it)?))).collect();
        let total = |of: fn(Range) -> u32| values.iter().map(|&(_, it)| u64::from(of(it))).sum();
        let (function, bits, needed_bits) =
            (names.function(), total(Range::width), total(Range::needed_bits));
        let summary = format!("{function}: {needed_bits} of {bits} bits needed\n");
        let named = values.iter().map(|&(value, range)| (names.of(value), range));
        match format {
            Format::Summary => llvm::print(&summary),
            Format::Text => {
                let line = |(name, range): (String, Range)| {
                    format!("  {name}: i{} {range}, {} bits\n", range.width(), range.needed_bits())
                };
                let lines = String::from_iter(named.map(line));
                llvm::print(&format!("Ranges of {function}:\n{lines}{summary}"));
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
                super::print_json(&FunctionReport { function, values, bits, needed_bits })?;
            }
        }
    }
    Ok(Changed::Nothing)
}
