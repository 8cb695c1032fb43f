//! Where the bits of a value lie in memory.

use std::ops::Range;

use super::bits::{self, Bit};
use crate::llvm::{Module, Shape, Type, semantics};

/// A run ends at a value or a copy of more bytes.
pub const MAX_BYTES: u64 = 1 << 14;

/// A scalar or a vector within a value.
pub struct Leaf {
    offset: usize,
    pub bits: Range<usize>,
    pub lane: usize,
    pub is_pointer: bool,
}

#[derive(Default)]
pub struct Layout {
    pub leaves: Vec<Leaf>,
    pub width: usize,
    /// The bytes that a store writes.
    pub size: usize,
    is_big_endian: bool,
}

impl Layout {
    /// Fails for a type that is too large.
    pub fn new<'ir>(module: Module<'ir>, ty: Type<'ir>) -> Option<Self> {
        let size = semantics::bit_size(module, ty).div_ceil(8);
        if size > MAX_BYTES {
            return None;
        }
        let is_big_endian = semantics::is_big_endian(module);
        let mut layout = Self { size: size as usize, is_big_endian, ..Self::default() };
        let mut pending = vec![(ty, 0)];
        while let Some((ty, offset)) = pending.pop() {
            let width = semantics::bit_size(module, ty) as usize;
            if width == 0 {
                continue;
            }
            let (parts, count) = (ty.parts(), semantics::element_count(ty) as usize);
            if matches!(ty.shape(), Shape::Struct | Shape::Array) {
                // The fields of a scalable struct all have one type.
                let stride = module.allocation_size(parts[0]);
                pending.extend((0..count).rev().map(|index| {
                    let start = module.field_offset(ty, index).unwrap_or(index as u64 * stride);
                    (parts[index % parts.len()], offset + start as usize)
                }));
            } else {
                let is_pointer = if ty.is_vector() { parts[0] } else { ty }.is_pointer();
                let (bits, lane) = (layout.width..layout.width + width, width / count.max(1));
                layout.leaves.push(Leaf { offset, bits, lane, is_pointer });
                layout.width += width;
            }
        }
        Some(layout)
    }

    /// The width of one lane of a vector, or else of the whole.
    pub fn lane(&self) -> usize {
        if let [leaf] = &self.leaves[..] { leaf.lane } else { self.width.max(1) }
    }

    /// The bytes of a value in the order of their addresses. Padding is undef.
    pub fn encode(&self, value: &[Bit]) -> Vec<Bit> {
        let mut image = vec![Bit::UNDEF; 8 * self.size];
        for leaf in &self.leaves {
            let bytes = &mut image[leaf.image()];
            bytes.fill(super::bits::find_poison(&value[leaf.bits.clone()]).unwrap_or(Bit::UNDEF));
            bytes[..leaf.bits.len()].copy_from_slice(&value[leaf.bits.clone()]);
            self.reorder(&mut bytes[..leaf.bits.len()], leaf.lane);
            self.reorder(bytes, 8);
        }
        image
    }

    pub fn decode(&self, mut image: Vec<Bit>) -> Vec<Bit> {
        let mut value = Vec::with_capacity(self.width);
        for leaf in &self.leaves {
            let bytes = &mut image[leaf.image()];
            self.reorder(bytes, 8);
            let lanes = &mut bytes[..leaf.bits.len()];
            self.reorder(lanes, leaf.lane);
            bits::spread_poison(lanes, leaf.lane);
            value.extend_from_slice(lanes);
        }
        value
    }

    /// A big-endian target puts the first byte, and the first lane, at the top of an integer.
    fn reorder(&self, bits: &mut [Bit], unit: usize) {
        if self.is_big_endian {
            bits.reverse();
            bits.chunks_mut(unit).for_each(<[Bit]>::reverse);
        }
    }
}

impl Leaf {
    fn image(&self) -> Range<usize> {
        8 * self.offset..8 * self.offset + self.bits.len().next_multiple_of(8)
    }
}
