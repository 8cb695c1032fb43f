//! The passes survive a short fixed range of `scripts/fuzz`, which catches planted faults.

mod common;

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use common::{
    DEMOTIONS, STRUCTURINGS, command, llvm_path, llvm_tool, opt, plugin, project_path, python,
    stderr, stdout,
};
use predicates::prelude::*;
use predicates::str::contains;
use tempfile::tempdir;

const PIPELINES: &[&str] = &[
    "ssa-mem2reg<check>",
    "ssa-mem2reg<check;semi-pruned>",
    "ssa-mem2reg<check;minimal>",
    "ssa-mem2reg<check;no-simplify>",
    "mem2reg,lcssa,ssa-phi-simplify",
    "mem2reg,lcssa,ssa-phi-simplify<keep-lcssa>",
    "mem2reg,lcssa,ssa-phi-fold",
    "mem2reg,lcssa,ssa-split-edges<all>",
    "mem2reg,loop-rotate,ssa-reuse<force>",
    "mem2reg,ssa-essa<pointers;check>,ssa-range-fold,ssa-ssi<check>",
    "function(mem2reg),ssa-range-fold",
    "mem2reg,ssa-structurize,ssa-structurize<while;no-undef;no-switch>",
];

/// Only for `branches`: a function that the structurizer refuses cannot be annotated.
const ANNOTATIONS: &[&str] = &[
    "ssa-structurize<no-switch>,ssa-annotate-cf",
    "ssa-structurize<while;no-undef;peel;no-switch>,ssa-annotate-cf<mask-bits=32>",
];

const COPIES: &[&str] = &[
    "ssa-version-regions<guard=ssa_guard>",
    "ssa-version-regions<guard=ssa_guard;via-slots>",
    "ssa-structurize<while;no-undef;peel>",
];

/// Only for Csmith: the random CFGs compute poison that they do not use, on which it may trap.
const RANGE_ASSERTIONS: &[&str] = &["function(mem2reg,ssa-essa),ssa-range-assert"];

const REUSES: &[&str] = &["ssa-reuse<force>", "ssa-reuse<force;no-versioning;max-distance=2>"];

const SCALARIZATIONS: &[&str] = &[
    "mem2reg,ssa-scalarize-phis",
    "mem2reg,ssa-scalarize-phis<all>",
    "mem2reg,ssa-scalarize-phis<all;min-bits=64>",
];

/// A second run of these changes nothing.
const IDEMPOTENT: &[&str] =
    &["ssa-phi-simplify", "ssa-phi-simplify<keep-lcssa>", "ssa-essa<pointers>", "ssa-ssi"];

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

fn fuzz(out: &Path) -> Command {
    let mut fuzz = command(project_path("scripts/fuzz"));
    fuzz.env("LLVM_CONFIG", llvm_path("llvm-config")).env("SSA_PLUGIN", plugin());
    fuzz.arg("--out").arg(out);
    fuzz
}

/// Fuzzes with an `opt` whose output passes through a `sed` script.
fn fuzz_with_fault(directory: &Path, edit: &str) -> Command {
    let wrapper = directory.join("faulty-opt");
    let opt = llvm_path("opt");
    fs::write(&wrapper, format!("'{}' \"$@\" | sed -E '{edit}'\n", opt.display())).unwrap();
    let mut fuzz = fuzz(&directory.join("out"));
    fuzz.arg(format!("--opt=sh '{}'", wrapper.display()));
    fuzz.args(["ssa-mem2reg", "--generator=cfg", "--count=4"]);
    fuzz
}

fn reproducer(directory: &Path) -> PathBuf {
    fs::read_dir(directory.join("out")).unwrap().next().unwrap().unwrap().path()
}

/// Eight seeds reach every state. The inputs are made once for all pipelines.
fn assert_survive(pipelines: &[&str], options: &[&str]) {
    // Not a temporary folder, so that a reproducer outlives the test.
    let mut fuzz = fuzz(&Path::new(env!("CARGO_TARGET_TMPDIR")).join("fuzz"));
    fuzz.args(pipelines).args(options).args(["--count=8", "--reduce-seconds=20"]);
    fuzz.assert().success().stdout(contains("passed"));
}

