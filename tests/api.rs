//! The crate as a library: pipelines in process, the analyses, and a crate that depends on it.

mod common;

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use common::catalog::printers;
use common::{command, opt, project_path, stderr, stdout};
use inkwell::context::Context;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;
use ssa::analysis::dsg::{DataStructures, Kind};
use ssa::analysis::{Dominance, Edge, Structure, Term, Test, sigmas};
use ssa::llvm::{Relation, Sign};
use ssa::transform::{Repair, Unsplittable, materialize, split_edges};
use ssa::{Pipeline, RemarkKind};
use tempfile::tempdir;

const SOURCE: &str = "
declare noalias ptr @malloc(i64)

define ptr @make() {
  %new = call ptr @malloc(i64 8)
  ret ptr %new
}

define i32 @f(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %a = call ptr @make()
  %b = call ptr @make()
  %small = icmp ult i32 %x, 10
  br i1 %small, label %then, label %else
then:
  %y = load i32, ptr %slot
  ret i32 %y
else:
  ret i32 0
}

define void @skipped() noinline optnone {
  %kept = alloca i32
  ret void
}
\0";

fn parse(context: &Context) -> Module<'_> {
    context
        .create_module_from_ir(MemoryBuffer::create_from_memory_range_copy(
            SOURCE.as_bytes(),
            "test",
        ))
        .unwrap()
}

#[test]
fn mistakes_are_values_and_change_nothing() {
    let context = Context::create();
    let module = parse(&context);
    let before = module.to_string();
    let error = |pipeline: Pipeline| pipeline.run(&module).unwrap_err().to_string();
    assert!(
        error(Pipeline::new("ssa-mem2reg,ssa-essa<bogus>")).contains("unknown parameter 'bogus'")
    );
    assert!(error(Pipeline::new("ssa-mem2reg,nonsense")).contains("nonsense"));
    assert!(error(Pipeline::new("ssa-mem2reg").alias_analyses("no-aa")).contains("no-aa"));
    let failed = error(Pipeline::new("verify<ssa-structured>,sroa,ssa-mem2reg"));
    assert!(failed.starts_with("verify<ssa-structured> on @f: not structured"), "{failed}");
    assert_eq!(module.to_string(), before);

    context.append_basic_block(module.get_function("f").unwrap(), "unfinished");
    assert!(error(Pipeline::new("ssa-mem2reg")).starts_with("the module is not valid"));
}

#[test]
fn analyses_read_what_a_pipeline_made() {
    let context = Context::create();
    let mut module = parse(&context);
    let pipeline = Pipeline::new("ssa-mem2reg,ssa-structurize,ssa-essa,require<ssa-dsg>");
    pipeline.alias_analyses("basic-aa,ssa-aa").run(&module).unwrap();
    assert!(!module.to_string().contains("%slot") && module.to_string().contains("%kept"));

    let view = ssa::llvm::Module::new(&mut module);
    let function = view.functions().nth(1).unwrap();
    assert!(Structure::new(function).regions().is_structured());
    let [sigma] = &sigmas(&Dominance::new(function))[..] else { panic!("not one sigma") };
    assert_eq!(sigma.original.name(), b"x");
    let Test::Compare(relation, bound) = sigma.facts[0].test else { panic!("{sigma:?}") };
    assert_eq!((relation, bound.as_integer()), (Relation::Less(Sign::Unsigned), Some(10)));

    let graph = DataStructures::new(view).graph(function);
    let calls = function.instructions().filter(|it| it.callee().is_some());
    let [[(a, _)], [(b, _)]] = Vec::from_iter(calls.map(|it| graph.points_to(it.value())))[..]
    else {
        panic!("{graph:?}")
    };
    assert!(a != b && graph.nodes[*a].kind == Kind::Heap);
}

