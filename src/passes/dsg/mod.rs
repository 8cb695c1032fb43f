//! `print<ssa-dsg>`, `dot-ssa-dsg` and `ssa-aa`: views of the data-structure graph.
//!
//! ```text
//! Graph of @length:
//!   n0: shadow read, for %list
//!     8: 8 bytes -> n1
//!   n1: shadow read
//!     8: 8 bytes -> n1
//!   %list -> n0
//!   %at -> n0, n1
//! ```

mod dot;
mod report;

use report::Report;

use super::Outcome;
use crate::analysis::dsg::{DataStructures, Graph, TrackedAliases};
use crate::llvm::{self, Changed, Function, Host, Module, Remark};

#[derive(Clone, Copy)]
pub enum Output<'a> {
    Text,
    Json,
    /// Into this directory.
    Dot(&'a str),
}

/// Shows the graphs of `functions`, which lie in one module.
pub fn show<'ir>(
    host: Host<'ir>,
    functions: &[Function<'ir>],
    local: bool,
    output: Output<'_>,
) -> Outcome {
    let structures =
        functions.first().filter(|_| !local).map(|it| DataStructures::new(it.module()));
    structures.as_ref().inspect(|structures| report_collapses(host, structures));
    for &function in functions {
        let graph =
            structures.as_ref().map_or_else(|| Graph::local(function), |it| it.graph(function));
        let report = Report::new(host, function, &graph);
        match output {
            Output::Text => llvm::print(&report.to_string()),
            Output::Json => _ = super::print_json(&report)?,
            Output::Dot(directory) => {
                _ = super::dot::write(host, directory, "ssa-dsg", function, &dot::lines(&report))?
            }
        }
    }
    Ok(Changed::Nothing)
}

pub fn aliases<'ir>(host: Host<'ir>, module: Module<'ir>) -> TrackedAliases {
    let (structures, aliases) = DataStructures::with_aliases(module);
    report_collapses(host, &structures);
    aliases
}

fn report_collapses<'ir>(host: Host<'ir>, structures: &DataStructures<'ir>) {
    for &(function, what) in structures.collapses().iter().filter(|(it, _)| host.wants_remarks(*it))
    {
        let name = host.names(function).function();
        let message = format!("{name}: {what} are collapsed, since a budget is spent");
        host.remark(Remark::missed("Budget", function.entry().terminator(), message));
    }
}
