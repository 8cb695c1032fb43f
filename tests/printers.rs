//! Scripts can read every printer: its text goes where `output=` says, and arrives whole.

mod common;

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::assert::Assert;
use common::catalog::{Pass, printers};
use common::{
    command, compile_for_thin_lto, llvm_tool, opt, plugin_flag, project_path, stderr, stdout,
};
use tempfile::tempdir;

/// Has loops and allocas, so that the printers have something to say.
const PROGRAM: &str = "workloads/checked.c";

fn files_in(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn sorted<'a>(pieces: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut pieces = Vec::from_iter(pieces);
    pieces.sort_unstable();
    pieces
}

/// Without `output=`, it writes a file for each function.
fn draws(printer: &Pass) -> bool {
    printer.takes("dir")
}

#[test]
fn output_moves_the_text_and_nothing_else() {
    let inputs = tempdir().unwrap();
    let (module, file) = (inputs.path().join("module.bc"), inputs.path().join("printed"));
    compile_for_thin_lto(PROGRAM, "main", &module);
    let mut silent = Vec::new();
    for printer in printers() {
        let (mode, folder) = (printer.fullest(), tempdir().unwrap());
        let run = |mode: &str| {
            let mut opt = opt(&printer.prepared(mode));
            opt.args(["-verify-each=false", "-disable-output"]).arg(&module).current_dir(&folder);
            opt.assert().append_context("mode", mode.to_owned())
        };
        let text = stdout(run(&printer.with(mode, "output=-")).stderr(""));
        fs::write(&file, "stale").unwrap();
        let to_file = printer.with(mode, &format!("output={}", file.display()));
        run(&to_file).success().stdout("").stderr("");
        assert!(fs::read_to_string(&file).unwrap() == text, "{to_file}");
        assert!(files_in(folder.path()).is_empty(), "{to_file}");

        let by_default = stderr(run(mode).stdout(""));
        if draws(printer) {
            let read = |path| fs::read_to_string(path).unwrap();
            let drawn = String::from_iter(files_in(folder.path()).into_iter().map(read));
            assert!(sorted(drawn.split("digraph")) == sorted(text.split("digraph")), "{mode}");
        } else {
            assert!(by_default == text, "{mode}");
        }
        silent.extend(text.is_empty().then_some(mode));
    }
    assert!(silent.len() < printers().count() / 2, "nothing to compare for {silent:?}");
}

/// Each backend of a ThinLTO link parses the pipeline anew, and runs it on a thread of its own.
#[test]
fn text_stays_whole_in_a_threaded_link() {
    const MODULES: usize = 6;
    let folder = tempdir().unwrap();
    let objects = Vec::from_iter((0..MODULES).map(|it| folder.path().join(format!("{it}.o"))));
    for (index, object) in objects.iter().enumerate() {
        compile_for_thin_lto(PROGRAM, &format!("main{index}"), object);
    }
    let link = |jobs: usize, output: Option<&str>| -> Assert {
        let spell = |printer: &Pass| match output {
            Some(path) => Some(printer.with(&printer.name, &format!("output={path}"))),
            None => (!draws(printer)).then(|| printer.name.clone()),
        };
        let pipeline = Vec::from_iter(printers().filter_map(spell)).join(",");
        let mut lld = llvm_tool("ld.lld");
        lld.args(["-shared", "--allow-multiple-definition", "--lto-CGO0"]).args(&objects);
        lld.args([plugin_flag("--load-pass-plugin"), format!("--thinlto-jobs={jobs}")]);
        lld.arg(format!("--lto-newpm-passes=function(sroa),{pipeline}"));
        lld.current_dir(&folder).assert()
    };
    let help = stderr(opt("print<ssa-help>").arg("-disable-output").write_stdin("").assert());
    let assert_whole = |threaded: &str, serial: &str| {
        assert!(sorted(threaded.lines()) == sorted(serial.lines()), "lines are torn or lost");
        // The help is longer than what a pipe takes in one piece.
        assert!(serial.matches(&help).count() >= MODULES);
        assert_eq!(threaded.matches(&help).count(), serial.matches(&help).count());
        for (start, _) in serial.match_indices("digraph ") {
            let graph = serial[start..].split_inclusive("\n}\n").next().unwrap();
            assert!(threaded.contains(graph), "this is torn:\n{graph}");
        }
    };

    let serial = stdout(link(1, Some("-")).stderr(""));
    assert!(serial.contains("digraph "));
    assert_whole(&stdout(link(MODULES, Some("-")).stderr("")), &serial);

    let file = folder.path().join("printed");
    fs::write(&file, "stale\n").unwrap();
    link(MODULES, Some("printed")).success().stdout("").stderr("");
    assert_whole(&fs::read_to_string(file).unwrap(), &serial);

    assert_whole(&stderr(link(MODULES, None)), &stderr(link(1, None)));
}

#[test]
fn names_stay_text_in_json_and_dot() {
    let folder = tempdir().unwrap();
    let run = |mode: &str| {
        let module = project_path("tests/rules/awkward.ll");
        opt(mode).arg("-disable-output").arg(module).current_dir(&folder).assert()
    };
    let mut naming = Vec::new();
    for printer in printers().filter(|printer| printer.takes("json")) {
        let lines = stderr(run(&printer.with(printer.plainest(), "json")));
        let parsed = lines.lines().map(|line| line.parse::<serde_json::Value>().unwrap());
        if parsed.filter(|it| it.to_string().contains("label=<b>")).count() == 1 {
            naming.push(printer.name.as_str());
        }
    }
    for printer in ["print<ssa-ranges>", "print<ssa-regions>", "print<ssa-dsg>"] {
        assert!(naming.contains(&printer), "{printer} loses the name");
    }

    for printer in printers().filter(|printer| draws(printer)) {
        run(printer.plainest()).success();
    }
    let files = files_in(folder.path());
    let drawn = stdout(command("dot").arg("-Tsvg").args(files).assert().stderr(""));
    assert!(drawn.contains("label=&lt;b&gt;") && !drawn.contains("<title>x</title>"), "{drawn}");
}
