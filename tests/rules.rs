//! The rules that every pass keeps, checked on each pass that is declared.

mod common;

use std::fs;
use std::path::{Path, PathBuf};

use common::catalog::{Kind, Pass, of_kind, passes, transforms};
use common::{
    command, compile_for_thin_lto, llvm_path, llvm_tool, opt, plugin_flag, project_path, python,
    stderr, stdout,
};
use predicates::str::contains;
use tempfile::tempdir;

const TRIVIAL: &str = "define void @f() { ret void }";

/// A real program as bitcode, with the functions of `work.ll` added, which have debug info.
fn with_work(program: &str, flavour: &str) -> Vec<u8> {
    let module = stdout(python().args(["-m", "harness", "module", program, flavour]).assert());
    let work = stdout(opt("debugify").arg("-S").arg(project_path("tests/rules/work.ll")).assert());
    let linked = llvm_tool("llvm-link").args([module.trim(), "-"]).write_stdin(work).assert();
    linked.success().get_output().stdout.clone()
}

fn awkward_module() -> PathBuf {
    project_path("tests/rules/awkward.ll")
}

/// A transform gives valid IR. Only a verifier, or a pass that needs another, may refuse, by name.
#[test]
fn all_valid_ir_is_input() {
    let folder = tempdir().unwrap();
    for pass in passes() {
        let may_refuse = pass.kind == Kind::Verifier || pass.needs.is_some();
        for mode in &pass.modes {
            let mut opt = opt(mode);
            let run =
                opt.arg("-disable-output").arg(awkward_module()).current_dir(&folder).assert();
            if may_refuse && !run.get_output().status.success() {
                let error = String::from_utf8_lossy(&run.code(1).get_output().stderr).into_owned();
                assert!(error.contains(&format!("{} on @", pass.name)), "{error}");
                assert!(!error.contains("internal error"), "{error}");
            } else {
                run.success();
            }
        }
    }
}

#[test]
fn an_alias_analysis_takes_all_valid_ir_and_answers_alike_each_time() {
    let (module, folder) = (with_work("checked", "O0"), tempdir().unwrap());
    let checked = folder.path().join("checked.bc");
    fs::write(&checked, module).unwrap();
    let requirements = of_kind(Kind::Request).filter(|it| it.name.starts_with("require<"));
    let requirements = Vec::from_iter(requirements.map(Pass::plainest)).join(",");
    for analysis in of_kind(Kind::AliasAnalysis) {
        let answers = |analyses: &str, module: &Path| {
            let mut opt = opt(&format!("function(sroa),{requirements},function(aa-eval)"));
            opt.args([&format!("-aa-pipeline={analyses}"), "-print-all-alias-modref-info"]);
            stderr(opt.arg("-disable-output").arg(module).assert())
        };
        let name = &analysis.name;
        assert!(!answers(name, &awkward_module()).contains("libssa: warning"), "{name}");
        let once = answers(name, &checked);
        assert!(once.contains("NoAlias:"), "{name} knows nothing");
        assert!(once == answers(name, &checked), "{name} is not deterministic");
    }
}

/// An unsplit coroutine is what most passes have to turn down.
#[test]
fn a_refused_function_is_untouched_and_the_remark_names_the_pass() {
    let (folder, mut refusals) = (tempdir().unwrap(), 0);
    let (module, remarks) =
        (project_path("llvm-tests/plugin/coroutine.ll"), folder.path().join("r"));
    let after = |pipeline: String| {
        let mut opt = opt(&pipeline);
        stdout(opt.arg("-pass-remarks-output").arg(&remarks).arg("-S").arg(&module).assert())
    };
    let before = after("sroa".to_owned());
    for pass in transforms().filter(|pass| pass.needs.is_none()) {
        let result = after(format!("sroa,{}", pass.fullest()));
        let said = fs::read_to_string(&remarks).unwrap();
        let mut speakers = said.lines().filter_map(|line| line.strip_prefix("Pass:"));
        assert!(speakers.all(|name| name.trim() == pass.name), "{said}");
        if said.contains("!Missed") {
            refusals += 1;
            assert_eq!(result, before, "{}", pass.name);
        }
    }
    assert!(refusals >= 6);
}

