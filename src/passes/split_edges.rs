//! `ssa-split-edges`: puts a block on each critical edge, which is one from a block with several
//! successors to a block with several predecessors.

use super::declare::{Outcome, Pass, Passes, options};
use crate::analysis::{Dominance, Edge};
use crate::llvm::{Changed, Function, Host, Remark};
use crate::transform::{check_splittable, split_edges};

pub const PASSES: Passes = &[&Pass::transform(c"ssa-split-edges", "Splits critical edges.", run)];

options! {
    struct Options {
        /// split the other edges too
        all: bool,
    }
}

fn run<'ir>(host: Host<'ir>, function: Function<'ir>, options: &Options) -> Outcome {
    let dominance = Dominance::new(function);
    let (cfg, graph, names) = (dominance.cfg(), dominance.graph(), host.names(function));
    let is_critical = |edge: &Edge<'ir>| {
        graph.successors(cfg.node(edge.from)).len() > 1
            && graph.predecessors(cfg.node(edge.to)).len() > 1
    };
    let mut edges = Vec::new();
    for edge in function.blocks().flat_map(|block| dominance.edges_from(block)) {
        match check_splittable(&dominance, edge) {
            _ if !options.all && !is_critical(&edge) => {}
            Ok(()) => edges.push(edge),
            Err(reason) if host.wants_remarks(function) => {
                let [from, to] = [edge.from, edge.to].map(|block| names.of(block.value()));
                let message = format!("the edge from {from} to {to} is not split: {reason}");
                host.remark(Remark::missed("NotSplit", edge.from.terminator(), message));
            }
            Err(_) => {}
        }
    }
    split_edges(&dominance, &edges).map_err(|(_, reason)| reason.to_string())?;
    Ok(if edges.is_empty() { Changed::Nothing } else { Changed::ControlFlow })
}
