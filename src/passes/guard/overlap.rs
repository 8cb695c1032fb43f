//! Derives the tests that keep the accesses of a loop apart.

use rustc_hash::FxHashMap;

use super::algebra::{Algebra, Assumptions, Side, SymbolKind};
use super::locations::Location;
use super::nest::{Access, ProgramPoint, is_bulk};
use super::runtime_checks::RuntimeCheck;
use super::terms::TermId;
use crate::analysis::Polynomial;
use crate::analysis::loops::claims::MemoryOperand;
use crate::graph::Loop;
use crate::llvm::{Instruction, Intrinsic, Sign, Touch};

/// A range that its type alone bounds, and that is longer, is likely to hold whatever it is tested against.
const MAX_LOOSE_BYTES: i128 = 1 << 22;
/// What a number is taken to be, to guess whether a test within one object can pass.
const TYPICAL_NUMBER: i128 = 100;

/// The first and the last byte that an access may touch between entering a loop and leaving it.
#[derive(Clone)]
struct AccessRange<'ir> {
    operand: MemoryOperand<'ir>,
    pointer: TermId,
    first: Polynomial,
    last: Polynomial,
    assumed: Assumptions<'ir>,
}

/// That one instruction keeps away from a location or from another instruction.
#[derive(Clone)]
pub struct Separation<'ir> {
    pub other: MemoryOperand<'ir>,
    /// The least and the most by which its bytes lie above those that it keeps away from.
    pub distances: [Polynomial; 2],
    pub runtime_checks: Vec<RuntimeCheck>,
}

/// What an instruction does that cannot be kept apart from a location.
pub type Conflict<'ir> = (Instruction<'ir>, &'static str);

/// What another access may do to a location.
#[derive(Clone, Copy, PartialEq)]
pub enum Dependence {
    Write,
    Read,
    /// A write that its type sets apart. C lets it put the memory to a new use, so a store to the
    /// location must not move past it.
    Reuse,
}

#[derive(Default)]
pub struct Overlaps<'ir> {
    /// By the instruction, the operand that is its address, and the loop.
    ranges: FxHashMap<(Instruction<'ir>, usize, Loop), Option<AccessRange<'ir>>>,
}

impl<'ir> Overlaps<'ir> {
    /// Separates a location from all that may do one thing to it.
    pub fn separate(
        &mut self,
        algebra: &mut Algebra<'_, 'ir>,
        location: &Location<'ir>,
        dependence: Dependence,
    ) -> Result<Vec<Separation<'ir>>, Conflict<'ir>> {
        let (nest, mut separations) = (algebra.nest, Vec::new());
        let from_writers = dependence != Dependence::Read;
        for Access { instruction: other, effects } in nest.accesses_of(location.scope) {
            let mut touches = location.accesses.iter().map(|&it| nest.aliases.touch(other, it));
            let matters = !location.accesses.contains(&other)
                && match dependence {
                    Dependence::Write => effects.may_write && touches.any(|touch| touch.writes),
                    Dependence::Read => effects.may_read && touches.any(|touch| touch.reads),
                    Dependence::Reuse => {
                        effects.may_write
                            && !touches.any(|touch| touch.writes)
                            && location.stores().any(|it| nest.aliases.may_overwrite(other, it))
                    }
                };
            if !matters {
                continue;
            }
            let operand = match effects.plain_bytes {
                0 if !is_bulk(other) => return Err((other, "this may read it")),
                0 if !from_writers && other.intrinsic() == Some(Intrinsic::SetMemory) => continue,
                0 => usize::from(!from_writers),
                _ => usize::from(effects.may_write),
            };
            let own = own_range(algebra, location)
                .ok_or((location.accesses[0], "its address cannot be compared"))?;
            let range = self.range(algebra, other, operand, location.scope);
            let range =
                range.ok_or((other, "the range of this access is not known before the loop"))?;
            separations.push(
                keep_apart(algebra, &own, &range, location.scope).map_err(|why| (other, why))?,
            );
        }
        Ok(separations)
    }

    /// Separates a store from those other accesses of an innermost loop that the vectoriser would
    /// test by their whole ranges, or whose values `ssa-reuse` could carry. Accesses that move in
    /// step with it are left out: in-place work is common, and LLVM has a finer test for them.
    pub fn separate_streams(
        &mut self,
        algebra: &mut Algebra<'_, 'ir>,
        store: Instruction<'ir>,
        others: &[Access<'ir>],
        id: Loop,
    ) -> Option<Vec<Separation<'ir>>> {
        let (own, own_step) = (self.range(algebra, store, 1, id)?, step(algebra, store, id)?);
        let mut separations = Vec::new();
        for &Access { instruction: other, effects } in others {
            let Touch { reads, writes } = algebra.nest.aliases.touch(other, store);
            let range = self
                .range(algebra, other, effects.may_write.into(), id)
                .filter(|_| reads || writes);
            let (Some(range), Some(step)) = (range, step(algebra, other, id)) else { continue };
            let origins =
                [own.pointer, range.pointer].map(|term| algebra.terms.origin(algebra.nest, term));
            if origins[0] != origins[1]
                && (step.1 != own_step.1 || is_revisited(algebra, &step, others, id))
            {
                separations.extend(keep_apart(algebra, &own, &range, id).ok());
            }
        }
        Some(separations)
    }

