//! Computes, before a loop, the addresses and the trip count that its new version depends on.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::body::Id;
use super::memory::RuntimeCheck;
use super::study::Study;
use crate::analysis::Interval;
use crate::llvm::{Binary, Sign, Value};
use crate::transform::guard::{Guard, Number};

/// Values in the preheader. ScalarEvolution is not needed once these exist.
pub struct Guards<'ir> {
    /// The first address and the step of each load whose first values are needed.
    pub addresses: FxHashMap<Id, (Value<'ir>, Value<'ir>)>,
    /// How often the back edge is taken, in 64 bits, if something depends on that. It is only a bound
    /// unless the loop is [counted](super::memory::Memory::is_counted).
    pub back_edges: Option<Value<'ir>>,
    /// What the new version needs, if it may not always run.
    pub guard: Option<Guard<'ir>>,
}

/// Some bytes of memory: the lowest address as an integer, and how many follow it.
struct Span<'ir> {
    low: Value<'ir>,
    more: Number<'ir>,
}

impl<'ir> Guards<'ir> {
    pub fn emit(study: &Study<'ir>) -> Self {
        let (preheader, memory) = (study.body.entry.from, &study.memory);
        let mut guard = Guard::new(preheader);
        let builder = guard.builder();
        let expand = |count| {
            builder.resize(memory.evolution.expand(count, preheader), builder.integer_type(64))
        };
        let checks: BTreeSet<_> = study.chosen().flat_map(|link| &link.proof.checks).collect();
        let ahead = study.chosen().filter(|_| study.choice.warm_up.is_none());
        let needs_count = checks.iter().any(|check| matches!(check, RuntimeCheck::Apart { .. }))
            || ahead.clone().any(|link| link.distance > 1);
        let back_edges = memory.max_back_edges.filter(|_| needs_count).map(expand);
        let mut guards = Self { addresses: FxHashMap::default(), back_edges, guard: None };

        let copied = ahead.flat_map(|link| link.proof.copied());
        copied
            .filter(|&id| memory.accesses[id].is_some())
            .for_each(|id| _ = guards.address(study, id));
        checks.iter().for_each(|&&check| guards.require(study, &mut guard, check));
        Self { guard: (!checks.is_empty()).then_some(guard), ..guards }
    }

    fn address(&mut self, study: &Study<'ir>, id: Id) -> (Value<'ir>, Value<'ir>) {
        *self.addresses.entry(id).or_insert_with(|| {
            let address = study.memory.accesses[id].expect("the access has a fixed step").address;
            let parts = [address.start, address.step]
                .map(|scev| study.memory.evolution.expand(scev, study.body.entry.from));
            parts.into()
        })
    }

    fn require(&mut self, study: &Study<'ir>, guard: &mut Guard<'ir>, check: RuntimeCheck) {
        match check {
            RuntimeCheck::WideStep { store, bytes } => {
                let (forwards, backwards) = self.strides(study, guard, store);
                let (stride, bytes) =
                    (guard.add(forwards, backwards), guard.constant(bytes.into()));
                guard.require_at_least(stride, bytes);
            }
            RuntimeCheck::Apart { stream, store } | RuntimeCheck::Beside { stream, store } => {
                let is_in_step = matches!(check, RuntimeCheck::Beside { .. });
                let accesses = study
                    .memory
                    .accesses
                    .iter_enumerated()
                    .filter_map(|(id, it)| Some((id, (*it)?)));
                let is_needed =
                    |id| is_in_step || study.chosen().any(|link| link.proof.involves(id));
                let loads: Vec<_> = accesses
                    .filter(|&(id, it)| it.stream == stream && is_needed(id))
                    .map(|(id, _)| id)
                    .collect();
                let steps = match self.back_edges.filter(|_| !is_in_step) {
                    Some(count) => {
                        guard.read(count, Sign::Unsigned, Interval::of_type(64, Sign::Unsigned))
                    }
                    None => guard.constant(0),
                };
                let [a, b] = [&loads[..], &[store]].map(|ids| self.span(study, guard, ids, steps));
                let builder = guard.builder();
                let top =
                    builder.binary(Binary::Add, b.low, builder.resize(b.more.value, b.low.ty()));
                let more = guard.add(a.more, b.more);
                guard.require_none_zero(builder.binary(Binary::Subtract, a.low, top), more);
            }
        }
    }

    /// How far an access moves up on each trip, and how far down. One of the two is zero.
    fn strides(
        &mut self,
        study: &Study<'ir>,
        guard: &mut Guard<'ir>,
        id: Id,
    ) -> (Number<'ir>, Number<'ir>) {
        let step = self.address(study, id).1;
        let step = match study.memory.accesses[id].and_then(|it| it.address.step.as_constant()) {
            Some(bytes) => guard.constant(bytes.into()),
            None => guard.read(step, Sign::Signed, Interval::of_type(64, Sign::Signed)),
        };
        let zero = guard.constant(0);
        let negated = guard.subtract(zero, step);
        (guard.at_least(step, 0), guard.at_least(negated, 0))
    }

    /// All that some accesses of one stream touch, on the first trip and so many more.
    fn span(
        &mut self,
        study: &Study<'ir>,
        guard: &mut Guard<'ir>,
        ids: &[Id],
        back_edges: Number<'ir>,
    ) -> Span<'ir> {
        let access = |id: Id| study.memory.accesses[id].expect("the access has a fixed step");
        let oldest =
            ids.iter().copied().min_by_key(|&id| access(id).lead).expect("there is an access");
        let spread =
            ids.iter().map(|&id| access(id).lead.abs_diff(access(oldest).lead)).max().unwrap_or(0);
        let bytes = ids.iter().map(|&id| access(id).bytes).max().unwrap_or(0);

        let [spread, rest] = [spread.into(), i128::from(bytes) - 1].map(|it| guard.constant(it));
        let steps = guard.add(back_edges, spread);
        let (forwards, backwards) = self.strides(study, guard, oldest);
        let (above, below) = (guard.multiply(steps, forwards), guard.multiply(steps, backwards));
        let travel = guard.add(above, below);

        // The address of a store that never runs may be poison.
        let (builder, (start, step)) = (guard.builder(), self.address(study, oldest));
        let [start, below] =
            [builder.freeze(start), below.value].map(|value| builder.resize(value, step.ty()));
        Span { low: builder.binary(Binary::Subtract, start, below), more: guard.add(travel, rest) }
    }
}
