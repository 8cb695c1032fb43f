//! What a guard has to test.

use std::ops::Deref;

use index_vec::IndexVec;

use super::values::{Algebra, Assumptions, TermId};
use crate::analysis::Condition;
use crate::analysis::symbolic::Polynomial;
use crate::graph::index_type;

/// Ranges that lie at most so many bytes apart are tested as one.
const MAX_GAP: i128 = 64;
/// A test with a greater constant only rules out a wrap, which no run is near.
const MAX_ROOM: i128 = 1 << 56;
/// No target protects less memory than this at a time, short of tags on whole objects.
pub const PAGE_BYTES: i64 = 4096;

index_type! {
    pub struct RuntimeCheckId
}

/// All that it names is known before the nest.
#[derive(Clone, PartialEq)]
pub enum RuntimeCheck {
    Holds(Condition<TermId>),
    NotNegative(Polynomial),
    /// That the loop is long enough to repay the other tests: this is not negative, short of a wrap.
    /// Nothing rests on it.
    IsLong(Polynomial),
    /// That no number from one to the other is zero, modulo so many bits. They are the distances
    /// between the bytes of two accesses.
    Apart {
        low: Polynomial,
        high: Polynomial,
        bits: u32,
    },
    /// That the bytes at two offsets from a pointer lie in one page.
    OnePage(TermId, [i64; 2]),
    /// That a trip before the run has passed this block of the nest, and nothing has been freed since.
    HasRun(usize),
}

impl RuntimeCheck {
    /// Those under which the assumptions hold. Nothing if one is false, or has no bound.
    pub fn for_all<'ir>(
        algebra: &mut Algebra<'_, 'ir>,
        assumed: &Assumptions<'ir>,
    ) -> Option<Vec<Self>> {
        Some(algebra.settle(assumed)?.into_iter().map(Self::NotNegative).collect())
    }

    pub fn terms(&self, algebra: &Algebra<'_, '_>) -> Vec<TermId> {
        match self {
            &Self::Holds(Condition { value: term, .. }) | &Self::OnePage(term, _) => vec![term],
            Self::NotNegative(value) | Self::IsLong(value) => algebra.terms_in(value),
            Self::Apart { low, high, .. } => {
                [algebra.terms_in(low), algebra.terms_in(high)].concat()
            }
            Self::HasRun(_) => Vec::new(),
        }
    }

    /// If it passes for all runs up to some length: the room, and how much of it a trip may use.
    pub fn room_and_use(&self, algebra: &Algebra<'_, '_>) -> Option<(Polynomial, Polynomial)> {
        let Self::NotNegative(value) = self else { return None };
        let (factor, room) = algebra.by_run_length(value)?;
        let is_limit = factor != 0.into() && algebra.interval(&factor).high <= 0;
        (is_limit && room.constant() <= MAX_ROOM).then(|| (room, -&factor))
    }

    /// The same test for a run of another length.
    pub fn for_length(&self, algebra: &Algebra<'_, '_>, length: &Polynomial) -> Option<Self> {
        let put_in = |value| {
            let (factor, rest) = algebra.by_run_length(value)?;
            Some(&factor.times(length)? + &rest)
        };
        Some(match self {
            Self::NotNegative(value) => Self::NotNegative(put_in(value)?),
            &Self::Apart { ref low, ref high, bits } => {
                Self::Apart { low: put_in(low)?, high: put_in(high)?, bits }
            }
            _ => self.clone(),
        })
    }

    /// One run-time check that implies both, and is hardly stricter.
    fn merged(&self, other: &Self, algebra: &Algebra<'_, '_>) -> Option<Self> {
        match (self, other) {
            _ if self == other => Some(self.clone()),
            (Self::NotNegative(a), Self::NotNegative(b)) => {
                Some(Self::NotNegative(a.plus((b - a).as_constant()?.min(0))))
            }
            (
                &Self::Apart { ref low, ref high, bits },
                Self::Apart { low: other_low, high: other_high, bits: other_bits },
            ) if bits == *other_bits => {
                let (below, above) =
                    ((low - other_low).as_constant()?, (other_high - high).as_constant()?);
                // Within one object, the gap may be just where the other access lies.
                let gap = if low.symbols().any(|symbol| algebra.is_address(symbol)) {
                    MAX_GAP
                } else {
                    0
                };
                let (low, high) = (low.plus(-below.max(0)), high.plus(above.max(0)));
                (below.max(above) <= gap).then_some(Self::Apart { low, high, bits })
            }
            _ => None,
        }
    }
}

#[derive(Clone, Default)]
pub struct RuntimeChecks(IndexVec<RuntimeCheckId, RuntimeCheck>);

impl Deref for RuntimeChecks {
    type Target = IndexVec<RuntimeCheckId, RuntimeCheck>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl RuntimeChecks {
    /// Returns the run-time checks that now imply these.
    pub fn add(
        &mut self,
        runtime_checks: Vec<RuntimeCheck>,
        algebra: &Algebra<'_, '_>,
    ) -> Vec<RuntimeCheckId> {
        let add = |runtime_check: RuntimeCheck| {
            let merged = self
                .0
                .iter_enumerated()
                .find_map(|(id, known)| Some((id, known.merged(&runtime_check, algebra)?)));
            let Some((id, merged)) = merged else { return self.0.push(runtime_check) };
            self.0[id] = merged;
            id
        };
        runtime_checks.into_iter().map(add).collect()
    }
}
