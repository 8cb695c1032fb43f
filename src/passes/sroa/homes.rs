//! Decides which slices stay in memory, and what becomes of those that are only copied.

use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};

use super::slices::{Home, Slice, Slices};
use super::stack::{MAX_PARTS, Pin, SlotId, Stack};
use crate::graph::Lists;
use crate::graph::ssa::Variable;
use crate::llvm::{Action, Class, Function, Type};

/// Makes inactive the slots with which nothing is to be gained.
pub fn settle<'ir>(function: Function<'ir>, stack: &mut Stack<'ir>, slices: &mut Slices<'ir>) {
    pin(stack, slices);
    let flow = Flow::new(stack, slices, |slice| slice.home == Home::Nowhere);
    let mut is_trimmed = index_vec![false; stack.slots.len()];
    if slices.iter().any(|slice| slice.home == Home::Nowhere) {
        let is_kept = |&id: &Variable| slices[id].home != Home::Nowhere;
        let kept = Vec::from_iter(flow.linked.iter().copied().filter(is_kept));
        let has_data = flood(&[&flow.forward], [&kept[..], &flow.sources].concat());
        let is_read = flood(&[&flow.backward], [&kept[..], &flow.sinks].concat());
        let is_live = |id: Variable| has_data[id.index()] && is_read[id.index()];
        let live = Vec::from_iter(slices.indices().filter(|&id| !is_kept(&id) && is_live(id)));
        for (id, slice) in slices.iter_enumerated() {
            is_trimmed[slice.slot] |= !is_kept(&id) && has_data[id.index()] != is_read[id.index()];
        }
        place_copied(function, stack, slices, &flow, &live);
    }
    loop {
        pin_overlaps(stack, slices);
        keep_whole(stack, slices, &is_trimmed);
        if !fray(function, stack, slices) {
            return;
        }
    }
}

/// Marks the slices that carry bytes from memory to where those may be read apart. Returns whether
/// that has kept some in memory, as their type cannot keep the poison of each byte apart.
fn fray<'ir>(function: Function<'ir>, stack: &Stack<'ir>, slices: &mut Slices<'ir>) -> bool {
    let is_promoted = |slice: &Slice<'ir>| {
        stack.slots[slice.slot].is_active && matches!(slice.home, Home::Register(_))
    };
    let flow = Flow::new(stack, slices, is_promoted);
    if flow.sources.is_empty() && flow.linked.is_empty() {
        return false;
    }
    let is_memory = |&id: &Variable| !is_promoted(&slices[id]) && slices[id].home != Home::Nowhere;
    let memory = Vec::from_iter(flow.linked.iter().copied().filter(is_memory));
    let frayed = Vec::from_iter(slices.indices().filter(|&id| slices[id].is_frayed));
    let is_copied_in = flood(&[&flow.forward], [&memory[..], &flow.sources].concat());
    let is_read_apart = flood(&[&flow.backward], [&memory[..], &flow.sinks, &frayed].concat());

    let mut has_pinned = false;
    for id in is_copied_in.intersection(&is_read_apart).map(Variable::new) {
        slices[id].is_frayed = true;
        if let Home::Register(ty) = slices[id].home
            && !function.module().form(ty).can_be_built_from_bytes()
        {
            (slices[id].home, has_pinned) = (Home::Memory(Pin::TornPointer), true);
        }
    }
    has_pinned
}

fn pin(stack: &mut Stack<'_>, slices: &mut Slices<'_>) {
    for event in &mut stack.events {
        let reaches_memory = event.action == Action::Copy && event.places().count() == 1;
        if reaches_memory && event.places().any(|place| place.slices().len() > MAX_PARTS) {
            event.pin = event.pin.or(Some(Pin::TooManyParts));
        }
        if let Some(pin) = event.pin {
            event
                .places()
                .flat_map(|place| place.slices())
                .for_each(|id| slices[id].home = Home::Memory(pin));
        }
    }
}

/// How copies move bytes to and from some of the slices.
struct Flow {
    forward: Lists<Variable, Variable>,
    backward: Lists<Variable, Variable>,
    /// Both ends of each edge.
    linked: Vec<Variable>,
    /// The slices that get bytes from a fill or from other memory, and those that give theirs to it.
    sources: Vec<Variable>,
    sinks: Vec<Variable>,
}

