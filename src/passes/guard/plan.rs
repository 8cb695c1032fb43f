//! Assumes the best of a nest, and gives up what cannot be tested until the rest can.

use index_vec::{IndexVec, index_vec};

use super::assumption::Assumption;
use super::checks;
use super::dependences::{Conflict, Dependence, Ranges};
use super::discovery::{self, Obstacle, Reason, Rejections};
use super::options::Options;
use super::schedule::{self, Step};
use super::scopes::{self, AliasScope};
use crate::analysis::Check;
use crate::analysis::loops::memory::Separation;
use crate::analysis::loops::memory::speculation::{self, Speculation};
use crate::analysis::loops::runtime_checks::{RuntimeCheck, RuntimeCheckId, RuntimeChecks};
use crate::analysis::loops::values::{
    Algebra, Location, LocationId, Locations, RemovableFreeze, Term,
};
use crate::analysis::loops::{Nest, is_bulk};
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
    ranges: Ranges<'ir>,
}

/// The locations that have to be given up.
type Failures<'ir> = Vec<(LocationId, Conflict<'ir>)>;

impl<'a, 'ir> Plan<'a, 'ir> {
    pub fn derive(nest: &'a Nest<'a, 'ir>, options: &Options) -> Option<Self> {
        let (freezes, mut rejections) = (RemovableFreeze::find_all(nest), Rejections::default());
        for _ in 0..MAX_ROUNDS {
            let (locations, terms) = discovery::find(nest, &freezes, &mut rejections)?;
            let mut plan = Self::new(Algebra::new(nest, terms), locations);
            let Err(failures) = plan.attempt(options) else {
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
        let (freezes, dropped, scopes, runtime_checks, steps, obstacles, kept, ranges) =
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
            ranges,
        }
    }

    pub fn assumptions(&self) -> impl Iterator<Item = &dyn Assumption<'ir>> {
        let dropped = self.dropped.iter().map(|check| check as &dyn Assumption<'ir>);
        dropped.chain(self.scopes.iter().map(|scope| scope as _))
    }

    fn attempt(&mut self, options: &Options) -> Result<(), Failures<'ir>> {
        let all_pass = |failures: Failures<'ir>| failures.is_empty().then_some(()).ok_or(failures);
        let ids = self.locations.indices();
        all_pass(ids.filter_map(|id| Some((id, self.treat(id, options).err()?))).collect())?;
        if !options.no_bounds {
            self.drop_checks();
        }
        all_pass(self.speculate())?;
        let stuck = self.order(&[]).err();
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
        for &check in &self.algebra.nest.checks {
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
        holder.is_some_and(|id| access.opcode() == Opcode::Load || self.treatments[id].is_deferred)
    }

    /// Whether it does anything that LLVM could not have known to be right.
    pub fn acts(&self) -> bool {
        let is_tested = |treatment: &Treatment<'ir>| !treatment.separations.is_empty();
        self.assumptions().next().is_some() || self.treatments.iter().any(is_tested)
    }

    /// Spends the tests that are left on alias scopes, and adds those that are tested already.
    pub fn open_scopes(&mut self, max_tests: usize) {
        let nest = self.algebra.nest;
        if !self.algebra.module().has_free_fence() {
            return;
        }
        for id in nest.all_loops().filter(|&id| nest.is_innermost(id)) {
            let left = Vec::from_iter(
                nest.accesses_of(id).filter(|access| !self.removes(access.instruction)),
            );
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

    /// Orders the whole guard. If `first` fails, nothing else is computed.
    pub fn schedule(&mut self, first: Option<RuntimeCheck>) {
        let first = self.runtime_checks.add(Vec::from_iter(first), &self.algebra);
        let steps = self.order(&first).expect("the loads have been ordered before");
        let rest =
            self.runtime_checks.indices().map(Step::Test).filter(|step| !steps.contains(step));
        self.steps = steps.iter().copied().chain(rest).collect();
    }

    /// Some tests, and then the loads before the nest, each after what it needs.
    fn order(&mut self, first: &[RuntimeCheckId]) -> Result<Vec<Step>, LocationId> {
        let (root, locations) = (self.algebra.nest.root, self.locations.iter_enumerated());
        let loaded =
            locations.filter(|(_, location)| location.scope == root && location.needs_load());
        let wanted = schedule::stage(first).chain(loaded.map(|(id, _)| Step::Load(id))).collect();
        schedule::order(wanted, |step| self.needs(step))
    }

    fn needs(&mut self, step: Step) -> Vec<Step> {
        let (terms, tests) = match step {
            Step::Stage => return Vec::new(),
            Step::Test(id) => (self.runtime_checks[id].terms(&self.algebra), Vec::new()),
            Step::Load(id) => {
                let Speculation { conditions, clobbers, .. } = &self.treatments[id].speculation;
                let mut tests = self.runtime_checks.add(conditions.clone(), &self.algebra);
                for &(writer, location) in clobbers {
                    let separations = self.treatments[location].separations.iter();
                    let own = separations
                        .filter(|(separation, _)| separation.other.instruction == writer);
                    tests.extend(own.flat_map(|(_, tests)| tests));
                }
                (vec![self.algebra.terms.of(self.locations[id].address())], tests)
            }
        };
        let leaves = terms.into_iter().flat_map(|term| self.algebra.terms.leaves(term));
        let loads = leaves.filter_map(|term| match self.algebra.terms[term] {
            Term::Initial(id) => Some(Step::Load(id)),
            _ => None,
        });
        loads.chain(schedule::stage(&tests)).collect()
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
