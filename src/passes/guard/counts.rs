//! Has the program count how each guard decides, and the trips of each loop, for `ssa-report`.
//!
//! Each *site*, a guarded nest or an innermost loop without a guard, gets a file of five words. Its
//! name is a hash of the function, which a remark ties to the source. Trips are counted in a register,
//! and added to the file as their loop is left, so that the loop still vectorises.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::absolute;

use rustc_hash::{FxHashMap, FxHashSet};

use super::borders::split;
use super::rewrite::Layout;
use super::study::{Nests, Study};
use crate::analysis::loops::{LoopInfo, Nest};
use crate::analysis::{Dominance, Edge};
use crate::llvm::{Binary, Block, Builder, Counters, Host, Instruction, Remark, StackSlot};
use crate::transform::{check_splittable, promotion};

/// The folder for the files, beside the records.
const FOLDER: &str = "ssa-counts";

/// The words of a file, in their order.
#[derive(Clone, Copy)]
enum Word {
    Passed,
    /// The original was picked, for any reason.
    Refused,
    /// That was because the loop was short.
    Short,
    FastTrips,
    OriginalTrips,
}

pub struct Site<'ir> {
    name: String,
    header: Block<'ir>,
    /// The headers of the loops whose trips count.
    counted: Vec<Block<'ir>>,
    pub guard: Option<Layout<'ir>>,
}

/// First one for each study, in their order. The function must be as it was studied.
pub fn find_sites<'ir>(
    nests: &Nests<'_, 'ir>,
    studies: &[Study<'_, 'ir>],
) -> Result<Vec<Site<'ir>>, String> {
    let guarded = studies.iter().map(|study| study.plan.algebra.nest);
    let others = nests.iter().flatten().filter(|nest| {
        nest.is_innermost(nest.root) && !studies.iter().any(|study| study.guards(nest.root))
    });
    let all = Vec::from_iter(guarded.chain(others));
    let Some(function) = all.first().map(|nest| nest.dominance.function()) else {
        return Ok(Vec::new());
    };
    if !function.module().can_count() {
        return Err("counting, as by SSA_TRACE=1, needs Linux on x86-64 or AArch64".to_owned());
    }
    let identity = (function.module().name(), function.value().name(), function.structural_hash());
    let site = |(index, nest): (usize, &Nest<'_, 'ir>)| {
        let (whole, mut hasher) = (nest.whole(), DefaultHasher::new());
        (&identity, whole.describe(whole.root), index).hash(&mut hasher);
        let name = format!("{:016x}", hasher.finish());
        let end = whole.latch(whole.root).terminator();
        let remark =
            Remark::analysis("Counted", end, "counted as ".to_owned()).with("Counts", &name);
        whole.remark(nest.host, Some(whole.root), remark);
        let counted =
            nest.all_loops().filter(|&id| nest.is_innermost(id)).map(|id| nest.header(id));
        Site { name, header: nest.blocks[0], counted: counted.collect(), guard: None }
    };
    Ok(all.into_iter().enumerate().map(site).collect())
}

/// One copy of a site's loops.
struct Version<'ir> {
    header: Block<'ir>,
    counted: Vec<Block<'ir>>,
    word: Word,
}

impl<'ir> Site<'ir> {
    fn versions(&self) -> Vec<Version<'ir>> {
        let word = if self.guard.is_some() { Word::FastTrips } else { Word::OriginalTrips };
        let own = Version { header: self.header, counted: self.counted.clone(), word };
        let copies = self.guard.iter().flat_map(|guard| &guard.versions).map(|versions| Version {
            header: versions.copies[&self.header],
            counted: self.counted.iter().map(|header| versions.copies[header]).collect(),
            word: Word::OriginalTrips,
        });
        [own].into_iter().chain(copies).collect()
    }
}

