//! Tells a programmer what was done to a loop, or what is in the way and what would help.

use super::discovery::{Obstacle, Reason};
use super::motion::{Motion, motion};
use super::plan::Plan;
use super::report::counted;
use super::slow_paths::{call_behind, is_slow_call};
use super::study::Study;
use crate::analysis::loops::Nest;
use crate::analysis::loops::memory::speculation::Danger;
use crate::analysis::maths::Maths;
use crate::analysis::source::functions::{called_by, symbol_of};
use crate::analysis::source::variables::Variables;
use crate::analysis::symbolic::Instructions;
use crate::analysis::{Check, Condition};
use crate::llvm::{Call, Instruction, Intrinsic, Opcode, Remark};

/// So many variables are named in a list.
const MAX_NAMES: usize = 3;
/// A change that saves a smaller share of a loop is not worth advising.
const MIN_SHARE: f64 = 0.08;
/// What the functions that grow a container have in their symbols. Only advice goes by this.
const GROWTH: [&str; 7] =
    ["grow", "realloc", "reserve", "_M_mutate", "emplace_back", "push_back", "_Znwm"];

/// Makes the remarks on one nest.
struct Speaker<'n, 'a, 'ir> {
    nest: &'n Nest<'a, 'ir>,
    variables: Variables<'ir>,
}

pub fn on_study(study: &Study<'_, '_>) {
    let (plan, speaker) = (&study.plan, Speaker::new(study.plan.algebra.nest));
    if plan.acts() {
        speaker.on_decision(study);
    }
    for event in plan.rare_events().filter(|_| study.refusal.is_none()) {
        speaker.on_rare_event(plan, event);
    }
    // An outer loop that is left alone says nothing about those inside, which speak for themselves.
    let nest = plan.algebra.nest;
    let is_own = |block| study.refusal.is_none() || nest.loop_of(block) == nest.root;
    let mut left = Vec::from_iter(plan.last_obstacles().filter(|own| is_own(own.access.block())));
    // A variable that lives for one trip is nothing to keep.
    left.retain(|obstacle| obstacle.culprit.intrinsic() != Some(Intrinsic::Lifetime));
    if !plan.acts() && left.is_empty() && plan.kept.is_empty() {
        speaker.on_nothing();
    }
    while let Some(&&first) = left.first() {
        let is_alike = |other: &mut &Obstacle<'_>| {
            (other.culprit, other.reason) == (first.culprit, first.reason)
        };
        let alike = left.extract_if(.., is_alike).map(|obstacle| obstacle.access);
        speaker.on_obstacle(first, &Vec::from_iter(alike));
    }
    for &(check, why) in plan.kept.iter().filter(|(check, _)| is_own(check.branch.block())) {
        speaker.on_check(check, why);
    }
}

pub fn on_loop_without_work(nest: &Nest<'_, '_>) {
    Speaker::new(nest).on_nothing();
}

pub fn on_slow_path<'ir>(nest: &Nest<'_, 'ir>, check: Check<'ir>, why: &str) {
    let (speaker, call) = (Speaker::new(nest), call_behind(nest, check));
    let what = call.map_or("this slow path".to_owned(), |call| speaker.name(call));
    let remark =
        Remark::missed("SlowPathStays", check.branch, format!("{what} is not split off: {why}"));
    speaker.say(remark.with_help(call.and_then(help_with_growth)));
}

impl<'n, 'a, 'ir> Speaker<'n, 'a, 'ir> {
    fn new(nest: &'n Nest<'a, 'ir>) -> Self {
        let nest = nest.whole();
        Self { nest, variables: Variables { seen_from: nest.location(nest.root) } }
    }

    fn say(&self, remark: Remark<'ir>) {
        self.nest.remark(self.nest.host, Some(self.nest.root), remark);
    }

