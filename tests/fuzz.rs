//! The passes survive a short fixed range of `scripts/fuzz`, which catches planted faults.

mod common;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use common::{
    STRUCTURINGS, command, generated, llvm_path, llvm_tool, opt, plugin, project_path, stderr,
    stdout,
};
use predicates::prelude::*;
use predicates::str::contains;
use tempfile::tempdir;

/// One pass reads what another has written, which no declaration asks for.
const CHAINS: &[&str] = &[
    "function(mem2reg,ssa-essa<pointers>,ssa-range-fold,ssa-ssi<check>),ssa-range-assert",
    "mem2reg,ssa-structurize,ssa-structurize<while;no-undef;no-switch;peel>",
];

/// A second run of these changes nothing.
const IDEMPOTENT: &[&str] =
    &["ssa-phi-simplify", "ssa-phi-simplify<keep-lcssa>", "ssa-essa<pointers>", "ssa-ssi"];

/// Swaps the inputs of phis of two constants, which leaves the IR valid.
const SWAP_PHI_INPUTS: &str =
    r"s/(phi i[0-9]+) \[ (-?[0-9]+), ([^ ]+) \], \[ (-?[0-9]+), /\1 [ \4, \3 ], [ \2, /";

/// Small enough that its reduction ends by itself, whatever the speed of the machine.
const SMALL_PROGRAM: &str = "
declare i32 @putchar(i32)

define void @unrelated() {
  ret void
}

define i32 @main() {
entry:
  br i1 true, label %side, label %join
side:
  br label %join
join:
  %letter = phi i32 [ 65, %entry ], [ 66, %side ]
  call i32 @putchar(i32 %letter)
  ret i32 0
}
";

fn fuzz(out: &Path) -> Command {
    let mut fuzz = command(project_path("scripts/fuzz"));
    fuzz.env("LLVM_CONFIG", llvm_path("llvm-config")).env("SSA_PLUGIN", plugin());
    fuzz.arg("--out").arg(out);
    fuzz
}

/// Fuzzes with an `opt` whose output passes through a shell command.
fn fuzz_with_filter(directory: &Path, filter: &str) -> Command {
    let wrapper = directory.join("faulty-opt");
    let opt = llvm_path("opt");
    fs::write(&wrapper, format!("'{}' \"$@\" | {filter}\n", opt.display())).unwrap();
    let mut fuzz = fuzz(&directory.join("out"));
    fuzz.arg(format!("--opt=sh '{}'", wrapper.display()));
    fuzz
}

/// Fuzzes `ssa-mem2reg` with a `sed` script for a fault.
fn fuzz_with_fault(directory: &Path, edit: &str) -> Command {
    let mut fuzz = fuzz_with_filter(directory, &format!("sed -E '{edit}'"));
    fuzz.args(["ssa-mem2reg", "--generator=cfg", "--count=4"]);
    fuzz
}

fn reproducer(directory: &Path) -> PathBuf {
    fs::read_dir(directory.join("out")).unwrap().next().unwrap().unwrap().path()
}

/// Eight seeds reach every state. The inputs are made once for all pipelines.
fn assert_survive(pipelines: &[&str], options: &[&str]) {
    // Not a temporary folder, so that a reproducer outlives the test.
    let mut fuzz = fuzz(&Path::new(env!("CARGO_TARGET_TMPDIR")).join("fuzz"));
    fuzz.args(pipelines).args(["--count=8", "--reduce-seconds=20"]).args(options);
    fuzz.assert().success().stdout(contains("passed"));
}

#[test]
fn each_declared_mode_keeps_the_output_of_random_programs() {
    assert_survive(&[], &["--share=2", "--count=2", "--seed=3"]);
}

#[test]
#[ignore = "scripts/hunt runs it"]
fn each_declared_mode_keeps_the_output_of_random_programs_in_every_state() {
    assert_survive(&[], &["--share=4"]);
}

#[test]
fn chains_of_passes_keep_the_output_of_random_programs() {
    assert_survive(CHAINS, &["--generator=cfg", "--generator=csmith", "--count=4"]);
}

/// The pipelines that `scripts/fuzz` runs, by the log of an `opt` that changes nothing.
fn pipelines_tried(arguments: &[&str]) -> BTreeSet<String> {
    let directory = tempdir().unwrap();
    let (wrapper, log) = (directory.path().join("opt"), directory.path().join("log"));
    fs::write(&wrapper, format!("echo \"${{2#-passes=}}\" >>'{}'; cat", log.display())).unwrap();
    let mut fuzz = fuzz(directory.path());
    fuzz.arg(format!("--opt=sh '{}'", wrapper.display())).args(arguments).assert().success();
    fs::read_to_string(log).unwrap().lines().map(str::to_owned).collect()
}

