//! Unrolls short inner loops, such as the window of a stencil, where the loop around them then
//! repeats its work. That is found out on a draft of the function.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashSet;

use super::options::Options;
use super::report;
use super::study::{DONE, read_loop, study_loop};
use crate::analysis::Dominance;
use crate::analysis::loops::LoopInfo;
use crate::analysis::loops::cost::{self, UNIT};
use crate::graph::Loop;
use crate::llvm::{Block, Host, Names, Opcode, Remark};
use crate::transform::{guard, region_copy};

/// The most that a loop may have, with all inside it unrolled.
const MAX_INSTRUCTIONS: usize = 768;
const MAX_TRIPS: u32 = 32;
/// Each nest takes time linear in its function, so only this many are tried in each.
const MAX_NESTS: usize = 16;
/// A nest gets no draft unless its inner loops do so much work on what they load.
const MIN_WORK: u32 = 6 * UNIT;
/// The least saving, in percent of a trip, that is worth the longer code.
const MIN_SAVING: u32 = 25;

/// A loop with only short ones inside.
pub struct Window<'ir> {
    header: Block<'ir>,
    is_worth_unrolling: bool,
    /// What would repeat and not be carried.
    missed: Option<String>,
}

impl<'ir> Window<'ir> {
    fn remark(&self) -> Option<Remark<'ir>> {
        let at = self.header.terminator();
        if self.is_worth_unrolling {
            return Some(Remark::passed(
                "Unrolled",
                at,
                "unrolled the inner loops, for reuse".into(),
            ));
        }
        let message = format!("across the outer loop, {}", self.missed.as_ref()?);
        Some(Remark::missed("NotReused", at, message))
    }

    pub fn describe(&self, names: &Names<'ir>) -> String {
        let decision = match &self.missed {
            _ if self.is_worth_unrolling => "unroll the inner loops, and reuse".to_owned(),
            Some(why) => format!("no change, as {why}"),
            None => "nothing to reuse".to_owned(),
        };
        format!("  nest {}\n    decision: {decision}\n", names.of(self.header.value()))
    }
}

/// Returns whether it has unrolled any.
pub fn unroll<'ir>(host: Host<'ir>, loops: &LoopInfo<'_, 'ir>, options: Options) -> bool {
    let mut nests = find(host, loops, options);
    let id = |nest: &Window<'ir>| loops.headed_by(nest.header).expect("it is a header");
    nests.retain(|nest| !nest.is_worth_unrolling || host.may_change(|| loops.describe(id(nest))));
    for nest in nests.iter().filter(|_| host.wants_remarks(loops.dominance.function())) {
        nest.remark().into_iter().for_each(|remark| loops.remark(host, Some(id(nest)), remark));
    }
    nests.retain(|nest| nest.is_worth_unrolling);
    nests.iter().for_each(|nest| host.unroll_inner_loops(nest.header));
    !nests.is_empty()
}

pub fn find<'ir>(host: Host<'ir>, loops: &LoopInfo<'_, 'ir>, options: Options) -> Vec<Window<'ir>> {
    let function = loops.dominance.function();
    let may_grow = !options.no_versioning && (options.force || !function.optimizes_for_size());
    if !may_grow || loops.forest.iter().all(|id| loops.is_innermost(id)) {
        return Vec::new();
    }
    let mut nests = candidates(host, loops, options.force);
    nests.retain(|&id| loops.check_pragmas(id).is_ok());
    let headers = Vec::from_iter(nests.into_iter().map(|id| loops.header(id)));
    if headers.is_empty() || function.blocks().any(Block::has_address_taken) {
        return Vec::new();
    }
    host.with_draft(function, |draft| {
        let twins = function.blocks().zip(draft.blocks());
        let twins = Vec::from_iter(twins.filter(|(block, _)| headers.contains(block)));
        twins.iter().for_each(|&(_, twin)| host.unroll_inner_loops(twin));
        let dominance = Dominance::new(draft);
        let loops = LoopInfo::new(&dominance);
        let nests = twins.into_iter().filter_map(|(header, twin)| {
            let id = loops.headed_by(twin).filter(|&id| loops.is_innermost(id))?;
            let nest = read_loop(host, &loops, id).ok()?;
            let mut study = study_loop(&nest, options).ok()?;
            if study.acts() && !options.force && !study.choice.saves(MIN_SAVING) {
                study.refusal = Some("unrolling the inner loops would not pay");
            }
            let missed = report::missed(&study).map(|(_, message)| message);
            Some(Window { header, is_worth_unrolling: study.acts(), missed })
        });
        nests.collect()
    })
}

