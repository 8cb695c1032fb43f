//! Builds the guard, copies the nest for the case that it fails, and makes the nest itself fast.

use rustc_hash::FxHashMap;

use super::assumption::{Counter, FastCopy};
use super::borders::{Borders, split};
use super::hand_over::HandOver;
use super::isolation;
use super::options::Options;
use super::plan::Plan;
use super::promotion::{self, Promotion};
use super::runs::Run;
use super::schedule::Step;
use crate::analysis::loops::values::{RemovableFreeze, Term};
use crate::analysis::{Dominance, Edge};
use crate::llvm::{Block, Builder, Callee};
use crate::transform::checker;
use crate::transform::guard::{Expander, Guard, Versions};

/// What `trace` calls, with the function, the number of the guard in it, and whether that passed.
const TRACER: &str = "ssa_guard_trace";

/// Where the parts of a guarded nest have come to lie.
pub struct Layout<'ir> {
    /// The first block of the guard.
    pub start: Block<'ir>,
    /// The edge that a short loop takes to the original.
    pub short: Option<Edge<'ir>>,
    /// Each copy of the original. The last guard leads to the nest itself.
    pub versions: Vec<Versions<'ir>>,
}

impl<'ir> Layout<'ir> {
    fn last(&self) -> &Versions<'ir> {
        self.versions.last().expect("the nest has been copied")
    }
}

/// Nests that this one dominates must have been rewritten, and no others. `number` names its guard.
pub fn apply<'ir>(
    plan: &mut Plan<'_, 'ir>,
    number: usize,
    options: &Options,
) -> Result<Layout<'ir>, String> {
    let (mut promotion, plan) = Promotion::new(plan, options.check);
    let nest = plan.algebra.nest;
    let slow_paths =
        Vec::from_iter(plan.rare_events().filter(|event| event.is_conditional_branch()));
    let mut layout = Layout { start: split_entry(plan), short: None, versions: Vec::new() };
    let (mut expander, runs) = match &plan.run {
        Some(run) => build_runs(plan, run, &mut promotion, &mut layout, options),
        None => {
            let mut expander = Expander::new(&plan.algebra, Guard::new(layout.start));
            freeze_arguments(plan, &mut expander);
            follow(plan, &plan.steps, &mut expander, &mut promotion);
            version(plan, &mut expander, &mut layout, options.fail);
            (expander, None)
        }
    };
    let versions = layout.last();
    if options.trace {
        trace([versions.slow, versions.fast], number)?;
    }
    let (borders, is_gated) = (Borders::new(plan, versions.fast), expander.guard.is_gated);
    expander.continue_in(versions.fast);
    let (hand_over, counter) = runs.unzip();
    let mut copy = FastCopy { entries: borders.entries.clone(), expander, counter };
    if !options.check {
        plan.assumptions().for_each(|assumption| assumption.exploit(&mut copy));
        for id in nest.all_loops().filter(|id| plan.packed.contains_key(id)) {
            for tag in ["llvm.loop.vectorize.width", "llvm.loop.interleave.count"] {
                nest.latch(id).add_numbered_loop_tag(tag, 1);
            }
        }
    }
    remove_freezes(plan);
    let mut claims = promotion.finish(&borders, &mut copy.expander.values);
    if !nest.is_run() && (is_gated || options.force) {
        isolation::hide_outer_counters(nest, versions.fast);
    }
    if options.check {
        claims.extend(promotion::separations(plan, &mut copy));
        claims.extend(plan.assumptions().flat_map(|assumption| assumption.claims(&mut copy)));
        checker::assert_all(nest.host, nest.latch(nest.root).terminator(), &claims);
    }
    hand_over.into_iter().for_each(HandOver::finish);
    // What dominates the end of a run's trips has to do so in the graph too.
    slow_paths.iter().filter(|_| !options.check).for_each(|branch| branch.block().fold_branch());
    Ok(layout)
}

