//! Compiler caches and build tools miss when the output would differ, or else the job is refused.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::symlink;

use assert_cmd::Command;
use predicates::str::contains;

use crate::common::{llvm_path, stdout};
use crate::sandbox::{FLAGS, SMOOTH_STATS, STATS, Sandbox};

const CHECK: &str = "%compiler% --ssa-fingerprint";
const REMEDY: &str = "set CCACHE_COMPILERCHECK";
/// ccache distrusts new files, which would hide a stale answer of its direct mode.
const TRUSTING: &str = "sloppiness = time_macros,include_file_mtime,include_file_ctime\n";

impl Sandbox {
    /// Runs a build, and tells whether ccache answered any of it from the cache.
    fn hits(&self, build: &mut Command) -> bool {
        let log = self.path("ccache.log");
        fs::write(&log, "").unwrap();
        build.env("CCACHE_STATSLOG", &log).assert().success().stderr("");
        let results = fs::read_to_string(log).unwrap();
        assert!(results.contains("cache_hit") || results.contains("cache_miss"), "{results}");
        results.contains("cache_hit")
    }

    /// A cache in front of clang itself, with the installed plugin.
    fn plain_clang(&self, mut cache: Command, job: &str) -> Command {
        cache.arg(llvm_path("clang")).arg("-fpass-plugin=prefix/lib/libssa.so");
        cache.args(job.split(' '));
        cache
    }
}

/// A server of the test's own.
pub struct Sccache<'a> {
    sandbox: &'a Sandbox,
    port: u16,
}

impl<'a> Sccache<'a> {
    pub fn start(sandbox: &'a Sandbox) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let server = Self { sandbox, port };
        server.run("--start-server").assert().success();
        server
    }

    pub fn run(&self, line: &str) -> Command {
        let mut client = self.sandbox.run(&format!("sccache {line}"));
        self.connect(&mut client);
        client
    }

    pub fn connect<'c>(&self, client: &'c mut Command) -> &'c mut Command {
        client.env("SCCACHE_SERVER_PORT", self.port.to_string());
        client.env("SCCACHE_DIR", self.sandbox.path("sccache"));
        client.env("SCCACHE_CONF", self.sandbox.path("sccache.conf"))
    }

    fn hits(&self, job: &mut Command) -> bool {
        self.run("--zero-stats").assert().success();
        job.assert().success().stderr("");
        let report = stdout(self.run("--show-stats").assert());
        let [hit, miss] =
            ["Cache hits (C/C++)", "Cache misses (C/C++)"].map(|it| report.contains(it));
        assert_ne!(hit, miss, "{report}");
        hit
    }
}

impl Drop for Sccache<'_> {
    fn drop(&mut self) {
        let _ = self.run("--stop-server").output();
    }
}

#[test]
fn ccache_sees_a_changed_plugin_option_or_variable() {
    for (setting, value) in [
        ("CCACHE_COMPILERCHECK", "mtime"),
        ("CCACHE_SLOPPINESS", "time_macros,include_file_mtime,include_file_ctime"),
        ("CCACHE_COMPILERCHECK", "%compiler% --ssa-fingerprint"),
    ] {
        let sandbox = Sandbox::installed();
        // ccache distrusts new files, which would hide a stale answer of its direct mode.
        fs::write(
            sandbox.path("ccache.conf"),
            "sloppiness = include_file_mtime,include_file_ctime\n",
        )
        .unwrap();
        let compile = || {
            let mut compile = sandbox.run(&format!("ccache ssa-clang {FLAGS} -MD -c smooth.c"));
            compile.env(setting, value);
            compile
        };
        assert!(!sandbox.hits(&mut compile()), "{value}");
        assert!(sandbox.hits(&mut compile()), "{value}");
        let direct =
            fs::read_to_string(sandbox.path("ccache.log")).unwrap().contains("direct_cache_hit");
        assert_eq!(direct, value.contains("fingerprint"), "{value}");

        for variable in ["SSA_START", "SSA_BEFORE_VECTORIZE", "SSA_LAST"] {
            assert!(!sandbox.hits(compile().env(variable, "")), "{value}: {variable}");
        }
        assert!(!sandbox.hits(compile().env("SSA_CHECK", "1")), "{value}");
        assert!(!sandbox.hits(compile().args(["-mllvm", "-ssa-last=ssa-demote"])), "{value}");
        sandbox.change_plugin();
        assert!(!sandbox.hits(&mut compile()), "{value}");
    }
}

