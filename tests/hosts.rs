//! The plugin loads and runs in each real host, and declines a host of another version.

mod common;

use std::fs;

use assert_cmd::Command;
use common::{command, llvm_path, llvm_tool, opt, parse_stats, plugin, plugin_flag};
use common::{project_path, stderr, stdout};
use predicates::prelude::*;
use predicates::str::contains;
use tempfile::{TempDir, tempdir};

/// The loop in `sum` vectorises, which tells the later two points apart.
const PROGRAM: &str = r#"
int printf(const char *, ...);
int numbers[100];
__attribute__((noinline)) int sum(int count) {
  int total = 0;
  for (int i = 0; i < count; i++) total += numbers[i];
  return total;
}
int main(int argc, char **argv) {
  for (int i = 0; i < 100; i++) numbers[i] = i + argc;
  printf("%d\n", sum(99 + argc));
}
"#;
const PROGRAM_OUTPUT: &str = "5050\n";

/// The option and the environment variable of each point.
const POINTS: [(&str, &str); 3] = [
    ("-ssa-start", "SSA_START"),
    ("-ssa-before-vectorize", "SSA_BEFORE_VECTORIZE"),
    ("-ssa-last", "SSA_LAST"),
];

const STATS: &str = "print<ssa-stats>";
const PROMOTED: &str = "[-Rpass=ssa-mem2reg]";

/// Compiles `PROGRAM` to IR on standard output.
fn clang(level: &str) -> Command {
    let mut clang = llvm_tool("clang");
    clang.args([level, &plugin_flag("-fpass-plugin"), "-Rpass=ssa-mem2reg"]);
    clang.args(["-xc", "-", "-S", "-emit-llvm", "-o", "-"]).write_stdin(PROGRAM);
    clang
}

fn clang_with(level: &str, option: &str, pipeline: &str) -> Command {
    let mut clang = clang(level);
    clang.args(["-mllvm", &format!("{option}={pipeline}")]);
    clang
}

fn names_both_versions(host: &str) -> impl Predicate<str> + use<> {
    contains("LLVM 22").and(contains(format!("LLVM {host}")))
}

#[test]
fn opt_runs_a_pass() {
    let ir = stdout(opt("ssa-mem2reg").arg("-S").arg(project_path("examples/gcd.ll")).assert());
    assert!(ir.contains(" = phi ") && !ir.contains(" = alloca "), "{ir}");
}

#[test]
fn clang_promotes_by_default_when_optimising() {
    for level in ["-O1", "-O2", "-O3", "-Os", "-Oz"] {
        clang(level).assert().success().stderr(contains(PROMOTED));
    }
}

#[test]
fn clang_splits_vector_phis_by_default_unless_a_link_will_optimise() {
    for (lto, splits) in [("-fno-lto", true), ("-flto=thin", false), ("-flto=full", false)] {
        let mut clang = llvm_tool("clang");
        clang.args(["-O2", lto, &plugin_flag("-fpass-plugin"), "-Rpass=ssa-scalarize-phis"]);
        clang.args(["-S", "-o", "-"]).arg(project_path("workloads/vector-phis/round_trip.c"));
        let remarks = stderr(clang.assert());
        assert_eq!(remarks.contains("-lane fragments"), splits, "{lto}:\n{remarks}");
    }
}

#[test]
fn clang_adds_nothing_by_default_at_o0() {
    clang("-O0").assert().success().stderr("");
    let mut without_optnone = clang("-O0");
    without_optnone.args(["-Xclang", "-disable-O0-optnone"]);
    without_optnone.assert().success().stderr("").stdout(contains(" = alloca "));
}

#[test]
fn each_point_lies_where_its_name_says() {
    let allocas_and_vectors = [(true, false), (false, false), (false, true)];
    for ((option, variable), expected) in POINTS.into_iter().zip(allocas_and_vectors) {
        let by_option = clang_with("-O2", option, "print").assert();
        let by_variable = clang("-O2").env(variable, "print").assert();
        for ir in [by_option, by_variable].map(stderr) {
            assert!(ir.contains("i32 @sum("), "{option} did not run:\n{ir}");
            let found = (ir.contains(" = alloca "), ir.contains(" = load <"));
            assert_eq!(found, expected, "{option}:\n{ir}");
        }
    }
}

#[test]
fn a_named_pipeline_replaces_the_default() {
    let run = clang_with("-O2", "-ssa-start", STATS).assert();
    run.success().stderr(contains("@sum: ").and(contains(PROMOTED).not()));
}

