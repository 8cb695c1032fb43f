//! `skip-uniform`: hides from the other steps the branches on which all lanes agree.
//!
//! The function falls into nested enclosures, each with one entry and one exit. One is *kept* if
//! all branches that are its own are uniform. The steps then see it as a straight line through
//! those inside it that are not kept.

use std::ops::Range;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use crate::analysis::Dominance;
use crate::graph::Node;
use crate::graph::structure::{self, Fence};
use crate::llvm::{Block, Enclosure, Function, Host, Phi};
use crate::transform::reroute;

/// LLVM's search for enclosures recurses, so in a larger function every branch counts as divergent.
const MAX_BLOCKS: usize = 4096;

/// By default it hides nothing.
#[derive(Default)]
pub struct Screen<'ir> {
    /// Where some blocks seem to lead.
    jumps: FxHashMap<Block<'ir>, Block<'ir>>,
    /// The new first and last block of each enclosure that differs from the one around it.
    gates: Vec<[Block<'ir>; 2]>,
    /// The block that took over the entry's branch.
    start: Option<Block<'ir>>,
    has_convergence: bool,
}

pub fn has_divergent_branch<'ir>(host: Host<'ir>, dominance: &Dominance<'ir>) -> bool {
    dominance.cfg().graph().node_count() > MAX_BLOCKS
        || dominance.preorder().any(|block| host.is_divergent(block))
}

/// The place of an enclosure among the others, which come in preorder.
struct Extent {
    parent: usize,
    /// It and those inside it.
    homes: Range<u32>,
}

fn extents(enclosures: &[Enclosure<'_>]) -> Vec<Extent> {
    let (mut extents, mut open) = (Vec::<Extent>::new(), Vec::new());
    for (index, enclosure) in (0..).zip(enclosures) {
        open.truncate(enclosure.depth as usize);
        extents.push(Extent { parent: open.last().copied().unwrap_or(0), homes: index..index + 1 });
        open.push(index as usize);
    }
    for index in (1..extents.len()).rev() {
        let (parent, end) = (extents[index].parent, extents[index].homes.end);
        extents[parent].homes.end = end.max(extents[parent].homes.end);
    }
    extents
}

fn find_kept<'ir>(
    host: Host<'ir>,
    dominance: &Dominance<'ir>,
    enclosures: &[Enclosure<'ir>],
    extents: &[Extent],
    homes: &IndexVec<Node, u32>,
) -> Vec<bool> {
    let home = |block| homes[dominance.cfg().node(block)];
    let mut is_kept = vec![true; enclosures.len()];
    for block in dominance.preorder().filter(|&block| host.is_divergent(block)) {
        is_kept[home(block) as usize] = false;
    }
    // A fence around only some back edges of a loop would make two loops of it, in which lanes meet
    // differently. Such an enclosure shares the fate of its parent.
    let cuts_a_loop = |&index: &usize| {
        let entry = enclosures[index].entry;
        let sources = dominance.edges_into(entry).map(|edge| edge.from);
        let latches = sources.filter(|&source| {
            dominance.is_reachable(source) && dominance.block_dominates(entry, source)
        });
        let mut sides = latches.map(|latch| extents[index].homes.contains(&home(latch)));
        sides.next().is_some_and(|first| sides.any(|side| side != first))
    };
    let cutting = Vec::from_iter((1..enclosures.len()).filter(cuts_a_loop));
    cutting.iter().rev().for_each(|&fence| is_kept[extents[fence].parent] &= is_kept[fence]);
    cutting.iter().for_each(|&fence| is_kept[fence] = is_kept[extents[fence].parent]);
    is_kept
}

impl<'ir> Screen<'ir> {
    /// The function has one exit.
    pub fn new(host: Host<'ir>, function: Function<'ir>, phis: &mut Vec<Phi<'ir>>) -> Self {
        // No gate can stand on an unwind edge.
        if function.has_personality() || function.blocks().nth(MAX_BLOCKS).is_some() {
            return Self::default();
        }
        let start = function.entry().terminator().start_block();
        host.forget_analyses(function);
        let (dominance, (enclosures, homes)) =
            (Dominance::new(function), host.enclosures(function));
        let homes = IndexVec::from_vec(homes);
        let (extents, cfg) = (extents(&enclosures), dominance.cfg());
        let is_kept = find_kept(host, &dominance, &enclosures, &extents, &homes);

        // Each fence with the one around it.
        let (mut fences, mut outer, mut around) = (Vec::new(), Vec::new(), vec![None]);
        for (index, enclosure) in enclosures.iter().enumerate().skip(1) {
            let Extent { parent, ref homes } = extents[index];
            around.push(around[parent]);
            if let Some(exit) = enclosure.exit.filter(|_| is_kept[index] != is_kept[parent]) {
                outer.push(around[index].replace(fences.len()));
                let (entry, exit) = (cfg.node(enclosure.entry), cfg.node(exit));
                fences.push(Fence { homes: homes.clone(), entry, exit });
            }
        }
        let (gates, plan) = structure::fence(dominance.graph(), homes, &fences);
        let blocks = plan.map_or(Vec::new(), |plan| {
            reroute::apply(&dominance, &plan, reroute::Packing::Tight, phis)
        });
        let gates =
            Vec::from_iter(gates.into_iter().map(|gate| gate.map(|node| blocks[node.index()])));

        let exit =
            dominance.preorder().rfind(|block| block.successors().len() == 0).expect("it has one");
        let kept = (0..fences.len()).filter(|&fence| is_kept[fences[fence].homes.start as usize]);
        let whole = is_kept[0].then_some((None, [function.entry(), exit]));
        let mut jumps = FxHashMap::default();
        for (fence, [mut from, last]) in kept.map(|index| (Some(index), gates[index])).chain(whole)
        {
            for (&[first, last], _) in
                gates.iter().zip(&outer).filter(|&(_, &around)| around == fence)
            {
                jumps.insert(std::mem::replace(&mut from, last), first);
            }
            jumps.insert(from, last);
        }
        let has_convergence = function.blocks().any(Block::has_convergent_call_or_token);
        Self { jumps, gates, start: Some(start), has_convergence }
    }

    pub fn is_up(&self) -> bool {
        self.start.is_some()
    }

    /// Whether a block stands for others, of which one may have a convergent call.
    pub fn hides_convergence(&self, block: Block<'ir>) -> bool {
        self.has_convergence && self.jumps.contains_key(&block)
    }

    /// Whether it relies on a block to stay.
    pub fn needs(&self, block: Block<'ir>) -> bool {
        Some(block) == self.start
            || self.gates.as_flattened().contains(&block)
            || self.is_up() && block.successors().len() == 0
    }

    /// The function as the steps are to see it.
    pub fn view(&self, function: Function<'ir>) -> Dominance<'ir> {
        Dominance::with_jumps(function, &self.jumps)
    }

    /// Removes the blocks that it has added, but for those where paths have to meet.
    pub fn take_down(self) {
        let Some(start) = self.start else { return };
        let dominance = Dominance::new(start.function());
        let is_needed = |last: Block<'ir>| {
            !dominance.has_one_source(last)
                && last.successors().any(|successor| !dominance.has_one_source(successor))
        };
        let idle = self
            .gates
            .iter()
            .flat_map(|&[first, last]| [Some(first), (!is_needed(last)).then_some(last)]);
        Vec::from_iter(idle.flatten()).into_iter().for_each(|block| _ = block.dissolve());
        start.merge_into_predecessor();
    }
}
