//! Foresees what the SLP vectoriser will merge within one trip, such as the channels of a pixel.

use rustc_hash::FxHashSet;

use crate::analysis::loops::memory::AddRec;
use crate::analysis::loops::values::Algebra;
use crate::graph::Loop;
use crate::llvm::{Instruction, Opcode, Value};

/// A tree of more packs is not followed.
const MAX_PACKS: usize = 32;
/// With narrower stores, the loop vectoriser does better.
const MIN_BYTES: u32 = 16;

/// The instructions that will be further lanes of others, but only once the loads that are
/// hoisted no longer stand between the stores.
pub fn merged_lanes<'ir>(
    algebra: &mut Algebra<'_, 'ir>,
    id: Loop,
    is_hoisted: impl Fn(Instruction<'ir>) -> bool,
) -> FxHashSet<Instruction<'ir>> {
    let nest = algebra.nest;
    let accesses = nest.accesses_of(id).map(|access| access.instruction);
    let stores = accesses.filter(|access| access.opcode() == Opcode::Store);
    let streams = Vec::from_iter(stores.filter_map(|store| AddRec::of(algebra, store, id)));
    let vector_bytes = nest.host.target(nest.dominance.function()).vector_bits() / 8;
    let mut merged = FxHashSet::default();
    for first in streams.iter().filter(|store| !store.is_fixed()) {
        let in_lane = |lane: u32| streams.iter().find(|store| is_in_lane(store, first, lane));
        let stores = Vec::from_iter((0..vector_bytes / first.bytes).map_while(in_lane));
        let is_wide = stores.len() > 1 && stores.len() as u32 * first.bytes >= MIN_BYTES;
        if is_wide && !merged.contains(&first.access) {
            let stores = &stores[..1 << stores.len().ilog2()];
            merged.extend(tree_of(algebra, id, stores, &is_hoisted).unwrap_or_default());
        }
    }
    merged
}

fn is_in_lane(access: &AddRec<'_>, first: &AddRec<'_>, lane: u32) -> bool {
    access.access.block() == first.access.block()
        && access.bytes == first.bytes
        && access.gap_to(first) == Some(i128::from(lane * first.bytes).into())
}

/// The further lanes of some stores and of all that goes into them, if each lane is computed alike.
fn tree_of<'ir>(
    algebra: &mut Algebra<'_, 'ir>,
    id: Loop,
    stores: &[&AddRec<'ir>],
    is_hoisted: impl Fn(Instruction<'ir>) -> bool,
) -> Option<Vec<Instruction<'ir>>> {
    let nest = algebra.nest;
    let mut packs = vec![Vec::from_iter(stores.iter().map(|store| store.access))];
    let (mut next, mut has_hoisted_load) = (0, false);
    while let Some(pack) = packs.get(next).cloned() {
        next += 1;
        (next <= MAX_PACKS).then_some(())?;
        let operands = match pack[0].opcode() {
            Opcode::Store => 1,
            Opcode::Load => are_adjacent(algebra, id, &pack, stores[0])?.then_some(0)?,
            _ => pack[0].is_speculatable().then(|| pack[0].operands().count())?,
        };
        for index in 0..operands {
            let values = Vec::from_iter(pack.iter().map(|lane| lane.operand(index)));
            let is_inside = |source: &Instruction<'ir>| nest.contains(id, source.block());
            let source = |value: &Value<'ir>| value.as_instruction().filter(is_inside);
            let sources = Vec::from_iter(values.iter().filter_map(source));
            if sources.iter().all(|&source| is_hoisted(source)) {
                has_hoisted_load |= !sources.is_empty();
            } else if values.iter().any(|&value| value != values[0]) {
                let is_alike = sources.iter().all(|source| source.is_same_operation(sources[0]));
                packs.push(Some(sources).filter(|own| is_alike && own.len() == pack.len())?);
            }
        }
    }
    has_hoisted_load.then(|| packs.iter().flat_map(|pack| &pack[1..]).copied().collect())
}

/// Whether loads lie side by side, and can be made as one ahead of the stores that start with `store`.
fn are_adjacent<'ir>(
    algebra: &mut Algebra<'_, 'ir>,
    id: Loop,
    loads: &[Instruction<'ir>],
    store: &AddRec<'ir>,
) -> Option<bool> {
    let streams = loads.iter().map(|&load| AddRec::of(algebra, load, id));
    let streams = streams.collect::<Option<Vec<_>>>()?;
    let is_apart = streams[0].gap_to(store) == Some(0.into())
        || !algebra.nest.aliases.touch(store.access, loads[0]).writes;
    Some(
        is_apart && streams.iter().zip(0..).all(|(load, lane)| is_in_lane(load, &streams[0], lane)),
    )
}