    fn end(&self) -> Instruction<'ir> {
        self.nest.latch(self.nest.root).terminator()
    }

    fn on_nothing(&self) {
        let (nest, latch) = (self.nest, self.end().block());
        if !nest.is_innermost(nest.root) {
            return;
        }
        let mut calls =
            nest.accesses.iter().filter(|call| is_slow_call(call)).map(|call| call.instruction);
        let is_on_each_trip =
            |call: &Instruction<'ir>| nest.dominance.block_dominates(call.block(), latch);
        if let Some(call) = calls.find(is_on_each_trip) {
            let message = format!("{} runs on every trip, and may write memory", self.name(call));
            let sets_errno = Call::new(call)
                .and_then(called_by)
                .is_some_and(|name| Maths::named(name.as_bytes()).is_some());
            let help = help_with_growth(call).unwrap_or_else(|| match sets_errno {
                true => "if nothing reads `errno`, compile with -fno-math-errno".to_owned(),
                false => {
                    "if that function is yours and small, let it be inlined, as by LTO".to_owned()
                }
            });
            self.say(Remark::missed("CallOnEachTrip", call, message).with_help(Some(help)));
        } else {
            let message = "it has no load, store or check that a guard could remove";
            self.say(Remark::analysis("NothingToGain", self.end(), message.to_owned()));
        }
    }

    fn on_decision(&self, study: &Study<'_, 'ir>) {
        let plan = &study.plan;
        let Some(why) = study.refusal else {
            let message = format!("{}; {}", self.work_of(plan), costs(study, "become"));
            return self.say(Remark::passed("Guarded", self.end(), message));
        };
        let is_worth_it = study.cost.pays(plan.algebra.nest);
        let (costs, guard) = (costs(study, "would become"), study.cost.guard);
        let message = format!("loop not guarded: {why}; {costs}, after {guard:.0} for the guard");
        let name = if is_worth_it { "NotGuarded" } else { "NotWorthGuarding" };
        let help = self
            .help_without_guard(plan)
            .filter(|_| study.cost.saving > MIN_SHARE * study.cost.work);
        self.say(Remark::missed(name, self.end(), message).with_help(help));
    }

    fn work_of(&self, plan: &Plan<'_, 'ir>) -> String {
        let (events, checks) = (plan.rare_events().count(), plan.dropped_checks());
        let accesses = Vec::from_iter(plan.locations.iter().map(|location| location.accesses[0]));
        let registers = if self.is_one(&accesses) { "a register" } else { "registers" };
        let parts = [
            (events > 0).then(|| format!("split off {}", counted(events, "slow path"))),
            (!accesses.is_empty()).then(|| format!("kept {} in {registers}", self.list(&accesses))),
            (checks > 0).then(|| format!("dropped {}", counted(checks, "check"))),
        ];
        let parts = Vec::from_iter(parts.into_iter().flatten()).join(" and ");
        let when = if plan.run.is_some() { " for each run of trips" } else { "" };
        format!("{parts} behind {}{when}", counted(plan.runtime_checks.len(), "test"))
    }

    fn on_rare_event(&self, plan: &Plan<'_, 'ir>, event: Instruction<'ir>) {
        let check = plan.dropped.iter().find(|check| check.branch == event);
        let call = check.and_then(|&check| call_behind(self.nest, check));
        let what = match event.opcode() {
            Opcode::Br => call.map_or("a border or a wrap".to_owned(), |call| self.name(call)),
            Opcode::URem | Opcode::SRem | Opcode::And => "the wrap of an index".to_owned(),
            _ => "the clamp or the wrap of an index".to_owned(),
        };
        let message = format!("split off {what}: the trips between run in a fast copy");
        let help = "runs are short while the container is small, so `reserve` its room first";
        let help = call.filter(|&call| grows(call)).map(|_| help.to_owned());
        self.say(Remark::passed("SplitOff", event, message).with_help(help));
    }

    fn on_obstacle(
        &self,
        Obstacle { access, culprit, reason }: Obstacle<'ir>,
        all: &[Instruction<'ir>],
    ) {
        let (other, is_one) = (self.name(culprit), self.is_one(all));
        let (stays, it) = if is_one { ("stays", "it") } else { ("stay", "them") };
        let why = match reason {
            Reason::MayWriteAnywhere => format!("{other} may write {it}"),
            Reason::MayRead => format!("{other} may read {it}"),
            Reason::MayLeave => format!("{other} may leave the loop"),
            Reason::SeldomWritten => "not every trip stores there".to_owned(),
            Reason::AddressIsWritten => {
                "the address comes from memory that the loop writes".to_owned()
            }
            Reason::AddressNeedsValue => {
                "the address cannot be tested without the value".to_owned()
            }
            Reason::OtherAddressSpace => format!("{other} is in another address space"),
            Reason::UnknownRange => {
                format!("{other} may touch {it}, and its range is not known before the loop")
            }
            Reason::LikelyToTouch => format!("{other} is likely to touch {it}"),
            Reason::OverlapIsOff => {
                format!("{other} may touch {it}, and overlap is not to be tested")
            }
            Reason::Unsafe(Danger::MayFault) => {
                "the loop may not get there, and a load ahead of it may fault".to_owned()
            }
            Reason::Unsafe(Danger::MayBeFreed) => {
                "the loop may not get there, and the object may have been freed".to_owned()
            }
        };
        let help = help_with_growth(culprit).or_else(|| match reason {
            Reason::LikelyToTouch => None,
            Reason::UnknownRange => Some(self.help_with_overlap(all, culprit)),
            _ if culprit == access => Some(self.help_with_copy(all)),
            _ => Some(format!("if it has no use for {it}, {}", self.help_with_copy(all))),
        });
        let message = format!("{} {stays} in memory: {why}", self.list(all));
        self.say(Remark::missed("InMemory", culprit, message).with_help(help));
    }

    fn on_check(&self, check: Check<'ir>, why: &str) {
        let passes = Condition { value: check.condition(), is_true: check.passes_if };
        let order = passes
            .as_compare(&mut Instructions)
            .and_then(|(a, relation, b)| relation.as_order(a, b));
        let index = order.map_or(passes.value, |(lower, ..)| lower);
        let help = match motion(self.nest, index, |_| false) {
            Motion::FollowsData => {
                "if it tests an index, mask that to fit an array of fixed size".to_owned()
            }
            _ => self.help_with_checks(),
        };
        let message = format!("this check stays in the loop: {why}");
        self.say(Remark::missed("CheckStays", check.branch, message).with_help(Some(help)));
    }

    /// What gives the gain of a plan that is refused.
    fn help_without_guard(&self, plan: &Plan<'_, 'ir>) -> Option<String> {
        let calls = plan.dropped.iter().filter_map(|&check| call_behind(self.nest, check));
        let tested = plan.locations.iter().zip(&plan.treatments).filter_map(|(location, own)| {
            Some((location.accesses[0], own.separations.first()?.0.other.instruction))
        });
        let (accesses, culprits): (Vec<_>, Vec<_>) = tested.unzip();
        let help = calls.filter_map(help_with_growth).next();
        let help = help.or_else(|| (plan.dropped_checks() > 0).then(|| self.help_with_checks()));
        help.or_else(|| Some(self.help_with_overlap(&accesses, *culprits.first()?)))
    }

    fn help_with_overlap(
        &self,
        accesses: &[Instruction<'ir>],
        culprit: Instruction<'ir>,
    ) -> String {
        let pointer =
            [culprit, accesses[0]].into_iter().find_map(|own| self.variables.parameter_of(own));
        let word = if self.variables.is_in(".c") { "restrict" } else { "__restrict" };
        let restrict = match pointer.as_deref() {
            _ if self.variables.is_in(".rs") => String::new(),
            Some("`this`") => format!(", or write `{word}` after the method's parameters"),
            Some(pointer) => format!(", or declare {pointer} `{word}`"),
            None => format!(", or move the loop to a function with `{word}` parameters"),
        };
        format!("if they never overlap, {}{restrict}", self.help_with_copy(accesses))
    }

    fn help_with_copy(&self, accesses: &[Instruction<'ir>]) -> String {
        let is_stored = |access: &Instruction<'ir>| {
            access.address().is_some_and(|address| self.nest.stores_to(address).next().is_some())
        };
        let (what, it) = if self.is_one(accesses) {
            ("a local variable", "it")
        } else {
            ("local variables", "them")
        };
        let back = if accesses.iter().any(is_stored) { ", and store back after it" } else { "" };
        let names = self.names(accesses).unwrap_or_else(|| it.to_owned());
        format!("copy {names} to {what} before the loop{back}")
    }

    fn help_with_checks(&self) -> String {
        match self.variables.is_in(".rs") {
            true => "slice ahead of the loop, as in `let row = &row[..n]`, and count up to `n`",
            false => "test the bounds once ahead of the loop, and count up to just that size",
        }
        .to_owned()
    }

    /// Whether their list has one item.
    fn is_one(&self, accesses: &[Instruction<'ir>]) -> bool {
        let name = |&access: &Instruction<'ir>| self.variables.accessed_by(access);
        accesses
            .windows(2)
            .all(|pair| name(&pair[0]).is_some_and(|own| Some(own) == name(&pair[1])))
    }

    /// What some accesses touch, or else how many they are.
    fn list(&self, accesses: &[Instruction<'ir>]) -> String {
        self.names(accesses).unwrap_or_else(|| counted(accesses.len(), "value"))
    }

    fn names(&self, accesses: &[Instruction<'ir>]) -> Option<String> {
        let (mut names, mut more) = (Vec::new(), 0);
        for name in accesses.iter().map(|&access| self.variables.accessed_by(access)) {
            match name {
                Some(name) if names.contains(&name) => {}
                Some(name) if names.len() < MAX_NAMES => names.push(name),
                _ => more += 1,
            }
        }
        let last =
            if more > 0 && !names.is_empty() { format!("{more} more") } else { names.pop()? };
        Some(if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) })
    }

    /// As in "the call of `flush`" or "the store to `out[…]`".
    fn name(&self, instruction: Instruction<'ir>) -> String {
        let name = self.variables.accessed_by(instruction);
        match (instruction.opcode(), Call::new(instruction), name) {
            (Opcode::Store, _, Some(name)) => format!("the store to {name}"),
            (Opcode::Load, _, Some(name)) => format!("the load of {name}"),
            (_, Some(call), _) => match called_by(call) {
                Some(callee) => format!("the call of `{callee}`"),
                None if call.is_assembly() => "this `asm`".to_owned(),
                None => "this call through a pointer".to_owned(),
            },
            _ => format!("this {}", instruction.mnemonic()),
        }
    }
}

fn costs(study: &Study<'_, '_>, verb: &str) -> String {
    let (before, after) = study.cost.per_trip(study.plan.algebra.nest);
    let after = if after < 9.5 { format!("{:.1}", after.max(0.1)) } else { format!("{after:.0}") };
    format!("about {before:.0} instructions a trip {verb} {}", after.trim_end_matches(".0"))
}

fn grows(call: Instruction<'_>) -> bool {
    let symbol = Call::new(call).map(|call| symbol_of(call.called()));
    symbol.is_some_and(|symbol| GROWTH.iter().any(|sign| symbol.contains(sign)))
}

fn help_with_growth(call: Instruction<'_>) -> Option<String> {
    let help = "`reserve` the room before the loop, and fill it in one go or after a `resize`";
    grows(call).then(|| help.to_owned())
}
