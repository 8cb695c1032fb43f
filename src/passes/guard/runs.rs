//! Derives the tests that limit a run: that its trips take no slow path, meet no clamp, and do not
//! end the loop.

use super::assumption::{Assumption, Counter, FastCopy};
use super::checks;
use super::clamps::{self, Clamp};
use super::schedule::Step;
use super::terminators::Terminator;
use crate::analysis::Check;
use crate::analysis::loops::Nest;
use crate::analysis::loops::claims::Claim;
use crate::analysis::loops::runtime_checks::RuntimeCheck;
use crate::analysis::loops::values::{Algebra, SymbolKind, Terms, Usual};
use crate::analysis::symbolic::{Polynomial, Symbol};
use crate::llvm::{Block, Instruction, Names};

/// A wrap that comes round within so many trips is no rare event.
const MIN_PERIOD: i128 = 32;
/// An exit that at most this share of the trips gets to does not make a loop short.
const RARE_EXIT: f64 = 0.26;

/// What the plan of a run has beyond that of a whole nest.
pub struct Run<'ir> {
    pub length: Symbol,
    pub clamps: Vec<Clamp<'ir>>,
    /// Any bound on an address may rest on these.
    pub clamp_tests: Vec<RuntimeCheck>,
    /// The exits that no trip of a run takes.
    pub dropped_exits: Vec<Check<'ir>>,
    pub latch_exit: Option<LatchExit<'ir>>,
    pub terminator: Option<Terminator<'ir>>,
    /// That the loop lasts for as many trips as a run has, if it can be foreseen how long it lasts.
    pub lasts: Option<RuntimeCheck>,
    pub is_ended_by_data: bool,
    /// Whether the trip after a run is likely to be one that no run can have.
    pub needs_step: bool,
    /// The blocks of the slow paths that may free memory.
    pub freeing: Vec<Block<'ir>>,
    /// The guard before the whole loop, which turns away a short one.
    pub gate: Vec<Step>,
    pub pace: Pace,
}

/// When the guard is asked.
#[derive(Clone, Copy, Default)]
pub struct Pace {
    /// The fewest trips that are worth a run.
    pub least_trips: u32,
    /// How many trips the loop has to last before the guard is first asked.
    pub warm_up: u32,
    /// For how many of its trips the loop can afford one in the stepper.
    pub trips_for_credit: u32,
    /// For how many of those a guard that fails counts.
    pub price_of_miss: u32,
}

/// The exit at the end of the trip. Only the last trip of a run may take it.
pub struct LatchExit<'ir>(pub Check<'ir>);

/// Sees through the clamps of a run that can be tested, and returns them with their tests.
pub fn assume_clamps<'a, 'ir>(
    nest: &'a Nest<'a, 'ir>,
    mut terms: Terms<'ir>,
    is_forced: bool,
) -> (Algebra<'a, 'ir>, Vec<Clamp<'ir>>, Vec<RuntimeCheck>) {
    let mut clamps = clamps::guess(nest, &mut terms);
    loop {
        let usual = clamps.iter().map(|clamp| (clamp.term, clamp.usual));
        let (mut algebra, count, mut tests) =
            (Algebra::with_usual(nest, terms, usual), clamps.len(), Vec::new());
        clamps.retain_mut(|clamp| {
            let own = algebra.usual_assumptions(clamp.term).and_then(|mut assumed| {
                clamp.line =
                    clamp.wants_line().then(|| algebra.line(clamp.term, &mut assumed)).flatten();
                (clamp.line.is_some() || clamp.usual != Usual::Steady).then_some(())?;
                checks::tests_for(&mut algebra, &assumed).ok()
            });
            let own = own.filter(|own| is_forced || !comes_soon(&algebra, own));
            tests.extend(own.iter().flatten().cloned());
            own.is_some()
        });
        // The bounds of the others may have rested on one that has failed.
        if clamps.len() == count {
            return (algebra, clamps, tests);
        }
        terms = algebra.terms;
    }
}

/// The tests that keep a run off a slow path.
pub fn avoid<'ir>(
    algebra: &mut Algebra<'_, 'ir>,
    slow_path: Check<'ir>,
    is_forced: bool,
) -> Result<Vec<RuntimeCheck>, &'static str> {
    let tests = checks::runtime_checks(algebra, slow_path)?;
    if !is_forced && comes_soon(algebra, &tests) {
        Err("it is taken every few trips")
    } else {
        Ok(tests)
    }
}

