//! The plugin runs in an LTO link and its jobs, or the user is told that it does not.

use std::fs;
use std::os::unix::fs::symlink;

use predicates::prelude::*;
use predicates::str::contains;

use crate::common::llvm_path;
use crate::sandbox::{FLAGS, SMOOTH_STATS, STATS, Sandbox};

const WARNING: &str = "libssa: warning: the plugin's passes do not run in this LTO link";

/// Runs each job here, and without the variables, as another machine would.
const DISTRIBUTOR: &str = r#"exec env -u SSA_LAST python3 -c '
import json, subprocess, sys
work = json.load(open(sys.argv[1]))
for job in work["jobs"]:
    subprocess.run(work["common"]["args"] + job["args"], check=True)
' "$@""#;

#[test]
fn the_plugin_runs_in_the_back_end_jobs_of_distributed_thinlto() {
    let sandbox = Sandbox::installed();
    let clang = |job: &str| sandbox.run(&format!("ssa-clang {FLAGS} -g {job}"));
    let back_end = |name: &str| {
        clang(&format!("-c -x ir {name}.o -fthinlto-index={name}.o.thinlto.bc -o {name}.native.o"))
    };
    clang("-flto=thin -c main.c smooth.c").assert().success().stderr("");
    clang("-flto=thin -Wl,--thinlto-index-only main.o smooth.o -lm").assert().success().stderr("");

    let run = back_end("main").env("SSA_START", "typo").env("SSA_LAST", STATS).assert();
    run.success().stderr(contains("@main: ").count(1));
    back_end("smooth").env("SSA_LAST", "typo").assert().code(1).stderr(contains("typo"));
    back_end("smooth")
        .arg("-Rpass=ssa-reuse")
        .assert()
        .success()
        .stderr(contains("[-Rpass=ssa-reuse]"));
    let objects = [(); 2].map(|()| {
        back_end("smooth").assert().success().stderr("");
        fs::read(sandbox.path("smooth.native.o")).unwrap()
    });
    assert!(objects[0] == objects[1], "the temporary file's name reached the object");

    clang("main.native.o smooth.native.o -lm").assert().success().stderr("");
    sandbox.check_program("a.out");
}

#[test]
fn the_thinlto_cache_sees_a_changed_plugin_or_variable() {
    let sandbox = Sandbox::installed();
    sandbox.run("ssa-clang -O2 -flto=thin -c smooth.c").assert().success();
    let link =
        || sandbox.run("ssa-clang -O2 -flto=thin -shared smooth.o -Wl,--thinlto-cache-dir=cache");
    link().assert().success().stderr("");
    link().env("SSA_LAST", STATS).assert().success().stderr(contains(SMOOTH_STATS));
    link().env("SSA_LAST", STATS).assert().success().stderr("");
    sandbox.change_plugin();
    link().env("SSA_LAST", STATS).assert().success().stderr(contains(SMOOTH_STATS));
}

#[test]
fn the_plugin_runs_in_an_lld_that_the_caller_chooses() {
    let sandbox = Sandbox::installed();
    sandbox.run("ssa-clang -O2 -flto=thin -c smooth.c").assert().success();
    let lld = llvm_path("ld.lld").display().to_string();
    symlink(&lld, sandbox.path("prefix/bin/ld.lld-new")).unwrap();
    sandbox.write_script("own", &format!("echo own linker >&2\nexec '{lld}' \"$@\""));
    for choice in [
        "-flto=thin -fuse-ld=lld-new".to_owned(),
        "-fuse-ld=lld-new -Wl,--thinlto-cache-dir=cache".to_owned(),
        format!("-flto=thin -fuse-ld={lld}"),
        format!("-flto=thin --ld-path={lld} --"),
        "-flto=thin -fuse-ld=lld --ld-path=./own".to_owned(),
    ] {
        let mut link = sandbox.run(&format!("ssa-clang -O2 -Werror -shared {choice} smooth.o"));
        let run = link.env("SSA_LAST", STATS).assert().success();
        run.stderr(contains(SMOOTH_STATS).count(1).and(contains("warning").not()))
            .stderr(contains("own linker").count(choice.ends_with("own").into()));
    }
}

