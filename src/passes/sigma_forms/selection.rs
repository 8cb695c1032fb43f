//! Chooses the values and the edges that get a sigma.

use std::collections::BTreeSet;

use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Copies, Dominance, Edge, dies_in_its_block, edge_facts};
use crate::graph::ssa::{Split, Splitting};
use crate::graph::{Node, Place, Separations};
use crate::llvm::{Function, Host, Instruction, Remark, Value};
use crate::passes::declare::options;
use crate::transform::sigmas;

options! {
    /// Which of the tested values e-SSA splits.
    #[derive(Clone, Copy)]
    pub struct Scope {
        /// take compared pointers for tested too
        pointers: bool,
        /// no sigma on an edge that dominates no use
        lean: bool,
    }
}

type Wanted<'ir> = Vec<(Value<'ir>, Edge<'ir>)>;

/// Whether a value may outlive its block, and its users would accept a phi in its place.
fn can_split(value: Value<'_>) -> bool {
    !dies_in_its_block(value) && value.may_pass_through_phi()
}

pub fn splittable_values(function: Function<'_>) -> impl Iterator<Item = Value<'_>> {
    let values = function.arguments().chain(function.instructions().map(Instruction::value));
    values.filter(|&value| can_split(value))
}

pub fn tested_values<'ir>(dominance: &Dominance<'ir>, scope: Scope) -> Wanted<'ir> {
    let copies = Copies::new(dominance);
    let (mut tested, mut seen) = (Vec::new(), FxHashSet::default());
    let mut verdicts = FxHashMap::default();
    let mut can_split = |value| *verdicts.entry(value).or_insert_with(|| can_split(value));
    for from in dominance.preorder() {
        for (to, facts) in edge_facts(from, &copies) {
            let values = facts.into_iter().map(|fact| fact.value);
            let values = values
                .filter(|&value| (scope.pointers || value.ty().is_integer()) && can_split(value));
            tested.extend(
                values.map(|value| (value, Edge { from, to })).filter(|&value| seen.insert(value)),
            );
        }
    }
    if scope.lean {
        keep_above_uses(dominance, &copies, &mut tested);
    }
    tested
}

fn keep_above_uses<'ir>(
    dominance: &Dominance<'ir>,
    copies: &Copies<'ir>,
    wanted: &mut Wanted<'ir>,
) {
    let (cfg, tree) = (dominance.cfg(), dominance.tree());
    let find_uses = |value: Value<'ir>| {
        let uses = value
            .uses()
            .filter(|operand| copies.original(operand.user().value()) == operand.user().value());
        let uses = uses.map(|operand| {
            (dominance.rank(operand.block()), Edge::of_use(operand).map(|edge| cfg.node(edge.to)))
        });
        BTreeSet::from_iter(uses)
    };
    let mut all_uses = FxHashMap::default();
    wanted.retain(|&(value, edge)| {
        let uses = all_uses.entry(value).or_insert_with(|| find_uses(value));
        let below = dominance.rank(edge.to).map(|rank| tree.subtree(rank));
        let is_only_way_in =
            dominance.has_one_source(edge.to) || dominance.edge_dominates(edge, edge.to);
        uses.contains(&(dominance.rank(edge.from), Some(cfg.node(edge.to))))
            || is_only_way_in
                && below.is_some_and(|range| {
                    uses.range((Some(range.start), None)..(Some(range.end), None)).next().is_some()
                })
    });
}

pub fn separated_values<'ir>(function: Function<'ir>, dominance: &Dominance<'ir>) -> Wanted<'ir> {
    let cfg = dominance.cfg();
    let mut separations = Separations::new(cfg.graph());
    let mut separated = Vec::new();
    for value in splittable_values(function) {
        let definition = match value.as_instruction().and_then(Edge::of_result) {
            Some(normal) => Place::On(cfg.node(normal.from), cfg.node(normal.to)),
            None => Place::In(dominance.node_of_definition(value)),
        };
        let mut uses: Vec<_> =
            value.uses().map(|operand| dominance.place_of_use(operand)).collect();
        // A sigma of an invoke's result would seem to read it before it exists.
        uses.retain(|&place| place != Place::In(dominance.node_of_definition(value)));
        let edge = |(from, to): (Node, Node)| Edge { from: cfg.block(from), to: cfg.block(to) };
        separated.extend(
            separations.edges(definition, &uses).into_iter().map(|ends| (value, edge(ends))),
        );
    }
    separated
}

pub fn keep_with_room<'ir>(
    host: Host<'ir>,
    dominance: &Dominance<'ir>,
    mut wanted: Wanted<'ir>,
) -> Wanted<'ir> {
    let function = dominance.function();
    let names = host.names(function);
    for (value, edge) in wanted.extract_if(.., |(_, edge)| !sigmas::has_room(dominance, *edge)) {
        if host.wants_remarks(function) {
            let [value, to] = [value, edge.to.value()].map(|value| names.of(value));
            let message = format!("{value} gets no sigma: the edge to {to} cannot be split");
            host.remark(Remark::missed("NoSigma", edge.from.terminator(), message));
        }
    }
    wanted
}

pub fn keep_live<'ir>(dominance: &Dominance<'ir>, wanted: Wanted<'ir>) -> Wanted<'ir> {
    if wanted.is_empty() {
        return wanted;
    }
    let (mut variables, mut definitions) = (FxHashMap::default(), IndexVec::new());
    let mut uses = Vec::new();
    let split = |&(value, edge): &(Value<'ir>, Edge<'ir>)| {
        let variable = *variables.entry(value).or_insert_with(|| {
            let variable = definitions.push(dominance.node_of_definition(value));
            uses.extend(value.uses().map(|operand| (variable, dominance.place_of_use(operand))));
            variable
        });
        Split { variable, from: dominance.cfg().node(edge.from), to: dominance.cfg().node(edge.to) }
    };
    let splits = wanted.iter().map(split).collect();
    let live = Splitting::new(dominance.graph(), &definitions, &splits, &uses, usize::MAX)
        .live(&splits, &uses);
    live.ones().map(|index| wanted[index]).collect()
}
