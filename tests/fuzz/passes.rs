//! Every pass keeps the output of random programs, and those that are no loop passes meet planted faults.

use std::fs;
use std::path::Path;

use assert_cmd::Command;
use predicates::str::contains;
use tempfile::tempdir;

use crate::common::{STRUCTURINGS, generated, llvm_path, opt, stderr, stdout};
use crate::{assert_survive, fuzz, fuzz_with_filter};

/// One pass reads what another has written, which no declaration asks for.
const CHAINS: &[&str] = &[
    "function(mem2reg,ssa-essa<pointers>,ssa-range-fold,ssa-ssi<check>),ssa-range-assert",
    "mem2reg,ssa-structurize,ssa-structurize<while;no-undef;no-switch;peel>",
];

/// A second run of these changes nothing.
const IDEMPOTENT: &[&str] =
    &["ssa-phi-simplify", "ssa-phi-simplify<keep-lcssa>", "ssa-essa<pointers>", "ssa-ssi"];

#[test]
fn each_declared_mode_keeps_the_output_of_random_programs() {
    assert_survive(&[], &["--share=2", "--count=1", "--seed=3"]);
}

#[test]
#[ignore = "scripts/hunt runs it"]
fn each_declared_mode_keeps_the_output_of_random_programs_in_every_state() {
    assert_survive(&[], &["--share=4"]);
}

#[test]
fn chains_of_passes_keep_the_output_of_random_programs() {
    assert_survive(CHAINS, &["--generator=cfg", "--generator=csmith", "--count=2"]);
}

#[test]
fn random_pads_have_records_to_move() {
    let module = generated("pads", 0);
    let after = |pipeline| stdout(opt(pipeline).arg("-S").write_stdin(module.clone()).assert());
    let [before, moved] = ["verify", "ssa-pad-records"].map(after);
    let records_after = |module: &str, text: &str| {
        let pairs = module.lines().zip(module.lines().skip(1));
        pairs.filter(|(line, next)| line.contains(text) && next.contains("#dbg_value")).count()
    };
    assert!(records_after(&before, "catch ptr null") >= 10);
    assert_eq!(records_after(&moved, "catch ptr null"), 0);
    assert!(records_after(&moved, "@__cxa_begin_catch") >= 5);
}

#[test]
fn moving_records_keeps_the_output_of_random_pads() {
    assert_survive(&[], &["--pass=ssa-pad-records", "--generator=pads", "--seed=3", "--count=2"]);
}

/// The fault that the pass steers round is in LLVM's code generator for x86.
#[cfg(target_arch = "x86_64")]
#[test]
fn a_record_that_is_left_at_the_top_of_a_pad_is_caught() {
    let directory = tempdir().unwrap();
    let (wrapper, opt) = (directory.path().join("idle-opt"), llvm_path("opt"));
    fs::write(&wrapper, format!("'{}' -S", opt.display())).unwrap();
    let mut fuzz = fuzz(directory.path());
    fuzz.arg(format!("--opt=sh '{}'", wrapper.display()));
    fuzz.args(["--pass=ssa-pad-records", "--generator=pads", "--seed=3", "--count=2"]);
    fuzz.arg("--reduce-seconds=0");
    fuzz.assert().code(1).stderr(contains("the output differs"));
}

#[test]
fn random_vector_code_has_phis_to_split_to_widen_and_to_keep() {
    let module = generated("vectors", 0);
    let mut opt = opt("ssa-scalarize-phis");
    opt.args(["-pass-remarks=ssa-scalarize-phis", "-pass-remarks-missed=ssa-scalarize-phis"]);
    let run = opt.args(["-mtriple=x86_64", "-disable-output"]).write_stdin(module).assert();
    let remarks = stderr(run);
    for outcome in ["-lane fragments", "widened a mask", "would not pay"] {
        assert!(remarks.contains(outcome), "no '{outcome}' in:\n{remarks}");
    }
}

fn assert_branches_are_structured_once(seeds: [&str; 2]) {
    let (defined, plain): (Vec<&str>, Vec<&str>) =
        STRUCTURINGS.iter().copied().partition(|pipeline| pipeline.contains("no-undef"));
    let options = [&["--generator=branches", "--idempotent"], &seeds[..]].concat();
    assert_survive(&plain, &options);
    assert_survive(&defined, &[&options[..], &["--no-new-undef"]].concat());
}

