//! The scripts do what the README says, from any directory.

mod common;

use std::fs;
use std::os::unix::fs::symlink;

use assert_cmd::Command;
use common::{command, llvm_path, opt, plugin, project_path, stdout};
use predicates::prelude::*;
use predicates::str::{contains, is_match};
use tempfile::{TempDir, tempdir};

fn script(name: &str) -> Command {
    let mut script = command(project_path("scripts").join(name));
    script.env("LLVM_CONFIG", llvm_path("llvm-config")).env("SSA_PLUGIN", plugin());
    script
}

#[test]
fn opt_prints_the_ir_alone_and_keeps_the_working_directory() {
    let directory = TempDir::with_prefix("with spaces ").unwrap();
    fs::copy(project_path("examples/gcd.ll"), directory.path().join("my gcd.ll")).unwrap();
    let arguments = ["-S", "my gcd.ll"];
    let expected = stdout(opt("ssa-mem2reg").args(arguments).current_dir(&directory).assert());

    let mut script = script("opt");
    script.arg("-passes=ssa-mem2reg").args(arguments).current_dir(&directory);
    script.assert().success().stdout(expected);
}

#[test]
fn bench_prints_our_figures_beside_llvms() {
    let run = script("bench").args(["mem2reg", "--runs=1", "--only", "huge-block"]).assert();
    let row = r"huge-block 4000 \| [\d.,]+ ms +\| [\d.,]+ ms +\| [\d.,]+x";
    run.success().stdout(is_match(row).unwrap().and(contains("sqlite").not()));
}

#[test]
fn an_llvm_config_of_another_version_is_refused() {
    let folder = tempdir().unwrap();
    let config = folder.path().join("llvm-config");
    std::fs::write(&config, "#!/bin/sh\necho 14.0.6\n").unwrap();
    command("chmod").arg("+x").arg(&config).assert().success();
    let run = script("opt").env("LLVM_CONFIG", config).assert();
    run.code(1).stdout("").stderr(contains("LLVM 14").and(contains("LLVM 22 is needed")));
}

#[test]
fn an_llvm_config_that_does_not_exist_is_refused() {
    let run = script("opt").env("LLVM_CONFIG", "no-such-llvm-config").assert();
    run.code(1).stdout("").stderr(contains("no-such-llvm-config").and(contains("LLVM 22")));
}

#[test]
fn what_cannot_be_installed_is_named() {
    // A machine with Rust, but with neither LLVM nor apt.
    let path = tempdir().unwrap();
    for tool in ["bash", "cargo", "dirname", "env", "realpath"] {
        let found = stdout(command("sh").args(["-c", &format!("command -v {tool}")]).assert());
        symlink(found.trim_end(), path.path().join(tool)).unwrap();
    }
    let run = script("opt").env_remove("LLVM_CONFIG").env("PATH", path.path()).assert();
    run.code(1).stdout("").stderr(is_match("could not install .*llvm-22-dev").unwrap());
}
