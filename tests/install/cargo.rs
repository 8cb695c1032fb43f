//! `cargo ssa` loads the plugin on a stable toolchain, and otherwise acts as plain cargo does.

use std::fs;

use assert_cmd::Command;
use assert_cmd::assert::Assert;
use predicates::prelude::*;
use predicates::str::contains;

use crate::caches::Sccache;
use crate::common::{command, project_path, stderr, stdout};
use crate::sandbox::{STATS, Sandbox};

const MANIFEST: &str = r#"
[package]
name = "app"
edition = "2021"
[dependencies]
sums = { path = "sums" }
[workspace]
"#;

const MAIN: &str = r#"
fn main() {
    println!("{}", sums::triangle(std::hint::black_box(4)));
}
"#;

const LIBRARY: &str = r#"
/// ```
/// assert_eq!(sums::triangle(3), 6);
/// ```
#[no_mangle]
#[inline(never)]
pub fn triangle(n: u32) -> u32 {
    (1..=n).sum::<u32>() + if cfg!(flagged) { 100 } else { 0 }
}

#[test]
fn of_two() {
    assert_eq!(triangle(2), 3);
}
"#;

/// It compiles a probe as anyhow and autocfg do, through the wrapper.
const PROBING_SCRIPT: &str = r##"
use std::{env, fs, process::Command};

