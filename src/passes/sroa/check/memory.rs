//! The contents of one alloca, or of all other memory.

use std::array;

use rustc_hash::FxHashMap;

use super::bits::{Bit, State, mix};

pub type Byte = [Bit; 8];

/// What the bytes hold that have not been written.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Background {
    #[default]
    Undef,
    Poison,
    /// Follows from this seed and the address.
    Arbitrary(u64),
}

#[derive(Default)]
pub struct Object {
    pub size: u64,
    background: Background,
    bytes: FxHashMap<u64, Byte>,
    /// The addresses written since it was last compared.
    pub changed: Vec<u64>,
}

impl Object {
    pub fn new(size: u64) -> Self {
        Self { size, ..Self::default() }
    }

    pub fn reset(&mut self, background: Background) {
        *self = Self { background, ..Self::new(self.size) };
    }

    pub fn read(&self, address: u64) -> Byte {
        self.bytes.get(&address).copied().unwrap_or_else(|| match self.background {
            Background::Undef => [Bit::UNDEF; 8],
            Background::Poison => [Bit::POISON; 8],
            Background::Arbitrary(seed) => {
                let hash = mix(seed, address);
                // Any of it could be part of a pointer.
                array::from_fn(|place| Bit {
                    has_provenance: true,
                    ..Bit::new((hash >> place) & 1 == 1)
                })
            }
        })
    }

    pub fn write(&mut self, address: u64, byte: Byte) {
        self.bytes.insert(address, byte);
        self.changed.push(address);
    }

    /// Writes as the original does. The pass may leave out a write of undef, so poison outlasts one.
    pub fn write_loosely(&mut self, address: u64, mut byte: Byte) {
        if byte.iter().any(|bit| bit.state == State::Undef) {
            for (new, old) in byte.iter_mut().zip(self.read(address)) {
                if new.state == State::Undef && old.is_poison() {
                    *new = old;
                }
            }
        }
        self.write(address, byte);
    }

    /// Makes all of it undef in the same way, as the pass may drop a lifetime marker.
    pub fn clear_loosely(&mut self) {
        if self.background != Background::Poison {
            self.background = Background::Undef;
        }
        let bits = self.bytes.values_mut().flatten();
        bits.filter(|bit| !bit.is_poison()).for_each(|bit| *bit = Bit::UNDEF);
    }
}