#[test]
fn random_branches_are_structured_once_and_keep_their_output() {
    assert_branches_are_structured_once(["--seed=0", "--count=2"]);
}

#[test]
#[ignore = "scripts/hunt runs it"]
fn more_random_branches_are_structured_once_and_keep_their_output() {
    assert_branches_are_structured_once(["--seed=2", "--count=10"]);
}

#[test]
fn random_branches_give_the_structurizer_work_to_do() {
    let module = generated("branches", 0);
    let mut opt = opt("ssa-structurize<strict>");
    opt.args(["-pass-remarks=ssa-structurize", "-disable-output"]).write_stdin(module);
    let remarks = stderr(opt.assert());
    assert!(remarks.matches("structurized").count() >= 15, "{remarks}");
}

#[test]
fn random_exceptions_are_structured_once_and_keep_their_output() {
    let pipelines = [STRUCTURINGS[0], STRUCTURINGS[4], STRUCTURINGS[6]];
    assert_survive(&pipelines, &["--generator=unwinding", "--idempotent", "--count=3"]);
}

#[test]
fn a_call_that_other_lanes_reach_after_structurizing_is_caught() {
    // The pass is not told that the call is convergent, and moves it into loops.
    let (directory, opt) = (tempdir().unwrap(), llvm_path("opt"));
    let wrapper = directory.path().join("blind-opt");
    let hide = r"sed -E 's/^(declare .*@meet\(.*\)).*/\1/'";
    let restore = r"sed -E 's/^declare .*@meet\(.*\)$/& convergent/'";
    fs::write(&wrapper, format!("{hide} | {opt:?} \"$@\" | {restore}")).unwrap();
    let mut fuzz = fuzz(directory.path());
    fuzz.arg(format!("--opt=sh '{}'", wrapper.display()));
    fuzz.args(["--generator=lanes", "--seed=2", "--count=1", "--reduce-seconds=0"]);
    fuzz.arg("verify").assert().success();
    fuzz.arg("ssa-structurize").assert().code(1).stderr(contains("the output differs"));
}

#[test]
fn a_second_run_changes_nothing() {
    assert_survive(IDEMPOTENT, &["--generator=cfg", "--idempotent", "--count=4"]);
}

/// Seed 0 is for this machine, and seed 1 is big-endian.
fn fuzz_aggregates(directory: &Path, filter: &str, seed: usize) -> Command {
    let mut fuzz = fuzz_with_filter(directory, filter);
    fuzz.args(["verify", "--generator=aggregates", "--count=1", "--reduce-seconds=0"]);
    fuzz.arg(format!("--seed={seed}"));
    fuzz
}

#[test]
fn poison_that_spoils_its_neighbours_is_caught_in_both_byte_orders() {
    // Short copies go through one integer. Machine code would still copy the right bits.
    let widen = r#"awk '/call void @llvm.memcpy.* i64 ([1-9]|1[0-6]), i1 false/ {
        gsub(/align [0-9]+ |[(),]/, " ")
        print "%wide" NR " = load i" 8 * $9 ", ptr " $7 ", align 1"
        $0 = "store i" 8 * $9 " %wide" NR ", ptr " $5 ", align 1"
    } 1' | sed -E 's/^(%wide|store)/  &/'"#;
    for seed in [0, 1] {
        let directory = tempdir().unwrap();
        fuzz_aggregates(directory.path(), widen, seed)
            .assert()
            .code(1)
            .stderr(contains("is poison"));
    }
}

#[test]
fn an_unwritten_byte_that_becomes_poison_is_caught() {
    let directory = tempdir().unwrap();
    let edit = r"sed -E 's/(%.*) = alloca (.*), align.*/&\n  store \2 poison, ptr \1, align 1/'";
    fuzz_aggregates(directory.path(), edit, 0).assert().code(1).stderr(contains("is poison"));
}

#[test]
fn the_wrong_byte_order_is_caught() {
    let directory = tempdir().unwrap();
    let mut fuzz = fuzz_aggregates(directory.path(), "sed '/^target datalayout/s/E/e/'", 1);
    fuzz.assert().code(1).stderr(contains("the output differs"));
}

#[test]
fn random_aggregates_are_defined_and_the_model_agrees_with_machine_code() {
    let out = tempdir().unwrap();
    let run =
        fuzz(out.path()).args(["ssa-mem2reg", "--generator=aggregates", "--count=3"]).assert();
    run.success().stdout("3 passed, 0 skipped\n");
}
