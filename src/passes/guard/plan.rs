//! Assumes the best of a nest, and gives up what cannot be tested until the rest can.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use super::algebra::Algebra;
use super::checks;
use super::discovery::{self, Obstacle, Rejections};
use super::locations::{Location, LocationId, Locations};
use super::nest::{Nest, is_bulk};
use super::options::Options;
use super::overlap::{Conflict, Dependence, Overlaps, Separation};
use super::runtime_checks::{RuntimeCheck, RuntimeCheckId, RuntimeChecks};
use super::speculation::{self, Speculation};
use super::terms::{Term, TermId};
use crate::analysis::Check;
use crate::graph::Loop;
use crate::llvm::{Instruction, Opcode};

/// A nest in which each round gives up a few more locations is left alone after so many.
const MAX_ROUNDS: usize = 12;

/// What a guard does next.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Step {
    Test(RuntimeCheckId),
    /// Leaves unless all tests so far have passed.
    Stage,
    Load(LocationId),
}

#[derive(Clone, Default)]
pub struct Treatment<'ir> {
    /// Whether its stores wait until its loop is left. If not they stay, and only its loads go.
    pub is_deferred: bool,
    pub speculation: Speculation<'ir>,
    /// What may touch it as far as LLVM knows, with the run-time checks that rule this out.
    pub separations: Vec<(Separation<'ir>, Vec<RuntimeCheckId>)>,
}

/// A store that stays in a loop, and the accesses that are tested to be apart from it there.
pub struct AliasScope<'ir> {
    pub scope: Loop,
    pub store: Instruction<'ir>,
    pub others: Vec<Separation<'ir>>,
}

pub struct Plan<'a, 'ir> {
    pub algebra: Algebra<'a, 'ir>,
    pub locations: Locations<'ir>,
    pub treatments: IndexVec<LocationId, Treatment<'ir>>,
    pub dropped: Vec<Check<'ir>>,
    pub runtime_checks: RuntimeChecks,
    pub steps: Vec<Step>,
    pub scopes: Vec<AliasScope<'ir>>,
    pub obstacles: Vec<Obstacle<'ir>>,
    /// The checks that stay, and why.
    pub kept: Vec<(Check<'ir>, &'static str)>,
    overlaps: Overlaps<'ir>,
}

impl<'a, 'ir> Plan<'a, 'ir> {
    pub fn derive(nest: &'a Nest<'a, 'ir>, options: &Options) -> Option<Self> {
        let mut rejections = Rejections::default();
        for _ in 0..MAX_ROUNDS {
            let (locations, terms) = discovery::find(nest, &mut rejections)?;
            let (dropped, runtime_checks, steps, scopes, obstacles, kept, overlaps) =
                Default::default();
            let (algebra, treatments) =
                (Algebra::new(nest, terms), index_vec![Treatment::default(); locations.len()]);
            let mut plan = Self {
                algebra,
                locations,
                treatments,
                dropped,
                runtime_checks,
                steps,
                scopes,
                obstacles,
                kept,
                overlaps,
            };
            let failures = plan.attempt(options);
            if failures.is_empty() {
                plan.obstacles = rejections.obstacles;
                return Some(plan);
            }
            failures.into_iter().for_each(|(id, (culprit, reason))| {
                rejections.add(&plan.locations[id], culprit, reason)
            });
        }
        None
    }

