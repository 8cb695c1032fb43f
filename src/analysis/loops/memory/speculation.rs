//! Shows that the load of a location is safe to speculate: that it cannot fault before its loop.

use rustc_hash::FxHashSet;

use crate::analysis::lifetimes::{has_been_accessed, is_safe_to_load, may_be_freed};
use crate::analysis::loops::nest::Nest;
use crate::analysis::loops::runtime_checks::{PAGE_BYTES, RuntimeCheck};
use crate::analysis::loops::values::{Algebra, Location, LocationId, Locations, Term, TermId};
use crate::analysis::symbolic::Expressions;
use crate::analysis::{Check, Condition, Edge, two_ways};
use crate::llvm::{Block, Instruction, Opcode, Value};

/// How many instructions above a loop are searched for accesses to a location's object.
const MAX_SEARCHED: usize = 256;
/// A field that lies further from its neighbour would too often be on another page.
const MAX_FIELD_DISTANCE: i64 = 256;

/// Why a location is not safe to speculate.
#[derive(Clone, Copy, PartialEq)]
pub enum Danger {
    MayFault,
    /// LLVM would load it early all the same.
    MayBeFreed,
}

/// What has to come before the load.
#[derive(Clone, Default)]
pub struct Speculation<'ir> {
    /// Whether the loop is sure to access the location, and so vouches for its alignment.
    pub is_certain: bool,
    /// Whether LLVM, which forgets that objects are freed, would move the load above its conditions.
    pub must_be_pinned: bool,
    /// What shows that the first trip gets there, or to the same page.
    pub conditions: Vec<RuntimeCheck>,
    /// Writers and locations. If the way there depends on memory, the one must not have hit the other.
    pub clobbers: Vec<(Instruction<'ir>, LocationId)>,
}

/// For each location, what makes its load safe or needless, or why nothing does.
pub fn find<'ir>(
    algebra: &mut Algebra<'_, 'ir>,
    locations: &Locations<'ir>,
    dropped: &[Check<'ir>],
) -> Vec<Result<Speculation<'ir>, Danger>> {
    let nest = algebra.nest;
    let own = |location: &Location<'ir>| match location.known_value.is_some()
        || is_there(algebra, location)
    {
        true => Some(Speculation::default()),
        false => by_first_trip(algebra, locations, location, dropped),
    };
    let own = Vec::from_iter(locations.iter().map(own));
    let any = |(location, speculation): (&Location<'ir>, &Option<Speculation<'ir>>)| {
        let unneeded = (!location.needs_load()).then(Speculation::default);
        let speculation = speculation.clone().or(unneeded);
        let speculation = speculation.or_else(|| by_neighbours(algebra, locations, location, &own));
        let seems_safe = |(base, end, at)| nest.host.seems_dereferenceable(base, end, at);
        let seems_safe = as_field(algebra, location).is_some_and(seems_safe);
        match speculation.or_else(|| by_earlier_trip(algebra, location)) {
            Some(found) => {
                let has_to_wait = !found.conditions.is_empty() || !found.clobbers.is_empty();
                Ok(Speculation { must_be_pinned: seems_safe && has_to_wait, ..found })
            }
            None if seems_safe => Err(Danger::MayBeFreed),
            None => Err(Danger::MayFault),
        }
    };
    locations.iter().zip(&own).map(any).collect()
}

/// Some bytes, by their offsets from a pointer.
#[derive(Clone, Copy)]
struct Bytes {
    base: TermId,
    start: i64,
    end: i64,
}

impl Bytes {
    fn of<'ir>(algebra: &mut Algebra<'_, 'ir>, access: Instruction<'ir>) -> Option<Self> {
        let count = Some(access.effects().plain_bytes).filter(|&count| count > 0)?;
        let address = algebra.terms.of(access.address()?);
        let (base, start) = algebra.terms.parts(address);
        Some(Self { base, start, end: start + i64::from(count) })
    }
}

/// An access that is known not to fault, under some conditions.
struct Neighbour<'ir> {
    access: Instruction<'ir>,
    bytes: Bytes,
    speculation: Speculation<'ir>,
}

/// A pointer from before the nest, how many bytes from there end with a location, and where that is
/// to be loaded.
fn as_field<'ir>(
    algebra: &mut Algebra<'_, 'ir>,
    location: &Location<'ir>,
) -> Option<(Value<'ir>, u32, Instruction<'ir>)> {
    let Bytes { base, start: 0.., end } = Bytes::of(algebra, location.accesses[0])? else {
        return None;
    };
    let Term::Outside(base) = algebra.terms[base] else { return None };
    Some((base, end.try_into().ok()?, algebra.nest.entry(location.scope).from.terminator()))
}