/// Copies the loop for when it is short, for when its runs are given up, and for the trips between them.
fn build_runs<'p, 'a, 'ir>(
    plan: &'p Plan<'a, 'ir>,
    run: &'p Run<'ir>,
    promotion: &mut Promotion<'_, '_, 'ir>,
    layout: &mut Layout<'ir>,
    options: &Options,
) -> (Expander<'p, 'a, 'ir>, Option<(HandOver<'p, 'a, 'ir>, Counter<'ir>)>) {
    let nest = plan.algebra.nest;
    let starting_in = |block| {
        let mut expander = Expander::new(&plan.algebra, Guard::new(block));
        for phi in nest.blocks[0].phis() {
            let start = plan.algebra.terms.find(&Term::Start(phi));
            expander.values.0.extend(start.zip(phi.incoming_from(block)));
        }
        expander
    };
    let mut gate = starting_in(layout.start);
    follow(plan, &run.gate, &mut gate, promotion);
    version(plan, &mut gate, layout, false);
    let is_gated = gate.guard.is_gated;
    if is_gated {
        isolation::hide_outer_counters(nest.whole(), layout.last().fast);
    }
    // If the loop that is given up shared the copy of a short one, LLVM would not know how that starts.
    if !run.gate.is_empty() {
        gate.continue_in(layout.last().fast);
        version(plan, &mut gate, layout, false);
    }
    let mut hand_over = HandOver::new(nest, run, layout.last(), &mut gate);

    let mut expander = starting_in(hand_over.ask);
    expander.guard.is_gated = is_gated;
    follow(plan, &plan.steps, &mut expander, promotion);
    run.clamps.iter().for_each(|clamp| clamp.prepare(&mut expander));
    let length = expander.wrapping(&run.length.into(), 64);
    version(plan, &mut expander, layout, options.fail);
    let counter = hand_over.connect(layout.last(), length, std::mem::take(&mut expander.flags));
    (expander, Some((hand_over, counter)))
}

/// Returns a new block before the nest.
fn split_entry<'ir>(plan: &Plan<'_, 'ir>) -> Block<'ir> {
    let header = plan.algebra.nest.blocks[0];
    let dominance = Dominance::new(header.function());
    let entry =
        dominance.edges_into(header).find(|edge| !dominance.block_dominates(header, edge.from));
    split(&dominance, &Vec::from_iter(entry))[0]
}

fn follow<'ir>(
    plan: &Plan<'_, 'ir>,
    steps: &[Step],
    expander: &mut Expander<'_, '_, 'ir>,
    promotion: &mut Promotion<'_, '_, 'ir>,
) {
    for &step in steps {
        match step {
            Step::Test(id) => expander.require(&plan.runtime_checks[id]),
            Step::Stage => expander.guard.next_stage(),
            Step::Load(id) => {
                _ = promotion.load(id, &mut expander.values, expander.guard.builder())
            }
            Step::ChooseLength => {
                let run = plan.run.as_ref().expect("only a run has a length");
                let rooms =
                    plan.runtime_checks.iter().filter_map(|test| test.room_and_use(&plan.algebra));
                expander.choose_run_length(run.length, rooms, run.pace.least_trips);
            }
        }
    }
}

/// Ends a guard, and copies the nest for the case that it fails.
fn version<'ir>(
    plan: &Plan<'_, 'ir>,
    expander: &mut Expander<'_, '_, 'ir>,
    layout: &mut Layout<'ir>,
    fails: bool,
) {
    let nest = plan.algebra.nest.whole();
    expander.guard.require(nest.dominance.function().integer_type(1).integer(!fails));
    let latches = Vec::from_iter(nest.all_loops().map(|id| nest.latch(id)));
    let versions = expander.guard.version(&nest.blocks, &latches);
    let short = expander.guard.asks_for_trips.map(|from| Edge { from, to: versions.slow });
    layout.short = layout.short.or(short);
    layout.versions.push(versions);
}

/// What goes into a removed `freeze` must not be poison, and must be the same for the guard as for the nest.
fn freeze_arguments<'ir>(plan: &Plan<'_, 'ir>, expander: &mut Expander<'_, '_, 'ir>) {
    let mut frozen = FxHashMap::default();
    let users = plan
        .freezes
        .iter()
        .flat_map(|RemovableFreeze { freeze, sources }| sources.iter().chain([freeze]));
    for operand in users.flat_map(|user| user.operand_uses()) {
        let value = operand.value();
        if value.is_argument() && !value.is_well_defined() {
            let fixed =
                *frozen.entry(value).or_insert_with(|| expander.guard.builder().freeze(value));
            expander
                .values
                .0
                .extend(plan.algebra.terms.find(&Term::Outside(value)).map(|term| (term, fixed)));
            operand.set(fixed);
        }
    }
}

fn remove_freezes(plan: &Plan<'_, '_>) {
    for RemovableFreeze { freeze, sources } in &plan.freezes {
        sources.iter().for_each(|source| source.drop_poison_annotations());
        freeze.replace_uses_with(freeze.operand(0));
    }
}

fn trace(entries: [Block<'_>; 2], number: usize) -> Result<(), String> {
    let function = entries[0].function();
    let int = function.integer_type(32);
    let tracer = Callee::declare(function, TRACER, None, &[function.value().ty(), int, int]);
    let tracer =
        tracer.ok_or(format!("'{TRACER}' is not a void function of a pointer and two i32"))?;
    function.admit_calls_of(tracer);
    for (entry, has_passed) in entries.into_iter().zip(0u32..) {
        let arguments = [function.value(), int.integer(number as u64), int.integer(has_passed)];
        Builder { before: entry.terminator() }.call(tracer, &arguments, "");
    }
    Ok(())
}
