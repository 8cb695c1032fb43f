//! The rules that every pass keeps, checked over the whole table of passes.

mod common;

use std::path::Path;

use common::{opt, python, stderr, stdout};
use predicates::str::contains;

/// Every name that `print<ssa-help>` lists.
fn passes() -> Vec<String> {
    let help = stderr(opt("print<ssa-help>").arg("-disable-output").write_stdin("").assert());
    let names = help.lines().filter(|line| line.starts_with("ssa-") || line.starts_with("print<"));
    let names: Vec<_> = names.map(str::to_owned).collect();
    assert!(names.iter().any(|name| name == "ssa-mem2reg"));
    names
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

/// Each side is a process of its own, so this also finds output that depends on addresses.
#[test]
fn debug_info_does_not_change_the_code() {
    let module = stdout(python().args(["-m", "harness", "module", "lua", "O2-g"]).assert());
    let code = |pipeline: String| {
        let flags = ["-verify-each=false", "-S"];
        let text = stdout(opt(&pipeline).args(flags).arg(Path::new(module.trim())).assert());
        // Stripping late leaves metadata numbered otherwise.
        let lines = text.lines().filter(|line| line.starts_with("  "));
        Vec::from_iter(lines.map(|line| line.split(", !").next().unwrap().to_owned()))
    };
    for pass in passes().iter().filter(|pass| pass.starts_with("ssa-")) {
        let steps = match pass.as_str() {
            "ssa-mem2reg" => pass.clone(),
            "ssa-reuse" => "sroa,early-cse,simplifycfg,loop-rotate,ssa-reuse<force>".to_owned(),
            "ssa-version-regions" => format!("sroa,{pass}<guard=guard;via-slots>"),
            "ssa-annotate-cf" => format!("sroa,ssa-structurize<no-switch>,{pass}"),
            _ => format!("sroa,lcssa,{pass}"),
        };
        let with = code(format!("function({steps}),strip"));
        assert!(with == code(format!("strip,function({steps}),strip")), "{pass} depends on it");
    }
}