fn main() {
    assert_eq!((env::var_os("RUSTC_BOOTSTRAP"), option_env!("RUSTC_BOOTSTRAP")), (None, None));
    let rustc = |arguments: &str| {
        let mut rustc = Command::new(env::var("RUSTC_WRAPPER").unwrap());
        rustc.current_dir(env::var("OUT_DIR").unwrap()).arg(env::var("RUSTC").unwrap());
        rustc.args(arguments.split(' ')).status().unwrap().success()
    };
    let accepts = |code: &str| {
        fs::write(env::var("OUT_DIR").unwrap() + "/probe.rs", code).unwrap();
        rustc("--crate-name app --crate-type=lib --emit=link -Copt-level=3 probe.rs")
    };
    assert!(accepts(r#"const _: () = assert!(option_env!("RUSTC_BOOTSTRAP").is_none());"#));
    assert!(!accepts("#![feature(never_type)]"));
}
"##;

const TRIANGLE_STATS: &str = "@triangle: ";

/// An installation beside a program with one dependency, if this rustc can load the plugin.
fn workspace() -> Option<Sandbox> {
    rustc_fits().then(Sandbox::installed).inspect(write_workspace)
}

pub fn rustc_fits() -> bool {
    let version = stdout(command("rustc").arg("-vV").assert());
    let fits = version.contains("LLVM version: 22.") && !version.contains("nightly");
    if !fits {
        eprintln!("skipped cargo-ssa: this rustc is not a stable one with the plugin's LLVM");
    }
    fits
}

fn write_workspace(sandbox: &Sandbox) {
    sandbox.run("mkdir -p src sums/src .cargo tools").assert().success();
    sandbox.write("Cargo.toml", MANIFEST);
    sandbox.write("src/main.rs", MAIN);
    sandbox.write("sums/Cargo.toml", "[package]\nname = \"sums\"\nedition = \"2021\"\n");
    sandbox.write("sums/src/lib.rs", LIBRARY);
}

impl Sandbox {
    /// The `cargo-ssa` in `bin` runs the plugin.
    pub fn check_cargo(&self, bin: &str) {
        if rustc_fits() {
            write_workspace(self);
            let path = format!("{}:{}", self.path(bin).display(), std::env::var("PATH").unwrap());
            let mut cargo = self.cargo("ssa build -p sums --target-dir");
            check_plugin_runs(cargo.arg(format!("target/{bin}")).env("PATH", path));
        }
    }

    /// Without the settings of the cargo that runs this test.
    fn cargo(&self, line: &str) -> Command {
        let mut command = self.run(&format!("cargo {line}"));
        for (name, _) in std::env::vars_os() {
            if ["CARGO", "RUSTC", "RUSTFLAGS"]
                .iter()
                .any(|it| name.to_string_lossy().starts_with(it))
            {
                command.env_remove(name);
            }
        }
        command.env("CARGO_HOME", self.path("cargo home"));
        command
    }

    /// A wrapper that notes each crate that it is given with the plugin.
    fn write_wrapper(&self, relative: &str) {
        let note = r#"case "$*" in *" sums "*rustc-arguments) echo "through ${0##*/}" >&2 ;; esac"#;
        self.write_script(relative, &format!("{note}\nexec \"$@\""));
    }
}

fn compiles(cargo: &mut Command) -> bool {
    stderr(cargo.assert()).contains("Compiling sums")
}

/// The dependency is compiled, with the plugin.
fn check_plugin_runs(cargo: &mut Command) -> Assert {
    let run = cargo.env("SSA_LAST", STATS).assert().success();
    run.stderr(contains("Compiling sums").and(contains(TRIANGLE_STATS)))
}

#[test]
fn cargo_builds_runs_tests_and_benches_with_the_plugin() {
    let Some(sandbox) = workspace() else { return };
    check_plugin_runs(&mut sandbox.cargo("ssa run --release")).stdout("10\n");
    let tests = check_plugin_runs(&mut sandbox.cargo("ssa test -p sums"));
    tests.stdout(contains("of_two ... ok").and(contains("triangle (line 2) ... ok")));
    check_plugin_runs(&mut sandbox.cargo("ssa bench -p sums"));
    sandbox.cargo("ssa check").assert().success();
    sandbox.cargo("ssa").assert().code(1).stderr(contains("Usage:"));
}

#[test]
fn default_passes_run_in_optimised_profiles_even_if_incremental() {
    let Some(sandbox) = workspace() else { return };
    let code = fs::read_to_string(project_path("workloads/kernels/windows.rs"));
    sandbox.write("src/main.rs", code.unwrap());
    let mut cargo = sandbox.cargo("ssa build --config profile.dev.opt-level=3");
    cargo.env("RUSTFLAGS", "-Cremark=ssa-reuse -Ccodegen-units=1 -Cdebug-assertions=off");
    cargo.env("CARGO_INCREMENTAL", "1").assert().success().stderr(contains("ssa-reuse (success)"));
}

#[test]
fn cargo_builds_again_only_for_another_plugin_or_pipeline() {
    let Some(sandbox) = workspace() else { return };
    // cargo watches the variables that a crate reads.
    let reader = "pub const SEEN: Option<&str> = option_env!(\"RUSTC_BOOTSTRAP\");";
    sandbox.write("sums/src/lib.rs", format!("{LIBRARY}{reader}"));
    let build = || sandbox.cargo("ssa build --release");
    let program = || fs::read(sandbox.path("target/release/app")).unwrap();

    assert!(compiles(&mut sandbox.cargo("build --release")));
    let plain = program();
    assert!(compiles(&mut build()));
    let ours = program();
    assert!(ours != plain);
    sandbox.run("touch prefix/lib/libssa.so").assert().success();
    assert!(!compiles(&mut build()));
    sandbox.cargo("build --release").assert().success();
    assert!(program() == plain);
    build().assert().success();
    assert!(program() == ours);

    for variable in ["SSA_START", "SSA_BEFORE_VECTORIZE", "SSA_LAST"] {
        assert!(compiles(build().env(variable, "")), "{variable}");
    }
    assert!(compiles(build().env("SSA_CHECK", "1")));
    assert!(compiles(build().args(["--config", "env.SSA_LAST='ssa-phi-simplify'"])));
    sandbox.change_plugin();
    assert!(compiles(&mut build()));
}

#[test]
fn cargo_keeps_the_users_flags() {
    let Some(sandbox) = workspace() else { return };
    let run = || sandbox.cargo("ssa run --release");
    check_plugin_runs(run().env("RUSTFLAGS", "--cfg flagged")).stdout("110\n");
    check_plugin_runs(run().env("CARGO_ENCODED_RUSTFLAGS", "--cfg\x1fflagged\x1f-g"))
        .stdout("110\n");
    sandbox.write(".cargo/config.toml", "build.rustflags = ['--cfg=flagged']");
    check_plugin_runs(&mut run()).stdout("110\n");
}

#[test]
fn cargo_keeps_the_users_wrappers() {
    let Some(sandbox) = workspace() else { return };
    let check = |cargo: &mut Command, name: &str| {
        sandbox.write_wrapper(&format!("tools/{name}"));
        cargo.arg(format!("--target-dir=target/{name}"));
        check_plugin_runs(cargo).stderr(contains(format!("through {name}\n")));
    };
    let build = || sandbox.cargo("ssa build --release -p sums");
    check(build().env("RUSTC_WORKSPACE_WRAPPER", sandbox.path("tools/workspace")), "workspace");
    sandbox.write(".cargo/config.toml", "build.rustc-wrapper = 'tools/in a file'");
    check(build().current_dir(sandbox.path("sums/src")), "in a file");
    check(build().args(["--config", "build.rustc-wrapper='tools/option'"]), "option");
    check(build().env("RUSTC_WRAPPER", "tools/variable"), "variable");
    check(
        sandbox.cargo("ssa ssa build --release -p sums").env("RUSTC_WRAPPER", "tools/nested"),
        "nested",
    );
    check_plugin_runs(build().env("RUSTC_WRAPPER", "")).stderr(contains("through").not());
}

#[test]
fn sccache_under_cargo_keeps_only_what_the_plugin_did_not_make() {
    let Some(sandbox) = workspace() else { return };
    let sccache = Sccache::start(&sandbox);
    let build = |line: &str| {
        sandbox.run("rm -rf target stats").assert().success();
        let mut cargo = sandbox.cargo(line);
        sccache.connect(&mut cargo).env("RUSTC_WRAPPER", "sccache").env("CARGO_INCREMENTAL", "0");
        cargo
    };
    build("build --release -p sums").assert().success();
    // A hit would repeat what was printed, but would not write this file.
    for _ in 0..2 {
        let mut cargo = build("ssa build --release -p sums");
        cargo.env("SSA_LAST", "print<ssa-stats;output=stats>").assert().success();
        assert!(fs::read_to_string(sandbox.path("stats")).unwrap().contains(TRIANGLE_STATS));
    }
    for _ in 0..2 {
        build("ssa build -p sums").assert().success();
    }
    sccache.run("--show-stats").assert().success().stdout(contains("Cache hits (Rust)"));
}

#[test]
fn nightly_features_stay_locked_unless_the_user_unlocks_them() {
    let Some(sandbox) = workspace() else { return };
    let build = || sandbox.cargo("ssa build --release");
    sandbox.write("build.rs", PROBING_SCRIPT);
    check_plugin_runs(&mut build());
    fs::remove_file(sandbox.path("build.rs")).unwrap();

    sandbox.write("sums/src/lib.rs", format!("#![feature(never_type)]{LIBRARY}"));
    build().assert().code(101).stderr(contains("E0725"));
    build().env("RUSTC_BOOTSTRAP", "app").assert().code(101).stderr(contains("E0725"));
    check_plugin_runs(build().env("RUSTC_BOOTSTRAP", "other,sums"));
    build().env("RUSTFLAGS", "-Zshare-generics").assert().code(101).stderr(contains("nightly"));
}

#[test]
fn cargo_runs_the_plugin_under_each_kind_of_lto() {
    let Some(sandbox) = workspace() else { return };
    for lto in ["off", "thin", "fat"] {
        let mut cargo = sandbox.cargo("ssa run --release");
        cargo.env("CARGO_PROFILE_RELEASE_LTO", lto);
        check_plugin_runs(&mut cargo).stdout("10\n");
    }
}

#[test]
fn a_toolchain_may_be_named_before_or_after_ssa() {
    let Some(sandbox) = workspace() else { return };
    let Ok(toolchain) = std::env::var("RUSTUP_TOOLCHAIN") else {
        return eprintln!("skipped: this toolchain is not rustup's");
    };
    for words in [[&format!("+{toolchain}"), "ssa"], ["ssa", &format!("+{toolchain}")]] {
        sandbox.run("rm -rf target").assert().success();
        check_plugin_runs(sandbox.cargo("").args(words).args(["build", "--release", "-p", "sums"]));
    }
}

#[test]
fn a_rustc_with_another_llvm_gets_the_remedy() {
    let Some(sandbox) = workspace() else { return };
    sandbox
        .write_script("tools/rustc", r#"rustc "$@" | sed 's/LLVM version: 22/LLVM version: 20/'"#);
    let run = sandbox.cargo("ssa build").env("RUSTC", sandbox.path("tools/rustc")).assert();
    let remedies = contains("cargo +1.95.0 ssa").and(contains("LLVM_CONFIG=llvm-config-20"));
    run.code(101).stderr(contains("has LLVM 20, but the plugin is for LLVM 22").and(remedies));
}

#[test]
fn arguments_that_cargo_puts_in_a_file_reach_rustc() {
    let Some(sandbox) = workspace() else { return };
    let words =
        "--crate-name sums sums/src/lib.rs --crate-type=lib --emit=link -O -C incremental=kept";
    sandbox.write("arguments", words.replace(' ', "\n"));
    let mut wrapper = sandbox.command(sandbox.path("prefix/lib/libssa/rustc-wrapper"));
    wrapper.args(["rustc", "@arguments"]);
    wrapper.env("CARGO_CRATE_NAME", "sums").env("SSA_LAST", STATS);
    wrapper.assert().success().stderr(contains(TRIANGLE_STATS));
}
