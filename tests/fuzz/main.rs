//! The passes survive a short fixed range of `scripts/fuzz`, which catches planted faults.

#[path = "../common/mod.rs"]
mod common;
mod fuzzer;
mod loops;
mod passes;

use std::fs;
use std::path::Path;

use assert_cmd::Command;
use predicates::str::contains;

use crate::common::{command, llvm_path, plugin, project_path};

fn fuzz(out: &Path) -> Command {
    let mut fuzz = command(project_path("scripts/fuzz"));
    fuzz.env("LLVM_CONFIG", llvm_path("llvm-config")).env("SSA_PLUGIN", plugin());
    fuzz.arg("--out").arg(out);
    fuzz
}

/// Fuzzes with an `opt` whose output passes through a shell command.
fn fuzz_with_filter(directory: &Path, filter: &str) -> Command {
    let wrapper = directory.join("faulty-opt");
    let opt = llvm_path("opt");
    fs::write(&wrapper, format!("'{}' \"$@\" | {filter}\n", opt.display())).unwrap();
    let mut fuzz = fuzz(&directory.join("out"));
    fuzz.arg(format!("--opt=sh '{}'", wrapper.display()));
    fuzz
}

/// Eight seeds reach every state. The inputs are made once for all pipelines.
fn assert_survive(pipelines: &[&str], options: &[&str]) {
    // Not a temporary folder, so that a reproducer outlives the test.
    let mut fuzz = fuzz(&Path::new(env!("CARGO_TARGET_TMPDIR")).join("fuzz"));
    fuzz.args(pipelines).args(["--count=8", "--reduce-seconds=20"]).args(options);
    fuzz.assert().success().stdout(contains("passed"));
}
