//! Assumes the best of a nest, and gives up what cannot be tested until the rest can.

mod steps;

use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

use super::assumption::Assumption;
use super::checks;
use super::dependences::{Conflict, Dependence, Ranges};
use super::discovery::{self, Obstacle, Reason, Rejections};
use super::options::Options;
use super::runs::{self, Run};
use super::schedule::Step;
use super::scopes::{self, AliasScope};
use super::terminators;
use crate::analysis::Check;
use crate::analysis::loops::memory::Separation;
use crate::analysis::loops::memory::speculation::{self, Speculation};
use crate::analysis::loops::runtime_checks::{RuntimeCheckId, RuntimeChecks};
use crate::analysis::loops::values::{
    Algebra, Location, LocationId, Locations, RemovableFreeze, Terms,
};
use crate::analysis::loops::{Access, Nest, cost, is_bulk};
use crate::graph::Loop;
use crate::llvm::{Instruction, Opcode};

/// A nest in which each round gives up a few more locations is left alone after so many.
const MAX_ROUNDS: usize = 12;

#[derive(Clone, Default)]
pub struct Treatment<'ir> {
    /// Whether its stores wait until its loop is left. If not they stay, and only its loads go.
    pub is_deferred: bool,
    pub speculation: Speculation<'ir>,
    /// What may touch it as far as LLVM knows, with the run-time checks that rule this out.
    pub separations: Vec<(Separation<'ir>, Vec<RuntimeCheckId>)>,
}

pub struct Plan<'a, 'ir> {
    pub algebra: Algebra<'a, 'ir>,
    pub locations: Locations<'ir>,
    pub treatments: IndexVec<LocationId, Treatment<'ir>>,
    pub freezes: Vec<RemovableFreeze<'ir>>,
    pub dropped: Vec<Check<'ir>>,
    pub scopes: Vec<AliasScope<'ir>>,
    pub runtime_checks: RuntimeChecks,
    pub steps: Vec<Step>,
    pub obstacles: Vec<Obstacle<'ir>>,
    /// The checks that stay, and why.
    pub kept: Vec<(Check<'ir>, &'static str)>,
    pub run: Option<Run<'ir>>,
    /// The loops in which each trip becomes one vector, with the instructions of its further lanes.
    /// They need neither the loop vectoriser nor alias scopes, and gain even if they are short.
    pub packed: FxHashMap<Loop, FxHashSet<Instruction<'ir>>>,
    ranges: Ranges<'ir>,
}

/// The locations that have to be given up.
type Failures<'ir> = Vec<(LocationId, Conflict<'ir>)>;

impl<'a, 'ir> Plan<'a, 'ir> {
    /// A run may come back with slow paths among its kept checks, and is then of no use.
    pub fn derive(nest: &'a Nest<'a, 'ir>, options: &Options) -> Option<Self> {
        // A run starts with values from the original, which has kept its flags.
        let freezes = if nest.is_run() { Vec::new() } else { RemovableFreeze::find_all(nest) };
        let mut rejections = Rejections::default();
        for _ in 0..MAX_ROUNDS {
            let (locations, terms) = discovery::find(nest, &freezes, &mut rejections)?;
            let mut plan = match nest.is_run() {
                true => Self::for_run(nest, terms, locations, options),
                false => Self::new(Algebra::new(nest, terms), locations),
            };
            let outcome = if plan.kept.is_empty() { plan.attempt(options) } else { Ok(()) };
            let Err(failures) = outcome else {
                return Some(Self { freezes, obstacles: rejections.obstacles, ..plan });
            };
            for (id, (culprit, reason)) in failures {
                rejections.add(&plan.locations[id], culprit, reason);
            }
        }
        None
    }

    fn new(algebra: Algebra<'a, 'ir>, locations: Locations<'ir>) -> Self {
        let treatments = index_vec![Treatment::default(); locations.len()];
        let (freezes, dropped, scopes, runtime_checks, steps, obstacles, kept, run, ranges) =
            Default::default();
        Self {
            algebra,
            locations,
            treatments,
            freezes,
            dropped,
            scopes,
            runtime_checks,
            steps,
            obstacles,
            kept,
            run,
            packed: FxHashMap::default(),
            ranges,
        }
    }

    /// Starts with what makes the trips a run. All else rests on that.
    fn for_run(
        nest: &'a Nest<'a, 'ir>,
        terms: Terms<'ir>,
        locations: Locations<'ir>,
        options: &Options,
    ) -> Self {
        let (algebra, clamps, mut tests) = runs::assume_clamps(nest, terms, options.force);
        let mut plan = Self::new(algebra, locations);
        let of_clamps = tests.clone();
        for &slow_path in nest.checks.iter().filter(|&&check| nest.is_slow_path(check)) {
            match runs::avoid(&mut plan.algebra, slow_path, options.force) {
                Ok(more) => {
                    tests.extend(more);
                    plan.dropped.push(slow_path);
                }
                Err(reason) => plan.kept.push((slow_path, reason)),
            }
        }
        let (run, more) = Run::new(&mut plan.algebra, clamps, of_clamps);
        plan.runtime_checks.add([tests, more].concat(), &plan.algebra);
        plan.dropped.extend(&run.dropped_exits);
        Self { run: Some(run), ..plan }
    }

