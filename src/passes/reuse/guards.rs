//! Computes, before a loop, the addresses and the trip count that its new version depends on.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::Study;
use super::body::Id;
use super::memory::Check;
use crate::llvm::{Binary, Builder, Value};

/// Wide enough for a 64-bit count times a 64-bit step.
const WIDE_BITS: u32 = 128;

/// Values in the preheader. ScalarEvolution is not needed once these exist.
pub struct Guards<'ir> {
    /// The first address and the step of each load whose first values are needed.
    pub addresses: FxHashMap<Id, (Value<'ir>, Value<'ir>)>,
    /// How often the back edge is taken, in 64 bits, if something depends on that.
    pub back_edges: Option<Value<'ir>>,
    /// Whether the new version may run, if it may not always.
    pub test: Option<Value<'ir>>,
}

/// Some bytes of memory: the lowest address as an integer, and their number in a wide integer.
struct Span<'ir> {
    low: Value<'ir>,
    size: Value<'ir>,
}

impl<'ir> Guards<'ir> {
    pub fn emit(study: &Study<'ir>) -> Self {
        let (preheader, memory) = (study.body.entry.from, &study.memory);
        let builder = Builder { before: preheader.terminator() };
        let is_versioned = study.choice.is_versioned;
        let back_edges =
            memory.back_edges.filter(|_| is_versioned || study.chosen().any(|it| it.distance > 1));
        let back_edges = back_edges.map(|it| {
            builder.resize(memory.evolution.expand(it, preheader), builder.integer_type(64))
        });
        let mut guards = Self { addresses: FxHashMap::default(), back_edges, test: None };

        let copied = study.chosen().flat_map(|link| link.proof.copied());
        copied
            .filter(|&id| memory.accesses[id].is_some())
            .for_each(|id| _ = guards.address(study, id));
        if let Some(back_edges) = back_edges.filter(|_| is_versioned) {
            let least = study.chosen().map(|link| link.proof.min_back_edges).max().unwrap_or(0);
            let checks: BTreeSet<_> = study.chosen().flat_map(|link| &link.proof.checks).collect();
            let mut test = builder.with_number(Binary::AtLeast, back_edges, least.into());
            for &check in checks {
                // The address of a store that never runs may be poison.
                let holds = builder.freeze(guards.check(study, builder, back_edges, check));
                test = builder.binary(Binary::And, test, holds);
            }
            guards.test = Some(test);
        }
        guards
    }

    fn address(&mut self, study: &Study<'ir>, id: Id) -> (Value<'ir>, Value<'ir>) {
        *self.addresses.entry(id).or_insert_with(|| {
            let address = study.memory.accesses[id].expect("the access has a fixed step").address;
            let parts = [address.start, address.step]
                .map(|it| study.memory.evolution.expand(it, study.body.entry.from));
            parts.into()
        })
    }

    fn check(
        &mut self,
        study: &Study<'ir>,
        builder: Builder<'ir>,
        back_edges: Value<'ir>,
        check: Check,
    ) -> Value<'ir> {
        match check {
            Check::WideStep { store, bytes } => {
                let stride = magnitude(builder, self.address(study, store).1);
                builder.with_number(
                    Binary::AtLeast,
                    builder.resize(stride, builder.integer_type(64)),
                    bytes.into(),
                )
            }
            Check::Apart { stream, store } => {
                let accesses = study
                    .memory
                    .accesses
                    .iter_enumerated()
                    .filter_map(|(id, it)| Some((id, (*it)?)));
                let is_needed = |id| study.chosen().any(|link| link.proof.involves(id));
                let loads: Vec<_> = accesses
                    .filter(|&(id, it)| it.stream == stream && is_needed(id))
                    .map(|it| it.0)
                    .collect();
                let [a, b] =
                    [&loads[..], &[store]].map(|ids| self.span(study, builder, back_edges, ids));
                // Distances are taken round the address space, so that wrapping cannot fool them.
                let [first, second] = [(&a, &b), (&b, &a)].map(|(lower, upper)| {
                    let room = builder.binary(Binary::Subtract, upper.low, lower.low);
                    builder.binary(
                        Binary::AtLeast,
                        builder.resize(room, lower.size.ty()),
                        lower.size,
                    )
                });
                builder.binary(Binary::And, first, second)
            }
        }
    }

    /// All that some accesses of one stream touch.
    fn span(
        &mut self,
        study: &Study<'ir>,
        builder: Builder<'ir>,
        back_edges: Value<'ir>,
        ids: &[Id],
    ) -> Span<'ir> {
        let access = |id: Id| study.memory.accesses[id].expect("the access has a fixed step");
        let oldest =
            ids.iter().copied().min_by_key(|&id| access(id).lead).expect("there is an access");
        let spread =
            ids.iter().map(|&id| access(id).lead.abs_diff(access(oldest).lead)).max().unwrap_or(0);
        let bytes = ids.iter().map(|&id| access(id).bytes).max().unwrap_or(0);

        let (start, step) = self.address(study, oldest);
        let wide = builder.integer_type(WIDE_BITS);
        let steps = builder.with_number(Binary::Add, builder.resize(back_edges, wide), spread);
        let travel =
            builder.binary(Binary::Multiply, steps, builder.resize(magnitude(builder, step), wide));
        let below = builder.select(
            builder.is_negative(step),
            builder.resize(travel, step.ty()),
            step.ty().integer(0u64),
        );
        let low = builder.binary(Binary::Subtract, builder.resize(start, step.ty()), below);
        Span { low, size: builder.with_number(Binary::Add, travel, bytes.into()) }
    }
}

fn magnitude<'ir>(builder: Builder<'ir>, value: Value<'ir>) -> Value<'ir> {
    let negated = builder.binary(Binary::Subtract, value.ty().integer(0u64), value);
    builder.select(builder.is_negative(value), negated, value)
}
