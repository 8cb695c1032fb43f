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
//! [`numbering`] guesses which values repeat, [`matching`] pairs them, [`proof`] makes sure, [`cost`]
//! chooses what to carry, and [`rewrite`] adds the phis. Their first values come from a [`prologue`],
//! or else from a [`warm_up`]. Before all that, [`windows`] unrolls the inner loops that hide a repeat.
//! [`claims`] lists what the phis rest on, for the parameter `check`.
//!
//! The idea is predictive commoning: O'Brien et al., "Advanced Compiler Technology for the RISC
//! System/6000 Architecture" (1990).

mod body;
mod claims;
mod cost;
mod guards;
mod hoisting;
mod lanes;
mod matching;
mod maths;
mod memory;
mod numbering;
mod paths;
mod prices;
mod prologue;
mod proof;
mod report;
mod rewrite;
mod warm_up;
mod windows;

use body::Body;
use cost::Choice;
use matching::{Link, Obstacle};
use memory::{Check, Memory};
use prices::Prices;

use super::declare::{Outcome, Pass, Passes, Printout, Verdict, options};
use crate::analysis::{Dominance, Edge, Pragmas, evolution_can_handle};
use crate::graph::{Loop, Loops};
use crate::llvm::{Block, Changed, Function, Host};
use crate::transform::{barriers, check_splittable, split_edges};

pub const PASSES: Passes = &[
    &Pass::transform(
        c"ssa-reuse",
        "Carries values round a loop, rather than computing them again on a later trip.",
        run,
    )
    .after(PREPARATION)
    .aimed_at_by(&["loops", "hazards"])
    .modes(&["", "force;no-versioning;max-distance=2", "force;check", "force"]),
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
        /// never copy a loop: no run-time check, no peeling and no unrolling
        no_versioning: bool,
        /// keep each loop's own work, and trap if a carried value differs from it
        check: bool,
    }
}

/// Marks the loops that this pass has made, so that a link-time run leaves them alone.
const DONE: &str = "ssa.reuse.done";
/// Copying a loop takes time linear in its function, so only this many are copied in each.
const MAX_COPIED_LOOPS: usize = 32;
const MAX_DISTANCE: u32 = 64;
/// A loop that never runs more often than this does not repay its first values.
const FEW_TRIPS: u32 = 4;

/// What was found in one loop, and what is to be done about it.
struct Study<'ir> {
    body: Body<'ir>,
    memory: Memory<'ir>,
    links: Vec<Link>,
    obstacles: Vec<Obstacle>,
    prices: Prices,
    may_be_vectorised: bool,
    choice: Choice,
    /// Why nothing is done, although there are links.
    refusal: Option<&'static str>,
}

impl Study<'_> {
    fn chosen(&self) -> impl Iterator<Item = &Link> + Clone {
        self.choice.links.iter().map(|&index| &self.links[index]).filter(|_| self.refusal.is_none())
    }

    /// The links that take the place of calls which may set `errno`.
    fn chosen_calls(&self) -> impl Iterator<Item = &Link> {
        self.chosen().filter(|link| self.body.nodes[link.consumer].errors.is_some())
    }

    fn carries(&self, id: body::Id) -> bool {
        self.chosen().any(|link| link.consumer == id)
    }

    /// Whether a writer is known not to touch what a load reads on the same trip, in the loop as it will be.
    fn is_apart(&self, writer: body::Id, load: body::Id) -> bool {
        let parts = |check: &Check| match *check {
            Check::Apart { stream, store } | Check::Beside { stream, store } => {
                store == writer && self.memory.accesses[load].is_some_and(|it| it.stream == stream)
            }
            Check::WideStep { .. } => false,
        };
        self.memory.is_known_apart(writer, load)
            || self
                .chosen()
                .any(|link| link.proof.involves(load) && link.proof.checks.iter().any(parts))
    }

    fn acts(&self) -> bool {
        self.chosen().next().is_some()
    }
}

fn run<'ir>(host: Host<'ir>, function: Function<'ir>, &options: &Options) -> Outcome {
    let wants_remarks = host.wants_remarks(function);
    let mut survey = Survey::new(function);
    let mut nests = windows::find(host, &survey, options);
    nests.iter().filter(|_| wants_remarks).for_each(|nest| report::remark_on_nest(host, nest));
    nests.retain(|nest| nest.is_worth_unrolling);
    if !nests.is_empty() {
        nests.iter().for_each(|nest| host.unroll_inner_loops(nest.header));
        survey = Survey::new(function);
    }
    let (mut studies, mut skipped) = survey.study_loops(host, options);

    // First values need a block that runs only if the loop does.
    let entries = studies.iter().filter(|study| study.acts()).map(|study| study.body.entry);
    let shared: Vec<Edge<'ir>> = entries.filter(|edge| !body::is_preheader(edge.from)).collect();
    if !shared.is_empty() {
        split_edges(&survey.dominance, &shared).map_err(|(_, reason)| reason.to_string())?;
        host.forget_analyses(function);
        (studies, skipped) = Survey::new(function).study_loops(host, options);
    }
    if wants_remarks {
        skipped.into_iter().for_each(|(header, why)| report::remark_on_skipped(host, header, why));
        studies.iter().for_each(|study| report::remark(host, study));
    }

    studies.retain(|study| study.acts() && body::is_preheader(study.body.entry.from));
    studies.iter().for_each(|study| study.memory.learn_aliases(&study.body));
    let changed = rewrite::apply(host, &studies, options.check);
    if !studies.is_empty() {
        barriers::insert(host, function);
    }
    Ok(if shared.is_empty() && nests.is_empty() { changed } else { Changed::ControlFlow })
}

