//! `ssa-reuse`: carries values round a loop, rather than computing them again on a later trip.
//!
//! ```text
//!                                                 old = sqrt(a[0]);
//! for (i = 0; i < n; i++)                   =>    for (i = 0; i < n; i++) {
//!   out[i] = sqrt(a[i + 1]) - sqrt(a[i]);           new = sqrt(a[i + 1]);
//!                                                   out[i] = new - old, old = new;
//!                                                 }
//! ```
//!
//! [`numbering`] guesses which values repeat, [`matching`] proves it, [`cost`] chooses what to carry,
//! and [`rewrite`] adds the phis and their first values.
//!
//! The idea is predictive commoning: O'Brien et al., "Advanced Compiler Technology for the RISC
//! System/6000 Architecture" (1990).

mod body;
mod cost;
mod guards;
mod matching;
mod memory;
mod numbering;
mod report;
mod rewrite;

use body::Body;
use cost::Choice;
use matching::Link;
use memory::{Check, Memory};

use super::declare::{Outcome, Pass, Passes, Printout, Verdict, options};
use crate::analysis::{Dominance, Edge, evolution_can_handle};
use crate::graph::Loops;
use crate::llvm::{Changed, Function, Host, Remark};
use crate::transform::{check_splittable, split_edges};

pub const PASSES: Passes = &[
    &Pass::transform(
        c"ssa-reuse",
        "Carries values round a loop, rather than computing them again on a later trip.",
        run,
    )
    .after(PREPARATION)
    .aimed_at_by(&["loops"])
    .modes(&["", "force;no-versioning;max-distance=2", "force"]),
    &Pass::printer(
        c"print<ssa-reuse-chains>",
        "Prints what repeats in each innermost loop, and what ssa-reuse would do about it.",
        print,
    )
    .after(PREPARATION),
];

const PREPARATION: &str = "sroa,early-cse,simplifycfg,loop(loop-rotate)";

options! {
    #[derive(Clone, Copy)]
    pub struct Options {
        /// carry nothing for more trips (default: 8, at most 64)
        max_distance: u32 = 8,
        /// carry all that can be, whatever it costs
        force: bool,
        /// never copy a loop behind a run-time check
        no_versioning: bool,
    }
}

/// Marks the loops that this pass has made, so that a link-time run leaves them alone.
const DONE: &str = "ssa.reuse.done";
/// Versioning a loop takes time linear in its function, so only this many are versioned in each.
const MAX_VERSIONED_LOOPS: usize = 32;
const MAX_DISTANCE: u32 = 64;
/// A loop that never runs more often than this does not repay its first values.
const FEW_TRIPS: u32 = 4;

/// What was found in one loop, and what is to be done about it.
struct Study<'ir> {
    body: Body<'ir>,
    memory: Memory<'ir>,
    links: Vec<Link>,
    /// Why values that repeat cannot be carried.
    obstacles: Vec<(body::Id, &'static str)>,
    choice: Choice,
    /// Why nothing is done, although there are links.
    refusal: Option<&'static str>,
}

impl Study<'_> {
    fn chosen(&self) -> impl Iterator<Item = &Link> + Clone {
        self.choice.links.iter().map(|&index| &self.links[index]).filter(|_| self.refusal.is_none())
    }

    /// Whether a writer is known never to touch what a load reads, in the loop as it will be.
    fn is_apart(&self, writer: body::Id, load: body::Id) -> bool {
        let check =
            self.memory.accesses[load].map(|it| Check::Apart { stream: it.stream, store: writer });
        self.memory.is_known_apart(writer, load)
            || self.chosen().any(|link| {
                link.proof.involves(load) && check.is_some_and(|it| link.proof.checks.contains(&it))
            })
    }

    fn acts(&self) -> bool {
        self.chosen().next().is_some()
    }
}

