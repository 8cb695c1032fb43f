//! `ssa-repair`: makes the instructions that carry the same `!ssa.variable` node the definitions of
//! one variable. A tool that copies code can leave its uses as they were, and mark the copies.
//!
//! ```text
//! entry:  %x = add i32 %a, 1, !ssa.variable !0         %x = add i32 %a, 1
//! then:   %y = add i32 %a, 2, !ssa.variable !0   =>    %y = add i32 %a, 2
//! join:   ret i32 %x                                   %x.0 = phi i32 [ %x, %entry ], [ %y, %then ]
//!                                                      ret i32 %x.0
//! ```

use rustc_hash::FxHashMap;

use super::declare::{Outcome, Pass, Passes};
use crate::analysis::Dominance;
use crate::llvm::{Changed, Function, Host, Names};
use crate::transform::Repair;

pub const PASSES: Passes = &[&Pass::transform(
    c"ssa-repair",
    "Makes instructions with the same !ssa.variable the definitions of one variable.",
    run,
)];

fn run<'ir>(_: Host<'ir>, function: Function<'ir>, (): &()) -> Outcome {
    let mut repair = Repair::default();
    let mut variables = FxHashMap::default();
    for definition in function.instructions() {
        let Some(mark) = definition.take_metadata("ssa.variable") else { continue };
        let ty = definition.ty();
        let name = || Names::new(function).of(definition.value());
        if ty.is_void() || !definition.may_pass_through_phi() {
            return Err(format!("no phi can stand in for {}", definition.spell()));
        }
        match variables.get(&mark) {
            Some(&(variable, first_type)) if first_type == ty => {
                repair.define(variable, definition)
            }
            Some(_) => return Err(format!("{} differs in type from its !ssa.variable", name())),
            None => _ = variables.insert(mark, (repair.add_variable(definition.value()), ty)),
        }
    }
    if !variables.is_empty() {
        repair.apply(&Dominance::new(function));
    }
    Ok(Changed::instructions_if(!variables.is_empty()))
}