/// What `-print-pipeline-passes` shows of our passes, under some variables.
fn our_passes(level: &str, variables: &[(&str, &str)]) -> Vec<String> {
    let mut clang = clang(level);
    clang.args(["-mllvm", "-print-pipeline-passes"]).envs(variables.iter().copied());
    let pipeline = stdout(clang.assert());
    pipeline
        .split([',', '(', ')'])
        .filter(|pass| pass.starts_with("ssa-"))
        .map(String::from)
        .collect()
}

#[test]
fn records_leave_the_top_of_pads_unless_every_point_is_off() {
    let last = |level, variables| our_passes(level, variables).pop();
    for variables in [&[][..], &[("SSA_LAST", "ssa-phi-simplify")], &[("SSA_LAST", "")]] {
        assert_eq!(last("-O2", variables).unwrap(), "ssa-pad-records", "{variables:?}");
    }
    assert_eq!(last("-O0", &[("SSA_START", "ssa-mem2reg")]).unwrap(), "ssa-pad-records");
    assert_eq!(last("-O0", &[]), None);
    let off = POINTS.map(|(_, variable)| (variable, ""));
    assert_eq!(last("-O2", &off), None);
}

#[test]
fn one_variable_makes_the_default_passes_check_their_claims() {
    let checking = |level, value| {
        let passes = our_passes(level, &[("SSA_CHECK", value)]);
        Vec::from_iter(passes.into_iter().filter(|pass| pass.ends_with("check>")))
    };
    let all = ["ssa-range-fold<checks;check>", "ssa-guard<check>", "ssa-reuse<check>"];
    assert_eq!(checking("-O2", "1"), all);
    assert_eq!(checking("-O1", "1"), all[2..]);
    assert!(checking("-O2", "0").is_empty() && checking("-O2", "").is_empty());
    clang("-O2").env("SSA_CHECK", "yes").assert().code(1).stderr(contains("SSA_CHECK=yes"));
}

#[test]
fn an_option_beats_the_environment() {
    for (option, variable) in POINTS {
        let run = clang_with("-O2", option, STATS).env(variable, "print").assert();
        run.success().stderr(contains("@sum: ").and(contains("define ").not()));
        let run = clang_with("-O2", option, "").env(variable, STATS).assert();
        run.success().stderr(contains("@sum: ").not());
    }
}

#[test]
fn an_empty_pipeline_turns_a_point_off() {
    clang_with("-O2", "-ssa-start", "").assert().success().stderr("");
    clang("-O2").env("SSA_START", "").assert().success().stderr("");
}

#[test]
fn a_named_pipeline_runs_at_o0() {
    for (option, _) in POINTS {
        let mut clang = clang_with("-O0", option, "ssa-mem2reg");
        let run = clang.args(["-Xclang", "-disable-O0-optnone"]).assert().success();
        run.stdout(contains(" = alloca ").not()).stderr(contains("warning").not());
    }
}

#[test]
fn skipping_optnone_functions_is_reported_once_with_the_remedy() {
    let mut clang = clang_with("-O0", "-ssa-start", "ssa-mem2reg");
    let run = clang.env("SSA_LAST", "ssa-mem2reg").assert().success();
    run.stdout(contains(" = alloca "))
        .stderr(contains("warning:").count(1))
        .stderr(contains("-disable-O0-optnone").count(1));
}

#[test]
fn a_bad_pipeline_is_an_error() {
    for (option, variable) in POINTS {
        clang_with("-O2", option, "ssa-typo").assert().code(1).stderr(contains("ssa-typo"));
        let run = clang("-O2").env(variable, "ssa-mem2reg<typo>").assert();
        run.code(1).stderr(contains("typo").and(contains("semi-pruned")));
    }
}

