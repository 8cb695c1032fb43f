//! A project to build, with or without an installation beside it.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use assert_cmd::Command;
use predicates::prelude::*;
use predicates::str::contains;
use tempfile::TempDir;

use crate::common::{command, llvm_path, plugin, project_path};

const PROGRAM_OUTPUT: &str = "4.17\n";
pub const FLAGS: &str = "-O2 -fno-math-errno -Wall -Werror";
pub const STATS: &str = "print<ssa-stats>";
pub const SMOOTH_STATS: &str = "@smooth: ";

/// A copy of the sample project, at a path with spaces.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self(TempDir::with_prefix("with spaces ").unwrap());
        sandbox
            .run("cp -r")
            .arg(project_path("tests/install/project/."))
            .arg(".")
            .assert()
            .success();
        sandbox
    }

    /// With an installation in `prefix`, from a checkout that is gone.
    pub fn installed() -> Self {
        let sandbox = Self::new();
        sandbox.run("mkdir checkout").assert().success();
        sandbox
            .run("cp -r")
            .args(["scripts", "Cargo.toml"].map(project_path))
            .arg("checkout")
            .assert()
            .success();
        sandbox.install_from_checkout();
        sandbox
    }

    pub fn install_from_checkout(&self) {
        self.script(self.path("checkout/scripts/install"))
            .arg("--prefix=prefix")
            .assert()
            .success();
        fs::remove_dir_all(self.path("checkout")).unwrap();
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = command(program);
        let inherited =
            ["CCACHE_", "SCCACHE_", "CMAKE_", "CFLAGS", "LDFLAGS", "MAKEFLAGS", "LLVM_CONFIG"];
        for (name, _) in std::env::vars_os() {
            if inherited.iter().any(|start| name.to_string_lossy().starts_with(start)) {
                command.env_remove(name);
            }
        }
        let path =
            format!("{}:{}", self.path("prefix/bin").display(), std::env::var("PATH").unwrap());
        command.current_dir(&self.0).env("PATH", path);
        command
            .env("CCACHE_DIR", self.path("ccache"))
            .env("CCACHE_CONFIGPATH", self.path("ccache.conf"));
        command
    }

    /// A command line that is split at its spaces.
    pub fn run(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let mut command = self.command(words.next().unwrap());
        command.args(words);
        command
    }

    pub fn script(&self, path: PathBuf) -> Command {
        let mut script = self.command(path);
        script.env("LLVM_CONFIG", llvm_path("llvm-config")).env("SSA_PLUGIN", plugin());
        script
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(relative), contents).unwrap();
    }

    pub fn write_script(&self, relative: &str, body: &str) {
        fs::write(self.path(relative), format!("#!/bin/sh\n{body}\n")).unwrap();
        fs::set_permissions(self.path(relative), fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// A byte at its end makes another plugin that still loads.
    pub fn change_plugin(&self) {
        self.run("truncate -s +1 prefix/lib/libssa.so").assert().success();
    }

    pub fn check_program(&self, relative: &str) {
        self.command(self.path(relative)).assert().success().stdout(PROGRAM_OUTPUT);
    }

    /// Each of the commands in `bin` runs the plugin.
    pub fn check_commands(&self, bin: &str) {
        let tool = |name| self.command(self.path(bin).join(name));
        let mut opt = tool("ssa-opt");
        opt.args(["-passes=ssa-mem2reg", "-S"]).arg(project_path("examples/gcd.ll"));
        opt.assert().success().stdout(contains(" = phi ").and(contains(" = alloca ").not()));

        let mut clang = tool("ssa-clang");
        clang.args(FLAGS.split(' ')).args(["-flto", "-Rpass=ssa-", "main.c", "smooth.c", "-lm"]);
        clang.assert().success().stderr(contains("[-Rpass=ssa-mem2reg]"));
        self.check_program("a.out");

        let run = tool("ssa-clang++").args(["-O2", "throws.cpp"]).env("SSA_LAST", STATS).assert();
        run.success().stderr(contains("@main: "));
        self.command(self.path("a.out")).assert().success().stdout("caught\n");

        self.check_cargo(bin);
    }
}