/// Whether a counter rises to a small constant, as that of the bits in a buffer does.
fn comes_soon(algebra: &Algebra<'_, '_>, tests: &[RuntimeCheck]) -> bool {
    tests.iter().filter_map(|test| test.room_and_use(algebra)).any(|(room, used)| {
        let (most, rest) = (room.constant(), room.plus(-room.constant()));
        rest.parts().all(|(_, factor)| factor < 0)
            && most < MIN_PERIOD * used.as_constant().unwrap_or(1)
    })
}

impl<'ir> Run<'ir> {
    /// Returns it with the tests that keep it from the exits whose trip is known.
    pub fn new(
        algebra: &mut Algebra<'_, 'ir>,
        clamps: Vec<Clamp<'ir>>,
        clamp_tests: Vec<RuntimeCheck>,
    ) -> (Self, Vec<RuntimeCheck>) {
        let (nest, length) = (algebra.nest, algebra.symbol(SymbolKind::RunLength));
        let calls = nest.whole().accesses.iter().map(|access| access.instruction);
        let freeing =
            calls.filter(|&call| nest.host.may_free(call)).map(Instruction::block).collect();
        let (dropped_exits, latch_exit, terminator, lasts, is_ended_by_data, gate, pace) =
            Default::default();
        let needs_step = clamps.iter().any(|clamp| clamp.usual != Usual::Steady)
            || nest.checks.iter().any(|&check| nest.is_slow_path(check));
        let mut run = Self {
            length,
            clamps,
            clamp_tests,
            dropped_exits,
            latch_exit,
            terminator,
            lasts,
            is_ended_by_data,
            needs_step,
            freeing,
            gate,
            pace,
        };
        let tests = nest.exits(nest.root).flat_map(|exit| run.foresee(algebra, exit)).collect();
        run.is_ended_by_data |= nest.blocks.iter().any(|block| {
            block.successors().len() > 2
                && block.successors().any(|to| !nest.contains(nest.root, to))
        });
        (run, tests)
    }

    fn foresee(&mut self, algebra: &mut Algebra<'_, 'ir>, exit: Check<'ir>) -> Vec<RuntimeCheck> {
        let (nest, block) = (algebra.nest, exit.branch.block());
        let is_latch = block == nest.latch(nest.root);
        let Ok(mut tests) = checks::runtime_checks(algebra, exit) else {
            let share = nest.host.frequency(block) / nest.host.frequency(nest.blocks[0]);
            let is_passed = nest.dominance.block_dominates(block, nest.latch(nest.root));
            self.is_ended_by_data |= (is_passed || share > RARE_EXIT) && Check::of(block).is_none();
            return Vec::new();
        };
        if is_latch {
            let all_but_last = Polynomial::from(self.length).plus(-1);
            let shorter = tests.iter().map(|test| test.for_length(algebra, &all_but_last));
            let Some(shorter) = shorter.collect() else { return Vec::new() };
            tests = shorter;
        }
        // The others only rule out a wrap.
        let limit = |test: &RuntimeCheck| Some(test.room_and_use(algebra)?.0.constant().abs());
        let lasts =
            tests.iter().filter(|test| limit(test).is_some()).min_by_key(|test| limit(test));
        self.lasts = lasts.cloned().or(self.lasts.take());

        // A run that expects the worst of a cursor would end early, time and again.
        let term = algebra.terms.of(exit.condition());
        if !checks::is_tight(algebra, exit) || algebra.terms.is_fixed(term) && is_latch {
            return Vec::new();
        }
        match is_latch {
            true => self.latch_exit = Some(LatchExit(exit)),
            false => self.dropped_exits.push(exit),
        }
        tests
    }

    pub fn assumptions(&self) -> impl Iterator<Item = &dyn Assumption<'ir>> {
        let clamps = self.clamps.iter().map(|clamp| clamp as &dyn Assumption<'ir>);
        clamps
            .chain(self.latch_exit.iter().map(|exit| exit as _))
            .chain(self.terminator.iter().map(|store| store as _))
    }
}

impl<'ir> Assumption<'ir> for LatchExit<'ir> {
    fn describe(&self, names: &Names<'ir>) -> String {
        format!("only the last trip leaves at {}", names.of(self.0.branch.block().value()))
    }

    fn claims(&self, copy: &mut FastCopy<'_, '_, 'ir>) -> Vec<Claim<'ir>> {
        let Counter { branch, goes_on, .. } = copy.counter.expect("a run is counted");
        let (condition, value) = (self.0.condition(), self.0.passes_if);
        vec![Claim::Condition { branch, condition, value, premise: Some((goes_on, true)) }]
    }

    fn exploit(&self, copy: &mut FastCopy<'_, '_, 'ir>) {
        let Counter { branch, goes_on, .. } = copy.counter.expect("a run is counted");
        branch.set_condition(goes_on);
    }
}
