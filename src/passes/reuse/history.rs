//! The chains of phis that carry values from trip to trip.

use rustc_hash::FxHashMap;

use super::body::Id;
use super::matching::Link;
use super::study::Study;
use crate::llvm::{Block, Phi, Value};

/// The phis that hold what a link's source was one trip ago, two trips ago, and so on.
pub struct History<'ir> {
    pub consumer: Id,
    pub source: Id,
    pub phis: Vec<Phi<'ir>>,
}

impl<'ir> History<'ir> {
    /// What takes the place of the consumer.
    pub fn oldest(&self) -> Value<'ir> {
        self.phis[self.phis.len() - 1].value()
    }
}

/// Adds the phis. `first` gives the value of a link's consumer on one of the first trips.
pub fn record<'ir>(
    study: &Study<'_, 'ir>,
    preheader: Block<'ir>,
    mut first: impl FnMut(&Link, u32) -> Value<'ir>,
) -> Vec<History<'ir>> {
    let (body, mut known) = (&study.body, FxHashMap::default());
    let history = |link: &Link| {
        let (consumer, mut newer) =
            (body.nodes[link.consumer].instruction, body.value(link.source));
        let phis = (0..link.distance).rev().map(|trip| {
            let first = first(link, trip);
            let phi = *known.entry((first, newer)).or_insert_with(|| {
                let phi = Phi::prepend(body.entry.to, consumer.ty(), 2);
                phi.name_after(consumer.value(), ".carried");
                phi.set_location(consumer.location());
                phi.add_incoming(first, preheader);
                let back_edges = body.latch.successors().filter(|&to| to == body.entry.to);
                back_edges.for_each(|_| phi.add_incoming(newer, body.latch));
                phi
            });
            newer = phi.value();
            phi
        });
        History { consumer: link.consumer, source: link.source, phis: phis.collect() }
    };
    study.chosen().map(history).collect()
}
