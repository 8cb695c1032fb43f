//! Finds what repeats in each innermost loop, and decides what to carry.

use super::body::{Body, Id, Runs};
use super::cost::{self, Choice};
use super::matching::{self, Link, Obstacle};
use super::memory::Memory;
use super::numbering;
use super::options::Options;
use super::prices::Prices;
use crate::analysis::loops::cost::{Budget, OVER_BUDGET};
use crate::analysis::loops::{self, LoopInfo, Nest};
use crate::graph::Loop;
use crate::llvm::{Block, Host};
use crate::transform::check_splittable;

/// Marks the loops that this pass has made, so that a link-time run leaves them alone.
pub const DONE: &str = "ssa.reuse.done";
/// Copying a loop takes time linear in its function, so only this many are copied in each.
const MAX_COPIED_LOOPS: usize = 32;
/// The SLP vectoriser takes more than quadratic time in the phis of a block.
const MAX_PHIS: u32 = 32;
const MAX_DISTANCE: u32 = 64;
/// A loop that never runs more often than this does not repay its first values.
const FEW_TRIPS: u32 = 4;

/// What was found in one loop, and what is to be done about it.
pub struct Study<'a, 'ir> {
    pub body: Body<'a, 'ir>,
    pub memory: Memory<'a, 'ir>,
    pub links: Vec<Link>,
    pub obstacles: Vec<Obstacle>,
    pub prices: Prices,
    pub may_be_vectorised: bool,
    pub choice: Choice,
    /// Why nothing is done, although there are links.
    pub refusal: Option<&'static str>,
}

impl Study<'_, '_> {
    pub fn chosen(&self) -> impl Iterator<Item = &Link> + Clone {
        self.choice.links.iter().map(|&index| &self.links[index]).filter(|_| self.refusal.is_none())
    }

    /// The links that take the place of calls which may set `errno`.
    pub fn chosen_calls(&self) -> impl Iterator<Item = &Link> {
        self.chosen().filter(|link| self.body.nodes[link.consumer].errors.is_some())
    }

    /// A source under a condition, if most of the saving is under one. The data may seldom meet it.
    pub fn gate(&self) -> Option<Id> {
        let is_conditional = |id: Id| self.body.nodes[id].runs == Runs::Sometimes;
        let saved = self.choice.left.zeroes().map(Id::new);
        let balance = saved.map(|id| {
            i64::from(self.prices.to_compute[id]) * if is_conditional(id) { 1 } else { -1 }
        });
        let sources = self.chosen().map(|link| link.source);
        let computed = sources.filter(|&id| is_conditional(id) && !self.carries(id));
        computed.max_by_key(|&id| self.prices.to_compute[id]).filter(|_| balance.sum::<i64>() > 0)
    }

    pub fn carries(&self, id: Id) -> bool {
        self.chosen().any(|link| link.consumer == id)
    }

    /// Whether a writer is known not to touch what a load reads on the same trip, in the loop as it will be.
    pub fn is_apart(&self, writer: Id, load: Id) -> bool {
        let instruction = |id: Id| self.body.nodes[id].instruction;
        let stream = self.memory.access(load).map(|access| (writer, access.stream));
        let mut tested = self.chosen().flat_map(|link| &link.proof.apart);
        self.body.nest.aliases.is_known_apart(instruction(writer), instruction(load))
            || tested.any(|&pair| Some(pair) == stream)
    }

    pub fn acts(&self) -> bool {
        self.chosen().next().is_some()
    }
}

/// An innermost loop, or its header and why it is not studied.
pub type Candidate<'a, 'ir> = Result<Nest<'a, 'ir>, Skipped<'ir>>;
pub type Skipped<'ir> = (Block<'ir>, &'static str);

/// The innermost loops, each after those that dominate it.
pub fn find_loops<'a, 'ir>(
    host: Host<'ir>,
    loops: &'a LoopInfo<'a, 'ir>,
) -> Vec<Candidate<'a, 'ir>> {
    let mut innermost = Vec::from_iter(loops.forest.iter().filter(|&id| loops.is_innermost(id)));
    innermost.sort_by_key(|&id| loops.dominance.rank(loops.header(id)));
    innermost
        .into_iter()
        .map(|id| read_loop(host, loops, id).map_err(|why| (loops.header(id), why)))
        .collect()
}