#[test]
fn a_linker_that_cannot_load_the_plugin_is_named_once() {
    let sandbox = Sandbox::installed();
    for linker in ["bfd", "lld-19"] {
        let link = format!("ssa-clang -O2 -fuse-ld={linker} main.c smooth.c -lm");
        sandbox.run(&link).assert().success().stderr("");
    }
    sandbox.write_script("other", "true");
    let link = || sandbox.run("ssa-clang -O2 -flto --ld-path=./other main.c smooth.c");
    link().assert().success().stderr(contains(WARNING).count(1).and(contains("./other")));
    link().arg("-c").assert().success().stderr(contains(WARNING).not());
    link().env("SSA_BEFORE_VECTORIZE", "").env("SSA_LAST", "").assert().success().stderr("");
    sandbox.run("ssa-clang -fuse-ld=lld-19 main.o").assert().stderr(contains(WARNING).count(1));

    sandbox.write("empty.c", "");
    for target in ["wasm32", "x86_64-w64-mingw32"] {
        let link = format!("ssa-clang -O2 -flto --target={target} -nostdlib empty.c");
        sandbox.run(&link).assert().stderr(contains(WARNING).count(1));
    }
}

#[test]
fn the_plugin_runs_in_the_jobs_of_a_distributor() {
    let sandbox = Sandbox::installed();
    sandbox.write_script("distributor", DISTRIBUTOR);
    sandbox.run("ssa-clang -O2 -flto=thin -c main.c smooth.c").assert().success();
    let link = || {
        let mut link = sandbox.run("ssa-clang -O2 -flto=thin main.o smooth.o -lm");
        link.arg("-fthinlto-distributor=./distributor").env("SSA_LAST", STATS);
        link
    };
    link().assert().success().stderr(contains("@main: ").count(1).and(contains("warning").not()));
    sandbox.check_program("a.out");
    link().arg("-O0").assert().success().stderr(contains("@main: ").count(1));

    sandbox.write_script("remote", &format!("exec '{}' \"$@\"", llvm_path("clang").display()));
    let run = link().arg("-Wl,--thinlto-remote-compiler=./remote").assert();
    run.success().stderr(contains(WARNING).count(1));
}

#[test]
fn options_in_response_files_reach_the_link() {
    let sandbox = Sandbox::installed();
    sandbox.run("ssa-clang -O2 -flto -c smooth.c").assert().success();
    let inner = format!("\u{feff}-mllvm\r\n'-ssa-'last=\"{STATS}\"\r\n-o \"a \\\"b\\\\\"\r\n");
    let wide = Vec::from_iter(inner.encode_utf16().flat_map(u16::to_le_bytes));
    sandbox.write("outer", "-O2 -flto @in\\ ner -shared");
    for contents in [inner.as_bytes(), &wide] {
        sandbox.write("in ner", contents);
        let run = sandbox.run("ssa-clang -Werror @outer smooth.o").assert();
        run.success().stderr(contains(SMOOTH_STATS));
        fs::remove_file(sandbox.path("a \"b\\")).unwrap();
    }
    sandbox.write("cycle", "@cycle @cycle");
    sandbox.run("ssa-clang @cycle").assert().code(1).stderr(contains("recursive"));
}

#[test]
fn a_named_pipeline_runs_in_a_link_or_is_said_not_to() {
    let sandbox = Sandbox::installed();
    sandbox.run("ssa-clang -O2 -flto=thin -c main.c smooth.c").assert().success();
    sandbox.write("lto.cfg", "# The link's flags\n-flto=thin\n");
    let link = |flags| {
        sandbox
            .run(&format!("ssa-clang {flags} main.o smooth.o -lm"))
            .env("SSA_LAST", STATS)
            .assert()
            .success()
    };
    link("-O2 --config=./lto.cfg").stderr(contains(SMOOTH_STATS));
    link("-O0 -flto=thin").stderr(contains(WARNING).count(1));
    link("-O2 -flto=thin -Wl,--lto-newpm-passes=globaldce").stderr(contains(WARNING).count(1));
}
