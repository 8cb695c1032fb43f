//! Real programs print the same after our passes as a plain build does.

mod common;

use assert_cmd::assert::Assert;
use common::catalog::{named, transforms};
use common::{llvm_tool, opt, parse_stats, plugin_flag, python, stderr, stdout};
use predicates::str::{contains, is_match};

const FLAVOURS: &[&str] = &["O0", "O2-g"];

/// Programs go through these, in the flavours beside them. A run is costly, so passes share a
/// pipeline where they can.
const PIPELINES: &[(&str, &[&str])] = &[
    ("ssa-mem2reg<check>", FLAVOURS),
    (
        "ssa-sroa,lcssa,ssa-phi-simplify<keep-lcssa>,ssa-phi-fold,ssa-phi-simplify,ssa-split-edges<all>",
        &["O2-g"],
    ),
    ("mem2reg,ssa-demote<check>", &["O2-g"]),
    ("function(mem2reg,ssa-essa<pointers;check>),ssa-range-assert,ssa-range-fold", &["O0"]),
    ("mem2reg,ssa-structurize,ssa-structurize<while;no-undef;no-switch>", &["O0"]),
];

fn harness(arguments: &[&str]) -> Assert {
    python().args(["-m", "harness"]).args(arguments).assert()
}

fn keeps_its_output(program: &str) {
    for (pipeline, flavours) in PIPELINES {
        for flavour in *flavours {
            harness(&["opt", program, flavour, pipeline]).success();
        }
    }
}

/// No function has more of any of `kinds` after our pipeline than after LLVM's.
fn assert_no_more_left(program: &str, flavour: &str, ours: &str, peer: &str, kinds: &[&str]) {
    let module = stdout(harness(&["module", program, flavour]));
    let [ours, llvms] = [ours, peer].map(|passes| {
        let pipeline = format!("function({passes}),print<ssa-stats>");
        stderr(opt(&pipeline).args([module.trim_end(), "-disable-output"]).assert())
    });
    let (ours, llvms) = (parse_stats(&ours), parse_stats(&llvms));
    assert!(llvms["total"]["phis"] > 0, "{flavour}: there was nothing to promote");
    for (function, limits) in &llvms {
        for kind in kinds {
            let (left, limit) = (ours[function][kind], limits[kind]);
            assert!(left <= limit, "{flavour} {function}: {left} {kind}, {peer} has {limit}");
        }
    }
}

fn has_no_more_left_than_after_mem2reg(program: &str) {
    for flavour in FLAVOURS {
        assert_no_more_left(program, flavour, "ssa-mem2reg", "mem2reg", &["phis", "allocas"]);
    }
}

fn has_no_more_phis_than_after_sroa(program: &str) {
    assert_no_more_left(program, "O0", "sroa,lcssa,ssa-phi-simplify", "sroa", &["phis"]);
}

/// The total of `print<ssa-stats>` for `kind`. Verifying once, at the end, is much quicker.
fn total_after(module: &str, passes: &str, kind: &str) -> usize {
    let mut opt = llvm_tool("opt");
    opt.args([&plugin_flag("-load-pass-plugin"), module.trim_end(), "-disable-output"]);
    opt.arg(format!("-passes=function({passes}),print<ssa-stats>"));
    parse_stats(&stderr(opt.assert()))["total"][kind]
}

fn is_demoted_provably_in_every_mode(program: &str) {
    let module = stdout(harness(&["module", program, "O0"]));
    let before = total_after(&module, "mem2reg,lcssa", "phis");
    for mode in named("ssa-demote").modes.iter().filter(|mode| mode.contains("check")) {
        let passes = format!("mem2reg,lcssa,{mode}");
        let left = total_after(&module, &passes, "phis");
        let may_have_nothing_to_do = passes.contains("eh-pads");
        assert!(left < before || may_have_nothing_to_do, "{passes} left {left} of {before} phis");
    }
}

fn has_no_slot_left_after_promotion(program: &str) {
    let module = stdout(harness(&["module", program, "O0"]));
    let allocas = |passes| total_after(&module, passes, "allocas");
    assert_eq!(allocas("mem2reg,ssa-demote,ssa-mem2reg"), allocas("mem2reg"));
}

/// Each form adds phis, a second run adds nothing, and `ssa-phi-simplify` takes them out again.
fn enters_and_leaves_each_form(program: &str) {
    let module = stdout(harness(&["module", program, "O0"]));
    for form in ["ssa-essa<pointers;check>", "ssa-ssi<check>"] {
        let stages = ["mem2reg,ssa-phi-simplify", form, form, "ssa-phi-simplify"];
        let stages = stages.map(|passes| format!("function({passes}),print<ssa-stats>"));
        let mut opt = llvm_tool("opt");
        opt.args([&plugin_flag("-load-pass-plugin"), module.trim_end(), "-disable-output"]);
        let report = stderr(opt.arg(format!("-passes={}", stages.join(","))).assert());
        let totals = report.lines().filter(|line| line.starts_with("total:"));
        let totals = Vec::from_iter(totals.map(|line| parse_stats(line)["total"].clone()));
        let [before, once, twice, undone] = &totals[..] else { panic!("{report}") };
        assert!(once["phis"] > before["phis"], "{form} added no sigma");
        assert_eq!(twice, once, "after a second {form}");
        assert_eq!(undone["phis"], before["phis"], "after undoing {form}");
    }
}

