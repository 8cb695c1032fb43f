//! `ssa-version-regions`: puts a copy beside each outermost loop, and asks a guard which to run.
//!
//! ```text
//! entry:  br label %loop    =>    entry:  br label %guard
//!                                 guard:  %use.copy = call i1 @NAME(i32 0)
//!                                         br i1 %use.copy, label %loop.copy.entry, label %loop.entry
//! ```

mod slots;

use index_vec::index_vec;
use rustc_hash::FxHashSet;

use super::declare::{FunctionName, Outcome, Pass, Passes, options, spares_coroutine};
use crate::analysis::Dominance;
use crate::graph::{Loop, Loops, structure};
use crate::llvm::{Block, Builder, Callee, Changed, Function, Host, Instruction, Remark, ValueId};
use crate::transform::{region_copy, reroute};

pub const PASSES: Passes = &[&Pass::transform(
    c"ssa-version-regions",
    "Puts a copy beside each outermost loop, and asks a guard which to run.",
    run,
)
.aimed_at_by(&["branches"])
.modes(&["guard=ssa_guard", "guard=ssa_guard;via-slots"])];

options! {
    struct Options {
        /// i1 NAME(i32 region_id), true for the copy (required)
        guard: Option<FunctionName>,
        /// let scalars cross the boundary through stack slots
        via_slots: bool,
    }
}

fn run<'ir>(host: Host<'ir>, function: Function<'ir>, options: &Options) -> Outcome {
    let FunctionName(name) =
        options.guard.as_ref().ok_or("it needs the name of a function: write guard=NAME")?;
    if name.starts_with("llvm.") {
        return Err(format!("the guard @{name} has the name of an intrinsic"));
    }
    if spares_coroutine(host, function) {
        return Ok(Changed::Nothing);
    }
    let dominance = Dominance::new(function);
    let loops = Loops::new(dominance.graph(), dominance.tree());
    let (chosen, regions): (Vec<_>, Vec<_>) =
        choose_loops(host, &dominance, &loops).into_iter().unzip();
    let Some(plan) = structure::preheaders(dominance.graph(), &loops, &chosen) else {
        return Ok(Changed::Nothing);
    };
    let [answer_type, id_type] = [1, 32].map(|bits| function.integer_type(bits));
    let callee = Callee::declare(function, name, Some(answer_type), &[id_type])
        .ok_or_else(|| format!("the guard @{name} is not a function of type i1 (i32)"))?;

    let callees = |guard| host.once_for_module(function.module(), || GuardCallees::of(guard));
    if callee.body().is_some_and(|guard| callees(guard).0.contains(&function.value().id())) {
        let message = "no loop is copied: the guard would call itself".to_owned();
        host.remark(Remark::missed("NotVersioned", function.entry().terminator(), message));
        return Ok(Changed::Nothing);
    }
    function.admit_calls_of(callee);

    let ids: Vec<_> = regions.iter().map(|_| function.register_region()).collect();
    if host.wants_remarks(function) {
        let names = host.names(function);
        for (blocks, id) in regions.iter().zip(&ids) {
            let at = blocks
                .iter()
                .flat_map(|block| block.instructions())
                .find(|instruction| instruction.line() > 0);
            let line = at.map_or(String::new(), |at| format!(", line {}", at.line()));
            let (header, function) = (names.of(blocks[0].value()), names.function());
            let message = format!("region {id} is the loop at {header} in {function}{line}");
            host.remark(Remark::passed("Versioned", at.unwrap_or(blocks[0].terminator()), message));
        }
    }

    let blocks = reroute::apply(&dominance, &plan, reroute::Packing::Tight, &mut Vec::new());
    let guards = &blocks[dominance.graph().node_count()..][..regions.len()];
    if options.via_slots {
        slots::demote_boundaries(function, &regions);
    }
    let copies = region_copy::version(guards, &regions, |index, original, copy| {
        let builder = Builder { before: guards[index].terminator() };
        let answer = builder.call(callee, &[id_type.integer(ids[index])], "use.copy");
        guards[index].value().set_name(b"guard");
        guards[index].set_branch(answer, copy, original);
    });
    for (blocks, &id) in regions.iter().zip(&ids) {
        blocks
            .iter()
            .for_each(|block| copies[block].terminator().set_number("ssa.region.copy", id));
    }
    Ok(Changed::ControlFlow)
}

/// The functions that the guard may run by direct calls, itself among them.
struct GuardCallees(FxHashSet<ValueId>);

impl GuardCallees {
    fn of(guard: Function<'_>) -> Self {
        let (mut reached, mut pending) = (FxHashSet::from_iter([guard.value().id()]), vec![guard]);
        while let Some(next) = pending.pop() {
            let callees = next.instructions().filter_map(Instruction::callee);
            pending.extend(callees.filter(|callee| reached.insert(callee.value().id())));
        }
        Self(reached)
    }
}

/// The outermost loops that may be copied, with their blocks, header first.
fn choose_loops<'ir>(
    host: Host<'ir>,
    dominance: &Dominance<'ir>,
    loops: &Loops,
) -> Vec<(Loop, Vec<Block<'ir>>)> {
    let (cfg, tree) = (dominance.cfg(), dominance.tree());
    let function = dominance.function();
    // A call in a funclet has to name it.
    let mut may_be_in_funclet = index_vec![false; cfg.graph().node_count()];
    for (_, node) in tree.preorder() {
        let opens_one = cfg.block(node).exception_pad().is_some_and(|pad| pad.ty().is_token());
        may_be_in_funclet[node] =
            opens_one || tree.immediate_dominator(node).is_some_and(|node| may_be_in_funclet[node]);
    }

    let (mut chosen, names) = (Vec::new(), host.names(function));
    for id in loops.iter().filter(|&id| loops.depth(id) == 1) {
        let blocks: Vec<_> = loops.nodes(id).iter().map(|&node| cfg.block(node)).collect();
        let verdict: Result<(), (Instruction<'ir>, _)> = match blocks[0] {
            header if header.is_exception_pad() || may_be_in_funclet[loops.header(id)] => {
                Err((header.terminator(), "is entered by way of an exception pad"))
            }
            _ => region_copy::check_copyable(&blocks),
        };
        match verdict {
            Ok(()) => chosen.push((id, blocks)),
            Err((at, reason)) if host.wants_remarks(function) => {
                let message = format!(
                    "the loop at {} is not copied: it {reason}",
                    names.of(blocks[0].value())
                );
                host.remark(Remark::missed("NotVersioned", at, message));
            }
            Err(_) => {}
        }
    }
    chosen
}