    /// Returns the locations that have to be given up.
    fn attempt(&mut self, options: &Options) -> Vec<(LocationId, Conflict<'ir>)> {
        let ids = Vec::from_iter(self.locations.indices());
        let treat = |id| Some((id, self.treat(id, options).err()?));
        let mut failures = Vec::from_iter(ids.iter().copied().filter_map(treat));
        if !failures.is_empty() {
            return failures;
        }
        for &check in self.algebra.nest.checks.iter().filter(|_| !options.no_bounds) {
            match checks::runtime_checks(&mut self.algebra, check) {
                Ok(runtime_checks) => {
                    self.runtime_checks.add(runtime_checks, &self.algebra);
                    self.dropped.push(check);
                }
                Err(reason) => self.kept.push((check, reason)),
            }
        }
        for (id, speculation) in ids.into_iter().zip(speculation::find(
            &mut self.algebra,
            &self.locations,
            &self.dropped,
        )) {
            match speculation {
                Ok(speculation) => self.treatments[id].speculation = speculation,
                Err(reason) => failures.push((id, (self.locations[id].accesses[0], reason))),
            }
        }
        if failures.is_empty() {
            let stuck = self.schedule_loads().err();
            failures.extend(stuck.map(|id| {
                (
                    id,
                    (
                        self.locations[id].accesses[0],
                        "its address cannot be tested without its value",
                    ),
                )
            }));
        }
        failures
    }

