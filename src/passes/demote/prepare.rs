//! Refuses what cannot be demoted, and clears away two special cases: unreachable code, and the
//! results of terminators, which cannot be stored in their own block.

use rustc_hash::{FxHashMap, FxHashSet};

use super::selection::Selection;
use crate::analysis::{Dominance, Edge};
use crate::llvm::{Block, Changed, Function, Instruction, Phi, Use, Value};
use crate::transform::{dead_code, split_edges};

/// Each phi after a `catchswitch` is stored in all blocks that unwind to it, however indirectly. For
/// a function, that may visit this many.
const UNWIND_BUDGET: usize = 1 << 20;

pub fn find_obstacle<'ir>(
    function: Function<'ir>,
    dominance: &Dominance<'ir>,
    selection: &Selection<'ir>,
) -> Option<(Instruction<'ir>, &'static str)> {
    if function.is_unsplit_coroutine() {
        // Its frame may be gone by the end of a block that suspends.
        return Some((function.entry().terminator(), "it is a coroutine that is not split yet"));
    }
    let mut visits = 0;
    dominance.preorder().filter_map(Block::exception_pad).find_map(|pad| {
        let block = pad.block();
        let has_no_load_above = |phi: Phi<'ir>| {
            selection.demotes(phi) && (phi.block() == block || phi.block().is_catchswitch())
        };
        if pad.operands().filter_map(Value::as_phi).any(has_no_load_above) {
            return Some((pad, "an exception pad reads a phi that cannot be loaded before it"));
        }
        let phis = block.phis().filter(|&phi| selection.demotes(phi)).count();
        let sources = if phis > 0 { unwind_sources(dominance, block) } else { Vec::new() };
        visits += phis * sources.iter().filter(|(_, is_indirect)| *is_indirect).count();
        if visits > UNWIND_BUDGET {
            return Some((pad, "too many phis follow long chains of catchswitch blocks"));
        }
        // A store for such a phi could run while its old value is needed.
        (block.is_catchswitch()
            && sources.iter().any(|&(from, _)| dominance.block_dominates(block, from)))
        .then_some((pad, "a catchswitch with phis heads a loop, and has no room for a copy"))
    })
}

/// The blocks that unwind to `pad`, and whether they do so through a `catchswitch`.
fn unwind_sources<'ir>(dominance: &Dominance<'ir>, pad: Block<'ir>) -> Vec<(Block<'ir>, bool)> {
    let (mut sources, mut pending) = (Vec::new(), vec![pad]);
    while let Some(block) = pending.pop() {
        for from in
            dominance.edges_into(block).map(|it| it.from).filter(|&it| dominance.is_reachable(it))
        {
            sources.push((from, block != pad));
            pending.extend(from.is_catchswitch().then_some(from));
        }
    }
    sources
}

pub fn run<'ir>(
    function: Function<'ir>,
    dominance: &Dominance<'ir>,
    selection: &Selection<'ir>,
) -> Result<Changed, String> {
    // Phis of the entry block have no inputs, and their loads would precede the slots.
    let mut changed = erase_phis(function.entry(), selection);
    let mut edges = Vec::new();
    // One answer may take a look at all uses of the value.
    let mut answers = FxHashMap::default();
    let mut is_reloaded = |instruction| {
        *answers.entry(instruction).or_insert_with(|| selection.is_reloaded(instruction))
    };
    for block in function.blocks() {
        if !dominance.is_reachable(block) {
            changed |= cut_off(block, selection, &mut is_reloaded);
        } else if !block.terminator().ty().is_void() && !block.is_catchswitch() {
            changed |= land_result(dominance, selection, block.terminator(), &mut edges);
        }
    }
    split_edges(dominance, &edges).map_err(|(_, reason)| reason.to_string())?;
    Ok(if edges.is_empty() { Changed::instructions_if(changed) } else { Changed::ControlFlow })
}

/// Code that never runs needs no slots: it gets poison in place of demoted values.
fn cut_off<'ir>(
    block: Block<'ir>,
    selection: &Selection<'ir>,
    mut is_reloaded: impl FnMut(Instruction<'ir>) -> bool,
) -> bool {
    let mut changed = erase_phis(block, selection);
    for instruction in block.instructions() {
        for operand in instruction.operand_uses() {
            let value = operand.value();
            if value
                .as_instruction()
                .is_some_and(|source| source.block() != block && is_reloaded(source))
            {
                operand.set(value.ty().poison());
                changed = true;
            }
        }
    }
    changed
}

/// Replaces the demoted phis of a block by poison.
fn erase_phis<'ir>(block: Block<'ir>, selection: &Selection<'ir>) -> bool {
    let phis = Vec::from_iter(block.phis().filter(|&phi| selection.demotes(phi)).map(|phi| *phi));
    dead_code::discard(&phis);
    !phis.is_empty()
}

/// Sees to it that wherever the result of an `invoke` or `callbr` must be stored, the edge leads to
/// a block of its own in which no demoted phi reads the result. Lists the edges to split for that.
fn land_result<'ir>(
    dominance: &Dominance<'ir>,
    selection: &Selection<'ir>,
    result: Instruction<'ir>,
    edges: &mut Vec<Edge<'ir>>,
) -> bool {
    let from = result.block();
    let is_on_own_edge =
        |operand: &Use<'ir>| Edge::of_use(*operand).is_some_and(|edge| edge.from == from);
    let readers =
        result.uses().filter(is_on_own_edge).filter_map(|operand| operand.user().as_phi());
    let mut readers: Vec<_> = readers.filter(|&phi| selection.demotes(phi)).collect();
    let mut seen = FxHashSet::default();
    readers.retain(|&phi| seen.insert(phi));

    let folded: Vec<_> =
        readers.extract_if(.., |phi| dominance.has_one_source(phi.block())).collect();
    for phi in &folded {
        phi.replace_uses_with(result.value());
        phi.erase();
    }
    let is_stored =
        selection.is_reloaded(result) && !result.uses().all(|operand| is_on_own_edge(&operand));
    edges.extend(dominance.edges_from(from).filter(|edge| {
        !dominance.has_one_source(edge.to)
            && (readers.iter().any(|phi| phi.block() == edge.to)
                || is_stored && dominance.is_available_in(result.value(), edge.to))
    }));
    !folded.is_empty()
}
