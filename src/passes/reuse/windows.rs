//! Unrolls short inner loops, such as the window of a stencil, where the loop around them then
//! repeats its work. That is found out on a draft of the function.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashSet;

use super::body::MAX_INSTRUCTIONS;
use super::prices::{UNIT, price};
use super::report;
use super::{DONE, Options, Survey};
use crate::analysis::Dominance;
use crate::graph::{Loop, Loops};
use crate::llvm::{Block, Host, Opcode};
use crate::transform::{guard, region_copy};

const MAX_TRIPS: u32 = 32;
/// Each nest takes time linear in its function, so only this many are tried in each.
const MAX_NESTS: usize = 16;
/// A nest gets no draft unless its inner loops do so much work on what they load.
const MIN_WORK: u32 = 6 * UNIT;
/// The least saving, in percent of a trip, that is worth the longer code.
const MIN_SAVING: u32 = 25;

/// A loop with only short ones inside.
pub struct Nest<'ir> {
    pub header: Block<'ir>,
    pub is_worth_unrolling: bool,
    /// What would repeat and not be carried.
    pub missed: Option<String>,
}

pub fn find<'ir>(host: Host<'ir>, survey: &Survey<'ir>, options: Options) -> Vec<Nest<'ir>> {
    let Survey { dominance, loops, pragmas, can_handle } = survey;
    let (function, cfg) = (dominance.function(), dominance.cfg());
    if !can_handle || options.no_versioning || function.optimizes_for_size() && !options.force {
        return Vec::new();
    }
    let mut nests = candidates(host, dominance, loops, options.force);
    nests.retain(|&id| !pragmas.bind(id));
    let headers = Vec::from_iter(nests.into_iter().map(|id| cfg.block(loops.header(id))));
    if headers.is_empty() || function.blocks().any(Block::has_address_taken) {
        return Vec::new();
    }
    host.with_draft(function, |draft| {
        let twins = function.blocks().zip(draft.blocks()).filter(|it| headers.contains(&it.0));
        let twins = Vec::from_iter(twins);
        twins.iter().for_each(|&(_, twin)| host.unroll_inner_loops(twin));
        let survey = Survey::new(draft);
        let Survey { dominance, loops, .. } = &survey;
        let nests = twins.into_iter().filter_map(|(header, twin)| {
            let id =
                loops.headed_by(dominance.cfg().node(twin)).filter(|&id| loops.is_innermost(id))?;
            let mut study = survey.study(host, id, options).ok()?;
            if study.acts() && !options.force && !study.choice.saves(MIN_SAVING) {
                study.refusal = Some("unrolling the inner loops would not pay");
            }
            Some(Nest {
                header,
                is_worth_unrolling: study.acts(),
                missed: report::missed(&study).map(|it| it.1),
            })
        });
        nests.collect()
    })
}

/// The largest loops that would fit the analysis with all inside them unrolled.
fn candidates<'ir>(
    host: Host<'ir>,
    dominance: &Dominance<'ir>,
    loops: &Loops,
    force: bool,
) -> Vec<Loop> {
    let blocks_of =
        |id| Vec::from_iter(loops.nodes(id).iter().map(|&it| dominance.cfg().block(it)));
    // The size of each loop's own blocks, and then of those and of its inner loops unrolled.
    let mut sizes: IndexVec<Loop, usize> = index_vec![0; loops.iter().count()];
    for (_, node) in dominance.tree().preorder() {
        if let Some(id) = loops.innermost(node) {
            sizes[id] += dominance.cfg().block(node).instructions().count();
        }
    }
    for id in loops.iter().rev() {
        let Some(parent) = loops.parent(id) else { continue };
        let trips = (sizes[id] <= MAX_INSTRUCTIONS).then(|| few_trips(host, dominance, loops, id));
        sizes[parent] += trips.flatten().map_or(MAX_INSTRUCTIONS + 1, |it| it as usize * sizes[id]);
    }

    let fits = |id: Loop| sizes[id] <= MAX_INSTRUCTIONS;
    let largest = loops.iter().filter(|&id| fits(id) && !loops.parent(id).is_some_and(fits));
    let promising = largest.filter(|&id| {
        let inner = || loops.subtree(id).start.index() + 1..loops.subtree(id).end.index();
        let has_work =
            || inner().any(|it| work_on_loads(host, &blocks_of(Loop::new(it))) >= MIN_WORK);
        !loops.is_innermost(id)
            && open_latch(dominance, loops, id).is_some()
            && (force || has_work())
            && region_copy::check_copyable(&blocks_of(id)).is_ok()
    });
    promising.take(MAX_NESTS).collect()
}

/// The only latch of a loop, unless a guard or this pass has finished with it.
fn open_latch<'ir>(dominance: &Dominance<'ir>, loops: &Loops, id: Loop) -> Option<Block<'ir>> {
    let edges = dominance.edges_into(dominance.cfg().block(loops.header(id))).map(|it| it.from);
    let latches = Vec::from_iter(edges.filter(|&it| loops.contains(id, dominance.cfg().node(it))));
    let &[latch] = &latches[..] else { return None };
    [DONE, guard::SLOW].iter().all(|it| latch.loop_tag(it).is_none()).then_some(latch)
}

/// How often a loop runs at most, if that is little and the user leaves it to us to unroll it.
fn few_trips<'ir>(
    host: Host<'ir>,
    dominance: &Dominance<'ir>,
    loops: &Loops,
    id: Loop,
) -> Option<u32> {
    const WISHES: [&str; 4] = [
        "llvm.loop.unroll.disable",
        "llvm.loop.unroll.count",
        "llvm.loop.vectorize.enable",
        "llvm.loop.vectorize.width",
    ];
    let latch = open_latch(dominance, loops, id)?;
    WISHES.iter().all(|it| latch.loop_tag(it).is_none()).then_some(())?;
    let trips = host.evolution(dominance.cfg().block(loops.header(id))).max_trip_count();
    trips.filter(|&trips| trips <= MAX_TRIPS)
}

/// The cost of what some blocks compute from their loads and from invariants alone.
fn work_on_loads<'ir>(host: Host<'ir>, blocks: &[Block<'ir>]) -> u32 {
    let (mut derived, mut work) = (FxHashSet::default(), 0);
    for instruction in blocks.iter().flat_map(|block| block.instructions()) {
        let mut varying = instruction.operands().filter_map(|it| it.as_instruction());
        let is_derived = !instruction.ty().is_void()
            && instruction.operands().any(|it| derived.contains(&it))
            && varying.all(|it| derived.contains(&it.value()) || !blocks.contains(&it.block()));
        if is_derived {
            work += price(host, instruction, 1);
        }
        if is_derived || instruction.opcode() == Opcode::Load {
            derived.insert(instruction.value());
        }
    }
    work
}