/// Only the link has the plugin, so whatever is printed comes from the linker.
fn lld_runs_the_later_two_points(lto: &str) {
    let directory = tempdir().unwrap();
    let (object, executable) = (directory.path().join("a.o"), directory.path().join("a"));
    let mut compile = llvm_tool("clang");
    compile.args(["-O2", lto, "-c", "-xc", "-", "-o"]).arg(&object);
    compile.write_stdin(PROGRAM).assert().success();

    for (_, variable) in POINTS {
        let mut link = llvm_tool("clang");
        link.args(["-O2", lto, "-Xlinker", &plugin_flag("--load-pass-plugin")]);
        link.arg(format!("--ld-path={}", llvm_path("ld.lld").display()));
        link.arg(&object).arg("-o").arg(&executable);
        link.env(variable, format!("reg2mem,ssa-mem2reg<check>,{STATS}"));
        let report = stderr(link.assert());
        let allocas = parse_stats(&report).get("@sum").map(|sum| sum["allocas"]);
        assert_eq!(allocas, (variable != "SSA_START").then_some(0), "{variable}:\n{report}");
        command(&executable).assert().success().stdout(PROGRAM_OUTPUT);
    }
}

#[test]
fn lld_with_full_lto() {
    lld_runs_the_later_two_points("-flto=full");
}

#[test]
fn lld_with_thin_lto() {
    lld_runs_the_later_two_points("-flto=thin");
}

#[test]
fn rustc_runs_the_plugin() {
    let directory = tempdir().unwrap();
    let (source, executable) = (directory.path().join("sum.rs"), directory.path().join("sum"));
    let program = r#"
        #[unsafe(no_mangle)]
        fn sum(count: usize) -> usize {
            let mut total = 0;
            for i in 1..=count { total += i }
            total
        }
        fn main() { println!("{}", sum(99 + std::env::args().count())) }
    "#;
    fs::write(&source, program).unwrap();

    let mut rustc = command("rustc");
    // rustc splits the option at spaces, which the full path may have.
    rustc.current_dir(plugin().parent().unwrap());
    rustc.args(["-O", "-Zllvm-plugins=./libssa.so"]).arg(source).arg("-o").arg(&executable);
    rustc.env("RUSTC_BOOTSTRAP", "1").env("SSA_START", format!("{STATS},ssa-mem2reg<check>"));
    let run = rustc.arg("-Cremark=ssa-mem2reg").assert();

    // Each release of Rust brings its own LLVM.
    let about = stdout(command("rustc").arg("-vV").assert());
    match about.split_once("LLVM version: ").unwrap().1.split_once('.').unwrap().0 {
        "22" => {
            run.success().stderr(contains("@sum: ").and(contains("ssa-mem2reg (success)")));
            command(executable).assert().success().stdout(PROGRAM_OUTPUT);
        }
        other => drop(run.failure().stderr(names_both_versions(other))),
    }
}

/// A directory with the plugin, a copy and another build of it, and what each host takes as input.
struct Workshop(TempDir);