/// Whether the memory is known to be there as the loop is entered and, for a run, after any trip.
fn is_there<'ir>(algebra: &mut Algebra<'_, 'ir>, location: &Location<'ir>) -> bool {
    let Some((base, end, entry)) = as_field(algebra, location) else { return false };
    let (host, whole) = (algebra.nest.host, algebra.nest.whole());
    let is_safe = is_safe_to_load(host, whole.dominance, base, end, entry);
    if !algebra.nest.is_run() {
        return is_safe;
    }
    let (latch, address) = (whole.latch(whole.root).terminator(), location.address());
    let bytes = location.accesses[0].effects().plain_bytes;
    let is_accessed = |at| has_been_accessed(host, whole.dominance, address, bytes, at);
    let is_freed = |object| {
        let shows_life = |access: Instruction<'ir>| {
            access.opcode() == Opcode::Store && access.operand(1).freeable_object() == Some(object)
        };
        may_be_freed(host, whole.dominance, object, latch, shows_life)
    };
    is_safe && !base.freeable_object().is_some_and(is_freed)
        || location.is_addressed_before(whole)
            && (is_safe || is_accessed(entry))
            && is_accessed(latch)
}

/// A run may load what an earlier trip has accessed at the same address, if the loop frees nothing
/// but on its slow paths.
fn by_earlier_trip<'ir>(
    algebra: &mut Algebra<'_, 'ir>,
    location: &Location<'ir>,
) -> Option<Speculation<'ir>> {
    let nest =
        Some(algebra.nest).filter(|nest| nest.is_run() && location.is_addressed_before(nest))?;
    let may_free = nest.accesses.iter().any(|access| nest.host.may_free(access.instruction));
    let place = nest.blocks.iter().position(|&block| block == location.accesses[0].block())?;
    let conditions = vec![RuntimeCheck::HasRun(place)];
    (!may_free).then(|| Speculation { conditions, ..Speculation::default() })
}

/// A location between two accesses through the same pointer lies in their object, if those are near.
/// They are accesses that the loop is sure to make, or since which nothing has been called.
fn by_neighbours<'ir>(
    algebra: &mut Algebra<'_, 'ir>,
    locations: &Locations<'ir>,
    location: &Location<'ir>,
    speculations: &[Option<Speculation<'ir>>],
) -> Option<Speculation<'ir>> {
    let (nest, Bytes { base, start, end }) =
        (algebra.nest, Bytes::of(algebra, location.accesses[0])?);
    let mut neighbours = Vec::new();
    for (other, speculation) in
        locations.iter().zip(speculations).filter(|(other, _)| other.scope == location.scope)
    {
        let speculation =
            speculation.clone().filter(|known| known.is_certain || other.known_value.is_some());
        neighbours.extend(speculation.map(|speculation| (other.accesses[0], speculation)));
    }
    let only_source = |&block: &Block<'ir>| {
        nest.dominance.immediate_dominator(block).filter(|_| nest.dominance.has_one_source(block))
    };
    let before =
        Some(nest.entry(nest.root).from).filter(|_| location.scope == nest.root && !nest.is_run());
    let above = std::iter::successors(before, only_source).flat_map(Block::instructions_backwards);
    let frees_nothing = |instruction: &Instruction<'ir>| {
        instruction.effects().plain_bytes > 0 || !nest.host.effects(*instruction).may_write
    };
    neighbours.extend(
        above
            .take(MAX_SEARCHED)
            .take_while(frees_nothing)
            .map(|instruction| (instruction, Speculation::default())),
    );

    let in_object = |(access, speculation)| {
        let bytes = Bytes::of(algebra, access).filter(|bytes| bytes.base == base)?;
        Some(Neighbour { access, bytes, speculation })
    };
    let neighbours = Vec::from_iter(neighbours.into_iter().filter_map(in_object));
    let above = neighbours.iter().filter(|other| other.bytes.end >= end);
    let above = above.min_by_key(|other| other.bytes.end)?;
    let below = neighbours.iter().filter(|other| other.bytes.start <= start);
    let below = below.max_by_key(|other| other.bytes.start);
    // A field is reached from the start of its object, but a page of that may be protected.
    let is_field =
        |gep: Instruction<'ir>| gep.is_in_bounds() && algebra.terms.of(gep.operand(0)) == base;
    let (is_near, page) = match below {
        Some(below) => (above.bytes.end - below.bytes.start <= PAGE_BYTES, None),
        None => (
            start >= 0
                && above.bytes.end - start <= MAX_FIELD_DISTANCE
                && above.access.address()?.as_instruction().is_some_and(is_field),
            Some(RuntimeCheck::OnePage(base, [start, above.bytes.start.max(end - 1)])),
        ),
    };
    let both = || below.into_iter().chain([above]).map(|other| &other.speculation);
    is_near.then(|| Speculation {
        is_certain: false,
        must_be_pinned: false,
        conditions: both().flat_map(|other| other.conditions.clone()).chain(page).collect(),
        clobbers: both().flat_map(|other| other.clobbers.clone()).collect(),
    })
}

