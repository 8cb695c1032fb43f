//! `ssa-report` and `cargo ssa report` on real builds, with counts, and on bad input.

use std::fs;

use assert_cmd::Command;
use predicates::prelude::*;
use predicates::str::contains;
use serde_json::{Value, json};

use crate::cargo::rustc_fits;
use crate::common::{llvm_path, stdout};
use crate::sandbox::Sandbox;

const BUILD: &str = "ssa-clang -O2 -g -fsave-optimization-record -pthread";

fn loops(report: &mut Command) -> Vec<Value> {
    let mut data: Value = serde_json::from_str(&stdout(report.arg("--json").assert())).unwrap();
    serde_json::from_value(data["loops"].take()).unwrap()
}

/// The one loop of a function.
#[track_caller]
fn loop_of<'a>(loops: &'a [Value], function: &str) -> &'a Value {
    let own = Vec::from_iter(loops.iter().filter(|each| each["function"] == function));
    assert_eq!(own.len(), 1, "{function} in {loops:#?}");
    own[0]
}

#[test]
fn threads_and_processes_lose_no_counts() {
    for lto in ["-fno-lto", "-flto=thin"] {
        let sandbox = Sandbox::installed();
        sandbox.run(BUILD).args([lto, "counted.c"]).env("SSA_TRACE", "1").assert().success();
        for _ in 0..2 {
            sandbox.command(sandbox.path("a.out")).current_dir("/").assert().success().stderr("");
        }
        let loops = loops(&mut sandbox.run("ssa-report ."));
        assert_eq!(loops[0]["function"], "put", "{lto}");
        let counts = json!({
            "passed": 4000, "failed": 0, "too_short": 0, "fast_trips": 4_000_000, "original_trips": 0
        });
        assert_eq!((&loops[0]["counts"], &loops[0]["warnings"]), (&counts, &json!([])), "{lto}");
        assert_eq!(loop_of(&loops, "work")["counts"]["original_trips"], 4000);
        assert_eq!(loop_of(&loops, "overlaps")["warnings"], json!(["the guard mostly fails"]));
        assert_eq!(loop_of(&loops, "is_short")["warnings"], json!(["too few trips for the guard"]));
    }
}

#[test]
fn counting_needs_no_library_and_keeps_like_functions_apart() {
    let sandbox = Sandbox::installed();
    let sum = "__attribute__((noinline)) static void fill(volatile int *p, int n) { while (n--) *p = n; }";
    sandbox.write("x.c", format!("int open, close; {sum} void x(int n) {{ fill(&open, n); }}"));
    sandbox.write("y.c", format!("int mmap; {sum} void y(int n) {{ fill(&mmap, n); }}"));
    sandbox.write("z.c", "void x(int), y(int); int main(void) { x(7), y(1000); }");
    for _ in 0..2 {
        sandbox.run(BUILD).args(["x.c", "y.c", "z.c"]).env("SSA_TRACE", "1").assert().success();
        sandbox.command(sandbox.path("a.out")).assert().success();
    }
    let loops = loops(&mut sandbox.run("ssa-report ."));
    let trips = Vec::from_iter(loops.iter().map(|each| &each["counts"]["original_trips"]));
    assert_eq!(trips, [1000, 7]);
}

#[test]
fn a_loop_is_listed_once_and_at_the_users_line() {
    let sandbox = Sandbox::installed();
    let source = "#include <algorithm>\n#include \"../writer.h\"\n\
        void gains(int *a, const int *gain, long n) {\n\
          std::for_each(a, a + n, [&](int &x) { a[x] += *gain; });\n}\n";
    fs::create_dir(sandbox.path("sub")).unwrap();
    sandbox.write("sub/gains.cpp", source);
    sandbox.run(BUILD).args(["-flto=full", "counted.c", "-o", "sub/linked"]).assert().success();
    assert_eq!(loop_of(&loops(&mut sandbox.run("ssa-report sub")), "put")["line"], 7);
    sandbox.run(BUILD).args(["-c", "counted.c", "sub/gains.cpp"]).assert().success();
    let loops = loops(&mut sandbox.run("ssa-report ."));
    assert_eq!(loop_of(&loops, "put")["file"], sandbox.path("writer.h").to_str().unwrap());
    let inlined = loop_of(&loops, "gains");
    assert_eq!((&inlined["line"], &inlined["obstacle"]["name"]), (&json!(4), &json!("InMemory")));

    let page = contains("// &lt;b&gt;&quot;overlapping&quot;&lt;/b&gt; &amp; more");
    sandbox.run("ssa-report --html .").assert().success().stdout(page.and(contains("<b>\"").not()));

    let viewer = llvm_path("../share/opt-viewer/opt-viewer.py");
    let mut python = sandbox.command("/usr/bin/python3");
    python.arg(viewer).args(["-j1", "--demangler=cat", "counted.opt.yaml"]).assert().success();
    let viewed = fs::read_to_string(sandbox.path("html/counted.c.html")).unwrap();
    assert!(viewed.contains("in registers behind"), "{viewed}");
}