#[test]
fn the_declarations_decide_what_is_tried() {
    let all = pipelines_tried(&["--generator=stress", "--count=1"]);
    let catalog = stdout(opt("print<ssa-help;json;output=->").arg("-disable-output").assert());
    let passes = catalog.lines().map(|line| line.parse::<serde_json::Value>().unwrap());
    for pass in passes.filter(|pass| pass["kind"] == "transform") {
        for mode in pass["modes"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()) {
            assert!(all.iter().any(|it| it.trim_end_matches(')').ends_with(mode)), "{mode}");
        }
    }
    assert_eq!(pipelines_tried(&["--generator=stress", "--count=3", "--share=3"]), all);

    let one = pipelines_tried(&["--pass=ssa-annotate-cf", "--count=1"]);
    assert!(one.iter().all(|it| it.contains("ssa-structurize<no-switch>,ssa-annotate-cf")));
    assert!(one.iter().any(|it| it.starts_with("function(sroa,lcssa,")), "{one:?}");
}

#[test]
fn an_unknown_pass_is_named_beside_the_valid_ones() {
    let out = tempdir().unwrap();
    let run = fuzz(out.path()).arg("--pass=ssa-mem3reg").assert();
    run.code(1).stderr(contains("no transform 'ssa-mem3reg'").and(contains("ssa-mem2reg")));
}

#[test]
fn random_pads_have_records_to_move() {
    let module = generated("pads", 0);
    let after = |pipeline| stdout(opt(pipeline).arg("-S").write_stdin(module.clone()).assert());
    let [before, moved] = ["verify", "ssa-pad-records"].map(after);
    let records_after = |module: &str, text: &str| {
        let pairs = module.lines().zip(module.lines().skip(1));
        pairs.filter(|(line, next)| line.contains(text) && next.contains("#dbg_value")).count()
    };
    assert!(records_after(&before, "catch ptr null") >= 10);
    assert_eq!(records_after(&moved, "catch ptr null"), 0);
    assert!(records_after(&moved, "@__cxa_begin_catch") >= 5);
}

#[test]
fn moving_records_keeps_the_output_of_random_pads() {
    assert_survive(&[], &["--pass=ssa-pad-records", "--generator=pads", "--seed=3", "--count=2"]);
}

/// The fault that the pass steers round is in LLVM's code generator for x86.
#[cfg(target_arch = "x86_64")]
#[test]
fn a_record_that_is_left_at_the_top_of_a_pad_is_caught() {
    let directory = tempdir().unwrap();
    let (wrapper, opt) = (directory.path().join("idle-opt"), llvm_path("opt"));
    fs::write(&wrapper, format!("'{}' -S", opt.display())).unwrap();
    let mut fuzz = fuzz(directory.path());
    fuzz.arg(format!("--opt=sh '{}'", wrapper.display()));
    fuzz.args(["--pass=ssa-pad-records", "--generator=pads", "--seed=3", "--count=2"]);
    fuzz.arg("--reduce-seconds=0");
    fuzz.assert().code(1).stderr(contains("the output differs"));
}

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
fn random_vector_code_has_phis_to_split_to_widen_and_to_keep() {
    let module = generated("vectors", 0);
    let mut opt = opt("ssa-scalarize-phis");
    opt.args(["-pass-remarks=ssa-scalarize-phis", "-pass-remarks-missed=ssa-scalarize-phis"]);
    let run = opt.args(["-mtriple=x86_64", "-disable-output"]).write_stdin(module).assert();
    let remarks = stderr(run);
    for outcome in ["-lane fragments", "widened a mask", "would not pay"] {
        assert!(remarks.contains(outcome), "no '{outcome}' in:\n{remarks}");
    }
}

fn assert_branches_are_structured_once(seeds: [&str; 2]) {
    let (defined, plain): (Vec<&str>, Vec<&str>) =
        STRUCTURINGS.iter().copied().partition(|pipeline| pipeline.contains("no-undef"));
    let options = [&["--generator=branches", "--idempotent"], &seeds[..]].concat();
    assert_survive(&plain, &options);
    assert_survive(&defined, &[&options[..], &["--no-new-undef"]].concat());
}

#[test]
fn random_branches_are_structured_once_and_keep_their_output() {
    assert_branches_are_structured_once(["--seed=0", "--count=4"]);
}

