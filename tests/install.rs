//! The installed commands work away from the checkout, in real builds, under caches and from packages.

mod common;

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use common::{command, llvm_path, plugin, project_path, stderr, stdout};
use predicates::prelude::*;
use predicates::str::contains;
use tempfile::TempDir;

const PROGRAM_OUTPUT: &str = "4.17\n";
const FLAGS: &str = "-O2 -fno-math-errno -Wall -Werror";
const STATS: &str = "print<ssa-stats>";
const SMOOTH_STATS: &str = "@smooth: ";

/// A copy of the sample project, at a path with spaces.
struct Sandbox(TempDir);

impl Sandbox {
    fn new() -> Self {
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
    fn installed() -> Self {
        let sandbox = Self::new();
        sandbox.run("mkdir checkout").assert().success();
        sandbox.run("cp -r").arg(project_path("scripts")).arg("checkout").assert().success();
        sandbox.install_from_checkout();
        sandbox
    }

    fn install_from_checkout(&self) {
        self.script(self.path("checkout/scripts/install"))
            .arg("--prefix=prefix")
            .assert()
            .success();
        fs::remove_dir_all(self.path("checkout")).unwrap();
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = command(program);
        let inherited = ["CCACHE_", "CMAKE_", "CFLAGS", "LDFLAGS", "MAKEFLAGS", "LLVM_CONFIG"];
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
    fn run(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let mut command = self.command(words.next().unwrap());
        command.args(words);
        command
    }

    fn script(&self, path: PathBuf) -> Command {
        let mut script = self.command(path);
        script.env("LLVM_CONFIG", llvm_path("llvm-config")).env("SSA_PLUGIN", plugin());
        script
    }

    fn write_script(&self, relative: &str, body: &str) {
        fs::write(self.path(relative), format!("#!/bin/sh\n{body}\n")).unwrap();
        fs::set_permissions(self.path(relative), fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// A byte at its end makes another plugin that still loads.
    fn change_plugin(&self) {
        self.run("truncate -s +1 prefix/lib/libssa.so").assert().success();
    }

    fn check_program(&self, relative: &str) {
        self.command(self.path(relative)).assert().success().stdout(PROGRAM_OUTPUT);
    }

    /// Each of the three commands in `bin` runs the plugin.
    fn check_commands(&self, bin: &str) {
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
    }

    /// Runs a build, and tells whether ccache answered any of it from the cache.
    fn hits(&self, build: &mut Command) -> bool {
        let log = self.path("ccache.log");
        fs::write(&log, "").unwrap();
        build.env("CCACHE_STATSLOG", &log).assert().success().stderr("");
        let results = fs::read_to_string(log).unwrap();
        assert!(results.contains("cache_hit") || results.contains("cache_miss"), "{results}");
        results.contains("cache_hit")
    }
}

#[test]
fn the_commands_work_when_moved_and_through_symlinks() {
    let sandbox = Sandbox::installed();
    fs::rename(sandbox.path("prefix"), sandbox.path("moved, again")).unwrap();
    fs::create_dir(sandbox.path("links")).unwrap();
    for name in ["ssa-opt", "ssa-clang", "ssa-clang++"] {
        symlink(Path::new("../moved, again/bin").join(name), sandbox.path("links").join(name))
            .unwrap();
    }
    sandbox.check_commands("links");
}

#[test]
fn a_clone_installs() {
    if !project_path(".git").exists() {
        return eprintln!("skipped: this is not a git checkout");
    }
    let sandbox = Sandbox::new();
    let url = format!("file://{}", project_path("").display());
    sandbox.run("git clone -q --depth=1").args([&url, "checkout"]).assert().success();
    sandbox.install_from_checkout();
    sandbox.check_commands("prefix/bin");
}

#[test]
fn install_builds_the_plugin_unless_given_one() {
    let sandbox = Sandbox::new();
    fs::create_dir_all(sandbox.path("prefix/bin")).unwrap();
    sandbox.write_script(
        "prefix/bin/cargo",
        r#"install -D "$BUILT" "$CARGO_TARGET_DIR/release/libssa.so""#,
    );
    let mut install = sandbox.script(project_path("scripts/install"));
    install.env_remove("SSA_PLUGIN").env("BUILT", plugin()).env("CARGO_TARGET_DIR", "target");
    install.args(["--prefix", "prefix"]).assert().success();
    sandbox.run("cmp prefix/lib/libssa.so").arg(plugin()).assert().success();
}

#[test]
fn install_refuses_mistakes() {
    let sandbox = Sandbox::new();
    let install = || sandbox.script(project_path("scripts/install"));
    for arguments in [&[][..], &["--prefix"], &["--prefix="], &["--typo", "prefix"]] {
        install().args(arguments).assert().code(1).stderr(contains("usage:"));
    }
    install().arg("--prefix=main.c").assert().code(1).stderr(contains("cannot write"));
    for (variable, value, message) in [
        ("SSA_PLUGIN", "missing.so", "does not exist"),
        ("SSA_PLUGIN", "main.c", "does not load"),
        ("LLVM_CONFIG", "llvm-config-19", "does not load in LLVM 19"),
    ] {
        let run = install().arg("--prefix=prefix").env(variable, value).assert();
        run.code(1).stderr(contains(message));
    }
    assert!(!sandbox.path("prefix/lib/libssa.so").exists());
}

#[test]
fn an_llvm_that_has_moved_is_found_or_named() {
    let sandbox = Sandbox::installed();
    let bind = |version| {
        let settings = format!("llvm_version={version}\nllvm_bindir=/nonexistent\n");
        fs::write(sandbox.path("prefix/lib/libssa/llvm.conf"), settings).unwrap();
        sandbox.run("ssa-opt --version").env("LLVM_CONFIG", llvm_path("llvm-config")).assert()
    };
    bind(22).success().stdout(contains("version 22."));
    bind(99).code(1).stderr(contains("the opt of LLVM 99"));
}

#[test]
fn clang_is_silent_whatever_it_is_asked_to_do() {
    let sandbox = Sandbox::installed();
    fs::write(sandbox.path("empty.s"), "").unwrap();
    fs::write(sandbox.path("header.h"), "int f(void);\n").unwrap();
    for flags in ["", "-flto=thin -mllvm -ssa-last="] {
        for job in
            ["-E main.c", "-MM main.c", "-c empty.s", "header.h", "-c smooth.c", "-shared smooth.o"]
        {
            sandbox
                .run(&format!("ssa-clang -Wall -Werror {flags} {job}"))
                .assert()
                .success()
                .stderr("");
        }
        sandbox.run(&format!("ssa-clang {flags} -v")).assert().success();
    }
    let run = sandbox.run("ssa-clang -Werror -c smooth.c -lm").assert();
    run.code(1).stderr(contains("-lm: 'linker' input unused"));
}

#[test]
fn options_reach_the_compiler_and_the_link() {
    let sandbox = Sandbox::installed();
    for option in ["-mllvm -ssa-start", "-mllvm --ssa-before-vectorize", "-mllvm=-ssa-last"] {
        let mut clang = sandbox.run(&format!("ssa-clang -O2 -c smooth.c {option}={STATS}"));
        clang.env("SSA_LAST", "").assert().success().stderr(contains(SMOOTH_STATS));
    }
    sandbox.run("ssa-clang -O2 -flto -c smooth.c").assert().success();
    fs::write(sandbox.path("flags"), "'-flto' -O2\n").unwrap();
    for flags in ["@flags", "-fuse-ld=lld"] {
        let link = format!("ssa-clang {flags} -shared smooth.o -mllvm -ssa-last={STATS}");
        sandbox.run(&link).assert().success().stderr(contains(SMOOTH_STATS));
    }
}

#[test]
fn make_builds_with_and_without_lto() {
    let sandbox = Sandbox::installed();
    for lto in ["", "-flto=full", "-flto=thin"] {
        let make = |goals: &str| {
            let mut make = sandbox.run(&format!("make CC=ssa-clang {goals}"));
            make.env("CFLAGS", format!("{FLAGS} {lto}")).env("LDFLAGS", format!("{FLAGS} {lto}"));
            make
        };
        make("-B main.o smooth.o").assert().success().stderr("");
        let link = stderr(make("-W main.o").env("SSA_LAST", STATS).assert());
        assert_eq!(link.contains("@main: "), !lto.is_empty(), "{lto}: {link}");
        sandbox.check_program("program");
    }
}

#[test]
fn cmake_builds_with_and_without_lto() {
    let sandbox = Sandbox::installed();
    for (lto, ipo) in [("", false), ("-flto=full", false), ("", true)] {
        let mut cmake =
            sandbox.run(&format!("cmake -B build -DCMAKE_INTERPROCEDURAL_OPTIMIZATION={ipo}"));
        cmake.env("CC", sandbox.path("prefix/bin/ssa-clang"));
        cmake.arg(format!("-DCMAKE_C_FLAGS={FLAGS} {lto}")).assert().success().stderr("");
        sandbox.run("cmake --build build").assert().success().stderr("");
        sandbox.check_program("build/program");

        fs::remove_file(sandbox.path("build/program")).unwrap();
        let link = stderr(sandbox.run("cmake --build build").env("SSA_LAST", STATS).assert());
        assert_eq!(link.contains("@main: "), ipo || !lto.is_empty(), "{lto} {ipo}: {link}");
    }
}

#[test]
fn the_plugin_runs_in_the_back_end_jobs_of_distributed_thinlto() {
    let sandbox = Sandbox::installed();
    let clang = |job: &str| sandbox.run(&format!("ssa-clang {FLAGS} -g {job}"));
    let back_end = |name: &str| {
        clang(&format!("-c -x ir {name}.o -fthinlto-index={name}.o.thinlto.bc -o {name}.native.o"))
    };
    clang("-flto=thin -c main.c smooth.c").assert().success().stderr("");
    clang("-flto=thin -Wl,--thinlto-index-only main.o smooth.o -lm").assert().success().stderr("");

    let run = back_end("main").env("SSA_START", "typo").env("SSA_LAST", STATS).assert();
    run.success().stderr(contains("@main: ").count(1));
    back_end("smooth").env("SSA_LAST", "typo").assert().code(1).stderr(contains("typo"));
    back_end("smooth")
        .arg("-Rpass=ssa-reuse")
        .assert()
        .success()
        .stderr(contains("[-Rpass=ssa-reuse]"));
    let objects = [(); 2].map(|()| {
        back_end("smooth").assert().success().stderr("");
        fs::read(sandbox.path("smooth.native.o")).unwrap()
    });
    assert!(objects[0] == objects[1], "the temporary file's name reached the object");

    clang("main.native.o smooth.native.o -lm").assert().success().stderr("");
    sandbox.check_program("a.out");
}

#[test]
fn the_thinlto_cache_sees_a_changed_plugin_or_variable() {
    let sandbox = Sandbox::installed();
    sandbox.run("ssa-clang -O2 -flto=thin -c smooth.c").assert().success();
    let link =
        || sandbox.run("ssa-clang -O2 -flto=thin -shared smooth.o -Wl,--thinlto-cache-dir=cache");
    link().assert().success().stderr("");
    link().env("SSA_LAST", STATS).assert().success().stderr(contains(SMOOTH_STATS));
    link().env("SSA_LAST", STATS).assert().success().stderr("");
    sandbox.change_plugin();
    link().env("SSA_LAST", STATS).assert().success().stderr(contains(SMOOTH_STATS));
}

#[test]
fn ccache_sees_a_changed_plugin_option_or_variable() {
    for (setting, value) in [
        ("CCACHE_COMPILERCHECK", "mtime"),
        ("CCACHE_SLOPPINESS", "time_macros,include_file_mtime,include_file_ctime"),
        ("CCACHE_COMPILERCHECK", "%compiler% --ssa-fingerprint"),
    ] {
        let sandbox = Sandbox::installed();
        // ccache distrusts new files, which would hide a stale answer of its direct mode.
        fs::write(
            sandbox.path("ccache.conf"),
            "sloppiness = include_file_mtime,include_file_ctime\n",
        )
        .unwrap();
        let compile = || {
            let mut compile = sandbox.run(&format!("ccache ssa-clang {FLAGS} -MD -c smooth.c"));
            compile.env(setting, value);
            compile
        };
        assert!(!sandbox.hits(&mut compile()), "{value}");
        assert!(sandbox.hits(&mut compile()), "{value}");
        let direct =
            fs::read_to_string(sandbox.path("ccache.log")).unwrap().contains("direct_cache_hit");
        assert_eq!(direct, value.contains("fingerprint"), "{value}");

        for variable in ["SSA_START", "SSA_BEFORE_VECTORIZE", "SSA_LAST"] {
            assert!(!sandbox.hits(compile().env(variable, "")), "{value}: {variable}");
        }
        assert!(!sandbox.hits(compile().args(["-mllvm", "-ssa-last=ssa-demote"])), "{value}");
        sandbox.change_plugin();
        assert!(!sandbox.hits(&mut compile()), "{value}");
    }
}

#[test]
fn ccache_needs_the_fingerprint_for_a_preprocessed_source() {
    let sandbox = Sandbox::installed();
    sandbox.run("ssa-clang -E smooth.c -o smooth.i").assert().success();
    let mut compile = sandbox.run("ccache ssa-clang -O2 -c smooth.i");
    compile.assert().failure().stderr(contains("set CCACHE_COMPILERCHECK"));
    compile.env("CCACHE_COMPILERCHECK", "%compiler% --ssa-fingerprint");
    assert!(!sandbox.hits(&mut compile));
    assert!(sandbox.hits(&mut compile));
    assert!(!sandbox.hits(compile.env("SSA_BEFORE_VECTORIZE", "")));
    // ccache's own intermediate file has the fingerprint in it.
    sandbox.run("ccache ssa-clang -O2 -c main.c").env("CCACHE_NOCPP2", "1").assert().success();
}

#[test]
fn ccache_is_safe_as_the_launcher_of_cmake() {
    let sandbox = Sandbox::installed();
    let mut cmake = sandbox.run("cmake -B build -DCMAKE_C_COMPILER_LAUNCHER=ccache");
    cmake.env("CC", "ssa-clang").env("CFLAGS", FLAGS).assert().success();
    let build = || {
        let mut build = sandbox.run("cmake --build build --target smooth --clean-first");
        build.env("CCACHE_SLOPPINESS", "include_file_mtime,include_file_ctime");
        build
    };
    assert!(!sandbox.hits(&mut build()));
    assert!(sandbox.hits(&mut build()));
    assert!(!sandbox.hits(build().env("SSA_BEFORE_VECTORIZE", "")));
    sandbox.change_plugin();
    assert!(!sandbox.hits(&mut build()));
}

#[test]
fn the_tarball_and_the_deb_work_when_unpacked() {
    let sandbox = Sandbox::new();
    let made = stdout(sandbox.script(project_path("scripts/package")).arg("--output=out").assert());
    let mut packages = made.lines();

    sandbox.run("mkdir tarball").assert().success();
    let tarball = packages.next().unwrap();
    sandbox.run("tar -C tarball --strip-components=1 -xf").arg(tarball).assert().success();
    sandbox.check_commands("tarball/bin");

    if llvm_path("") != Path::new("/usr/lib/llvm-22/bin") {
        return eprintln!("skipped the .deb: this LLVM is not Debian's");
    }
    let deb = packages.next().unwrap();
    let depends = sandbox.run("dpkg-deb --field").args([deb, "Depends"]).assert();
    depends.success().stdout(contains("llvm-22, clang-22, lld-22, ").and(contains("libc6 (>= ")));
    sandbox.run("dpkg-deb --extract").args([deb, "deb"]).assert().success();
    sandbox.check_commands("deb/usr/bin");
}

#[test]
fn the_crate_has_what_builds_and_installs_the_plugin() {
    let mut cargo = command(env!("CARGO"));
    cargo.args(["package", "--list", "--allow-dirty", "--offline"]).current_dir(project_path(""));
    let listed = stdout(cargo.assert());
    for folder in ["src/llvm/shim", "scripts/lib/installed"] {
        for entry in fs::read_dir(project_path(folder)).unwrap() {
            let file = format!("{folder}/{}", entry.unwrap().file_name().display());
            assert!(listed.lines().any(|line| line == file), "the crate lacks {file}");
        }
    }
}
