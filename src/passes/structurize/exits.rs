//! Gives a function one exit, to which every reachable block leads.

use crate::analysis::{Dominance, Edge};
use crate::graph::{Components, Node};
use crate::llvm::{Block, Function, Opcode, Phi};
use crate::transform::split_edges;

fn ends(dominance: &Dominance<'_>) -> Vec<Node> {
    let mut ends = dominance.graph().ends();
    ends.retain(|&end| dominance.tree().is_reachable(end));
    ends.sort_unstable();
    ends
}

fn is_one_exit(dominance: &Dominance<'_>, ends: &[Node]) -> bool {
    matches!(*ends, [only] if dominance.graph().successors(only).is_empty())
}

pub fn is_single(dominance: &Dominance<'_>) -> bool {
    is_one_exit(dominance, &ends(dominance))
}

/// Returns whether there was anything to do.
pub fn merge<'ir>(
    function: Function<'ir>,
    dominance: &Dominance<'ir>,
    phis: &mut Vec<Phi<'ir>>,
) -> bool {
    let ends = ends(dominance);
    if is_one_exit(dominance, &ends) {
        return false;
    }
    let (cfg, graph) = (dominance.cfg(), dominance.graph());
    let (stops, cycles): (Vec<_>, Vec<_>) =
        ends.iter().partition(|&&end| graph.successors(end).is_empty());
    let exit = Block::create("exit", cfg.block(ends[ends.len() - 1]).terminator(), None);
    let ty = Some(function.return_type()).filter(|ty| !ty.is_void());
    let result = ty.map(|ty| Phi::prepend(exit, ty, ends.len()));
    result.inspect(|result| result.set_name(b"result"));
    exit.set_return(result.map(|phi| phi.value()));
    phis.extend(result);

    for (latch, header) in back_edges(dominance, &cycles) {
        let always = latch.function().integer_type(1).integer(true);
        latch.set_branch(always, header, exit);
        result.inspect(|result| result.add_incoming(result.ty().poison(), latch));
    }
    for block in stops.into_iter().map(|node| cfg.block(node)) {
        let end = block.terminator();
        if let Some(result) = result {
            let returns = end.opcode() == Opcode::Ret;
            result.add_incoming(if returns { end.operand(0) } else { result.ty().poison() }, block);
        }
        block.set_jump(exit);
    }
    true
}

/// For the first node of each endless cycle, a block on the cycle that only jumps to it.
fn back_edges<'ir>(dominance: &Dominance<'ir>, cycles: &[Node]) -> Vec<(Block<'ir>, Block<'ir>)> {
    if cycles.is_empty() {
        return Vec::new();
    }
    let (cfg, graph) = (dominance.cfg(), dominance.graph());
    let components = Components::new(graph.successor_lists());
    let back_edge = |&to: &Node| {
        let from =
            graph.predecessors(to).iter().rfind(|&&from| components.of(from) == components.of(to));
        Edge { from: cfg.block(*from.expect("it is on a cycle")), to: cfg.block(to) }
    };
    let (jumps, branches): (Vec<_>, Vec<_>) =
        cycles.iter().map(back_edge).partition(|edge| edge.from.terminator().condition().is_none());
    let middles = split_edges(dominance, &branches).expect("branches and switches can be split");
    let split = middles.into_iter().zip(branches.iter().map(|edge| edge.to));
    jumps.iter().map(|edge| (edge.from, edge.to)).chain(split).collect()
}
