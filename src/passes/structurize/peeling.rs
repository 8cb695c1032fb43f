//! `peel`: runs a loop's first trip ahead of it, so that its carried phis start with real values.

use rustc_hash::FxHashSet;

use super::placeholders;
use crate::analysis::{Dominance, Edge};
use crate::graph::{Loop, Loops};
use crate::llvm::{Block, Host, Phi, Remark, Value};
use crate::transform::region_copy::{self, BlockCopies};

/// Peeling a loop doubles all that was peeled inside it. So a nest is peeled only this deep, from the
/// inside, and no loop of more instructions than this is.
const MAX_DEPTH: usize = 3;
const MAX_INSTRUCTIONS: usize = 1000;

/// Peels the loops in which one of `phis` would start with a zero, and adds the new phis to those.
/// `tests` are the new headers of `while` loops, which never leave on the first trip.
///
/// Returns the blocks that may now be merged into their predecessors.
pub fn run<'ir>(
    host: Host<'ir>,
    dominance: &mut Dominance<'ir>,
    phis: &mut Vec<Phi<'ir>>,
    tests: &FxHashSet<Block<'ir>>,
) -> Vec<Block<'ir>> {
    let function = dominance.function();
    let mut seen = FxHashSet::default();
    let needy =
        phis.iter().filter(|&&phi| starts_without_value(dominance, phi)).map(|phi| phi.block());
    let mut headers: Vec<_> = needy.filter(|&header| seen.insert(header)).collect();
    let mut seams = Vec::new();
    for _ in 0..MAX_DEPTH {
        let regions = take_innermost(host, dominance, &mut headers);
        if regions.is_empty() {
            continue;
        }
        let connect = |copies: &BlockCopies<'ir>| connect(dominance, &regions, copies, tests);
        let (copies, merging) = region_copy::copy(&regions, connect);
        phis.extend(regions.iter().flatten().flat_map(|block| copies[block].phis()).chain(merging));
        for header in regions.iter().map(|blocks| copies[&blocks[0]]) {
            seams.extend(header.successors().chain([header]));
        }
        *dominance = Dominance::new(function);
    }
    for header in headers {
        give_up(host, header, &format!("holds loops that are peeled {MAX_DEPTH} deep"));
    }
    seams
}

fn starts_without_value<'ir>(dominance: &Dominance<'ir>, phi: Phi<'ir>) -> bool {
    let header = phi.block();
    let is_back_edge =
        |from| dominance.is_reachable(from) && dominance.block_dominates(header, from);
    let mut undefined = phi
        .incoming()
        .filter(|(input, from)| input.is_poison() && !dominance.block_dominates(header, *from));
    if !phi.incoming().any(|(_, from)| is_back_edge(from)) {
        return false;
    }
    // The phi of an outer loop is no real value while it lacks one itself.
    let mut relatives = placeholders::relatives(phi);
    relatives.retain(|value| {
        value.as_phi().is_none_or(|phi| !phi.operands().take(2).any(Value::is_poison))
    });
    undefined.any(|(_, from)| {
        placeholders::real_value(dominance, &relatives, Edge { from, to: header }).is_none()
    })
}

fn give_up<'ir>(host: Host<'ir>, header: Block<'ir>, reason: &str) {
    let message = format!("a loop is not peeled, and a carried value starts as zero: it {reason}");
    host.remark(Remark::missed("NotPeeled", header.terminator(), message));
}

/// Removes the headers whose loops hold no other's, and returns the blocks of those to be peeled.
fn take_innermost<'ir>(
    host: Host<'ir>,
    dominance: &Dominance<'ir>,
    headers: &mut Vec<Block<'ir>>,
) -> Vec<Vec<Block<'ir>>> {
    let (cfg, loops) = (dominance.cfg(), Loops::new(dominance.graph(), dominance.tree()));
    let id = |header: Block<'ir>| loops.headed_by(cfg.node(header)).expect("it has a back edge");
    let mut ids: Vec<Loop> = headers.iter().map(|&header| id(header)).collect();
    ids.sort_unstable();
    let is_innermost = |own: Loop| {
        ids.get(ids.partition_point(|&id| id <= own))
            .is_none_or(|next| !loops.subtree(own).contains(next))
    };

    let mut regions = Vec::new();
    for header in headers.extract_if(.., |&mut header| is_innermost(id(header))) {
        let blocks: Vec<_> = loops.nodes(id(header)).iter().map(|&node| cfg.block(node)).collect();
        if blocks.iter().flat_map(|block| block.instructions()).nth(MAX_INSTRUCTIONS).is_some() {
            give_up(host, header, &format!("has over {MAX_INSTRUCTIONS} instructions"));
        } else if let Err((_, reason)) = region_copy::check_copyable(&blocks) {
            give_up(host, header, reason);
        } else {
            regions.push(blocks);
        }
    }
    regions
}

/// Each loop is entered at its copy, whose back edge leads to the original.
fn connect<'ir>(
    dominance: &Dominance<'ir>,
    regions: &[Vec<Block<'ir>>],
    copies: &BlockCopies<'ir>,
    tests: &FxHashSet<Block<'ir>>,
) {
    let headers: FxHashSet<_> = regions.iter().map(|blocks| blocks[0]).collect();
    let mut visited = FxHashSet::default();
    for edge in regions.iter().flat_map(|blocks| dominance.edges_into(blocks[0])) {
        if !visited.insert(edge.from) {
            continue;
        }
        for (index, to) in edge.from.successors().enumerate().filter(|(_, to)| headers.contains(to))
        {
            let own_copy = copies.get(&edge.from).copied();
            if !dominance.block_dominates(to, edge.from) {
                [edge.from]
                    .into_iter()
                    .chain(own_copy)
                    .for_each(|block| block.set_successor(index, copies[&to]));
            } else if let Some(latch) = own_copy.filter(|_| dominance.is_reachable(edge.from)) {
                latch.set_successor(index, to);
                latch.terminator().take_metadata("llvm.loop");
            }
        }
    }
    for test in
        regions.iter().filter(|blocks| tests.contains(&blocks[0])).map(|blocks| copies[&blocks[0]])
    {
        test.successors().next().inspect(|&body| test.set_jump(body));
    }
}

pub fn contract(seams: Vec<Block<'_>>) {
    let mut seen = FxHashSet::default();
    seams
        .into_iter()
        .filter(|&seam| seen.insert(seam))
        .for_each(|seam| _ = seam.merge_into_predecessor());
}
