//! Places within an object, in bytes.

use std::fmt;
use std::ops::Add;

/// Offsets that may wrap, or that do not fit, are kept modulo this.
const MAX_STRIDE: u64 = 1 << 30;

/// A number of bytes: a base, plus any multiple of a stride. So an array is folded onto its first
/// element, and a stride of 1 collapses the object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Offset {
    base: i32,
    stride: u32,
}

impl Offset {
    pub(super) const ZERO: Self = Self { base: 0, stride: 0 };
    pub(super) const ANY: Self = Self { base: 0, stride: 1 };
    /// Into unknown memory, where offsets mean nothing, marks what was stored as plain data.
    pub(super) const OF_DATA: Self = Self { base: i32::MIN, stride: 0 };

    pub(super) fn new(base: i64, stride: u64) -> Self {
        match i32::try_from(base) {
            Ok(base) if stride == 0 => Self { base, stride: 0 },
            _ => {
                let stride = if (1..=MAX_STRIDE).contains(&stride) {
                    stride
                } else {
                    gcd(stride, MAX_STRIDE)
                };
                Self { base: base.rem_euclid(stride as i64) as i32, stride: stride as u32 }
            }
        }
    }

    /// One of the numbers. With a stride it is the least that is not negative.
    pub fn base(self) -> i32 {
        self.base
    }

    /// The distance between the numbers, or 0 if there is only one.
    pub fn stride(self) -> u32 {
        self.stride
    }

    pub(super) fn join(self, other: Self) -> Self {
        let distance = self.base.abs_diff(other.base).into();
        Self::new(self.base.into(), gcd(self.common_stride(other), distance))
    }

    fn common_stride(self, other: Self) -> u64 {
        gcd(self.stride.into(), other.stride.into())
    }
}

impl Add for Offset {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(i64::from(self.base) + i64::from(other.base), self.common_stride(other))
    }
}

impl fmt::Display for Offset {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.base, u64::from(self.stride)) {
            (base, 0 | MAX_STRIDE) => write!(out, "{base}"),
            (_, 1) => out.write_str("any"),
            (0, stride) => write!(out, "{stride}n"),
            (base, stride) => write!(out, "{base}+{stride}n"),
        }
    }
}

/// Some bytes of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Extent {
    /// Where they start.
    pub offset: Offset,
    /// How many there are. `u32::MAX` stands for all the rest.
    pub size: u32,
}

impl Extent {
    pub(super) const ALL: Self = Self { offset: Offset::ANY, size: 1 };

    pub(super) fn new(offset: Offset, size: u64) -> Self {
        let size = size.max(1).try_into().unwrap_or(u32::MAX);
        if offset.stride == 1 { Self::ALL } else { Self { offset, size } }
    }

    pub(super) fn overlaps(self, other: Self) -> bool {
        let reach =
            |extent: Self| if extent.size == u32::MAX { i64::MAX } else { extent.size.into() };
        let distance = i64::from(other.offset.base) - i64::from(self.offset.base);
        match self.offset.common_stride(other.offset) as i64 {
            0 => distance < reach(self) && -distance < reach(other),
            stride => {
                let ahead = distance.rem_euclid(stride);
                ahead < reach(self) || stride - ahead < reach(other)
            }
        }
    }
}

pub(super) fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

#[cfg(test)]
mod tests {
    use super::*;

    fn samples() -> impl Iterator<Item = (Offset, Vec<i64>)> + Clone {
        let sample = |base, stride| {
            (Offset::new(base, stride), (-24..=24).map(|n| base + n * stride as i64).collect())
        };
        (-6..=6).flat_map(move |base| (0..=6).map(move |stride| sample(base, stride)))
    }

    fn holds(offset: Offset, number: i64) -> bool {
        Extent::new(offset, 1).overlaps(Extent::new(Offset::new(number, 0), 1))
    }

    #[test]
    fn offsets_agree_with_their_numbers() {
        for ((a, xs), (b, ys)) in samples().flat_map(|a| samples().map(move |b| (a.clone(), b))) {
            let pairs = || xs.iter().flat_map(|&x| ys.iter().map(move |&y| (x, y)));
            assert!(
                pairs().all(|(x, y)| holds(a + b, x + y)
                    && holds(a.join(b), x)
                    && holds(a.join(b), y))
            );
            for (m, n) in [(1, 1), (1, 3), (4, 2)] {
                let meet = pairs().any(|(x, y)| x < y + n && y < x + m);
                assert_eq!(
                    Extent::new(a, m as u64).overlaps(Extent::new(b, n as u64)),
                    meet,
                    "{a} {b}"
                );
            }
        }
    }
}
