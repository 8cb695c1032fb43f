//! Annotated and versioned programs run as before, with the runtime in `workloads/regions.c`.

mod common;

use std::fs;

use assert_cmd::assert::Assert;
use common::{llvm_tool, opt, parse_stats, plugin_flag, project_path, python, stderr, stdout};
use predicates::str::contains;
use tempfile::tempdir;

const ANNOTATION: &str = "mem2reg,ssa-structurize<no-switch>,ssa-annotate-cf";

/// The other shape of loop and the other width of mask.
const NARROW_ANNOTATION: &str =
    "mem2reg,ssa-structurize<while;no-undef;peel;no-switch>,ssa-annotate-cf<mask-bits=32>";

const VIA_SLOTS: &str = "ssa-version-regions<guard=ssa_guard;via-slots>";

/// No mask describes their `indirectbr` and `invoke`.
const UNANNOTATED: &[&str] = &["goto-interpreter", "invokes"];

fn evaluate(script: &str) -> String {
    stdout(python().args(["-c", script]).assert()).trim_end().to_owned()
}

fn shape(family: &str) -> String {
    evaluate(&format!("from harness.shapes import generate; print(generate('{family}', 70))"))
}

fn after(pipeline: &str, module: &str) -> String {
    stdout(opt(pipeline).arg("-S").write_stdin(module).assert())
}

fn runtime() -> String {
    evaluate("from harness.regions import runtime; print(runtime())")
}

fn run(runtime: &str, module: &str) -> Assert {
    let flags = ["-O0", "-jit-kind=mcjit", "-disable-symbolication"];
    llvm_tool("lli").args(flags).arg(format!("-dlopen={runtime}")).write_stdin(module).assert()
}

/// One of the counts that the runtime prints at exit.
fn count(report: &str, name: &str) -> u64 {
    let field = report.split_whitespace().find_map(|it| it.strip_prefix(name)?.strip_prefix('='));
    field.unwrap_or_else(|| panic!("no {name} in: {report}")).parse().unwrap()
}

#[test]
fn annotated_shapes_nest_properly_and_keep_their_checksums() {
    let runtime = runtime();
    let families = evaluate("from harness.shapes import FAMILIES; print(*FAMILIES)");
    for family in families.split(' ').filter(|family| !UNANNOTATED.contains(family)) {
        let before = shape(family);
        let expected = stdout(run(&runtime, &before));
        for pipeline in [ANNOTATION, NARROW_ANNOTATION] {
            let annotated = run(&runtime, &after(pipeline, &before));
            let annotated = annotated.append_context("case", format!("{family}, {pipeline}"));
            let report = stderr(annotated.stdout(expected.clone()));
            assert!(count(&report, "closed") > 0);
        }
    }
}

/// The runtime must report `fault` once `edit` has rewritten each line that calls `callee`.
fn assert_caught(family: &str, callee: &str, edit: fn(&str) -> String, fault: &str) {
    let call = format!("@ssa.cf.{callee}(");
    let rewrite = |line: &str| {
        if line.contains(&call) && line.contains("call ") { edit(line) } else { line.to_owned() }
    };
    let faulty = Vec::from_iter(after(ANNOTATION, &shape(family)).lines().map(rewrite));
    run(&runtime(), &faulty.join("\n")).failure().stderr(contains(fault));
}

#[test]
fn a_missing_end_is_caught() {
    assert_caught(
        "diamond-chain",
        "end",
        |_| String::new(),
        "not that of the innermost open construct",
    );
}

#[test]
fn a_repeated_end_is_caught() {
    let twice = |line: &str| format!("{line}\n{line}");
    assert_caught("diamond-chain", "end", twice, "ssa.cf.end: no construct is open");
}

#[test]
fn a_loop_that_forgets_its_finished_lanes_is_caught() {
    let forget = |line: &str| format!("{}, i64 0)", line.rsplit_once(", i64 ").unwrap().0);
    assert_caught("repeat-until", "break", forget, "exit: a construct is still open");
}

#[test]
#[ignore = "scripts/hunt runs it"]
fn annotated_sqlite_nests_properly_and_keeps_its_output() {
    let directory = tempdir().unwrap();
    let (executable, script) = (directory.path().join("a"), directory.path().join("small.sql"));
    // The same statements on fewer rows: all of them would open nearly two billion constructs.
    let full = fs::read_to_string(project_path("workloads/sqlite.sql")).unwrap();
    assert!(full.contains("LIMIT 40000"));
    fs::write(&script, full.replace("LIMIT 40000", "LIMIT 2000")).unwrap();

    let build = ["-m", "harness", "build", "sqlite", "O0", ANNOTATION];
    python().args(build).arg(&executable).assert().success();
    let mut check = python();
    check.args(["-m", "harness", "check", "sqlite"]).arg(&executable).arg("--script").arg(&script);
    assert!(count(&stderr(check.assert()), "closed") > 0);
}

#[test]
fn versioned_lua_keeps_its_output_whatever_the_guard_answers() {
    let directory = tempdir().unwrap();
    let executable = directory.path().join("a");
    let pipeline = "mem2reg,ssa-version-regions<guard=ssa_guard>";
    let build = ["-m", "harness", "build", "lua", "O0", pipeline];
    python().args(build).arg(&executable).assert().success();
    for (guard, expected) in
        [("always", [false, true]), ("never", [true, false]), ("random", [true, true])]
    {
        let mut check = python();
        check.args(["-m", "harness", "check", "lua"]).arg(&executable).env("SSA_GUARD", guard);
        let report = stderr(check.assert());
        let ran = ["originals", "copies"].map(|version| count(&report, version) > 0);
        assert_eq!(ran, expected, "{guard}: {report}");
    }
}

#[test]
fn promotion_removes_every_slot_again() {
    for program in ["lua", "calculator"] {
        let module = stdout(python().args(["-m", "harness", "module", program, "O0"]).assert());
        let stages = ["ssa-mem2reg", VIA_SLOTS, "ssa-mem2reg"];
        let stages = stages.map(|passes| format!("function({passes}),print<ssa-stats>"));
        let mut opt = llvm_tool("opt");
        opt.args([&plugin_flag("-load-pass-plugin"), module.trim_end(), "-disable-output"]);
        let report = stderr(opt.arg(format!("-passes={}", stages.join(","))).assert());
        let totals = report.lines().filter(|line| line.starts_with("total:"));
        let allocas = Vec::from_iter(totals.map(|line| parse_stats(line)["total"]["allocas"]));
        let [before, versioned, promoted] = allocas[..] else { panic!("{report}") };
        assert!(versioned > before, "{program} got no slot");
        assert_eq!(promoted, before, "{program}");
    }
}
