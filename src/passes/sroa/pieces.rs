//! What some bytes hold, without any instruction for it: a list of ranges of other values.

use crate::graph::ssa::JoinId;
use crate::llvm::{Type, Value};

use super::stack::EventId;

#[derive(Clone, Copy, PartialEq)]
pub enum Source<'ir> {
    /// A value that is no aggregate.
    Value(Value<'ir>),
    /// The leaf at an offset in the aggregate that an event stores.
    Leaf(EventId, u32),
    Join(JoinId),
    /// What an event reads from memory, or fills with.
    Event(EventId),
    Poison,
}

/// In a list these are in order, and the gaps between them are `undef`.
#[derive(Clone, Copy)]
pub struct Piece<'ir> {
    pub source: Source<'ir>,
    /// Where it starts in its source, and among the bytes that the list stands for.
    pub from: u32,
    pub at: u32,
    pub length: u32,
    /// The type of a source that it is all of. For an event, the type that suits these bytes.
    pub ty: Option<Type<'ir>>,
    /// For an event, whether each byte may matter by itself, although there is such a type.
    pub is_frayed: bool,
}

impl<'ir> Piece<'ir> {
    pub fn whole(source: Source<'ir>, length: u32, ty: Option<Type<'ir>>) -> Self {
        Self { source, from: 0, at: 0, length, ty, is_frayed: false }
    }

    pub fn end(&self) -> u32 {
        self.at + self.length
    }

    /// Takes in the next piece, if that goes on where this ends.
    pub fn absorb(&mut self, next: &Self) -> bool {
        let follows =
            (self.source, self.end(), self.from + self.length) == (next.source, next.at, next.from);
        if follows {
            (self.length, self.ty) = (self.length + next.length, None);
        }
        follows
    }
}

/// The bytes of a list from `start` to `end`, moved to begin at `at`.
#[inline]
pub fn window<'ir>(
    pieces: &[Piece<'ir>],
    (start, end): (u32, u32),
    at: u32,
) -> impl Iterator<Item = Piece<'ir>> {
    let first =
        if pieces.len() > 1 { pieces.partition_point(|piece| piece.end() <= start) } else { 0 };
    pieces[first..].iter().map_while(move |piece| {
        let (low, high) = (piece.at.max(start), piece.end().min(end));
        (low < high).then(|| Piece {
            from: piece.from + (low - piece.at),
            at: at + (low - start),
            length: high - low,
            ty: piece.ty.filter(|_| high - low == piece.length),
            ..*piece
        })
    })
}
