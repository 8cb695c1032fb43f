//! The fuzzer itself: what it tries, what it notices, and how it reduces a failure.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::path::PathBuf;

use assert_cmd::Command;
use predicates::prelude::*;
use predicates::str::contains;
use tempfile::tempdir;

use crate::common::{command, llvm_tool, opt, stdout};
use crate::{fuzz, fuzz_with_filter};

/// Swaps the inputs of phis of two constants, which leaves the IR valid.
const SWAP_PHI_INPUTS: &str =
    r"s/(phi i[0-9]+) \[ (-?[0-9]+), ([^ ]+) \], \[ (-?[0-9]+), /\1 [ \4, \3 ], [ \2, /";

/// Small enough that its reduction ends by itself, whatever the speed of the machine.
const SMALL_PROGRAM: &str = "
declare i32 @putchar(i32)

define void @unrelated() {
  ret void
}

define i32 @main() {
entry:
  br i1 true, label %side, label %join
side:
  br label %join
join:
  %letter = phi i32 [ 65, %entry ], [ 66, %side ]
  call i32 @putchar(i32 %letter)
  ret i32 0
}
";

/// Fuzzes `ssa-mem2reg` with a `sed` script for a fault.
fn fuzz_with_fault(directory: &Path, edit: &str) -> Command {
    let mut fuzz = fuzz_with_filter(directory, &format!("sed -E '{edit}'"));
    fuzz.args(["ssa-mem2reg", "--generator=cfg", "--count=4"]);
    fuzz
}

fn reproducer(directory: &Path) -> PathBuf {
    fs::read_dir(directory.join("out")).unwrap().next().unwrap().unwrap().path()
}

/// The pipelines that `scripts/fuzz` runs, by the log of an `opt` that changes nothing.
fn pipelines_tried(arguments: &[&str]) -> BTreeSet<String> {
    let directory = tempdir().unwrap();
    let (wrapper, log) = (directory.path().join("opt"), directory.path().join("log"));
    fs::write(&wrapper, format!("echo \"${{2#-passes=}}\" >>'{}'; cat", log.display())).unwrap();
    let mut fuzz = fuzz(directory.path());
    fuzz.arg(format!("--opt=sh '{}'", wrapper.display())).args(arguments).assert().success();
    fs::read_to_string(log).unwrap().lines().map(str::to_owned).collect()
}

#[test]
fn the_declarations_decide_what_is_tried() {
    let all = pipelines_tried(&["--generator=stress", "--count=1"]);
    let catalog = stdout(opt("print<ssa-help;json;output=->").arg("-disable-output").assert());
    let passes = catalog.lines().map(|line| line.parse::<serde_json::Value>().unwrap());
    for pass in passes.filter(|pass| pass["kind"] == "transform") {
        for mode in pass["modes"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()) {
            assert!(all.iter().any(|it| it.trim_end_matches(')').ends_with(mode)), "{mode}");
        }
    }
    assert_eq!(pipelines_tried(&["--generator=stress", "--count=3", "--share=3"]), all);

    let one = pipelines_tried(&["--pass=ssa-annotate-cf", "--count=1"]);
    assert!(one.iter().all(|it| it.contains("ssa-structurize<no-switch>,ssa-annotate-cf")));
    assert!(one.iter().any(|it| it.starts_with("function(sroa,lcssa,")), "{one:?}");
}

#[test]
fn an_unknown_pass_is_named_beside_the_valid_ones() {
    let out = tempdir().unwrap();
    let run = fuzz(out.path()).arg("--pass=ssa-mem3reg").assert();
    run.code(1).stderr(contains("no transform 'ssa-mem3reg'").and(contains("ssa-mem2reg")));
}

#[test]
fn added_poison_fails_only_on_request() {
    let out = tempdir().unwrap();
    let mut fuzz = fuzz(out.path());
    fuzz.args(["ssa-structurize", "--generator=branches", "--count=1", "--reduce-seconds=0"]);
    fuzz.assert().success();
    fuzz.arg("--no-new-undef").assert().code(1).stderr(contains("adds undef or poison"));
}

#[test]
fn random_programs_are_defined_well_enough_for_llvms_optimizer() {
    let out = tempdir().unwrap();
    let generators = ["--generator=cfg", "--generator=loops"];
    let run = fuzz(out.path())
        .args(["default<O2>", "--count=2"])
        .args(generators)
        .env("SSA_BEFORE_VECTORIZE", "")
        .assert();
    run.success().stdout("4 passed, 0 skipped\n");
}

#[test]
fn swapped_phi_inputs_are_caught() {
    let directory = tempdir().unwrap();
    let run = fuzz_with_fault(directory.path(), SWAP_PHI_INPUTS).arg("--reduce-seconds=0").assert();
    let folder = reproducer(directory.path());
    run.code(1).stderr(contains("the output differs").and(contains(folder.to_str().unwrap())));
    command(folder.join("replay.sh")).assert().code(1).stderr(contains("the output differs"));
}

#[test]
fn a_failure_is_reduced_to_a_sound_program() {
    let directory = tempdir().unwrap();
    let input = directory.path().join("small.ll");
    fs::write(&input, SMALL_PROGRAM).unwrap();
    let mut faulty = fuzz_with_fault(directory.path(), SWAP_PHI_INPUTS);
    faulty.args(["--reduce-seconds=3600", "--replay"]).arg(input).assert().code(1);
    let folder = reproducer(directory.path());
    let text = fs::read_to_string(folder.join("reduced.ll")).unwrap();
    assert!(text.contains("phi") && !text.contains("unrelated"), "{text}");
    command(folder.join("replay.sh")).assert().code(1).stderr(contains("the output differs"));

    // The fault lies in the wrapper, not in what reduction left of the program.
    let reduced = folder.join("reduced.ll");
    assert_ne!(stdout(llvm_tool("lli").arg(&reduced).assert()), "");
    let run = fuzz(&folder).args(["ssa-mem2reg", "--replay"]).arg(reduced).assert();
    run.success().stdout("passed\n");
}

#[test]
fn a_flag_that_does_not_hold_is_caught() {
    let directory = tempdir().unwrap();
    let mut fuzz = fuzz_with_fault(directory.path(), "s/= shl i/= shl nsw i/");
    fuzz.arg("--reduce-seconds=0").assert().code(1).stderr(contains("the output differs"));
}

#[test]
fn a_change_in_a_second_run_fails_only_on_request() {
    let directory = tempdir().unwrap();
    let renaming = || fuzz_with_fault(directory.path(), "s/@checksum/@checksum_/");
    renaming().arg("--count=1").assert().success();
    let run = renaming().args(["--idempotent", "--reduce-seconds=0"]).assert();
    run.code(1).stderr(contains("a second run changes the IR"));
}

#[test]
fn a_misspelt_pipeline_is_refused() {
    let out = tempdir().unwrap();
    let run = fuzz(out.path()).arg("ssa-mem2reg<prunde>").assert();
    run.code(1).stderr(contains("prunde").and(contains("reducing").not()));
}
