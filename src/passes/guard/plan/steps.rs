//! Says what each test and load of a guard has to wait for.

use super::Plan;
use crate::analysis::loops::memory::speculation::Speculation;
use crate::analysis::loops::runtime_checks::{RuntimeCheck, RuntimeCheckId};
use crate::analysis::loops::values::{LocationId, Term, TermId};
use crate::passes::guard::schedule::{self, Step};

impl Plan<'_, '_> {
    /// Orders the whole guard. If `first` fails, nothing else is computed. For a run it is the gate.
    pub fn schedule(&mut self, first: Option<RuntimeCheck>) {
        let first = self.runtime_checks.add(Vec::from_iter(first), &self.algebra);
        let (first_stage, loads) = (Vec::from_iter(schedule::stage(&first)), self.first_loads());
        let is_run = self.run.is_some();
        let mut ordered = |wanted| self.order(wanted).expect("the loads have been ordered before");
        let (gate, steps) = match is_run {
            true => (ordered(first_stage), ordered([loads, vec![Step::ChooseLength]].concat())),
            false => (Vec::new(), ordered([first_stage, loads].concat())),
        };
        if let Some(run) = &mut self.run {
            run.gate = gate;
        }
        // The length of a run is chosen so that a room with a constant use suffices.
        let is_open = |&id: &RuntimeCheckId| {
            let room = self.runtime_checks[id].room_and_use(&self.algebra);
            !first.contains(&id)
                && !steps.contains(&Step::Test(id))
                && room.is_none_or(|(_, used)| used.as_constant().is_none())
        };
        let rest = Vec::from_iter(self.runtime_checks.indices().filter(is_open).map(Step::Test));
        self.steps = [steps, rest].concat();
    }

    /// A location whose load would have to wait for a test of its own value.
    pub(super) fn find_stuck_load(&mut self) -> Option<LocationId> {
        self.order(self.first_loads()).err()
    }

    /// The loads before the nest.
    fn first_loads(&self) -> Vec<Step> {
        let (root, locations) = (self.algebra.nest.root, self.locations.iter_enumerated());
        let loaded =
            locations.filter(|(_, location)| location.scope == root && location.needs_load());
        loaded.map(|(id, _)| Step::Load(id)).collect()
    }

    /// Puts each step after what it needs.
    fn order(&mut self, wanted: Vec<Step>) -> Result<Vec<Step>, LocationId> {
        schedule::order(wanted, |step| self.needs(step))
    }

    /// Whether a test has to wait for a trip of the original.
    pub fn waits_for_trip(&mut self, test: &RuntimeCheck) -> bool {
        let loads = self.loads_in(test.terms(&self.algebra));
        let steps = self.order(loads).expect("the loads have been ordered before");
        let waits = |id: RuntimeCheckId| matches!(self.runtime_checks[id], RuntimeCheck::HasRun(_));
        steps.into_iter().any(|step| matches!(step, Step::Test(id) if waits(id)))
    }

    fn needs(&mut self, step: Step) -> Vec<Step> {
        let (terms, tests) = match step {
            // It comes after all loads.
            Step::ChooseLength => return Vec::new(),
            Step::Stage => return Vec::new(),
            Step::Test(id) => (self.runtime_checks[id].terms(&self.algebra), Vec::new()),
            Step::Load(id) => {
                let Speculation { conditions, clobbers, .. } = &self.treatments[id].speculation;
                let mut tests = self.runtime_checks.add(conditions.clone(), &self.algebra);
                let mut apart = Vec::new();
                for &(writer, location) in clobbers {
                    let separations = self.treatments[location].separations.iter();
                    let own = separations
                        .filter(|(separation, _)| separation.other.instruction == writer);
                    apart.extend(own.flat_map(|(_, tests)| tests));
                }
                // The length of a run is not known yet, and only its first trip matters here.
                if let Some(run) = self.run.as_ref().filter(|_| !apart.is_empty()) {
                    let all =
                        apart.drain(..).map(|id| &self.runtime_checks[id]).chain(&run.clamp_tests);
                    let first = all.map(|test| test.for_length(&self.algebra, &1.into())).collect();
                    let Some(first) = first else { return vec![step] };
                    apart = self.runtime_checks.add(first, &self.algebra);
                }
                tests.extend(apart);
                (vec![self.algebra.terms.of(self.locations[id].address())], tests)
            }
        };
        self.loads_in(terms).into_iter().chain(schedule::stage(&tests)).collect()
    }

    fn loads_in(&self, terms: Vec<TermId>) -> Vec<Step> {
        let leaves = terms.into_iter().flat_map(|term| self.algebra.terms.leaves(term));
        let load = |term| match self.algebra.terms[term] {
            Term::Initial(id) => Some(Step::Load(id)),
            _ => None,
        };
        leaves.filter_map(load).collect()
    }
}
