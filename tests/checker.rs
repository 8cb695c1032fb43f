//! The parameter `check` of the loop passes traps on the faults that `tests/fuzz/loops.rs` plants.

#![cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]

mod common;

use std::process::Output;

use common::{FAULTS_IN_RUNS, command, generated, llvm_tool, opt, stdout};

fn after(pipeline: &str, module: String) -> String {
    let triple = format!("-mtriple={}-linux-gnu", std::env::consts::ARCH);
    stdout(opt(pipeline).args(["-S", &triple]).write_stdin(module).assert())
}

fn edited(script: &str, module: String) -> String {
    stdout(command("sed").args(["-E", script]).write_stdin(module).assert())
}

/// With the verifier, an edit that breaks the IR does not pass for a trap.
fn run(module: String) -> Output {
    let mut lli = llvm_tool("lli");
    lli.args(["-O0", "-jit-kind=mcjit", "-disable-symbolication"]);
    lli.write_stdin(after("verify", module)).output().unwrap()
}

fn assert_traps(fault: &str, module: String, sign: &str) {
    let Output { status, stderr, .. } = run(module);
    let log = String::from_utf8_lossy(&stderr);
    assert!(!status.success() && log.contains(sign), "{fault} gives {status}:\n{log}");
}

#[test]
fn faults_in_a_guard_are_caught() {
    // Only the values that the pass has added are numbered.
    let checked = after("instnamer,ssa-guard<force;no-runs;check>", generated("nests", 0));
    let faults = [
        (
            "a range that lacks its last byte",
            "/= sub i64 0, /{n; s/icmp ugt/icmp uge/}",
            "this reads no location that is kept in a register",
        ),
        (
            "a missing store on one exit",
            r"/^[^ ]*\.to\.[^ ]*:/,/^$/{/^  store .*%written.back/d}",
            "the exit stores the last value",
        ),
        (
            "a store that the original would not have made",
            r"/^  br i1 %[0-9]+, label %[0-9]+, label %[0-9]+/{
                N; N; N; /store .*%written.back/s/br i1 %[0-9]+/br i1 true/
            }",
            "this store has run if the exit repeats it",
        ),
        (
            "a load above its condition",
            r"/^  br i1 .*\.guard[0-9]*,/{
                :more; N; /\n  br [^\n]*$/!b more
                s/^([^,]*, label %([^,]*),[^\n]*\n\n\2:[^\n]*\n)(.*\n)/\3\1/
            }",
            "Stack dump",
        ),
        (
            "a bounds test that is off by one",
            r"s/%([0-9]+) = icmp sge i64 (%[^,]+), %/%more\1 = add i64 \2, 1\n%\1 = icmp sge i64 %more\1, %/",
            "this check passes",
        ),
        (
            "a product that wraps",
            r"s/(%[0-9]+ = icmp uge i64) [0-9]{6,},/\1 -1,/",
            "ssa-guard wrongly claims",
        ),
    ];
    assert!(run(checked.clone()).status.success());
    for (fault, script, sign) in faults {
        let script = format!("/^define .*@f[0-9]+\\(/,/^}}/{{\n{script}\n}}");
        assert_traps(fault, edited(&script, checked.clone()), sign);
    }
}

#[test]
fn faults_in_runs_of_trips_are_caught() {
    let checked = after("instnamer,ssa-guard<force;check>", generated("runs", 0));
    assert!(run(checked.clone()).status.success());
    for (fault, script) in FAULTS_IN_RUNS {
        let script = format!("/^define .*@f[0-9]+\\(/,/^}}/{{\n{script}\n}}");
        assert_traps(fault, edited(&script, checked.clone()), "ssa-guard wrongly claims");
    }
}

#[test]
fn faults_in_the_reuse_of_calls_that_set_errno_are_caught() {
    let checked = [1, 2].map(|seed| after("ssa-reuse<force;check>", generated("loops", seed)));
    assert!(checked.iter().all(|module| run(module.clone()).status.success()));
    let errno = "this call does not set errno";
    for (fault, module, script, sign) in [
        ("a NaN", 1, "s/fcmp ord /fcmp true /", errno),
        ("an infinity", 0, r"s/fcmp olt (double %[0-9]+, 0x7FEFFFFFFFFFFFFF)/fcmp true \1/", errno),
        ("an underflow", 0, r"s/(sub i64 %[0-9]+,) 4503599627370497/\1 0/", errno),
        ("a short warm-up", 0, r"s/(%warm[0-9]* = phi i32 )\[ 0,/\1[ 1,/", "ssa-reuse wrongly"),
    ] {
        assert_traps(fault, edited(script, checked[module].clone()), sign);
    }
}

#[test]
fn a_prover_that_is_off_by_one_or_forgets_wrapping_is_caught() {
    let module = generated("inequalities", 0);
    // The pass is shown the second spelling, and the program runs with the first.
    for (real, shown) in [("icmp ule", "icmp ult"), ("add", "add nuw")] {
        let lie = format!(r"s/= {real} (i[3-6] .*)/= {shown} \1, !lie !{{}}/");
        let checked = after("ssa-range-fold<checks;check>", edited(&lie, module.clone()));
        let undone = edited(&format!(r"s/= {shown} (.*), !lie .*/= {real} \1/"), checked);
        assert_traps(shown, undone, "ssa-range-fold wrongly claims");
    }
}

/// The index is 200, and nothing lies there that the loop needs.
const SCATTER: &str = r#"
@bytes = global [256 x i8] zeroinitializer
@indices = global [2 x i8] c"\C8\C8"

define void @scatter(ptr %out, ptr noalias %indices, ptr %value) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i8, ptr %indices, i64 %i
  %index = load i8, ptr %at, !range !{i8 0, i8 16}
  %wide = zext i8 %index to i64
  %to = getelementptr i8, ptr %out, i64 %wide
  %byte = load i8, ptr %value
  store i8 %byte, ptr %to
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, 2
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define i32 @main() {
  %letter = alloca i8
  store i8 65, ptr %letter
  call void @scatter(ptr @bytes, ptr @indices, ptr %letter)
  %byte = load i8, ptr getelementptr (i8, ptr @bytes, i64 200)
  %wide = zext i8 %byte to i32
  call i32 @putchar(i32 %wide)
  ret i32 0
}

declare i32 @putchar(i32)
"#;

#[test]
fn a_store_that_hits_a_kept_load_is_caught() {
    let module = edited(
        r"s/, ptr %letter\)/, ptr getelementptr (i8, ptr @bytes, i64 200))/",
        SCATTER.into(),
    );
    let checked = after("instnamer,ssa-guard<force;check>", edited("s/, !range .*//", module));
    assert!(run(checked.clone()).status.success());
    let blind = edited(r"/^entry/,/^  br i1 /s/^  br i1 %[0-9]+/  br i1 true/", checked);
    assert_traps("a guard that always passes", blind, "overlaps no other");
}

#[test]
fn a_range_that_is_too_short_is_caught_although_the_output_is_right() {
    // Only the pass is told that the index is small.
    let guarded = |pipeline| edited("s/, !range .*//", after(pipeline, SCATTER.into()));
    let fast = guarded("ssa-guard<force;no-cleanup>");
    assert!(fast.contains("loop.copy") && run(fast).stdout == b"A");
    assert_traps("a short range", guarded("ssa-guard<force;check>"), "stays in the range");
}