#[test]
fn the_pass_manager_knows_each_pass_by_its_name() {
    let folder = tempdir().unwrap();
    for pass @ Pass { name, .. } in passes() {
        let mut opt = opt(pass.fullest());
        opt.args([&format!("-print-after={name}"), "-time-passes", "-opt-bisect-limit=9"]);
        opt.args(["-time-trace", "-time-trace-granularity=0", "-time-trace-file=trace"]);
        opt.arg("-disable-output").current_dir(&folder);
        let log = stderr(opt.write_stdin(TRIVIAL).assert());
        let trace = fs::read_to_string(folder.path().join("trace")).unwrap();
        assert!(log.contains(&format!("IR Dump After {name} on ")), "{log}");
        assert!(log.contains(&format!("%)  {name}\n")) || log.contains(&format!("-  {name}\n")));
        assert!(trace.contains(&format!("\"name\":\"{name}\"")), "{trace}");
        let can_be_bisected = log.contains(&format!("running pass (1) {name} on "));
        assert_eq!(can_be_bisected, pass.kind == Kind::Transform, "{name}");
    }
}

#[test]
fn a_bad_parameter_is_named() {
    for pass in passes() {
        let assert = opt(&pass.with(&pass.name, "bogus")).arg("-S").write_stdin("").assert();
        assert.code(1).stderr(contains("unknown parameter 'bogus'"));
    }
}

fn printed_pipeline(pipeline: &str) -> String {
    let flags = ["-verify-each=false", "-disable-verify", "-disable-output"];
    stdout(opt(pipeline).args(flags).arg("-print-pipeline-passes").write_stdin("").assert())
}

#[test]
fn a_printed_pipeline_parses_again() {
    for in_function in [false, true] {
        let fitting = passes().filter(|pass| pass.in_function_pipelines || !in_function);
        let modes = Vec::from_iter(fitting.flat_map(|pass| pass.modes.clone()));
        let manager = if in_function { "function" } else { "module" };
        let printed = printed_pipeline(&format!("{manager}({})", modes.join(",")));
        assert!(modes.iter().all(|mode| printed.contains(mode)), "{printed}");
        assert_eq!(printed_pipeline(printed.trim()), printed);
    }
}

#[test]
fn debug_info_does_not_change_the_code() {
    let whole = with_work("lua", "O2-g");
    // The interpreter's `indirectbr` cannot be given structure.
    let extract = llvm_tool("llvm-extract")
        .args(["--delete", "--func=luaV_execute", "-o", "-"])
        .write_stdin(&*whole)
        .assert();
    let structurable = extract.success().get_output().stdout.clone();
    for pass in transforms() {
        let code = |pipeline: String| {
            let input = if pass.needs.is_some() { &structurable } else { &whole };
            let text = stdout(
                opt(&pipeline).args(["-verify-each=false", "-S"]).write_stdin(&**input).assert(),
            );
            // Stripping late leaves metadata numbered otherwise.
            let lines = text.lines().filter(|line| line.starts_with("  "));
            Vec::from_iter(lines.map(|line| line.split(", !").next().unwrap().to_owned()))
        };
        let passes = format!("function({},{})", pass.before(), pass.fullest());
        let with = code(format!("{passes},strip"));
        assert!(with == code(format!("strip,{passes},strip")), "{} depends on it", pass.name);
    }
}

/// Whether the pass changes a module, which it must do alike each time.
///
/// Addresses differ from one process to the next. LLVM hashes the IR and the CFG around each pass,
/// and aborts if it changed more than it owned up to.
fn changes_deterministically(pass: &Pass, before: &str, module: &[u8]) -> bool {
    let folder = tempdir().unwrap();
    let run = |own: &str| {
        let mut opt = opt(&format!("function({before}),{own}"));
        opt.args(["-verify-analysis-invalidation", "-S"]).current_dir(&folder);
        opt.write_stdin(module).assert().success().get_output().clone()
    };
    let once = run(pass.fullest());
    assert!(once == run(pass.fullest()), "{} is not deterministic", pass.name);
    once.stdout != run("no-op-module").stdout
}

/// The files of `llvm-tests/` that run the pass, with their text.
fn lit_tests_of(pass: &Pass) -> Vec<(PathBuf, String)> {
    let entries = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
    let files = entries(project_path("llvm-tests")).flat_map(|folder| entries(folder.path()));
    let texts = files.filter_map(|file| Some((file.path(), fs::read_to_string(file.path()).ok()?)));
    let runs_it = |line: &str| {
        (line.contains("RUN:") || line.contains("DEFINE:")) && line.contains(&pass.name)
    };
    texts.filter(|(_, text)| text.lines().any(runs_it)).collect()
}