#[test]
fn pipelines_keep_the_output_of_random_cfgs() {
    assert_survive(&[PIPELINES, SCALARIZATIONS, DEMOTIONS].concat(), &["--generator=cfg"]);
}

#[test]
fn pipelines_keep_the_output_of_csmith_programs() {
    assert_survive(&[PIPELINES, RANGE_ASSERTIONS, DEMOTIONS].concat(), &["--generator=csmith"]);
}

#[test]
fn pipelines_keep_stress_modules_valid() {
    assert_survive(&[PIPELINES, SCALARIZATIONS, DEMOTIONS].concat(), &["--generator=stress"]);
}

#[test]
fn reuse_keeps_the_output_of_random_loops() {
    assert_survive(REUSES, &["--generator=loops"]);
}

#[test]
fn random_loops_give_reuse_work_to_do() {
    let script = "from harness.fuzz.generators.loops import STATES, generate
from harness.fuzz.states import after_llvm
print(after_llvm(STATES[0].passes, generate(0, STATES[0])))";
    let module = stdout(python().args(["-c", script]).assert());
    let mut opt = opt("ssa-reuse<force>");
    opt.args(["-pass-remarks=ssa-reuse", "-disable-output"]).write_stdin(module);
    let remarks = stderr(opt.assert());
    assert!(remarks.matches("reused").count() >= 20, "{remarks}");
    assert!(remarks.contains("run-time check"), "{remarks}");
}

#[test]
fn scalarizing_keeps_the_output_of_random_vector_code() {
    assert_survive(SCALARIZATIONS, &["--generator=vectors"]);
}

#[test]
fn random_vector_code_has_phis_to_split_to_widen_and_to_keep() {
    let script = "from harness.fuzz.generators.vectors import STATES, generate
print(generate(0, STATES[0]))";
    let module = stdout(python().args(["-c", script]).assert());
    let mut opt = opt("ssa-scalarize-phis");
    opt.args(["-pass-remarks=ssa-scalarize-phis", "-pass-remarks-missed=ssa-scalarize-phis"]);
    let run = opt.args(["-mtriple=x86_64", "-disable-output"]).write_stdin(module).assert();
    let remarks = stderr(run);
    for outcome in ["-lane fragments", "widened a mask", "would not pay"] {
        assert!(remarks.contains(outcome), "no '{outcome}' in:\n{remarks}");
    }
}

#[test]
fn random_branches_are_structured_once_and_keep_their_output() {
    let (defined, plain): (Vec<&str>, Vec<&str>) =
        STRUCTURINGS.iter().copied().partition(|pipeline| pipeline.contains("no-undef"));
    assert_survive(&plain, &["--generator=branches", "--idempotent"]);
    assert_survive(&defined, &["--generator=branches", "--idempotent", "--no-new-undef"]);
}

#[test]
fn annotated_random_branches_nest_properly_and_keep_their_output() {
    assert_survive(ANNOTATIONS, &["--generator=branches"]);
}

#[test]
fn copies_of_regions_keep_the_output_of_random_cfgs() {
    assert_survive(COPIES, &["--generator=cfg"]);
}

#[test]
fn random_branches_give_the_structurizer_work_to_do() {
    let script = "from harness.fuzz.generators.cfg import BRANCH_STATES, generate_branches
print(generate_branches(0, BRANCH_STATES[0]))";
    let module = stdout(python().args(["-c", script]).assert());
    let mut opt = opt("ssa-structurize<strict>");
    opt.args(["-pass-remarks=ssa-structurize", "-disable-output"]).write_stdin(module);
    let remarks = stderr(opt.assert());
    assert!(remarks.matches("structurized").count() >= 15, "{remarks}");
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
fn a_second_run_changes_nothing() {
    assert_survive(IDEMPOTENT, &["--generator=cfg", "--idempotent"]);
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