    fn treat(&mut self, id: LocationId, options: &Options) -> Result<(), Conflict<'ir>> {
        let (nest, location) = (self.algebra.nest, &self.locations[id]);
        let mut separate = |dependence| {
            let separations = self.overlaps.separate(&mut self.algebra, location, dependence)?;
            match separations.first().filter(|_| options.no_overlap) {
                Some(it) => Err((
                    it.other.instruction,
                    "this may touch it, and overlap is not to be tested",
                )),
                None => Ok(separations),
            }
        };
        let mut separations = separate(Dependence::Write)?;
        if location.is_written() {
            let deferral =
                match nest.stops.iter().find(|stop| nest.contains(location.scope, stop.block())) {
                    Some(&stop) => Err((stop, "this may leave the loop, which needs it in memory")),
                    None => separate(Dependence::Read).and_then(|readers| {
                        Ok(readers.into_iter().chain(separate(Dependence::Reuse)?))
                    }),
                };
            self.treatments[id].is_deferred = deferral.is_ok();
            match deferral {
                Ok(more) => separations.extend(more),
                Err(conflict) if location.loads().next().is_none() => return Err(conflict),
                Err(_) => {}
            }
        }
        let add = |separation: Separation<'ir>| {
            let runtime_checks =
                self.runtime_checks.add(separation.runtime_checks.clone(), &self.algebra);
            (separation, runtime_checks)
        };
        self.treatments[id].separations = separations.into_iter().map(add).collect();
        Ok(())
    }

    /// Whether an access is gone from the fast copy.
    pub fn removes(&self, access: Instruction<'ir>) -> bool {
        let holder = self.locations.accessed_by(access);
        holder.is_some_and(|id| access.opcode() == Opcode::Load || self.treatments[id].is_deferred)
    }

    /// Whether it does anything that LLVM could not have known to be right.
    pub fn acts(&self) -> bool {
        !self.dropped.is_empty() || self.treatments.iter().any(|it| !it.separations.is_empty())
    }

    /// Spends the tests that are left on what later passes would test behind a copy of their own.
    pub fn separate_streams(&mut self, max_tests: usize) {
        let nest = self.algebra.nest;
        // No scope is opened without one.
        if !nest.dominance.function().module().has_free_fence() {
            return;
        }
        for id in nest.all_loops().filter(|&id| nest.is_innermost(id)) {
            let left =
                Vec::from_iter(nest.accesses_of(id).filter(|it| !self.removes(it.instruction)));
            if left.iter().any(|access| access.plain_address().is_none() && access.effects.may_read)
            {
                continue;
            }
            let left =
                Vec::from_iter(left.into_iter().filter(|access| access.plain_address().is_some()));
            let (mut runtime_checks, mut scopes) = (self.runtime_checks.clone(), Vec::new());
            for store in left
                .iter()
                .filter(|access| access.effects.may_write)
                .map(|access| access.instruction)
            {
                let others = self.overlaps.separate_streams(&mut self.algebra, store, &left, id);
                let others = others.unwrap_or_default();
                others.iter().for_each(|other| {
                    _ = runtime_checks.add(other.runtime_checks.clone(), &self.algebra)
                });
                scopes.push(AliasScope { scope: id, store, others });
            }
            if runtime_checks.len() <= max_tests {
                self.runtime_checks = runtime_checks;
                self.scopes.extend(scopes);
            }
        }
        for (location, treatment) in self.locations.iter().zip(&self.treatments) {
            // A tag on a copy would speak of its source too, which has not been tested.
            let stays = |other| !self.removes(other) && !is_bulk(other);
            let others = treatment.separations.iter().map(|(separation, _)| separation);
            let others = Vec::from_iter(others.filter(|it| stays(it.other.instruction)).cloned());
            let stores = location.stores().filter(|_| !treatment.is_deferred);
            let scope = |store| AliasScope { scope: location.scope, store, others: others.clone() };
            self.scopes.extend(stores.map(scope));
        }
        self.scopes.retain(|scope| !scope.others.is_empty());
    }

    /// Orders the whole guard. If `first` fails, nothing else is computed.
    pub fn schedule(&mut self, first: Option<RuntimeCheck>) {
        let first = self.runtime_checks.add(Vec::from_iter(first), &self.algebra);
        let tests =
            first.iter().map(|&test| Step::Test(test)).chain(first.first().map(|_| Step::Stage));
        let steps = tests.chain(self.loads()).collect();
        self.order(steps).expect("the loads have been ordered before");
        let rest =
            self.runtime_checks.indices().map(Step::Test).filter(|step| !self.steps.contains(step));
        let rest = Vec::from_iter(rest);
        self.steps.extend(rest);
    }

    fn loads(&self) -> impl Iterator<Item = Step> {
        let is_loaded = |location: &Location<'ir>| {
            location.scope == self.algebra.nest.root && location.needs_load()
        };
        self.locations
            .iter_enumerated()
            .filter(move |&(_, location)| is_loaded(location))
            .map(|(id, _)| Step::Load(id))
    }

    fn schedule_loads(&mut self) -> Result<(), LocationId> {
        self.order(self.loads().collect())
    }

    /// Puts before each step those that it needs. Fails with a location that needs itself.
    fn order(&mut self, wanted: Vec<Step>) -> Result<(), LocationId> {
        self.steps.clear();
        let mut is_done = FxHashMap::default();
        let mut pending = Vec::from_iter(wanted.into_iter().rev().map(|step| (step, false)));
        while let Some((step, is_ready)) = pending.pop() {
            match (step, is_done.get(&step)) {
                _ if is_ready || step == Step::Stage => {
                    is_done.insert(step, true);
                    self.steps.push(step);
                }
                (_, Some(true)) => {}
                (_, Some(false)) => {
                    let mut open =
                        pending.iter().rev().filter_map(|&(step, is_open)| is_open.then_some(step));
                    return Err(open
                        .find_map(|step| if let Step::Load(id) = step { Some(id) } else { None })
                        .expect("a cycle has a load"));
                }
                (_, None) => {
                    is_done.insert(step, false);
                    pending.push((step, true));
                    pending.extend(self.needs(step).into_iter().rev().map(|step| (step, false)));
                }
            }
        }
        Ok(())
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
                    tests.extend(
                        separations
                            .filter(|(separation, _)| separation.other.instruction == writer)
                            .flat_map(|(_, tests)| tests),
                    );
                }
                (vec![self.algebra.terms.of(self.locations[id].address())], tests)
            }
        };
        let initial = |term: TermId| {
            if let Term::Initial(id) = self.algebra.terms[term] {
                Some(Step::Load(id))
            } else {
                None
            }
        };
        let loads =
            terms.into_iter().flat_map(|term| self.algebra.terms.leaves(term)).filter_map(initial);
        loads
            .chain(tests.iter().map(|&test| Step::Test(test)))
            .chain(tests.first().map(|_| Step::Stage))
            .collect()
    }
}