impl Workshop {
    fn new() -> Self {
        let workshop = Self(tempdir().unwrap());
        let bytes = fs::read(plugin()).unwrap();
        workshop.write("first.so", &bytes);
        workshop.write("copy.so", &bytes);
        workshop.write("other.so", [&bytes[..], b"\0"].concat());
        workshop.write("sum.c", PROGRAM);
        workshop.write("more.c", "int more(int n) { return n + 1; }");
        workshop.write("sum.rs", "#[unsafe(no_mangle)] pub fn sum(n: u8) -> u8 { n / 3 }");
        workshop.run("clang -O2 -fPIC -flto=thin -c sum.c more.c").assert().success();
        workshop
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    /// A command line that is split at its spaces.
    fn run(&self, line: &str) -> Command {
        let (tool, arguments) = line.split_once(' ').unwrap();
        let mut command = if tool == "rustc" { command(tool) } else { llvm_tool(tool) };
        command.args(arguments.split(' ')).current_dir(&self.0).env("RUSTC_BOOTSTRAP", "1");
        command
    }

    /// Each host, with `first.so` and then `second`, set to print the statistics once.
    fn hosts(&self, second: &str) -> Vec<Command> {
        let both = |flag: &str| format!("{flag}=./first.so {flag}=./{second}");
        let mut lines = vec![
            format!("opt {} -passes=default<O2> -disable-output sum.o", both("-load-pass-plugin")),
            format!("clang {} -O2 -S sum.c", both("-fpass-plugin")),
            format!("ld.lld {} --threads=2 -shared sum.o more.o", both("--load-pass-plugin")),
        ];
        if rustc_fits() {
            let plugins = both("-Zllvm-plugins");
            // With more units, or to embed bitcode, rustc optimises twice.
            let once = "-O -Ccodegen-units=1 -Cembed-bitcode=no";
            lines.push(format!("rustc {plugins} {once} --crate-type=lib sum.rs"));
        }
        let mut hosts = Vec::from_iter(lines.iter().map(|line| self.run(line)));
        for host in &mut hosts {
            host.env("SSA_LAST", STATS);
        }
        hosts
    }
}

fn rustc_fits() -> bool {
    stdout(command("rustc").arg("-vV").assert()).contains("LLVM version: 22.")
}

#[test]
fn one_build_that_is_loaded_twice_runs_each_pipeline_once() {
    let workshop = Workshop::new();
    for second in ["first.so", "copy.so"] {
        for mut host in workshop.hosts(second) {
            // The threads of a link may print into each other's lines.
            host.assert().success().stderr(contains("@sum").count(1));
        }
    }
}

#[test]
fn two_builds_are_an_error_that_names_both() {
    let workshop = Workshop::new();
    let names_both = || contains("first.so and ./other.so are different builds").count(1);
    for mut host in workshop.hosts("other.so") {
        host.assert().code(1).stderr(names_both().and(contains("Stack dump").not()));
    }
    // Here the first cannot see the second coming.
    workshop.write("more.cfg", "-fpass-plugin=./first.so -fpass-plugin=./other.so");
    workshop.run("clang --config=./more.cfg -O2 -S sum.c").assert().code(1).stderr(names_both());
}

#[test]
fn lld_stops_before_it_stores_in_a_cache_that_cannot_see_the_plugin() {
    let workshop = Workshop::new();
    let link = |rest: &str| {
        workshop.run(&format!("ld.lld --load-pass-plugin ./first.so -shared {rest}")).assert()
    };
    workshop.write("outer", "@inner");
    workshop.write("inner", "'--thinlto-cache-dir'=cache\r\n");
    for cache in [
        "--thinlto-cache-dir=cache",
        "@outer",
        "@outer --lto-newpm-passes=ssa-mem2reg",
        "@outer -mllvm -view-bfi-func-name=libssa.0",
    ] {
        link(&format!("sum.o more.o {cache}")).code(1).stderr(contains("with ssa-clang").count(1));
        let stored = fs::read_dir(workshop.0.path().join("cache")).into_iter().flatten().count();
        assert_eq!(stored, 0, "{cache}");
    }
    link("sum.o @outer --thinlto-cache-dir=").success().stderr("");
    workshop.run("clang -O2 -flto=full -c more.c").assert().success();
    link("more.o @outer").success().stderr("");
}

#[test]
fn rustc_stops_before_it_keeps_what_the_plugin_made_for_the_next_build() {
    if !rustc_fits() {
        return eprintln!("skipped: rustc has another LLVM");
    }
    let workshop = Workshop::new();
    let rustc = |flags: &str| {
        workshop.run(&format!("rustc -Zllvm-plugins=./first.so --crate-type=lib sum.rs {flags}"))
    };
    let remedy = || contains("CARGO_INCREMENTAL=0");
    rustc("-O -C incremental=a").assert().code(1).stderr(remedy());
    rustc("-Cincremental=b").env("SSA_START", STATS).assert().code(1).stderr(remedy());
    rustc("-Cincremental=c").assert().code(1).stderr(remedy());
}

#[test]
fn a_back_end_job_says_that_it_ignores_the_plugin() {
    let workshop = Workshop::new();
    workshop.run("ld.lld --thinlto-index-only -shared sum.o").assert().success();
    let job = "clang -O2 -fpass-plugin=./first.so -c sum.o -fthinlto-index=sum.o.thinlto.bc -o out";
    workshop.run(job).assert().success().stderr(contains("use ssa-clang").count(1));
}

#[test]
fn a_host_of_another_version_is_told_both_versions() {
    let mut opt = command("opt-19");
    opt.args([&plugin_flag("-load-pass-plugin"), "-passes=ssa-mem2reg", "-disable-output"]);
    opt.assert().code(1).stderr(names_both_versions("19").and(contains("Stack dump").not()));
}

#[test]
fn a_build_without_llvm_22_says_what_to_install() {
    // In the usual target directory, the failure would make cargo build the plugin again.
    let target = concat!(env!("CARGO_TARGET_TMPDIR"), "/without-llvm");
    for llvm_config in ["no-such-llvm-config", "llvm-config-19"] {
        let mut cargo = command(env!("CARGO"));
        cargo.args(["check", "--target-dir", target]).env("LLVM_CONFIG", llvm_config);
        cargo.assert().failure().stderr(contains("llvm-22-dev").and(contains(llvm_config)));
    }
}
