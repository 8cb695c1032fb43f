//! The rules that every pass keeps, checked over the whole table of passes.

mod common;

use std::path::PathBuf;

use common::{
    command, llvm_path, llvm_tool, opt, plugin_flag, project_path, python, stderr, stdout,
};
use predicates::prelude::*;
use predicates::str::contains;
use tempfile::tempdir;

/// Every name that `print<ssa-help>` lists.
fn passes() -> Vec<String> {
    let help = stderr(opt("print<ssa-help>").arg("-disable-output").write_stdin("").assert());
    let rows = help.lines().filter(|line| {
        line.contains("ssa-") && !line.starts_with([' ', '-']) && !line.contains(' ')
    });
    let names: Vec<_> = rows.map(str::to_owned).collect();
    assert!(
        ["ssa-mem2reg", "dot-ssa-dsg", "verify<ssa-structured>"]
            .iter()
            .all(|it| names.iter().any(|name| name == it))
    );
    names
}

fn is_transform(pass: &str) -> bool {
    pass.starts_with("ssa-")
}

/// What gives a pass work to do on clang's unoptimized output, and the pass with what it needs.
fn steps(pass: &str) -> (&'static str, String) {
    match pass {
        "ssa-mem2reg" | "print<ssa-idf>" => ("no-op-function", pass.to_owned()),
        "ssa-reuse" => ("sroa,early-cse,simplifycfg,loop-rotate", format!("{pass}<force>")),
        "ssa-structurize" => ("sroa,lcssa", format!("{pass}<while;peel>")),
        "ssa-version-regions" => ("sroa", format!("{pass}<guard=guard;via-slots>")),
        "ssa-annotate-cf" | "verify<ssa-structured>" => {
            ("sroa,ssa-structurize<no-switch>", pass.to_owned())
        }
        _ => ("sroa,lcssa", pass.to_owned()),
    }
}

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