pub fn insert<'ir>(host: Host<'ir>, sites: &[Site<'ir>]) {
    let Some(function) = sites.first().map(|site| site.header.function()) else { return };
    let dominance = Dominance::new(function);
    let loops = LoopInfo::new(&dominance);
    let entry = |site: &Site<'ir>| {
        let mut edges = dominance.edges_into(site.header);
        edges
            .find(|edge| site.guard.is_none() && !dominance.block_dominates(site.header, edge.from))
    };
    let exits = |version: &Version<'ir>| {
        let id = loops.headed_by(version.header)?;
        let edges = loops.blocks(id).flat_map(|block| dominance.edges_from(block));
        let edges = edges.filter(|&edge| !loops.contains(id, edge.to));
        Some(Vec::from_iter(edges.filter(|&edge| check_splittable(&dominance, edge).is_ok())))
    };
    // All edges are found before any is split.
    let plan = |site: &Site<'ir>| {
        let versions = site.versions().into_iter().map(|version| (exits(&version), version));
        (entry(site), Vec::from_iter(versions))
    };
    let plans = Vec::from_iter(sites.iter().map(plan));
    let gates = sites.iter().filter_map(|site| site.guard.as_ref()?.short);
    let own = plans.iter().flat_map(|(entry, versions)| {
        entry.iter().chain(versions.iter().flat_map(|(exits, _)| exits.iter().flatten())).copied()
    });
    let middles = split_once(&dominance, own.chain(gates));

    let number = |number: u64| function.integer_type(64).integer(number);
    let (mut slots, mut starts) = (Vec::new(), Vec::new());
    for (site, (entry, versions)) in sites.iter().zip(plans) {
        let counters = Counters::new(function.module());
        let count = |word: Word, block| counters.add(word as u32, number(1), start_of(block));
        if let Some(guard) = &site.guard {
            guard.versions.iter().for_each(|versions| count(Word::Refused, versions.slow));
            guard.versions.last().inspect(|versions| count(Word::Passed, versions.fast));
            guard.short.inspect(|edge| count(Word::Short, middles[edge]));
        }
        for (exits, Version { header, counted, word }) in versions {
            // The trips between runs are no loop of their own.
            let Some(exits) = exits else {
                count(word, header);
                continue;
            };
            let slot = StackSlot::prepend(function, number(0).ty());
            slot.store_before(number(0), slot.next().expect("a block has an end"));
            for before in counted.into_iter().map(start_of) {
                let trips = slot.load_before(before).value();
                slot.store_before(Builder { before }.plain(Binary::Add, trips, number(1)), before);
            }
            for end in exits.iter().map(|edge| middles[edge].terminator()) {
                counters.add(word as u32, slot.load_before(end).value(), end);
                slot.store_before(number(0), end);
            }
            slots.push(slot);
        }
        let start =
            site.guard.as_ref().map(|guard| guard.start).or(entry.map(|edge| middles[&edge]));
        starts.push((counters, start_of(start.expect("a loop has an entry")), &site.name));
    }
    let folder = host.records_folder(function).unwrap_or_default().join(FOLDER);
    let folder = absolute(&folder).unwrap_or(folder);
    for (counters, start, name) in starts {
        let file = folder.join(format!("{name}.ssa-counts"));
        // An earlier build may have had the same function, with other callers or data.
        _ = fs::remove_file(&file);
        counters.map_before(start, Word::OriginalTrips as u32 + 1, &file);
    }
    promotion::promote(host, &Dominance::new(function), &slots);
}

fn start_of(block: Block<'_>) -> Instruction<'_> {
    block.first_insertion_point().expect("it is no pad")
}

/// The new block on each of some edges, which may repeat.
fn split_once<'ir>(
    dominance: &Dominance<'ir>,
    edges: impl Iterator<Item = Edge<'ir>>,
) -> FxHashMap<Edge<'ir>, Block<'ir>> {
    let mut seen = FxHashSet::default();
    let edges = Vec::from_iter(edges.filter(|&edge| seen.insert(edge)));
    edges.iter().copied().zip(split(dominance, &edges)).collect()
}
