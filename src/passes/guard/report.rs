//! Tells what was found in a nest, in the words of the IR, for `print<ssa-guards>`.

use super::discovery::{Obstacle, Reason};
use super::plan::Plan;
use super::schedule::Step;
use super::study::Study;
use crate::analysis::loops::memory::speculation::Danger;
use crate::analysis::loops::runtime_checks::RuntimeCheck;
use crate::analysis::loops::values::{Carrier, SymbolKind, Term, TermId};
use crate::analysis::symbolic::Polynomial;
use crate::llvm::{Instruction, Names, Sign};

pub fn counted(count: usize, what: &str) -> String {
    format!("{count} {what}{}", if count == 1 { "" } else { "s" })
}

fn explain(reason: Reason) -> &'static str {
    match reason {
        Reason::MayWriteAnywhere => "this may write anywhere",
        Reason::MayRead => "this may read it",
        Reason::MayLeave => "this may leave the loop, which needs it in memory",
        Reason::SeldomWritten => "not every trip stores it",
        Reason::AddressIsWritten => "its address comes from memory that the nest writes",
        Reason::AddressNeedsValue => "its address cannot be tested without its value",
        Reason::OtherAddressSpace => "its address cannot be compared",
        Reason::UnknownRange => "the range of this access is not known before the loop",
        Reason::LikelyToTouch => "this access is likely to touch it",
        Reason::OverlapIsOff => "this may touch it, and overlap is not to be tested",
        Reason::Unsafe(Danger::MayFault) => {
            "the loop may not get to it, and a load ahead may fault"
        }
        Reason::Unsafe(Danger::MayBeFreed) => {
            "the loop may not get to it, and its object may have been freed"
        }
    }
}

fn summary(plan: &Plan<'_, '_>) -> String {
    let written = plan.locations.iter().filter(|location| location.is_written()).count();
    let kept = format!(
        "kept {} in registers ({written} written)",
        counted(plan.locations.len(), "location")
    );
    let dropped = format!("dropped {}", counted(plan.dropped_checks(), "check"));
    let events = plan.rare_events().count();
    let parts = [
        (events > 0).then(|| format!("split off {}", counted(events, "slow path"))),
        (!plan.locations.is_empty()).then_some(kept),
        (plan.dropped_checks() > 0).then_some(dropped),
    ];
    let parts = Vec::from_iter(parts.into_iter().flatten()).join(" and ");
    let when = if plan.run.is_some() { " for each run of trips" } else { "" };
    format!("{parts} behind {}{when}", counted(plan.runtime_checks.len(), "test"))
}

fn costs(study: &Study<'_, '_>) -> String {
    let cost = &study.cost;
    format!(
        "saves {:.0} of {:.0}, guard {:.0}, size {:.0}",
        cost.saving, cost.work, cost.guard, cost.size
    )
}

pub fn describe<'ir>(study: &Study<'_, 'ir>, names: &Names<'ir>) -> String {
    let (plan, nest) = (&study.plan, study.plan.algebra.nest);
    let speller = Speller { plan, names };
    let place = |instruction: Instruction<'ir>| match instruction.address() {
        Some(address) => format!("{} {}", instruction.mnemonic(), names.of(address)),
        None => format!("{} in {}", instruction.mnemonic(), names.of(instruction.block().value())),
    };
    let mut lines = Vec::new();
    for (location, treatment) in plan.locations.iter().zip(&plan.treatments) {
        let what = match (location.is_written(), treatment.is_deferred) {
            (false, _) => "is invariant in",
            (true, true) => "is a variable in",
            (true, false) => "is a variable, with its stores kept, in",
        };
        lines.push(format!(
            "assume: *{} {what} {}",
            names.of(location.address()),
            names.of(nest.header(location.scope).value())
        ));
    }
    lines.extend(
        plan.assumptions().map(|assumption| format!("assume: {}", assumption.describe(names))),
    );
    lines.extend(plan.last_obstacles().map(|&Obstacle { access, culprit, reason }| {
        format!("stays: {}, for {}: {}", place(access), place(culprit), explain(reason))
    }));
    lines.extend(plan.kept.iter().map(|(check, why)| {
        format!("stays: the check in {}: {why}", names.of(check.branch.block().value()))
    }));
    let gate = plan.run.iter().flat_map(|run| &run.gate);
    let mut steps = Vec::from_iter(gate.chain(&plan.steps).map(|&step| match step {
        Step::ChooseLength => {
            let rooms = plan
                .runtime_checks
                .iter()
                .filter(|test| test.room_and_use(&plan.algebra).is_some());
            let rooms = Vec::from_iter(rooms.map(|test| speller.runtime_check(test)));
            let least = plan.run.as_ref().map_or(0, |run| run.pace.least_trips);
            format!("choose the most trips k, at least {least}, with: {}", rooms.join("; "))
        }
        Step::Stage => "then".to_owned(),
        Step::Load(id) => format!("load: *{}", names.of(plan.locations[id].address())),
        Step::Test(id) => format!("test: {}", speller.runtime_check(&plan.runtime_checks[id])),
    }));
    if let Some(run) = &plan.run {
        let after = if run.pace.warm_up > 0 {
            format!(", after {}", counted(run.pace.warm_up as usize, "trip"))
        } else {
            String::new()
        };
        steps.insert(run.gate.len(), format!("for each run{after}"));
    }
    lines.extend(steps);
    lines.push(match study.refusal {
        Some(why) if plan.acts() => format!("decision: no change, as {why}; {}", costs(study)),
        Some(why) => format!("decision: no change, as {why}"),
        None => format!("decision: guard; {}; {}", summary(plan), costs(study)),
    });
    let lines: String = lines.iter().map(|line| format!("    {line}\n")).collect();
    format!("  loop {}\n{lines}", names.of(nest.blocks[0].value()))
}

