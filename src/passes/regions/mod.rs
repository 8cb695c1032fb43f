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

mod dot;

use serde::Serialize;

use super::declare::{Pass, Passes, Printout, Verdict, options};
use crate::analysis::{Demands, Structure};
use crate::graph::structure::Shape;
use crate::graph::{Construct, Node, RegionId, Visit};
use crate::llvm::{Function, Host, Names, Opcode};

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

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Description {
    Block {
        block: String,
    },
    Sequence,
    Conditional {
        form: &'static str,
        head: String,
        join: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        pad: Option<String>,
    },
    Loop {
        form: &'static str,
        preheader: Option<String>,
        header: String,
        latch: String,
        exit: String,
    },
}

impl Description {
    fn new<'ir>(structure: &Structure<'ir>, names: &Names<'ir>, region: RegionId) -> Self {
        let name = |node: Node| names.of(structure.block(node).value());
        match structure.regions().constructs()[region] {
            Construct::Block(node) => Self::Block { block: name(node) },
            Construct::Sequence(_) => Self::Sequence,
            Construct::Conditional { head, ref arms, join } => {
                let form = match structure.block(head).terminator().opcode() {
                    Opcode::Br if arms.len() == 2 => "if-else",
                    Opcode::Br => "if",
                    Opcode::Switch => "switch",
                    Opcode::Invoke => "invoke",
                    Opcode::CallBr => "callbr",
                    _ => "branch",
                };
                let pad = (form == "invoke")
                    .then(|| name(structure.dominance().graph().successors(head)[1]));
                Self::Conditional { form, head: name(head), join: name(join), pad }
            }
            Construct::Loop { header, latch, exiting, exit, .. } => Self::Loop {
                form: if exiting == latch { "do-while" } else { "while" },
                preheader: structure.preheader(header).map(name),
                header: name(header),
                latch: name(latch),
                exit: name(exit),
            },
        }
    }

    fn line(&self) -> String {
        match self {
            Self::Block { block } => format!("block {block}"),
            Self::Sequence => "sequence".to_owned(),
            Self::Conditional { form, head, join, pad } => {
                let pad = pad.as_ref().map_or(String::new(), |pad| format!(", pad {pad}"));
                format!("{form}: head {head}{pad}, join {join}")
            }
            Self::Loop { form, preheader, header, latch, exit } => {
                let preheader = preheader.as_deref().unwrap_or("none");
                format!(
                    "{form} loop: preheader {preheader}, header {header}, latch {latch}, exit {exit}"
                )
            }
        }
    }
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