#[test]
fn printed_text_and_remarks_are_values() {
    let (context, folder) = (Context::create(), tempdir().unwrap());
    let (module, file) = (parse(&context), folder.path().join("stats"));
    let passes = format!(
        "function(ssa-mem2reg,print<ssa-regions;json>),print<ssa-stats;output={}>",
        file.display()
    );
    let captured = Pipeline::new(&passes).capture(&module).unwrap();
    let reports = captured.printed.lines().map(|line| line.parse::<serde_json::Value>().unwrap());
    assert_eq!(
        Vec::from_iter(reports.map(|it| it["function"].clone())),
        ["@make", "@f", "@skipped"]
    );

    let [remark] = &captured.remarks[..] else { panic!("{captured:?}") };
    assert_eq!(
        (remark.kind, &*remark.pass, &*remark.function),
        (RemarkKind::Passed, "ssa-mem2reg", "f")
    );
    assert_eq!(remark.message, "promoted %slot, placing 0 phis");

    // A second run starts the file anew, and the context has its own handler back.
    assert_eq!(Pipeline::new(&passes).capture(&module).unwrap().remarks, []);
    assert_eq!(fs::read_to_string(file).unwrap().matches("total:").count(), 1);
    let inlined = Pipeline::new("cgscc(inline)").capture(&module).unwrap();
    assert!(inlined.remarks.iter().any(|it| it.pass == "inline"), "{inlined:?}");
}

#[test]
fn every_printer_is_captured_as_opt_prints_it() {
    let (context, folder) = (Context::create(), tempdir().unwrap());
    let (file, mut printed) = (folder.path().join("printed"), String::new());
    for printer in printers() {
        let mut mode = printer.fullest().to_owned();
        if printer.takes("dir") {
            mode = printer.with(&mode, &format!("dir={}", folder.path().display()));
        }
        let capture = |mode: &str| {
            Pipeline::new(&printer.prepared(mode)).capture(&parse(&context)).unwrap().printed
        };
        let by_opt = |mode: &str| {
            let mut opt = opt(&printer.prepared(mode));
            opt.arg("-disable-output").write_stdin(SOURCE.trim_end_matches('\0')).assert()
        };
        let captured = capture(&mode);
        assert_eq!(captured, stderr(by_opt(&mode)), "{mode}");
        printed += &captured;

        assert_eq!(capture(&printer.with(&mode, &format!("output={}", file.display()))), "");
        let expected = stdout(by_opt(&printer.with(&mode, "output=-")));
        assert_eq!(fs::read_to_string(&file).unwrap(), expected, "{mode}");
    }
    assert!(printed.contains("IDF for @f:"), "{printed}");
}

/// The first module would point into the second after that is gone.
#[test]
fn no_edit_ties_one_module_to_another() {
    let context = Context::create();
    let (mut first, mut second) = (parse(&context), parse(&context));
    let before = first.to_string();
    let [ours, theirs] =
        [&mut first, &mut second].map(|it| ssa::llvm::Module::new(it).functions().nth(1).unwrap());
    let dominance = Dominance::new(ours);
    let call = ours.instructions().find(|it| it.callee().is_some()).unwrap();

    let mut repair = Repair::default();
    let variable = repair.add_variable(call.value());
    repair.define_at_end(variable, ours.entry(), theirs.value());
    assert!(catch_unwind(AssertUnwindSafe(|| repair.apply(&dominance))).is_err());

    let compare = ours.entry().terminator().condition().unwrap().as_instruction().unwrap();
    let operands = [theirs.arguments().next().unwrap(), compare.operand(1)].map(Term::Value);
    assert_eq!(
        materialize(&dominance, &Term::Operation(compare, operands.into()), ours.entry()),
        None
    );

    let edge = Edge { from: theirs.entry(), to: theirs.entry().successors().next().unwrap() };
    assert_eq!(split_edges(&dominance, &[edge]), Err((edge, Unsplittable::NoSuchEdge)));
    assert_eq!(first.to_string(), before);
}

#[test]
#[ignore = "scripts/hunt runs it"]
fn an_outside_crate_links_llvm_itself_and_runs_a_jit() {
    let mut cargo = command(env!("CARGO"));
    cargo
        .args(["run", "--quiet", "--locked", "--manifest-path"])
        .arg(project_path("examples/jit/Cargo.toml"));
    cargo.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("jit"));
    let printed = stdout(cargo.env("CARGO_PROFILE_DEV_DEBUG", "false").assert());
    assert!(printed.contains("unknown parameter 'fast'"), "{printed}");
    assert!(printed.contains("%i.0: [0, 100]\n") && printed.ends_with("\n4950\n"), "{printed}");
}