pub fn read_loop<'a, 'ir>(
    host: Host<'ir>,
    loops: &'a LoopInfo<'a, 'ir>,
    id: Loop,
) -> Result<Nest<'a, 'ir>, &'static str> {
    if loops.dominance.function().is_unsplit_coroutine() {
        return Err("its function is a coroutine");
    }
    loops.check_pragmas(id)?;
    let nest = Nest::new(host, loops, id)?;
    check_splittable(loops.dominance, nest.entry(id)).map_err(|_| "no block fits before it")?;
    match nest.latch(id).loop_tag(DONE) {
        Some(_) => Err("it has been through this pass"),
        None => Ok(nest),
    }
}

pub fn study_loops<'a, 'ir>(
    candidates: &'a [Candidate<'a, 'ir>],
    options: Options,
) -> (Vec<Study<'a, 'ir>>, Vec<Skipped<'ir>>) {
    let (mut studies, mut skipped, mut copied) = (Vec::new(), Vec::new(), 0);
    for candidate in candidates {
        let options = Options {
            no_versioning: options.no_versioning || copied >= MAX_COPIED_LOOPS,
            ..options
        };
        let nest = candidate.as_ref().map_err(|&skipped| skipped);
        match nest.and_then(|nest| study_loop(nest, options).map_err(|why| (nest.blocks[0], why))) {
            Ok(study) => {
                copied += usize::from(study.acts() && study.choice.copies_loop());
                studies.push(study);
            }
            Err(reason) => skipped.push(reason),
        }
    }
    if !options.force {
        spend_budget(&mut studies);
    }
    (studies, skipped)
}

fn spend_budget(studies: &mut [Study<'_, '_>]) {
    let Some(nest) = studies.first().map(|study| study.body.nest) else { return };
    let copied = studies.iter_mut().filter(|study| study.acts() && study.choice.copies_loop());
    let bids = Vec::from_iter(copied.map(|study| (study.choice.bid(&study.body), study)));
    if bids.is_empty() {
        return;
    }
    for study in Budget::new(nest.host, nest.dominance.function()).spend(bids) {
        study.refusal = Some(OVER_BUDGET);
    }
}

pub fn study_loop<'a, 'ir>(
    nest: &'a Nest<'a, 'ir>,
    options: Options,
) -> Result<Study<'a, 'ir>, &'static str> {
    let options = Options { max_distance: options.max_distance.min(MAX_DISTANCE), ..options };
    let (host, function, body) = (nest.host, nest.dominance.function(), Body::new(nest)?);
    let memory = Memory::new(&body, !options.no_versioning);
    let lanes = expected_lanes(&body, &memory);
    let may_be_vectorised = lanes > 1 || options.force;
    let scalar = Prices::new(host, &body, &memory, 1);
    let vector = (lanes > 1).then(|| Prices::new(host, &body, &memory, lanes));
    let mut prices = vector
        .filter(|prices| options.force || prices.total() < lanes * scalar.total())
        .unwrap_or(scalar);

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
    } else if nest.max_trip_count(host, nest.root).is_some_and(|trips| trips <= few_trips) {
        Some("the loop has too few trips")
    } else if choice.phi_count > MAX_PHIS {
        Some("it would take too many phis")
    } else if !choice.pays() {
        Some("carrying it would not pay")
    } else {
        cost::is_bound_by_memory(&memory, &choice)
            .then_some("the loop waits for memory, and no access would go")
    };
    Ok(Study { body, memory, links, obstacles, prices, may_be_vectorised, choice, refusal })
}

fn expected_lanes<'ir>(body: &Body<'_, 'ir>, memory: &Memory<'_, 'ir>) -> u32 {
    // Even distances leave room for vectors of two or more.
    let is_reloaded_soon = |load: Id| {
        let mut stores = memory.stores_read_by(load).filter(|_| body.nodes[load].is_plain_load());
        stores.any(|(store, trips)| store > load && trips % 2 == 1 && trips < 8)
    };
    match body.stays_scalar
        || body.goes_on_if.is_none()
        || body.nodes.indices().any(is_reloaded_soon)
    {
        true => 1,
        false => loops::cost::expected_lanes(body.nest, body.nest.root, |_| false, Vec::new()),
    }
}
