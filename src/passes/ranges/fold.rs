//! `ssa-range-fold`: folds the compares and overflow checks that [`Ranges`] decides.
//!
//! ```text
//! loop:  %i = phi i32 [ 0, %entry ], [ %i.next, %body ]
//!        %more = icmp slt i32 %i, %n
//!        br i1 %more, label %body, label %exit
//! body:  %inside = icmp ult i32 %i, %n                =>    br label %load
//!        br i1 %inside, label %load, label %fail
//! ```
//!
//! A check, whose other way only fails, is also put to the costlier prover of linear inequalities.
//!
//! Only conditions become constants. No value is replaced by an equal one, which for a pointer would
//! change what it may access.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::counters;
use crate::analysis::loops::claims::Claim;
use crate::analysis::loops::{Hazard, LoopInfo};
use crate::analysis::prover::LinearProver;
use crate::analysis::ranges::Ranges;
use crate::analysis::{Check, Dominance, checked_operation, implied_operands};
use crate::graph::Loop;
use crate::llvm::{Block, Changed, Function, Host, Instruction, Opcode, Remark, Unit, Use};
use crate::passes::declare::{Outcome, Pass, options};
use crate::transform::{barriers, checker, dead_code};

pub const PASS: Pass<Options> = Pass::unit_transform(
    c"ssa-range-fold",
    "Folds the compares and overflow checks that ranges or linear inequalities decide.",
    run,
)
.aimed_at_by(&["inequalities", "bounds"])
.modes(&["", "check", "checks;check", "checks"]);

options! {
    pub struct Options {
        /// only drop checks, and only by the prover of inequalities
        checks: bool,
        /// fold nothing, and trap where a branch shows that a fold would have been wrong
        check: bool,
    }
}

/// A condition, and the value that it always has.
type Fold<'ir> = (Instruction<'ir>, bool);

fn run<'ir>(host: Host<'ir>, unit: Unit<'ir>, options: &Options) -> Outcome {
    let mut functions = match unit {
        Unit::Function(function) => vec![function],
        Unit::Module(module) => module.functions().collect(),
    };
    functions.retain(|function| !function.has_optnone());
    let straightened =
        Vec::from_iter(functions.iter().map(|&function| straighten_counters(host, function)));

    let ranges = (!options.checks).then(|| Ranges::of_unit(unit));
    for function in ranges.iter().flat_map(Ranges::over_budget) {
        let message = "some facts are lost where paths meet: the budget is spent".to_owned();
        host.remark(Remark::missed("Budget", function.entry().terminator(), message));
    }
    let plans =
        Vec::from_iter(functions.iter().map(|&function| plan(host, ranges.as_ref(), function)));
    let mut most = Changed::Nothing;
    for ((&function, folds), straightened) in functions.iter().zip(plans).zip(straightened) {
        let folded =
            if options.check { assert_folds(host, &folds) } else { apply(function, &folds) };
        if straightened != Changed::Nothing || folded == Changed::ControlFlow && !options.check {
            barriers::insert(host, function);
        }
        most = most.max(folded).max(straightened);
    }
    Ok(most)
}

fn straighten_counters<'ir>(host: Host<'ir>, function: Function<'ir>) -> Changed {
    let latches = Vec::from_iter(function.blocks().filter(|&block| counters::may_be_latch(block)));
    let Some(dominance) = latches.first().map(|_| Dominance::new(function)) else {
        return Changed::Nothing;
    };
    let reachable = latches.into_iter().filter(|&latch| dominance.is_reachable(latch));
    let mut found = Vec::from_iter(reachable.filter_map(|block| counters::find(&dominance, block)));
    spare_loops(host, &dominance, &mut found, |counter| counter.latch);
    if host.wants_remarks(function) && !found.is_empty() {
        let loops = LoopInfo::new(&dominance);
        for latch in found.iter().map(|counter| counter.latch) {
            let message = "the counter steps alike on every trip that goes on".to_owned();
            loops.remark(
                host,
                loops.innermost(latch),
                Remark::passed("Counter", latch.terminator(), message),
            );
        }
    }
    counters::straighten_all(&found);
    Changed::instructions_if(!found.is_empty())
}

fn plan<'ir>(
    host: Host<'ir>,
    ranges: Option<&Ranges<'ir>>,
    function: Function<'ir>,
) -> Vec<Fold<'ir>> {
    let candidates = ranges
        .into_iter()
        .flat_map(|_| function.instructions())
        .filter(|&instruction| is_candidate(instruction));
    let mut folds = Vec::from_iter(
        candidates.filter_map(|instruction| Some((instruction, ranges?.decide(instruction)?))),
    );

    let mut seen = FxHashSet::from_iter(folds.iter().map(|fold| fold.0));
    let checks = function.blocks().filter_map(Check::of).flat_map(parts_of);
    let checks = Vec::from_iter(checks.filter(|fold| seen.insert(fold.0)));
    if !checks.is_empty() || !folds.is_empty() {
        let own = ranges.is_none().then(|| Dominance::new(function));
        let dominance =
            own.as_ref().or(ranges.map(|all| all.dominance(function))).expect("one of the two");
        let mut prover = LinearProver::new(dominance);
        let checks = checks.into_iter().filter(|fold| dominance.is_reachable(fold.0.block()));
        folds.extend(checks.filter(|&(condition, value)| prover.proves(condition, value)));
        spare_loops(host, dominance, &mut folds, |(condition, _)| condition.block());
        if host.wants_remarks(function) && !folds.is_empty() {
            remark(host, &LoopInfo::new(dominance), &folds);
        }
    }
    folds
}

