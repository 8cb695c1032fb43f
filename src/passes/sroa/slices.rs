//! Cuts each slot into slices, and gives a type to those that are loaded or stored.
//!
//! An integer is cut wherever another access begins or ends. A pointer, a float or a vector is not:
//! it would lose its provenance, or leave its registers.

use index_vec::IndexVec;
use smallvec::SmallVec;

use super::marks::Mark;
use super::stack::{Pin, SlotId, Stack, Usage};
use super::workspace::Spare;
use crate::graph::ssa::Variable;
use crate::llvm::{Class, Form, Function, Type};

#[derive(Clone, Copy)]
pub struct Slice<'ir> {
    pub slot: SlotId,
    pub start: u32,
    pub end: u32,
    pub home: Home<'ir>,
    /// Whether its bytes may be read apart more finely than its type keeps poison apart: by its own
    /// accesses, or once they have been copied to memory.
    pub is_frayed: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Home<'ir> {
    /// It is promoted, and its phis have this type.
    Register(Type<'ir>),
    Memory(Pin),
    /// Nothing that is written to it is ever read.
    Nowhere,
}

/// Those of one slot follow each other. They tile it if it is mixed.
pub type Slices<'ir> = IndexVec<Variable, Slice<'ir>>;

/// A run of marks that overlap.
#[derive(Clone, Copy)]
struct Span {
    start: u32,
    end: u32,
    /// Whether one of them is all of it.
    is_whole: bool,
    has_pointer: bool,
}

type Spans = SmallVec<[Span; 8]>;

/// Also tells each event which slices it touches. A slice that is only copied is left with no home.
pub fn cut<'ir>(
    function: Function<'ir>,
    stack: &mut Stack<'ir>,
    marks: &[Mark<'ir>],
    spare: &mut Spare<Slice<'static>>,
) -> Slices<'ir> {
    let mut slices: Slices<'ir> = spare.take_indexed();
    let mut bounds = SmallVec::<[_; 64]>::with_capacity(stack.slots.len());
    let mut marks = marks.chunk_by(|a, b| a.slot == b.slot).peekable();
    for (id, slot) in stack.slots.iter_enumerated() {
        let first = slices.next_idx();
        match (slot.usage, marks.next_if(|own| own[0].slot == id)) {
            (_, Some(own)) => cut_slot(function, slot.size, own, &mut slices),
            (Usage::Uniform(start, ty), None) if slot.is_active => {
                // Its events set the end.
                slices.push(Slice {
                    slot: id,
                    start,
                    end: start,
                    home: Home::Register(ty),
                    is_frayed: false,
                });
            }
            _ => {}
        }
        bounds.push((first, slices.next_idx()));
    }
    for event in &mut stack.events {
        let (length, is_marker) = (event.length, event.is_marker());
        for place in event.from.iter_mut().chain(&mut event.to) {
            let (first, end) = bounds[place.slot.index()];
            place.slices = match stack.slots[place.slot].usage {
                Usage::Uniform(..) if !is_marker => {
                    slices[first].end = place.offset + length;
                    (first, end)
                }
                _ if length == 0 => (first, first),
                _ if is_marker => (first, end),
                _ => {
                    let own = &slices.raw[first.index()..end.index()];
                    let before = own.partition_point(|slice| slice.end <= place.offset);
                    (
                        first + before,
                        first + own.partition_point(|slice| slice.start < place.offset + length),
                    )
                }
            };
        }
    }
    slices
}