/// Follows the first trip to an access of the location. A branch that could lead elsewhere must be a check
/// that is dropped, or one that the guard can decide.
fn by_first_trip<'ir>(
    algebra: &mut Algebra<'_, 'ir>,
    locations: &Locations<'ir>,
    location: &Location<'ir>,
    dropped: &[Check<'ir>],
) -> Option<Speculation<'ir>> {
    let (nest, header) = (algebra.nest, algebra.nest.header(location.scope));
    let leading = blocks_that_lead_to(nest, location);
    let mut speculation = Speculation { is_certain: true, ..Speculation::default() };
    let (mut reached, mut passed) = (FxHashSet::from_iter([header]), Vec::new());
    let (mut decided, mut passed_loops) = (Vec::new(), Vec::new());
    for block in nest.blocks_of(location.scope) {
        if !reached.contains(&block) {
            continue;
        }
        let count = passed.len();
        passed.extend(
            block.instructions().take_while(|passed_by| !location.accesses.contains(passed_by)),
        );
        passed[count..].iter().all(|instruction| !nest.stops.contains(instruction)).then_some(())?;
        if passed.last() != Some(&block.terminator()) {
            continue;
        }
        // The edge to a slow path may end in the run, but the terms there hold only on the other.
        let slow_path =
            nest.check_at(block).filter(|&check| nest.is_run() && nest.is_slow_path(check));
        let skipped = slow_path.map(Check::other_way);
        let leads = |to: &Block<'ir>| *to != header && leading.contains(to) && Some(*to) != skipped;
        for to in block.successors().filter(leads) {
            passed_loops.extend(nest.headed_by(to).filter(|&id| nest.latch(id) == block));
            reached.insert(to);
        }
        if block.successors().all(|successor| leads(&successor)) {
            continue;
        }
        let (condition, [then, otherwise]) = two_ways(block)?;
        let (value, other) = if leads(&then) { (true, otherwise) } else { (false, then) };
        if location.scope != nest.root {
            dropped
                .contains(&Check { branch: block.terminator(), passes_if: value })
                .then_some(())?;
            continue;
        }
        // Any other condition is as likely to be false.
        let next = if value { then } else { otherwise };
        let is_entered =
            |id| nest.dominance.edge_dominates(Edge { from: block, to: next }, nest.header(id));
        let enters_loop = nest.all_loops().any(is_entered);
        (enters_loop || slow_path.is_some() || !nest.contains(nest.root, other)).then_some(())?;
        let term = algebra.terms.of(condition);
        let first = algebra.terms.on_first_trip(nest, term, block)?;
        match algebra.terms.number(first) {
            Some(number) => (number == u64::from(value)).then_some(())?,
            None => speculation
                .conditions
                .push(RuntimeCheck::Holds(Condition { value: first, is_true: value })),
        }
        decided.push((block, condition));
    }
    let ends = |&id| nest.latch(id).loop_tag("llvm.loop.mustprogress").is_some();
    let is_decided_once = |id| decided.iter().all(|&(block, _)| !nest.contains(id, block));
    let synchronizes = passed.iter().any(|it| {
        it.synchronizes() || it.opcode() == Opcode::Call && nest.host.effects(*it).may_write
    });
    passed_loops.iter().all(|id| ends(id) && is_decided_once(*id) && !synchronizes).then_some(())?;

    let addresses = location.accesses.iter().filter_map(|access| access.address());
    if reads_memory(nest, addresses.chain(decided.iter().map(|&(_, value)| value)).collect()) {
        for (index, &writer) in
            passed.iter().enumerate().filter(|&(_, instruction)| instruction.effects().may_write)
        {
            let later = if passed_loops.is_empty() { &passed[index..] } else { &passed[..] };
            let loads = later.iter().filter(|instruction| instruction.opcode() == Opcode::Load);
            speculation
                .clobbers
                .extend(loads.filter_map(|&load| Some((writer, locations.accessed_by(load)?))));
        }
    }
    Some(speculation)
}

/// Those from which one trip of the location's loop can get to an access of it.
fn blocks_that_lead_to<'ir>(
    nest: &Nest<'_, 'ir>,
    location: &Location<'ir>,
) -> FxHashSet<Block<'ir>> {
    let mut pending = Vec::from_iter(location.accesses.iter().map(|access| access.block()));
    let mut found = FxHashSet::default();
    while let Some(block) = pending.pop() {
        if nest.dominance.is_reachable(block)
            && found.insert(block)
            && block != nest.header(location.scope)
        {
            pending.extend(nest.dominance.edges_into(block).map(|edge| edge.from));
        }
    }
    found
}

/// Whether a load in the nest goes into one of some values.
fn reads_memory<'ir>(nest: &Nest<'_, 'ir>, mut pending: Vec<Value<'ir>>) -> bool {
    let mut seen = FxHashSet::default();
    while let Some(value) = pending.pop() {
        match value.as_instruction().filter(|&source| nest.holds(source) && seen.insert(source)) {
            Some(load) if load.opcode() == Opcode::Load => return true,
            Some(other) => pending.extend(other.operands()),
            None => {}
        }
    }
    false
}
