//! The `check` parameter.

use crate::analysis::Dominance;
use crate::graph::ssa::{Form, Ssa, textbook};
use crate::graph::{Lists, Node};
use crate::llvm::{Function, Names};
use crate::transform::promotion::Slots;

/// Fails unless each variable's phis are where the textbook algorithm puts them.
pub fn placement<'ir>(
    function: Function<'ir>,
    dominance: &Dominance<'ir>,
    slots: &Slots<'ir>,
    ssa: &Ssa,
    form: Form,
) -> Result<(), String> {
    let (graph, tree, count) = (dominance.graph(), dominance.tree(), slots.variables.len());
    let planned = Lists::grouped(count, ssa.joins.iter().map(|join| (join.variable, join.block)));
    for (variable, expected) in textbook::placements(graph, tree, count, &slots.accesses, form) {
        let mut found = planned[variable].to_vec();
        found.sort_unstable();
        if !found.iter().eq(&expected) {
            let names = Names::new(function);
            let label = |&node: &Node| names.of(dominance.cfg().block(node).value());
            return Err(format!(
                "{} has phis in {:?}, but the textbook algorithm has them in {:?}",
                names.of(slots.variables[variable].alloca.value()),
                Vec::from_iter(found.iter().map(label)),
                Vec::from_iter(expected.iter().map(label)),
            ));
        }
    }
    Ok(())
}

/// Fails unless every value dominates its uses.
pub fn dominance<'ir>(function: Function<'ir>, dominance: &Dominance<'ir>) -> Result<(), String> {
    dominance.find_undominated_use().map_or(Ok(()), |operand| {
        let names = Names::new(function);
        let (value, block) = (names.of(operand.value()), names.of(operand.user().block().value()));
        Err(format!("{value} does not dominate its use in {block}"))
    })
}
