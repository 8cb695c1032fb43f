//! The plugin loads and runs in each real host, and declines a host of another version.

mod common;

use std::fs;

use assert_cmd::Command;
use common::{command, llvm_path, llvm_tool, opt, parse_stats, plugin, plugin_flag};
use common::{project_path, stderr, stdout};
use predicates::prelude::*;
use predicates::str::contains;
use tempfile::tempdir;

/// The loop in `sum` vectorises, which tells the later two points apart.
const PROGRAM: &str = r#"
int printf(const char *, ...);
int numbers[100];
__attribute__((noinline)) int sum(int count) {
  int total = 0;
  for (int i = 0; i < count; i++) total += numbers[i];
  return total;
}
int main(int argc, char **argv) {
  for (int i = 0; i < 100; i++) numbers[i] = i + argc;
  printf("%d\n", sum(99 + argc));
}
"#;
const PROGRAM_OUTPUT: &str = "5050\n";

/// The option and the environment variable of each point.
const POINTS: [(&str, &str); 3] = [
    ("-ssa-start", "SSA_START"),
    ("-ssa-before-vectorize", "SSA_BEFORE_VECTORIZE"),
    ("-ssa-last", "SSA_LAST"),
];

const STATS: &str = "print<ssa-stats>";
const PROMOTED: &str = "[-Rpass=ssa-mem2reg]";

/// Compiles `PROGRAM` to IR on standard output.
fn clang(level: &str) -> Command {
    let mut clang = llvm_tool("clang");
    clang.args([level, &plugin_flag("-fpass-plugin"), "-Rpass=ssa-mem2reg"]);
    clang.args(["-xc", "-", "-S", "-emit-llvm", "-o", "-"]).write_stdin(PROGRAM);
    clang
}

fn clang_with(level: &str, option: &str, pipeline: &str) -> Command {
    let mut clang = clang(level);
    clang.args(["-mllvm", &format!("{option}={pipeline}")]);
    clang
}

fn names_both_versions(host: &str) -> impl Predicate<str> + use<> {
    contains("LLVM 22").and(contains(format!("LLVM {host}")))
}

#[test]
fn opt_runs_a_pass() {
    let ir = stdout(opt("ssa-mem2reg").arg("-S").arg(project_path("examples/gcd.ll")).assert());
    assert!(ir.contains(" = phi ") && !ir.contains(" = alloca "), "{ir}");
}

#[test]
fn clang_promotes_by_default_when_optimising() {
    for level in ["-O1", "-O2", "-O3", "-Os", "-Oz"] {
        clang(level).assert().success().stderr(contains(PROMOTED));
    }
}

#[test]
fn clang_splits_vector_phis_by_default_unless_a_link_will_optimise() {
    for (lto, splits) in [("-fno-lto", true), ("-flto=thin", false), ("-flto=full", false)] {
        let mut clang = llvm_tool("clang");
        clang.args(["-O2", lto, &plugin_flag("-fpass-plugin"), "-Rpass=ssa-scalarize-phis"]);
        clang.args(["-S", "-o", "-"]).arg(project_path("workloads/vector-phis/round_trip.c"));
        let remarks = stderr(clang.assert());
        assert_eq!(remarks.contains("-lane fragments"), splits, "{lto}:\n{remarks}");
    }
}

#[test]
fn clang_adds_nothing_by_default_at_o0() {
    clang("-O0").assert().success().stderr("");
    let mut without_optnone = clang("-O0");
    without_optnone.args(["-Xclang", "-disable-O0-optnone"]);
    without_optnone.assert().success().stderr("").stdout(contains(" = alloca "));
}

#[test]
fn each_point_lies_where_its_name_says() {
    let allocas_and_vectors = [(true, false), (false, false), (false, true)];
    for ((option, variable), expected) in POINTS.into_iter().zip(allocas_and_vectors) {
        let by_option = clang_with("-O2", option, "print").assert();
        let by_variable = clang("-O2").env(variable, "print").assert();
        for ir in [by_option, by_variable].map(stderr) {
            assert!(ir.contains("i32 @sum("), "{option} did not run:\n{ir}");
            let found = (ir.contains(" = alloca "), ir.contains(" = load <"));
            assert_eq!(found, expected, "{option}:\n{ir}");
        }
    }
}

#[test]
fn a_named_pipeline_replaces_the_default() {
    let run = clang_with("-O2", "-ssa-start", STATS).assert();
    run.success().stderr(contains("@sum: ").and(contains(PROMOTED).not()));
}

#[test]
fn an_option_beats_the_environment() {
    for (option, variable) in POINTS {
        let run = clang_with("-O2", option, STATS).env(variable, "print").assert();
        run.success().stderr(contains("@sum: ").and(contains("define ").not()));
        let run = clang_with("-O2", option, "").env(variable, STATS).assert();
        run.success().stderr(contains("@sum: ").not());
    }
}

#[test]
fn an_empty_pipeline_turns_a_point_off() {
    clang_with("-O2", "-ssa-start", "").assert().success().stderr("");
    clang("-O2").env("SSA_START", "").assert().success().stderr("");
}