#[test]
fn ccache_needs_the_fingerprint_for_a_preprocessed_source() {
    let sandbox = Sandbox::installed();
    sandbox.run("ccache ssa-clang -E smooth.c -o smooth.i").assert().success();
    let mut compile = sandbox.run("ccache ssa-clang -O2 -c smooth.i");
    compile.assert().failure().stderr(contains(REMEDY));
    compile.env("CCACHE_COMPILERCHECK", "%compiler% --ssa-fingerprint");
    assert!(!sandbox.hits(&mut compile));
    assert!(sandbox.hits(&mut compile));
    assert!(!sandbox.hits(compile.env("SSA_BEFORE_VECTORIZE", "")));
    // ccache's own intermediate file has the fingerprint in it.
    sandbox.run("ccache ssa-clang -O2 -c main.c").env("CCACHE_NOCPP2", "1").assert().success();
}

#[test]
fn ccache_is_safe_as_the_launcher_of_cmake() {
    let sandbox = Sandbox::installed();
    let mut cmake = sandbox.run("cmake -B build -DCMAKE_C_COMPILER_LAUNCHER=ccache");
    cmake.env("CC", "ssa-clang").env("CFLAGS", FLAGS).assert().success();
    let build = || {
        let mut build = sandbox.run("cmake --build build --target smooth --clean-first");
        build.env("CCACHE_SLOPPINESS", "include_file_mtime,include_file_ctime");
        build
    };
    assert!(!sandbox.hits(&mut build()));
    assert!(sandbox.hits(&mut build()));
    assert!(!sandbox.hits(build().env("SSA_BEFORE_VECTORIZE", "")));
    sandbox.change_plugin();
    assert!(!sandbox.hits(&mut build()));
}

#[test]
fn depend_mode_needs_the_fingerprint_wherever_either_is_set() {
    let sandbox = Sandbox::installed();
    let compile = || sandbox.run("ccache ssa-clang -O2 -MD -c smooth.c");
    sandbox.write("ccache.conf", TRUSTING);
    compile().env("CCACHE_DEPEND", "1").assert().code(1).stderr(contains(REMEDY));

    sandbox.write("ccache.conf", format!("{TRUSTING}depend_mode = true\n"));
    compile().assert().code(1).stderr(contains(REMEDY));
    // The mode applies to none of these.
    assert!(!sandbox.hits(&mut sandbox.run("ccache ssa-clang -c main.c")));
    sandbox.run("ccache ssa-clang -MD main.c smooth.c -lm").assert().success().stderr("");

    let settings = format!("{TRUSTING}depend_mode = true\ncompiler_check = {CHECK}\n");
    sandbox.write("ccache.conf", settings);
    assert!(!sandbox.hits(&mut compile()));
    assert!(sandbox.hits(&mut compile()));
    assert!(!sandbox.hits(compile().env("SSA_LAST", "")));
    sandbox.change_plugin();
    assert!(!sandbox.hits(&mut compile()));
}

#[test]
fn ccache_is_safe_under_the_name_of_ssa_clang() {
    let sandbox = Sandbox::installed();
    let ccache = stdout(sandbox.command("sh").args(["-c", "command -v ccache"]).assert());
    symlink(ccache.trim_end(), sandbox.path("ssa-clang")).unwrap();
    let compile = || {
        let mut compile = sandbox.command(sandbox.path("ssa-clang"));
        compile.args(["-O2", "-MD", "-c", "smooth.c"]);
        compile
    };
    sandbox.write("ccache.conf", TRUSTING);
    assert!(!sandbox.hits(&mut compile()));
    assert!(sandbox.hits(&mut compile()));
    assert!(!sandbox.hits(compile().env("SSA_LAST", "")));
    sandbox.write("ccache.conf", "depend_mode = true\n");
    compile().arg("-g").assert().code(1).stderr(contains(REMEDY));
}