impl Flow {
    fn new<'ir>(
        stack: &Stack<'ir>,
        slices: &Slices<'ir>,
        is_wanted: impl Fn(&Slice<'ir>) -> bool,
    ) -> Self {
        let (mut edges, mut sources, mut sinks) = (Vec::new(), Vec::new(), Vec::new());
        let is_open = |id: &Variable| is_wanted(&slices[*id]);
        for event in
            stack.events.iter().filter(|event| matches!(event.action, Action::Copy | Action::Fill))
        {
            match (event.from, event.to) {
                (Some(from), Some(to)) => {
                    let mut targets = to.slices().peekable();
                    for source in from.slices() {
                        let end = slices[source].end - from.offset + to.offset;
                        while let Some(&target) = targets.peek() {
                            edges.extend(
                                (is_open(&source) || is_open(&target)).then_some((source, target)),
                            );
                            targets.next_if(|&variable| slices[variable].end <= end);
                            if slices[target].end >= end {
                                break;
                            }
                        }
                    }
                }
                (Some(from), None) => sinks.extend(from.slices().filter(is_open)),
                (None, to) => {
                    sources.extend(to.iter().flat_map(|place| place.slices()).filter(is_open))
                }
            }
        }
        Self {
            forward: Lists::grouped(slices.len(), edges.iter().copied()),
            backward: Lists::grouped(slices.len(), edges.iter().map(|&(from, to)| (to, from))),
            linked: edges.iter().flat_map(|&(from, to)| [from, to]).collect(),
            sources,
            sinks,
        }
    }
}

/// All that the edges lead to from some slices.
fn flood(edges: &[&Lists<Variable, Variable>], mut pending: Vec<Variable>) -> FixedBitSet {
    let mut reached = FixedBitSet::with_capacity(edges[0].len());
    while let Some(id) = pending.pop() {
        if !reached.put(id.index()) {
            pending.extend(edges.iter().flat_map(|lists| &lists[id]));
        }
    }
    reached
}

/// A slice that only carries bytes from one memory to another is promoted if one instruction can
/// move it. It is a pointer if any alloca on its way declares one there.
fn place_copied<'ir>(
    function: Function<'ir>,
    stack: &Stack<'ir>,
    slices: &mut Slices<'ir>,
    flow: &Flow,
    live: &[Variable],
) {
    let module = function.module();
    let declared = |&Slice { slot, start, end, .. }: &Slice<'ir>| {
        let ty = module.leaf_at(stack.slots[slot].alloca.allocated_type()?, start)?;
        let form = module.form(ty);
        (form.bytes == end - start && !form.is_lossy).then_some((ty, form.class))
    };
    let mut types: IndexVec<Variable, Option<(Type<'ir>, Class)>> = index_vec![None; slices.len()];
    live.iter().for_each(|&id| types[id] = declared(&slices[id]));
    let is_pointer =
        |typed: Option<(Type<'ir>, Class)>| typed.is_some_and(|(_, class)| class >= Class::Pointer);
    let mut pending = Vec::from_iter(live.iter().copied().filter(|&id| is_pointer(types[id])));
    while let Some(id) = pending.pop() {
        for &other in flow.forward[id].iter().chain(&flow.backward[id]) {
            let [own, theirs] =
                [id, other].map(|variable| slices[variable].end - slices[variable].start);
            if own == theirs && !is_pointer(types[other]) {
                types[other] = types[id];
                pending.push(other);
            }
        }
    }
    for &id in live {
        let bytes = slices[id].end - slices[id].start;
        slices[id].home = match types[id] {
            Some((ty, class)) if class != Class::Sealed => Home::Register(ty),
            None if bytes.is_power_of_two() && bytes <= module.pointer_size() => {
                Home::Register(function.integer_type(8 * bytes))
            }
            _ => Home::Memory(Pin::OnlyCopied),
        };
    }
}

/// A copy that overlaps itself has to read all before it writes any, which is plain only if all of
/// it is promoted or none.
fn pin_overlaps(stack: &Stack<'_>, slices: &mut Slices<'_>) {
    let mut overlaps = Vec::from_iter(stack.events.iter().filter_map(|event| event.overlap()));
    overlaps.sort_unstable_by_key(|(slot, bytes)| (*slot, bytes.start));
    overlaps.dedup_by(|(slot, next), (kept_slot, kept)| {
        let joins = slot == kept_slot;
        kept.end = if joins { kept.end.max(next.end) } else { kept.end };
        joins
    });
    for (slot, bytes) in overlaps {
        let first =
            slices.raw.partition_point(|slice| (slice.slot, slice.end) <= (slot, bytes.start));
        let end = slices.raw.partition_point(|slice| (slice.slot, slice.start) < (slot, bytes.end));
        let own = &mut slices.raw[first..end];
        if own.iter().any(|slice| matches!(slice.home, Home::Memory(_))) {
            own.iter_mut().for_each(|slice| slice.home = Home::Memory(Pin::Overlap));
        }
    }
}

/// A slot is left alone if some of it stays in memory, and no access would get shorter.
fn keep_whole(stack: &mut Stack<'_>, slices: &Slices<'_>, is_trimmed: &IndexVec<SlotId, bool>) {
    for own in slices.raw.chunk_by(|a, b| a.slot == b.slot) {
        let stays = own.iter().any(|slice| matches!(slice.home, Home::Memory(_)));
        let is_split = own.iter().any(|slice| matches!(slice.home, Home::Register(_)));
        stack.slots[own[0].slot].is_active &= !stays || is_split || is_trimmed[own[0].slot];
    }
}