/// A transform that finds no work in the shared module is tried on the inputs of its lit tests.
/// On those that are not plain IR, lit itself checks that changes are reported.
#[test]
fn output_is_deterministic_and_changes_are_reported() {
    let (module, mut idle) = (with_work("checked", "O0"), Vec::new());
    for pass @ Pass { name, .. } in passes() {
        match (changes_deterministically(pass, &pass.before(), &module), pass.kind) {
            (false, Kind::Transform) => idle.push(pass),
            (changes, kind) => assert_eq!(changes, kind == Kind::Transform, "{name}"),
        }
    }
    assert!(idle.len() < transforms().count() / 2, "the shared module has too little work");
    for pass in idle {
        let tests = lit_tests_of(pass);
        assert!(!tests.is_empty(), "{} changes nothing here, and has no lit test", pass.name);
        let before = pass.needs.as_deref().unwrap_or("no-op-function");
        for (path, text) in tests {
            // Some are not IR, and some are there to be refused.
            let mut trial = opt(&format!("function({before}),{}", pass.fullest()));
            if trial.arg("-disable-output").arg(path).output().unwrap().status.success() {
                changes_deterministically(pass, before, text.as_bytes());
            }
        }
    }
}

/// It is the job of a request to change what is cached.
#[test]
fn a_pass_that_changes_nothing_keeps_all_analyses() {
    let folder = tempdir().unwrap();
    for pass in passes().filter(|pass| pass.kind != Kind::Request) {
        let mut opt = opt(&format!("function(require<memdep>),{}", pass.fullest()));
        opt.args(["-debug-pass-manager", "-disable-output"]).current_dir(&folder);
        let log = stderr(opt.write_stdin(TRIVIAL).assert());
        assert!(log.contains(&format!("Running pass: {}", pass.name)), "{log}");
        assert!(!log.contains("Invalidating"), "{log}");
    }
}

#[test]
fn transforms_leave_optnone_alone() {
    let source = project_path("workloads/checked.c");
    let module = stdout(
        llvm_tool("clang").args(["-O0", "-S", "-emit-llvm", "-o", "-"]).arg(source).assert(),
    );
    let after = |pipeline: &str| stdout(opt(pipeline).arg("-S").write_stdin(&*module).assert());
    let before = after("verify");
    for mode in transforms().map(Pass::fullest) {
        assert!(after(mode) == before, "{mode} changes an optnone function");
    }
}

/// Each transform starts from the same module, since one could undo or multiply the work of the
/// next. LLVM's passes stay out: some recurse, or are quadratic here.
#[test]
fn depth_needs_no_stack() {
    let shape =
        python().arg(project_path("scripts/harness/shapes.py")).args(["if-nest", "10000"]).assert();
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("slots.ll"), stdout(shape)).unwrap();
    let run = |pipeline: &str, arguments: &[&str]| {
        let mut opt = command("sh");
        opt.args(["-c", r#"ulimit -s 256 && exec "$@" 2> log"#, "sh"]).arg(llvm_path("opt"));
        opt.args([plugin_flag("-load-pass-plugin"), format!("-passes={pipeline}")]);
        opt.args(arguments).current_dir(&folder).assert().success();
    };
    let with_needs = |pass: &Pass| {
        Vec::from_iter(pass.needs.as_deref().into_iter().chain([pass.plainest()])).join(",")
    };
    run("ssa-mem2reg", &["slots.ll", "-o", "phis.bc"]);
    let (alone, readers): (Vec<_>, Vec<_>) =
        passes().partition(|pass| pass.kind == Kind::Transform || pass.needs.is_some());
    let readers = Vec::from_iter(readers.into_iter().map(Pass::plainest)).join(",");
    for pipeline in alone.into_iter().map(with_needs).chain([readers]) {
        run(&pipeline, &["phis.bc", "-disable-output"]);
    }
}

/// ThinLTO runs one pipeline for each module, side by side.
#[test]
fn threads_give_what_one_thread_gives() {
    let folder = tempdir().unwrap();
    let (program, work) = ("workloads/checked.c", "tests/rules/work.ll");
    let objects =
        [("a", work), ("b", work), ("c", program), ("d", program)].map(|(name, source)| {
            let object = folder.path().join(format!("{name}.o"));
            compile_for_thin_lto(source, name, &object);
            object
        });
    let pipeline = transforms().map(|pass| format!("{},{}", pass.before(), pass.fullest()));
    let pipeline = format!("--lto-newpm-passes=function({})", Vec::from_iter(pipeline).join(","));
    let link = |jobs: &str| {
        let library = folder.path().join(format!("{jobs}.so"));
        let mut lld = llvm_tool("ld.lld");
        lld.args([
            "-shared",
            "--allow-multiple-definition",
            "--lto-CGO0",
            &plugin_flag("--load-pass-plugin"),
            &pipeline,
            &format!("--thinlto-jobs={jobs}"),
        ]);
        lld.args(&objects).arg("-o").arg(&library).assert().success();
        fs::read(library).unwrap()
    };
    let threaded = link("4");
    assert!(threaded == link("1") && threaded.windows(9).any(|it| it == b"ssa.cf.if"));
}
