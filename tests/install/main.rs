//! The installed commands work away from the checkout, in real builds, under caches and from packages.

mod caches;
mod cargo;
#[path = "../common/mod.rs"]
mod common;
mod links;
mod report;
mod sandbox;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use common::{command, llvm_path, plugin, project_path, stderr, stdout};
use predicates::prelude::*;
use predicates::str::contains;
use sandbox::{FLAGS, SMOOTH_STATS, STATS, Sandbox};

#[test]
fn the_commands_work_when_moved_and_through_symlinks() {
    let sandbox = Sandbox::installed();
    fs::rename(sandbox.path("prefix"), sandbox.path("moved, again")).unwrap();
    fs::create_dir(sandbox.path("links")).unwrap();
    for name in ["ssa-opt", "ssa-clang", "ssa-clang++", "cargo-ssa"] {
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
fn a_plugin_in_the_flags_is_one_with_that_of_ssa_clang() {
    let sandbox = Sandbox::installed();
    fs::copy(plugin(), sandbox.path("copy.so")).unwrap();
    let mut compile = sandbox.run("ssa-clang -O2 -fpass-plugin=./copy.so -c smooth.c");
    compile.env("SSA_LAST", STATS).assert().success().stderr(contains(SMOOTH_STATS).count(1));
    sandbox.change_plugin();
    compile.assert().code(1).stderr(contains("./copy.so").and(contains("prefix/lib/libssa.so")));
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
    for folder in ["src/llvm/host", "scripts/lib/installed"] {
        for entry in fs::read_dir(project_path(folder)).unwrap() {
            let file = format!("{folder}/{}", entry.unwrap().file_name().display());
            assert!(listed.lines().any(|line| line.starts_with(&file)), "the crate lacks {file}");
        }
    }
}