    fn range(
        &mut self,
        algebra: &mut Algebra<'_, 'ir>,
        access: Instruction<'ir>,
        operand: usize,
        id: Loop,
    ) -> Option<AccessRange<'ir>> {
        let find = || {
            let (mut assumed, mut length) = (Assumptions::default(), Assumptions::default());
            let pointer = algebra.terms.of(access.operand(operand));
            let address = algebra.form(pointer)?;
            let bytes = match access.effects().plain_bytes {
                0 => {
                    let bytes = algebra.terms.of(access.operand(2));
                    algebra.exactly(bytes, Sign::Unsigned, &mut length)?
                }
                bytes => i128::from(bytes).into(),
            };
            assumed.include(&length, Some(access.block()));
            let place = (access.block(), algebra.nest.start(id));
            let first = algebra.bound(&address, Side::Least, place, &mut assumed)?;
            let last =
                algebra.bound(&(&address + &bytes).plus(-1), Side::Most, place, &mut assumed)?;
            let operand = MemoryOperand { instruction: access, index: operand };
            Some(AccessRange { operand, pointer, first, last, assumed })
        };
        self.ranges.entry((access, operand, id)).or_insert_with(find).clone()
    }
}

fn own_range<'ir>(
    algebra: &mut Algebra<'_, 'ir>,
    location: &Location<'ir>,
) -> Option<AccessRange<'ir>> {
    let pointer = algebra.terms.of(location.address());
    let first = algebra.form(pointer)?;
    let last = first.plus(i128::from(location.accesses[0].effects().plain_bytes) - 1);
    let operand = MemoryOperand::of(location.accesses[0]);
    Some(AccessRange { operand, pointer, first, last, assumed: Assumptions::default() })
}

/// Where a plain access starts, and how far it moves on each trip.
pub fn step<'ir>(
    algebra: &mut Algebra<'_, 'ir>,
    access: Instruction<'ir>,
    id: Loop,
) -> Option<(Polynomial, Polynomial)> {
    let pointer = algebra.terms.of(access.address()?);
    let address = algebra.form(pointer)?;
    let address = algebra.expand(address, access.block(), &mut Assumptions::default());
    let (step, start) = address.split(algebra.symbol(SymbolKind::Trip(id)))?;
    Some((start, step)).filter(|(start, _)| algebra.is_known_by(start, algebra.nest.start(id)))
}

/// Whether two loads from where an access reads come to the same address on different trips.
fn is_revisited<'ir>(
    algebra: &mut Algebra<'_, 'ir>,
    own: &(Polynomial, Polynomial),
    all: &[Access<'ir>],
    id: Loop,
) -> bool {
    let Some(stride) = own.1.as_constant().filter(|&step| step != 0) else { return false };
    let loads = all.iter().filter(|access| access.effects.is_plain_load());
    let gaps =
        loads.filter_map(|load| (&step(algebra, load.instruction, id)?.0 - &own.0).as_constant());
    Vec::from_iter(gaps).iter().any(|&gap| gap != 0 && gap % stride == 0)
}

/// What makes two ranges disjoint, each time that their loop is entered.
fn keep_apart<'ir>(
    algebra: &mut Algebra<'_, 'ir>,
    own: &AccessRange<'ir>,
    other: &AccessRange<'ir>,
    id: Loop,
) -> Result<Separation<'ir>, &'static str> {
    const UNKNOWN: &str = "the range of this access is not known before the loop";
    let (mut assumed, place) =
        (own.assumed.clone(), (algebra.nest.header(id), ProgramPoint::OUTSIDE));
    assumed.include(&other.assumed, None);
    let low = algebra
        .bound(&(&other.first - &own.last), Side::Least, place, &mut assumed)
        .ok_or(UNKNOWN)?;
    let high = algebra
        .bound(&(&other.last - &own.first), Side::Most, place, &mut assumed)
        .ok_or(UNKNOWN)?;
    let length = &high - &low;
    if length.symbols().any(|symbol| algebra.is_address(symbol)) {
        return Err(UNKNOWN);
    }
    let (tests, _) = algebra.settle(&assumed).ok_or(UNKNOWN)?;
    let mut separation = Separation {
        other: other.operand,
        distances: [low.clone(), high.clone()],
        runtime_checks: tests.into_iter().map(RuntimeCheck::NotNegative).collect(),
    };

    let space = 1 << algebra.width(own.pointer).ok_or(UNKNOWN)?;
    let (least, most) = (algebra.interval(&low), algebra.interval(&high));
    if 0 < least.low && most.high < space || -space < least.low && most.high < 0 {
        return Ok(separation);
    }
    if assumed.is_loose && length.constant() > MAX_LOOSE_BYTES {
        return Err(UNKNOWN);
    }
    let addresses = low.partition(|symbol| algebra.is_address(symbol)).0;
    let origins = [own.pointer, other.pointer].map(|term| algebra.terms.origin(algebra.nest, term));
    let is_field = algebra.terms.parts(own.pointer).0 == origins[0];
    let seems_apart = addresses == 0.into()
        && (algebra.guess(&low, TYPICAL_NUMBER) > 0 || algebra.guess(&high, TYPICAL_NUMBER) < 0);
    if least.high <= 0 && 0 <= most.low || origins[0] == origins[1] && !is_field && !seems_apart {
        return Err("this access is likely to touch it");
    }
    let is_backwards = addresses.parts().next().is_some_and(|(_, coefficient)| coefficient < 0);
    separation.runtime_checks.push(if is_backwards {
        RuntimeCheck::Apart(-&high, -&low)
    } else {
        RuntimeCheck::Apart(low, high)
    });
    Ok(separation)
}