/// Only a function that is refused stays unstructured, and a second run finds nothing to do.
fn is_structured_in_one_run(program: &str) {
    let module = stdout(harness(&["module", program, "O0"]));
    let mut opt = llvm_tool("opt");
    opt.args([&plugin_flag("-load-pass-plugin"), module.trim_end(), "-disable-output"]);
    opt.args(["-pass-remarks=ssa-structurize", "-pass-remarks-missed=ssa-structurize"]);
    let once = "function(mem2reg,ssa-structurize,print<ssa-regions;json>)";
    opt.arg(format!("-passes={once},print<ssa-stats>,function(ssa-structurize)"));
    let report = stderr(opt.assert());
    let (first, second) = report.split_once("\ntotal:").unwrap();
    assert!(first.contains(": structurized") && !second.contains(": structurized"));
    let refused = first.lines().filter(|line| line.contains("not structurized"));
    let causes = Vec::from_iter(refused.map(|line| line.rsplit(' ').next().unwrap()));
    assert!(causes.iter().all(|&cause| cause == "indirectbr"), "{causes:?}");
    assert_eq!(first.matches(r#""structured":false"#).count(), causes.len());
}

macro_rules! through_opt {
    ($($(#[$attribute:meta])? $program:ident),*) => {$(
        mod $program {
            through_opt!(@tests [$(#[$attribute])?] $program:
                keeps_its_output
                has_no_more_left_than_after_mem2reg
                has_no_more_phis_than_after_sroa
                is_demoted_provably_in_every_mode
                is_structured_in_one_run
                has_no_slot_left_after_promotion
            );
        }
    )*};
    (@tests $attributes:tt $program:ident: $($test:ident)*) => {
        $(through_opt!(@test $attributes $program $test);)*
    };
    (@test [$($attribute:tt)*] $program:ident $test:ident) => {
        #[test]
        $($attribute)*
        fn $test() {
            super::$test(stringify!($program));
        }
    };
}

through_opt!(
    calculator,
    #[ignore = "scripts/hunt runs it"]
    lua,
    #[ignore = "scripts/hunt runs it"]
    sqlite,
    #[ignore = "scripts/hunt runs it"]
    zstd
);

/// So a transform meets real programs as soon as it is declared. One that needs another pass is
/// kept from `invoke`. Lua is left out: in SSI form its interpreter is too slow.
#[test]
fn the_transforms_that_no_pipeline_names_keep_the_output() {
    let is_named = |name: &str| PIPELINES.iter().any(|(pipeline, _)| pipeline.contains(name));
    for (program, is_plain) in [("calculator", false), ("checked", true)] {
        let rest =
            transforms().filter(|it| !is_named(&it.name) && (is_plain || it.needs.is_none()));
        let pipeline = Vec::from_iter(rest.map(|pass| pass.prepared(pass.fullest()))).join(",");
        harness(&["opt", program, "O0", &pipeline]).success();
    }
}

/// The benchmark fails if a function stays unstructured, or if the output changes.
#[test]
fn exceptions_and_panics_are_structured_and_still_caught() {
    let mut bench = python();
    bench.args([
        "-m",
        "harness.bench",
        "structurize",
        "--only",
        "unwinding calculator",
        "unwinding panics",
    ]);
    bench.assert().success().stdout(contains("calculator -O2"));
}

#[test]
fn no_function_has_more_allocas_than_after_sroa() {
    for program in ["lua", "calculator"] {
        assert_no_more_left(program, "O2-g", "ssa-sroa", "sroa", &["allocas"]);
    }
}

#[test]
fn lua_keeps_its_output_with_only_phis_demoted() {
    let pipeline = "sroa,lcssa,ssa-demote<phis;share=trivial;keep-ivs;check>";
    harness(&["opt", "lua", "O0", pipeline]).success();
}

#[test]
fn the_bounds_checked_program_keeps_its_output() {
    keeps_its_output("checked");
    harness(&["opt", "checked", "O0", "function(mem2reg),ssa-range-fold,function(ssa-ssi<check>)"])
        .success();
}

#[test]
fn sigmas_are_added_once_and_can_be_removed() {
    enters_and_leaves_each_form("lua");
    enters_and_leaves_each_form("calculator");
}

#[test]
fn a_wrong_bound_traps() {
    for program in ["checked", "lua"] {
        let run = harness(&["opt", program, "O0", "function(mem2reg),ssa-range-assert<tighten>"]);
        // SIGILL on x86, and SIGTRAP elsewhere.
        run.code(1).stderr(is_match("status -[45] from").unwrap());
    }
}

/// The remarks from the library's own `source` show that the pass ran on it.
fn through_clang(program: &str, source: &str) {
    let flags = ["clang", program, "-Rpass=ssa-mem2reg", "-fno-caret-diagnostics"];
    let remarks = stderr(harness(&flags));
    let ran = |line: &str| line.contains(source) && line.ends_with("[-Rpass=ssa-mem2reg]");
    assert!(remarks.lines().any(ran), "ssa-mem2reg promoted nothing in {source}");
}

#[test]
#[ignore = "scripts/hunt runs it"]
fn clang_builds_sqlite() {
    through_clang("sqlite", "sqlite3.c");
}

#[test]
fn clang_builds_lua() {
    through_clang("lua", "lvm.c");
}

/// The plugin guards their hot loops.
#[test]
#[ignore = "scripts/hunt runs it"]
fn clang_builds_the_libraries_that_gain() {
    for program in ["apriltag", "libaec"] {
        let remarks = stderr(harness(&["clang", program, "-Rpass=ssa-guard"]).success());
        assert!(remarks.matches("in registers").count() >= 10, "{remarks}");
    }
}

#[test]
fn a_change_of_output_is_noticed() {
    // Without its strongest strategy, zstd still works but packs differently.
    let run = harness(&["clang", "zstd", "-O0", "-g0", "-DZSTD_EXCLUDE_BTULTRA_BLOCK_COMPRESSOR"]);
    run.code(1).stderr(contains("+one call, level 19"));
}