#[test]
#[ignore = "scripts/hunt runs it"]
fn more_random_branches_are_structured_once_and_keep_their_output() {
    assert_branches_are_structured_once(["--seed=4", "--count=8"]);
}

#[test]
fn random_branches_give_the_structurizer_work_to_do() {
    let module = generated("branches", 0);
    let mut opt = opt("ssa-structurize<strict>");
    opt.args(["-pass-remarks=ssa-structurize", "-disable-output"]).write_stdin(module);
    let remarks = stderr(opt.assert());
    assert!(remarks.matches("structurized").count() >= 15, "{remarks}");
}

#[test]
fn random_exceptions_are_structured_once_and_keep_their_output() {
    let pipelines = [STRUCTURINGS[0], STRUCTURINGS[4], STRUCTURINGS[6]];
    assert_survive(&pipelines, &["--generator=unwinding", "--idempotent", "--count=3"]);
}

#[test]
fn a_call_that_other_lanes_reach_after_structurizing_is_caught() {
    // The pass is not told that the call is convergent, and moves it into loops.
    let (directory, opt) = (tempdir().unwrap(), llvm_path("opt"));
    let wrapper = directory.path().join("blind-opt");
    let hide = r"sed -E 's/^(declare .*@meet\(.*\)).*/\1/'";
    let restore = r"sed -E 's/^declare .*@meet\(.*\)$/& convergent/'";
    fs::write(&wrapper, format!("{hide} | {opt:?} \"$@\" | {restore}")).unwrap();
    let mut fuzz = fuzz(directory.path());
    fuzz.arg(format!("--opt=sh '{}'", wrapper.display()));
    fuzz.args(["--generator=lanes", "--seed=2", "--count=1", "--reduce-seconds=0"]);
    fuzz.arg("verify").assert().success();
    fuzz.arg("ssa-structurize").assert().code(1).stderr(contains("the output differs"));
}

#[test]
fn added_poison_fails_only_on_request() {
    let out = tempdir().unwrap();
    let mut fuzz = fuzz(out.path());
    fuzz.args(["ssa-structurize", "--generator=branches", "--count=1", "--reduce-seconds=0"]);
    fuzz.assert().success();
    fuzz.arg("--no-new-undef").assert().code(1).stderr(contains("adds undef or poison"));
}

#[test]
fn a_second_run_changes_nothing() {
    assert_survive(IDEMPOTENT, &["--generator=cfg", "--idempotent"]);
}

#[test]
fn random_programs_are_defined_well_enough_for_llvms_optimizer() {
    let out = tempdir().unwrap();
    let generators = ["--generator=cfg", "--generator=loops"];
    let run = fuzz(out.path())
        .args(["default<O2>", "--count=2"])
        .args(generators)
        .env("SSA_BEFORE_VECTORIZE", "")
        .assert();
    run.success().stdout("4 passed, 0 skipped\n");
}

#[test]
fn swapped_phi_inputs_are_caught() {
    let directory = tempdir().unwrap();
    let run = fuzz_with_fault(directory.path(), SWAP_PHI_INPUTS).arg("--reduce-seconds=0").assert();
    let folder = reproducer(directory.path());
    run.code(1).stderr(contains("the output differs").and(contains(folder.to_str().unwrap())));
    command(folder.join("replay.sh")).assert().code(1).stderr(contains("the output differs"));
}

#[test]
fn a_failure_is_reduced_to_a_sound_program() {
    let directory = tempdir().unwrap();
    let input = directory.path().join("small.ll");
    fs::write(&input, SMALL_PROGRAM).unwrap();
    let mut faulty = fuzz_with_fault(directory.path(), SWAP_PHI_INPUTS);
    faulty.args(["--reduce-seconds=3600", "--replay"]).arg(input).assert().code(1);
    let folder = reproducer(directory.path());
    let text = fs::read_to_string(folder.join("reduced.ll")).unwrap();
    assert!(text.contains("phi") && !text.contains("unrelated"), "{text}");
    command(folder.join("replay.sh")).assert().code(1).stderr(contains("the output differs"));

    // The fault lies in the wrapper, not in what reduction left of the program.
    let reduced = folder.join("reduced.ll");
    assert_ne!(stdout(llvm_tool("lli").arg(&reduced).assert()), "");
    let run = fuzz(&folder).args(["ssa-mem2reg", "--replay"]).arg(reduced).assert();
    run.success().stdout("passed\n");
}