fn remark<'ir>(host: Host<'ir>, loops: &LoopInfo<'_, 'ir>, folds: &[Fold<'ir>]) {
    for &(condition, truth) in folds {
        let (name, message) = match condition.opcode() {
            Opcode::ICmp => ("Compare", format!("dropped a compare that is always {truth}")),
            _ if truth => ("Overflow", "dropped an overflow check that always fails".to_owned()),
            _ => ("Overflow", "dropped an overflow check that always passes".to_owned()),
        };
        loops.remark(
            host,
            loops.innermost(condition.block()),
            Remark::passed(name, condition, message),
        );
    }
}

/// Drops the edits in loops that a pragma speaks of, or that have a hazard.
fn spare_loops<'ir, T>(
    host: Host<'ir>,
    dominance: &Dominance<'ir>,
    edits: &mut Vec<T>,
    place: impl Fn(&T) -> Block<'ir>,
) {
    if !edits.is_empty() {
        let loops = LoopInfo::new(dominance);
        let around = |edit: &T| loops.innermost(place(edit));
        let edited = BTreeSet::from_iter(edits.iter().filter_map(around));
        let is_spared = |&id: &Loop| {
            let hazard = || Hazard::of(host, &loops, id).map(Hazard::reason);
            let Some(why) = loops.check_pragmas(id).err().or_else(hazard) else { return false };
            let message = format!("nothing is folded in this loop: {why}");
            loops.remark(
                host,
                Some(id),
                Remark::missed("Spared", loops.header(id).terminator(), message),
            );
            true
        };
        let spared = BTreeSet::from_iter(edited.into_iter().filter(is_spared));
        edits.retain(|edit| !around(edit).is_some_and(|id| spared.contains(&id)));
    }
}

fn is_candidate(instruction: Instruction<'_>) -> bool {
    instruction.opcode() == Opcode::ICmp || checked_operation(instruction).is_some()
}

/// The condition of a check, or the two that it joins, with the value under which it passes.
fn parts_of(check: Check<'_>) -> impl Iterator<Item = Fold<'_>> {
    let whole = check.condition().as_instruction();
    let parts = whole.into_iter().flat_map(|whole| {
        let implied =
            [true, false].into_iter().flat_map(move |holds| implied_operands(whole, holds));
        let joined = implied.filter(move |_| whole.opcode() != Opcode::Xor);
        joined.filter_map(move |(index, _)| whole.operand(index).as_instruction())
    });
    let candidates = whole.into_iter().chain(parts).filter(|&part| is_candidate(part));
    candidates.map(move |part| (part, check.passes_if))
}

fn assert_folds<'ir>(host: Host<'ir>, folds: &[Fold<'ir>]) -> Changed {
    let claims = Vec::from_iter(folds.iter().flat_map(|&fold| claims_of(fold)));
    let Some(&Claim::Condition { branch, .. }) = claims.first() else { return Changed::Nothing };
    checker::assert_all(host, branch, &claims);
    Changed::ControlFlow
}

/// A condition may be poison where no branch depends on it, so it is claimed only at those that do.
fn claims_of<'ir>((folded, value): Fold<'ir>) -> Vec<Claim<'ir>> {
    let (condition, mut claims) = (folded.value(), Vec::new());
    for operand in condition.uses() {
        let user = operand.user();
        let (tested, premise) = match (user.opcode(), operand.index()) {
            (Opcode::Br, _) => {
                claims.push(Claim::Condition { branch: user, condition, value, premise: None });
                continue;
            }
            (Opcode::And | Opcode::Or | Opcode::Xor, _) | (Opcode::Select, 0) => (user, None),
            (Opcode::Select, arm) => (user, Some((user.operand(0), arm == 1))),
            _ => continue,
        };
        let branches = tested.uses().map(Use::user).filter(|user| user.opcode() == Opcode::Br);
        claims.extend(branches.map(|branch| Claim::Condition {
            branch,
            condition,
            value,
            premise,
        }));
    }
    claims
}

fn apply<'ir>(function: Function<'ir>, folds: &[Fold<'ir>]) -> Changed {
    let (mut dead, mut decided) = (Vec::new(), Vec::new());
    for &(condition, truth) in folds {
        let users = condition.uses().map(Use::user);
        decided.extend(users.filter(|user| user.opcode() == Opcode::Br).map(Instruction::block));
        condition.replace_uses_with(condition.ty().integer(truth));
        dead.push(condition);
        if let Some((checked, ..)) = checked_operation(condition).filter(|_| !truth) {
            dead.extend(drop_check(checked));
        }
    }
    dead_code::erase(&dead);
    if decided.is_empty() {
        return Changed::instructions_if(!folds.is_empty());
    }
    decided.into_iter().for_each(Block::fold_branch);
    function.erase_unreachable_blocks();
    Changed::ControlFlow
}

/// Takes the result from a plain operation, and returns the extractions that have lost their uses.
fn drop_check(checked: Instruction<'_>) -> Vec<Instruction<'_>> {
    let users = checked.uses().map(|operand| operand.user());
    let results: Vec<_> =
        users.filter(|user| user.extracted_field() == Some(0) && !user.has_use_count(0)).collect();
    if let Some(first) = results.first() {
        let plain = checked.build_without_overflow();
        let name = first.name();
        first.set_name(b"");
        plain.set_name(&name);
        results.iter().for_each(|result| result.replace_uses_with(plain));
    }
    results
}
