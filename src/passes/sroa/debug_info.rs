//! Moves what debug records say of an alloca over to the values that replace it, as fragments.
//!
//! It runs last and names only values that exist, so it never changes the code.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::memory::{Memory, Remainder};
use super::pieces::{Piece, Source, window};
use super::rewrite::Rewrite;
use super::slices::{Home, Slice, Slices};
use super::stack::{Event, Place, SlotId, Stack, Usage};
use super::values::{Values, bits_below};
use crate::graph::Lists;
use crate::graph::ssa::{AccessId, Accesses};
use crate::llvm::{Action, Binding, Class, Placement, Record, RecordKind, Value};
use crate::transform::planned_phis::{describe_joins, locate_phis};

/// One source variable that lives in a slot.
#[derive(Clone, Copy)]
struct DebugVariable<'ir> {
    /// Its offset is counted from the start of the slot.
    placement: Placement<'ir>,
    record: Record<'ir>,
}

pub fn describe<'ir>(rewrite: &Rewrite<'_, 'ir>, accesses: &Accesses) {
    let values @ &Values { stack, slices, memory, ssa, .. } = &rewrite.values;
    let event_of = |write: AccessId| &stack.events[rewrite.contents[write].event];
    let (debug_variables, stale) = find_debug_variables(stack);
    describe_remainders(&debug_variables, stack, slices, memory);
    stale.into_iter().for_each(Record::erase);

    for (id, access) in accesses.iter_enumerated().filter(|&(_, access)| access.is_write) {
        let (slice, event) = (&slices[access.variable], event_of(id));
        for debug_variable in debug_variables[slice.slot].iter().filter(|_| !event.is_marker()) {
            show(values, debug_variable.placement, slice, rewrite.pieces(id), |binding, value| {
                binding.insert_value(value, event.instruction)
            });
        }
    }

    let stores =
        |write| Some(event_of(write)).filter(|event| !event.is_marker())?.instruction.location();
    locate_phis(ssa, stores, |join| values.phis[join]);
    describe_joins(values.cfg, ssa, &values.joins, |id, place| {
        let slice = &slices[ssa.joins[id].variable];
        let whole = [Piece::whole(Source::Join(id), slice.end - slice.start, None)];
        for debug_variable in &debug_variables[slice.slot] {
            show(values, debug_variable.placement, slice, &whole, |binding, value| {
                binding.insert_value_first(value, place)
            });
        }
    });
}

/// Also returns the records that the new ones replace.
fn find_debug_variables<'ir>(
    stack: &Stack<'ir>,
) -> (Lists<SlotId, DebugVariable<'ir>>, Vec<Record<'ir>>) {
    let (mut debug_variables, mut stale, mut assignments) = (Vec::new(), Vec::new(), Vec::new());
    for address in stack.addresses.iter().filter(|address| stack.slots[address.slot].is_active) {
        let (pointer, first) = (address.instruction, debug_variables.len());
        let mut linked = None;
        for record in pointer.debug_users() {
            match record.kind() {
                _ if record.address() != Some(pointer.value()) => continue,
                RecordKind::Value => continue,
                RecordKind::Declare => {}
                RecordKind::Assign
                    if linked
                        .get_or_insert_with(|| pointer.assignment_markers())
                        .contains(&record) => {}
                RecordKind::Assign => {
                    assignments.push((address.slot, record));
                    continue;
                }
            }
            stale.push(record);
            let placement = record
                .placement()
                .map(|own| Placement { offset: own.offset + address.offset, ..own });
            let is_new = |new: &Placement<'ir>| {
                debug_variables[first..]
                    .last()
                    .is_none_or(|(_, last): &(_, DebugVariable<'ir>)| last.placement != *new)
            };
            let debug_variable =
                placement.filter(is_new).map(|placement| DebugVariable { placement, record });
            debug_variables.extend(debug_variable.map(|variable| (address.slot, variable)));
        }
    }
    let debug_variables = Lists::grouped(stack.slots.len(), debug_variables.iter().copied());
    if !assignments.is_empty() {
        // One whose store was deleted earlier is all that tells of that value.
        let writes = stack.events.iter().filter(|event| event.to.is_some());
        let linked =
            FxHashSet::from_iter(writes.flat_map(|event| event.instruction.assignment_markers()));
        for (slot, record) in assignments {
            match linked.contains(&record) && !debug_variables[slot].is_empty() {
                true => stale.push(record),
                false => record.forget_address(),
            }
        }
    }
    (debug_variables, stale)
}

/// The bits of a variable that lie in some bytes of its slot, as an offset and a count.
fn bits_in(placement: Placement<'_>, start: u32, end: u32) -> Option<(u64, u64)> {
    let [low, high] = [start, end].map(|it| {
        (8 * (i128::from(it) - i128::from(placement.offset))).clamp(0, placement.bits.into()) as u64
    });
    (low < high && !placement.is_indirect).then_some((low, high - low))
}

/// Says where the variables now lie that stay in memory, and if their assignments are tracked, what
/// each write does to them.
fn describe_remainders<'ir>(
    debug_variables: &Lists<SlotId, DebugVariable<'ir>>,
    stack: &Stack<'ir>,
    slices: &Slices<'ir>,
    memory: &Memory<'ir>,
) {
    let stays = |slice: &Slice<'ir>| matches!(slice.home, Home::Memory(_));
    let describe_run = |own: &[Slice<'ir>], write: Option<(&Event<'ir>, Place)>| {
        let Some(Remainder { alloca, start }) =
            own.first().and_then(|slice| memory.remainder(slice.slot))
        else {
            return;
        };
        let (low, high) =
            write.map_or((0, u32::MAX), |(event, to)| (to.offset, to.offset + event.length));
        for run in own.chunk_by(|a, b| stays(a) == stays(b)).filter(|part| stays(&part[0])) {
            let bytes = (low.max(run[0].start), high.min(run[run.len() - 1].end));
            for &DebugVariable { placement, record } in &debug_variables[run[0].slot] {
                let Some((offset, bits)) = bits_in(placement, bytes.0, bytes.1) else { continue };
                let at = (placement.offset + (offset / 8) as i64) as u32 - start;
                let binding = placement.part(offset, bits, 0);
                match (record.kind(), write) {
                    (RecordKind::Assign, Some((event, _))) => {
                        let is_whole =
                            event.action == Action::Store && bits == 8 * u64::from(event.length);
                        binding.assign_in(
                            alloca,
                            at,
                            event.instruction,
                            is_whole.then(|| event.instruction.operand(0)),
                        );
                    }
                    (RecordKind::Assign, None) => binding.assign_in(alloca, at, alloca, None),
                    (_, None) => binding.declare_in(alloca, at, record),
                    (_, Some(_)) => {}
                }
            }
        }
    };
    if memory.is_empty() {
        return;
    }
    slices.raw.chunk_by(|a, b| a.slot == b.slot).for_each(|own| describe_run(own, None));
    for (event, to) in stack
        .events
        .iter()
        .filter(|event| !event.is_marker())
        .filter_map(|write| Some((write, write.to?)))
    {
        describe_run(&slices.raw[to.slices.0.index()..to.slices.1.index()], Some((event, to)));
    }
}

