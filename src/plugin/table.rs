//! The one table of passes, and the points at which they join the host's pipeline.

use super::{Arguments, Body, Parameter, Pass, help};
use crate::analysis::ranges::Ranges;
use crate::graph::ssa::Form;
use crate::llvm::Changed;
use crate::llvm::registry::Hook;
use crate::passes::{
    demote, edge_dominance, mem2reg, phi_fold, phi_simplify, phi_translate, print_ranges,
    range_assert, range_fold, repair, reuse, scalarize, sigma_forms, split_edges, stats,
    unroll_cost,
};

const PRUNED: Parameter = Parameter::mode("pruned", "phis where a variable is live (default)");
const SEMI_PRUNED: Parameter =
    Parameter::mode("semi-pruned", "also dead phis, for variables that cross a block");
const MINIMAL: Parameter = Parameter::mode("minimal", "phis wherever two definitions meet");

fn form(arguments: &Arguments) -> Form {
    match arguments.mode() {
        Some("semi-pruned") => Form::SemiPruned,
        Some("minimal") => Form::Minimal,
        _ => Form::Pruned,
    }
}

fn demote_options(arguments: &Arguments) -> demote::Options {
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

const REUSE_PARAMETERS: &[Parameter] = &[
    Parameter::number("max-distance", "carry nothing for more trips (default: 8, at most 64)"),
    Parameter::flag("force", "carry all that can be, whatever it costs"),
    Parameter::flag("no-versioning", "never copy a loop behind a run-time check"),
];

fn reuse_options(arguments: &Arguments) -> reuse::Options {
    reuse::Options {
        max_distance: arguments.number("max-distance").unwrap_or(8).min(64),
        force: arguments.has("force"),
        versioning: !arguments.has("no-versioning"),
    }
}

const POINTERS: Parameter = Parameter::flag("pointers", "take compared pointers for tested too");
const LEAN: Parameter = Parameter::flag("lean", "no sigma on an edge that dominates no use");
const CHECK_FORM: Parameter = Parameter::flag("check", "verify the form's defining property");

fn essa_scope(arguments: &Arguments) -> sigma_forms::Scope {
    sigma_forms::Scope { pointers: arguments.has("pointers"), lean: arguments.has("lean") }
}

fn range_format(arguments: &Arguments) -> print_ranges::Format {
    match arguments.mode() {
        Some("json") => print_ranges::Format::Json,
        Some("summary") => print_ranges::Format::Summary,
        _ => print_ranges::Format::Text,
    }
}

pub const PASSES: &[Pass] = &[
    Pass {
        name: c"ssa-mem2reg",
        summary: "Promotes allocas to SSA values. Replaces mem2reg.",
        parameters: &[
            PRUNED,
            SEMI_PRUNED,
            MINIMAL,
            Parameter::flag("no-simplify", "keep phis that carry only one value"),
            Parameter::flag("check", "compare with the textbook algorithm, and verify dominance"),
        ],
        body: Body::TransformInWorkspace(|host, function, arguments, workspace| {
            let options = mem2reg::Options {
                form: form(arguments),
                simplify: !arguments.has("no-simplify"),
                check: arguments.has("check"),
            };
            mem2reg::run(host, function, options, workspace)
        }),
    },
    Pass {
        name: c"ssa-phi-simplify",
        summary: "Removes trivial, redundant, duplicate and dead phis, cycles included.",
        parameters: &[Parameter::flag("keep-lcssa", "keep the phis at loop exits")],
        body: Body::Transform(|host, function, arguments| {
            phi_simplify::run(host, function, arguments.has("keep-lcssa"))
        }),
    },
    Pass {
        name: c"ssa-phi-fold",
        summary: "Replaces an operation on phis by a phi of values that already exist.",
        parameters: &[],
        body: Body::Transform(|host, function, _| phi_fold::run(host, function)),
    },
    Pass {
        name: c"ssa-demote",
        summary: "Leaves SSA form, with stack slots that values share. Replaces reg2mem.",
        parameters: &[
            Parameter::mode("all", "phis, and values that cross a block (default)"),
            Parameter::mode("phis", "only phis"),
            Parameter::mode("eh-pads", "only phis on exception pads"),
            Parameter::flag("keep-ivs", "keep the phis that ScalarEvolution can describe"),
            Parameter::flag("keep-canonical-ivs", "keep the phis that count up from 0 by 1"),
            Parameter::choice(
                "share",
                &["none", "trivial", "webs", "all"],
                "which values share a slot (default: all)",
            ),
            Parameter::flag("check", "prove that each load reads the value that it replaced"),
        ],
        body: Body::Transform(|host, function, arguments| {
            demote::run(host, function, demote_options(arguments))
        }),
    },
    Pass {
        name: c"ssa-reuse",
        summary: "Carries values round a loop, rather than computing them again on a later trip.",
        parameters: REUSE_PARAMETERS,
        body: Body::Transform(|host, function, arguments| {
            reuse::run(host, function, reuse_options(arguments))
        }),
    },
    Pass {
        name: c"print<ssa-reuse-chains>",
        summary: "Prints what repeats in each innermost loop, and what ssa-reuse would do about it.",
        parameters: REUSE_PARAMETERS,
        body: Body::Printer(|host, function, arguments| {
            reuse::print(host, function, reuse_options(arguments))
        }),
    },
    Pass {
        name: c"ssa-scalarize-phis",
        summary: "Splits vector phis into their live lanes, or widens masks, where that pays.",
        parameters: &[
            Parameter::flag("all", "split every fixed-width vector phi"),
            Parameter::number("min-bits", "make no fragment narrower than this"),
        ],
        body: Body::Transform(|host, function, arguments| {
            let min_bits = arguments.number("min-bits").unwrap_or(0);
            scalarize::run(
                host,
                function,
                scalarize::Options { all: arguments.has("all"), min_bits },
            )
        }),
    },
    Pass {
        name: c"ssa-essa",
        summary: "Gives each integer that a branch tests a new name on its edges.",
        parameters: &[POINTERS, LEAN, CHECK_FORM],
        body: Body::Transform(|host, function, arguments| {
            sigma_forms::essa(host, function, essa_scope(arguments), arguments.has("check"))
        }),
    },
    Pass {
        name: c"ssa-ssi",
        summary: "Gives each value a new name after each branch that separates its uses.",
        parameters: &[CHECK_FORM],
        body: Body::Transform(|host, function, arguments| {
            sigma_forms::ssi(host, function, arguments.has("check"))
        }),
    },
    Pass {
        name: c"print<ssa-sigmas>",
        summary: "Prints each sigma with its original value and the predicate that holds on it.",
        parameters: &[
            Parameter::flag("check", "fail unless the function is in e-SSA"),
            Parameter::flag("check-ssi", "fail unless the function is in SSI"),
            POINTERS,
            LEAN,
        ],
        body: Body::Printer(|_, function, arguments| {
            sigma_forms::print(function);
            if arguments.has("check") {
                sigma_forms::check_essa(function, essa_scope(arguments))?;
            }
            if arguments.has("check-ssi") {
                sigma_forms::check_ssi(function)?;
            }
            Ok(Changed::Nothing)
        }),
    },
    Pass {
        name: c"print<ssa-ranges>",
        summary: "Prints the range of each integer, and the bits that it needs.",
        parameters: &[
            Parameter::mode("json", "one JSON object on a line for each function"),
            Parameter::mode("summary", "only each function's total of bits"),
        ],
        body: Body::ModulePrinter(
            |_, it, arguments| {
                print_ranges::print(&Ranges::of_function(it), range_format(arguments))
            },
            |_, it, arguments| print_ranges::print(&Ranges::of_module(it), range_format(arguments)),
        ),
    },
    Pass {
        name: c"ssa-range-fold",
        summary: "Folds the compares and overflow checks that ranges and sigmas decide.",
        parameters: &[],
        body: Body::ModuleTransform(
            |host, it, _| range_fold::run(host, &Ranges::of_function(it)),
            |host, it, _| range_fold::run(host, &Ranges::of_module(it)),
        ),
    },
    Pass {
        name: c"ssa-range-assert",
        summary: "Adds a trap wherever an integer leaves its computed range.",
        parameters: &[Parameter::flag("tighten", "plant a fault: leave out each range's top")],
        body: Body::ModuleTransform(
            |_, it, arguments| {
                range_assert::run(&Ranges::of_function(it), arguments.has("tighten"))
            },
            |_, it, arguments| range_assert::run(&Ranges::of_module(it), arguments.has("tighten")),
        ),
    },
    Pass {
        name: c"ssa-repair",
        summary: "Makes instructions with the same !ssa.variable the definitions of one variable.",
        parameters: &[],
        body: Body::Transform(|_, function, _| repair::run(function)),
    },
    Pass {
        name: c"ssa-split-edges",
        summary: "Splits critical edges.",
        parameters: &[Parameter::flag("all", "split the other edges too")],
        body: Body::Transform(|host, function, arguments| {
            split_edges::run(host, function, arguments.has("all"))
        }),
    },
    Pass {
        name: c"print<ssa-phi-translate>",
        summary: "Prints the translation of each address and condition on each edge.",
        parameters: &[],
        body: Body::Printer(|_, function, _| phi_translate::print(function)),
    },
    Pass {
        name: c"print<ssa-edge-dominance>",
        summary: "Prints the blocks and phi inputs that each edge of a branch dominates.",
        parameters: &[],
        body: Body::Printer(|_, function, _| edge_dominance::print(function)),
    },
    Pass {
        name: c"print<ssa-unroll-cost>",
        summary: "Prints what unrolling each loop with a constant trip count would fold and cost.",
        parameters: &[Parameter::number("max-trips", "simulate no longer loop (default: 1024)")],
        body: Body::Printer(|host, function, arguments| {
            unroll_cost::print(host, function, arguments.number("max-trips").unwrap_or(1024))
        }),
    },
    Pass {
        name: c"print<ssa-idf>",
        summary: "Prints the defining, live-in and phi blocks of each promotable alloca.",
        parameters: &[PRUNED, SEMI_PRUNED, MINIMAL],
        body: Body::Printer(|_, function, arguments| mem2reg::print_idf(function, form(arguments))),
    },
    Pass {
        name: c"print<ssa-stats>",
        summary: "Counts blocks, instructions, allocas and phis.",
        parameters: &[],
        body: Body::ModulePrinter(
            |_, function, _| stats::print_function(function),
            |_, module, _| stats::print_module(module),
        ),
    },
    Pass {
        name: c"print<ssa-help>",
        summary: "Prints this list.",
        parameters: &[],
        body: Body::ModulePrinter(|_, _, _| help::print(), |_, _, _| help::print()),
    },
];

pub const HOOKS: [Hook; 3] = [
    Hook {
        option: "ssa-start",
        variable: "SSA_START",
        default: "ssa-mem2reg",
        help: "Passes to run before the host's own",
    },
    Hook {
        option: "ssa-before-vectorize",
        variable: "SSA_BEFORE_VECTORIZE",
        default: "ssa-reuse",
        help: "Function passes to run before the vectorisers",
    },
    Hook {
        option: "ssa-last",
        variable: "SSA_LAST",
        default: "ssa-scalarize-phis",
        help: "Passes to run after the host's own",
    },
];
