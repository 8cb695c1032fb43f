//! `ssa-structurize`: turns any control flow into nested sequences, conditionals and loops.
//!
//! ```text
//! entry:  br i1 %a, label %then, label %test        entry:  br i1 %a, label %guard, label %test
//! test:   br i1 %b, label %then, label %done   =>   test:   br label %guard
//! then:   ...                                       guard:  %take = phi i1 [ true, %entry ], [ %b, %test ]
//!                                                           br i1 %take, label %then, label %done
//! ```
//!
//! [`crate::graph::structure`] plans the edges. The modules here make the IR follow:
//!
//! 1. [`limits`] refuses a function by its [`forecast`], unless it has the [`form`] already.
//! 2. [`pads`], [`dead_ends`], [`exits`] and [`tokens`] prepare it, and [`uniform`] hides some branches.
//! 3. After the nesting, [`escapes`] carries values out of their loops. [`peeling`] and
//!    [`placeholders`] fill the new phis, and [`shortcuts`] removes needless branches.
//! 4. [`switches`] or [`flow`] give it the form that the [`options`] ask for.

mod dead_ends;
mod escapes;
mod exits;
mod flow;
mod forecast;
mod form;
mod limits;
mod options;
mod pads;
mod peeling;
mod placeholders;
mod shortcuts;
mod switches;
mod tokens;
mod uniform;

use form::{has_form, plan_nest};
use options::Options;
use rustc_hash::FxHashSet;
use shortcuts::Detour;
use uniform::Screen;

use super::declare::{Outcome, Pass, Passes};
use crate::analysis::Dominance;
use crate::graph::Loops;
use crate::graph::structure::{self, Role};
use crate::llvm::{Block, Changed, Function, Host, Instruction, Phi, Remark};
use crate::transform::reroute::{self, Packing};

pub const PASSES: Passes = &[&Pass::transform(
    c"ssa-structurize",
    "Turns any control flow into nested sequences, conditionals and loops.",
    run,
)
.aimed_at_by(&["branches", "unwinding", "lanes"])
.modes(&[
    "",
    "do-while;no-undef;no-switch",
    "while;no-undef;no-switch",
    "flow",
    "flow;skip-uniform",
    "while;no-undef;peel",
])];

fn run<'ir>(host: Host<'ir>, function: Function<'ir>, options: &Options) -> Outcome {
    let (options, mut dominance) = (options.completed()?, Dominance::new(function));
    if options.skip_uniform && !uniform::has_divergent_branch(host, &dominance) {
        return Ok(Changed::Nothing);
    }
    let mut bound =
        Vec::from_iter(dominance.preorder().flat_map(Block::values_that_no_phi_can_carry));
    if let Err((at, reason)) = limits::check(&dominance, &bound, options) {
        let place = host.names(function).of(at.block().value());
        let message = format!("not structurized: {place} {reason}");
        if options.strict {
            return Err(message);
        }
        host.remark(Remark::missed("NotStructurized", at, message));
        return Ok(Changed::Nothing);
    }

    // A switch that becomes a jump needs no block to keep its edges together.
    let mut changed =
        options.no_switch && switches::lower(function, |block| !dominance.is_branch(block));
    if changed {
        dominance = Dominance::new(function);
    }
    let old_size = dominance.graph().node_count();
    // The steps would change these even in a function that has the form.
    let is_delicate = !bound.is_empty() || function.has_personality();
    let mut screen = Screen::default();
    let stays = is_delicate && has_form(&dominance, options);
    if options.flow || !stays {
        changed |= tokens::remove_idle(&dominance, &mut bound);
    }
    if !stays {
        changed |= restructure(host, dominance, bound, options, &mut screen);
    }
    if options.flow {
        changed |= flow::run(host, function, &screen, options.no_undef);
    } else if options.no_switch {
        let view = screen.is_up().then(|| screen.view(function));
        changed |= switches::lower(function, |block| {
            view.as_ref().is_none_or(|view| view.is_reachable(block))
        });
    }
    screen.take_down();

    if changed && host.wants_remarks(function) {
        let added = function.blocks().count().saturating_sub(old_size);
        let message = format!("structurized {old_size} blocks with {added} more");
        (added > 0).then(|| {
            host.remark(Remark::passed("Structurized", function.entry().terminator(), message))
        });
    }
    Ok(if changed { Changed::ControlFlow } else { Changed::Nothing })
}

