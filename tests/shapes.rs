//! Generated control-flow shapes compute the same after our passes, and depth needs no stack.

mod common;

use common::{
    DEMOTIONS, STRUCTURINGS, command, llvm_path, llvm_tool, opt, parse_stats, plugin_flag,
};
use common::{project_path, python, stderr, stdout};
use predicates::str::contains;

/// Every shape goes through each of these, and through [`DEMOTIONS`].
const PIPELINES: &[&str] = &[
    "ssa-mem2reg<pruned;check>",
    "ssa-mem2reg<pruned;no-simplify;check>",
    "ssa-mem2reg<semi-pruned;check>",
    "ssa-mem2reg<semi-pruned;no-simplify;check>",
    "ssa-mem2reg<minimal;check>",
    "ssa-mem2reg<minimal;no-simplify;check>",
    "mem2reg,lcssa,ssa-phi-simplify",
    "mem2reg,lcssa,ssa-phi-simplify<keep-lcssa>",
    "mem2reg,lcssa,ssa-phi-fold",
    "mem2reg,lcssa,ssa-split-edges<all>",
    "mem2reg,loop-rotate,ssa-reuse<force>",
    "mem2reg,lcssa,ssa-scalarize-phis<all>",
    "mem2reg,ssa-essa<pointers;check>,ssa-range-fold,ssa-ssi<check>",
    "function(mem2reg,ssa-essa),ssa-range-assert",
];

/// The deep shapes go through these in turn. LLVM's passes stay out: some are quadratic there.
const DEEP_PASSES: &[&str] = &[
    "ssa-mem2reg",
    "print<ssa-phi-translate>",
    "print<ssa-edge-dominance>",
    "print<ssa-unroll-cost>",
    "ssa-essa",
    "ssa-range-fold",
    "ssa-phi-simplify<keep-lcssa>",
    "ssa-phi-simplify",
    "ssa-phi-fold",
    "ssa-reuse<force>",
    "ssa-scalarize-phis<all>",
    "ssa-structurize",
    "verify<ssa-structured>",
    "ssa-structurize<do-while;no-undef;no-switch>",
    "verify<ssa-structured;do-while>",
    "print<ssa-regions>",
    "ssa-split-edges<all>",
];

/// Then they leave SSA form. `check` can take quadratic time.
const DEEP_DEMOTIONS: &str = "ssa-demote<eh-pads;keep-ivs>,ssa-demote";

/// They have `indirectbr` and `invoke`.
const REFUSED_BY_THE_STRUCTURIZER: &[&str] = &["goto-interpreter", "invokes"];

/// Enough for `invokes` to have a second landing pad.
const SIZE: usize = 70;

const DEEP_BLOCKS: usize = 100_000;

fn families() -> Vec<String> {
    let script = "from harness.shapes import FAMILIES; print(*FAMILIES)";
    stdout(python().args(["-c", script]).assert()).split_whitespace().map(String::from).collect()
}

fn shape(family: &str, size: usize) -> String {
    let generator = project_path("scripts/harness/shapes.py");
    stdout(python().arg(generator).arg(family).arg(size.to_string()).assert())
}

fn checksum(module: &str) -> u32 {
    stdout(llvm_tool("lli").arg("-O0").write_stdin(module).assert()).trim().parse().unwrap()
}

#[test]
fn every_shape_keeps_its_checksum() {
    let families = families();
    assert!(!families.is_empty());
    for family in families {
        let before = shape(&family, SIZE);
        let expected = checksum(&before);
        for pipeline in PIPELINES.iter().chain(DEMOTIONS) {
            let run = opt(pipeline).arg("-S").write_stdin(&*before).assert();
            let after = stdout(run.append_context("shape", family.clone()));
            assert_eq!(checksum(&after), expected, "{family} after {pipeline}");
            if pipeline.starts_with("ssa-mem2reg") {
                assert!(!after.contains(" = alloca "), "{pipeline} left an alloca in {family}");
            }
        }
    }
}

#[test]
fn every_shape_is_structured_once_and_keeps_its_checksum() {
    let after =
        |pipeline: &str, module: &str| stdout(opt(pipeline).arg("-S").write_stdin(module).assert());
    for family in families() {
        let before = after("mem2reg", &shape(&family, SIZE));
        if REFUSED_BY_THE_STRUCTURIZER.contains(&family.as_str()) {
            let mut strict = opt("ssa-structurize<strict>");
            let run = strict.arg("-disable-output").write_stdin(before).assert();
            run.failure().stderr(contains("not structurized"));
            continue;
        }
        let expected = checksum(&before);
        let undefined = |text: &str| text.matches("undef").count() + text.matches("poison").count();
        for pipeline in STRUCTURINGS {
            let once = after(pipeline, &before);
            assert_eq!(checksum(&once), expected, "{family} after {pipeline}");
            let twice = after(&format!("{pipeline},{pipeline}"), &before);
            assert!(twice == once, "a second {pipeline} changes {family}");
            if pipeline.contains("no-undef") {
                assert!(undefined(&once) <= undefined(&before), "{family} after {pipeline}");
            }
        }
    }
}

/// What a pipeline prints for a deep shape.
fn report_on_a_small_stack(pipeline: &str, family: &str, blocks_per_step: usize) -> String {
    let mut opt = command("sh");
    opt.args(["-c", r#"ulimit -s 1024 && exec "$@""#, "sh"])
        .arg(llvm_path("opt"))
        .arg(plugin_flag("-load-pass-plugin"))
        .arg(format!("-passes={pipeline}"))
        .arg("-disable-output")
        .write_stdin(shape(family, DEEP_BLOCKS.div_ceil(blocks_per_step)));
    stderr(opt.assert())
}

fn passes_run_on_a_small_stack(family: &str, blocks_per_step: usize) {
    let stages =
        [&DEEP_PASSES.join(","), DEEP_DEMOTIONS].map(|it| format!("{it},print<ssa-stats>"));
    let report = report_on_a_small_stack(&stages.join(","), family, blocks_per_step);
    let (promoted, demoted) = report.split_once("\ntotal:").unwrap();
    let kernel = &parse_stats(promoted)["@kernel"];
    // Splitting every edge at least doubles the blocks.
    assert!(kernel["blocks"] >= 2 * DEEP_BLOCKS, "{kernel:?}");
    assert_eq!(kernel["allocas"], 0);
    assert_eq!(parse_stats(demoted)["@kernel"]["phis"], 0);
}

#[test]
fn deep_regions_are_versioned_and_annotated() {
    let pipeline = "ssa-mem2reg,ssa-version-regions<guard=pick;via-slots>,\
        ssa-structurize<no-switch>,ssa-annotate-cf,print<ssa-stats>";
    let report = report_on_a_small_stack(pipeline, "loop-nest", 3);
    assert!(parse_stats(&report)["@kernel"]["blocks"] >= 2 * DEEP_BLOCKS, "{report}");
}

#[test]
fn deep_chain() {
    passes_run_on_a_small_stack("diamond-chain", 3);
}

#[test]
fn deep_if_nest() {
    passes_run_on_a_small_stack("if-nest", 2);
}

#[test]
fn deep_loop_nest() {
    passes_run_on_a_small_stack("loop-nest", 3);
}

#[test]
fn deep_irreducible_cycles() {
    passes_run_on_a_small_stack("lexer", 2);
}

#[test]
fn deep_quadratic_frontiers() {
    passes_run_on_a_small_stack("repeat-until", 3);
}
