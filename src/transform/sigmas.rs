//! Gives values new names on edges.

use rustc_hash::FxHashMap;

use super::{Repair, check_splittable, split_edges};
use crate::analysis::{Dominance, Edge};
use crate::llvm::{Changed, Phi, Value};

/// Whether a sigma can stand on `edge`.
pub fn has_room<'ir>(dominance: &Dominance<'ir>, edge: Edge<'ir>) -> bool {
    dominance.has_one_source(edge.to) || check_splittable(dominance, edge).is_ok()
}

/// Puts a sigma for each value on its edge, which must have room, and renames the uses.
pub fn insert<'ir>(dominance: Dominance<'ir>, sigmas: &[(Value<'ir>, Edge<'ir>)]) -> Changed {
    let Some((_, first)) = sigmas.first() else { return Changed::Nothing };
    let edges = sigmas.iter().map(|&(_, edge)| edge);
    let critical: Vec<_> = edges.filter(|edge| !dominance.has_one_source(edge.to)).collect();
    let mut middles = split_edges(&dominance, &critical).expect("there is room").into_iter();

    let home = |&(_, edge): &(_, Edge<'ir>)| {
        let middle = (!dominance.has_one_source(edge.to)).then(|| middles.next()).flatten();
        middle.unwrap_or(edge.to)
    };
    let homes: Vec<_> = sigmas.iter().map(home).collect();
    let mut repair = Repair::of_copies();
    let mut variables = FxHashMap::default();
    for (&(value, edge), home) in sigmas.iter().zip(homes) {
        let entries = dominance.edge_count(edge);
        let sigma = Phi::prepend(home, value.ty(), entries);
        (0..entries).for_each(|_| sigma.add_incoming(value, edge.from));
        sigma.name_after(value, ".sigma");
        if !value.has_name() {
            sigma.set_name(b"sigma");
        }
        let variable = *variables.entry(value).or_insert_with(|| repair.add_variable(value));
        repair.define(variable, *sigma);
    }
    if critical.is_empty() {
        repair.apply(&dominance);
        return Changed::Instructions;
    }
    repair.apply(&Dominance::new(first.from.function()));
    Changed::ControlFlow
}
