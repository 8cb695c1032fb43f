//! `ssa-reuse` acts on the loops in `workloads/kernels`, and leaves their results bit for bit.
//! So does `ssa-guard` with those in `workloads/guards`.

#![cfg(target_arch = "x86_64")]

mod common;

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use common::{command, llvm_tool, plugin, plugin_flag, project_path, stderr, stdout};
use tempfile::{TempDir, tempdir};

struct Build {
    directory: TempDir,
    remarks: String,
    checksum: String,
}

impl Build {
    /// The checksum of two calls of a kernel of `workloads/guards`, in one of its cases.
    fn checksum_of(&self, case: &str) -> String {
        stdout(command(self.directory.path().join("kernel")).args(["1", "2", case]).assert())
    }
}

/// The processor that the benchmark is for, if this one can run its code.
fn cpu() -> &'static str {
    let is_v3 = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
    if is_v3 { "x86-64-v3" } else { "x86-64" }
}

fn build_and_run(compiler: &mut Command, source: &Path) -> Build {
    let directory = tempdir().unwrap();
    let executable = directory.path().join("kernel");
    let remarks = stderr(compiler.arg(source).arg("-lm").arg("-o").arg(&executable).assert());
    let checksum = stdout(command(executable).arg("1").assert());
    assert_eq!(checksum.trim_end().len(), 16, "{} printed {checksum}", source.display());
    Build { directory, remarks, checksum }
}

fn clang(source: &Path, flags: &[&str]) -> Build {
    let is_c = source.extension().is_some_and(|it| it == "c");
    let mut clang = llvm_tool(if is_c { "clang" } else { "clang++" });
    clang.args(["-O3", &format!("-march={}", cpu()), "-fno-math-errno"]).args(flags);
    build_and_run(&mut clang, source)
}

fn rustc(source: &Path, flags: &[&str]) -> Build {
    let mut rustc = command("rustc");
    // rustc splits the plugin's option at spaces, which the full path may have.
    rustc.current_dir(plugin().parent().unwrap()).env("RUSTC_BOOTSTRAP", "1");
    rustc.args(["--edition=2021", "-Copt-level=3", &format!("-Ctarget-cpu={}", cpu())]).args(flags);
    build_and_run(&mut rustc, source)
}

fn rustc_has_our_llvm() -> bool {
    stdout(command("rustc").arg("-vV").assert()).contains("LLVM version: 22.")
}

fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(project_path(folder)).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|it| it == extension)).collect()
}

/// The ideal form of a kernel is a file of its own, or the same one with a flag.
fn ideal_form(source: &Path) -> Option<(PathBuf, &'static [&'static str])> {
    let twin = source.with_file_name("ideal").join(source.file_name().unwrap());
    let text = fs::read_to_string(source).unwrap();
    match () {
        () if twin.exists() => Some((twin, &[])),
        () if text.contains("-DAFTER") => Some((source.into(), &["-DAFTER"])),
        () => text.contains("--cfg after").then(|| (source.into(), &["--cfg=after"][..])),
    }
}

#[test]
fn c_kernels_keep_their_checksums_and_those_with_an_ideal_form_are_changed_under_plain_flags() {
    let plain = ["-O2", "-march=x86-64", "-fmath-errno"];
    let plugin = plugin_flag("-fpass-plugin");
    let mut changed = 0;
    for source in ["c", "cpp"].into_iter().flat_map(|it| files("workloads/kernels", it)) {
        let name = source.file_name().unwrap().to_str().unwrap();
        assert_eq!(clang(&source, &[&plugin]).checksum, clang(&source, &[]).checksum, "{name}");

        if let Some((ideal, flags)) = ideal_form(&source) {
            let ours = clang(&source, &[&plain[..], &[&plugin, "-Rpass=ssa-reuse"]].concat());
            let ideal = clang(&ideal, &[&plain, flags].concat());
            assert_eq!(ours.checksum, ideal.checksum, "the ideal form of {name}");
            let acts = |line: &str| line.contains(name) && line.contains("remark: reused");
            assert!(ours.remarks.lines().any(acts), "ssa-reuse left {name} alone");
            changed += 1;
        }
    }
    assert_eq!(changed, 17);
}