fn run<'ir>(host: Host<'ir>, function: Function<'ir>, &options: &Options) -> Outcome {
    let mut dominance = Dominance::new(function);
    let mut studies = study_loops(host, function, &dominance, options);

    // First values need a block that runs only if the loop does.
    let entries = studies.iter().filter(|study| study.acts()).map(|study| study.body.entry);
    let shared: Vec<Edge<'ir>> = entries.filter(|edge| !body::is_preheader(edge.from)).collect();
    if !shared.is_empty() {
        split_edges(&dominance, &shared).map_err(|(_, reason)| reason.to_string())?;
        host.forget_analyses(function);
        dominance = Dominance::new(function);
        studies = study_loops(host, function, &dominance, options);
    }
    if host.wants_remarks(function) {
        studies.iter().for_each(|study| report::remark(host, study));
    }

    studies.retain(|study| study.acts() && body::is_preheader(study.body.entry.from));
    studies.iter().for_each(|study| study.memory.learn_aliases(&study.body));
    let changed = rewrite::apply(&studies);
    Ok(if shared.is_empty() { changed } else { Changed::ControlFlow })
}

fn print<'ir>(
    host: Host<'ir>,
    function: Function<'ir>,
    &options: &Options,
    out: &mut Printout,
) -> Verdict {
    let names = host.names(function);
    let studies = study_loops(host, function, &Dominance::new(function), options);
    let reports: String = studies.iter().map(|study| report::describe(study, &names)).collect();
    out.write(&format!("Reuse chains for {}:\n{reports}", names.function()));
    Ok(())
}

/// Studies the innermost loops, each after those that dominate it.
fn study_loops<'ir>(
    host: Host<'ir>,
    function: Function<'ir>,
    dominance: &Dominance<'ir>,
    options: Options,
) -> Vec<Study<'ir>> {
    let loops = Loops::new(dominance.graph(), dominance.tree());
    let mut innermost: Vec<_> =
        loops.iter().filter(|&id| loops.subtree(id).end == id + 1).collect();
    innermost.sort_by_key(|&id| dominance.tree().rank(loops.header(id)));
    let can_handle = evolution_can_handle(dominance, &loops) && !function.is_unsplit_coroutine();

    let mut versioned = 0;
    let mut studies = Vec::new();
    for id in innermost {
        let body = Body::new(dominance, &loops, id).and_then(|body| match body {
            _ if !can_handle => Err("the function is too large, or is a coroutine"),
            _ if check_splittable(dominance, body.entry).is_err() => Err("no block fits before it"),
            _ if body.latch.loop_tag(DONE).is_some() => Err("it has been through this pass"),
            _ => Ok(body),
        });
        match body {
            Ok(body) => {
                let no_versioning = options.no_versioning || versioned >= MAX_VERSIONED_LOOPS;
                let max_distance = options.max_distance.min(MAX_DISTANCE);
                let study =
                    study(host, function, body, Options { no_versioning, max_distance, ..options });
                versioned += usize::from(study.chosen().any(Link::needs_versioning));
                studies.push(study);
            }
            Err(reason) if host.wants_remarks(function) => {
                let at = dominance.cfg().block(loops.header(id)).terminator();
                host.remark(Remark::missed(
                    "NotStudied",
                    at,
                    format!("loop not studied: {reason}"),
                ));
            }
            Err(_) => {}
        }
    }
    studies
}

fn study<'ir>(
    host: Host<'ir>,
    function: Function<'ir>,
    body: Body<'ir>,
    options: Options,
) -> Study<'ir> {
    let memory = Memory::new(host, &body, options);
    let target = host.target(function);
    let lanes = cost::expected_lanes(function, target, &body, &memory);
    // Forwarding a store would put a recurrence in the way of the vectoriser.
    let delays = numbering::delays(&body, &memory, lanes == 1 || options.force);
    let (links, obstacles) = matching::find_links(&body, &memory, &delays, options);
    let choice = cost::choose(target, &body, &memory, &links, lanes, options.force);

    let refusal = if options.force || links.is_empty() {
        None
    } else if function.optimizes_for_size() {
        Some("the function is optimised for size")
    } else if memory.evolution.max_trip_count().is_some_and(|trips| trips <= FEW_TRIPS) {
        Some("the loop has too few trips")
    } else {
        (!choice.pays()).then_some("carrying it would not pay")
    };
    Study { body, memory, links, obstacles, choice, refusal }
}
