//! The generators of the loop passes give them work, and catch planted faults.

use predicates::str::contains;
use tempfile::tempdir;

use crate::common::{FAULTS_IN_RUNS, generated, llvm_path, llvm_tool, opt, plugin, stderr, stdout};
use crate::{assert_survive, fuzz_with_filter};

#[test]
fn random_loops_give_reuse_work_to_do() {
    let remarks_on = |seed| {
        let mut opt = opt("ssa-reuse<force>");
        opt.args(["-pass-remarks=ssa-reuse", "-disable-output"]);
        stderr(opt.write_stdin(generated("loops", seed)).assert())
    };
    let remarks = String::from_iter((0..3).map(remarks_on));
    assert!(remarks.matches("reused").count() >= 60, "{remarks}");
    for form in ["run-time check", "peeled trips", "reused phi", "unrolled the inner loops"] {
        assert!(remarks.contains(form), "no '{form}' in:\n{remarks}");
    }
}

#[test]
fn faults_in_the_reuse_of_calls_that_set_errno_are_caught() {
    for (name, edit) in [
        ("a NaN", "s/fcmp ord /fcmp true /"),
        ("an infinity", r"s/fcmp olt (double %[0-9]+, 0x7FEFFFFFFFFFFFFF)/fcmp true \1/"),
        ("an underflow", r"s/(sub i64 %[0-9]+,) 4503599627370497/\1 0/"),
        ("a short warm-up", r"s/(%warm[0-9]* = phi i32 )\[ 0,/\1[ 1,/"),
    ] {
        let directory = tempdir().unwrap();
        let mut fuzz = fuzz_with_filter(directory.path(), &format!("sed -E '{edit}'"));
        fuzz.args(["ssa-reuse<force>", "--generator=loops", "--count=12", "--reduce-seconds=0"]);
        fuzz.assert().append_context("fault", name).code(1).stderr(contains("the output differs"));
    }
}

#[test]
fn random_nests_are_defined_and_have_guards_that_pass_and_fail() {
    let module = generated("nests", 10);
    assert!(module.contains(" = freeze "));
    let run_after = |pipeline| {
        let mut opt = opt(pipeline);
        let changed = opt.env("SSA_BEFORE_VECTORIZE", "").arg("-S").write_stdin(module.clone());
        let mut lli = llvm_tool("lli");
        lli.args(["-O0", "-jit-kind=mcjit"]).write_stdin(stdout(changed.assert()));
        lli.assert().success().get_output().clone()
    };
    let guarding = "ssa-range-fold<checks>,ssa-guard<force;no-runs;trace>";
    let [traced, optimized] = [guarding, "default<O2>"].map(run_after);
    assert!(traced.stdout == optimized.stdout);
    let log = String::from_utf8(traced.stderr).unwrap();
    let both = log.lines().filter(|it| !it.contains(" 0 passed") && !it.contains(" 0 failed"));
    assert!(both.count() >= 12, "{log}");
}

/// Edits what `ssa-guard` has made of each loop. Only the values that it has added are numbered.
fn assert_fault_is_caught(generator: &str, options: &str, edit: &str) {
    let directory = tempdir().unwrap();
    let script = format!("/^define .*@f[0-9]+\\(/,/^}}/{{\n{edit}\n}}");
    // With the verifier, an edit that breaks the IR does not pass for another output.
    let filter = format!("sed -E '{script}' | '{}' -S", llvm_path("opt").display());
    let mut fuzz = fuzz_with_filter(directory.path(), &filter);
    fuzz.arg(format!("instnamer,ssa-guard<force;no-cleanup{options}>"));
    fuzz.args(["--generator", generator, "--count=12", "--reduce-seconds=0"]);
    fuzz.assert().code(1).stderr(contains("the output differs"));
}

fn assert_fault_in_guard_is_caught(options: &str, edit: &str) {
    assert_fault_is_caught("nests", &format!(";no-runs{options}"), edit);
}

#[test]
fn faults_in_runs_of_trips_are_caught() {
    for (_, edit) in FAULTS_IN_RUNS {
        assert_fault_is_caught("runs", "", edit);
    }
}

#[test]
fn a_range_that_lacks_its_last_byte_is_caught() {
    assert_fault_in_guard_is_caught("", "s/(%[0-9]+ = icmp) ugt (i64 %[0-9]+,)/\\1 uge \\2/");
}

