//! The one table of passes, and the points at which they join the host's pipeline.

use super::options::*;
use super::{Body, Parameter, Pass, help};
use crate::analysis::Demands;
use crate::analysis::ranges::Ranges;
use crate::llvm::Changed;
use crate::llvm::registry::Hook;
use crate::passes::{
    annotate_cf, demote, edge_dominance, mem2reg, phi_fold, phi_simplify, phi_translate,
    print_ranges, range_assert, range_fold, regions, repair, reuse, scalarize, sigma_forms,
    split_edges, stats, structurize, unroll_cost, version_regions,
};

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
            mem2reg::run(host, function, options, workspace.get())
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
        body: Body::Printer(|host, function, arguments| {
            sigma_forms::print(host, function);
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
            |host, it, arguments| {
                print_ranges::print(host, &Ranges::of_function(it), range_format(arguments))
            },
            |host, it, arguments| {
                print_ranges::print(host, &Ranges::of_module(it), range_format(arguments))
            },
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
            |host, it, arguments| {
                range_assert::run(host, &Ranges::of_function(it), arguments.has("tighten"))
            },
            |host, it, arguments| {
                range_assert::run(host, &Ranges::of_module(it), arguments.has("tighten"))
            },
        ),
    },
    Pass {
        name: c"ssa-structurize",
        summary: "Turns any control flow into nested sequences, conditionals and loops.",
        parameters: &[
            WHILE,
            DO_WHILE,
            Parameter::flag("no-undef", "add no undef or poison"),
            Parameter::flag("peel", "with no-undef, peel a loop rather than start a phi at zero"),
            NO_SWITCH,
            Parameter::flag("strict", "fail on a function that cannot be structurized"),
        ],
        body: Body::Transform(|host, function, arguments| {
            structurize::run(host, function, structurize_options(arguments))
        }),
    },
    Pass {
        name: c"print<ssa-regions>",
        summary: "Prints the tree of blocks, sequences, conditionals and loops.",
        parameters: &[JSON],
        body: Body::Printer(|host, function, arguments| {
            regions::print(host, function, arguments.has("json"))
        }),
    },
    Pass {
        name: c"dot-ssa-regions",
        summary: "Draws each CFG with its regions, into ssa-regions.FUNCTION.dot.",
        parameters: &[FUNCTION, DIRECTORY],
        body: Body::Printer(|host, function, arguments| match is_chosen(function, arguments) {
            true => regions::draw(host, function, directory(arguments)),
            false => Ok(Changed::Nothing),
        }),
    },
    Pass {
        name: c"verify<ssa-structured>",
        summary: "Fails, with the place and the cause, unless each function is structured.",
        parameters: &[WHILE, DO_WHILE, NO_SWITCH],
        body: Body::Printer(|_, function, arguments| {
            let no_switch = arguments.has("no-switch");
            regions::verify(function, Demands { shape: loop_shape(arguments), no_switch })
        }),
    },
    Pass {
        name: c"ssa-annotate-cf",
        summary: "Marks where each conditional and loop opens and closes, for a SIMT back end.",
        parameters: &[
            Parameter::choice("mask-bits", &["32", "64"], "the number of lanes (default: 64)"),
            Parameter::flag("divergent-only", "skip the branches that are proved uniform"),
        ],
        body: Body::Transform(|host, function, arguments| {
            let mask_bits = arguments.number("mask-bits").unwrap_or(64);
            annotate_cf::run(host, function, mask_bits, arguments.has("divergent-only"))
        }),
    },
    Pass {
        name: c"ssa-version-regions",
        summary: "Puts a copy beside each outermost loop, and asks a guard which to run.",
        parameters: &[
            Parameter::text(
                "guard",
                "NAME",
                "i1 NAME(i32 region_id), true for the copy (required)",
            ),
            Parameter::flag("via-slots", "let scalars cross the boundary through stack slots"),
        ],
        body: Body::Transform(|host, function, arguments| {
            version_regions::run(
                host,
                function,
                arguments.value("guard"),
                arguments.has("via-slots"),
            )
        }),
    },
    Pass {
        name: c"print<ssa-dsg>",
        summary: "Prints each function's data-structure graph: what points to what.",
        parameters: &[LOCAL, JSON, FUNCTION],
        body: Body::ModulePrinter(
            |host, function, arguments| show_graphs_at_last(host, function, arguments, false),
            |host, module, arguments| show_graphs(host, module, arguments, false),
        ),
    },
    Pass {
        name: c"dot-ssa-dsg",
        summary: "Draws each function's data-structure graph, into ssa-dsg.FUNCTION.dot.",
        parameters: &[LOCAL, FUNCTION, DIRECTORY],
        body: Body::ModulePrinter(
            |host, function, arguments| show_graphs_at_last(host, function, arguments, true),
            |host, module, arguments| show_graphs(host, module, arguments, true),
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
        body: Body::Printer(|host, function, _| phi_translate::print(host, function)),
    },
    Pass {
        name: c"print<ssa-edge-dominance>",
        summary: "Prints the blocks and phi inputs that each edge of a branch dominates.",
        parameters: &[],
        body: Body::Printer(|host, function, _| edge_dominance::print(host, function)),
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
        body: Body::Printer(|host, function, arguments| {
            mem2reg::print_idf(host, function, form(arguments))
        }),
    },
    Pass {
        name: c"print<ssa-stats>",
        summary: "Counts blocks, instructions, allocas and phis.",
        parameters: &[],
        body: Body::ModulePrinter(
            |host, function, _| stats::print_function(host, function),
            |host, module, _| stats::print_module(host, module),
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