#[test]
fn ccache_keeps_nothing_of_plain_clang_and_no_job_that_writes_a_file() {
    let sandbox = Sandbox::installed();
    let clang = |job| sandbox.plain_clang(sandbox.run("ccache"), job);
    for job in ["-O2 -c smooth.c", "-O0 -c smooth.c", "-O2 -fno-integrated-cc1 -c smooth.c"] {
        clang(job).assert().code(1).stderr(contains("use ssa-clang"));
    }
    for uncached in ["-E smooth.c", "-O2 main.c smooth.c -lm"] {
        clang(uncached).assert().success().stderr("");
    }

    clang("-O2 -c smooth.c").env("CCACHE_EXTRAFILES", "prefix/lib/libssa.so").assert().code(1);

    let printing = |to: &str| {
        let mut compile = sandbox.run("ccache ssa-clang -O2 -c smooth.c");
        compile.env("SSA_LAST", format!("print<ssa-stats;output={to}>")).assert()
    };
    printing("stats.txt").code(1).stderr(contains("use output=-"));
    printing("-").success().stdout(contains("total: "));
}

#[test]
fn sccache_sees_a_changed_plugin_or_variable_or_is_refused() {
    let sandbox = Sandbox::installed();
    let sccache = Sccache::start(&sandbox);
    let compile = || sccache.run(&format!("ssa-clang {FLAGS} -c smooth.c"));
    assert!(!sccache.hits(&mut compile()));
    assert!(sccache.hits(&mut compile()));
    assert!(!sccache.hits(compile().env("SSA_LAST", "")));
    sandbox.change_plugin();
    assert!(!sccache.hits(&mut compile()));

    let clang = |job| sandbox.plain_clang(sccache.run(""), job);
    clang("-O2 -c smooth.c").assert().code(1).stderr(contains("use ssa-clang"));
    clang("-O2 main.c smooth.c -lm").assert().success().stderr("");

    let plain = stdout(sandbox.command(llvm_path("clang")).args(["-E", "smooth.c"]).assert());
    for mut preprocess in [sandbox.run("ssa-clang"), sccache.run("ssa-clang")] {
        preprocess.args(["-E", "smooth.c"]).assert().success().stdout(plain.clone());
    }

    if stdout(sandbox.run("rustc -vV").assert()).contains("LLVM version: 22.") {
        sandbox.write("one.rs", "pub fn one() -> u8 { 1 }");
        let rustc = |level| {
            let mut rustc = sccache.run("rustc one.rs --crate-name one --crate-type lib");
            rustc.args(["--emit=link", "--out-dir", ".", "-Zllvm-plugins=prefix/lib/libssa.so"]);
            rustc.arg(level).env("RUSTC_BOOTSTRAP", "1").assert()
        };
        rustc("-Copt-level=2").code(1).stderr(contains("RUSTC_WRAPPER"));
        rustc("-Copt-level=0").code(1).stderr(contains("cargo ssa"));
    }
}

#[test]
fn make_compiles_again_when_the_plugin_changes() {
    let sandbox = Sandbox::installed();
    let make = || {
        let mut make = sandbox.run("make smooth.o CC=ssa-clang -f Makefile -f smooth.d");
        make.env("CFLAGS", "-O2 -MMD -MP").env("SSA_LAST", STATS).assert().success()
    };
    sandbox.write("smooth.d", "");
    make().stderr(contains(SMOOTH_STATS));
    make().stderr("");
    sandbox.change_plugin();
    make().stderr(contains(SMOOTH_STATS));
}