#[test]
fn a_missing_store_on_one_exit_is_caught() {
    // The hold space says whether the function has lost a store yet.
    let edit = r"/^define/h
        /^[^ ]*\.to\.[^ ]*:/,/^$/{/^  store/{x; /^define/{s/.*//; x; d}; x}}";
    assert_fault_in_guard_is_caught("", edit);
}

#[test]
fn a_load_above_its_condition_is_caught() {
    // A stage of the guard moves above the branch to it, and all tests stay.
    let edit = r"/^  br i1 .*\.guard[0-9]*,/{
        :more; N; /\n  br [^\n]*$/!b more
        s/^([^,]*, label %([^,]*),[^\n]*\n\n\2:[^\n]*\n)(.*\n)/\3\1/
    }";
    assert_fault_in_guard_is_caught("", edit);
}

#[test]
fn a_store_that_the_original_would_not_have_made_is_caught() {
    // Whatever the flag says, a byte gets the value that it has, which no checksum shows.
    let edit = r"/^  br i1 %[0-9]+, label %[0-9]+, label %[0-9]+/{
        N; N; N
        s/.*\n([0-9]+):.*\n  store [^,]*, (ptr [^,]*),.*/\
            %same\1 = load i8, \2\n store volatile i8 %same\1, \2\n&/
    }";
    assert_fault_in_guard_is_caught("", edit);
}

#[test]
fn a_bounds_test_that_is_off_by_one_is_caught() {
    let edit = r"s/%([0-9]+) = icmp sge i64 (%[^,]+), %/%more\1 = add i64 \2, 1\n%\1 = icmp sge i64 %more\1, %/";
    assert_fault_in_guard_is_caught(";no-overlap", edit);
}

#[test]
fn a_product_that_wraps_in_the_guard_is_caught() {
    // The tests that keep operands small always pass.
    let edit = r"s/(%[0-9]+ = icmp uge i64) [0-9]{6,},/\1 -1,/";
    assert_fault_in_guard_is_caught("", edit);
}

#[test]
fn each_shape_of_inequality_is_proven_and_each_counter_straightened() {
    let (module, mut opt) = (generated("inequalities", 0), opt("ssa-range-fold<checks>"));
    opt.args(["-pass-remarks-output=-", "-disable-output"]).write_stdin(module.clone());
    let remarks = stdout(opt.assert());
    let shapes = module.lines().filter_map(|it| it.strip_prefix("@name.")?.split_once(".0 "));
    let due = shapes.map(|it| it.0).filter(|it| !it.contains("false_") && !it.contains("hard_"));
    let (met, missed): (Vec<_>, Vec<_>) = due.partition(|it| remarks.contains(&format!(" {it}.")));
    assert!(met.len() >= 50 && missed.is_empty(), "{missed:?}");
}

#[test]
fn a_prover_that_is_off_by_one_or_forgets_wrapping_is_caught() {
    // The pass is shown the second spelling, and the program runs with the first.
    for (real, shown) in [("icmp ule", "icmp ult"), ("add", "add nuw")] {
        let (directory, opt) = (tempdir().unwrap(), llvm_path("opt"));
        let lie = format!("sed -E 's/= {real} (i[3-6] .*)/= {shown} \\1, !lie !{{}}/'");
        let undo = format!("sed -E 's/= {shown} (.*), !lie .*/= {real} \\1/'");
        let mut fuzz =
            fuzz_with_filter(directory.path(), &format!("{lie} | {opt:?} \"$@\" | {undo}"));
        fuzz.args(["ssa-range-fold<checks>", "--generator=inequalities", "--reduce-seconds=0"]);
        fuzz.arg("--count=1").assert().code(1).stderr(contains("the output differs"));
    }
}

#[test]
fn bounds_hold_for_all_arguments_of_small_nests() {
    let mut opt = opt("ssa-guard<force;no-cleanup>");
    opt.args(["-pass-remarks=ssa-guard", "-disable-output"]).write_stdin(generated("bounds", 0));
    let remarks = stderr(opt.assert());
    assert!(remarks.matches("dropped").count() >= 40, "{remarks}");
    assert_survive(&["ssa-guard<force;no-cleanup>"], &["--generator=bounds", "--count=2"]);
}

#[test]
fn a_bound_that_believes_a_flag_which_is_not_there_is_caught() {
    let (directory, opt) = (tempdir().unwrap(), llvm_path("opt"));
    let lie = "sed -E 's/= add (i[34] .*)/= add nuw nsw \\1, !lie !{}/'";
    let undo = "sed -E 's/= add nuw nsw (.*), !lie .*/= add \\1/'";
    let guard = format!(
        "{opt:?} -load-pass-plugin={:?} -passes='ssa-guard<force;no-cleanup>' -S",
        plugin()
    );
    let mut fuzz = fuzz_with_filter(directory.path(), &format!("{lie} | {guard} | {undo}"));
    fuzz.args(["verify", "--generator=bounds", "--count=4", "--reduce-seconds=0"]);
    fuzz.assert().code(1).stderr(contains("the output differs"));
}
