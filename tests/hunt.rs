//! A short seeded part of `scripts/hunt` passes, and each kind of check in it catches a planted fault.

mod common;

use std::fs;
use std::path::Path;

use assert_cmd::Command;
use common::{command, llvm_path, llvm_tool, plugin, project_path, python, stdout};
use predicates::prelude::*;
use predicates::str::contains;
use tempfile::tempdir;

/// Not a temporary folder, so that a reproducer outlives the test.
fn hunt(arguments: &str) -> Command {
    let mut hunt = command(project_path("scripts/hunt"));
    hunt.env("LLVM_CONFIG", llvm_path("llvm-config")).env("SSA_PLUGIN", plugin());
    hunt.args(arguments.split(' ')).args(["--reduce-seconds=0", "--out"]);
    hunt.arg(Path::new(env!("CARGO_TARGET_TMPDIR")).join("hunt"));
    hunt
}

/// Hunts with an `opt` that turns each `xor` into `or`, whenever it runs a pass of ours.
fn hunt_with_fault(directory: &Path, arguments: &str) -> Command {
    let (wrapper, opt) = (directory.join("faulty-opt"), llvm_path("opt"));
    let edit = "case \"$*\" in *-passes=*ssa-*) edit='s/= xor i/= or i/' ;; esac";
    fs::write(&wrapper, format!("{edit}\n'{}' \"$@\" | sed \"$edit\"\n", opt.display())).unwrap();
    let mut hunt = hunt(arguments);
    hunt.arg(format!("--opt=sh '{}'", wrapper.display())).arg("--out").arg(directory);
    hunt
}

fn all_passed(part: &str, count: usize) -> impl Predicate<str> + use<> {
    contains(format!("{part}: {count} passed, 0 skipped, 0 LLVM's own fault, 0 failed"))
}

#[test]
fn random_orders_keep_random_programs() {
    let parts = ["csmith", "cfg", "stress", "branches", "loops", "vectors"];
    let run = hunt(&format!("{} --count=1", parts.join(" "))).assert().success();
    parts.iter().fold(run, |run, part| run.stdout(all_passed(part, 1)));
}

#[test]
fn every_kind_of_build_keeps_a_program_full_of_hazards() {
    let passed = predicate::str::is_match(r"hazards: [1-9]\d* passed, 0 skipped, 0 LLVM").unwrap();
    hunt("hazards --count=1").assert().success().stdout(passed);
}

#[test]
fn all_passes_in_a_row_keep_each_language_and_target() {
    // Rust's two modules take part only where rustc has the same LLVM.
    let native = all_passed("native", 10).or(all_passed("native", 9));
    let run = hunt("native targets --count=1 --only=-raw").assert().success();
    run.stdout(native.and(all_passed("targets", 8)));
}

#[test]
fn annotation_gets_only_the_functions_that_it_can_take() {
    let mut hunt = hunt("native");
    hunt.args(["--only", "c++-raw ssa-structurize<no-switch>,ssa-annotate-cf<mask-bits=32>"]);
    hunt.assert().success().stdout(all_passed("native", 1));
}

#[test]
fn a_wrong_result_is_traced_to_one_pass() {
    let directory = tempdir().unwrap();
    let run = hunt_with_fault(directory.path(), "vectors --count=1").assert().code(1);
    let one_pass = predicate::str::is_match(r"\n  (function\()?[^,]*ssa-[^,]*: the output differs");
    run.stderr(one_pass.unwrap().and(contains("the reproducer is in")));
}

#[test]
fn a_wrong_result_of_a_workload_is_caught() {
    let directory = tempdir().unwrap();
    let workload = "native --count=1 --only=c++-no-exceptions-raw";
    hunt_with_fault(directory.path(), workload).assert().code(1).stdout(contains("1 failed"));
}

#[test]
fn large_input_runs_under_caps_that_bite() {
    let scale = "scale --count=1 --shape-size=3000";
    hunt(scale).assert().success().stdout(contains(" 0 failed"));
    hunt(&format!("{scale} --only=ssa-ssi --cap-megabytes=12"))
        .assert()
        .stdout(contains("1 failed"));
}

/// Passes if the trials with `label` stay within a CPU time that only a quadratic run needs.
fn assert_near_linear(size: usize, label: &str, trials: impl Predicate<str>) {
    let mut hunt = hunt(&format!("scale --shape-size={size} --cap-seconds=15"));
    hunt.args(["--only", label]).assert().success().stdout(trials);
}

#[test]
#[ignore = "scripts/hunt runs it"]
fn printers_bear_thousands_of_unnamed_functions() {
    let ten_or_more = predicate::str::is_match(r"scale: \d\d+ passed, 0 skipped").unwrap();
    assert_near_linear(80_000, "unnamed-functions-20000 print<", ten_or_more);
}

#[test]
#[ignore = "scripts/hunt runs it"]
fn versioning_bears_a_guard_that_calls_half_of_the_module() {
    let label = "unnamed-functions-25000 ssa-version-regions";
    assert_near_linear(100_000, label, all_passed("scale", 2));
}

#[test]
#[ignore = "scripts/hunt runs it"]
fn versioning_bears_thousands_of_exits_that_values_live_past() {
    assert_near_linear(20_000, "loop-exits-20000 ssa-version-regions", all_passed("scale", 2));
}

#[test]
fn a_program_that_sleeps_is_stopped_by_the_clock() {
    let script = "from harness.outcome import attempt
print(attempt(['sleep', '100'], '', 1).text, end='')";
    assert_eq!(stdout(python().args(["-c", script]).assert()), "no end after 1 s\n");
}

#[test]
fn the_orders_draw_every_transform() {
    let script = "from random import Random
from harness.catalog import transforms
from harness.hunt.passes import random_order
for structurable in False, True:
    orders = [random_order(Random(seed), structurable=structurable) for seed in range(200)]
    print([it.name for it in transforms() if it.name not in str(orders)])";
    // Only that pass refuses control flow that cannot be structured.
    assert_eq!(stdout(python().args(["-c", script]).assert()), "['ssa-annotate-cf']\n[]\n");
}

#[test]
fn valgrind_finds_no_leak_but_a_planted_one() {
    let valgrind = "valgrind --only=split-edges/";
    hunt(valgrind).assert().success().stdout(all_passed("valgrind", 1));

    let directory = tempdir().unwrap();
    let leaky = directory.path().join("leaky.so");
    let source = "void *malloc(unsigned long);
        __attribute__((constructor)) void leak(void) { for (int i = 0; i < 9; ++i) malloc(8); }";
    let mut clang = llvm_tool("clang");
    clang.args(["-shared", "-fPIC", "-xc", "-", "-o"]).arg(&leaky).write_stdin(source);
    clang.assert().success();
    hunt(valgrind).env("SSA_PLUGIN", leaky).assert().code(1).stderr(contains("definitely lost"));
}

#[test]
fn an_unknown_part_is_named_beside_the_valid_ones() {
    hunt("csmyth").assert().code(2).stderr(contains("unknown part 'csmyth'; the parts are csmith"));
}