    pub fn assumptions(&self) -> impl Iterator<Item = &dyn Assumption<'ir>> {
        let dropped = self.dropped.iter().map(|check| check as &dyn Assumption<'ir>);
        dropped
            .chain(self.scopes.iter().map(|scope| scope as _))
            .chain(self.run.iter().flat_map(Run::assumptions))
    }

    /// The branches and the clamps that a run is there to avoid.
    pub fn rare_events(&self) -> impl Iterator<Item = Instruction<'ir>> {
        let slow_paths =
            self.dropped.iter().filter(|&&check| self.algebra.nest.is_slow_path(check));
        let clamps = self.run.iter().flat_map(|run| &run.clamps);
        slow_paths.map(|check| check.branch).chain(clamps.map(|clamp| clamp.instruction))
    }

    /// The last obstacle of each access that stays in its innermost loop.
    pub fn last_obstacles(&self) -> impl Iterator<Item = &Obstacle<'ir>> {
        let is_last = |&(index, own): &(usize, &Obstacle<'ir>)| {
            self.obstacles[index + 1..].iter().all(|later| later.access != own.access)
        };
        let last = self.obstacles.iter().enumerate().filter(is_last).map(|(_, obstacle)| obstacle);
        last.filter(|obstacle| self.locations.accessed_by(obstacle.access).is_none())
    }

    /// The checks whose other way fails.
    pub fn dropped_checks(&self) -> usize {
        let nest = self.algebra.nest;
        self.dropped
            .iter()
            .filter(|&&check| nest.checks.contains(&check) && !nest.is_slow_path(check))
            .count()
    }

    fn attempt(&mut self, options: &Options) -> Result<(), Failures<'ir>> {
        let all_pass = |failures: Failures<'ir>| failures.is_empty().then_some(()).ok_or(failures);
        let ids = self.locations.indices();
        all_pass(ids.filter_map(|id| Some((id, self.treat(id, options).err()?))).collect())?;
        if !options.no_bounds {
            self.drop_checks();
        }
        all_pass(self.speculate())?;
        let stuck = self.find_stuck_load();
        all_pass(Vec::from_iter(
            stuck.map(|id| (id, (self.locations[id].accesses[0], Reason::AddressNeedsValue))),
        ))
    }

    fn treat(&mut self, id: LocationId, options: &Options) -> Result<(), Conflict<'ir>> {
        let (nest, location) = (self.algebra.nest, &self.locations[id]);
        let mut protect = |dependence| {
            let separations = self.ranges.protect(&mut self.algebra, location, dependence)?;
            match separations.first().filter(|_| options.no_overlap) {
                Some(separation) => Err((separation.other.instruction, Reason::OverlapIsOff)),
                None => Ok(separations),
            }
        };
        let mut separations = protect(Dependence::Write)?;
        if location.is_written() {
            let is_seldom_written =
                !options.force && costs_each_trip(nest, &self.locations, location);
            let deferral =
                match nest.stops.iter().find(|stop| nest.contains(location.scope, stop.block())) {
                    Some(&stop) => Err((stop, Reason::MayLeave)),
                    None if is_seldom_written => Err((location.accesses[0], Reason::SeldomWritten)),
                    None => protect(Dependence::Read)
                        .and_then(|readers| Ok([readers, protect(Dependence::Reuse)?].concat())),
                };
            self.treatments[id].is_deferred = deferral.is_ok();
            match deferral {
                Ok(more) => separations.extend(more),
                Err(conflict) if location.loads().next().is_none() => return Err(conflict),
                Err(_) => {}
            }
        }
        for separation in separations {
            let tests = self.runtime_checks.add(separation.runtime_checks.clone(), &self.algebra);
            self.treatments[id].separations.push((separation, tests));
        }
        Ok(())
    }

    fn drop_checks(&mut self) {
        let nest = self.algebra.nest;
        for &check in nest.checks.iter().filter(|&&check| !nest.is_slow_path(check)) {
            match checks::runtime_checks(&mut self.algebra, check) {
                Ok(runtime_checks) => {
                    self.runtime_checks.add(runtime_checks, &self.algebra);
                    self.dropped.push(check);
                }
                Err(reason) => self.kept.push((check, reason)),
            }
        }
    }

    fn speculate(&mut self) -> Failures<'ir> {
        let (found, mut failures) =
            (speculation::find(&mut self.algebra, &self.locations, &self.dropped), Vec::new());
        for ((id, location), speculation) in self.locations.iter_enumerated().zip(found) {
            match speculation {
                Ok(speculation) => self.treatments[id].speculation = speculation,
                Err(danger) => failures.push((id, (location.accesses[0], Reason::Unsafe(danger)))),
            }
        }
        failures
    }

    /// Whether an access is gone from the fast copy.
    pub fn removes(&self, access: Instruction<'ir>) -> bool {
        let holder = self.locations.accessed_by(access);
        let terminator = self.run.as_ref().and_then(|run| run.terminator.as_ref());
        holder.is_some_and(|id| access.opcode() == Opcode::Load || self.treatments[id].is_deferred)
            || terminator.is_some_and(|terminator| terminator.store == access)
    }

    /// Whether it does anything that LLVM could not have known to be right.
    pub fn acts(&self) -> bool {
        let is_tested = |treatment: &Treatment<'ir>| !treatment.separations.is_empty();
        self.rare_events().next().is_some()
            || self.dropped_checks() > 0
            || !self.scopes.is_empty()
            || self.treatments.iter().any(is_tested)
    }

    /// The accesses of a loop that the fast copy still makes on its trips.
    fn accesses_left(&self, id: Loop) -> Vec<Access<'ir>> {
        self.algebra
            .nest
            .accesses_of(id)
            .filter(|access| !self.removes(access.instruction))
            .collect()
    }

    /// Whether a run may be left before its length is reached.
    pub fn has_early_exit(&self) -> bool {
        let (nest, latch) = (self.algebra.nest, self.algebra.nest.latch(self.algebra.nest.root));
        let is_dropped = |block| {
            self.dropped.iter().any(|check| check.branch.block() == block)
                || block == latch && self.run.as_ref().is_some_and(|run| run.latch_exit.is_some())
        };
        nest.blocks.iter().any(|&block| {
            !is_dropped(block) && block.successors().any(|to| !nest.contains(nest.root, to))
        })
    }

    /// Leaves a store that each trip overwrites to the end of a run.
    pub fn defer_terminator(&mut self) {
        let left = self.accesses_left(self.algebra.nest.root);
        let is_counted = !self.has_early_exit();
        let Some(run) = self.run.as_mut().filter(|_| is_counted) else { return };
        if let Some((terminator, tests)) =
            terminators::find(&mut self.algebra, &mut self.ranges, &left)
        {
            self.runtime_checks.add(tests, &self.algebra);
            run.terminator = Some(terminator);
        }
    }

    pub fn find_packs(&mut self) {
        let Self { algebra, locations, packed, .. } = self;
        let nest = algebra.nest;
        let is_hoisted =
            |load| locations.accessed_by(load).is_some_and(|id| !locations[id].is_written());
        for id in nest.all_loops().filter(|&id| nest.is_innermost(id) && !locations.is_empty()) {
            packed.insert(id, cost::merged_lanes(algebra, id, is_hoisted));
        }
        packed.retain(|_, merged| !merged.is_empty());
    }

    /// Spends the tests that are left on alias scopes, and adds those that are tested already.
    pub fn open_scopes(&mut self, max_tests: usize) {
        let nest = self.algebra.nest;
        if !self.algebra.module().has_free_fence() {
            return;
        }
        for id in nest.all_loops().filter(|&id| nest.is_innermost(id)) {
            let left =
                if self.packed.contains_key(&id) { Vec::new() } else { self.accesses_left(id) };
            let scopes = scopes::separate_streams(&mut self.algebra, &mut self.ranges, &left, id);
            let needed = scopes
                .iter()
                .flat_map(|scope| &scope.others)
                .flat_map(|other| other.runtime_checks.clone());
            let mut runtime_checks = self.runtime_checks.clone();
            runtime_checks.add(needed.collect(), &self.algebra);
            if runtime_checks.len() <= max_tests {
                self.runtime_checks = runtime_checks;
                self.scopes.extend(scopes);
            }
        }
        for (location, treatment) in self.locations.iter().zip(&self.treatments) {
            // A tag on a copy would speak of its source too, which has not been tested.
            let stays = |other| !self.removes(other) && !is_bulk(other);
            let others = treatment.separations.iter().map(|(separation, _)| separation);
            let others =
                Vec::from_iter(others.filter(|other| stays(other.other.instruction)).cloned());
            let stores = location.stores().filter(|_| !treatment.is_deferred);
            let scope = |store| AliasScope { scope: location.scope, store, others: others.clone() };
            self.scopes.extend(stores.map(scope));
        }
        self.scopes.retain(|scope| !scope.others.is_empty());
    }
}

/// Whether the flag of a conditional store that waits would turn its branch into selects. A running
/// maximum, which then vectorises, is worth that.
fn costs_each_trip<'ir>(
    nest: &Nest<'_, 'ir>,
    locations: &Locations<'ir>,
    location: &Location<'ir>,
) -> bool {
    let writers = || {
        nest.accesses_of(location.scope)
            .filter(|access| access.effects.may_write)
            .map(|access| access.instruction)
    };
    let keeps_branch = |store: Instruction<'ir>| {
        writers()
            .any(|other| other.block() == store.block() && locations.accessed_by(other).is_none())
    };
    let is_maximum = location.is_compared_first(nest) && writers().nth(1).is_none();
    !is_maximum && !location.is_written_on_each_trip(nest) && !location.stores().all(keeps_branch)
}