fn print<'ir>(
    host: Host<'ir>,
    function: Function<'ir>,
    &options: &Options,
    out: &mut Printout,
) -> Verdict {
    let survey = Survey::new(function);
    let (nests, (studies, _)) =
        (windows::find(host, &survey, options), survey.study_loops(host, options));
    let names = host.names(function);
    let nests = nests.iter().map(|nest| report::describe_nest(nest, &names));
    let reports: String =
        nests.chain(studies.iter().map(|it| report::describe(it, &names))).collect();
    out.write(&format!("Reuse chains for {}:\n{reports}", names.function()));
    Ok(())
}

/// The loops of a function.
struct Survey<'ir> {
    dominance: Dominance<'ir>,
    loops: Loops,
    pragmas: Pragmas,
    can_handle: bool,
}

/// The header of a loop, and why it was not studied.
type Skipped<'ir> = (Block<'ir>, &'static str);

impl<'ir> Survey<'ir> {
    fn new(function: Function<'ir>) -> Self {
        let dominance = Dominance::new(function);
        let loops = Loops::new(dominance.graph(), dominance.tree());
        let can_handle =
            evolution_can_handle(&dominance, &loops) && !function.is_unsplit_coroutine();
        Self { pragmas: Pragmas::new(&dominance, &loops), dominance, loops, can_handle }
    }

    /// Studies the innermost loops, each after those that dominate it.
    fn study_loops(
        &self,
        host: Host<'ir>,
        options: Options,
    ) -> (Vec<Study<'ir>>, Vec<Skipped<'ir>>) {
        let Self { dominance, loops, .. } = self;
        let mut innermost = Vec::from_iter(loops.iter().filter(|&id| loops.is_innermost(id)));
        innermost.sort_by_key(|&id| dominance.tree().rank(loops.header(id)));

        let (mut studies, mut skipped, mut copied) = (Vec::new(), Vec::new(), 0);
        for id in innermost {
            let no_versioning = options.no_versioning || copied >= MAX_COPIED_LOOPS;
            match self.study(host, id, Options { no_versioning, ..options }) {
                Ok(study) => {
                    copied += usize::from(study.acts() && study.choice.copies_loop());
                    studies.push(study);
                }
                Err(reason) => skipped.push((dominance.cfg().block(loops.header(id)), reason)),
            }
        }
        (studies, skipped)
    }

    fn study(
        &self,
        host: Host<'ir>,
        id: Loop,
        options: Options,
    ) -> Result<Study<'ir>, &'static str> {
        self.can_handle.then_some(()).ok_or("the function is too large, or is a coroutine")?;
        (!self.pragmas.bind(id)).then_some(()).ok_or(Pragmas::REASON)?;
        match Body::new(host, &self.dominance, &self.loops, id)? {
            it if check_splittable(&self.dominance, it.entry).is_err() => {
                Err("no block fits before it")
            }
            it if it.latch.loop_tag(DONE).is_some() => Err("it has been through this pass"),
            body => {
                let max_distance = options.max_distance.min(MAX_DISTANCE);
                Ok(study(host, body, Options { max_distance, ..options }))
            }
        }
    }
}

fn study<'ir>(host: Host<'ir>, body: Body<'ir>, options: Options) -> Study<'ir> {
    let function = body.latch.function();
    let memory = Memory::new(host, &body, options);
    let lanes = lanes::expected_lanes(function, host.target(function), &body, &memory);
    let may_be_vectorised = lanes > 1 || options.force;
    let scalar = Prices::new(host, &body, &memory, 1);
    let vector = (lanes > 1).then(|| Prices::new(host, &body, &memory, lanes));
    let mut prices =
        vector.filter(|it| options.force || it.total() < lanes * scalar.total()).unwrap_or(scalar);

    // Forwarding a store would put a recurrence in the way of the vectoriser.
    let delays = numbering::delays(&body, &memory, lanes == 1 || options.force);
    let (links, obstacles) = matching::find_links(&body, &memory, &delays, prices.lanes, options);
    let choice = match links.is_empty() {
        true => Choice::default(),
        false => cost::choose(&body, prices.weigh(host, &body), &links, options.force),
    };

    let few_trips = FEW_TRIPS + choice.warm_up.unwrap_or(0);
    let refusal = if options.force || links.is_empty() {
        None
    } else if function.optimizes_for_size() {
        Some("the function is optimised for size")
    } else if memory.evolution.max_trip_count().is_some_and(|trips| trips <= few_trips) {
        Some("the loop has too few trips")
    } else if !choice.pays() {
        Some("carrying it would not pay")
    } else {
        cost::is_bound_by_memory(&memory, &choice)
            .then_some("the loop waits for memory, and no access would go")
    };
    Study { body, memory, links, obstacles, prices, may_be_vectorised, choice, refusal }
}