struct Speller<'p, 'a, 'ir> {
    plan: &'p Plan<'a, 'ir>,
    names: &'p Names<'ir>,
}

impl Speller<'_, '_, '_> {
    fn runtime_check(&self, runtime_check: &RuntimeCheck) -> String {
        match runtime_check {
            RuntimeCheck::Holds(condition) => {
                format!("{} is {}", self.term(condition.value, 2), condition.is_true)
            }
            &RuntimeCheck::HasRun(place) => {
                format!("{} has run", self.names.of(self.plan.algebra.nest.blocks[place].value()))
            }
            &RuntimeCheck::OnePage(term, [first, last]) => {
                format!("bytes {first} to {last} of {} lie in one page", self.term(term, 2))
            }
            RuntimeCheck::NotNegative(value) | RuntimeCheck::IsLong(value) => {
                format!("{} >= 0", self.polynomial(value))
            }
            RuntimeCheck::Apart { low, high, .. } => {
                format!("0 is not in [{}, {}]", self.polynomial(low), self.polynomial(high))
            }
        }
    }

    fn polynomial(&self, value: &Polynomial) -> String {
        let algebra = &self.plan.algebra;
        value.spell(|symbol| match algebra.kind(symbol) {
            &SymbolKind::Fixed(term, Sign::Unsigned) => format!("unsigned({})", self.term(term, 2)),
            &SymbolKind::Fixed(term, Sign::Signed) => self.term(term, 2),
            &SymbolKind::Power(term) => format!("pow(2, {})", self.term(term, 2)),
            SymbolKind::Positive(it) => format!("max({}, 0)", self.polynomial(it)),
            SymbolKind::Quotient(a, b) => {
                format!("div({}, {})", self.polynomial(a), self.polynomial(b))
            }
            SymbolKind::Remainder(a, b) => {
                format!("rem({}, {})", self.polynomial(a), self.polynomial(b))
            }
            SymbolKind::Masked(a, b) => {
                format!("and({}, {})", self.polynomial(a), self.polynomial(b))
            }
            SymbolKind::RunLength => "k".to_owned(),
            SymbolKind::Wrapped(value, _) => format!("({})", self.polynomial(value)),
            _ => unreachable!("the symbol is fixed"),
        })
    }

    /// Below some depth, an operation goes by the name of one that computes it.
    fn term(&self, term: TermId, depth: u32) -> String {
        match &self.plan.algebra.terms[term] {
            &Term::Outside(value) => self.names.of(value),
            &Term::Offset(base, bytes) => format!("({} + {bytes})", self.term(base, depth)),
            &Term::Initial(id) | &Term::Join(_, Carrier::Location(id)) => {
                format!("*{}", self.names.of(self.plan.locations[id].address()))
            }
            &Term::FirstLoad(_, address) => format!("*{}", self.term(address, depth)),
            Term::Operation(model, operands) if depth > 0 => {
                let operands =
                    Vec::from_iter(operands.iter().map(|&operand| self.term(operand, depth - 1)));
                format!("{}({})", model.mnemonic(), operands.join(", "))
            }
            Term::Operation(instruction, _) | Term::Opaque(instruction) => {
                self.names.of(instruction.value())
            }
            Term::Start(phi) | Term::Join(_, Carrier::Phi(phi)) => self.names.of(phi.value()),
        }
    }
}