/// Says what a variable holds where it lies in a slice.
fn show<'ir>(
    values: &Values<'_, 'ir>,
    placement: Placement<'ir>,
    slice: &Slice<'ir>,
    pieces: &[Piece<'ir>],
    mut insert: impl FnMut(Binding<'ir>, Value<'ir>),
) {
    let Home::Register(ty) = slice.home else { return };
    let (module, size) = (values.module, slice.end - slice.start);
    let is_uniform = values.stack.slots[slice.slot].usage != Usage::Mixed;
    if placement.offset == i64::from(slice.start)
        && (placement.is_indirect
            || is_uniform && placement.bits <= values.function.allocation_bits(ty))
    {
        let only = pieces
            .first()
            .filter(|only| only.length == size)
            .and_then(|&piece| values.existing(piece));
        let is_all = |&(value, _): &(Value<'ir>, u32)| {
            value.ty() == ty || module.form(value.ty()).bytes == size
        };
        return insert(
            placement.binding,
            only.filter(is_all).map_or(ty.poison(), |(value, _)| value),
        );
    }
    let Some((offset, bits)) = bits_in(placement, slice.start, slice.end) else { return };
    let start = (placement.offset + (offset / 8) as i64) as u32 - slice.start;
    let mut parts = SmallVec::<[_; 2]>::new();
    for piece in window(pieces, (start, start + bits.div_ceil(8) as u32), 0) {
        let whole = pieces
            .iter()
            .find(|other| other.at <= start + piece.at && start + piece.at < other.end());
        let Some((whole, (value, from))) =
            whole.and_then(|&piece| Some((piece, values.existing(piece)?)))
        else {
            continue;
        };
        let (form, from) = (module.form(value.ty()), from + (piece.from - whole.from));
        // An expression can shift only what fits in a register.
        if piece.length == form.bytes
            || form.lanes == 1 && form.class != Class::Float && form.bytes <= 8
        {
            let (low, high) = (8 * u64::from(piece.at), bits.min(8 * u64::from(piece.end())));
            parts.push((low, high, value, bits_below(module, (from, piece.length), form.bytes)));
        }
    }
    let mut cursor = 0;
    for (low, high, value, shift) in parts.into_iter().chain([(bits, bits, ty.poison(), 0)]) {
        if cursor < low {
            insert(placement.part(offset + cursor, low - cursor, 0), ty.poison());
        }
        if low < high {
            insert(placement.part(offset + low, high - low, shift.into()), value);
        }
        cursor = high;
    }
}
