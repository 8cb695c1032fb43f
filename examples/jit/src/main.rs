//! A front end that keeps its variables in allocas, promotes them, and runs the result.

use std::error::Error;

use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::{IntPredicate, OptimizationLevel};
use ssa::Pipeline;
use ssa::analysis::ranges::Ranges;

/// `int sum() { int sum = 0; for (int i = 0; i < 100; i++) sum += i; return sum; }`
fn emit(context: &Context) -> Result<Module<'_>, Box<dyn Error>> {
    let (module, builder) = (context.create_module("example"), context.create_builder());
    let int = context.i32_type();
    let function = module.add_function("sum", int.fn_type(&[], false), None);
    let [entry, head, body, done] =
        ["entry", "head", "body", "done"].map(|it| context.append_basic_block(function, it));
    let load = |slot| builder.build_load(int, slot, "").map(|it| it.into_int_value());

    builder.position_at_end(entry);
    let (sum, i) = (builder.build_alloca(int, "sum")?, builder.build_alloca(int, "i")?);
    builder.build_store(sum, int.const_zero())?;
    builder.build_store(i, int.const_zero())?;
    builder.build_unconditional_branch(head)?;

    builder.position_at_end(head);
    let more = builder.build_int_compare(
        IntPredicate::SLT,
        load(i)?,
        int.const_int(100, false),
        "more",
    )?;
    builder.build_conditional_branch(more, body, done)?;

    builder.position_at_end(body);
    builder.build_store(sum, builder.build_int_add(load(sum)?, load(i)?, "sum.next")?)?;
    builder.build_store(i, builder.build_int_add(load(i)?, int.const_int(1, false), "i.next")?)?;
    builder.build_unconditional_branch(head)?;

    builder.position_at_end(done);
    builder.build_return(Some(&load(sum)?))?;
    Ok(module)
}

fn main() -> Result<(), Box<dyn Error>> {
    let context = Context::create();
    let mut module = emit(&context)?;
    if let Err(error) = Pipeline::new("ssa-mem2reg<fast>").run(&module) {
        println!("{error}");
    }
    Pipeline::new("ssa-mem2reg").run(&module)?;

    for function in ssa::llvm::Module::new(&mut module).functions() {
        let (ranges, names) = (Ranges::of_function(function), ssa::llvm::Names::new(function));
        for phi in function.blocks().flat_map(|block| block.phis()) {
            println!("{}: {}", names.of(phi.value()), ranges.of(phi.value()).ok_or("no integer")?);
        }
    }

    let engine = module.create_jit_execution_engine(OptimizationLevel::None)?;
    // SAFETY: that is the type with which `emit` made it.
    println!("{}", unsafe { engine.get_function::<unsafe extern "C" fn() -> i32>("sum")?.call() });
    Ok(())
}