/// A transform gives valid IR. Only those that demand structure may refuse, by name.
#[test]
fn all_valid_ir_is_input() {
    let folder = tempdir().unwrap();
    for pass in passes() {
        let mut opt = opt(&steps(&pass).1);
        let run = opt.arg("-disable-output").arg(awkward_module()).current_dir(&folder).assert();
        if steps(&pass).0.contains("ssa-structurize") {
            run.code(1).stderr(contains(format!("{pass} on @")).and(contains("not structured")));
        } else {
            run.success();
        }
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
    for pass in passes().iter().filter(|it| is_transform(it) && *it != "ssa-annotate-cf") {
        let result = after(format!("sroa,{}", steps(pass).1));
        let said = std::fs::read_to_string(&remarks).unwrap();
        let mut speakers = said.lines().filter_map(|line| line.strip_prefix("Pass:"));
        assert!(speakers.all(|name| name.trim() == pass), "{said}");
        if said.contains("!Missed") {
            refusals += 1;
            assert_eq!(result, before, "{pass}");
        }
    }
    assert!(refusals >= 6);
}

#[test]
fn names_stay_text_in_json_and_dot() {
    let folder = tempdir().unwrap();
    let run = |pass: &str| {
        opt(pass).arg("-disable-output").arg(awkward_module()).current_dir(&folder).assert()
    };
    let help = stderr(run("print<ssa-help>"));
    let with_json = help.split("\n\n").filter(|entry| entry.contains("\n    json "));
    let printers = Vec::from_iter(with_json.filter_map(|entry| entry.lines().next()));
    assert!(printers.contains(&"print<ssa-dsg>"));
    for printer in printers {
        let lines = stderr(run(&format!("{printer}<json>")));
        let parsed = lines.lines().map(|line| line.parse::<serde_json::Value>().unwrap());
        assert!(parsed.filter(|it| it.to_string().contains("label=<b>")).count() == 1, "{printer}");
    }

    for pass in passes().iter().filter(|pass| pass.starts_with("dot-")) {
        run(pass).success();
    }
    let files = Vec::from_iter(std::fs::read_dir(&folder).unwrap().map(|it| it.unwrap().path()));
    let drawn = stdout(command("dot").arg("-Tsvg").args(files).assert().stderr(""));
    assert!(drawn.contains("label=&lt;b&gt;") && !drawn.contains("<title>x</title>"), "{drawn}");
}

#[test]
fn the_pass_manager_knows_each_pass_by_its_name() {
    let folder = tempdir().unwrap();
    for pass in passes() {
        let mut opt = opt(&steps(&pass).1);
        opt.args([&format!("-print-after={pass}"), "-time-passes", "-opt-bisect-limit=9"]);
        opt.args(["-time-trace", "-time-trace-granularity=0", "-time-trace-file=trace"]);
        opt.arg("-disable-output").current_dir(&folder);
        let log = stderr(opt.write_stdin("define void @f() { ret void }").assert());
        let trace = std::fs::read_to_string(folder.path().join("trace")).unwrap();
        assert!(log.contains(&format!("IR Dump After {pass} on ")), "{log}");
        assert!(log.contains(&format!("%)  {pass}\n")) || log.contains(&format!("-  {pass}\n")));
        assert!(trace.contains(&format!("\"name\":\"{pass}\"")), "{trace}");
        // Bisection skips no printer.
        assert_eq!(log.contains(&format!("running pass (1) {pass} on ")), is_transform(&pass));
    }
}

#[test]
fn a_bad_parameter_is_named() {
    for pass in passes() {
        let assert = opt(&format!("{pass}<bogus>")).arg("-S").write_stdin("").assert();
        assert.code(1).stderr(contains("unknown parameter 'bogus'"));
    }
}

#[test]
fn a_printed_pipeline_parses_again() {
    let print = |pipeline: &str| {
        let flags = ["-verify-each=false", "-disable-verify", "-disable-output"];
        stdout(opt(pipeline).args(flags).arg("-print-pipeline-passes").write_stdin("").assert())
    };
    let printed = print(&passes().join(","));
    assert!(passes().iter().all(|pass| printed.contains(pass)));
    assert_eq!(print(printed.trim()), printed);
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
    for pass in passes().iter().filter(|pass| is_transform(pass)) {
        let code = |pipeline: String| {
            let input = if pass == "ssa-annotate-cf" { &structurable } else { &whole };
            let text = stdout(
                opt(&pipeline).args(["-verify-each=false", "-S"]).write_stdin(&**input).assert(),
            );
            // Stripping late leaves metadata numbered otherwise.
            let lines = text.lines().filter(|line| line.starts_with("  "));
            Vec::from_iter(lines.map(|line| line.split(", !").next().unwrap().to_owned()))
        };
        let (before, own) = steps(pass);
        let with = code(format!("function({before},{own}),strip"));
        assert!(
            with == code(format!("strip,function({before},{own}),strip")),
            "{pass} depends on it"
        );
    }
}

/// Addresses differ from one process to the next. LLVM hashes the IR and the CFG around each pass,
/// and aborts if it changed more than it owned up to.
#[test]
fn output_is_deterministic_and_changes_are_reported() {
    let (module, folder) = (with_work("checked", "O0"), tempdir().unwrap());
    for pass in passes() {
        let (before, own) = steps(&pass);
        let run = |own: &str| {
            let mut opt = opt(&format!("function({before}),{own}"));
            opt.args(["-verify-analysis-invalidation", "-S"]).current_dir(&folder);
            opt.write_stdin(&*module).assert().success().get_output().clone()
        };
        let once = run(&own);
        assert!(once == run(&own), "{pass} is not deterministic");
        let changes = once.stdout != run("no-op-module").stdout;
        assert_eq!(changes, is_transform(&pass), "{pass}");
    }
}

#[test]
fn a_pass_that_changes_nothing_keeps_all_analyses() {
    for pass in passes() {
        let folder = tempdir().unwrap();
        let mut opt = opt(&format!("function(require<memdep>),{}", steps(&pass).1));
        opt.args(["-debug-pass-manager", "-disable-output"]).current_dir(&folder);
        let log = stderr(opt.write_stdin("define void @f() { ret void }").assert());
        assert!(
            log.contains(&format!("Running pass: {pass}")) && !log.contains("Invalidating"),
            "{log}"
        );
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
    for pass in passes().iter().filter(|pass| is_transform(pass)) {
        assert!(after(&steps(pass).1) == before, "{pass} changes an optnone function");
    }
}

#[test]
fn depth_needs_no_stack() {
    let shape =
        python().arg(project_path("scripts/harness/shapes.py")).args(["if-nest", "20000"]).assert();
    let (folder, passes) = (tempdir().unwrap(), passes());
    // These come last, since the others would undo their work or have no end of it.
    let is_late = |pass: &String| ["ssa-range-assert", "ssa-demote"].contains(&pass.as_str());
    let (late, early): (Vec<_>, Vec<_>) = passes.into_iter().partition(is_late);
    let pipeline = Vec::from_iter(early.iter().chain(&late).map(|pass| steps(pass).1)).join(",");
    let mut opt = command("sh");
    opt.args(["-c", r#"ulimit -s 256 && exec "$@" 2> log"#, "sh"])
        .arg(llvm_path("opt"))
        .current_dir(&folder);
    opt.args([
        &plugin_flag("-load-pass-plugin"),
        &format!("-passes={pipeline}"),
        "-disable-output",
    ]);
    opt.write_stdin(stdout(shape)).assert().success();
}

/// ThinLTO runs one pipeline for each module, side by side.
#[test]
fn threads_give_what_one_thread_gives() {
    let folder = tempdir().unwrap();
    let (program, work) = ("workloads/checked.c", "tests/rules/work.ll");
    let objects =
        [("a", work), ("b", work), ("c", program), ("d", program)].map(|(name, source)| {
            let object = folder.path().join(format!("{name}.o"));
            let mut clang = llvm_tool("clang");
            clang.args(["-O1", "-Xclang", "-disable-llvm-passes", "-flto=thin", "-fPIC", "-c"]);
            clang
                .arg(format!("-Dmain={name}"))
                .arg(project_path(source))
                .arg("-o")
                .arg(&object)
                .assert()
                .success();
            object
        });
    let transforms = passes().into_iter().filter(|pass| is_transform(pass));
    let pipeline =
        transforms.map(|pass| steps(&pass)).map(|(before, own)| format!("{before},{own}"));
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
        std::fs::read(library).unwrap()
    };
    let threaded = link("4");
    assert!(threaded == link("1") && threaded.windows(9).any(|it| it == b"ssa.cf.if"));
}