#[test]
fn the_rust_kernels_are_changed_and_keep_their_checksums() {
    if !rustc_has_our_llvm() {
        return eprintln!("skipped: this rustc has another LLVM, and cannot load the plugin");
    }
    // With several codegen units, the loop is changed in ThinLTO, whose remarks rustc does not show.
    let flags = ["-Zllvm-plugins=./libssa.so", "-Cremark=ssa-reuse", "-Ccodegen-units=1"];
    for (name, saved) in [("windows", "sqrt"), ("checked_index", "exp"), ("checked_zip", "fdiv")] {
        let source = project_path(&format!("workloads/kernels/{name}.rs"));
        let ours = rustc(&source, &flags);
        let ideal = ideal_form(&source).map_or(&[][..], |it| it.1);
        assert_eq!(ours.checksum, rustc(&source, ideal).checksum, "{name}");
        let acts = |line: &str| line.contains("ssa-reuse (success)") && line.contains(saved);
        assert!(ours.remarks.lines().any(acts), "no {saved} is reused:\n{}", ours.remarks);
    }
}

/// Compares each kernel with its plain build, in full and in each of `cases`, and requires that
/// `ssa-guard` acts on some of them, and splits a slow path off each that has one.
fn check_guard_kernels(folder: &str, extension: &str, cases: &[&str]) {
    let mut guarded = 0;
    for source in files(&format!("workloads/guards/{folder}"), extension) {
        let text = fs::read_to_string(&source).unwrap();
        let lines = text.lines().filter_map(|line| line.strip_prefix("// Flags: "));
        let flags: Vec<_> = lines.flat_map(str::split_whitespace).collect();
        let (plain, ours) = if extension == "rs" {
            let load = ["-Zllvm-plugins=./libssa.so", "-Cremark=ssa-guard", "-Ccodegen-units=1"];
            (rustc(&source, &flags), rustc(&source, &[&flags[..], &load].concat()))
        } else {
            let load = [&plugin_flag("-fpass-plugin"), "-Rpass=ssa-guard"];
            (clang(&source, &flags), clang(&source, &[&flags[..], &load].concat()))
        };
        let name = source.display();
        assert_eq!(ours.checksum, plain.checksum, "{name}");
        for case in cases {
            assert_eq!(ours.checksum_of(case), plain.checksum_of(case), "{name}, in case {case}");
        }
        assert!(
            folder != "rare" || ours.remarks.contains("split off"),
            "{name}:\n{}",
            ours.remarks
        );
        let signs = ["[-Rpass=ssa-guard]", "ssa-guard (success)"];
        guarded += usize::from(signs.iter().any(|it| ours.remarks.contains(it)));
    }
    assert!(guarded > 0, "ssa-guard left every .{extension} kernel of {folder} alone");
}

#[test]
fn c_kernels_that_may_overlap_keep_their_checksums() {
    check_guard_kernels("overlap", "c", &["overlap", "0", "1", "2", "3"]);
}

#[test]
fn cxx_kernels_that_may_overlap_keep_their_checksums() {
    check_guard_kernels("overlap", "cpp", &["overlap", "0", "1", "2", "3"]);
}

#[test]
fn cxx_kernels_with_checks_keep_their_checksums() {
    check_guard_kernels("checks", "cpp", &["0", "1", "2", "3"]);
}

#[test]
fn rust_kernels_with_checks_keep_their_checksums() {
    if !rustc_has_our_llvm() {
        return eprintln!("skipped: this rustc has another LLVM, and cannot load the plugin");
    }
    check_guard_kernels("checks", "rs", &["0", "1", "2", "3"]);
}

#[test]
fn kernels_with_a_slow_path_lose_it_and_keep_their_checksums() {
    let rust = rustc_has_our_llvm().then_some("rs");
    ["c", "cpp"]
        .into_iter()
        .chain(rust)
        .for_each(|extension| check_guard_kernels("rare", extension, &[]));
}
