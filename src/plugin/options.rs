//! What does not fit in a row of the table: shared parameters, and the longer ways from arguments
//! to a pass.

use super::{Arguments, Parameter};
use crate::graph::ssa::Form;
use crate::graph::structure::Shape;
use crate::llvm::{Changed, Function, Host, Module};
use crate::passes::{Outcome, demote, dsg, print_ranges, reuse, sigma_forms, structurize};

pub const PRUNED: Parameter = Parameter::mode("pruned", "phis where a variable is live (default)");
pub const SEMI_PRUNED: Parameter =
    Parameter::mode("semi-pruned", "also dead phis, for variables that cross a block");
pub const MINIMAL: Parameter = Parameter::mode("minimal", "phis wherever two definitions meet");

pub fn form(arguments: &Arguments) -> Form {
    match arguments.mode() {
        Some("semi-pruned") => Form::SemiPruned,
        Some("minimal") => Form::Minimal,
        _ => Form::Pruned,
    }
}

pub fn demote_options(arguments: &Arguments) -> demote::Options {
    use demote::{Keep, Scope, Share};
    let scope = match arguments.mode() {
        Some("phis") => Scope::Phis,
        Some("eh-pads") => Scope::ExceptionPads,
        _ => Scope::All,
    };
    let keep = match (arguments.has("keep-ivs"), arguments.has("keep-canonical-ivs")) {
        (true, _) => Keep::InductionVariables,
        (false, true) => Keep::CanonicalInductionVariables,
        (false, false) => Keep::Nothing,
    };
    let share = match arguments.value("share") {
        Some("none") => Share::None,
        Some("trivial") => Share::Trivial,
        Some("webs") => Share::Webs,
        _ => Share::All,
    };
    demote::Options { scope, keep, share, check: arguments.has("check") }
}

pub const REUSE_PARAMETERS: &[Parameter] = &[
    Parameter::number("max-distance", "carry nothing for more trips (default: 8, at most 64)"),
    Parameter::flag("force", "carry all that can be, whatever it costs"),
    Parameter::flag("no-versioning", "never copy a loop behind a run-time check"),
];

pub fn reuse_options(arguments: &Arguments) -> reuse::Options {
    reuse::Options {
        max_distance: arguments.number("max-distance").unwrap_or(8).min(64),
        force: arguments.has("force"),
        versioning: !arguments.has("no-versioning"),
    }
}

pub const POINTERS: Parameter =
    Parameter::flag("pointers", "take compared pointers for tested too");
pub const LEAN: Parameter = Parameter::flag("lean", "no sigma on an edge that dominates no use");
pub const CHECK_FORM: Parameter = Parameter::flag("check", "verify the form's defining property");

pub fn essa_scope(arguments: &Arguments) -> sigma_forms::Scope {
    sigma_forms::Scope { pointers: arguments.has("pointers"), lean: arguments.has("lean") }
}

pub fn range_format(arguments: &Arguments) -> print_ranges::Format {
    match arguments.mode() {
        Some("json") => print_ranges::Format::Json,
        Some("summary") => print_ranges::Format::Summary,
        _ => print_ranges::Format::Text,
    }
}

pub const WHILE: Parameter =
    Parameter::mode("while", "every loop leaves from a header that only tests");
pub const DO_WHILE: Parameter = Parameter::mode("do-while", "every loop leaves from its latch");
pub const NO_SWITCH: Parameter = Parameter::flag("no-switch", "two-way branches only");

pub fn loop_shape(arguments: &Arguments) -> Option<Shape> {
    arguments.mode().map(|mode| if mode == "while" { Shape::While } else { Shape::DoWhile })
}

pub fn structurize_options(arguments: &Arguments) -> structurize::Options {
    structurize::Options {
        shape: loop_shape(arguments),
        no_undef: arguments.has("no-undef") || arguments.has("peel"),
        peel: arguments.has("peel"),
        no_switch: arguments.has("no-switch"),
        strict: arguments.has("strict"),
    }
}

pub const JSON: Parameter = Parameter::flag("json", "one JSON object on a line for each function");
pub const FUNCTION: Parameter = Parameter::text("function", "NAME", "only this function");
pub const DIRECTORY: Parameter = Parameter::text("dir", "PATH", "where the files go (default: .)");

pub fn is_chosen(function: Function<'_>, arguments: &Arguments) -> bool {
    arguments.value("function").is_none_or(|name| function.value().name() == name.as_bytes())
}

pub fn directory(arguments: &Arguments) -> &str {
    arguments.value("dir").unwrap_or_default()
}

pub const LOCAL: Parameter = Parameter::flag("local", "leave out what callees do");

/// Shows the data-structure graphs of the chosen functions.
pub fn show_graphs<'ir>(
    host: Host<'ir>,
    module: Module<'ir>,
    arguments: &Arguments,
    as_dot: bool,
) -> Outcome {
    let chosen: Vec<_> = module.functions().filter(|&it| is_chosen(it, arguments)).collect();
    if let Some(name) = arguments.value("function").filter(|_| chosen.is_empty()) {
        return Err(format!("the module defines no function '{name}'"));
    }
    let text = if arguments.has("json") { dsg::Output::Json } else { dsg::Output::Text };
    let output = if as_dot { dsg::Output::Dot(directory(arguments)) } else { text };
    dsg::show(host, &chosen, arguments.has("local"), output)
}

/// In a pipeline of function passes, waits until those before it have seen the whole module.
pub fn show_graphs_at_last<'ir>(
    host: Host<'ir>,
    function: Function<'ir>,
    arguments: &Arguments,
    as_dot: bool,
) -> Outcome {
    match function.next() {
        Some(_) => Ok(Changed::Nothing),
        None => show_graphs(host, function.module(), arguments, as_dot),
    }
}