#[test]
fn bad_input_gets_its_cause() {
    let sandbox = Sandbox::installed();
    let fails =
        |cause| sandbox.run("ssa-report .").assert().code(1).stdout("").stderr(contains(cause));
    fails("there are no optimization records");

    sandbox.run(BUILD).arg("counted.c").env("SSA_TRACE", "1").assert().success();
    sandbox.write("ssa-counts", "in the way");
    sandbox
        .command(sandbox.path("a.out"))
        .assert()
        .success()
        .stderr(contains("cannot write counts"));
    fs::remove_file(sandbox.path("ssa-counts")).unwrap();
    sandbox.command(sandbox.path("a.out")).assert().success();
    sandbox.run("sed -i s/\\^/+/ writer.h").assert().success();
    sandbox.run(BUILD).arg("counted.c").env("SSA_TRACE", "1").assert().success();
    fails("are from another build: the code has changed");
    fs::remove_dir_all(sandbox.path("ssa-counts")).unwrap();

    let records = fs::read_to_string(sandbox.path("counted.opt.yaml")).unwrap();
    let clean = stdout(sandbox.run("ssa-report .").assert());
    sandbox.write("counted.opt.yaml", format!("\u{feff}{}", records.replace('\n', "\r\n")));
    sandbox.run("ssa-report .").assert().success().stdout(clean);
    sandbox.write("counted.opt.yaml", &records[..records.len() - 9]);
    fails("counted.opt.yaml is truncated");
    sandbox.write("counted.opt.yaml", records.replace("Args:", "Args: ["));
    fails("is malformed");
    sandbox.write("counted.opt.yaml", "name: value\n");
    fails("does not hold optimization records");
}

const MAIN: &str = r#"
mod codec {
    #[inline(never)]
    pub fn put(out: &mut Vec<u8>, input: &[u8]) {
        input.iter().for_each(|byte| out.push(byte ^ 1));
    }
}

fn main() {
    codec::put(&mut Vec::with_capacity(5000), std::hint::black_box(&[7; 5000]));
}
"#;

#[test]
fn cargo_reports_on_a_crate_and_is_steered() {
    if !rustc_fits() {
        return;
    }
    let sandbox = Sandbox::installed();
    sandbox.write("Cargo.toml", "[package]\nname = 'app'\nedition = '2021'\n[workspace]\n");
    fs::create_dir(sandbox.path("src")).unwrap();
    sandbox.write("src/main.rs", MAIN);
    let cargo = |line: &str| {
        let mut cargo = sandbox.run(line);
        cargo.env("CARGO_TARGET_DIR", "target").env_remove("RUSTFLAGS");
        cargo
    };
    cargo("cargo ssa build").assert().success().stderr(contains("the plugin does nothing"));

    cargo("cargo ssa run --release").env("SSA_TRACE", "1").assert().success();
    let traced = loops(cargo("cargo ssa report").env("SSA_TRACE", "1"));
    let put = loop_of(&traced, "app::codec::put");
    assert_eq!((&put["line"], &put["counts"]["fast_trips"]), (&json!(5), &json!(5000)), "{put:#}");
    assert!(put["done"][0]["message"].as_str().unwrap().contains("`out.len`"), "{put:#}");

    let skipped = loops(cargo("cargo ssa report").env("SSA_SKIP", "codec::*"));
    let put = loop_of(&skipped, "app::codec::put");
    assert_eq!((&put["done"], &put["obstacle"]["name"]), (&json!([]), &json!("Skipped")));

    let mut remarks = cargo("cargo ssa build --release");
    let named = contains("src/main.rs:5:").and(contains("(in `app::codec::put`)"));
    remarks.env("RUSTFLAGS", "-Cremark=ssa-guard").assert().success().stderr(named);
    let scheme = || {
        let symbols =
            stdout(sandbox.command(llvm_path("llvm-nm")).arg("target/release/app").assert());
        symbols.lines().find(|line| line.contains("5codec3put")).unwrap().contains(" _R")
    };
    let ours = scheme();
    cargo("cargo build --release").assert().success();
    assert_eq!(ours, scheme());
}

#[test]
fn the_version_names_clang_first_and_the_plugin_last() {
    let plain = stdout(Command::new(llvm_path("clang")).arg("--version").assert());
    let ours = format!("{plain}Plugin: libssa {}\n", env!("CARGO_PKG_VERSION"));
    Sandbox::installed().run("ssa-clang --version").assert().success().stdout(ours);
}

#[test]
fn each_switch_is_in_the_fingerprint() {
    let sandbox = Sandbox::installed();
    let fingerprint = |(name, value)| {
        stdout(sandbox.run("ssa-clang --ssa-fingerprint").env(name, value).assert())
    };
    let settings = [("SSA_SKIP", ""), ("SSA_SKIP", "f"), ("SSA_LIMIT", "1"), ("SSA_TRACE", "1")];
    assert_eq!(std::collections::HashSet::from(settings.map(fingerprint)).len(), settings.len());
}
