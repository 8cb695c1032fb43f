//! Generated control-flow shapes compute the same after our passes, and depth needs no stack.

mod common;

use std::collections::HashSet;
use std::fs;
use std::sync::LazyLock;

use common::catalog::transforms;
use common::{STRUCTURINGS, command, llvm_path, llvm_tool, opt, parse_stats, plugin_flag};
use common::{project_path, python, stderr, stdout};
use predicates::str::contains;
use tempfile::tempdir;

/// Every shape goes through each declared mode of each transform, and through these.
const COMBINATIONS: &[&str] = &[
    "ssa-mem2reg<pruned;no-simplify;check>",
    "ssa-mem2reg<semi-pruned;no-simplify;check>",
    "ssa-mem2reg<minimal;check>",
    "mem2reg,ssa-essa<pointers;check>,ssa-range-fold,ssa-ssi<check>",
    "function(mem2reg,ssa-essa),ssa-range-assert",
];

/// The deep shapes go through these in turn, so that each meets what the others made of them.
/// `tests/rules.rs` tries every pass by itself on a deep shape. LLVM's passes stay out: some are quadratic there.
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

/// It has an `indirectbr`.
const REFUSED_BY_THE_STRUCTURIZER: &str = "goto-interpreter";

/// A pass that needs another does not take these.
const NOT_PLAIN: &[&str] = &[REFUSED_BY_THE_STRUCTURIZER, "invokes"];

const SIZE: usize = 30;

/// Enough for a second landing pad.
const SIZE_OF_INVOKES: usize = 70;

const DEEP_BLOCKS: usize = 100_000;

fn families() -> Vec<String> {
    let script = "from harness.shapes import FAMILIES; print(*FAMILIES)";
    stdout(python().args(["-c", script]).assert()).split_whitespace().map(String::from).collect()
}

fn shape(family: &str, size: usize) -> String {
    let generator = project_path("scripts/harness/shapes.py");
    stdout(python().arg(generator).arg(family).arg(size.to_string()).assert())
}

/// One program that prints the checksum of each family, on a line with its name.
fn together(families: &[String]) -> String {
    let (folder, mut link) = (tempdir().unwrap(), llvm_tool("llvm-link"));
    let (mut declarations, mut calls) = (String::new(), String::new());
    for family in families {
        let own = |name: &str| format!("@{name}.{family}");
        let size = if family == "invokes" { SIZE_OF_INVOKES } else { SIZE };
        let renamed = ["main", "kernel", "may_throw"]
            .iter()
            .fold(shape(family, size), |text, name| text.replace(&format!("@{name}"), &own(name)));
        let labelled = renamed
            .replace("[4 x i8] c\"%u", &format!("[{} x i8] c\"{family} %u", family.len() + 5));
        fs::write(folder.path().join(family), labelled).unwrap();
        declarations += &format!("declare i32 {}()\n", own("main"));
        calls += &format!("call i32 {}()\n", own("main"));
    }
    let main = format!("{declarations}define i32 @main() {{\n{calls}ret i32 0\n}}");
    stdout(link.args(["-S", "-"]).args(families).current_dir(&folder).write_stdin(main).assert())
}

/// The families of plain branches, and the others.
fn families_by_kind() -> (Vec<String>, Vec<String>) {
    families().into_iter().partition(|it| !NOT_PLAIN.contains(&it.as_str()))
}

fn after(pipeline: &str, module: &str) -> String {
    stdout(opt(pipeline).arg("-S").write_stdin(module).assert())
}

fn checksums(module: &str) -> String {
    static RUNTIME: LazyLock<String> = LazyLock::new(|| {
        let script = "from harness.regions import runtime; print(runtime(), end='')";
        format!("-dlopen={}", stdout(python().args(["-c", script]).assert()))
    });
    stdout(llvm_tool("lli").args(["-O0", &RUNTIME]).write_stdin(module).assert())
}

fn keep_their_checksums(families: &[String], is_plain: bool) {
    let before = together(families);
    let expected = checksums(&before);
    assert_eq!(expected.lines().count(), families.len());

    let passes = transforms().filter(|pass| pass.needs.is_none() || is_plain);
    let declared = passes.flat_map(|pass| pass.modes.iter().map(|mode| pass.prepared(mode)));
    let mut seen = HashSet::new();
    for pipeline in declared.chain(COMBINATIONS.iter().map(ToString::to_string)) {
        let result = after(&pipeline, &before);
        if pipeline.contains("ssa-mem2reg") {
            assert!(!result.contains(" = alloca "), "{pipeline} left an alloca");
        }
        if seen.insert(result.clone()) {
            assert_eq!(checksums(&result), expected, "after {pipeline}");
        }
    }
}

#[test]
fn shapes_of_plain_branches_keep_their_checksums() {
    keep_their_checksums(&families_by_kind().0, true);
}

#[test]
fn other_shapes_keep_their_checksums() {
    keep_their_checksums(&families_by_kind().1, false);
}

#[test]
fn every_shape_is_structured_once_and_keeps_its_checksum() {
    let mut strict = opt("mem2reg,ssa-structurize<strict>");
    strict.arg("-disable-output").write_stdin(shape(REFUSED_BY_THE_STRUCTURIZER, SIZE));
    strict.assert().failure().stderr(contains("not structurized"));

    let mut structurable = families();
    structurable.retain(|it| it != REFUSED_BY_THE_STRUCTURIZER);
    let before = after("mem2reg", &together(&structurable));
    let expected = checksums(&before);
    let undefined = |module: &str| {
        let count = |text: &str| text.matches("undef").count() + text.matches("poison").count();
        Vec::from_iter(module.split("\ndefine ").map(count))
    };
    for pipeline in STRUCTURINGS {
        let once = after(pipeline, &before);
        assert_eq!(checksums(&once), expected, "after {pipeline}");
        let twice = after(&format!("{pipeline},{pipeline}"), &before);
        assert!(twice == once, "a second {pipeline} changes a shape");
        if pipeline.contains("no-undef") {
            let mut counts = undefined(&once).into_iter().zip(undefined(&before));
            assert!(counts.all(|(now, then)| now <= then), "{pipeline} adds undef or poison");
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
#[ignore = "scripts/hunt runs it"]
fn deep_if_nest() {
    passes_run_on_a_small_stack("if-nest", 2);
}

#[test]
#[ignore = "scripts/hunt runs it"]
fn deep_loop_nest() {
    passes_run_on_a_small_stack("loop-nest", 3);
}

#[test]
#[ignore = "scripts/hunt runs it"]
fn deep_irreducible_cycles() {
    passes_run_on_a_small_stack("lexer", 2);
}

#[test]
#[ignore = "scripts/hunt runs it"]
fn deep_quadratic_frontiers() {
    passes_run_on_a_small_stack("repeat-until", 3);
}