fn cut_slot<'ir>(
    function: Function<'ir>,
    size: u32,
    marks: &[Mark<'ir>],
    slices: &mut Slices<'ir>,
) {
    let spans = rigid_spans(marks);
    let ends = marks.iter().flat_map(|mark| [mark.start, mark.end]).chain([0, size]);
    let mut cuts = SmallVec::<[u32; 32]>::from_iter(ends);
    cuts.sort_unstable();
    cuts.dedup();
    cuts.retain(|&mut at| overlapping(&spans, at, at).is_none());

    let (mut rest, mut reach, mut lanes_reach) = (marks, 0, 0);
    for pair in cuts.windows(2) {
        let (start, end) = (pair[0], pair[1]);
        let (own, later) = rest.split_at(rest.iter().take_while(|mark| mark.start < end).count());
        let entered_to = reach;
        (rest, reach) = (later, own.iter().map(|mark| mark.end).fold(reach, u32::max));

        // The finer the lanes, the less does poison spread.
        let exact =
            own.iter().filter(|mark| (mark.start, mark.end) == (start, end) && mark.ty.is_some());
        let best = exact.filter(|mark| !mark.form.is_lossy).max_by_key(|mark| {
            (mark.form.class.max(Class::Float), mark.form.lanes, mark.form.class == Class::Integer)
        });
        let is_shared = best.is_some_and(|best| {
            let differs = |mark: &Mark<'ir>| (mark.ty, mark.start) != (best.ty, start);
            entered_to > start || own.iter().any(|mark| mark.end > start && differs(mark))
        });
        let is_sealed = |mark: &Mark<'ir>| mark.form.class == Class::Sealed;
        let tears_pointer = overlapping(&spans, start, end).is_some_and(|span| !span.is_whole)
            || is_shared && best.is_some_and(is_sealed)
            || own.iter().any(|mark| is_sealed(mark) && mark.end - mark.start < end - start);
        // On x87 a float quiets the NaN that other bytes may spell.
        let keeps_bits = |mark: &&Mark<'ir>| {
            !(is_shared && mark.form.class == Class::Float && mark.form.lanes == 1)
        };
        let home = match best.filter(keeps_bits).and_then(|mark| mark.ty) {
            _ if tears_pointer => Home::Memory(Pin::TornPointer),
            Some(ty) => Home::Register(ty),
            None if reach > start => Home::Register(function.integer_type(8 * (end - start))),
            None => Home::Nowhere,
        };
        let form = best.map_or(Form::default(), |mark| mark.form);
        let frays =
            |at: u32| start < at && at < end && !(at - start).is_multiple_of(form.lane_bytes);
        let mut bounds = own.iter().flat_map(|mark| [mark.start, mark.end]).chain([entered_to]);
        // A vector that is cut has its lanes anywhere in the slices.
        let vectors = own.iter().filter(|mark| mark.form.lanes > 1);
        lanes_reach = vectors.map(|mark| mark.end).fold(lanes_reach, u32::max);
        let hides_lanes = lanes_reach > start && form.lanes <= 1;
        let is_frayed = hides_lanes || bounds.any(frays);
        slices.push(Slice { slot: marks[0].slot, start, end, home, is_frayed });
    }
}

/// The ranges that no cut may enter. Pointers come first: a vector that holds one is cut round it.
fn rigid_spans(marks: &[Mark<'_>]) -> Spans {
    let pointers = merge(marks.iter().filter(|mark| mark.form.class >= Class::Pointer));
    let is_rigid = |mark: &&Mark<'_>| {
        let holds = |span: &Span| span.start <= mark.start && mark.end <= span.end;
        (mark.form.class != Class::Integer || mark.form.lanes > 1)
            && overlapping(&pointers, mark.start, mark.end).is_none_or(holds)
    };
    let mut spans = merge(marks.iter().filter(is_rigid));
    spans.retain(|span| span.is_whole || span.has_pointer);
    spans
}

fn merge<'a, 'ir: 'a>(marks: impl Iterator<Item = &'a Mark<'ir>>) -> Spans {
    let mut spans = Spans::new();
    for &Mark { start, end, form, .. } in marks {
        let has_pointer = form.class >= Class::Pointer;
        match spans.last_mut().filter(|span| span.end > start) {
            Some(span) => {
                span.is_whole &= end <= span.end;
                span.has_pointer |= has_pointer;
                span.end = span.end.max(end);
            }
            None => spans.push(Span { start, end, is_whole: true, has_pointer }),
        }
    }
    spans
}

/// The first span that shares a byte with a range, or that has an empty one strictly inside.
fn overlapping(spans: &[Span], start: u32, end: u32) -> Option<&Span> {
    spans.get(spans.partition_point(|span| span.end <= start)).filter(|span| span.start < end)
}