#[test]
fn a_flag_that_does_not_hold_is_caught() {
    let directory = tempdir().unwrap();
    let mut fuzz = fuzz_with_fault(directory.path(), "s/= shl i/= shl nsw i/");
    fuzz.arg("--reduce-seconds=0").assert().code(1).stderr(contains("the output differs"));
}

#[test]
fn a_change_in_a_second_run_fails_only_on_request() {
    let directory = tempdir().unwrap();
    let renaming = || fuzz_with_fault(directory.path(), "s/@checksum/@checksum_/");
    renaming().arg("--count=1").assert().success();
    let run = renaming().args(["--idempotent", "--reduce-seconds=0"]).assert();
    run.code(1).stderr(contains("a second run changes the IR"));
}

#[test]
fn a_misspelt_pipeline_is_refused() {
    let out = tempdir().unwrap();
    let run = fuzz(out.path()).arg("ssa-mem2reg<prunde>").assert();
    run.code(1).stderr(contains("prunde").and(contains("reducing").not()));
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
    let guarding = "ssa-range-fold<checks>,ssa-guard<force;trace>";
    let [traced, optimized] = [guarding, "default<O2>"].map(run_after);
    assert!(traced.stdout == optimized.stdout);
    let log = String::from_utf8(traced.stderr).unwrap();
    let both = log.lines().filter(|it| !it.contains(" 0 passed") && !it.contains(" 0 failed"));
    assert!(both.count() >= 12, "{log}");
}

/// Edits what `ssa-guard` has made of each nest. Only the values that it has added are numbered.
fn assert_fault_in_guard_is_caught(options: &str, edit: &str) {
    let directory = tempdir().unwrap();
    let script = format!("/^define .*@f[0-9]+\\(/,/^}}/{{\n{edit}\n}}");
    // With the verifier, an edit that breaks the IR does not pass for another output.
    let filter = format!("sed -E '{script}' | '{}' -S", llvm_path("opt").display());
    let mut fuzz = fuzz_with_filter(directory.path(), &filter);
    fuzz.arg(format!("instnamer,ssa-guard<force;no-cleanup{options}>"));
    fuzz.args(["--generator=nests", "--count=12", "--reduce-seconds=0"]);
    fuzz.assert().code(1).stderr(contains("the output differs"));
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

/// Seed 0 is for this machine, and seed 1 is big-endian.
fn fuzz_aggregates(directory: &Path, filter: &str, seed: usize) -> Command {
    let mut fuzz = fuzz_with_filter(directory, filter);
    fuzz.args(["verify", "--generator=aggregates", "--count=1", "--reduce-seconds=0"]);
    fuzz.arg(format!("--seed={seed}"));
    fuzz
}

#[test]
fn poison_that_spoils_its_neighbours_is_caught_in_both_byte_orders() {
    // Short copies go through one integer. Machine code would still copy the right bits.
    let widen = r#"awk '/call void @llvm.memcpy.* i64 ([1-9]|1[0-6]), i1 false/ {
        gsub(/align [0-9]+ |[(),]/, " ")
        print "%wide" NR " = load i" 8 * $9 ", ptr " $7 ", align 1"
        $0 = "store i" 8 * $9 " %wide" NR ", ptr " $5 ", align 1"
    } 1' | sed -E 's/^(%wide|store)/  &/'"#;
    for seed in [0, 1] {
        let directory = tempdir().unwrap();
        fuzz_aggregates(directory.path(), widen, seed)
            .assert()
            .code(1)
            .stderr(contains("is poison"));
    }
}

#[test]
fn an_unwritten_byte_that_becomes_poison_is_caught() {
    let directory = tempdir().unwrap();
    let edit = r"sed -E 's/(%.*) = alloca (.*), align.*/&\n  store \2 poison, ptr \1, align 1/'";
    fuzz_aggregates(directory.path(), edit, 0).assert().code(1).stderr(contains("is poison"));
}

#[test]
fn the_wrong_byte_order_is_caught() {
    let directory = tempdir().unwrap();
    let mut fuzz = fuzz_aggregates(directory.path(), "sed '/^target datalayout/s/E/e/'", 1);
    fuzz.assert().code(1).stderr(contains("the output differs"));
}

#[test]
fn random_aggregates_are_defined_and_the_model_agrees_with_machine_code() {
    let out = tempdir().unwrap();
    let run =
        fuzz(out.path()).args(["ssa-mem2reg", "--generator=aggregates", "--count=3"]).assert();
    run.success().stdout("3 passed, 0 skipped\n");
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
