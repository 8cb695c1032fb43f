//! Finds and runs the plugin, LLVM's tools and the Python harness.

#![allow(dead_code, reason = "each test crate uses its own share of these")]

pub mod catalog;

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use assert_cmd::assert::Assert;

/// Each shape of loop, alone and with both `no-undef` and `no-switch`, then `flow`, and the check of its form.
pub const STRUCTURINGS: &[&str] = &[
    "ssa-structurize,verify<ssa-structured>",
    "ssa-structurize<while>,verify<ssa-structured;while>",
    "ssa-structurize<do-while>,verify<ssa-structured;do-while>",
    "ssa-structurize<no-undef;no-switch>,verify<ssa-structured;no-switch>",
    "ssa-structurize<while;no-undef;no-switch>,verify<ssa-structured;while;no-switch>",
    "ssa-structurize<do-while;no-undef;no-switch>,verify<ssa-structured;do-while;no-switch>",
    "ssa-structurize<flow>,verify<ssa-structured;do-while;no-switch>",
];

/// Edits, by `sed`, of a function in which `ssa-guard` has made runs. The hold space lets one act once.
pub const FAULTS_IN_RUNS: [(&str, &str); 3] = [
    ("a run one trip too long", r"/= add nsw i64 %trip[0-9]*, 1/{n; s/icmp ne/icmp ule/}"),
    (
        "a pointer that is kept across the call",
        r"/^define/{h; n; s/$/\n  %old = alloca ptr\n  store ptr null, ptr %old/}
        /\.first[0-9]* = load (volatile )?ptr/{x; /^define/{
            s/.*//; x
            s/(%[^ ]*) = (.*)/%new = \2\n  %had = load ptr, ptr %old\n  %is_first = icmp eq ptr %had, null\
              \1 = select i1 %is_first, ptr %new, ptr %had\n  store ptr \1, ptr %old/
            x
        }; x}",
    ),
    (
        "a cursor that is not stored before the call",
        r"/^[^ ]*\.to\.[^ ]*\.done[0-9]*:/,/^$/{/^  store/d}",
    ),
];

/// The plugin under test: the one that cargo built beside this test.
pub fn plugin() -> PathBuf {
    env::current_exe().unwrap().with_file_name("libssa.so")
}

/// A host's flag with the plugin as its value.
pub fn plugin_flag(flag: &str) -> String {
    format!("{flag}={}", plugin().display())
}

pub fn project_path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

pub fn llvm_path(name: &str) -> PathBuf {
    Path::new(env!("SSA_LLVM_BINDIR")).join(name)
}

/// A command that does not inherit the user's pipelines for the plugin.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for variable in [
        "SSA_START",
        "SSA_BEFORE_VECTORIZE",
        "SSA_LAST",
        "SSA_CHECK",
        "SSA_TRACE",
        "SSA_SKIP",
        "SSA_LIMIT",
    ] {
        command.env_remove(variable);
    }
    command
}

/// A tool of the LLVM that the plugin was built for.
pub fn llvm_tool(name: &str) -> Command {
    command(llvm_path(name))
}

/// `opt` with the plugin, verifying after each pass of `pipeline`.
pub fn opt(pipeline: &str) -> Command {
    let mut opt = llvm_tool("opt");
    opt.args([&plugin_flag("-load-pass-plugin"), "-verify-each", &format!("-passes={pipeline}")]);
    opt
}

/// Compiles a file of the project, with its `main` renamed, to unoptimised bitcode for ThinLTO.
pub fn compile_for_thin_lto(source: &str, main: &str, object: &Path) {
    let mut clang = llvm_tool("clang");
    clang.args(["-O1", "-Xclang", "-disable-llvm-passes", "-fPIC", "-S", "-emit-llvm", "-o", "-"]);
    let module = stdout(clang.arg(format!("-Dmain={main}")).arg(project_path(source)).assert());
    // Without its passes clang writes no summary, and lld would merge the modules on one thread.
    llvm_tool("opt").args(["-thinlto-bc", "-o"]).arg(object).write_stdin(module).assert().success();
}

/// Python, set up to import `scripts/harness` and to aim it at the plugin under test.
pub fn python() -> Command {
    let mut python = command("python3");
    python
        .env("PYTHONPATH", project_path("scripts"))
        .env("LLVM_CONFIG", llvm_path("llvm-config"))
        .env("SSA_PLUGIN", plugin())
        .env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap());
    python
}

/// The module of a generator's seed, as it reaches a pipeline.
pub fn generated(generator: &str, seed: usize) -> String {
    let script = format!(
        "from harness.fuzz.generators import GENERATORS
print(GENERATORS['{generator}'].module({seed}))"
    );
    stdout(python().args(["-c", &script]).assert())
}

/// The standard output of a command that must succeed.
pub fn stdout(assert: Assert) -> String {
    String::from_utf8_lossy(&assert.success().get_output().stdout).into_owned()
}

/// The standard error of a command that must succeed.
pub fn stderr(assert: Assert) -> String {
    String::from_utf8_lossy(&assert.success().get_output().stderr).into_owned()
}

/// What `print<ssa-stats>` printed, as in `stats["@main"]["phis"]` and `stats["total"]["allocas"]`.
pub fn parse_stats(report: &str) -> BTreeMap<&str, BTreeMap<&str, usize>> {
    fn counts(text: &str) -> BTreeMap<&str, usize> {
        let pairs = text.split(' ').map(|pair| pair.split_once('=').unwrap());
        pairs.map(|(kind, count)| (kind, count.parse().unwrap())).collect()
    }
    let lines = report.lines().filter(|line| line.starts_with('@') || line.starts_with("total:"));
    lines
        .map(|line| line.rsplit_once(": ").unwrap())
        .map(|(name, rest)| (name, counts(rest)))
        .collect()
}
