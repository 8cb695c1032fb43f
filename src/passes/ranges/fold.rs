//! `ssa-range-fold`: folds the compares and overflow checks that [`Ranges`] decides.
//!
//! ```text
//! loop:  %i = phi i32 [ 0, %entry ], [ %i.next, %body ]
//!        %more = icmp slt i32 %i, %n
//!        br i1 %more, label %body, label %exit
//! body:  %inside = icmp ult i32 %i, %n                =>    br i1 true, label %load, label %fail
//!        br i1 %inside, label %load, label %fail
//! ```
//!
//! Only conditions become constants. No value is replaced by an equal one, which for a pointer would
//! change what it may access.

use crate::analysis::ranges::Ranges;
use crate::llvm::{Changed, Function, Host, Instruction, Intrinsic, Opcode, Remark, Unit};
use crate::passes::declare::{Outcome, Pass};
use crate::transform::dead_code;

pub const PASS: Pass<()> = Pass::unit_transform(
    c"ssa-range-fold",
    "Folds the compares and overflow checks that ranges and sigmas decide.",
    run,
);

fn run<'ir>(host: Host<'ir>, unit: Unit<'ir>, (): &()) -> Outcome {
    let ranges = &Ranges::of_unit(unit);
    let functions = ranges.functions().iter().filter(|function| !function.has_optnone());
    let folds: Vec<_> = functions.flat_map(|&function| plan(host, ranges, function)).collect();

    for function in ranges.over_budget() {
        let message = "some facts are lost where paths meet: the budget is spent".to_owned();
        host.remark(Remark::missed("Budget", function.entry().terminator(), message));
    }

    let mut dead = Vec::new();
    for &(condition, truth) in &folds {
        condition.replace_uses_with(condition.ty().integer(truth));
        dead.push(condition);
        if let Some(checked) = checked_operation(condition).filter(|_| !truth) {
            dead.extend(drop_check(checked));
        }
    }
    dead_code::erase(&dead);
    Ok(Changed::instructions_if(!folds.is_empty()))
}

fn plan<'ir>(
    host: Host<'ir>,
    ranges: &Ranges<'ir>,
    function: Function<'ir>,
) -> Vec<(Instruction<'ir>, bool)> {
    let is_candidate =
        |it: &Instruction<'ir>| it.opcode() == Opcode::ICmp || checked_operation(*it).is_some();
    let candidates = function.instructions().filter(is_candidate);
    let folds: Vec<_> = candidates.filter_map(|it| Some((it, ranges.decide(it)?))).collect();
    if host.wants_remarks(function) {
        let names = host.names(function);
        for &(condition, truth) in &folds {
            let (name, kind) = match condition.opcode() {
                Opcode::ICmp => ("Compare", "compare"),
                _ => ("Overflow", "overflow check"),
            };
            let message = format!("the {kind} {} is always {truth}", names.of(condition.value()));
            host.remark(Remark::passed(name, condition, message));
        }
    }
    folds
}

/// The `llvm.*.with.overflow` whose flag this extracts.
fn checked_operation(flag: Instruction<'_>) -> Option<Instruction<'_>> {
    let source = (flag.extracted_field() == Some(1)).then(|| flag.operand(0))?.as_instruction()?;
    matches!(source.intrinsic(), Some(Intrinsic::WithOverflow(..))).then_some(source)
}

/// Takes the result from a plain operation, and returns the extractions that have lost their uses.
fn drop_check(checked: Instruction<'_>) -> Vec<Instruction<'_>> {
    let users = checked.uses().map(|operand| operand.user());
    let results: Vec<_> =
        users.filter(|it| it.extracted_field() == Some(0) && !it.has_use_count(0)).collect();
    if let Some(first) = results.first() {
        let plain = checked.build_without_overflow();
        let name = first.name();
        first.set_name(b"");
        plain.set_name(&name);
        results.iter().for_each(|result| result.replace_uses_with(plain));
    }
    results
}
