//! `print<ssa-edge-dominance>`: shows what each edge out of a branch dominates.
//!
//! ```text
//! Edge dominance for @f:
//!   %entry -> %then: %then and 2 below it; inputs of %x
//!   %entry -> %join: no block; inputs of %y
//! ```
//!
//! An edge that dominates its target dominates that block's whole subtree, so a count stands for it.

use rustc_hash::FxHashMap;

use super::declare::{Pass, Passes, Printout, Verdict};
use crate::analysis::{Dominance, Edge};
use crate::llvm::{Function, Host};

pub const PASSES: Passes = &[&Pass::printer(
    c"print<ssa-edge-dominance>",
    "Prints the blocks and phi inputs that each edge of a branch dominates.",
    print,
)];

fn print<'ir>(host: Host<'ir>, function: Function<'ir>, (): &(), out: &mut Printout) -> Verdict {
    let (dominance, names) = (Dominance::new(function), host.names(function));
    let mut phis: FxHashMap<Edge<'_>, String> = FxHashMap::default();
    for phi in dominance.preorder().flat_map(|block| block.phis()) {
        for operand in phi.operand_uses() {
            if let Some(edge) = Edge::of_use(operand)
                && dominance.edge_dominates_use(edge, operand)
            {
                *phis.entry(edge).or_default() += &format!(" {}", names.of(phi.value()));
            }
        }
    }

    let mut text = format!("Edge dominance for {}:\n", names.function());
    let branches = dominance.preorder().filter(|block| block.successors().len() > 1);
    for edge in branches.flat_map(|block| dominance.edges_from(block)) {
        let [from, to] = [edge.from, edge.to].map(|block| names.of(block.value()));
        let blocks = match dominance.rank(edge.to) {
            Some(rank) if dominance.edge_dominates(edge, edge.to) => {
                format!(
                    "{to} and {} below it",
                    (dominance.tree().subtree(rank).end - rank).index() - 1
                )
            }
            _ => "no block".to_owned(),
        };
        let inputs = phis.get(&edge).map_or(String::new(), |phis| format!("; inputs of{phis}"));
        text += &format!("  {from} -> {to}: {blocks}{inputs}\n");
    }
    out.write(&text);
    Ok(())
}