/// Returns whether anything has changed.
fn restructure<'ir>(
    host: Host<'ir>,
    mut dominance: Dominance<'ir>,
    bound: Vec<Instruction<'ir>>,
    options: Options,
    screen: &mut Screen<'ir>,
) -> bool {
    let (function, old_size) = (dominance.function(), dominance.graph().node_count());
    // All phis that were added, or whose inputs have changed.
    let mut phis: Vec<Phi<'ir>> = Vec::new();
    let Preparation { has_changed, tethers, fork } = prepare(&mut dominance, bound, &mut phis);
    if options.skip_uniform {
        *screen = Screen::new(host, function, &mut phis);
        dominance = screen.view(function);
    }
    let Nest { mut dominance, tests, dispatches, detours } =
        nest(dominance, screen, options, &mut phis);
    if !has_changed && dominance.graph().node_count() == old_size {
        return false;
    }

    if fork.is_some_and(|fork| !screen.is_up() && fork.undo(&mut phis)) {
        dominance = Dominance::new(function);
    }
    if options.flow {
        flow::registers::share(&dominance, &dispatches, &mut phis);
    }
    let seams = if options.peel {
        peeling::run(host, &mut dominance, &mut phis, &tests)
    } else {
        Vec::new()
    };
    placeholders::tidy(host, &dominance, phis, options.no_undef);
    if !options.peel {
        shortcuts::run(detours);
    }
    peeling::contract(seams);
    tokens::release(tethers, screen);
    true
}

/// What is left to do of the steps before the nesting, once that is done.
#[derive(Default)]
struct Preparation<'ir> {
    has_changed: bool,
    tethers: Vec<tokens::Tether<'ir>>,
    fork: Option<exits::Fork<'ir>>,
}

/// Gives the function one exit, and each `invoke` its own pad.
fn prepare<'ir>(
    dominance: &mut Dominance<'ir>,
    mut bound: Vec<Instruction<'ir>>,
    phis: &mut Vec<Phi<'ir>>,
) -> Preparation<'ir> {
    let shared =
        Vec::from_iter(dominance.preorder().filter(|&block| pads::is_shared(dominance, block)));
    // A dead end may become part of a loop, which must not change what a token or an alloca reaches.
    let has_dead_ends = bound.is_empty()
        && dominance.preorder().any(dead_ends::is_dead_end)
        && !exits::is_single(dominance);
    bound.retain(|&instruction| tokens::is_convergence_token(instruction));

    let Preparation { mut has_changed, mut tethers, mut fork } = Preparation::default();
    let mut step = |edit: &mut dyn FnMut(&Dominance<'ir>) -> bool| {
        if edit(dominance) {
            (*dominance, has_changed) = (Dominance::new(dominance.function()), true);
        }
    };
    step(&mut |dominance| pads::unshare(dominance, &shared));
    step(&mut |dominance| {
        has_dead_ends
            && dominance.function().has_personality()
            && dead_ends::inline_handlers(dominance)
    });
    step(&mut |dominance| has_dead_ends && dead_ends::separate(dominance));
    step(&mut |dominance| has_dead_ends && dead_ends::lead_on(dominance, phis));
    // This comes first, or a tether would pass for the way out of an endless loop.
    step(&mut |dominance| exits::merge(dominance, phis, &mut fork));
    step(&mut |dominance| {
        tethers = tokens::tether(dominance, &bound);
        !tethers.is_empty()
    });
    Preparation { has_changed, tethers, fork }
}

struct Nest<'ir> {
    /// Of the whole function.
    dominance: Dominance<'ir>,
    /// The new headers of `while` loops.
    tests: FxHashSet<Block<'ir>>,
    dispatches: Vec<Block<'ir>>,
    detours: Vec<Detour<'ir>>,
}

/// Makes what `view` shows reducible, and then nested.
fn nest<'ir>(
    mut view: Dominance<'ir>,
    screen: &Screen<'ir>,
    options: Options,
    phis: &mut Vec<Phi<'ir>>,
) -> Nest<'ir> {
    let (function, shape) = (view.function(), options.shape);
    let packing = if options.flow { Packing::for_lanes(&view) } else { Packing::Tight };
    if let Some(plan) = structure::single_headers(view.graph(), view.tree()) {
        reroute::apply(&view, &plan, packing, phis);
        view = screen.view(function);
    }
    let loops = Loops::new(view.graph(), view.tree());
    let whole = screen.is_up().then(|| Dominance::new(function));
    let Some(plan) = plan_nest(&view, &loops, shape, screen) else {
        return Nest {
            dominance: whole.unwrap_or(view),
            tests: FxHashSet::default(),
            dispatches: Vec::new(),
            detours: Vec::new(),
        };
    };
    let blocks = reroute::apply(&view, &plan, packing, phis);
    let new = |role| {
        plan.junctions
            .iter()
            .rev()
            .zip(blocks.iter().rev())
            .filter(move |(junction, _)| junction.role == role)
    };
    let tests = new(Role::Header).map(|(_, &block)| block).collect();
    let dispatches = new(Role::Dispatch).rev().map(|(_, &block)| block).collect();
    let detours = new(Role::Detour)
        .map(|(junction, &via)| Detour { head: blocks[junction.after.index()], via })
        .collect();

    let pads = pads::follow_edges(&view);
    let loops =
        whole.as_ref().map_or(loops, |dominance| Loops::new(dominance.graph(), dominance.tree()));
    let after = Dominance::new(function);
    phis.extend(escapes::carry_out(&whole.unwrap_or(view), &loops, &after, &pads));
    Nest { dominance: after, tests, dispatches, detours }
}
