//! `print<ssa-regions>`, `dot-ssa-regions` and `verify<ssa-structured>`: views of the region tree.
//!
//! ```text
//! Regions of @f:
//!   sequence
//!     block %entry
//!     while loop: preheader %entry, header %head, latch %body, exit %done
//!       block %head
//!       block %body
//!     block %done
//! ```
//!
//! Each region gets a [`description`], which is printed here or drawn by [`dot`].

mod description;
mod dot;

use description::Description;
use serde::Serialize;

use super::declare::{Pass, Passes, Printout, Verdict, options};
use crate::analysis::{Demands, Structure};
use crate::graph::structure::Shape;
use crate::graph::{RegionId, Visit};
use crate::llvm::{Function, Host};

pub const PASSES: Passes = &[
    &Pass::printer(
        c"print<ssa-regions>",
        "Prints the tree of blocks, sequences, conditionals and loops.",
        print,
    ),
    &Pass::printer(
        c"dot-ssa-regions",
        "Draws each CFG with its regions, into ssa-regions.FUNCTION.dot.",
        dot::draw,
    ),
    &Pass::verifier(
        c"verify<ssa-structured>",
        "Fails, with the place and the cause, unless each function is structured.",
        verify,
    )
    .needs("ssa-structurize<no-switch>")
    .modes(&["", "no-switch"]),
];

options! {
    struct Options {
        /// one JSON object on a line for each function
        json: bool,
    }
}

options! {
    struct Form {
        shape: Option<Shape>,
        /// two-way branches only
        no_switch: bool,
    }
}

/// Deeper lines carry their depth as a number, which keeps the text linear in size.
const MAX_INDENT: usize = 32;

/// Regions refer to their parts by index, since parsers limit how deeply JSON may nest.
#[derive(Serialize)]
struct Report {
    function: String,
    structured: bool,
    roots: Vec<usize>,
    regions: Vec<Entry>,
    unstructured: Vec<String>,
}

#[derive(Serialize)]
struct Entry {
    #[serde(flatten)]
    description: Description,
    parts: Vec<usize>,
}

fn print<'ir>(
    host: Host<'ir>,
    function: Function<'ir>,
    options: &Options,
    out: &mut Printout,
) -> Verdict {
    let (structure, names) = (Structure::new(function), host.names(function));
    let regions = structure.regions();
    let describe = |region| Description::new(&structure, &names, region);
    let obstacles = regions.obstacles().iter().map(|&node| names.of(structure.block(node).value()));
    let (function, unstructured) = (names.function(), Vec::from_iter(obstacles));
    if options.json {
        let indices = |regions: &[RegionId]| regions.iter().map(|region| region.index()).collect();
        let entry =
            |region| Entry { description: describe(region), parts: indices(regions.parts(region)) };
        return out.json(&Report {
            function,
            structured: regions.is_structured(),
            roots: indices(regions.roots()),
            regions: regions.constructs().indices().map(entry).collect(),
            unstructured,
        });
    }

    let (mut text, mut depth) = (format!("Regions of {function}:\n"), 0);
    for visit in regions.walk(regions.roots()) {
        let Visit::Enter(region) = visit else {
            depth -= 1;
            continue;
        };
        depth += 1;
        let number = if depth > MAX_INDENT { format!("[{depth}] ") } else { String::new() };
        text +=
            &format!("{}{number}{}\n", "  ".repeat(depth.min(MAX_INDENT)), describe(region).line());
    }
    if !unstructured.is_empty() {
        text += &format!("  unstructured: {}\n", unstructured.join(", "));
    }
    out.write(&text);
    Ok(())
}

fn verify(function: Function<'_>, &Form { shape, no_switch }: &Form) -> Verdict {
    Structure::new(function).check(Demands { shape, no_switch })
}
