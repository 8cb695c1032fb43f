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
//!
//! A [`report`] spells out each graph, and [`dot`] draws that.

mod dot;
mod report;

use report::Report;

use super::declare::{self, Chosen, Pass, Passes, Printout, Verdict, options};
use crate::analysis::dsg::{DataStructures, Graph, TrackedAliases};
use crate::llvm::{Function, Host, Module, Remark, Unit};

pub const PASSES: Passes = &[
    &Pass::unit_printer(
        c"print<ssa-dsg>",
        "Prints each function's data-structure graph: what points to what.",
        print,
    ),
    &Pass::unit_printer(
        c"dot-ssa-dsg",
        "Draws each function's data-structure graph, into ssa-dsg.FUNCTION.dot.",
        draw,
    ),
    &REQUIREMENT,
    &Pass::request(c"invalidate<ssa-dsg>", "Drops that analysis for good.", |host, module| {
        host.cancel_oracle(module)
    }),
    &ALIAS_ANALYSIS,
];

pub const REQUIREMENT: Pass<()> = Pass::request(
    c"require<ssa-dsg>",
    "Analyses the module for ssa-aa, and again after each pass that rewires it.",
    |host, module| host.order_oracle(module),
);

pub const ALIAS_ANALYSIS: Pass<()> = Pass::alias_analysis(
    c"ssa-aa",
    "Answers alias and mod/ref queries, once require<ssa-dsg> has run.",
);

options! {
    struct View {
        /// leave out what callees do
        local: bool,
    }
}

options! {
    struct PrintOptions {
        view: View,
        /// one JSON object on a line for each function
        json: bool,
        chosen: Chosen,
    }
}

options! {
    struct DrawOptions {
        view: View,
        files: declare::dot::Options,
    }
}

fn print<'ir>(
    host: Host<'ir>,
    unit: Unit<'ir>,
    options: &PrintOptions,
    out: &mut Printout,
) -> Verdict {
    show(host, unit, &options.view, &options.chosen, |_, report| {
        if options.json {
            return out.json(&report);
        }
        out.write(&report.to_string());
        Ok(())
    })
}

fn draw<'ir>(
    host: Host<'ir>,
    unit: Unit<'ir>,
    options: &DrawOptions,
    out: &mut Printout,
) -> Verdict {
    show(host, unit, &options.view, &options.files.chosen, |function, report| {
        declare::dot::write(host, function, "ssa-dsg", &dot::lines(&report), &options.files, out)
    })
}

fn show<'ir>(
    host: Host<'ir>,
    unit: Unit<'ir>,
    view: &View,
    chosen: &Chosen,
    mut take: impl FnMut(Function<'ir>, Report) -> Verdict,
) -> Verdict {
    let module = match unit {
        // The function passes before it have yet to see the rest of the module.
        Unit::Function(function) if function.next().is_some() => return Ok(()),
        Unit::Function(function) => function.module(),
        Unit::Module(module) => module,
    };
    let functions: Vec<_> =
        module.functions().filter(|&function| chosen.contains(function)).collect();
    if let Some(name) = chosen.function.as_ref().filter(|_| functions.is_empty()) {
        return Err(format!("the module defines no function '{}'", name.0));
    }
    let structures = (!view.local).then(|| DataStructures::new(module));
    structures.as_ref().inspect(|structures| report_collapses(host, structures));
    functions.into_iter().try_for_each(|function| {
        let graph =
            structures.as_ref().map_or_else(|| Graph::local(function), |all| all.graph(function));
        take(function, Report::new(host, function, &graph))
    })
}

pub fn aliases<'ir>(host: Host<'ir>, module: Module<'ir>) -> TrackedAliases {
    let (structures, aliases) = DataStructures::with_aliases(module);
    report_collapses(host, &structures);
    aliases
}

fn report_collapses<'ir>(host: Host<'ir>, structures: &DataStructures<'ir>) {
    for &(function, what) in
        structures.collapses().iter().filter(|(holder, _)| host.wants_remarks(*holder))
    {
        let name = host.names(function).function();
        let message = format!("{name}: {what} are collapsed, since a budget is spent");
        host.remark(Remark::missed("Budget", function.entry().terminator(), message));
    }
}