#[test]
fn a_named_pipeline_runs_at_o0() {
    for (option, _) in POINTS {
        let mut clang = clang_with("-O0", option, "ssa-mem2reg");
        let run = clang.args(["-Xclang", "-disable-O0-optnone"]).assert().success();
        run.stdout(contains(" = alloca ").not()).stderr(contains("warning").not());
    }
}

#[test]
fn skipping_optnone_functions_is_reported_once_with_the_remedy() {
    let mut clang = clang_with("-O0", "-ssa-start", "ssa-mem2reg");
    let run = clang.env("SSA_LAST", "ssa-mem2reg").assert().success();
    run.stdout(contains(" = alloca "))
        .stderr(contains("warning:").count(1))
        .stderr(contains("-disable-O0-optnone").count(1));
}

#[test]
fn a_bad_pipeline_is_an_error() {
    for (option, variable) in POINTS {
        clang_with("-O2", option, "ssa-typo").assert().code(1).stderr(contains("ssa-typo"));
        let run = clang("-O2").env(variable, "ssa-mem2reg<typo>").assert();
        run.code(1).stderr(contains("typo").and(contains("semi-pruned")));
    }
}

/// Only the link has the plugin, so whatever is printed comes from the linker.
fn lld_runs_the_later_two_points(lto: &str) {
    let directory = tempdir().unwrap();
    let (object, executable) = (directory.path().join("a.o"), directory.path().join("a"));
    let mut compile = llvm_tool("clang");
    compile.args(["-O2", lto, "-c", "-xc", "-", "-o"]).arg(&object);
    compile.write_stdin(PROGRAM).assert().success();

    for (_, variable) in POINTS {
        let mut link = llvm_tool("clang");
        link.args(["-O2", lto, "-Xlinker", &plugin_flag("--load-pass-plugin")]);
        link.arg(format!("--ld-path={}", llvm_path("ld.lld").display()));
        link.arg(&object).arg("-o").arg(&executable);
        link.env(variable, format!("reg2mem,ssa-mem2reg<check>,{STATS}"));
        let report = stderr(link.assert());
        let allocas = parse_stats(&report).get("@sum").map(|sum| sum["allocas"]);
        assert_eq!(allocas, (variable != "SSA_START").then_some(0), "{variable}:\n{report}");
        command(&executable).assert().success().stdout(PROGRAM_OUTPUT);
    }
}

#[test]
fn lld_with_full_lto() {
    lld_runs_the_later_two_points("-flto=full");
}

#[test]
fn lld_with_thin_lto() {
    lld_runs_the_later_two_points("-flto=thin");
}

#[test]
fn rustc_runs_the_plugin() {
    let directory = tempdir().unwrap();
    let (source, executable) = (directory.path().join("sum.rs"), directory.path().join("sum"));
    let program = r#"
        #[unsafe(no_mangle)]
        fn sum(count: usize) -> usize {
            let mut total = 0;
            for i in 1..=count { total += i }
            total
        }
        fn main() { println!("{}", sum(99 + std::env::args().count())) }
    "#;
    fs::write(&source, program).unwrap();

    let mut rustc = command("rustc");
    // rustc splits the option at spaces, which the full path may have.
    rustc.current_dir(plugin().parent().unwrap());
    rustc.args(["-O", "-Zllvm-plugins=./libssa.so"]).arg(source).arg("-o").arg(&executable);
    rustc.env("RUSTC_BOOTSTRAP", "1").env("SSA_START", format!("{STATS},ssa-mem2reg<check>"));
    let run = rustc.arg("-Cremark=ssa-mem2reg").assert();

    // Each release of Rust brings its own LLVM.
    let about = stdout(command("rustc").arg("-vV").assert());
    match about.split_once("LLVM version: ").unwrap().1.split_once('.').unwrap().0 {
        "22" => {
            run.success().stderr(contains("@sum: ").and(contains("ssa-mem2reg (success)")));
            command(executable).assert().success().stdout(PROGRAM_OUTPUT);
        }
        other => drop(run.failure().stderr(names_both_versions(other))),
    }
}

#[test]
fn a_host_of_another_version_is_told_both_versions() {
    let mut opt = command("opt-19");
    opt.args([&plugin_flag("-load-pass-plugin"), "-passes=ssa-mem2reg", "-disable-output"]);
    opt.assert().code(1).stderr(names_both_versions("19").and(contains("Stack dump").not()));
}

#[test]
fn a_build_without_llvm_22_says_what_to_install() {
    // In the usual target directory, the failure would make cargo build the plugin again.
    let target = concat!(env!("CARGO_TARGET_TMPDIR"), "/without-llvm");
    for llvm_config in ["no-such-llvm-config", "llvm-config-19"] {
        let mut cargo = command(env!("CARGO"));
        cargo.args(["check", "--target-dir", target]).env("LLVM_CONFIG", llvm_config);
        cargo.assert().failure().stderr(contains("llvm-22-dev").and(contains(llvm_config)));
    }
}