/// The largest loops that would fit the analysis with all inside them unrolled.
fn candidates<'ir>(host: Host<'ir>, loops: &LoopInfo<'_, 'ir>, force: bool) -> Vec<Loop> {
    let (forest, blocks_of) = (&loops.forest, |id| Vec::from_iter(loops.blocks(id)));
    // The size of each loop's own blocks, and then of those and of its inner loops unrolled.
    let mut sizes: IndexVec<Loop, usize> = index_vec![0; forest.iter().count()];
    for block in loops.dominance.preorder() {
        if let Some(id) = loops.innermost(block) {
            sizes[id] += block.instructions().count();
        }
    }
    for id in forest.iter().rev() {
        let Some(parent) = forest.parent(id) else { continue };
        let trips = (sizes[id] <= MAX_INSTRUCTIONS).then(|| few_trips(host, loops, id)).flatten();
        sizes[parent] += trips.map_or(MAX_INSTRUCTIONS + 1, |trips| trips as usize * sizes[id]);
    }

    let fits = |id: Loop| sizes[id] <= MAX_INSTRUCTIONS;
    let largest = forest.iter().filter(|&id| fits(id) && !forest.parent(id).is_some_and(fits));
    let has_work = |inner| work_on_loads(host, &blocks_of(inner)) >= MIN_WORK;
    let promising = largest.filter(|&id| {
        !loops.is_innermost(id)
            && open_latch(loops, id).is_some()
            && (force || loops.subtree(id).skip(1).any(has_work))
            && region_copy::check_copyable(&blocks_of(id)).is_ok()
    });
    promising.take(MAX_NESTS).collect()
}

/// The only latch of a loop, unless a guard or this pass has finished with it.
fn open_latch<'ir>(loops: &LoopInfo<'_, 'ir>, id: Loop) -> Option<Block<'ir>> {
    let [latch] = Vec::from_iter(loops.latches(id))[..] else { return None };
    [DONE, guard::SLOW].iter().all(|tag| latch.loop_tag(tag).is_none()).then_some(latch)
}

/// How often a loop runs at most, if that is little and the user leaves it to us to unroll it.
fn few_trips<'ir>(host: Host<'ir>, loops: &LoopInfo<'_, 'ir>, id: Loop) -> Option<u32> {
    const WISHES: [&str; 4] = [
        "llvm.loop.unroll.disable",
        "llvm.loop.unroll.count",
        "llvm.loop.vectorize.enable",
        "llvm.loop.vectorize.width",
    ];
    let latch = open_latch(loops, id)?;
    WISHES.iter().all(|tag| latch.loop_tag(tag).is_none()).then_some(())?;
    loops.max_trip_count(host, id).filter(|&trips| trips <= MAX_TRIPS)
}

/// The cost of what some blocks compute from their loads and from invariants alone.
fn work_on_loads<'ir>(host: Host<'ir>, blocks: &[Block<'ir>]) -> u32 {
    let (mut derived, mut work) = (FxHashSet::default(), 0);
    for instruction in blocks.iter().flat_map(|block| block.instructions()) {
        let mut varying = instruction.operands().filter_map(|operand| operand.as_instruction());
        let is_derived = !instruction.ty().is_void()
            && instruction.operands().any(|operand| derived.contains(&operand))
            && varying.all(|instruction| {
                derived.contains(&instruction.value()) || !blocks.contains(&instruction.block())
            });
        if is_derived {
            work += cost::time(host, instruction, 1);
        }
        if is_derived || instruction.opcode() == Opcode::Load {
            derived.insert(instruction.value());
        }
    }
    work
}
